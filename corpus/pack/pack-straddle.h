/* Any pack lets a bit-field straddle, even one that lowers nothing. */
struct unpacked { char a : 1, b : 1; long c : 31; char d : 2; };
#pragma pack(2)
struct lowered { char a : 1, b : 1; long c : 31; char d : 2; };
#pragma pack(16)
struct not_lowered { char a : 1, b : 1; long c : 31; char d : 2; };
#pragma pack()
