/* Bit-fields of one type share a byte while they fit. */
struct fits { char a : 2, b : 3, c : 3; };
struct spills { char a : 2, b : 3, c : 7; };
