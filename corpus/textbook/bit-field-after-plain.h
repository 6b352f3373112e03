/* Under System V's rules a bit-field shares its storage unit with a plain member. */
struct shares { char a; int b : 8; };
