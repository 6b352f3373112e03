/* GCC drops a typedef's alignment from an array's elements if the typedef holds a qualifier. */
typedef long loose __attribute__((aligned(1)));
typedef const loose loose_const;
struct written_out { char lead; const loose values[2]; };
struct in_typedef { char lead; loose_const values[2]; };
typedef const char with_mode __attribute__((mode(SI), aligned(2)));
struct of_mode { char lead; with_mode values[2]; };
