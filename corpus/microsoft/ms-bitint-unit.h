/* Under `ms_struct`, Clang shares a storage unit of 128 bits, but never one of 256. */
struct __attribute__((ms_struct)) shared { _BitInt(128) p : 2; _BitInt(128) q : 2; };
struct __attribute__((ms_struct)) not_shared { _BitInt(250) p : 2; _BitInt(250) q : 2; };
