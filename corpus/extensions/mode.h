/* `mode` replaces the type, and with it any alignment that a typedef gave. */
typedef int strict __attribute__((aligned(16)));
typedef strict half __attribute__((mode(HI)));
typedef int word __attribute__((mode(word)));
struct of_half { char lead; half value; };
struct of_word { char lead; word value; };
