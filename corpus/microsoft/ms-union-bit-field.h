/* A bit-field gives a union its type's size but no alignment, except in GCC's imitation. */
union by_default { long x : 31; };
union __attribute__((ms_struct)) asked { long x : 3; };
