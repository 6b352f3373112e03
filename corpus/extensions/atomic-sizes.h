/* GCC only aligns an atomic type whose size is a power of two. Clang pads others to one. */
struct three { char c[3]; };
struct four { char c[4]; };
struct sixteen { char c[16]; };
struct of_three { _Atomic struct three value; };
struct of_four { _Atomic struct four value; };
struct of_sixteen { _Atomic struct sixteen value; };
