//! Reads the text of an initialiser. Its braces, strings and floating constants are read here, and the header
//! evaluates every other expression.

use std::collections::HashMap;
use std::ops::Range;

use logos::Logos;

use super::InstanceError;
use super::assign::DEEPEST;
use super::initialiser::{Constant, Designator, Initialiser, Item, Value};
use super::real::{Format, Real};
use crate::ctype::Scalar;
use crate::header::Header;
use crate::syntax;

/// A longer expression is left to the header, which bounds its depth.
const LONGEST_ARITHMETIC: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"\s+|//[^\n]*|/\*[^*]*\*+([^/*][^*]*\*+)*/")]
enum Kind {
    #[regex(r#"(u8|[uUL])?"([^"\\\n]|\\.)*""#)]
    String,
    #[regex(r"(u8|[uUL])?'([^'\\\n]|\\.)+'")]
    Character,
    #[regex(r"\.?[0-9]([0-9A-Za-z_.]|'[0-9A-Za-z]|[eEpP][+-])*")]
    Number,
    #[regex(r"[A-Za-z_$\x{80}-\x{10FFFF}][0-9A-Za-z_$\x{80}-\x{10FFFF}]*", priority = 1)]
    Word,
    #[regex(r"\.\.\.|[-+*/%&|^~!<>=?:;,.(){}\[\]]")]
    Sign,
}

#[derive(Clone)]
struct Token<'t> {
    kind: Kind,
    text: &'t str,
    span: Range<usize>,
}

struct Reader<'t> {
    text: &'t str,
    rest: &'t [Token<'t>],
    header: &'t Header,
    /// What the header has evaluated, since each time costs a pass over its types.
    evaluated: HashMap<&'t str, syntax::Constant>,
}

type Result<T> = std::result::Result<T, InstanceError>;

fn fault<T>(message: String) -> Result<T> {
    Err(InstanceError::Initialiser(message))
}

/// Reads `text`. Its outer braces may be left out.
pub(super) fn initialiser(text: &str, header: &Header) -> Result<Initialiser> {
    let tokens = Kind::lexer(text).spanned().map(|(kind, span)| match kind {
        Ok(kind) => Ok(Token { kind, text: &text[span.clone()], span }),
        Err(()) => fault(format!("`{}` is not C, or is a quote that does not end", text.get(span).unwrap_or(text))),
    });
    let tokens = tokens.collect::<Result<Vec<_>>>()?;
    let mut reader = Reader { text, rest: &tokens, header, evaluated: HashMap::new() };
    let initialiser = if reader.peek() == "{" { reader.initialiser(0)? } else { Initialiser::List(reader.items(0)?) };
    reader.take(";");
    if reader.rest.is_empty() { Ok(initialiser) } else { reader.expected("the end") }
}

impl<'t> Reader<'t> {
    fn peek(&self) -> &'t str {
        self.rest.first().map_or("", |token| token.text)
    }

    fn take(&mut self, sign: &str) -> bool {
        let found = self.peek() == sign;
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        match self.rest.first() {
            Some(token) => fault(format!("expected {what}, found `{}` at column {}", token.text, token.span.start + 1)),
            None => fault(format!("expected {what}, found the end")),
        }
    }

    fn expect(&mut self, sign: &str) -> Result<()> {
        if self.take(sign) { Ok(()) } else { self.expected(&format!("`{sign}`")) }
    }

    fn source(&self, tokens: &[Token]) -> &'t str {
        tokens.first().zip(tokens.last()).map_or("", |(first, last)| &self.text[first.span.start..last.span.end])
    }

    /// initialiser: `{` items `}` | constant
    fn initialiser(&mut self, depth: usize) -> Result<Initialiser> {
        if !self.take("{") {
            return self.constant().map(Initialiser::Constant);
        }
        if depth > DEEPEST {
            return fault(format!("its braces are more than {DEEPEST} deep"));
        }
        let items = self.items(depth + 1)?;
        self.expect("}").map(|()| Initialiser::List(items))
    }

    /// items: (designator* `=`)? initialiser, with commas between them and perhaps after the last
    fn items(&mut self, depth: usize) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        while !matches!(self.peek(), "}" | "") {
            let designators = std::iter::from_fn(|| self.designator().transpose()).collect::<Result<Vec<_>>>()?;
            if !designators.is_empty() {
                self.expect("=")?;
            }
            items.push(Item { designators, value: self.initialiser(depth)? });
            if !self.take(",") {
                break;
            }
        }
        Ok(items)
    }

    /// designator: `.` name | `[` constant (`...` constant)? `]`
    fn designator(&mut self) -> Result<Option<Designator>> {
        if self.take(".") {
            let Some((Token { kind: Kind::Word, text, .. }, rest)) = self.rest.split_first() else {
                return self.expected("a member's name");
            };
            self.rest = rest;
            return Ok(Some(Designator::Member((*text).to_owned())));
        }
        if !self.take("[") {
            return Ok(None);
        }
        let first = self.index()?;
        let last = if self.take("...") { self.index()? } else { first };
        self.expect("]").map(|()| Some(Designator::Elements(first, last)))
    }

    fn index(&mut self) -> Result<u64> {
        let constant = self.constant()?;
        match constant.value {
            Value::Integer { magnitude, negative: false } if magnitude < 1 << 63 => Ok(magnitude as u64),
            _ => fault(format!("`{}` is no index", constant.text)),
        }
    }

    fn constant(&mut self) -> Result<Constant> {
        let ends = outside_brackets(self.rest).find(|(_, token)| matches!(token.text, "," | "}" | "]" | "..." | "{"));
        let (tokens, rest) = self.rest.split_at(ends.map_or(self.rest.len(), |(index, _)| index));
        if tokens.is_empty() {
            return self.expected("a value");
        }
        self.rest = rest;
        let is_plain =
            |token: &Token| token.kind == Kind::Number || "+-*/()".contains(token.text) || special(token).is_some();
        let value = if tokens.iter().all(|token| token.kind == Kind::String) {
            self.string(tokens)?
        } else if tokens.len() <= LONGEST_ARITHMETIC && tokens.iter().all(is_plain) {
            self.arithmetic(tokens)?
        } else {
            self.by_header(tokens)?
        };
        Ok(Constant { text: self.source(tokens).replace('\n', " "), value })
    }

    fn evaluate(&mut self, expression: &'t str) -> Result<syntax::Constant> {
        if !self.evaluated.contains_key(expression) {
            let value = self
                .header
                .evaluate(expression)
                .or_else(|error| fault(format!("`{expression}`: {}", error.message())))?;
            self.evaluated.insert(expression, value);
        }
        Ok(self.evaluated[expression])
    }

    /// The header's arithmetic is no wider than `double`, so it is not trusted with anything that is.
    fn by_header(&mut self, tokens: &[Token]) -> Result<Value> {
        let source = self.source(tokens);
        let is_wide = |token: &Token| match token.kind {
            Kind::Number => self.floating(token.text).is_some_and(|real| real.format() > Format::Binary64),
            _ => matches!(token.text, "long" | "_Float128" | "__float128"),
        };
        let has_wide = tokens.iter().any(is_wide);
        match self.evaluate(source)? {
            syntax::Constant::Integer(value) => {
                Ok(Value::Integer { magnitude: value.unsigned_abs(), negative: value < 0 })
            }
            syntax::Constant::Floating(value) if !has_wide => Ok(Value::Real(Real::from_double(value))),
            syntax::Constant::Floating(_) => {
                fault(format!("`{source}`: beyond `double`, only numbers and + - * / can be used"))
            }
        }
    }

    /// The exact value of numbers, parentheses and `+ - * /`.
    fn arithmetic(&mut self, tokens: &[Token]) -> Result<Value> {
        if tokens.iter().all(|token| special(token).is_none() && !is_floating(token)) {
            return self.by_header(tokens);
        }
        let follows_operand =
            |index: usize| index > 0 && (tokens[index - 1].kind != Kind::Sign || tokens[index - 1].text == ")");
        let last_of = |signs: [&str; 2]| {
            let operators = outside_brackets(tokens)
                .filter(|&(index, token)| signs.contains(&token.text) && follows_operand(index));
            operators.last().map(|(index, _)| index).filter(|index| index + 1 < tokens.len())
        };
        let value = match (last_of(["+", "-"]).or_else(|| last_of(["*", "/"])), tokens) {
            (Some(index), _) => {
                let (left, right) = (self.arithmetic(&tokens[..index])?, self.arithmetic(&tokens[index + 1..])?);
                let format = [&left, &right]
                    .into_iter()
                    .find_map(|value| if let Value::Real(real) = value { Some(real.format()) } else { None });
                let operands = format.and_then(|format| left.real(format).zip(right.real(format)));
                operands.map(|(left, right)| Value::Real(left.combined(tokens[index].text.as_bytes()[0], right)))
            }
            (_, [token]) => special(token).or_else(|| self.floating(token.text).map(Value::Real)),
            (
                _,
                [Token { text: "+", .. }, inner @ ..] | [Token { text: "(", .. }, inner @ .., Token { text: ")", .. }],
            ) => Some(self.arithmetic(inner)?),
            (_, [Token { text: "-", .. }, inner @ ..]) => match self.arithmetic(inner)? {
                Value::Real(real) => Some(Value::Real(real.negated())),
                _ => None,
            },
            _ => None,
        };
        value.map_or_else(|| fault(format!("`{}` is not a number that this target has", self.source(tokens))), Ok)
    }

    fn floating(&self, literal: &str) -> Option<Real> {
        let (abi, literal) = (&self.header.abi, literal.replace('\'', "").to_ascii_lowercase());
        let suffixes = [
            ("f16", Scalar::Float16),
            ("f128", Scalar::Float128),
            ("q", Scalar::GnuFloat128),
            ("f", Scalar::Float),
            ("l", Scalar::LongDouble),
        ];
        let suffixed = suffixes.into_iter().find_map(|(suffix, scalar)| Some((literal.strip_suffix(suffix)?, scalar)));
        let (digits, scalar) = suffixed.unwrap_or((&literal, Scalar::Double));
        let format = Format::of(scalar, abi.scalar(scalar)?.size(), abi)?;
        Real::parse(digits, format).filter(|_| has_floating_form(&literal))
    }

    /// Adjacent strings are one, and as wide as the widest prefix says.
    fn string(&mut self, tokens: &[Token<'t>]) -> Result<Value> {
        let parts: Vec<_> = tokens.iter().filter_map(|token| token.text.strip_suffix('"')?.split_once('"')).collect();
        let bytes = match parts.iter().map(|(prefix, _)| *prefix).find(|prefix| !prefix.is_empty()) {
            Some("L") => self.header.abi.wchar.size().bytes(),
            Some("U") => 4,
            Some("u") => 2,
            _ => 1,
        };
        let mut elements = Vec::new();
        for (_, mut rest) in parts {
            while !rest.is_empty() {
                let (unit, length) =
                    string_unit(rest).map_or_else(|| fault(format!("\"{rest}\" starts with a bad escape")), Ok)?;
                match (unit, bytes) {
                    (Unit::Code(code), _) if u64::from(code) >> (8 * bytes.min(4)) == 0 => elements.push(code),
                    (Unit::Code(_), _) => return fault(format!("`{}` is too large for its string", &rest[..length])),
                    (Unit::Character(c), 1) => elements.extend(c.encode_utf8(&mut [0; 4]).bytes().map(u32::from)),
                    (Unit::Character(c), 2) => {
                        elements.extend(c.encode_utf16(&mut [0; 2]).iter().copied().map(u32::from))
                    }
                    (Unit::Character(c), _) => elements.push(c.into()),
                }
                rest = &rest[length..];
            }
        }
        Ok(Value::String(elements, bytes))
    }
}

/// The tokens that no bracket among `tokens` encloses, with their indices.
fn outside_brackets<'a, 't>(tokens: &'a [Token<'t>]) -> impl Iterator<Item = (usize, &'a Token<'t>)> {
    let mut depth = 0usize;
    tokens.iter().enumerate().filter(move |(_, token)| {
        let outside = depth == 0;
        depth = (depth + usize::from(matches!(token.text, "(" | "[")))
            .saturating_sub(usize::from(matches!(token.text, ")" | "]")));
        outside
    })
}

fn has_floating_form(literal: &str) -> bool {
    let is_hexadecimal = literal.starts_with("0x") || literal.starts_with("0X");
    literal.contains(if is_hexadecimal { ['.', 'p', 'P'] } else { ['.', 'e', 'E'] })
}

fn is_floating(token: &Token) -> bool {
    token.kind == Kind::Number && has_floating_form(token.text)
}

/// The standard macros that are known without their headers.
fn special(token: &Token) -> Option<Value> {
    match token.text {
        "INFINITY" => Some(Value::Real(Real::INFINITY)),
        "NAN" => Some(Value::Real(Real::NAN)),
        "NULL" | "nullptr" | "false" => Some(Value::Integer { magnitude: 0, negative: false }),
        "true" => Some(Value::Integer { magnitude: 1, negative: false }),
        _ => None,
    }
}

enum Unit {
    /// A character, which the string's encoding may spread over several elements.
    Character(char),
    /// The value of one element.
    Code(u32),
}

/// The first character or escape of a string's text, and its length.
fn string_unit(text: &str) -> Option<(Unit, usize)> {
    let mut characters = text.chars();
    let first = characters.next()?;
    if first != '\\' {
        return Some((Unit::Character(first), first.len_utf8()));
    }
    let number = |start: usize, radix: u32, most: usize| {
        let end = start + text[start..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
        Some((u32::from_str_radix(&text[start..end], radix).ok()?, end))
    };
    let named = |digits| {
        number(2, 16, digits)
            .filter(|&(_, end)| end == 2 + digits)
            .and_then(|(code, end)| Some((Unit::Character(char::from_u32(code)?), end)))
    };
    match characters.next()? {
        '0'..='7' => number(1, 8, 3).map(|(code, end)| (Unit::Code(code), end)),
        'x' => number(2, 16, usize::MAX).map(|(code, end)| (Unit::Code(code), end)),
        'u' => named(4),
        'U' => named(8),
        letter => "abefnrtv\\'\"?"
            .find(letter)
            .map(|index| (Unit::Code(b"\x07\x08\x1b\x0c\n\r\t\x0b\\'\"?"[index].into()), 2)),
    }
}
