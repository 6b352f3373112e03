//! The keywords of C11 and C23, with those of GCC and Microsoft.

use crate::ctype::{AddressSpace, PointerSize};

/// A keyword, whatever its spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Word(Word),
    Struct,
    Union,
    Enum,
    BitInt,
    Typeof,
    TypeofUnqualified,
    Const,
    Volatile,
    Restrict,
    Atomic,
    Unaligned,
    Space(AddressSpace),
    PointerSize(PointerSize),
    /// A qualifier, calling convention or the like that changes no layout.
    Ignored,
    Extension,
    Typedef,
    Constexpr,
    /// `auto` or `__auto_type`
    Auto,
    /// Any other storage class, or a function specifier.
    Storage,
    Alignas,
    Attribute,
    Declspec,
    Asm,
    StaticAssert,
    Sizeof,
    Alignof,
    GnuAlignof,
    Offsetof,
    Pragma,
    MicrosoftPragma,
}

/// A type specifier that is counted, since `long int long` is as good as `long long int`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Void,
    Bool,
    Char,
    Short,
    Int,
    Long,
    Int128,
    Float,
    Double,
    Signed,
    Unsigned,
    Complex,
    /// One of a fixed-point type, or another that is not modelled.
    Unmodelled,
}

impl Keyword {
    /// The keyword that `word` is, given the text that follows it.
    pub fn of(word: &[u8], rest: &[u8]) -> Option<Self> {
        // Before C23 these are free for other uses, so only a `(` makes them keywords.
        let called = |keyword| rest.trim_ascii_start().starts_with(b"(").then_some(keyword);
        // Most compilers do not have these, so a header may declare something with the name.
        let vendor = |keyword| match rest.trim_ascii_start() {
            [b';' | b',' | b'[' | b':' | b'=', ..] => None,
            _ => Some(keyword),
        };
        Some(match word {
            b"alignas" => called(Self::Alignas)?,
            b"alignof" => called(Self::Alignof)?,
            b"_declspec" => called(Self::Declspec)?,
            b"asm" => called(Self::Asm)?,
            b"static_assert" => called(Self::StaticAssert)?,
            b"typeof" => called(Self::Typeof)?,
            b"typeof_unqual" => called(Self::TypeofUnqualified)?,

            b"void" => Self::Word(Word::Void),
            b"_Bool" => Self::Word(Word::Bool),
            b"char" => Self::Word(Word::Char),
            b"short" => Self::Word(Word::Short),
            b"int" => Self::Word(Word::Int),
            b"long" => Self::Word(Word::Long),
            b"__int128" | b"__int128__" => Self::Word(Word::Int128),
            b"float" => Self::Word(Word::Float),
            b"double" => Self::Word(Word::Double),
            b"signed" | b"__signed" | b"__signed__" => Self::Word(Word::Signed),
            b"unsigned" => Self::Word(Word::Unsigned),
            b"_Complex" | b"__complex" | b"__complex__" => Self::Word(Word::Complex),
            b"_Fract" | b"_Accum" | b"_Sat" | b"_Imaginary" | b"__int20" => Self::Word(Word::Unmodelled),
            b"struct" => Self::Struct,
            b"union" => Self::Union,
            b"enum" => Self::Enum,
            b"_BitInt" | b"_ExtInt" => Self::BitInt,
            b"__typeof" | b"__typeof__" => Self::Typeof,
            b"__typeof_unqual" | b"__typeof_unqual__" => Self::TypeofUnqualified,

            b"const" | b"__const" | b"__const__" => Self::Const,
            b"volatile" | b"__volatile" | b"__volatile__" => Self::Volatile,
            b"_Atomic" => Self::Atomic,
            b"__unaligned" => vendor(Self::Unaligned)?,
            b"__flash" => vendor(Self::Space(AddressSpace::Flash))?,
            b"__memx" => vendor(Self::Space(AddressSpace::Memx))?,
            b"__flashx" => vendor(Self::Space(AddressSpace::Flashx))?,
            b"__ptr32" => vendor(Self::PointerSize(PointerSize::Bits32))?,
            b"__ptr64" => vendor(Self::PointerSize(PointerSize::Bits64))?,
            b"restrict" | b"__restrict" | b"__restrict__" => Self::Restrict,
            b"_Nonnull" | b"_Nullable" | b"_Nullable_result" | b"_Null_unspecified" => Self::Ignored,
            b"__w64" | b"__sptr" | b"__uptr" | b"__cdecl" | b"__stdcall" | b"__fastcall" | b"_cdecl" | b"_stdcall"
            | b"_fastcall" | b"__thiscall" | b"__vectorcall" | b"__regcall" | b"__seg_fs" | b"__seg_gs"
            | b"__flash1" | b"__flash2" | b"__flash3" | b"__flash4" | b"__flash5" => vendor(Self::Ignored)?,
            b"__extension__" => Self::Extension,

            b"typedef" => Self::Typedef,
            b"constexpr" => vendor(Self::Constexpr)?,
            b"auto" | b"__auto_type" => Self::Auto,
            b"thread_local" => vendor(Self::Storage)?,
            b"extern"
            | b"static"
            | b"register"
            | b"inline"
            | b"__inline"
            | b"__inline__"
            | b"__forceinline"
            | b"_Noreturn"
            | b"_Thread_local"
            | b"__thread"
            | b"__private_extern__" => Self::Storage,

            b"_Alignas" => Self::Alignas,
            b"__attribute" | b"__attribute__" => Self::Attribute,
            b"__declspec" => Self::Declspec,
            b"__asm" | b"__asm__" => Self::Asm,
            b"_Static_assert" => Self::StaticAssert,
            b"sizeof" => Self::Sizeof,
            b"_Alignof" => Self::Alignof,
            b"__alignof" | b"__alignof__" => Self::GnuAlignof,
            b"__builtin_offsetof" => Self::Offsetof,
            b"_Pragma" => Self::Pragma,
            b"__pragma" => Self::MicrosoftPragma,
            _ => return None,
        })
    }
}
