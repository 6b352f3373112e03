/* GCC rounds a bit-field's position only within a window of the machine's greatest alignment. */
typedef int strict __attribute__((aligned(64)));
struct first_window { char lead[1]; strict bits : 3; };
struct later_window { char lead[17]; strict bits : 3; };
struct __attribute__((aligned(64))) wide_window { char lead[17]; strict bits : 3; };
