/* Under GCC a typedef cannot lower the alignment of a record that is defined later, nor align a flexible array. */
typedef struct later early __attribute__((aligned(1)));
struct later { long long value; };
struct of_early { char lead; early value; };
typedef int open_ended[] __attribute__((aligned(16)));
struct of_open_ended { char lead; open_ended values; };
