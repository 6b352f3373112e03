/* GCC takes only `_Alignas` before an anonymous member, and Clang any attribute. */
struct by_attribute { char lead; __attribute__((aligned(8))) struct { char a; }; };
struct by_alignas { char lead; _Alignas(8) struct { char a; }; };
