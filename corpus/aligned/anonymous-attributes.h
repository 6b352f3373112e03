/* Before an anonymous member, GCC honours only _Alignas, and Clang honours attributes too. */
struct by_alignas { char lead; _Alignas(8) struct { char value; }; };
struct by_aligned { char lead; __attribute__((aligned(8))) struct { char value; }; };
struct by_packed { char lead; __attribute__((packed)) struct { long value; }; };
