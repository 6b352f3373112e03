//! Primary expressions and their suffixes: names, members, subscripts, calls and `offsetof`.

use super::Parser;
use super::attribute::in_expression;
use super::operand::{Operand, Value};
use super::scope::Symbol;
use crate::ctype::{Scalar, Type};
use crate::syntax::error::Result;
use crate::syntax::lex::{Keyword, Kind, Token};

impl Parser<'_> {
    /// postfix = (`(` expression `)` | primary) suffix*
    pub(super) fn postfix(&mut self) -> Result<Operand> {
        let operand = match (self.token.kind, self.lookahead.kind) {
            (Kind::OpenParen, Kind::OpenBrace) => self.skip().map(|_| Operand::opaque("statements are not evaluated")),
            (Kind::OpenParen, _) => self.nested(|parser| parser.parenthesized(Self::expression)),
            _ => self.primary(),
        };
        self.suffixes(operand?)
    }

    /// primary = number | character | string+ | name | offsetof
    fn primary(&mut self) -> Result<Operand> {
        match self.token.kind {
            Kind::Number => self.number(),
            Kind::Character => self.character(),
            Kind::String => Ok(self.string()),
            Kind::Keyword(Keyword::Offsetof) => self.nested(Self::offset_of),
            Kind::Identifier => {
                let name = self.advance();
                match self.scope.value(self.lexer.text(name)) {
                    Some(Symbol::Enumerator(it) | Symbol::Object(it) | Symbol::BuiltInConstant(it)) => {
                        Ok((**it).clone())
                    }
                    Some(_) => {
                        Err(self.error(name, format!("expected a value, found the type `{}`", self.spelling(name))))
                    }
                    None => self.nested(|parser| parser.built_in(name)),
                }
            }
            _ => Err(self.unexpected("an expression")),
        }
    }

    /// The call of a function that was never declared.
    fn built_in(&mut self, name: Token) -> Result<Operand> {
        match self.text(name) {
            b"__builtin_choose_expr" => self.parenthesized(|parser| {
                let condition = parser.integer_constant()?;
                let [yes, no] = [(); 2].map(|()| parser.expect(Kind::Comma, "`,`").and_then(|_| parser.conditional()));
                let (yes, no) = (yes?, no?);
                Ok(condition.map_or_else(Operand::opaque, |condition| if condition != 0 { yes } else { no }))
            }),
            b"__builtin_constant_p" => self
                .parenthesized(Self::conditional)
                .map(|operand| Operand::evaluated(Scalar::Int, operand.value.truth().map(|_| 1))),
            b"__builtin_types_compatible_p" => self.parenthesized(Self::types_compatible),
            b"_Generic" => self.parenthesized(Self::generic_selection),
            spelling if self.at(Kind::OpenParen) && spelling.starts_with(b"__builtin_") => {
                self.skip().map(|_| Operand::opaque(format!("`{}` is not modelled", self.spelling(name))))
            }
            _ => Err(self.undeclared(name, "name")),
        }
    }

    /// offsetof = `__builtin_offsetof` `(` type-name `,` name suffix* `)`
    fn offset_of(&mut self) -> Result<Operand> {
        self.advance();
        let member = self.parenthesized(|parser| {
            let record = Operand { ty: parser.type_name()?, value: Value::At(0) };
            parser.expect(Kind::Comma, "`,`")?;
            parser.member_of(record).and_then(|member| parser.suffixes(member))
        })?;
        Ok(self.size(if let Value::At(offset) = member.value { Ok(offset) } else { Err(member.value.reason()) }))
    }

    /// suffix = `[` expression `]` | `.` name | `->` name | `(` … `)` | `++` | `--`
    pub(super) fn suffixes(&mut self, mut operand: Operand) -> Result<Operand> {
        loop {
            operand = match self.token.kind {
                Kind::OpenBracket if !self.at_attributes() => self.nested(|parser| parser.subscript(operand))?,
                Kind::Dot | Kind::Arrow => {
                    let record = if self.advance().kind == Kind::Arrow { self.dereferenced(operand) } else { operand };
                    self.member_of(record)?
                }
                Kind::OpenParen => self.skip().map(|_| self.called(operand))?,
                Kind::Step => self.skip().map(|_| Operand::unknown(operand.ty, "a variable is not a constant"))?,
                _ => return Ok(operand),
            };
        }
    }

    fn subscript(&mut self, array: Operand) -> Result<Operand> {
        self.advance();
        let index = self.expression()?;
        self.expect(Kind::CloseBracket, "`]`")?;
        let element = self.apply(Kind::Plus, array, index);
        Ok(self.dereferenced(element))
    }

    fn called(&self, function: Operand) -> Operand {
        const REASON: &str = "a call is not a constant";
        match self.unit.unwrapped(&self.dereferenced(function).ty) {
            Type::Function(signature) => Operand::unknown(signature.returns.clone(), REASON),
            _ => Operand::opaque(REASON),
        }
    }

    pub(super) fn dereferenced(&self, pointer: Operand) -> Operand {
        let Operand { ty, value } = self.rvalue(pointer);
        match (self.pointee(&ty), value) {
            (Some(ty), Value::Integer(address)) => Operand { ty, value: Value::At(address) },
            (Some(ty), value) => Operand::unknown(ty, value.reason()),
            (None, Value::Unknown(reason)) => Operand::opaque(reason),
            (None, _) => Operand::opaque("it is not a pointer"),
        }
    }

    fn member_of(&mut self, record: Operand) -> Result<Operand> {
        let token = self.expect(Kind::Identifier, "a member's name")?;
        let name = self.name(token)?;
        let found = match *self.unit.unwrapped(&record.ty) {
            Type::Record(id) => self.measurer.member(&self.unit, id, &name),
            Type::Unmodelled(ref reason) => Err(reason.to_string()),
            _ => Ok(None),
        };
        Ok(match found {
            Err(reason) => Operand::opaque(reason),
            Ok(None) => return Err(self.error(token, format!("there is no member `{name}`"))),
            Ok(Some((member, _))) if member.width.is_some() => Operand::opaque(format!("`{name}` is a bit-field")),
            Ok(Some((member, offset))) => Operand {
                ty: in_expression(member.ty, member.attributes),
                value: match record.value {
                    Value::At(start) => {
                        Value::At(self.address_type(false).wrap(start.wrapping_add(offset.bytes().into())))
                    }
                    other => Value::Unknown(other.reason()),
                },
            },
        })
    }
}
