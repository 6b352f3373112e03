//! Gives numbers, characters and strings their types on the target.

use super::Parser;
use super::operand::{IntegerType, Operand, PROMOTED, Value};
use crate::ctype::{Scalar, Type};
use crate::syntax::error::Result;
use crate::syntax::lex::Kind;
use crate::syntax::literal;

impl Parser<'_> {
    /// An integer has the first type that holds it, of those that its base and suffix allow.
    pub(super) fn number(&mut self) -> Result<Operand> {
        let token = self.advance();
        let text = self.text(token);
        if let Some(literal) = literal::integer(text) {
            let value = u64::try_from(literal.value).map_err(|_| self.error(token, "this integer is too large"))?;
            let allowed = [!literal.unsigned, literal.unsigned || !literal.decimal];
            let ranks = PROMOTED[literal.longs..3].iter().flat_map(|rank| rank.iter().zip(allowed));
            let ty = ranks.filter(|(_, allowed)| *allowed).map(|(&ty, _)| ty).find(|&ty| self.holds(ty, value.into()));
            return Ok(Operand::integer(ty.unwrap_or(Scalar::UnsignedLongLong), value.into()));
        }
        let unusual = || Operand::opaque(format!("the suffix of `{}` is not modelled", text.escape_ascii()));
        let Some((value, suffix)) = literal::floating(text) else {
            let is_bit_int = text.windows(2).any(|pair| pair.eq_ignore_ascii_case(b"wb"));
            return if is_bit_int { Ok(unusual()) } else { Err(self.error(token, "this number is not valid")) };
        };
        let ty = match &*suffix {
            "" | "f64" => Scalar::Double,
            "f" | "f32" => Scalar::Float,
            "l" => Scalar::LongDouble,
            "f16" => Scalar::Float16,
            "f128" => Scalar::Float128,
            "q" => Scalar::GnuFloat128,
            _ => return Ok(unusual()),
        };
        Ok(self.converted(Operand { ty: ty.into(), value: Value::Floating(value) }, ty.into()))
    }

    /// The type of the characters of a quoted token that has this prefix, and its size.
    fn character_type(&self, prefix: &[u8]) -> (Scalar, u64) {
        let scalar = match prefix {
            b"L" => Scalar::WideChar,
            b"u" => Scalar::UnsignedShort,
            b"U" => self.spelled(IntegerType { bits: 32, signed: false }),
            b"u8" => Scalar::UnsignedChar,
            _ => Scalar::Char,
        };
        (scalar, self.target.bytes(scalar).unwrap_or(1))
    }

    /// A constant of several characters, such as `'RIFF'`, has them as its bytes, the first most significant.
    pub(super) fn character(&mut self) -> Result<Operand> {
        let token = self.advance();
        let (scalar, bytes) = self.character_type(literal::prefix(self.text(token)));
        let integer = |value: u32| Operand::integer(Scalar::UnsignedLongLong, value.into());
        let operand = match (scalar, &literal::code_units(literal::between_quotes(self.text(token)), bytes)[..]) {
            (_, []) => return Err(self.error(token, "this character constant is empty")),
            (Scalar::Char, &[only]) => self.converted(integer(only), scalar.into()),
            (Scalar::Char, units) => integer(units.iter().fold(0, |value, unit| value << 8 | unit & 0xff)),
            // Whether `wchar_t` is signed is not known, and for a character it does not matter.
            (Scalar::WideChar, &[.., last]) if bytes == 2 => {
                return Ok(Operand::integer(Scalar::UnsignedShort, last.into()));
            }
            (Scalar::WideChar, &[.., last]) => {
                let signed = self.spelled(IntegerType { bits: 32, signed: true });
                return Ok(self.converted(integer(last), signed.into()));
            }
            (_, &[.., last]) => return Ok(self.converted(integer(last), scalar.into())),
        };
        Ok(self.converted(operand, Scalar::Int.into()))
    }

    /// Adjacent strings are one array, of the widest characters among them.
    pub(super) fn string(&mut self) -> Operand {
        let mut parts = Vec::new();
        while self.eat(Kind::String) {
            parts.push(self.text(self.previous));
        }
        let prefix = parts.iter().map(|part| literal::prefix(part)).max().unwrap_or_default();
        let (scalar, bytes) = self.character_type(prefix);
        let length: usize =
            parts.iter().map(|part| literal::code_units(literal::between_quotes(part), bytes).len()).sum();
        Operand::unknown(Type::from(scalar).array(length as u64 + 1), "a string is not a number")
    }
}
