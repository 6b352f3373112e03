//! Expressions down to the unary ones. Each is evaluated as it is read.

use super::compatible::is_plain;
use super::operand::{Evaluated, Operand, Origin, Value};
use super::qualifiers::unqualified;
use super::{NESTING_LIMIT, Parser};
use crate::ctype::Type;
use crate::syntax::error::Result;
use crate::syntax::lex::{Keyword, Kind, Token};

/// How tightly a binary operator binds.
fn precedence(kind: Kind) -> Option<u8> {
    Some(match kind {
        Kind::Or => 1,
        Kind::And => 2,
        Kind::Bar => 3,
        Kind::Caret => 4,
        Kind::Ampersand => 5,
        Kind::Equal | Kind::Unequal => 6,
        Kind::Less | Kind::Greater | Kind::AtMost | Kind::AtLeast => 7,
        Kind::ShiftLeft | Kind::ShiftRight => 8,
        Kind::Plus | Kind::Minus => 9,
        Kind::Star | Kind::Slash | Kind::Percent => 10,
        _ => return None,
    })
}

impl Parser<'_> {
    /// Reads an expression that should be an integer constant, and gives its value or the reason that it has none.
    pub(super) fn integer_constant(&mut self) -> Result<Evaluated<i128>> {
        let (start, operand) = (self.token, self.conditional()?);
        self.required_integer(start, operand)
    }

    /// The value of the expression that was read from `start` on.
    pub(super) fn required_integer(&mut self, start: Token, operand: Operand) -> Result<Evaluated<i128>> {
        match operand.value {
            Value::Floating(_) => Err(self.error_since(start, "this must be an integer")),
            _ => Ok(self.exact_integer(operand)),
        }
    }

    /// expression = conditional (`,` conditional)*
    pub(super) fn expression(&mut self) -> Result<Operand> {
        let mut operand = self.conditional()?;
        while self.eat(Kind::Comma) {
            operand = self.conditional().map(|last| self.rvalue(last))?;
        }
        Ok(operand)
    }

    /// conditional = binary (`?` branches)?
    pub(super) fn conditional(&mut self) -> Result<Operand> {
        let condition = self.binary()?;
        if self.eat(Kind::Question) { self.nested(|parser| parser.branches(condition)) } else { Ok(condition) }
    }

    /// branches = expression? `:` conditional
    fn branches(&mut self, condition: Operand) -> Result<Operand> {
        let yes = if self.at(Kind::Colon) { condition.clone() } else { self.expression()? };
        self.expect(Kind::Colon, "`:`")?;
        let no = self.conditional()?;
        Ok(self.choose(condition, yes, no))
    }

    /// binary = unary (operator unary)*
    fn binary(&mut self) -> Result<Operand> {
        // The left operands and operators that wait for their right operands, loosest first.
        let mut waiting: Vec<(Operand, Kind)> = Vec::new();
        loop {
            let mut operand = self.unary()?;
            let next = precedence(self.token.kind);
            while let Some((left, operator)) = waiting.pop_if(|(_, operator)| precedence(*operator) >= next) {
                operand = self.apply(operator, left, operand);
            }
            if next.is_none() {
                return Ok(operand);
            }
            waiting.push((operand, self.advance().kind));
        }
    }

    /// unary = prefixed | measured | cast | postfix
    pub(super) fn unary(&mut self) -> Result<Operand> {
        use Keyword::{Alignof, Extension, GnuAlignof, Sizeof};
        let operand = match self.token.kind {
            Kind::Plus | Kind::Minus | Kind::Tilde | Kind::Not | Kind::Star | Kind::Ampersand => {
                self.nested(Self::prefixed)
            }
            Kind::Keyword(Extension) => self.nested(Self::prefixed),
            Kind::Keyword(Sizeof | Alignof | GnuAlignof) => self.nested(Self::measured),
            Kind::OpenParen if self.starts_type(self.lookahead) => self.nested(Self::cast),
            _ => self.postfix(),
        }?;
        let ty = &operand.ty;
        self.variable_operands += usize::from(matches!(operand.origin, Origin::Variable(_)));
        self.attributed_operands += usize::from(self.is_number(ty) && !is_plain(&self.unit, ty));
        Ok(operand)
    }

    /// prefixed = (`+` | `-` | `~` | `!` | `*` | `&` | `__extension__`) unary
    fn prefixed(&mut self) -> Result<Operand> {
        let (operator, operand) = (self.advance(), self.unary()?);
        Ok(match (operator.kind, operand) {
            (Kind::Keyword(_), operand) => operand,
            (Kind::Star, pointer) => self.dereferenced(pointer),
            (Kind::Ampersand, Operand { ty, .. }) if ty.layers().count() > NESTING_LIMIT => {
                return Err(self.too_deep(operator));
            }
            (Kind::Ampersand, Operand { ty, value: Value::At(address), .. }) => Operand::integer(ty.pointer(), address),
            (Kind::Ampersand, Operand { ty, value, .. }) => Operand::unknown(ty.pointer(), value.reason()),
            (operator, operand) => self.apply_unary(operator, operand),
        })
    }

    /// cast = `(` type-name `)` (unary | literal)
    fn cast(&mut self) -> Result<Operand> {
        let ty = self.parenthesized(Self::type_name)?;
        if self.at(Kind::OpenBrace) {
            return self.compound_literal(ty);
        }
        let operand = self.unary()?;
        if self.is_disputed_enum(&ty) {
            return Ok(Operand::opaque("a cast to this enum is not modelled, since compilers differ on it"));
        }
        // A cast drops qualifiers, and with them any alignment that `_Atomic` gave.
        let ty = unqualified(&self.unit, ty);
        // In `*(T *)pointer`, GCC takes the stricter alignment of the two types that are pointed at.
        let is_number = operand.origin == Origin::Typed && matches!(operand.value, Value::Integer(_));
        let origin = if is_number { Origin::Typed } else { Origin::Computed };
        Ok(self.converted(operand, self.without_type_alignment(ty)).with_origin(origin))
    }

    /// literal = `{` … `}` suffix*
    pub(super) fn compound_literal(&mut self, mut ty: Type) -> Result<Operand> {
        self.braced_initialiser(&mut ty)?;
        self.suffixes(Operand::unknown(ty, "a compound literal is not a constant"))
    }
}
