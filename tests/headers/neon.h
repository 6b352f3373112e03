/* The vectors of <arm_neon.h>, and the modes of <unwind.h>. */
#include <arm_neon.h>

struct halves { char c; int8x8_t a; char d; uint16x4_t b; char e; float32x2_t f; char g; poly8x8_t p; char h; int64x1_t l; };
struct wholes { char c; uint8x16_t a; char d; int32x4_t b; char e; float32x4_t f; char g; poly16x8_t p; char h; uint64x2_t l; };
struct lanes { char c; poly8_t a; poly16_t b; };
struct packed { char c; int16x8_t v[2]; } __attribute__((packed));

typedef unsigned unwound __attribute__((__mode__(__unwind_word__)));
struct exception { char c; unwound first, second; };
