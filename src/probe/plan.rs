//! Writes the blocks that observe some subjects, and reads their layouts back.

use std::ops::Range;

use super::block::{Draft, Reader};
use super::image::{self, Mark};
use crate::ctype::{Align, Bits, Layout, Reached, Size, Span, Subject, Type, Unit};
use crate::syntax::Printer;

/// How much a probe observes, and how directly.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// Bit-fields share images.
    Shared,
    /// Each bit-field has an image of its own, in either byte order.
    Alone,
    /// As `Alone`, with the size of every plain member.
    Full,
}

/// What one compiler's probes can hold.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub values_per_block: usize,
    pub images_per_block: usize,
    pub has_builtin_offsetof: bool,
    /// Whether `offsetof` and designators reach into an atomic record, as under GCC.
    pub reaches_into_atomics: bool,
    /// `_Alignof`, or the nearest that the compiler has.
    pub alignof: &'static str,
}

impl Limits {
    /// A machine with 16-bit words takes no variable above 32 KiB.
    pub fn new(word_size: usize) -> Self {
        let (values_per_block, images_per_block) = if word_size <= 2 { (1000, 12) } else { (4000, 400) };
        Self {
            values_per_block,
            images_per_block,
            has_builtin_offsetof: true,
            reaches_into_atomics: true,
            alignof: "_Alignof",
        }
    }
}

/// What is read for one member.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Slot {
    Offset,
    OffsetAndSize,
    BitField,
}

struct Entry {
    slots: Range<usize>,
    marks: Range<usize>,
    /// Whether its images are packed, as those of an atomic record are.
    packed: bool,
}

#[derive(Default)]
struct Contents {
    values: usize,
    /// Each image's entry, and its number there.
    images: Vec<(usize, u32)>,
}

/// A probe's blocks, with what is needed to read them.
pub(super) struct Plan {
    limits: Limits,
    text: Vec<u8>,
    draft: Draft,
    entries: Vec<Entry>,
    slots: Vec<Slot>,
    marks: Vec<Mark>,
    /// The last is the draft's.
    blocks: Vec<Contents>,
    type_name: String,
}

impl Plan {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            text: Vec::new(),
            draft: Draft::default(),
            entries: Vec::new(),
            slots: Vec::new(),
            marks: Vec::new(),
            blocks: vec![Contents::default()],
            type_name: String::new(),
        }
    }

    /// Adds a subject of a unit whose names end in `suffix`.
    pub fn add(&mut self, unit: &Unit, suffix: &str, subject: Subject, detail: Detail) {
        let mut name = std::mem::take(&mut self.type_name);
        name.clear();
        Printer::new(unit, suffix, &mut name).subject(subject);
        let members = unit.reached(subject.record);
        let (first_slot, first_mark) = (self.slots.len(), self.marks.len());

        self.value(&["sizeof(", &name, ")"]);
        self.value(&[self.limits.alignof, "(", &name, ")"]);
        // It has a tag because GCC, from 15 on, compares each untagged struct with all the earlier ones.
        let mut number = itoa::Buffer::new();
        self.offset(&["struct ls_w", number.format(self.entries.len()), "{char ls_c;", &name, " ls_m;}"], "ls_m");
        // A value that is read from an atomic record is not atomic.
        let atomic = (!self.limits.reaches_into_atomics && unit.is_atomic(&subject.ty())).then(|| {
            let plain = format!("__typeof__(((void)0,*({name}*)0))");
            std::mem::replace(&mut name, plain)
        });
        for Reached { name: member_name, member } in &members {
            let slot = match member.width {
                Some(_) => Slot::BitField,
                None if detail == Detail::Full && !matches!(unit.unwrapped(&member.ty), Type::Array(_, None)) => {
                    Slot::OffsetAndSize
                }
                None => Slot::Offset,
            };
            if slot != Slot::BitField {
                self.offset(&[&name], member_name);
            }
            if slot == Slot::OffsetAndSize {
                self.value(&["sizeof(((", &name, "*)0)->", member_name, ")"]);
            }
            self.slots.push(slot);
        }
        let images = image::mark(unit, subject.record, detail != Detail::Shared, &mut self.marks);
        self.marks[first_mark..].sort_by_key(|mark| mark.image);
        let (slots, marks) = (first_slot..self.slots.len(), first_mark..self.marks.len());
        self.entries.push(Entry { slots, marks, packed: atomic.is_some() });
        match atomic {
            None => (0..images).for_each(|image| self.image(&name, ".", &members, image)),
            Some(atomic) => {
                let holder = format!("union __attribute__((packed)){{{name} ls_v;char ls_a[sizeof({atomic})];}}");
                (0..images).for_each(|image| self.image(&holder, ".ls_v.", &members, image));
            }
        }
        self.type_name = name;
    }

    fn value(&mut self, parts: &[&str]) {
        if self.draft.value_count == self.limits.values_per_block {
            self.flush();
        }
        self.draft.value_count += 1;
        self.draft.values.push(',');
        self.draft.values.extend(parts.iter().copied());
    }

    fn offset(&mut self, type_name: &[&str], member: &str) {
        let [before, between, after] = if self.limits.has_builtin_offsetof {
            ["__builtin_offsetof(", ",", ")"]
        } else {
            ["(__SIZE_TYPE__)&((", "*)0)->", ""]
        };
        self.value(&[before]);
        self.draft.values.extend(type_name.iter().copied().chain([between, member, after]));
    }

    /// `path` is what comes before a member's name in a designator.
    fn image(&mut self, type_name: &str, path: &str, members: &[Reached], image: u32) {
        if self.draft.image_count == self.limits.images_per_block {
            self.flush();
        }
        let entry = self.entries.len() - 1;
        let draft = &mut self.draft;
        draft.image_members.extend([type_name, " ls_", itoa::Buffer::new().format(draft.image_count), ";"]);
        draft.image_count += 1;
        draft.image_values.push('{');
        for mark in marks_of(&self.marks[self.entries[entry].marks.clone()], image) {
            draft.image_values.extend([
                path,
                members[mark.member as usize].name,
                if mark.guarded { "=-2," } else { "=-1," },
            ]);
        }
        draft.image_values.push_str("},");
        self.blocks.last_mut().expect("the draft has an entry").images.push((entry, image));
    }

    fn flush(&mut self) {
        let number = self.blocks.len() - 1;
        self.blocks[number].values = self.draft.value_count;
        self.draft.flush(number, &mut self.text);
        self.blocks.push(Contents::default());
    }

    /// Appends the blocks to `source`, and says how many there are.
    pub fn finish(&mut self, source: &mut Vec<u8>) -> usize {
        self.flush();
        self.blocks.pop();
        source.append(&mut self.text);
        self.blocks.len()
    }

    /// The layout of each subject, or none for one whose images cannot be read. It fails if the table cannot.
    pub fn read(&self, mut blocks: Vec<Reader>) -> Option<Vec<Option<Layout>>> {
        let mut words = Vec::with_capacity(self.blocks.iter().map(|contents| contents.values).sum());
        for (block, contents) in blocks.iter_mut().zip(&self.blocks) {
            (0..contents.values).try_for_each(|_| block.word().map(|word| words.push(word)))?;
        }
        let mut words = words.into_iter();
        let mut layouts =
            self.entries.iter().map(|entry| self.read_table(entry, &mut words)).collect::<Option<Vec<_>>>()?;

        let mut sound = vec![true; layouts.len()];
        for (mut block, contents) in blocks.into_iter().zip(&self.blocks) {
            for &(entry, number) in &contents.images {
                let layout = &mut layouts[entry];
                let marks = marks_of(&self.marks[self.entries[entry].marks.clone()], number);
                let align = if self.entries[entry].packed { Align::ONE } else { layout.member_align };
                let image = block.image(layout.size, align);
                let mut read = |image, reversed| {
                    image::read(image, marks.iter().copied(), block.byte_order, reversed, &mut layout.members)
                };
                // Under `scalar_storage_order`, a field's bits are one run only in the other order.
                let may_reverse = matches!(marks, [Mark { guarded: false, .. }]);
                sound[entry] &= image
                    .is_some_and(|image| read(image, false).is_some() || (may_reverse && read(image, true).is_some()));
            }
            if !block.at_tail() {
                contents.images.iter().for_each(|&(entry, _)| sound[entry] = false);
            }
        }
        Some(layouts.into_iter().zip(sound).map(|(layout, sound)| sound.then_some(layout)).collect())
    }

    fn read_table(&self, entry: &Entry, words: &mut impl Iterator<Item = u64>) -> Option<Layout> {
        let size = Size::from_bytes(words.next()?);
        let (align, member_align) = (Align::from_bytes(words.next()?)?, Align::from_bytes(words.next()?)?);
        let mut bits = || words.next().map(|word| Size::from_bytes(word).bits());
        let mut members = Vec::with_capacity(entry.slots.len());
        for &slot in &self.slots[entry.slots.clone()] {
            let offset = if slot == Slot::BitField { Bits::ZERO } else { bits()? };
            let size = if slot == Slot::OffsetAndSize { Some(bits()?) } else { None };
            members.push(Span { offset, size, reversed: false });
        }
        Some(Layout { size, align, member_align, members })
    }
}

/// The marks of one image, among a subject's marks in the order of their images.
fn marks_of(marks: &[Mark], image: u32) -> &[Mark] {
    &marks[marks.partition_point(|mark| mark.image < image)..marks.partition_point(|mark| mark.image <= image)]
}
