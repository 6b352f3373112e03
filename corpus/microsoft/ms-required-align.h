/* A record with an alignment attribute requires its whole alignment, even if the attribute asked for less. */
struct __attribute__((aligned(2))) inner { long long value; };
struct by_member { long long value __attribute__((aligned(2))); };
#pragma pack(1)
struct holds_inner { char lead; struct inner value; };
struct holds_by_member { char lead; struct by_member value; };
#pragma pack()
