/* Microsoft's extensions, for `check` to compare. */
__declspec(align(8)) struct before_keyword { char c; };
struct __declspec(align(8)) after_keyword { char c; };
typedef __declspec(align(16)) struct in_typedef { char c; } in_typedef;
struct after_brace { char c; } __declspec(align(8)) variable;
__declspec(align(8)) struct forward;
struct forward { char c; };
struct on_members { char c; __declspec(align(8)) struct after_brace a; int __declspec(deprecated align(16)) b; };
struct sized { __int8 a; unsigned __int16 b; __int32 unsigned c; signed __int64 d; char e[sizeof(1i64)]; };
struct conventions { char c; void (__stdcall *a)(void); int __unaligned *__ptr64 b; };
__pragma(pack(push, 1)) struct by_operator { char c; int i; }; __pragma(pack(pop))
#define PUSH_TWO push, 2
#pragma pack(PUSH_TWO)
struct by_macro { char c; int i; };
#pragma pack(pop)
struct before_enum { char c; enum later e; };
enum later { LATER };
