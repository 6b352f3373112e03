//! Walks through a unit's events and lays out each definition once.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::declaration::Resolver;
use super::field::Placement;
use super::pragmas::{InForce, Pragmas};
use super::shape::Shape;
use super::{Coverage, Fault, LayoutError, RecordLayout, enumeration, record};
use crate::abi::Abi;
use crate::ctype::{EnumId, Event, RecordId, Scalar, Type, TypedefId, Unit};

/// What has been laid out, by id. What is not defined yet has none.
type Table<T> = Vec<Option<Result<T, LayoutError>>>;

#[derive(Clone, Debug)]
pub(super) struct Definitions {
    pointer: Shape,
    scalars: [OnceCell<Option<Shape>>; Scalar::ALL.len()],
    records: Table<RecordLayout>,
    enums: Table<Shape>,
    typedefs: Table<Shape>,
}

fn defined<T>(table: &Table<T>, index: usize, record: Option<RecordId>) -> Result<&T, LayoutError> {
    match table.get(index) {
        Some(Some(result)) => result.as_ref().map_err(LayoutError::clone),
        _ => Err(Fault::Incomplete(record).into()),
    }
}

impl Definitions {
    /// The shape of a pointer or a named type, unless it is at fault.
    #[inline(always)]
    pub fn known(&self, ty: &Type, abi: &Abi) -> Option<&Shape> {
        fn sound<T>(table: &Table<T>, index: usize) -> Option<&T> {
            table.get(index)?.as_ref()?.as_ref().ok()
        }
        match ty {
            Type::Scalar(scalar) => {
                self.scalars[*scalar as usize].get_or_init(|| Shape::scalar(*scalar, abi).ok()).as_ref()
            }
            Type::Pointer(pointee) if pointee.inner().is_none() => Some(&self.pointer),
            Type::Record(id) => sound(&self.records, id.index()).map(|record| &record.shape),
            Type::Enum(id) => sound(&self.enums, id.index()),
            Type::Typedef(id) => sound(&self.typedefs, id.index()),
            _ => None,
        }
    }

    pub fn record(&self, id: RecordId) -> Result<&RecordLayout, LayoutError> {
        defined(&self.records, id.index(), Some(id))
    }

    pub fn enumeration(&self, id: EnumId) -> Result<Shape, LayoutError> {
        defined(&self.enums, id.index(), None).copied()
    }

    pub fn typedef(&self, id: TypedefId) -> Result<Shape, LayoutError> {
        defined(&self.typedefs, id.index(), None).copied()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Awaited {
    Record(RecordId),
    Enum(EnumId),
}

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
    /// What was in force at each `{` that is not closed yet.
    open: Vec<InForce>,
    /// Typedefs of what is still incomplete, by what they wait for.
    waiting: BTreeMap<Awaited, Vec<TypedefId>>,
    events_seen: usize,
}

impl<'abi> Layouts<'abi> {
    /// Lays out every type of `unit`.
    pub fn of(unit: &Unit, abi: &'abi Abi) -> Self {
        let mut layouts = Self::new(abi);
        layouts.catch_up(unit);
        layouts
    }

    /// The layouts of an empty unit, to [`restart`](Self::restart) or [`catch_up`](Self::catch_up) from.
    pub fn new(abi: &'abi Abi) -> Self {
        let scalars = [const { OnceCell::new() }; _];
        Self {
            abi,
            definitions: Definitions {
                pointer: Shape::pointer(abi),
                scalars,
                records: Vec::new(),
                enums: Vec::new(),
                typedefs: Vec::new(),
            },
            placements: Vec::new(),
            coverage: Coverage::default(),
            pragmas: Pragmas::new(abi),
            open: Vec::new(),
            waiting: BTreeMap::new(),
            events_seen: 0,
        }
    }

    /// Lays out another unit in the memory of this one. [`Layouts::coverage`] keeps counting.
    pub fn restart(&mut self, unit: &Unit) {
        self.definitions.records.clear();
        self.definitions.enums.clear();
        self.definitions.typedefs.clear();
        self.placements.clear();
        self.pragmas = Pragmas::new(self.abi);
        self.open.clear();
        self.waiting.clear();
        self.events_seen = 0;
        self.catch_up(unit);
    }

    /// Lays out what was appended to `unit` since the last call, as a parser needs for `sizeof`.
    pub fn catch_up(&mut self, unit: &Unit) {
        self.definitions.records.resize(unit.records.len(), None);
        self.definitions.enums.resize(unit.enums.len(), None);
        self.definitions.typedefs.resize(unit.typedefs.len(), None);
        for event in &unit.events[self.events_seen..] {
            match *event {
                Event::Pragma(ref pragma) => self.pragmas.apply(pragma, self.abi, &mut self.coverage),
                Event::Open(_) => self.open.push(self.pragmas.in_force),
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

    fn close(&mut self, unit: &Unit, id: RecordId) {
        let close = self.pragmas.in_force;
        let open = self.open.pop().unwrap_or(close);
        let mut resolver = Resolver { abi: self.abi, definitions: &self.definitions, coverage: &mut self.coverage };
        let layout = record::lay_out(&unit[id], [&open, &close], &mut resolver, &mut self.placements);
        self.definitions.records[id.index()] = Some(layout);
        self.wake(unit, Awaited::Record(id));
    }

    fn define_enum(&mut self, unit: &Unit, id: EnumId) {
        let fixed = unit[id].fixed.as_ref().map(|ty| self.resolver().shape(ty)).transpose();
        let shape = fixed.and_then(|fixed| Ok(enumeration::shape(&unit[id], fixed, self.abi, &mut self.coverage)?));
        self.definitions.enums[id.index()] = Some(shape);
        self.wake(unit, Awaited::Enum(id));
    }

    fn define_typedef(&mut self, unit: &Unit, id: TypedefId, was_incomplete: bool) {
        let typedef = &unit[id];
        let shape = self.resolver().typedef(typedef, was_incomplete).map_err(|error| match *error.fault() {
            Fault::Incomplete(record) => {
                match (record, unit.unwrapped(&typedef.ty)) {
                    (Some(record), _) => self.waiting.entry(Awaited::Record(record)).or_default().push(id),
                    (None, &Type::Enum(awaited)) => self.waiting.entry(Awaited::Enum(awaited)).or_default().push(id),
                    _ => {}
                }
                error
            }
            _ => error.blaming(Some(&typedef.name), typedef.location),
        });
        self.definitions.typedefs[id.index()] = Some(shape);
    }

    fn wake(&mut self, unit: &Unit, completed: Awaited) {
        if !self.waiting.is_empty() {
            self.waiting.remove(&completed).into_iter().flatten().for_each(|id| self.define_typedef(unit, id, true));
        }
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
