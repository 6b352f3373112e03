/* A member is aligned to the lesser of the pack and its alignment, not its size. */
#pragma pack(8)
struct with_double { char x1; short x2; double x3; char x4; };
struct with_float { char x1; short x2; float x3; char x4, x5; };
struct inner { short a; long b; };
struct outer { char c; struct inner e; short s; };
#pragma pack()
