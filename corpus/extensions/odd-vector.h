/* A vector of three elements is padded to four. */
typedef int triple __attribute__((vector_size(12)));
struct holder { char lead; triple value; char trail; };
