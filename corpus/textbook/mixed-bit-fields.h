/* Microsoft's rules start a storage unit when the size of the type changes, and System V's do not. */
struct long_bit { char a : 1, b : 1; long c : 1; char d : 2; };
struct short_bit { char a : 1, b : 1; short c : 1; char d : 2; };
struct long_bits { char a : 1, b : 1; long c : 31; char d : 2; };
struct plain_between { char a : 1, b : 1; short c; char d : 1; };
