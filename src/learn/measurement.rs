//! The parameters that one question to the compiler settles.

use crate::abi::{Abi, Change, Extent, Parameter, WideFloat};
use crate::ctype::{Align, Scalar, Size};
use crate::generate::Feature;
use crate::probe::Question;
use crate::rig::Rig;
use crate::toolchain::Failure;

/// Each scalar's parameter, and what declares `t@` as that scalar.
const SCALARS: [(&str, &str); 15] = [
    ("bool", "_Bool t@"),
    ("short", "short t@"),
    ("int", "int t@"),
    ("long", "long t@"),
    ("long_long", "long long t@"),
    ("int128", "int t@ __attribute__((mode(TI)))"),
    ("wchar", "__WCHAR_TYPE__ t@"),
    ("pointer", "void *t@"),
    ("word", "int t@ __attribute__((mode(word)))"),
    ("float", "float t@"),
    ("double", "double t@"),
    ("long_double", "long double t@"),
    ("float16", "_Float16 t@"),
    ("float128", "_Float128 t@"),
    ("va_list", "__builtin_va_list t@"),
];

/// The measured value of each parameter that can be measured. A type that the compiler lacks has none.
pub(super) fn measure(rig: &Rig) -> Result<Vec<Change>, Failure> {
    let prober = &rig.prober;
    let gnu_float128 = format!("{} t@", Scalar::GnuFloat128.spelling());
    let scalars: Vec<_> = SCALARS.into_iter().chain([("float128", gnu_float128.as_str())]).collect();
    let value = |expression: &str| Question { declarations: String::new(), values: vec![expression.to_owned()] };
    let extents = scalars.iter().map(|(_, declarator)| prober.extent_question(format!("typedef {declarator};")));
    let questions: Vec<_> = [value("(char)-1 < 0"), value("__LDBL_MANT_DIG__")].into_iter().chain(extents).collect();
    let mut answers = prober.ask(&questions)?.into_iter().map(Result::unwrap_or_default);

    let mut abi = Abi::default();
    abi.byte_order = prober.byte_order();
    abi.tagged_anonymous_members = rig.dialect.features().has(Feature::TaggedAnonymous);
    abi.char_signed = answers.next() == Some(vec![1]);
    let mut names = vec!["byte_order", "tagged_anonymous_members", "char_signed"];
    let format = match answers.next().as_deref() {
        Some([64]) if abi.byte_order == crate::ctype::ByteOrder::Big => Some(WideFloat::M68k),
        Some([64]) => Some(WideFloat::X87),
        Some([106]) => Some(WideFloat::DoubleDouble),
        Some([113]) => Some(WideFloat::Binary128),
        _ => None,
    };
    abi.long_double_format = format.unwrap_or_default();
    names.extend(format.map(|_| "long_double_format"));

    let mut changes: Vec<_> =
        names.into_iter().filter_map(Parameter::named).map(|parameter| parameter.of(&abi)).collect();
    for ((name, _), answer) in scalars.into_iter().zip(answers) {
        let &[size, align] = &answer[..] else { continue };
        let extent = Align::from_bytes(align).and_then(|align| Extent::new(Size::from_bytes(size), align));
        changes.extend(extent.and_then(|extent| Parameter::named(name)?.with_extent(extent)));
    }
    Ok(changes)
}
