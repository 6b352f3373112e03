/* The default packing reaches into `va_list` where that is a struct. */
#pragma pack(8)
struct holder { char lead; __builtin_va_list value; };
#pragma pack()
typedef const __builtin_va_list loose __attribute__((aligned(1)));
struct requalified { char lead; volatile loose value; };
