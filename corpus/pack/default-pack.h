/* -fpack-struct=N, like Microsoft's /ZpN, sets the value that `pack()` restores. */
struct by_default { char lead; long value; };
#pragma pack(4)
struct raised { char lead; long value; };
#pragma pack()
struct restored { char lead; long value; };
