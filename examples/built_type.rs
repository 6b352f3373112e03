//! Lays out `struct status { char kind; unsigned uptime : 31; }`, built in Rust.

use layoutsmith::abi::Catalog;
use layoutsmith::ctype::{Member, Record, RecordKind, Scalar, Unit};
use layoutsmith::model::{Layouts, Rule};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut unit = Unit::default();
    let members = [Member::new("kind", Scalar::Char), Member::bit_field("uptime", Scalar::UnsignedInt, 31)];
    let status = unit.define_record(Record::new(RecordKind::Struct, "status", members));

    let abi = Catalog::built_in().target("arm-gcc")?.abi();
    let layouts = Layouts::of(&unit, &abi);
    let uptime = &layouts.placements(status)?[1];
    println!("`uptime` is at bit {}. {}", uptime.offset.count(), uptime.rule.summary());

    assert_eq!((uptime.offset.count(), uptime.rule), (32, Rule::BitFieldMoves));
    assert_eq!(layouts.record(status)?.size.bytes(), 8);
    Ok(())
}
