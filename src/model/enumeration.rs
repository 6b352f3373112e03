//! The size and alignment of an enum.

use super::declaration::{alignment, repeat};
use super::shape::Shape;
use super::{Coverage, Fault, Rule};
use crate::abi::{Abi, AlignedEnums, EnumSizing, Extent};
use crate::ctype::{Align, Attribute, Enum, Size};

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
            Attribute::Packed => packed |= abi.aligned_enums != AlignedEnums::Ignored || aligned.is_none(),
            Attribute::Mode(wanted) => mode = Some(*wanted),
            _ => aligned = repeat(aligned, alignment(attribute, abi), abi),
        }
    }
    let mut shape = fixed.map_or_else(|| underlying(definition, packed, abi, coverage), Shape::bare);
    if let Some(mode) = mode {
        shape = shape.with_mode(mode, abi)?;
    }
    match (aligned, abi.aligned_enums) {
        (Some(align), AlignedEnums::Aligned) => shape = shape.aligned(align),
        (Some(align), AlignedEnums::Padded) if align > shape.align.value => {
            shape = Shape { size: Size::from_bytes(shape.size.bits().align_up(align).byte()), ..shape.aligned(align) };
        }
        _ => {}
    }
    Ok(Shape { bare_align: shape.align, scalar_size: None, qualifiers: Default::default(), ..shape })
}

fn underlying(definition: &Enum, packed: bool, abi: &Abi, coverage: &mut Coverage) -> Shape {
    let least = match abi.enum_sizing {
        EnumSizing::AlwaysInt => return Shape::integer(abi.int, abi),
        EnumSizing::AtLeastInt if !packed => abi.int,
        _ => Extent::BYTE,
    };
    let (needed, widest) =
        (precision(definition), abi.int128.filter(|_| abi.huge_enums_widen).unwrap_or(abi.long_long));
    let mut candidates =
        std::iter::once(least).chain(Shape::integers(abi).filter(|extent| extent.size() > least.size()));
    let extent = candidates.find(|extent| extent.size().bits().count() >= needed).unwrap_or(widest);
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
