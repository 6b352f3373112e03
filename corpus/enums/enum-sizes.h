/* An enum is an int, the least type that holds its values, or the least of those from int up. */
enum small { SMALL = 1 };
enum signed_byte { BYTE_LOW = -1, BYTE_HIGH = 128 };
enum large { LARGE = 65536 };
enum wide { WIDE = 4294967296 };
struct of_small { char lead; enum small value; };
struct of_signed_byte { char lead; enum signed_byte value; };
struct of_large { char lead; enum large value; };
struct of_wide { char lead; enum wide value; };
