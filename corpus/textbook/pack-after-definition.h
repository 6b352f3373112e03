/* A pragma between a type's definition and a use of it does nothing to the type. */
struct loose { char a; long b; };
#pragma pack(1)
extern struct loose variable;
struct holder { char lead; struct loose value; };
#pragma pack()
