/* Under Microsoft's rules a pack above the size of a pointer is no pack. */
typedef char lanes __attribute__((vector_size(32)));
#pragma pack(4)
struct under_4 { char lead; lanes value; };
#pragma pack(8)
struct under_8 { char lead; lanes value; };
#pragma pack(16)
struct under_16 { char lead; lanes value; };
#pragma pack()
