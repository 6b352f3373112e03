//! Feeds the readers of probe output with what no working compiler would give.

use super::block::Reader;
use super::plan::{Detail, Limits, Plan};
use crate::abi::Catalog;
use crate::ctype::Layout;
use crate::generate::{Dialect, generate};
use crate::syntax::Printer;

/// A probe of a few generated cases, in several blocks.
pub struct SampleProbe {
    /// Its C text, for a 32-bit GCC.
    pub source: Vec<u8>,
    plan: Plan,
    blocks: usize,
}

impl SampleProbe {
    /// The probe of the first `count` cases of `seed`.
    pub fn new(seed: u64, count: u64) -> Self {
        let abi = Catalog::built_in().target("i686-gcc").expect("it is built in").abi();
        let dialect =
            Dialect::imagined(&abi).limited_to("iso,packed,storage-order".parse().expect("they are features"));
        let (mut text, mut plan) = (String::new(), Plan::new(Limits { images_per_block: 4, ..Limits::new(4) }));
        for index in 0..count {
            let (unit, suffix) = (generate(seed, index, &dialect), format!("_{index}"));
            let detail = [Detail::Shared, Detail::Alone, Detail::Full][index as usize % 3];
            Printer::new(&unit, &suffix, &mut text).isolated_unit();
            unit.subjects().for_each(|subject| plan.add(&unit, &suffix, subject, detail));
        }
        let mut source = text.into_bytes();
        let blocks = plan.finish(&mut source);
        Self { source, plan, blocks }
    }

    /// The layouts that `output` is taken to hold.
    pub fn read(&self, output: &[u8]) -> Option<Vec<Option<Layout>>> {
        self.plan.read(Reader::find_all(output, self.blocks)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::toolchain::{Compiler, Launcher, Overrides};

    /// A probe, its object file, and the layouts in that.
    fn compiled() -> (SampleProbe, Vec<u8>, Vec<Option<Layout>>) {
        let (probe, catalog) = (SampleProbe::new(1, 15), Catalog::built_in());
        let compiler = Compiler::find(catalog.target("i686-gcc").unwrap(), &Overrides::default(), &Launcher::default());
        let object = compiler.unwrap().compile(&probe.source).unwrap();
        let layouts = probe.read(&object).unwrap();
        assert!(probe.blocks > 1 && layouts.iter().flatten().count() > 10);
        (probe, object, layouts)
    }

    #[test]
    fn no_truncation_of_an_object_gives_a_wrong_layout() {
        let (probe, object, whole) = compiled();
        for length in 0..object.len() {
            for (read, right) in probe.read(&object[..length]).into_iter().flatten().zip(&whole) {
                assert!(read.is_none() || read == *right, "cut at {length}");
            }
        }
    }

    #[test]
    fn a_damaged_byte_gives_every_subject_an_answer_or_none_at_all() {
        let (probe, object, whole) = compiled();
        let mut refusals = 0;
        for (position, mask) in (0..object.len()).flat_map(|position| [0x01, 0x80, 0xff].map(|mask| (position, mask))) {
            let mut damaged = object.clone();
            damaged[position] ^= mask;
            match probe.read(&damaged) {
                Some(layouts) => assert_eq!(layouts.len(), whole.len()),
                None => refusals += 1,
            }
        }
        assert!(refusals > 0);
    }
}
