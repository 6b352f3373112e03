//! The model against the `repc` crate, on records that both can express.

use std::hint::black_box;
use std::time::Instant;

use layoutsmith::abi::Catalog;
use layoutsmith::ctype::{Attribute, RecordKind, Scalar, Type, Unit};
use layoutsmith::generate::{Dialect, generate};
use layoutsmith::model::Layouts;
use repc::layout::{self as peer, Annotation, BuiltinType, TypeVariant};

/// All that `repc` can express.
const FEATURES: &str = "bit-fields,bit-field-types,unnamed-bit-fields,zero-width,unions,arrays,floats,pointers,enums,\
                        typedefs,nesting,anonymous,pack,pack-stack,packed,aligned";
/// Few enough that both work in the cache, as a program that lays out what it has just read does.
const CASES: u64 = 500;

pub fn against_repc() {
    let targets = [
        ("x86_64-gcc", repc::Target::X86_64UnknownLinuxGnu),
        ("x86_64-windows-clang", repc::Target::X86_64PcWindowsMsvc),
    ];
    for (name, target) in targets {
        let abi = Catalog::built_in().target(name).unwrap().abi();
        let (dialect, seed) =
            (Dialect::imagined(&abi).limited_to(FEATURES.parse().unwrap()), crate::cost::fresh_seed());
        let (mut units, mut records, mut count) = (Vec::new(), Vec::new(), 0);
        for unit in (0..CASES).map(|index| generate(seed, index, &dialect)) {
            let layouts = Layouts::of(&unit, &abi);
            // `repc` takes a tree, so an inner record is laid out with the one that holds it.
            let held = |id| {
                unit.records.iter().flat_map(|outer| &outer.members).any(|member| member.ty.base() == &Type::Record(id))
            };
            let outermost = unit.defined_records().filter(|&id| !held(id));
            if let Some(converted) =
                outermost.map(|id| convert(&unit, &layouts, &id.into())).collect::<Option<Vec<_>>>()
            {
                count += unit.records.len();
                records.extend(converted);
                units.push(unit);
            }
        }
        let each = |job: &mut dyn FnMut()| {
            let time = |_| {
                let start = Instant::now();
                job();
                start.elapsed()
            };
            (0..300).map(time).min().unwrap().as_secs_f64() * 1e9 / count as f64
        };
        let theirs = each(&mut || {
            records.iter().for_each(|record| drop(black_box(repc::compute_layout(target, record).unwrap())))
        });
        let mut layouts = Layouts::new(&abi);
        let reused = each(&mut || units.iter().for_each(|unit| black_box(&mut layouts).restart(unit)));
        let fresh = each(&mut || units.iter().for_each(|unit| drop(black_box(Layouts::of(unit, &abi)))));
        println!(
            "  {name:21} repc {theirs:.0} ns a record; `restart` {reused:.0} ns ({:.1} times as fast); `of` {fresh:.0} ns ({:.1} times)",
            theirs / reused,
            theirs / fresh
        );
    }
}

fn annotations(attributes: &[Attribute]) -> Vec<Annotation> {
    let annotation = |attribute: &Attribute| match attribute {
        Attribute::Aligned(align) => Annotation::Align(Some(align.bytes() * 8)),
        _ => Annotation::AttrPacked,
    };
    attributes.iter().map(annotation).collect()
}

fn convert(unit: &Unit, layouts: &Layouts, ty: &Type) -> Option<peer::Type<()>> {
    let inner = |ty| convert(unit, layouts, ty);
    let mut own = Vec::new();
    let variant = match ty {
        Type::Scalar(scalar) => TypeVariant::Builtin(built_in(*scalar)?),
        Type::Pointer(_) => TypeVariant::Builtin(BuiltinType::Pointer),
        Type::Array(element, length) => {
            TypeVariant::Array(peer::Array { element_type: Box::new(inner(element)?), num_elements: *length })
        }
        Type::Enum(id) => TypeVariant::Enum(unit[*id].enumerators.iter().map(|constant| constant.value).collect()),
        Type::Typedef(id) => TypeVariant::Typedef(Box::new(inner(&unit[*id].ty)?)),
        Type::Record(id) => {
            own = annotations(&unit[*id].attributes);
            own.extend(layouts.record(*id).ok()?.pack.map(|pack| Annotation::PragmaPack(pack.align.bytes() * 8)));
            let fields = unit[*id].members.iter().map(|member| {
                let (annotations, bit_width) = (annotations(&member.attributes), member.width.map(u64::from));
                Some(peer::RecordField {
                    layout: None,
                    annotations,
                    named: member.name.is_some() || member.is_anonymous(),
                    bit_width,
                    ty: inner(&member.ty)?,
                })
            });
            let kind =
                if unit[*id].kind == RecordKind::Union { peer::RecordKind::Union } else { peer::RecordKind::Struct };
            TypeVariant::Record(peer::Record { kind, fields: fields.collect::<Option<_>>()? })
        }
        _ => return None,
    };
    Some(peer::Type { layout: (), annotations: own, variant })
}

fn built_in(scalar: Scalar) -> Option<BuiltinType> {
    Some(match scalar {
        Scalar::Bool => BuiltinType::Bool,
        Scalar::Char | Scalar::SignedChar | Scalar::UnsignedChar => BuiltinType::Char,
        Scalar::Short | Scalar::UnsignedShort => BuiltinType::Short,
        Scalar::Int | Scalar::UnsignedInt => BuiltinType::Int,
        Scalar::Long | Scalar::UnsignedLong => BuiltinType::Long,
        Scalar::LongLong | Scalar::UnsignedLongLong => BuiltinType::LongLong,
        Scalar::Float => BuiltinType::Float,
        Scalar::Double => BuiltinType::Double,
        _ => return None,
    })
}
