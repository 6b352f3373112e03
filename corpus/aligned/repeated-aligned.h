/* Of two alignments on a type, GCC takes the last and Clang the greatest. */
typedef char falling __attribute__((aligned(8), aligned(2)));
struct of_typedef { char lead; falling value; };
struct of_record { char value; } __attribute__((aligned(8), aligned(2)));
struct of_member { char lead; char value __attribute__((aligned(8), aligned(2))); };
