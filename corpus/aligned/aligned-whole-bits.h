/* GCC treats a bit-field as wide as an integer as that integer, and Clang does not. */
union whole { long long x : 64 __attribute__((aligned(2))); short y : 15; };
