/* Under GCC, a new qualifier aligns an atomic type again, whatever its typedef said. */
typedef _Atomic long loose __attribute__((aligned(1)));
struct as_it_is { char lead; loose value; };
struct requalified { char lead; volatile loose value; };
