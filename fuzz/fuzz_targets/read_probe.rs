//! Nothing that a compiler or a probe gives makes the readers of probe output panic or hang.
#![no_main]

use std::sync::LazyLock;

use layoutsmith::abi::Catalog;
use layoutsmith::compare::agree;
use layoutsmith::probe::SampleProbe;
use layoutsmith::toolchain::{Compiler, Launcher, Overrides};

/// A probe, and the object file that a 32-bit GCC makes of it.
static SAMPLE: LazyLock<(SampleProbe, Vec<u8>)> = LazyLock::new(|| {
    let (probe, catalog) = (SampleProbe::new(1, 9), Catalog::built_in());
    let target = catalog.target("i686-gcc").expect("it is built in");
    let compiler = Compiler::find(target, &Overrides::default(), &Launcher::default()).expect("GCC is installed");
    let object = compiler.compile(&probe.source).expect("the probe compiles");
    (probe, object)
});

// Random bytes would seldom hold every block, so the input is also taken as changes to a real object.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (probe, object) = &*SAMPLE;
    let mut damaged = object.clone();
    for &[low, high, byte] in input.as_chunks().0 {
        damaged[usize::from(u16::from_le_bytes([low, high])) % object.len()] = byte;
    }
    for output in [input, &damaged, &[input, object].concat()] {
        let layouts: Vec<_> = probe.read(output).into_iter().flatten().flatten().collect();
        assert!(agree(&layouts, &layouts));
    }
});
