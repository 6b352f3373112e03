/* A _BitInt is aligned to the power of two that holds it, up to a limit, and padded to that. */
struct of_7 { char lead; _BitInt(7) value; };
struct of_17 { char lead; _BitInt(17) value; };
struct of_65 { char lead; _BitInt(65) value; };
struct of_128 { char lead; _BitInt(128) value; };
