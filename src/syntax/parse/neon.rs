//! The vectors of `<arm_neon.h>`, which GCC predefines and Clang declares with an attribute of its own.
//!
//! Both lay them out as they do a `vector_size`. Only a compiler's own header can have them.

use super::attribute::Attributes;
use super::binding::attributed;
use super::{Parser, unmodelled};
use crate::ctype::{Attribute, Scalar, Size, Type};
use crate::syntax::error::Result;

/// The type that GCC means by a name such as `__Int8x16_t`, `__simd128_int8_t` or `__builtin_neon_poly8`.
pub fn predefined(name: &str) -> Option<Type> {
    let vector = |element, bits: u64| attributed(element, vec![Attribute::VectorSize(Size::from_bytes(bits / 8))]);
    if let Some(name) = name.strip_prefix("__builtin_neon_") {
        return lane(name).map(|(element, _)| element);
    }
    let name = name.strip_prefix("__")?.strip_suffix("_t")?;
    if let Some((bits, element)) = name.strip_prefix("simd").and_then(|rest| rest.split_once('_')) {
        return Some(vector(lane(element)?.0, bits.parse().ok().filter(is_register)?));
    }
    let name = name.to_ascii_lowercase();
    let Some((element, lanes)) = name.split_once('x') else {
        return lane(&name).filter(|_| name.starts_with("poly")).map(|(element, _)| element);
    };
    let (element, bits) = lane(element)?;
    Some(vector(element, bits.checked_mul(lanes.parse().ok()?).filter(is_register)?))
}

fn is_register(bits: &u64) -> bool {
    matches!(bits, 64 | 128)
}

/// The type of a lane, and its width.
fn lane(name: &str) -> Option<(Type, u64)> {
    let (scalar, bits) = match name {
        "int8" => (Scalar::SignedChar, 8),
        "int16" => (Scalar::Short, 16),
        "int32" => (Scalar::Int, 32),
        "int64" | "di" => (Scalar::LongLong, 64),
        "uint8" | "poly8" => (Scalar::UnsignedChar, 8),
        "uint16" | "poly16" => (Scalar::UnsignedShort, 16),
        "uint32" => (Scalar::UnsignedInt, 32),
        "uint64" | "poly64" | "udi" => (Scalar::UnsignedLongLong, 64),
        "poly128" => (Scalar::UnsignedInt128, 128),
        "float16" => (Scalar::Fp16, 16),
        "bfloat16" => (Scalar::BFloat16, 16),
        "float32" => (Scalar::Float, 32),
        "float64" => (Scalar::Double, 64),
        _ => return None,
    };
    Some((scalar.into(), bits))
}

/// What stands for a type with `neon_vector_type` anywhere but in a typedef of a compiler's header.
fn misplaced() -> Type {
    unmodelled("`neon_vector_type` outside <arm_neon.h>")
}

impl Parser<'_> {
    /// lanes = `(` expression `)`
    pub(super) fn neon_lanes(&mut self, into: &mut Attributes) -> Result<()> {
        into.neon_lanes = self.parenthesized(Self::integer_constant)?.ok().and_then(|lanes| lanes.try_into().ok());
        into.unmodelled.get_or_insert_with(misplaced);
        Ok(())
    }

    /// Turns the `neon_vector_type` of a typedef of `element` into a `vector_size`.
    pub(super) fn size_neon_vector(&mut self, element: &Type, attributes: &mut Attributes) {
        if let Some(lanes) = attributes.neon_lanes
            && self.in_system_header()
            && attributes.unmodelled == Some(misplaced())
            && let Ok(measures) = self.measurer.measure(&self.unit, element)
            && let Some(bits) = measures.size.bytes().checked_mul(8 * u64::from(lanes)).filter(is_register)
        {
            attributes.list.push(Attribute::VectorSize(Size::from_bytes(bits / 8)));
            attributes.unmodelled = None;
        }
    }
}
