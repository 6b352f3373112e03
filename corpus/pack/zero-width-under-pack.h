/* Neither `packed` nor a pack stops a zero-width bit-field. Under GCC, -fpack-struct=N does. */
struct plain { char lead; int : 0; };
struct __attribute__((packed)) in_packed { char lead; long : 0; char trail; };
#pragma pack(1)
struct under_pack { char lead; long : 0; char trail; };
#pragma pack()
