/* On i386, GCC caps an 8-byte integer vector like a `long long`, unless the processor has MMX. */
typedef char bytes __attribute__((vector_size(8)));
typedef float floats __attribute__((vector_size(8)));
struct of_bytes { char lead; bytes value; };
union of_floats { floats value; };
