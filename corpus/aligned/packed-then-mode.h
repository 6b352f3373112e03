/* GCC drops `packed` from a byte, though a later attribute makes it wider. */
struct packed_first { char lead; char value __attribute__((packed, mode(HI))); };
struct mode_first { char lead; char value __attribute__((mode(HI), packed)); };
