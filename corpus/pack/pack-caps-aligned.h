/* A pack beats a member's `aligned`, except under Microsoft's rules. It never beats the record's. */
#pragma pack(2)
struct on_member { char lead; long value __attribute__((aligned(8))); };
struct __attribute__((aligned(8))) on_record { char lead; long value; };
#pragma pack()
