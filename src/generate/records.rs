//! Makes records, their members and their bit-fields.

use super::Feature;
use super::attributes::asked_align;
use super::case::{Case, Class, Made, name};
use super::dialect::Bounds;
use crate::ctype::{Align, Attribute, Event, Member, Record, RecordKind, Size, Type};

/// No member is added to a record that may be this large, so that even a 16-bit target holds several.
const ROOM: u32 = 1200;
const DEEPEST: u32 = 3;

/// A record's members so far.
struct Body {
    is_union: bool,
    members: Vec<Member>,
    most_size: u32,
    most_align: Align,
    hollow: bool,
    has_flexible: bool,
    /// Roughly the next free bit, for leaning widths to the boundaries of storage units.
    position: u32,
    /// The type of the last member, if that is a bit-field.
    run: Option<Made>,
}

impl Body {
    fn push(&mut self, member: Member, made: &Made) {
        // `ms_struct` aligns a scalar to its size.
        let by_size =
            Align::covering(Size::from_bytes(made.bounds.grain.bytes().max(made.bounds.most_size.into()).min(32)));
        let align = made.bounds.most_align.max(if matches!(member.ty, Type::Record(_)) { Align::ONE } else { by_size });
        let room = made.bounds.most_size + align.bytes() as u32;
        self.most_size = if self.is_union { self.most_size.max(room) } else { self.most_size + room };
        self.most_align = self.most_align.max(align);
        self.hollow &= member.width.map_or(made.hollow, |width| width == 0);
        self.has_flexible |= made.has_flexible;
        self.position =
            if self.is_union { 0 } else { self.position + member.width.unwrap_or(made.bounds.least_size * 8) };
        self.members.push(member);
    }

    fn has_named(&self) -> bool {
        self.members.iter().any(|member| member.name.is_some())
    }
}

impl Case<'_> {
    /// Defines a record where the events end.
    pub(super) fn record(&mut self, depth: u32, untagged: bool) -> Made {
        let kind = if self.uses(Feature::Unions, 4) { RecordKind::Union } else { RecordKind::Struct };
        let tag =
            (!untagged).then(|| name(if kind == RecordKind::Union { b'U' } else { b'S' }, self.unit.records.len()));
        let id = self.unit.declare_record(Record { kind, tag, ..Record::default() });
        self.unit.events.push(Event::Open(id));
        let body = self.body(kind, depth);
        if self.uses(Feature::PackInside, 4) {
            self.pragmas(true);
        }
        self.unit.events.push(Event::Close(id));

        let attributes = self.record_attributes();
        let mut bounds =
            Bounds { least_size: 0, most_size: body.most_size, grain: Align::ONE, most_align: body.most_align };
        bounds.most_align = attributes.iter().filter_map(asked_align).fold(bounds.most_align, Align::max);
        bounds.most_size += bounds.most_align.bytes() as u32;
        let sure = |attribute: &Attribute| if let Attribute::Aligned(align) = attribute { *align } else { Align::ONE };
        let aligning = attributes.iter().filter(|attribute| asked_align(attribute).is_some());
        bounds.grain = aligning.map(sure).min().filter(|_| !body.hollow).unwrap_or(Align::ONE);
        self.unit[id].members = body.members;
        self.unit[id].attributes = attributes;
        Made { hollow: body.hollow, has_flexible: body.has_flexible, ..Made::new(id, bounds, Class::Other) }
    }

    fn body(&mut self, kind: RecordKind, depth: u32) -> Body {
        let counts: &[usize] = if depth == 0 { &[1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 12] } else { &[1, 1, 1, 2, 2, 3, 5] };
        let count = if self.uses(Feature::EmptyRecords, 12) { 0 } else { self.dice.pick(counts) };
        let mut body = Body {
            is_union: kind == RecordKind::Union,
            members: Vec::with_capacity(count + 1),
            most_size: 0,
            // No ABI aligns a record, or a zero-width bit-field, to more of its own accord.
            most_align: Align::covering(Size::from_bytes(8)),
            hollow: true,
            has_flexible: false,
            position: 0,
            run: None,
        };
        let eighths_bit_fields = if self.has(Feature::BitFields) { self.dice.pick(&[1, 3, 4, 6, 7]) } else { 0 };
        while body.members.len() < count && body.most_size < ROOM >> depth {
            if self.dice.below(8) < eighths_bit_fields {
                self.bit_field(&mut body);
            } else {
                body.run = None;
                self.plain_member(&mut body, depth);
            }
        }
        if !body.has_named() && !self.has(Feature::EmptyRecords) {
            let made = self.integer();
            body.push(self.named_member(&made), &made);
        }
        let may_end_flexible = (body.has_named() && !body.is_union) || self.has(Feature::LoneFlexible);
        if may_end_flexible && (depth == 0 || self.has(Feature::NestedFlexible)) && self.uses(Feature::Flexible, 4) {
            let element = self.element_type();
            let made = Made { hollow: true, has_flexible: true, ..self.array_of(element, None) };
            self.push_plain(&mut body, made);
        }
        body
    }

    fn named_member(&mut self, made: &Made) -> Member {
        self.members += 1;
        Member { name: Some(name(b'm', self.members - 1)), ..Member::unnamed(made.ty.clone()) }
    }

    fn plain_member(&mut self, body: &mut Body, depth: u32) {
        if depth < DEEPEST && self.uses(Feature::Anonymous, 8) {
            let untagged = !self.uses(Feature::TaggedAnonymous, 3);
            let mut made = self.record(depth + 1, untagged);
            let attributes = self.anonymous_attributes(&mut made);
            return body.push(Member { attributes, ..Member::unnamed(made.ty.clone()) }, &made);
        }
        let made = if depth < DEEPEST && self.uses(Feature::Nesting, 8) {
            let record = self.record(depth + 1, false);
            self.derive(record)
        } else {
            self.any_type()
        };
        self.push_plain(body, made);
    }

    fn push_plain(&mut self, body: &mut Body, mut made: Made) {
        let mut member = self.named_member(&made);
        member.attributes = self.member_attributes(&mut made, false);
        body.push(member, &made);
    }

    fn bit_field(&mut self, body: &mut Body) {
        let mut made = match body.run.take() {
            Some(previous) if self.dice.one_in(3) => previous,
            _ => self.bit_field_type(),
        };
        body.run = Some(made.clone());
        let may_be_unnamed = !matches!(made.ty.base(), Type::Typedef(_)) || self.allows(Feature::UnnamedTypedefFields);
        let width =
            if may_be_unnamed && self.uses(Feature::ZeroWidth, 6) { 0 } else { self.width(made.bits, body.position) };
        let unnamed = width == 0 || (may_be_unnamed && self.uses(Feature::UnnamedBitFields, 5));
        let member = if unnamed { Member::unnamed(made.ty.clone()) } else { self.named_member(&made) };
        let attributes = self.member_attributes(&mut made, true);
        body.push(Member { width: Some(width), attributes, ..member }, &made);
    }

    /// A width from 1 to `most`. Many are as wide as an integer, or end at a boundary of a storage unit or next to one.
    pub(super) fn width(&mut self, most: u32, position: u32) -> u32 {
        let unit = if self.dice.one_in(2) { most.next_power_of_two() } else { 8 << self.dice.below(4) };
        let width = match self.dice.below(8) {
            0 | 1 => unit,
            2 | 3 => unit - position % unit + self.dice.pick(&[0, 1, 1, 2]) - 1,
            4 | 5 => 1 + self.dice.below(7),
            6 => most - 1,
            _ => 0,
        };
        if (1..=most).contains(&width) { width } else { 1 + self.dice.below(most) }
    }
}
