/* Clang's zero-width bit-field can stay inside a unit that `#pragma pack` misaligned; the record still holds the unit. */
#pragma pack(1)
struct __attribute__((ms_struct)) inside { char lead; int bit : 1; int : 0; };
#pragma pack()
struct __attribute__((ms_struct)) open_ended { char lead; long long values[]; };
typedef char strict __attribute__((aligned(32)));
struct __attribute__((ms_struct)) window {
    char a;
    char b __attribute__((aligned(8)));
    char : 0;
    strict c : 1 __attribute__((aligned(8)));
};
