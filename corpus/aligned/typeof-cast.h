/* Under GCC the value of a cast does not keep a typedef's alignment. */
typedef char strict __attribute__((aligned(8)));
struct of_cast { char lead; __typeof__((strict)0) value; };
