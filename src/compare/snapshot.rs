//! What one source says of some records.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Element, EnumSnapshot, MemberType};
use crate::ctype::{Align, Bits, ByteOrder, Layout, Name, Size, Span, Subject, Unit};

/// The layouts that one source gives some records. A figure that is `None` was not observed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    /// The order in which bits are counted.
    pub byte_order: ByteOrder,
    /// The records that were asked about.
    pub records: Vec<RecordSnapshot>,
    /// The records that members hold, which [`Element::Record`] refers to.
    pub nested: Vec<RecordSnapshot>,
    /// The enums that members have, and any others that were asked about.
    pub enums: Vec<EnumSnapshot>,
}

/// The layout of one record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RecordSnapshot {
    /// How C names it.
    pub name: String,
    /// `sizeof`
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<Size>,
    /// `_Alignof`
    #[serde(skip_serializing_if = "Option::is_none")]
    pub align: Option<Align>,
    /// Its offset after one `char` in a struct.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member_align: Option<Align>,
    /// The members that `value.name` reaches.
    #[serde(default)]
    pub members: Vec<MemberSnapshot>,
}

/// The place of one member.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MemberSnapshot {
    /// Its name.
    pub name: Name,
    /// Its first bit, in allocation order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bit_offset: Option<Bits>,
    /// Its length.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bit_size: Option<Bits>,
    /// Whether it is a bit-field.
    #[serde(default)]
    pub bit_field: bool,
    /// Whether `bit_offset` counts in the reverse of the snapshot's byte order, as under `scalar_storage_order`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reversed: bool,
    /// What went wrong when a tool's accessors were tried on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<Box<AccessFault>>,
    /// Its type. Only a source that reads the declarations can tell it.
    #[serde(skip)]
    pub ty: Option<Box<MemberType>>,
}

/// How an access to a member is not as in C, wherever the member is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AccessFault {
    /// Which way.
    pub kind: AccessKind,
    /// What was seen, as in "all ones read as 7, not -1".
    pub detail: String,
}

/// The ways in which an access goes wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, derive_more::Display)]
#[serde(rename_all = "kebab-case")]
#[display(rename_all = "kebab-case")]
pub enum AccessKind {
    /// The member has no accessor.
    Missing,
    /// An accessor panics or raises an error.
    Fails,
    /// A store changes no bit, bits that are apart, or others than the tool says the member has.
    Store,
    /// A store of zero clears other bits than a store of ones sets.
    Clear,
    /// All zeros are read as something else.
    LoadZero,
    /// All ones are read as something else.
    Load,
    /// A signed bit-field is read as unsigned, or the other way round.
    Sign,
}

impl Snapshot {
    /// The `layouts` of a unit's [subjects](Unit::subjects).
    pub fn of(unit: &Unit, layouts: &[Layout], byte_order: ByteOrder) -> Self {
        let records = unit.subjects().zip(layouts).map(|(subject, layout)| RecordSnapshot::of(unit, subject, layout));
        Self::of_records(records.collect(), byte_order)
    }

    /// Records whose members have no types.
    pub fn of_records(records: Vec<RecordSnapshot>, byte_order: ByteOrder) -> Self {
        Self { byte_order, records, ..Self::default() }
    }

    /// Takes the types of its members, and the records that those hold, from a snapshot that has the same records.
    pub fn take_types(&mut self, typed: Self) {
        let typed = typed.counted_in(self.byte_order);
        let mut by_name: HashMap<_, _> = typed.records.into_iter().map(|it| (it.name, it.members)).collect();
        for record in &mut self.records {
            let members = record.members.iter_mut().zip(by_name.remove(&record.name).unwrap_or_default());
            members.for_each(|(member, typed)| member.ty = typed.ty);
        }
        (self.nested, self.enums) = (typed.nested, typed.enums);
    }

    /// The same bits, counted in `byte_order`. Only bit-fields change.
    #[must_use]
    pub fn counted_in(mut self, byte_order: ByteOrder) -> Self {
        if std::mem::replace(&mut self.byte_order, byte_order) != byte_order {
            let members = self.records.iter_mut().chain(&mut self.nested).flat_map(|record| &mut record.members);
            members.for_each(MemberSnapshot::reverse);
        }
        self
    }
}

impl RecordSnapshot {
    /// Whether it has any figure or fault.
    pub fn is_observed(&self) -> bool {
        let has_any =
            |member: &MemberSnapshot| member.bit_offset.or(member.bit_size).is_some() || member.fault.is_some();
        self.size.is_some() || self.align.is_some() || self.members.iter().any(has_any)
    }

    /// A copy that stands alone, since it has no types that refer to other records.
    #[must_use]
    pub fn without_types(&self) -> Self {
        let members = self.members.iter().map(|member| MemberSnapshot { ty: None, ..member.clone() });
        Self { name: self.name.clone(), members: members.collect(), ..*self }
    }

    /// The `layout` of `subject`, with the names that `unit` gives it and its members.
    pub fn of(unit: &Unit, subject: Subject, layout: &Layout) -> Self {
        let members = unit.reached(subject.record).into_iter().zip(&layout.members);
        let members = members.map(|(reached, span)| MemberSnapshot {
            name: reached.name.into(),
            bit_offset: Some(span.offset).filter(|_| reached.member.width.is_none() || span.size.is_some()),
            bit_size: span.size,
            bit_field: reached.member.width.is_some(),
            reversed: span.reversed,
            ..MemberSnapshot::default()
        });
        Self {
            name: subject.name(unit),
            size: Some(layout.size),
            align: Some(layout.align),
            member_align: Some(layout.member_align),
            members: members.collect(),
        }
    }
}

impl MemberSnapshot {
    /// The index in [`Snapshot::nested`] of the record that it is, or is an array of.
    pub fn nested(&self) -> Option<usize> {
        match self.ty.as_ref()?.element {
            Element::Record(index) => Some(index),
            Element::Scalar(_) | Element::Unknown => None,
        }
    }

    fn reverse(&mut self) {
        if let Some((offset, size)) = self.bit_offset.zip(self.bit_size) {
            let span = Span::bit_field(offset, size, !self.reversed);
            (self.bit_offset, self.reversed) = (Some(span.offset), span.reversed);
        }
    }
}
