//! Skips initializers, and learns from them only the length of an array whose brackets are empty.

use super::Parser;
use crate::ctype::Type;
use crate::syntax::error::Result;
use crate::syntax::lex::Kind;

impl Parser<'_> {
    /// Skips the initializer of a variable, and gives that the length which it implies, if that is sure.
    pub(super) fn initializer(&mut self, ty: &mut Type) -> Result<()> {
        if let Type::Array(element, length @ None) = ty {
            *length = match self.token.kind {
                Kind::String => {
                    if let Type::Array(_, length) = self.string().ty {
                        length
                    } else {
                        None
                    }
                }
                Kind::OpenBrace => self.count_elements(element)?,
                _ => None,
            };
        }
        self.skip_value()
    }

    fn skip_value(&mut self) -> Result<()> {
        while !matches!(self.token.kind, Kind::Comma | Kind::Semicolon | Kind::CloseBrace) {
            self.skip()?;
        }
        Ok(())
    }

    /// list = `{` (item (`,` item)* `,`?)? `}`
    /// item = (`[` (expression `...`)? expression `]` `=`)? value
    ///
    /// The count is not sure if braces are left out, since then several values can be one element.
    fn count_elements(&mut self, element: &Type) -> Result<Option<u64>> {
        // An item is a whole element if it is in braces, or if it starts like this.
        let (takes_any, takes_string) = match self.unit.unwrapped(element) {
            Type::Pointer(_) => (true, true),
            Type::Scalar(_) | Type::Enum(_) => (!self.is_vector(element), false),
            Type::Array(inner, _) => (false, matches!(self.unit.unwrapped(inner), Type::Scalar(_))),
            _ => (false, false),
        };
        let (mut next, mut length) = (Some(0), Some(0));
        self.advance();
        while !self.at(Kind::CloseBrace) {
            if self.eat(Kind::OpenBracket) {
                next = self.last_index()?;
            }
            let is_whole = self.at(Kind::OpenBrace) || if self.at(Kind::String) { takes_string } else { takes_any };
            next = next.filter(|_| is_whole).and_then(|index: u64| index.checked_add(1));
            length = length.zip(next).map(|(length, next)| next.max(length));
            self.skip_value()?;
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(Kind::CloseBrace, "`}`").map(|_| length)
    }

    /// The index that a designator names, or the last of its range.
    fn last_index(&mut self) -> Result<Option<u64>> {
        let mut index = self.integer_constant()?;
        if self.eat(Kind::Ellipsis) {
            index = self.integer_constant()?;
        }
        self.expect(Kind::CloseBracket, "`]`")?;
        self.eat(Kind::Assign);
        Ok(index.ok().and_then(|index| index.try_into().ok()))
    }
}
