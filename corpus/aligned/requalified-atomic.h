/* Under GCC one more qualifier aligns an atomic type again, and can rebuild an array without its typedef. */
typedef _Atomic short loose __attribute__((aligned(1)));
struct as_named { char lead; loose value; };
struct requalified { char lead; const loose value; };
typedef const char pair[2] __attribute__((aligned(2)));
struct requalified_array { char lead; volatile pair value; };
