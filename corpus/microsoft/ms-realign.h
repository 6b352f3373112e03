/* GCC asks whether a member is aligned before it skips the rest of the storage unit, and so may leave it misaligned. */
struct __attribute__((ms_struct, packed)) seems_aligned { char lead; long bits : 8; char value __attribute__((aligned(2))); };
struct __attribute__((ms_struct, packed)) seems_not { char lead; long bits : 7; char value __attribute__((aligned(2))); };
