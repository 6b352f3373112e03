/* GCC ignores `packed` on a byte, even if a later `mode` makes the member wider. */
struct packed_first { char lead; char value __attribute__((packed, mode(SI))); };
struct mode_first { char lead; char value __attribute__((mode(SI), packed)); };
