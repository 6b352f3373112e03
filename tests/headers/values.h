/* Records that `layout --value` is tested and fuzzed with. */
enum colour { RED = 3, BLUE = -2 };
struct point { char tag; short x, y; };
struct mixed { char a; short b; double c; char d; };
struct bits { unsigned a : 3; int b : 7; int : 2; _Bool c : 1; long long d : 40; enum colour e : 4; };
struct nested { struct point p[3]; int m[2][2]; union { short s; char c[4]; }; char last; };
struct text { char exact[3]; char roomy[8]; char rows[2][4]; __WCHAR_TYPE__ wide[3]; unsigned short utf16[4]; };
struct reals { float f; double d; long double l; };
struct whole { _Bool b; signed char c; long long l; void *p; enum colour e; _Complex float z; };
union either { char c; long l; struct point p; };
struct tail { char n; short items[]; };
typedef short vector __attribute__((vector_size(8)));
struct lanes { char a; vector v; };
struct __attribute__((packed, scalar_storage_order("big-endian"))) wire { unsigned a : 4, b : 9; short c[2]; float f; void *p; };
