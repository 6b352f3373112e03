//! Makes attributes.

use super::Feature;
use super::case::{Case, Class, Made};
use super::dialect::Bounds;
use crate::ctype::{Align, Attribute, ByteOrder, Mode, Size};

/// No ABI gives more for `aligned` with no argument.
const MOST_BARE_ALIGNED: Align = Align::covering(Size::from_bytes(64));

/// The most that an attribute can ask for.
pub(super) fn asked_align(attribute: &Attribute) -> Option<Align> {
    match *attribute {
        Attribute::Aligned(align) | Attribute::Alignas(align) | Attribute::DeclspecAlign(align) => Some(align),
        Attribute::AlignedMost => Some(MOST_BARE_ALIGNED),
        _ => None,
    }
}

impl Made {
    /// Notes that the type may be aligned to what any of `attributes` asks for.
    pub(super) fn may_align_by(&mut self, attributes: &[Attribute]) {
        attributes.iter().filter_map(asked_align).for_each(|align| self.may_align_to(align));
    }
}

impl Case<'_> {
    pub(super) fn alignment(&mut self) -> Align {
        Align::covering(Size::from_bytes(self.dice.pick(&[1, 1, 2, 2, 2, 4, 4, 4, 8, 8, 8, 16, 16, 32, 32, 64, 128])))
    }

    /// Appends `aligned` one time in `chances` if the case has `feature`, and then perhaps more.
    fn aligned(&mut self, feature: Feature, chances: u32, list: &mut Vec<Attribute>) {
        let mut wanted = self.uses(feature, chances);
        while wanted {
            let bare = self.uses(Feature::BareAligned, 6);
            list.push(if bare { Attribute::AlignedMost } else { Attribute::Aligned(self.alignment()) });
            wanted = self.uses(Feature::RepeatedAttributes, 3);
        }
    }

    /// The order of attributes can matter, so each new one goes anywhere.
    fn insert(&mut self, attribute: Option<Attribute>, list: &mut Vec<Attribute>) {
        if let Some(attribute) = attribute {
            list.insert(self.dice.below(list.len() as u32 + 1) as usize, attribute);
        }
    }

    fn insert_if(&mut self, feature: Feature, chances: u32, attribute: Attribute, list: &mut Vec<Attribute>) {
        let attribute = self.uses(feature, chances).then_some(attribute);
        self.insert(attribute, list);
    }

    fn declspec(&mut self, chances: u32) -> Option<Attribute> {
        self.uses(Feature::Declspec, chances).then(|| Attribute::DeclspecAlign(self.alignment()))
    }

    pub(super) fn record_attributes(&mut self) -> Vec<Attribute> {
        let mut list = Vec::from_iter(self.declspec(8));
        let mut gnu = Vec::new();
        self.aligned(Feature::Aligned, 4, &mut gnu);
        self.insert_if(Feature::Packed, 4, Attribute::Packed, &mut gnu);
        self.insert_if(Feature::MsStruct, 4, Attribute::MsStruct, &mut gnu);
        if !gnu.contains(&Attribute::MsStruct) || self.has(Feature::RivalStructAttributes) {
            self.insert_if(Feature::GccStruct, 3, Attribute::GccStruct, &mut gnu);
        }
        let order = self.dice.pick(&[ByteOrder::Little, ByteOrder::Big]);
        self.insert_if(Feature::StorageOrder, 16, Attribute::StorageOrder(order), &mut gnu);
        list.extend(gnu);
        list
    }

    pub(super) fn enum_attributes(&mut self) -> Vec<Attribute> {
        let mut list = Vec::new();
        self.aligned(Feature::EnumAttributes, 3, &mut list);
        self.insert_if(Feature::EnumAttributes, 2, Attribute::Packed, &mut list);
        list
    }

    /// `replacement` is a `mode` or `vector_size` that `made` already allows for.
    pub(super) fn typedef_attributes(&mut self, made: &mut Made, replacement: Option<Attribute>) -> Vec<Attribute> {
        let mut list = Vec::new();
        self.aligned(Feature::AlignedTypedefs, if replacement.is_some() { 4 } else { 1 }, &mut list);
        self.insert(replacement, &mut list);
        let replaced_at = list.iter().position(|attribute| Some(*attribute) == replacement);
        made.realigned |= replaced_at.is_some_and(|index| (made.aligned || index > 0) && index + 1 < list.len());
        made.aligned |= list.len() > usize::from(replacement.is_some());
        list.extend(self.declspec(6));
        made.may_align_by(&list);
        list
    }

    pub(super) fn member_attributes(&mut self, made: &mut Made, bit_field: bool) -> Vec<Attribute> {
        let mut list = Vec::new();
        let is_wide_bit_int_field = bit_field && made.class == Class::BitInt && made.bits > 64;
        if !is_wide_bit_int_field || self.allows(Feature::AlignedWideBitIntFields) {
            self.aligned(Feature::Aligned, 8, &mut list);
        }
        self.insert_if(Feature::Packed, 10, Attribute::Packed, &mut list);
        if !bit_field {
            let declared = made.bounds.most_align;
            let replacement =
                self.mode(made, 12).or_else(|| self.uses(Feature::Vectors, 24).then(|| self.vector_size(made))?);
            self.insert(replacement, &mut list);
            if replacement.is_some() {
                self.insert_if(Feature::Packed, 2, Attribute::Packed, &mut list);
            }
            made.may_align_to(declared);
            list.extend(self.alignas(made));
        }
        list.extend(self.declspec(16));
        made.may_align_by(&list);
        list
    }

    pub(super) fn anonymous_attributes(&mut self, made: &mut Made) -> Vec<Attribute> {
        let mut list = Vec::new();
        self.aligned(Feature::Aligned, 6, &mut list);
        self.insert_if(Feature::Packed, 8, Attribute::Packed, &mut list);
        list.extend(self.alignas(made));
        made.may_align_by(&list);
        list
    }

    /// `_Alignas` cannot lower an alignment.
    fn alignas(&mut self, made: &mut Made) -> Option<Attribute> {
        let align = self.uses(Feature::Alignas, 12).then(|| self.alignment().max(made.bounds.most_align))?;
        made.may_align_to(align);
        Some(Attribute::Alignas(align))
    }

    /// One time in `chances`, a `mode` that suits `made`, which becomes the type with it.
    pub(super) fn mode(&mut self, made: &mut Made, chances: u32) -> Option<Attribute> {
        let suits = matches!(made.class, Class::Integer | Class::Floating) && self.uses(Feature::Mode, chances);
        let mode = suits.then(|| self.dice.pick(&Mode::ALL))?;
        let bounds =
            self.dialect.modes[mode as usize].filter(|_| mode.is_floating() == (made.class == Class::Floating))?;
        // Some compilers keep a typedef's alignment, on what may now be smaller.
        made.tiles &= !made.aligned || made.bounds.most_align <= bounds.grain;
        made.bounds = Bounds { most_align: bounds.most_align.max(made.bounds.most_align), ..bounds };
        made.bits = if made.bits > 0 { bounds.least_size * 8 } else { 0 };
        Some(Attribute::Mode(mode))
    }

    /// A `vector_size` that suits `made`, which becomes the vector.
    pub(super) fn vector_size(&mut self, made: &mut Made) -> Option<Attribute> {
        let element = matches!(made.class, Class::Integer | Class::Floating).then_some(made.bounds.most_size)?;
        let size = self.dice.pick(&[2, 4, 8, 8, 16, 16, 32, 32, 64, 128]).max(element);
        let align = Align::from_bytes(size.into())?;
        (made.bounds, made.bits, made.class) =
            (Bounds::exact(size, align.max(made.bounds.most_align)), 0, Class::Other);
        let short_by = if size >= 4 * element && self.uses(Feature::OddVectors, 6) { element } else { 0 };
        Some(Attribute::VectorSize(Size::from_bytes((size - short_by).into())))
    }
}
