//! Inputs of any size. Those that are generated have a fresh seed, so nothing can have been tuned to them.

use std::fs;
use std::hash::{BuildHasher, RandomState};

use crate::cost::output;

pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(0) >> 11
}

/// Generated cases that both `i686-gcc` and `i686-clang` take.
pub fn cases(count: u64) -> Vec<u8> {
    output(&format!("layoutsmith gen -t i686-gcc --against i686-clang --count {count} --seed {}", fresh_seed()))
}

pub fn many_records(count: u64) -> String {
    (0..count).map(|n| format!("struct s{n} {{ char a; int b : 3; double c[2]; }};\n")).collect()
}

pub fn many_members(count: u64) -> String {
    let members: String = (0..count / 2).map(|n| format!("char a{n}; int b{n} : 5;\n")).collect();
    format!("struct s {{\n{members}}};\n")
}

pub fn deep_nesting(count: u64) -> String {
    let outer: String = (1..count).map(|n| format!("struct s{n} {{ char a; struct s{} b; }};\n", n - 1)).collect();
    format!("struct s0 {{ int a; }};\n{outer}")
}

/// Writes a build in which each unit has a record of its own, and includes the C library and a header of 200 records.
pub fn write_project(folder: &str, units: u64) {
    fs::create_dir(folder).unwrap();
    fs::write(format!("{folder}/shared.h"), many_records(200)).unwrap();
    let mut entries = Vec::new();
    for n in 0..units {
        let text = format!("#include <stdio.h>\n#include \"shared.h\"\nstruct own{n} {{ FILE *f; struct s0 a; }};\n");
        fs::write(format!("{folder}/{n}.c"), text).unwrap();
        entries.push(format!(r#"{{"directory": ".", "file": "{n}.c", "command": "gcc -O2 -c {n}.c"}}"#));
    }
    fs::write(format!("{folder}/compile_commands.json"), format!("[{}]", entries.join(","))).unwrap();
}
