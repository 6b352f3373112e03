/* An attribute after `*` is the pointer type's under GCC, and the declaration's under Clang. */
struct lowered { char lead; int *__attribute__((aligned(1))) value; };
struct pointee { char lead; int *__attribute__((aligned(16))) *value; };
struct __attribute__((packed)) in_packed { char lead; int *__attribute__((aligned(16))) value; };
