/* An enum's fixed type comes without its typedef's alignment. */
typedef short strict __attribute__((aligned(8)));
enum kind : strict { ONLY };
struct holder { char lead; enum kind value; };
