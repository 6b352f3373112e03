/* GCC's _Alignof is capped unless an attribute set the alignment, which it notes differently for a record that fits a register. */
typedef char lanes __attribute__((vector_size(64)));
struct fits_register { char value __attribute__((aligned(1))); };
struct fits_none { char value[3] __attribute__((aligned(1))); };
struct after_register { struct fits_register lead; lanes value; };
struct after_memory { struct fits_none lead; lanes value; };
