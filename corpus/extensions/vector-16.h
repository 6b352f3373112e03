/* On s390x, the _Alignof of a 16-byte vector is 8 under GCC and 16 under Clang. Both place it at 16. */
typedef char lanes __attribute__((vector_size(16)));
struct holder { char lead; lanes value; };
