/* A malformed pack is ignored as a whole. Compilers differ on what is malformed. */
#pragma pack(2)
#pragma pack(3)
struct not_a_power { char lead; long value; };
#pragma pack(32)
struct too_great { char lead; long value; };
#pragma pack(push, 1, late)
struct label_after_value { char lead; long value; };
#pragma pack(push, 2)
#pragma pack(pop, 1)
struct pop_with_value { char lead; long value; };
#pragma pack(pop)
#pragma pack(0)
struct zero { char lead; long value; };
#pragma pack()
