/* Members in rising order of size, without and with pack(1). `pack()` restores the default. */
struct natural { unsigned char a; unsigned short b; unsigned c; double d; };
#pragma pack(1)
struct tight { unsigned char a; unsigned short b; unsigned c; double d; };
#pragma pack()
struct restored { unsigned char a; unsigned short b; unsigned c; double d; };
