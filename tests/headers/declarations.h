/* Declarations as real headers write them, for `check` to compare. */
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct node node;
typedef struct node node;
struct node { node *next; struct later *unseen; uint8_t tag; uint64_t key; bool used; size_t size; wchar_t letter; };
struct words { long int long unsigned a; signed b; char const volatile c; int short d; double long e; _Complex float f; };
struct declarators {
    char c, *p, a[3], *pa[3], (*ap)[3], m[2][3], (plain), ((twice))[2];
    void (*handler)(int, void (*)(struct only_here *)), (*(*table[2])(void))(int);
    int (*const fixed)(const char *restrict, ...);
};
typedef int number, *number_pointer, pair[2], function(void);
struct shadows { number number; pair pair[3]; function *function; unsigned number_pointer; };
struct bits { unsigned a : 1, : 2, b : 3, : 0, c : sizeof(short); number : 3; enum shade { DARK, LIGHT } d : 2; enum shade : 2; };
struct nested { struct defined_inside { char c; int i; } first; union { short s; struct { char x, y; }; }; enum { UNUSED }; };
struct uses_inside { char c; struct defined_inside d; };
typedef struct { char c; long l; } untagged, also_untagged, *untagged_pointer;
struct flexible { char c; int rest[]; };
struct arguments { char c; va_list list; };
struct of_types { char c; __typeof__(untagged) u; __typeof__(int[3]) a, b[2]; _Atomic(short) s; _Atomic long l; int *_Atomic p; };
struct aligned { char c; _Alignas(8) char a; _Alignas(int) _Alignas(0) char b; _Static_assert(sizeof(char) == 1, "one"); };
struct free_names { char alignas, alignof; ; };
#if !defined _MSC_VER && !defined __clang__
struct vendor_names { char __uptr, __flash[2]; short __unaligned; int __w64 : 3; long __ptr64; };
#endif
__extension__ struct extended { __extension__ long long l; __extension__ union { int i; }; };

/* Under Microsoft's extensions these are members, and otherwise they declare none. */
struct tagged_anonymous { char lead; struct flexible_free { short s; }; untagged; char last; };

/* A macro can have the name of a member. */
struct macro_member { union { int pid; } fields; int alias; };
#define alias fields.pid

static const struct node first = { .tag = '}', .key = sizeof("};") }, second = { 0 };
extern int renamed(void) __asm__("other_name");
static inline int body(int n) {
    struct local { char c[3]; } value = { { 0 } };
    /* } */
    return value.c[0] + n;
}
struct local { int at_file_scope; };
static inline int old_style(a, b) int a; char *b; { return a + *b; }

#define PACKING 2
#pragma pack(push, PACKING)
struct by_macro { char c; long l; };
#pragma pack(pop)
#pragma pack()
_Pragma("pack(push, 1)") struct by_operator { char c; long l; }; _Pragma("pack(pop)")
struct between_braces { char c;
#pragma pack(1)
    long l; };
#pragma pack()
static inline void sets_packing(void) {
#pragma pack(2)
}
struct after_body { char c; long l; };
#pragma pack()
#pragma pack 1
#pragma pack(1,)
struct after_malformed { char c; long l; };

/* An atomic record can be larger than its members, which Clang lets no expression reach. */
typedef _Atomic struct { char tag; unsigned char low : 3, high : 7; } atomic_record;
typedef _Atomic struct { unsigned char bits : 3; } aligned_atomic_record __attribute__((aligned(16)));
