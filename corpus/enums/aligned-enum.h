/* GCC ignores `aligned` on an enum, and Clang honours it. */
enum __attribute__((aligned(8))) strict { STRICT };
struct holder { char lead; enum strict value; };
