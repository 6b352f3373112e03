/* Bit-fields share a storage unit only while they fit and their types have one size. */
struct __attribute__((ms_struct)) shared { short a : 3; unsigned short b : 13; };
struct __attribute__((ms_struct)) full { short a : 9; short b : 9; };
struct __attribute__((ms_struct)) resized { short a : 3; char b : 3; };
struct __attribute__((ms_struct)) ended { long a : 3; char b; };
struct __attribute__((ms_struct)) idle_zero_width { char a; long : 0; char b; };
