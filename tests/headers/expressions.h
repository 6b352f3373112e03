/* Each record's size is the value of a constant expression, so `check` compares the reader's with the compiler's. */
#define JOIN(a, b) a##b
#define NAMED(line) JOIN(line_, line)
#define VALUE(expression) struct NAMED(__LINE__) { char value[(expression) + 1]; };

struct inner { char c; short s[3]; union { int i; struct { char x, y; }; }; };
struct outer { char c; struct inner in[2]; struct inner *next; int (*call)(int); };
typedef unsigned char byte;
typedef int tiny __attribute__((mode(QI)));
enum small { ZERO, ONE, TEN = 10, ELEVEN, SUM = TEN + ELEVEN };
enum negative { MINUS = -2, MINUS_ONE };
enum high { HIGH = 0x80000000, HIGHER };
enum wide { LOW = -1, WIDE = 0x100000000, INSIDE = sizeof(WIDE) };
extern int table[7];
extern int table[];
extern struct outer object;
long function(void);

VALUE(1 + 2 * 3 - 8 / 4 % 3)
VALUE(100 - 10 - 5 + (64 >> 1 >> 2) + (1 << 2 << 1))
VALUE((6 & 3 | 8 ^ 1) + (1 < 2 == 1) + !0 + !5 + ~-4)
VALUE(010 + 0x1F + 0b101 + 0XaUL + 3llu)
VALUE(-7 / 2 + 10 + -7 % 2)
VALUE((-8 >> 1) + 10)
VALUE(-1 < 0u)
VALUE(-1L < 0u)
VALUE(-1LL < 0ul)
VALUE(-1 < sizeof(int))
VALUE((unsigned short)1 - 2 < 0)
VALUE(-0x8000 < 0)
VALUE(-0x80000000 < 0)
VALUE(-2147483648 < 0)
VALUE(sizeof(32768) + sizeof(0x8000) * 10)
VALUE(sizeof(2147483648) + sizeof(0x80000000) * 10)
VALUE(~0u >> (sizeof(int) * 8 - 3))
VALUE(0xffffffffffffffff % 1000)
VALUE((byte)0x1ff + (signed char)0xff + (_Bool)256)
VALUE((char)200 < 0)
VALUE((tiny)0x181 + 200)
VALUE('a' + '\n' + '\0' + '\x41' + '\101' + '\'' + '\\' + '\e')
VALUE('\xff' + 1)
VALUE('ab' % 251)
VALUE(L'a' + sizeof(L'a') + sizeof('a') + sizeof(u'a'))
#if __SIZEOF_INT__ > 2
VALUE(U'a' + sizeof(U'a'))
#endif
VALUE(sizeof "a\tb" "cd\x41" + sizeof(L"ab") + sizeof("\u00e9") + sizeof(u"\U0001F600"))
VALUE((int)2.9 + (int)1e2 + (int)0x1.8p3 + (int).5f + (int)(7 / 2.0 * 2))
VALUE(sizeof(1.0) + sizeof(1.0f) + sizeof(1.0L) + sizeof(1 + 1.0f))
VALUE(0 && 1 / 0)
VALUE(1 || 1 / 0)
VALUE(1 ? 2 : 1 / 0)
VALUE(0 ? 1 : 0 ? 2 : 3)
VALUE(5 ?: 6)
VALUE((1 ? -1 : 0u) > 0)
VALUE(sizeof(1 ? (char)1 : (char)2) + sizeof(+(char)1) + sizeof((char)1) + sizeof(1LL < 2) + sizeof(1 << 2LL))
VALUE(SUM + MINUS_ONE + sizeof(TEN) + sizeof(enum small))
VALUE((HIGHER > 0) + sizeof(HIGHER) + sizeof(enum high))
VALUE(sizeof(WIDE) + INSIDE)
VALUE((enum negative)-1 < 0)
VALUE((enum small)-1 < 0)
VALUE(sizeof table / sizeof table[0] + sizeof *table + sizeof &table + sizeof(table + 1) + sizeof 1[table])
VALUE(sizeof object.in + sizeof object.next->s + sizeof(object.in[1].y) + sizeof(object.call(1)) + sizeof function())
VALUE(sizeof(((struct outer *)0)->in[0].s))
VALUE(sizeof(int[2][3]) + sizeof(int (*)[9]) + sizeof(int *[3]) + sizeof(void (*)(int)) + sizeof(void))
VALUE(sizeof(struct { char c; long l; }) + sizeof (struct inner){0})
VALUE(_Alignof(double) + __alignof__(double) * 10 + __alignof(struct outer) * 100)
VALUE(__builtin_offsetof(struct outer, in[1].s[2]) + __builtin_offsetof(struct inner, y))
VALUE((__SIZE_TYPE__)&((struct outer *)0)->in[1].i)
VALUE((char *)&((struct outer *)8)->next - (char *)8)
VALUE((__SIZE_TYPE__)((struct inner *)0 + 2))
VALUE(sizeof(__typeof__(table)) + sizeof(__typeof__(1L + 1)) + sizeof(__typeof__(object.c)))
VALUE(__extension__ 3 + __builtin_choose_expr(0, 1, 20) + __builtin_constant_p(4))
VALUE(sizeof(struct { int : -!!(sizeof(int) == 3); char c; }))

static const char text[] = "ab" "c", rows[][4] = { "a", { 'b' }, "c", };
static const char *const names[] = { [ONE] = "one", "two", [0] = "zero" };
static const struct inner designated[] = { { 1 }, [3 ... 5] = { .c = (2) }, { 0 } };
static const int numbers[] = { 1, sizeof(int[2]), 3 };
VALUE(sizeof text + sizeof rows * 10)
VALUE(sizeof names / sizeof *names + sizeof designated / sizeof *designated * 10 + sizeof numbers * 100)

#define SAME(a, b) __builtin_types_compatible_p(a, b)
VALUE(SAME(int, long) + SAME(byte, const unsigned char) * 2 + SAME(int[], int[2]) * 4 + SAME(char *, const char *) * 8)
VALUE(SAME(__typeof__(table), __typeof__(&table[0])) + SAME(struct inner *, struct inner *) * 2)
VALUE(_Generic(1L + 1u, int: 1, unsigned: 2, long: 3, unsigned long: 4) + _Generic("a", char *: 10, default: 20))
VALUE(_Generic((byte)1 + 'a', byte: 1, const int: 2, default: 3) + _Generic(1.0f * 2, float: 10, double: 20))

struct named { const char *name; char code[3]; int : 2; union { short s[2]; long l; }; };
static const int grid[][2] = { 1, 2, 3, { 4 }, { 5 }, [4] = 6, 7, 8 };
static const struct named elided[] = { "a", "b", 1, 2, "c", 'd', 'e', 'f', { { 3 } }, { "g" }, "h" };
static const struct named sparse[] = { [2].code = "a", [1].name = "b" };
static const char braced[] = { "abc" };
extern const int completed[5];
const int completed[] = { 1, 2 };
VALUE(sizeof grid / sizeof *grid + sizeof elided / sizeof *elided * 10 + sizeof sparse / sizeof *sparse * 100)
VALUE(sizeof braced + sizeof completed * 10 + sizeof((char[]){ 1, 2, 3 }) * 1000)

VALUE(__builtin_clz(5) + __builtin_clzl(1) + __builtin_clzll(256) + __builtin_ctz(48) + __builtin_ffs(0) + __builtin_ffsll(8))
VALUE(__builtin_popcount(-1) + __builtin_popcountll(0x707) + __builtin_parityl(7))
VALUE(__builtin_bswap16(0x100) + (__builtin_bswap32(0x12) >> 24) + (__builtin_bswap64(0x3400) >> 48) + sizeof __builtin_bswap16(1))
VALUE((1.0L + 0x1p-60L > 1) + (int)(16777217 * 1.0f - 16777200) + (__builtin_inf() > 1e30))

struct tight { char c; long l; short s __attribute__((aligned(2))); } __attribute__((packed));
extern struct tight tight, *tight_pointer;
extern double real, *real_pointer;
extern _Alignas(32) char buffer[3];
VALUE(__alignof__(real) + __alignof__(*real_pointer) * 10 + __alignof__(real_pointer) * 100 + __alignof__ table[1] * 1000)
VALUE(__alignof__(buffer) + __alignof__(buffer[0]) * 100 + __alignof__(*(long long *)0) * 1000)
VALUE(__alignof__(tight.l) + __alignof__(tight_pointer->s) * 10 + __alignof__(((struct outer *)0)->in[1].i) * 100)
VALUE(sizeof *(8 ? (void *)(4 * 0L) : (int *)8) + sizeof *(0 ? (short *)0 : (void *)0) * 10)

enum mixed { MIXED_SMALL = 1, MIXED_LARGE = 0x100000000 };
VALUE(sizeof(MIXED_SMALL) + (MIXED_SMALL - 2 < 0) * 10)
VALUE((L'a' - L'b' < 0) + ((__WCHAR_TYPE__)-1 < 0) * 2 + (L'\xffff' > 0) * 4 + ((__typeof__(L'a'))-1 < 0) * 8)

typedef const int constant, open_array[];
open_array through_typedef = { 1, 2, 3 };
extern open_array table_again;
extern const int table_again[2];
extern open_array table_again;
extern int (*rows_of_four)[4], (*rows_of_four)[];
static const _Complex float roots[] = { 1, 2, { 3 } };
static const char bracketed[] = { ("abc") };
struct of_typedef { char c; __typeof__(through_typedef) last; };
struct of_redeclared { __typeof__(table_again) first; __typeof__(*rows_of_four) last; };
struct of_counted { __typeof__(bracketed) first; __typeof__(roots) last; };

extern const struct inner fixed;
VALUE(_Generic(1, constant: 1, default: 2) + _Generic(&fixed.c, char *: 10, default: 20) + _Generic(u8"", char *: 100))
VALUE(SAME(__typeof__((constant)1) *, int *) + SAME(__typeof__(fixed.s + 0), const short *) * 2)
#ifdef __clang__
static const _Bool truths[][2] = { "a", "b", "c" };
VALUE(sizeof truths)
#endif
