/* The size and alignment of each standard scalar. */
struct of_bool { char lead; _Bool value; };
struct of_short { char lead; short value; };
struct of_int { char lead; int value; };
struct of_long { char lead; long value; };
struct of_long_long { char lead; long long value; };
struct of_float { char lead; float value; };
struct of_double { char lead; double value; };
struct of_long_double { char lead; long double value; };
struct of_pointer { char lead; void *value; };
