//! `fuzz` against the time that a compiler needs just to parse the cases.

use std::fs;

use layoutsmith::abi::Catalog;
use layoutsmith::header::Header;

use crate::cost::{best_of, fresh_seed, output};

const CASES: u64 = 40_000;
const CASES_PER_FILE: u64 = 5000;

pub fn against_the_floor() {
    let (catalog, seed) = (Catalog::built_in(), fresh_seed());
    for target in catalog.group("default").unwrap() {
        let (name, files) = (target.name(), CASES / CASES_PER_FILE);
        let cases = format!("-t {name} --seed {seed} --count {CASES}");
        let (mut floor, mut records) = (0.0, 0);
        for file in 0..files {
            let mut text = output(&format!("layoutsmith gen {cases} --shard {file}/{files}"));
            let unit = Header::parse("floor.c", &text, &target.abi()).unwrap().unit;
            let sizes: Vec<_> = unit.subjects().map(|subject| format!("sizeof({})", subject.name(&unit))).collect();
            text.extend(format!("unsigned long sizes[] = {{{}}};\n", sizes.join(",")).bytes());
            fs::write("floor.c", text).unwrap();
            floor += best_of(2, &format!("{} -w -fsyntax-only floor.c", target.command().unwrap()), 0).cpu;
            records += sizes.len();
        }
        let fuzz = best_of(2, &format!("layoutsmith fuzz {cases}"), 0);
        println!(
            "  {name:13} {:.2} times the floor, own share {:.1}%, {:.0} records a CPU-second, {:.0} MB",
            fuzz.cpu / floor,
            fuzz.own_cpu / fuzz.cpu * 100.0,
            records as f64 / fuzz.cpu,
            fuzz.megabytes
        );
    }
}

pub fn jobs_and_start() {
    let run = |jobs| best_of(1, &format!("layoutsmith fuzz --seed {} --count {CASES} -j {jobs}", fresh_seed()), 0).wall;
    println!("  two jobs are {:.2} times as fast as one", run(1) / run(2));
    println!("  fuzz --count 100 takes {:.2} s", best_of(3, "layoutsmith fuzz --count 100", 0).wall);
}
