/* Attributes in every position, for `check` to compare: GCC and Clang differ on what many belong to. */
#define ALIGNED(n) __attribute__((aligned(n)))
#define PACKED __attribute__((__packed__))

struct plain { int i; };
struct PACKED after_keyword { char c; int i; };
struct after_brace { char c; int i; } PACKED ALIGNED(2);
PACKED struct before_keyword { char c; int i; };
typedef struct { char c; int i; } on_typedef PACKED;
typedef struct { char c; } aligned_name ALIGNED(8), plain_name;
struct ALIGNED(16) forward;
struct forward { char c; };
struct PACKED mentioned *pointer;
struct mentioned { char c; int i; };
enum PACKED forward_enum;
enum forward_enum { FORWARD };
enum PACKED small { SMALL };
enum sized { SIZED } __attribute__((mode(HI)));
struct enums { char c; enum small s; enum sized z; enum forward_enum f; };

struct shared { char c; ALIGNED(8) char a, b; char d ALIGNED(4), e; };
struct after_type { char c; struct plain ALIGNED(8) a; struct PACKED plain b; };
struct after_qualifier { char c; struct { int i; } const ALIGNED(8) a; char d; };
struct after_width { char c; int a : 12 PACKED, b : 3 ALIGNED(4); };
struct after_star { char c; int *ALIGNED(16) a; char d; int *ALIGNED(16) *b; char e; int *PACKED f; };
struct grouped { char c; int (ALIGNED(8) a); char d; int (ALIGNED(16) *b); char e; int (ALIGNED(1) f)[2]; };
struct anonymous_aligned { char c; ALIGNED(8) struct { int i; }; };
struct anonymous_packed { char c; PACKED struct { int i; }; };
struct anonymous_alignas { char c; _Alignas(8) struct { int i; }; };
struct anonymous_tagged { char c; ALIGNED(8) struct plain; };
typedef struct plain aligned_plain ALIGNED(8);
struct anonymous_typedef { char c; aligned_plain; };
struct in_type_name { char c; __typeof__(int ALIGNED(16)) a; char d; __typeof__(int *ALIGNED(32)) b; };
struct measured { char a[_Alignof(int ALIGNED(16))]; };
struct mode_in_type_name { char a[sizeof(int __attribute__((mode(QI))))]; };
struct unknown { char c __attribute__((unused, , deprecated("}"), align(8), aligned(__alignof__(short)))); };
struct most { char c __attribute__((aligned)); char d __attribute__((aligned())); };

typedef ALIGNED(2) int ALIGNED(8) two_runs;
typedef ALIGNED(2) ALIGNED(8) int one_run;
typedef ALIGNED(2) int both_ends ALIGNED(8);
typedef int first_name, ALIGNED(8) second_name, third_name;
struct ordered { char a; two_runs b; char c; one_run d; char e; both_ends f; char g; second_name h; char i; third_name j; };

typedef int __attribute__((vector_size(8))) vector, vectors[2];
struct with_vectors { char c; int __attribute__((vector_size(8))) a[2], *b; vectors d; short e __attribute__((vector_size(4))), f; };
struct with_modes { char c; int a __attribute__((mode(QI))); unsigned __attribute__((__mode__(__DI__))) b; };
struct of_mode { char a[sizeof(((struct with_modes *)0)->a)]; };

extern int *ALIGNED(16) aligned_pointer;
struct of_variable { char c; __typeof__(aligned_pointer) a; };
struct of_member { char c; __typeof__(((struct after_star *)0)->b) a; };
struct packed_enum_in_type_name { char c; __typeof__(enum small ALIGNED(8)) a; char d; enum small (ALIGNED(8) b); };
struct flexible_raised { char c; short (ALIGNED(8) rest)[]; };
struct flexible_lowered { char c; short (ALIGNED(1) rest)[]; };
