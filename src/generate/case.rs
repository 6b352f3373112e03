//! One case as it is being made.

use super::dialect::Bounds;
use super::dice::Dice;
use super::{Dialect, Feature, Features};
use crate::ctype::{Align, Event, Name, Type, Unit};

/// Case `index` of `seed`.
pub fn generate(seed: u64, index: u64, dialect: &Dialect) -> Unit {
    let mut dice = Dice::new(seed, index);
    // Each case uses only some features, so that each is also seen without the others hiding it. The first few are
    // what the others act on, and are left out less often.
    let some = match dice.below(4) {
        0 => dice.bits() & dice.bits(),
        1 | 2 => dice.bits(),
        _ => dice.bits() | dice.bits(),
    };
    let basic = dice.bits() & ((1 << Feature::Arrays as u32) - 1);
    let eagerness = dice.pick(&[1, 1, 2, 3]);
    let mut case = Case {
        eagerness,
        dice,
        dialect,
        features: dialect.features.and(Features(some | basic)),
        unit: Unit::default(),
        named: Vec::new(),
        insert_at: 0,
        pushed: Vec::new(),
        macros: 0,
        members: 0,
    };
    for _ in 0..case.dice.pick(&[1, 1, 1, 1, 2, 2, 3]) {
        case.pragmas(false);
        (case.insert_at, case.members) = (case.unit.events.len(), 0);
        let record = case.record(0, false);
        case.named.push(record);
    }
    if !case.dice.one_in(3) {
        case.motif();
    }
    case.unit
}

/// A type, and what the generator must know to use it validly.
#[derive(Clone)]
pub(super) struct Made {
    pub ty: Type,
    pub bounds: Bounds,
    /// The widest bit-field that it can be, or 0.
    pub bits: u32,
    pub class: Class,
    /// Whether its size is sure to be a multiple of its alignment, as an array's element may have to be.
    pub tiles: bool,
    /// Whether it may have no bytes of its own, and so a size that Microsoft's rules make up.
    pub hollow: bool,
    pub has_flexible: bool,
    pub qualified: bool,
    /// Whether it, or its innermost element, is atomic.
    pub atomic: bool,
    /// Whether a typedef has aligned it, and whether one did so again after `mode` or `vector_size` replaced it.
    pub aligned: bool,
    pub realigned: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    /// A standard integer but `_Bool`: `mode` and `vector_size` take it.
    Integer,
    /// `float` or `double`: they take it too.
    Floating,
    BitInt,
    Array,
    Other,
}

impl Made {
    pub fn new(ty: impl Into<Type>, bounds: Bounds, class: Class) -> Self {
        Self {
            ty: ty.into(),
            bounds,
            bits: 0,
            class,
            tiles: true,
            hollow: false,
            has_flexible: false,
            qualified: false,
            atomic: false,
            aligned: false,
            realigned: false,
        }
    }

    /// Notes that the type may be aligned to `align`, with no change of size.
    pub fn may_align_to(&mut self, align: Align) {
        self.tiles &= align <= self.bounds.grain;
        self.bounds.most_align = self.bounds.most_align.max(align);
    }
}

pub(super) struct Case<'a> {
    pub dice: Dice,
    pub dialect: &'a Dialect,
    pub features: Features,
    /// How many times more often than usual it uses its features, so that rare ones also meet.
    eagerness: u32,
    pub unit: Unit,
    /// The finished records, enums and typedefs of file scope.
    pub named: Vec<Made>,
    /// The index of the event that opens the outermost record being made.
    pub insert_at: usize,
    /// The label of each `#pragma pack(push)` in force.
    pub pushed: Vec<Option<Name>>,
    pub macros: usize,
    /// How many members the outermost record has named so far.
    pub members: usize,
}

impl Case<'_> {
    pub fn has(&self, feature: Feature) -> bool {
        self.features.has(feature)
    }

    /// Whether to use `feature` here: one time in `chances`, if this case has it.
    pub fn uses(&mut self, feature: Feature, chances: u32) -> bool {
        self.has(feature) && self.dice.one_in((chances / self.eagerness).max(chances.min(2)))
    }

    /// Whether the compiler takes what `feature` allows, whichever features this case drew.
    pub fn allows(&self, feature: Feature) -> bool {
        self.dialect.features.has(feature)
    }

    /// Puts a definition before the record being made.
    pub fn define_before(&mut self, event: Event) {
        self.unit.events.insert(self.insert_at, event);
        self.insert_at += 1;
    }
}

/// A letter and a number, which no compiler predefines as a macro.
pub(super) fn name(letter: u8, number: usize) -> Name {
    let mut digits = itoa::Buffer::new();
    let digits = digits.format(number).as_bytes();
    let mut text = [letter; 21];
    text[1..=digits.len()].copy_from_slice(digits);
    Name::new_inline(str::from_utf8(&text[..=digits.len()]).expect("it is ASCII"))
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};

    use super::*;
    use crate::abi::Catalog;
    use crate::syntax::print;

    /// Findings name their case by seed and index. A change that moves this hash belongs in the changelog.
    #[test]
    fn a_seed_keeps_its_cases() {
        let dialect = Dialect::imagined(&Catalog::built_in().target("x86_64-clang").unwrap().abi());
        let text: String = (0..500).map(|index| print(&generate(7, index, &dialect))).collect();
        assert_eq!(&format!("{:x}", Sha256::digest(text))[..16], "68a8b1a0092f94c9");
    }
}
