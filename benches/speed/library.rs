//! The main calls of the library, on a small input, a large one, and ten times that.

use std::hint::black_box;
use std::time::Instant;

use layoutsmith::abi::Catalog;
use layoutsmith::generate::{Dialect, generate};
use layoutsmith::header::Header;
use layoutsmith::syntax::print;

use crate::inputs::cases;

const CASES: [u64; 3] = [10, 1000, 10_000];

fn report(name: &str, seconds: [f64; 3]) {
    let [small, large, largest] = seconds.map(|seconds| seconds * 1e3);
    println!("  {small:8.2} {large:8.1} {largest:8.1} ms  {:4.1} times  {name}", largest / large);
}

pub fn calls() {
    let abi = Catalog::built_in().target("i686-gcc").unwrap().abi();
    let (texts, dialect) = (CASES.map(cases), Dialect::imagined(&abi));
    let parse = |text: &Vec<u8>| Header::parse("cases.h", text, &abi).unwrap();
    let headers = texts.each_ref().map(parse);
    let generated = |count| (0..count).for_each(|index| drop(black_box(generate(1, index, &dialect))));
    report("generate", CASES.map(|count| quickest(|| generated(count))));
    report("Header::parse", texts.each_ref().map(|text| quickest(|| parse(text))));
    report("Header::layouts", headers.each_ref().map(|header| quickest(|| header.layouts())));
    report("syntax::print", headers.each_ref().map(|header| quickest(|| print(&header.unit))));
}

/// The seconds that the quickest of a few calls takes.
fn quickest<T>(call: impl Fn() -> T) -> f64 {
    let once = |_| {
        let start = Instant::now();
        black_box(call());
        start.elapsed().as_secs_f64()
    };
    (0..5).map(once).fold(f64::INFINITY, f64::min)
}
