/* What needs -std=c2x, for `check` to compare. */
struct [[gnu::packed]] after_keyword { char c; int i; };
struct leading { char c; [[gnu::aligned(8)]] char a, b; };
struct after_name { char c; char a [[__gnu__::__aligned__(8)]], b; int d [[gnu::packed]] [2]; };
struct no_namespace { char c; [[maybe_unused, deprecated("]]"), packed]] int i; [[other::packed]] int j; };
struct separators { char a[1'0], b[0b1'1]; };
enum [[gnu::packed]] small { SMALL [[deprecated]], OLD __attribute__((deprecated)) = 3 };
struct with_enum { enum small s; };
_Static_assert(sizeof(struct after_keyword) == 1 + sizeof(int));
[[]];
#ifdef __clang__
enum opaque : unsigned short;
struct before_constants { char c; enum opaque e; };
enum opaque : unsigned short { OPAQUE = 7 };
struct fixed { enum : char { TINY } e; char a[sizeof(OPAQUE) + OPAQUE]; _BitInt(7) b; unsigned _BitInt(20) c : 3; };
#else
struct after_type { char c; int [[gnu::aligned(16)]] a; char d; int b[2] [[gnu::aligned(32)]]; };
struct after_brace { char c; struct { char d; int i; } [[gnu::packed]] a; };
struct aligned_after_brace { char c; struct inner { char d; } [[gnu::aligned(8)]] a; };
#endif
