/* On i386, GCC caps the alignment of a record that fits an integer register, even if it holds an atomic. */
union fits { _Atomic long long x; };
struct too_large { _Atomic long long x; char trail; };
struct holds_fits { char lead; union fits value; };
struct holds_too_large { char lead; struct too_large value; };
