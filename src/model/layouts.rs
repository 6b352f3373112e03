//! Walks through a unit's events and lays out each definition once.

use rustc_hash::FxHashMap;

use super::declaration::Resolver;
use super::definitions::Definitions;
use super::field::Placement;
use super::pragmas::Pragmas;
use super::{Coverage, Fault, LayoutError, RecordLayout, enumeration, read_ahead, record};
use crate::abi::Abi;
use crate::ctype::{EnumId, Event, RecordId, Type, TypedefId, Unit};

/// The layouts of one unit's types under one ABI.
///
/// A fault in one declaration is an error for that one and those that hold it. The others keep their layouts.
#[derive(Clone, Debug)]
pub struct Layouts<'abi> {
    pub(super) abi: &'abi Abi,
    pub(super) definitions: Definitions,
    placements: Vec<Placement>,
    coverage: Coverage,
    pragmas: Pragmas,
    /// Typedefs of what is still incomplete, by what they wait for.
    waiting: FxHashMap<Type, Vec<TypedefId>>,
    events_seen: usize,
}

impl<'abi> Layouts<'abi> {
    /// Lays out every type of `unit`.
    pub fn of(unit: &Unit, abi: &'abi Abi) -> Self {
        let mut layouts = Self::new(abi);
        layouts.placements = Vec::with_capacity(unit.records.iter().map(|record| record.members.len()).sum());
        layouts.catch_up(unit);
        layouts
    }

    /// The layouts of an empty unit, to [`restart`](Self::restart) or [`catch_up`](Self::catch_up) from.
    pub fn new(abi: &'abi Abi) -> Self {
        Self {
            abi,
            definitions: Definitions::new(abi),
            placements: Vec::new(),
            coverage: Coverage::default(),
            pragmas: Pragmas::new(abi),
            waiting: FxHashMap::default(),
            events_seen: 0,
        }
    }

    /// Lays out another unit in the memory of this one. [`Layouts::coverage`] keeps counting.
    pub fn restart(&mut self, unit: &Unit) {
        self.definitions.clear();
        self.placements.clear();
        self.pragmas.reset(self.abi);
        self.waiting.clear();
        self.events_seen = 0;
        self.catch_up(unit);
    }

    /// Lays out what was appended to `unit` since the last call, as a parser needs for `sizeof`.
    pub fn catch_up(&mut self, unit: &Unit) {
        self.definitions.make_room(unit);
        for event in &unit.events[self.events_seen..] {
            match *event {
                Event::Pragma(ref pragma) => self.pragmas.apply(pragma, self.abi, &mut self.coverage),
                Event::Open(_) => self.pragmas.open_record(),
                Event::Close(id) => self.close(unit, id),
                Event::Enum(id) => self.define_enum(unit, id),
                Event::Typedef(id) => self.define_typedef(unit, id, false),
            }
        }
        self.events_seen = unit.events.len();
    }

    fn resolver(&mut self) -> Resolver<'_> {
        Resolver { abi: self.abi, definitions: &self.definitions, coverage: &mut self.coverage }
    }

    #[inline(always)]
    fn close(&mut self, unit: &Unit, id: RecordId) {
        read_ahead::after(unit, id);
        let in_force = self.pragmas.close_record(self.abi);
        let resolver = Resolver { abi: self.abi, definitions: &self.definitions, coverage: &mut self.coverage };
        match record::lay_out(&unit[id], in_force, resolver, &mut self.placements) {
            Ok((layout, shape)) => self.definitions.define_record(id, layout, shape),
            Err(error) => self.definitions.refuse(id.into(), error),
        }
        self.wake(unit, id);
    }

    #[inline(never)]
    fn define_enum(&mut self, unit: &Unit, id: EnumId) {
        let fixed = unit[id].fixed.as_ref().map(|ty| self.resolver().shape(ty)).transpose();
        match fixed.and_then(|fixed| Ok(enumeration::shape(&unit[id], fixed, self.abi, &mut self.coverage)?)) {
            Ok(shape) => self.definitions.define_enum(id, shape),
            Err(error) => self.definitions.refuse(id.into(), error),
        }
        self.wake(unit, id);
    }

    fn define_typedef(&mut self, unit: &Unit, id: TypedefId, was_incomplete: bool) {
        match self.resolver().typedef(&unit[id], was_incomplete) {
            Ok(shape) => self.definitions.define_typedef(id, shape),
            Err(error) => self.refuse_typedef(unit, id, error),
        }
    }

    /// A typedef of what is incomplete waits for its definition.
    #[cold]
    fn refuse_typedef(&mut self, unit: &Unit, id: TypedefId, error: LayoutError) {
        let typedef = &unit[id];
        let error = match *error.fault() {
            Fault::Incomplete(record) => {
                let awaited = record.map_or_else(|| unit.unwrapped(&typedef.ty).clone(), Type::Record);
                self.waiting.entry(awaited).or_default().push(id);
                error
            }
            _ => error.blaming(Some(&typedef.name), typedef.location),
        };
        self.definitions.refuse(id.into(), error);
    }

    #[inline(always)]
    fn wake(&mut self, unit: &Unit, completed: impl Into<Type>) {
        if !self.waiting.is_empty() {
            self.redefine_typedefs(unit, &completed.into());
        }
    }

    #[cold]
    fn redefine_typedefs(&mut self, unit: &Unit, completed: &Type) {
        self.waiting.remove(completed).into_iter().flatten().for_each(|id| self.define_typedef(unit, id, true));
    }

    /// The ABI.
    pub fn abi(&self) -> &'abi Abi {
        self.abi
    }

    /// The layout of a record as a whole.
    pub fn record(&self, id: RecordId) -> Result<&RecordLayout, LayoutError> {
        self.definitions.record(id)
    }

    /// Where each of a record's own members is, unnamed ones too, in order.
    pub fn placements(&self, id: RecordId) -> Result<&[Placement], LayoutError> {
        Ok(&self.placements[self.record(id)?.placements.clone()])
    }

    /// How often each rule has decided something.
    pub fn coverage(&self) -> &Coverage {
        &self.coverage
    }
}
