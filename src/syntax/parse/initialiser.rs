//! Reads an initialiser whole, with the value of each constant.

use super::Parser;
use super::operand::{self, Evaluated};
use crate::syntax::error::Result;
use crate::syntax::initialiser::{Constant, Designator, Initialiser, Item, Value};
use crate::syntax::lex::{Kind, Token};

impl Parser<'_> {
    /// text = (initialiser | items) `;`?
    pub(super) fn lone_initialiser(&mut self) -> Result<Initialiser> {
        let initialiser = if self.at(Kind::OpenBrace) { self.initialiser()? } else { Initialiser::List(self.items()?) };
        self.eat(Kind::Semicolon);
        self.expect(Kind::End, "the end").map(|_| initialiser)
    }

    /// initialiser = `{` items `}` | constant
    fn initialiser(&mut self) -> Result<Initialiser> {
        if !self.eat(Kind::OpenBrace) {
            return self.constant().map(Initialiser::Constant);
        }
        let items = self.nested(Self::items)?;
        self.expect(Kind::CloseBrace, "`}`").map(|_| Initialiser::List(items))
    }

    /// items = (designation initialiser (`,` designation initialiser)* `,`?)?
    fn items(&mut self) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        while !self.at(Kind::CloseBrace) && !self.at(Kind::End) {
            let start = self.token;
            let designators = self.designation()?.map_err(|reason| self.error_since(start, reason))?;
            items.push(Item { designators, value: self.initialiser()? });
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        Ok(items)
    }

    /// designation = ((`.` name | `[` index (`...` index)? `]`)+ `=`?)?
    pub(super) fn designation(&mut self) -> Result<Evaluated<Vec<Designator>>> {
        let mut designators = Vec::new();
        loop {
            if self.eat(Kind::Dot) {
                let name = self.expect(Kind::Identifier, "a member's name")?;
                designators.push(Ok(Designator::Member(self.name(name)?)));
            } else if self.eat(Kind::OpenBracket) {
                let first = self.index()?;
                let last = if self.eat(Kind::Ellipsis) { self.index()? } else { first.clone() };
                self.expect(Kind::CloseBracket, "`]`")?;
                designators.push(first.and_then(|first| Ok(Designator::Elements(first, last?))));
            } else {
                // Old GNU C has no `=`.
                if !designators.is_empty() {
                    self.eat(Kind::Assign);
                }
                return Ok(designators.into_iter().collect());
            }
        }
    }

    fn index(&mut self) -> Result<Evaluated<u64>> {
        let checked = |index| i64::try_from(index).ok().and_then(|index| index.try_into().ok());
        Ok(self.integer_constant()?.and_then(|index| checked(index).ok_or(format!("{index} is no index").into())))
    }

    /// constant = string | conditional
    fn constant(&mut self) -> Result<Constant> {
        let start = self.token;
        let value = if self.at(Kind::String) {
            let (units, _, bytes) = self.characters();
            if units.iter().any(|&unit| u128::from(unit) >> (8 * bytes.min(4)) != 0) {
                return Err(self.error_since(start, "an escape is too large for the characters of this string"));
            }
            Value::String(units, bytes)
        } else {
            let operand = self.conditional().map(|operand| self.rvalue(operand))?;
            match operand.value {
                operand::Value::Integer(value) => {
                    let (magnitude, negative) = self.magnitude(&operand.ty, value);
                    Value::Integer { magnitude, negative }
                }
                operand::Value::Floating(real) => Value::Real(real),
                other => return Err(self.error_since(start, format!("this cannot be evaluated: {}", other.reason()))),
            }
        };
        let text = String::from_utf8_lossy(self.text(Token { end: self.previous.end, ..start })).replace('\n', " ");
        Ok(Constant { text, value })
    }
}
