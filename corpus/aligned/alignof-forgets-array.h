/* An array or a vector can fit a register too, and then forgets that an attribute aligned it. */
typedef int word __attribute__((aligned(4)));
typedef char narrow __attribute__((vector_size(16)));
typedef char wide __attribute__((vector_size(32)));
struct of_array { word one[1]; wide lanes; };
struct holder { narrow lanes; } __attribute__((aligned(1)));
struct of_vector { struct holder inner; wide lanes; };
