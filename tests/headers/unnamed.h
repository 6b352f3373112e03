/* Records that have no tag and no typedef name. Each differs between 32 and 64 bits. */
typedef struct { long l; } array[2];
typedef struct { long l; } *pointer;
typedef union { long l; } *(*getter)(void);
extern struct { long l; unsigned b : 3; } variable;
static const struct { long l; } table[] = { { 1 } };
extern _Atomic struct { long l, m; } atomic;
struct holder { union { long long pad; struct { struct { long l; } *items; } lists[1]; }; } __attribute__((aligned(8)));

/* These are shown under a name, or within their holder. */
typedef struct { char c; } *early, named;
struct whole { struct { char c; } part, parts[2]; };
