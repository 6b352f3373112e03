//! The model against the `repc` crate, on records that both can express.

use std::collections::HashSet;
use std::hint::black_box;
use std::time::Instant;

use layoutsmith::abi::{Abi, Catalog};
use layoutsmith::ctype::{Attribute, RecordKind, Scalar, Type, Unit};
use layoutsmith::generate::{Dialect, generate};
use layoutsmith::header::Header;
use layoutsmith::model::Layouts;
use repc::layout::{self as peer, Annotation, BuiltinType, TypeVariant};

use crate::cost::{fresh_seed, output};

/// All that `repc` can express.
const FEATURES: &str = "bit-fields,bit-field-types,unnamed-bit-fields,zero-width,unions,arrays,floats,pointers,enums,\
                        typedefs,nesting,anonymous,pack,pack-stack,packed,aligned";
/// Few enough to stay in the cache, as what a program has just made or read does.
const CASES_PER_ROUND: usize = 50;

pub fn against_repc() {
    let targets = [
        ("x86_64-gcc", repc::Target::X86_64UnknownLinuxGnu),
        ("i686-gcc", repc::Target::I686UnknownLinuxGnu),
        ("x86_64-windows-clang", repc::Target::X86_64PcWindowsMsvc),
    ];
    for (name, target) in targets {
        let abi = Catalog::built_in().target(name).unwrap().abi();
        let mut layouts = Layouts::new(&abi);
        let mut contenders = |units: &mut dyn FnMut() -> Vec<Unit>, rounds| {
            let mut times = [const { Vec::new() }; 3];
            for _ in 0..rounds {
                let theirs = units();
                let trees: Vec<_> = theirs.iter().flat_map(|unit| trees(unit, &abi)).collect();
                times[0].push(time(&theirs, || {
                    trees.iter().for_each(|tree| keep(repc::compute_layout(target, tree).unwrap()))
                }));
                let ours = units();
                times[1].push(time(&ours, || ours.iter().for_each(|unit| black_box(&mut layouts).restart(unit))));
                let ours = units();
                times[2].push(time(&ours, || ours.iter().for_each(|unit| keep(Layouts::of(unit, &abi)))));
            }
            let [theirs, restart, of] = times.map(median);
            format!(
                "repc {theirs:.0} ns a record; `restart` {:.1} times as fast; `of` {:.1} times",
                theirs / restart,
                theirs / of
            )
        };

        // No case is laid out twice, since the processor would learn its branches.
        let (dialect, seed) = (Dialect::imagined(&abi).limited_to(FEATURES.parse().unwrap()), fresh_seed());
        let mut cases = (0..).map(|index| generate(seed, index, &dialect));
        println!(
            "  {name:21} single cases  {}",
            contenders(&mut || cases.by_ref().take(CASES_PER_ROUND).collect(), 1000)
        );
        for count in [5_000, 50_000] {
            let text = output(&format!("layoutsmith gen -t {name} --features {FEATURES} --count {count}"));
            let mut header = || vec![Header::parse("cases.h", &text, &abi).unwrap().unit];
            println!("  {name:21} {count:6} in one  {}", contenders(&mut header, 7));
        }
    }
}

/// Nanoseconds for each record of `units`.
fn time(units: &[Unit], job: impl FnOnce()) -> f64 {
    let start = Instant::now();
    job();
    start.elapsed().as_secs_f64() * 1e9 / units.iter().map(|unit| unit.records.len()).sum::<usize>() as f64
}

fn keep<T>(result: T) {
    black_box(&result);
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// The records of `unit` for `repc`. It takes a tree, so an inner record is laid out with the one that holds it.
fn trees(unit: &Unit, abi: &Abi) -> Vec<peer::Type<()>> {
    let layouts = Layouts::of(unit, abi);
    let held: HashSet<_> =
        unit.records.iter().flat_map(|outer| &outer.members).map(|member| member.ty.base()).collect();
    let outermost = unit.defined_records().map(Type::Record).filter(|record| !held.contains(record));
    outermost.map(|record| convert(unit, &layouts, &record)).collect()
}

fn annotations(attributes: &[Attribute]) -> Vec<Annotation> {
    let annotation = |attribute: &Attribute| match attribute {
        Attribute::Aligned(align) => Annotation::Align(Some(align.bytes() * 8)),
        Attribute::AlignedMost => Annotation::Align(None),
        Attribute::Packed => Annotation::AttrPacked,
        _ => panic!("`repc` has no {attribute:?}"),
    };
    attributes.iter().map(annotation).collect()
}

fn convert(unit: &Unit, layouts: &Layouts, ty: &Type) -> peer::Type<()> {
    let inner = |ty| convert(unit, layouts, ty);
    let mut own = Vec::new();
    let variant = match ty {
        Type::Scalar(scalar) => TypeVariant::Builtin(built_in(*scalar)),
        Type::Pointer(_) => TypeVariant::Builtin(BuiltinType::Pointer),
        Type::Array(element, length) => {
            TypeVariant::Array(peer::Array { element_type: Box::new(inner(element)), num_elements: *length })
        }
        Type::Enum(id) => TypeVariant::Enum(unit[*id].enumerators.iter().map(|constant| constant.value).collect()),
        Type::Typedef(id) => TypeVariant::Typedef(Box::new(inner(&unit[*id].ty))),
        Type::Record(id) => {
            own = annotations(&unit[*id].attributes);
            own.extend(layouts.record(*id).unwrap().pack.map(|pack| Annotation::PragmaPack(pack.align.bytes() * 8)));
            let fields = unit[*id].members.iter().map(|member| peer::RecordField {
                layout: None,
                annotations: annotations(&member.attributes),
                named: member.name.is_some() || member.is_anonymous(),
                bit_width: member.width.map(u64::from),
                ty: inner(&member.ty),
            });
            let kind =
                if unit[*id].kind == RecordKind::Union { peer::RecordKind::Union } else { peer::RecordKind::Struct };
            TypeVariant::Record(peer::Record { kind, fields: fields.collect() })
        }
        _ => panic!("`repc` has no {ty:?}"),
    };
    peer::Type { layout: (), annotations: own, variant }
}

/// It has no `long double`, and takes as long over a `double`.
fn built_in(scalar: Scalar) -> BuiltinType {
    match scalar {
        Scalar::Bool => BuiltinType::Bool,
        Scalar::Char | Scalar::SignedChar | Scalar::UnsignedChar => BuiltinType::Char,
        Scalar::Short | Scalar::UnsignedShort => BuiltinType::Short,
        Scalar::Int | Scalar::UnsignedInt => BuiltinType::Int,
        Scalar::Long | Scalar::UnsignedLong => BuiltinType::Long,
        Scalar::LongLong | Scalar::UnsignedLongLong => BuiltinType::LongLong,
        Scalar::Float => BuiltinType::Float,
        Scalar::Double | Scalar::LongDouble => BuiltinType::Double,
        _ => panic!("`repc` has no {scalar:?}"),
    }
}
