/* An unnamed bit-field of an aligned typedef marks a struct as aligned by an attribute, but not a union. */
typedef char loose __attribute__((aligned(1)));
typedef char lanes __attribute__((vector_size(32)));
struct in_struct { loose : 1; lanes value; };
union in_union { loose : 1; lanes value; };
