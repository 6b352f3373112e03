//! Whether another ABI would make any difference to a header.

use std::cell::LazyCell;

use super::{Header, Source};
use crate::abi::Abi;
use crate::ctype::{RecordId, Type};
use crate::model::Layouts;
use crate::syntax::Conventions;

impl Header {
    /// A test of whether `source`, which it was parsed from, reads the same under another ABI and gives every record
    /// the same layout.
    pub fn likeness<'a>(&'a self, source: &'a Source) -> impl Fn(&Abi) -> bool + 'a {
        let own = LazyCell::new(|| self.layouts());
        move |other| *other == self.abi || self.is_alike([&own, &Layouts::of(&self.unit, other)], source)
    }

    fn is_alike(&self, both: [&Layouts; 2], source: &Source) -> bool {
        let other = both[1].abi();
        let measures_alike = |ty: &Type| both[0].measure(ty) == both[1].measure(ty);
        let places_alike = |id: RecordId| {
            let [own, other] = both.map(|layouts| {
                let places =
                    layouts.placements(id).unwrap_or_default().iter().map(|place| (place.offset, place.size()));
                (layouts.record(id).ok().map(|record| record.byte_order), places)
            });
            own.0 == other.0 && own.1.eq(other.1)
        };
        // To ask is much quicker than to read it again.
        let surely_reads_alike = || {
            Conventions::of(&self.abi).agree(Conventions::of(other), self.widening_matters)
                && self.measured.as_ref().is_some_and(|types| types.iter().all(measures_alike))
        };
        let is_same =
            |again: Self| again.unit == self.unit && again.failed_assertions.len() == self.failed_assertions.len();
        self.subjects(true, None).iter().all(|subject| measures_alike(&subject.ty()))
            && self.unit.defined_records().all(places_alike)
            && (surely_reads_alike() || Self::parse(source.name(), source.text(), other).is_ok_and(is_same))
    }
}
