//! The shapes and layouts of what has been defined so far.

use rustc_hash::FxHashMap;

use super::shape::Shape;
use super::{Fault, LayoutError, RecordLayout};
use crate::abi::Abi;
use crate::ctype::{EnumId, RecordId, Scalar, Type, TypedefId, Unit};

const SCALARS: usize = 0;
const RECORDS: usize = 1;
const ENUMS: usize = 2;
const TYPEDEFS: usize = 3;

/// The table and the row of a type that a name stands for.
///
/// The two matches have no branch between the kinds of name, which a processor could not predict.
#[inline(always)]
fn key(ty: &Type) -> Option<(usize, usize)> {
    let row = match *ty {
        Type::Scalar(scalar) => scalar as u32,
        Type::Record(id) => id.index() as u32,
        Type::Enum(id) => id.index() as u32,
        Type::Typedef(id) => id.index() as u32,
        _ => return None,
    };
    let table = match ty {
        Type::Record(_) => RECORDS,
        Type::Enum(_) => ENUMS,
        Type::Typedef(_) => TYPEDEFS,
        _ => SCALARS,
    };
    Some((table, row as usize))
}

#[derive(Clone, Debug)]
pub(super) struct Definitions {
    /// What is at fault, or not defined yet, has none.
    shapes: [Vec<Option<Shape>>; 4],
    records: Vec<Option<RecordLayout>>,
    faults: FxHashMap<Type, LayoutError>,
}

impl Definitions {
    pub fn new(abi: &Abi) -> Self {
        let mut shapes = [const { Vec::new() }; 4];
        shapes[SCALARS] = Scalar::ALL.iter().map(|&scalar| Shape::scalar(scalar, abi)).collect();
        Self { shapes, records: Vec::new(), faults: FxHashMap::default() }
    }

    /// Forgets all that a unit defined.
    pub fn clear(&mut self) {
        self.shapes[RECORDS..].iter_mut().for_each(Vec::clear);
        self.records.clear();
        self.faults.clear();
    }

    /// Rows come in eights, so that most small units take the same steps.
    #[inline(always)]
    pub fn make_room(&mut self, unit: &Unit) {
        let [records, enums, typedefs] =
            [unit.records.len(), unit.enums.len(), unit.typedefs.len()].map(|rows| rows.next_multiple_of(8));
        self.shapes[RECORDS].resize(records, None);
        self.shapes[ENUMS].resize(enums, None);
        self.shapes[TYPEDEFS].resize(typedefs, None);
        self.records.resize_with(records, || None);
    }

    #[inline(always)]
    pub fn define_record(&mut self, id: RecordId, layout: RecordLayout, shape: Shape) {
        self.records[id.index()] = Some(layout);
        self.shapes[RECORDS][id.index()] = Some(shape);
    }

    pub fn define_enum(&mut self, id: EnumId, shape: Shape) {
        self.shapes[ENUMS][id.index()] = Some(shape);
    }

    pub fn define_typedef(&mut self, id: TypedefId, shape: Shape) {
        self.shapes[TYPEDEFS][id.index()] = Some(shape);
    }

    #[cold]
    pub fn refuse(&mut self, name: Type, error: LayoutError) {
        self.faults.insert(name, error);
    }

    /// The shape of a scalar, record, enum or typedef name, if it has one.
    #[inline(always)]
    pub fn shape(&self, name: &Type) -> Option<&Shape> {
        let (table, row) = key(name)?;
        self.shapes[table].get(row)?.as_ref()
    }

    /// Why a scalar, record, enum or typedef name has no shape.
    #[cold]
    pub fn fault(&self, name: &Type) -> LayoutError {
        self.faults.get(name).cloned().unwrap_or_else(|| match *name {
            Type::Scalar(scalar) => Fault::MissingType(scalar.spelling()).into(),
            Type::Record(id) => Fault::Incomplete(Some(id)).into(),
            _ => Fault::Incomplete(None).into(),
        })
    }

    pub fn record(&self, id: RecordId) -> Result<&RecordLayout, LayoutError> {
        self.records.get(id.index()).and_then(Option::as_ref).ok_or_else(|| self.fault(&id.into()))
    }
}
