//! Fetches into the cache the members that a walk through a large unit will soon read.
//!
//! Each list of members or attributes is an allocation of its own, so the processor cannot guess where the next is.

use std::slice;

use prefetch_index::prefetch_index;

use crate::ctype::{Record, RecordId, Type, Unit};

/// How many records are fetched at once.
const BLOCK: usize = 16;

/// Records end in nearly the order of their ids.
#[inline(always)]
pub(super) fn after(unit: &Unit, ended: RecordId) {
    if let Some(ahead) = unit.records.get(ended.index() + BLOCK..ended.index() + 3 * BLOCK)
        && ended.index().is_multiple_of(BLOCK)
    {
        fetch(&ahead[..BLOCK], &ahead[BLOCK..]);
    }
}

/// The members of `near` have arrived, so what they point to can be asked for.
#[inline(never)]
fn fetch(near: &[Record], far: &[Record]) {
    for record in far {
        (0..5).for_each(|index| prefetch_index(&record.members, index));
        prefetch_index(&record.attributes, 0);
    }
    for member in near.iter().flat_map(|record| &record.members) {
        prefetch_index(&member.attributes, 0);
        let ty: &Type = if let Type::Array(element, _) = &member.ty { element } else { &member.ty };
        prefetch_index(slice::from_ref(ty), 0);
    }
}
