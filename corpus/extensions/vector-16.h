/* On s390x, GCC and Clang may align a 16-byte vector differently. */
typedef char lanes __attribute__((vector_size(16)));
struct holder { char lead; lanes value; };
