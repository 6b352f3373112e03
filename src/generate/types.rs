//! Makes the types of members.

use super::Feature;
use super::case::{Case, Class, Made, name};
use super::dialect::{Bounds, ENUM_RANGES};
use crate::ctype::{Align, Attribute, Enum, Enumerator, Event, Qualifiers, Scalar, Signature, Size, Type, Typedef};

/// No array is made that may be larger.
const LARGEST_ARRAY: u32 = 400;

const STANDARD_INTEGERS: &[Scalar] = Scalar::ALL.split_at(Scalar::Bool as usize).0;

impl Case<'_> {
    /// Any complete type, with its definitions before the record being made.
    pub(super) fn any_type(&mut self) -> Made {
        let base = match self.dice.below(16) {
            0..=2 => self.earlier(|_| true).filter(|made| self.survives_beside_bit_fields(made)),
            3 | 4 => self.typedef(Self::any_type),
            5 => self.enumeration(),
            6 => self.pointer(),
            7 | 8 => self.floating(),
            9 => self
                .bit_int()
                .filter(|made| self.dice.one_in(2) && self.survives_beside_bit_fields(made))
                .or_else(|| self.complex()),
            10 => self.vector(),
            11 => self.unusual_scalar(),
            12 => self.scalar(Scalar::Char),
            _ => None,
        };
        let base = base.unwrap_or_else(|| self.integer());
        self.derive(base)
    }

    pub(super) fn bit_field_type(&mut self) -> Made {
        if !self.allows(Feature::BitFieldTypes) {
            let scalar = self.dice.pick(&[Scalar::Int, Scalar::UnsignedInt, Scalar::UnsignedInt, Scalar::Bool]);
            return self.scalar(scalar).unwrap_or_else(|| self.integer());
        }
        let base = match self.dice.below(16) {
            0 => self.earlier(|made| made.bits > 0),
            1..=3 => self.typedef(Self::bit_field_type),
            4 => self.enumeration(),
            5 => self.bit_int(),
            6 => self.unusual_scalar().filter(|made| made.bits > 0),
            _ => None,
        };
        let base = base.filter(|made| self.survives_bit_field(made)).unwrap_or_else(|| self.integer());
        self.qualify(base)
    }

    /// Whether the compiler is sound on a bit-field of this type.
    fn survives_bit_field(&self, made: &Made) -> bool {
        let may_be_ms_struct = self.has(Feature::MsStruct) || self.has(Feature::PragmaMsStruct);
        let odd_allowed =
            self.allows(if may_be_ms_struct { Feature::OddBitIntMsFields } else { Feature::OddBitIntFields });
        made.class != Class::BitInt
            || ((made.bits >= 8 || self.allows(Feature::NarrowBitIntFields))
                && (made.bounds.least_size.is_power_of_two() || odd_allowed))
    }

    /// Whether the compiler is sound on a plain member of this type in a record that has bit-fields.
    fn survives_beside_bit_fields(&self, made: &Made) -> bool {
        let is_odd = made.class == Class::BitInt && made.bits > 64 && (1..=12).contains(&(made.bounds.least_size % 16));
        !is_odd || !self.has(Feature::BitFields) || self.allows(Feature::OddBitIntsBesideFields)
    }

    /// A type that an array can have as its element.
    pub(super) fn element_type(&mut self) -> Made {
        let made = self.any_type();
        if self.can_repeat(&made) { made } else { self.integer() }
    }

    /// `made`, at times atomic, qualified or in an array.
    pub(super) fn derive(&mut self, mut made: Made) -> Made {
        made = self.atomic(made);
        made = self.qualify(made);
        // What a typedef or a qualifier does to a type, an array may undo.
        let chances = |made: &Made| {
            if made.class != Class::Array && (made.qualified || matches!(made.ty, Type::Typedef(_))) { 3 } else { 7 }
        };
        while self.can_repeat(&made) && self.uses(Feature::Arrays, chances(&made)) {
            let length =
                if self.uses(Feature::ZeroLength, 5) { 0 } else { self.dice.pick(&[1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 16]) };
            let length = length.min((LARGEST_ARRAY / made.bounds.most_size.max(1)).max(1));
            made = self.array_of(made, Some(length));
        }
        made
    }

    pub(super) fn can_repeat(&self, made: &Made) -> bool {
        (made.tiles || self.allows(Feature::MisalignedArrays))
            && (!made.hollow || self.allows(Feature::HollowArrays))
            && (!made.has_flexible || self.allows(Feature::NestedFlexible))
    }

    pub(super) fn array_of(&mut self, element: Made, length: Option<u32>) -> Made {
        let (count, mut bounds) = (length.unwrap_or(0), element.bounds);
        bounds.least_size *= count;
        bounds.most_size = bounds.most_size * count + if element.tiles { 0 } else { bounds.most_align.bytes() as u32 };
        let factor = bounds.grain.bytes() << count.trailing_zeros().min(8);
        bounds.grain = Align::from_bytes(factor).unwrap_or(bounds.grain);
        let ty = Type::Array(Box::new(element.ty), length.map(u64::from));
        Made { ty, bounds, bits: 0, class: Class::Array, hollow: element.hollow || count == 0, ..element }
    }

    pub(super) fn scalar(&self, scalar: Scalar) -> Option<Made> {
        let bounds = self.dialect.scalars[scalar as usize]?;
        let (class, bits) = match scalar {
            Scalar::Bool => (Class::Other, 1),
            Scalar::Float | Scalar::Double => (Class::Floating, 0),
            // It may be an array.
            Scalar::VaList => (Class::Array, 0),
            _ if scalar.is_integer() => (Class::Integer, bounds.least_size * 8),
            _ => (Class::Other, 0),
        };
        // A flag can align `long double` to more than its size is a multiple of.
        Some(Made { bits, tiles: bounds.most_align <= bounds.grain, ..Made::new(scalar, bounds, class) })
    }

    pub(super) fn integer(&mut self) -> Made {
        let scalar = if self.dice.one_in(16) { Scalar::Bool } else { self.dice.pick(STANDARD_INTEGERS) };
        let byte = || Made { bits: 8, ..Made::new(Scalar::Char, Bounds::exact(1, Align::ONE), Class::Integer) };
        self.scalar(scalar).unwrap_or_else(byte)
    }

    pub(super) fn floating(&mut self) -> Option<Made> {
        let scalar = if self.uses(Feature::ExtraFloats, 3) {
            self.dice.pick(&[Scalar::Float16, Scalar::Float16, Scalar::GnuFloat128, Scalar::Float128])
        } else {
            self.has(Feature::Floats)
                .then(|| self.dice.pick(&[Scalar::Float, Scalar::Double, Scalar::Double, Scalar::LongDouble]))?
        };
        self.scalar(scalar)
    }

    pub(super) fn unusual_scalar(&mut self) -> Option<Made> {
        let scalar = self.dice.pick(&[
            Scalar::Int128,
            Scalar::UnsignedInt128,
            Scalar::WideChar,
            Scalar::WideChar,
            Scalar::VaList,
            Scalar::VaList,
        ]);
        let feature =
            if matches!(scalar, Scalar::WideChar | Scalar::VaList) { Feature::BuiltinTypes } else { Feature::Int128 };
        self.scalar(scalar).filter(|_| self.has(feature))
    }

    fn complex(&mut self) -> Option<Made> {
        let integer = self.uses(Feature::ComplexIntegers, 3);
        let scalar = self.dice.pick(if integer {
            STANDARD_INTEGERS
        } else {
            &[Scalar::Float, Scalar::Double, Scalar::LongDouble]
        });
        let part = self.scalar(scalar).filter(|_| self.has(Feature::Complex))?;
        let bounds = self.array_of(part, Some(2)).bounds;
        Some(Made::new(Type::Complex(scalar), bounds, Class::Other))
    }

    fn bit_int(&mut self) -> Option<Made> {
        let widest = Some(self.dialect.widest_bit_int).filter(|&widest| widest > 0 && self.has(Feature::BitInt))?;
        let near_boundary = (8 << self.dice.below(6)) + self.dice.below(3) - 1;
        let bits =
            if near_boundary <= widest && self.dice.one_in(2) { near_boundary } else { 1 + self.dice.below(widest) };
        let most_align = Align::covering(Size::from_bytes(bits.div_ceil(8).into()));
        let bounds = Bounds {
            least_size: bits.div_ceil(8),
            most_size: most_align.bytes() as u32,
            grain: Align::ONE,
            most_align,
        };
        let ty = Type::BitInt { bits, signed: bits > 1 && self.dice.one_in(2) };
        Some(Made { bits, ..Made::new(ty, bounds, Class::BitInt) })
    }

    fn pointer(&mut self) -> Option<Made> {
        let bounds = self.dialect.pointer.filter(|_| self.has(Feature::Pointers))?;
        let pointee = match self.dice.below(5) {
            0 => Type::Function(Box::new(Signature { returns: Scalar::Int.into(), parameters: "void".into() })),
            1 => Type::from(Scalar::Int).array(3),
            2 => self.earlier(|_| true).map_or(Type::Void, |made| made.ty),
            3 => Scalar::Char.into(),
            _ => Type::Void,
        };
        let mut made = Made::new(pointee.pointer(), bounds, Class::Other);
        if self.uses(Feature::AlignedPointers, 3) {
            let align = self.alignment();
            made.may_align_to(align);
            made.ty = Type::Attributed([Attribute::Aligned(align)].into(), Box::new(made.ty));
        }
        Some(made)
    }

    pub(super) fn atomic(&mut self, mut made: Made) -> Made {
        let possible = match made.class {
            Class::Array => false,
            _ if made.qualified || made.has_flexible => false,
            _ if made.realigned => self.allows(Feature::RealignedAtomics),
            Class::BitInt => self.allows(Feature::AtomicBitInt),
            _ => true,
        };
        if !(possible && self.uses(Feature::Atomic, 6)) {
            return made;
        }
        let padded = made.bounds.most_size.max(1).next_power_of_two();
        made.bounds.most_size = made.bounds.most_size.max(padded.min(16));
        made.bounds.most_align = made.bounds.most_align.max(Align::covering(Size::from_bytes(padded.min(16).into())));
        // An empty record becomes one byte, whatever its alignment.
        if made.hollow {
            (made.tiles, made.bounds.grain) = (false, Align::ONE);
        }
        let (inner, qualifiers) = (Box::new(made.ty), Qualifiers { atomic: true, ..Qualifiers::default() });
        let ty = if self.dice.one_in(2) { Type::Atomic(inner) } else { Type::Qualified(qualifiers, inner) };
        Made { ty, bits: 0, class: Class::Other, qualified: true, atomic: true, ..made }
    }

    fn qualify(&mut self, made: Made) -> Made {
        if matches!(made.ty, Type::Array(..)) || !self.uses(Feature::Qualifiers, 10) {
            return made;
        }
        qualified(made, self.dice.one_in(2))
    }

    /// A type that has a name already.
    fn earlier(&mut self, wanted: impl Fn(&Made) -> bool) -> Option<Made> {
        let made = self.named.get(self.dice.below(self.named.len() as u32) as usize)?;
        let is_record = self.unit.record_of(&made.ty).is_some();
        let usable = made.bounds.most_size <= LARGEST_ARRAY
            && (!is_record || self.allows(Feature::Nesting))
            && (!made.has_flexible || self.allows(Feature::NestedFlexible));
        (usable && wanted(made)).then(|| made.clone())
    }

    fn typedef(&mut self, target: fn(&mut Self) -> Made) -> Option<Made> {
        let mut made = self.has(Feature::Typedefs).then(|| target(self))?;
        if made.class == Class::Array && made.atomic && !self.allows(Feature::AtomicArrayTypedefs) {
            return Some(made);
        }
        let replacement = self.mode(&mut made, 2);
        Some(self.define_typedef(made, replacement))
    }

    fn vector(&mut self) -> Option<Made> {
        if !self.has(Feature::Vectors) {
            return None;
        }
        let mut made = self.floating().filter(|_| self.dice.one_in(2)).unwrap_or_else(|| self.integer());
        let attribute = self.vector_size(&mut made)?;
        Some(self.define_typedef(made, Some(attribute)))
    }

    pub(super) fn define_typedef(&mut self, mut made: Made, replacement: Option<Attribute>) -> Made {
        let attributes = self.typedef_attributes(&mut made, replacement);
        let name = name(b'T', self.unit.typedefs.len());
        let id = self.unit.declare_typedef(Typedef { name, ty: made.ty, attributes, location: Default::default() });
        self.define_before(Event::Typedef(id));
        made.ty = id.into();
        self.named.push(made.clone());
        made
    }

    fn enumeration(&mut self) -> Option<Made> {
        if !self.has(Feature::Enums) {
            return None;
        }
        let attributes = self.enum_attributes();
        let fixed = self.uses(Feature::FixedEnums, 3).then(|| self.integer());
        let fixed =
            fixed.map(|made| if self.uses(Feature::Typedefs, 3) { self.define_typedef(made, None) } else { made });
        let range = if fixed.is_some() { 0 } else { self.enum_range() };
        let [plain, packed] = self.dialect.enums[range];
        let bounds = match &fixed {
            Some(fixed) => fixed.bounds,
            // `aligned` can cancel `packed`.
            None if attributes.contains(&Attribute::Packed) && attributes.len() > 1 => plain?.either(packed?),
            None if attributes.contains(&Attribute::Packed) => packed?,
            None => plain?,
        };
        let bits = fixed.as_ref().map_or(bounds.least_size * 8, |fixed| fixed.bits);

        let number = self.unit.enums.len();
        let (least, most) = ENUM_RANGES[range];
        let enumerators =
            [(b'a', least), (b'z', most)].map(|(letter, value)| Enumerator { name: name(letter, number), value });
        let (tag, fixed) = (Some(name(b'E', number)), fixed.map(|fixed| fixed.ty));
        let id = self.unit.declare_enum(Enum { tag, enumerators: enumerators.into(), fixed, attributes });
        self.define_before(Event::Enum(id));
        let mut made = Made { bits, ..Made::new(id, bounds, Class::Other) };
        made.may_align_by(&self.unit[id].attributes);
        self.named.push(made.clone());
        Some(made)
    }

    fn enum_range(&mut self) -> usize {
        let huge = ENUM_RANGES.len() - 1;
        if self.uses(Feature::HugeEnums, 6) {
            return huge;
        }
        let int_bits = self.dialect.scalars[Scalar::Int as usize].map_or(16, |int| int.least_size.min(8) * 8);
        let fits_int = |(_, most): &&(i128, i128)| *most < 1 << (int_bits - 1);
        let count = if self.has(Feature::WideEnums) { huge } else { ENUM_RANGES.iter().take_while(fits_int).count() };
        self.dice.below(count as u32) as usize
    }
}

/// `made`, but `const` or else `volatile`.
pub(super) fn qualified(made: Made, constant: bool) -> Made {
    let added = Qualifiers { constant, volatile: !constant, atomic: false };
    let ty = match made.ty {
        Type::Qualified(written, inner) => Type::Qualified(written | added, inner),
        ty => Type::Qualified(added, Box::new(ty)),
    };
    Made { ty, qualified: true, ..made }
}
