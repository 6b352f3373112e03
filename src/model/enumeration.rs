//! The size and alignment of an enum.

use super::shape::Shape;
use super::{Coverage, Fault, Rule};
use crate::abi::{Abi, EnumSizing};
use crate::ctype::{Align, Attribute, Enum};

/// The shape of an enum, given that of its fixed type if it has one (corpus: enum-sizes).
pub(super) fn shape(
    definition: &Enum,
    fixed: Option<Shape>,
    abi: &Abi,
    coverage: &mut Coverage,
) -> Result<Shape, Fault> {
    let (mut packed, mut aligned, mut mode) = (false, None::<Align>, None);
    for attribute in &definition.attributes {
        match attribute {
            Attribute::Packed => packed |= abi.aligned_enums || aligned.is_none(),
            Attribute::Mode(wanted) => mode = Some(*wanted),
            _ => aligned = aligned.max(super::declaration::alignment(attribute, abi)),
        }
    }
    let mut shape = fixed.unwrap_or_else(|| underlying(definition, packed, abi, coverage));
    if let Some(mode) = mode {
        shape = shape.with_mode(mode, abi)?;
    }
    if let Some(align) = aligned.filter(|_| abi.aligned_enums) {
        shape = shape.aligned(align);
    }
    Ok(Shape { bare_align: shape.align, scalar_size: None, qualifiers: Default::default(), ..shape })
}

fn underlying(definition: &Enum, packed: bool, abi: &Abi, coverage: &mut Coverage) -> Shape {
    let needed = match abi.enum_sizing {
        EnumSizing::AlwaysInt => return Shape::integer(abi.int, abi),
        EnumSizing::AtLeastInt if !packed => precision(definition).max(abi.int.size().bits().count()),
        _ => precision(definition),
    };
    let widest = abi.int128.filter(|_| abi.huge_enums_widen).unwrap_or(abi.long_long);
    let smallest = Shape::integers(abi).find(|extent| extent.size().bits().count() >= needed).unwrap_or(widest);
    // Where `short` and `int` have one size, `int` is preferred.
    let extent = if smallest.size() == abi.int.size() { abi.int } else { smallest };
    coverage.note_if(extent.size() < abi.int.size(), Rule::EnumShrinks);
    coverage.note_if(extent.size() > abi.int.size(), Rule::EnumWidens);
    Shape::integer(extent, abi)
}

/// The bits that hold every value, with a sign bit only if one is negative.
fn precision(definition: &Enum) -> u128 {
    let values = || definition.enumerators.iter().map(|enumerator| enumerator.value);
    let magnitude = values().fold(0, |bits, value| bits | if value < 0 { !value } else { value });
    u128::from(i128::BITS - magnitude.leading_zeros()) + u128::from(values().any(|value| value < 0))
}
