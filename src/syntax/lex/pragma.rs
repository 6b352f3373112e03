//! Finds the pragmas that change layouts, in each of their three spellings.

use std::cell::LazyCell;

use logos::Logos;

use super::{Kind, Lexer, Stage, Token, token};
use crate::ctype::{ByteOrder, Name, PackAction, PackArgument, Pragma, PragmaKind};
use crate::syntax::error::Result;
use crate::syntax::literal;

/// The most macros that one `#pragma pack` may expand.
const EXPANSION_LIMIT: usize = 32;

/// What a pragma does to the declarations after it.
pub enum Effect {
    Modelled(Pragma),
    /// `#pragma options align=…`, which is not modelled, but which can be undone.
    AlignOption {
        resets: bool,
    },
    /// `#pragma GCC target` or `reset_options`.
    Processor(Registers),
    PushOptions,
    PopOptions,
    /// From here on no layout is sure, because of this pragma.
    Unmodelled(&'static str),
}

/// The vector registers of a processor that pragmas have named, beside those of the command line's.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Registers {
    #[default]
    Same,
    PerhapsMore,
    PerhapsFewer,
}

type Piece<'a> = (Kind, &'a [u8]);

fn pieces(text: &[u8]) -> Vec<Piece<'_>> {
    let mut lexer = Kind::lexer(text);
    let pieces = std::iter::repeat_with(|| (token::scan(&mut lexer), lexer.slice()));
    let pieces = pieces.take_while(|(kind, _)| *kind != Kind::End);
    pieces.filter(|(kind, _)| !matches!(kind, Kind::LineComment | Kind::BlockComment)).collect()
}

fn number(text: &[u8]) -> Option<u64> {
    literal::integer(text).map(|literal| literal.value.try_into().unwrap_or(u64::MAX))
}

impl<'a> Lexer<'a> {
    /// `_Pragma` `(` string `)`
    pub(super) fn pragma_operator(&mut self, keyword: Token) -> Result<()> {
        match self.parenthesized(keyword)?[..] {
            [(Kind::String, quoted)] => self.pragma(keyword, pieces(literal::between_quotes(quoted)), true),
            _ => Err(self.for_preprocessor(keyword, "a `_Pragma` of anything but a string")),
        }
    }

    /// `__pragma` `(` token* `)`
    pub(super) fn microsoft_pragma(&mut self, keyword: Token) -> Result<()> {
        let words = self.parenthesized(keyword)?;
        self.pragma(keyword, words, true)
    }

    fn parenthesized(&mut self, keyword: Token) -> Result<Vec<Piece<'a>>> {
        let (mut words, mut depth) = (Vec::new(), 0usize);
        loop {
            let token = self.next_in_line()?;
            match (token.kind, depth) {
                (Kind::Newline, _) => continue,
                (Kind::OpenParen, _) => depth += 1,
                (Kind::End, _) | (_, 0) => return Err(self.error_at(keyword, "this pragma needs `(` and `)`")),
                (Kind::CloseParen, 1) => return Ok(words.split_off(1)),
                (Kind::CloseParen, _) => depth -= 1,
                _ => {}
            }
            words.push((token.kind, self.text(token)));
        }
    }

    pub(super) fn pragma(&mut self, start: Token, words: Vec<Piece<'a>>, operator: bool) -> Result<()> {
        let modelled = |kind| Effect::Modelled(Pragma { kind, operator, location: start.location });
        let texts: Vec<_> = words.iter().map(|(_, text)| *text).collect();
        // Adjacent strings are one.
        let joined = LazyCell::new(|| texts.concat().into_iter().filter(|&byte| byte != b'"').collect::<Vec<_>>());
        let mentions = |option: &[u8]| memchr::memmem::find(&joined, option).is_some();
        let effect = match texts[..] {
            [b"pack", ..] if self.stage == Stage::Source && texts.iter().any(|text| text.starts_with(b"__")) => {
                return Err(self.for_preprocessor(start, "a name that the compiler may define"));
            }
            [b"pack", ..] => match self.pack(&words[1..]) {
                Ok(Some(kind)) => modelled(kind),
                Ok(None) => return Ok(()),
                Err(what) => Effect::Unmodelled(what),
            },
            [b"ms_struct", state @ (b"on" | b"off" | b"reset")] => modelled(PragmaKind::MsStruct(state == b"on")),
            [b"scalar_storage_order", order @ (b"big" | b"little" | b"default"), ..] => {
                modelled(PragmaKind::StorageOrder(match order {
                    b"big" => Some(ByteOrder::Big),
                    b"little" => Some(ByteOrder::Little),
                    _ => None,
                }))
            }
            [b"options", b"align", b"=", mode] | [b"align", b"=", mode] => {
                Effect::AlignOption { resets: mode == b"reset" }
            }
            [b"GCC", b"target", ..] if mentions(b"no-") || mentions(b"arch=") || mentions(b"general-regs-only") => {
                Effect::Processor(Registers::PerhapsFewer)
            }
            [b"GCC", b"target", ..] => Effect::Processor(Registers::PerhapsMore),
            [b"GCC", b"reset_options"] => Effect::Processor(Registers::Same),
            [b"GCC", b"push_options"] => Effect::PushOptions,
            [b"GCC", b"pop_options"] => Effect::PopOptions,
            [b"GCC", b"optimize", ..] if mentions(b"pack-struct") || mentions(b"short-enums") => {
                Effect::Unmodelled("`#pragma GCC optimize` with a flag that changes layouts")
            }
            [b"clang", b"attribute", ..] if mentions(b"ms_struct") || mentions(b"randomize_layout") => {
                Effect::Unmodelled("`#pragma clang attribute` with an attribute that changes layouts")
            }
            [b"push_macro" | b"pop_macro", ..] | [b"GCC", b"error" | b"poison", ..] if self.stage == Stage::Source => {
                return Err(self.for_preprocessor(start, "this pragma"));
            }
            _ => return Ok(()),
        };
        self.pending.push_back((start.start, effect));
        Ok(())
    }

    /// pack = `(` (argument (`,` argument)*)? `)`
    ///
    /// Gives none for a pragma that compilers ignore as malformed, and an error for one whose effect is not known.
    fn pack(&mut self, words: &[Piece<'a>]) -> std::result::Result<Option<PragmaKind>, &'static str> {
        let words = if self.target.pack_expands_macros { self.expanded(words)? } else { words.to_vec() };
        let Some(close) = words.iter().position(|(kind, _)| *kind == Kind::CloseParen) else { return Ok(None) };
        let [(Kind::OpenParen, _), list @ ..] = &words[..close] else { return Ok(None) };
        let (mut action, mut arguments) = (PackAction::Set, Vec::new());
        for (index, argument) in list.split(|(kind, _)| *kind == Kind::Comma).enumerate() {
            match *argument {
                [] if list.is_empty() => {}
                [(_, b"push")] if index == 0 => action = PackAction::Push,
                [(_, b"pop")] if index == 0 => action = PackAction::Pop,
                [(Kind::Number, digits)] => match number(digits) {
                    Some(value) => arguments.push(PackArgument::Number(value)),
                    None => return Ok(None),
                },
                [(Kind::Identifier, word)] => {
                    let name = Name::from(String::from_utf8_lossy(word));
                    arguments.push(match self.macro_number(word) {
                        Some(value) => PackArgument::Macro(name, value),
                        None => PackArgument::Label(name),
                    });
                }
                _ => return Ok(None),
            }
        }
        if close + 1 < words.len() {
            return Err("a `#pragma pack` with text after its `)`, which GCC obeys and Clang ignores,");
        }
        Ok(Some(PragmaKind::Pack(action, arguments)))
    }

    /// The number that a macro stands for, directly or through others.
    fn macro_number(&mut self, mut name: &'a [u8]) -> Option<u64> {
        for _ in 0..EXPANSION_LIMIT {
            match pieces(self.macros.body(name)?)[..] {
                [(Kind::Number, digits)] => return number(digits),
                [(Kind::Identifier, other)] => name = other,
                _ => break,
            }
        }
        None
    }

    /// `words` with their macros expanded, except those that stand for a number, which are left to the model.
    fn expanded(&mut self, words: &[Piece<'a>]) -> std::result::Result<Vec<Piece<'a>>, &'static str> {
        let (mut unread, mut expanded, mut expansions) = (words.iter().rev().copied().collect::<Vec<_>>(), vec![], 0);
        while let Some(word @ (_, text)) = unread.pop() {
            match self.macros.body(text).filter(|_| self.macro_number(text).is_none()) {
                None => expanded.push(word),
                Some(body) if body.starts_with(b"(") || expansions == EXPANSION_LIMIT => {
                    return Err("a `#pragma pack` with a function-like or recursive macro");
                }
                Some(body) => {
                    expansions += 1;
                    unread.extend(pieces(body).into_iter().rev());
                }
            }
        }
        Ok(expanded)
    }
}
