/* `scalar_storage_order` also changes the end of a byte at which bit-fields start. */
struct __attribute__((scalar_storage_order("big-endian"))) big { unsigned short a : 3, b : 9; };
struct __attribute__((scalar_storage_order("little-endian"))) little { unsigned short a : 3, b : 9; };
