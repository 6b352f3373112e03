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

#ifdef _MSC_VER
struct suffixes {
    char sizes[sizeof(1i8) + sizeof(1ui16) * 10 + sizeof(1i32) * 100 + sizeof(1ui64) * 1000];
    char signs[(0xffi8 < 0) + (0xffffffffi32 < 0) * 2 + (0x8000000000000000i64 < 0) * 4 + (0xffui8 > 0) * 8];
    int (_cdecl *call)(void);
};
#endif
struct long_long_suffix { char sign[1 + (0x8000000000000000LL < 0)]; };
