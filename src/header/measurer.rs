//! Answers the parser's `sizeof`, `_Alignof` and `offsetof` from the model.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::abi::Abi;
use crate::ctype::{Member, Name, RecordId, Size, Type, Unit};
use crate::model::{Layouts, Measure};
use crate::syntax::{Measurer, Measures};

pub(super) struct ModelMeasurer<'abi> {
    layouts: Layouts<'abi>,
    pub measured: FxHashSet<Type>,
    /// The members of each record that was asked about, since a header may assert the offset of every one.
    members: FxHashMap<RecordId, FxHashMap<Name, (Member, Size)>>,
}

impl<'abi> ModelMeasurer<'abi> {
    pub fn new(abi: &'abi Abi) -> Self {
        Self { layouts: Layouts::new(abi), measured: FxHashSet::default(), members: FxHashMap::default() }
    }
}

impl Measurer for ModelMeasurer<'_> {
    fn measure(&mut self, unit: &Unit, ty: &Type) -> Result<Measures, String> {
        self.layouts.catch_up(unit);
        self.measured.insert(ty.clone());
        let Measure { size, align, preferred_align, .. } =
            self.layouts.measure(ty).map_err(|error| error.fault().to_string())?;
        Ok(Measures { size, align, preferred_align })
    }

    fn member(&mut self, unit: &Unit, record: RecordId, name: &str) -> Result<Option<(Member, Size)>, String> {
        self.layouts.catch_up(unit);
        let members = match self.members.entry(record) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let mut members = FxHashMap::default();
                let visited = self.layouts.visit(unit, record, |located| {
                    if let Some(name) = &located.member.name {
                        members.insert(name.clone(), (located.member.clone(), Size::from_bytes(located.offset.byte())));
                    }
                });
                visited.map_err(|error| error.fault().to_string())?;
                unknown.insert(members)
            }
        };
        Ok(members.get(name).cloned())
    }
}
