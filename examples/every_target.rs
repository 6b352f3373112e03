//! Asks the model alone for the size of `struct sample { char tag; double value; }` on every target.

use layoutsmith::abi::{Abi, Catalog};
use layoutsmith::ctype::{Member, Record, RecordKind, Scalar, Unit};
use layoutsmith::model::Layouts;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut unit = Unit::default();
    let members = [Member::new("tag", Scalar::Char), Member::new("value", Scalar::Double)];
    let sample = unit.define_record(Record::new(RecordKind::Struct, "sample", members));
    let size = |abi: Abi| Layouts::of(&unit, &abi).record(sample).map(|layout| layout.size.bytes());

    let catalog = Catalog::built_in();
    for target in catalog.targets() {
        println!("{:>2} bytes on {}", size(target.abi())?, target.name());
    }

    let i686 = catalog.target("i686-gcc")?;
    assert_eq!(size(i686.abi())?, 12);
    assert_eq!(size(i686.abi_for(Some("12.2".parse()?), &["-malign-double"]))?, 16);
    Ok(())
}
