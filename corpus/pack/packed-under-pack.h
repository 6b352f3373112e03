/* With a pack as well, `packed` no longer keeps a bit-field's type from aligning the record. */
struct __attribute__((packed)) alone { char lead; long bits : 3; };
#pragma pack(4)
struct __attribute__((packed)) with_pack { char lead; long bits : 3; };
#pragma pack()
