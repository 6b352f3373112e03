/* GCC drops a typedef's alignment from an array's elements if the typedef holds a qualifier. */
typedef long loose __attribute__((aligned(1)));
typedef const loose loose_const;
struct written_out { char lead; const loose values[2]; };
struct in_typedef { char lead; loose_const values[2]; };
