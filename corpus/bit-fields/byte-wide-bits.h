/* Where a bit-field's type does not matter, one of eight bits straddles a byte. */
struct straddles { unsigned a : 1; char b : 8; };
