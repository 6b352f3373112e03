//! `replay`, `promote`, and what `fuzz` does with stored cases.

use serde_json::json;

use crate::fixture::{Outcome, Sandbox};

const BROKEN: &str = "-t i686-gcc --cc ./cc";

/// A sandbox whose `./cc` breaks one rule, and the id of the finding that this gives in `found`.
fn with_finding() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.script("cc", r#"touch cc-ran; exec gcc -m32 -fshort-enums "$@""#);
    let report = sandbox.run(&format!("fuzz {BROKEN} --seed 1 --count 200 --out found --format json"), 1).json();
    std::fs::remove_file(sandbox.path("cc-ran")).unwrap();
    (sandbox, report["findings"][0]["id"].as_str().unwrap().to_owned())
}

#[test]
fn a_finding_is_replayed_with_the_users_compiler_and_never_its_own() {
    let (sandbox, id) = with_finding();
    let folder = format!("found/findings/{id}");
    for path in ["found", &folder, &format!("{folder}/case.h")] {
        sandbox.run(&format!("replay {path}"), 0).prints("agrees").prints("recorded command, not run: ./cc");
    }
    let recorded = Outcome::of(sandbox.command("replay found --recorded --format json").env("PATH", ""), 1).json();
    assert_eq!(recorded["findings"][0]["id"], id);
    assert!(!sandbox.path("cc-ran").exists());

    let replayed = sandbox.run("replay found --cc ./cc --format json", 1).json();
    assert_eq!(replayed["replayed"][0]["differs"], json!(["i686-gcc"]));
    assert_eq!(replayed["findings"][0]["id"], id);
    let repeat = replayed["findings"][0]["evidence"]["repeat"].as_str().unwrap();
    sandbox.run(repeat.strip_prefix("layoutsmith ").unwrap(), 1);
}

#[test]
fn code_in_a_case_does_not_reach_the_compiler() {
    let sandbox = Sandbox::new();
    sandbox.write("case.h", "struct s { int i; };\nint stowaway(void) { return 1; }\n");
    sandbox.script("cc", r#"for word; do case $word in *.c) cat "$word" >> seen; esac; done; exec gcc -m32 "$@""#);
    sandbox.run("replay case.h -t i686-gcc --cc ./cc --probe run", 0);
    assert!(sandbox.read("seen").contains("int i;") && !sandbox.read("seen").contains("stowaway"));
}

#[test]
fn a_promoted_finding_has_fresh_recordings_and_guards_later_runs() {
    let (sandbox, id) = with_finding();
    sandbox.run(&format!("promote found/findings/{id} corpus --name small-enum"), 0);
    assert!(sandbox.read("corpus/small-enum.h").ends_with(&sandbox.read(&format!("found/findings/{id}/case.h"))));
    assert!(!sandbox.path("cc-ran").exists());
    sandbox.run("replay corpus --recorded", 0);
    sandbox.run(&format!("promote found/findings/{id} corpus --name ../outside"), 2).says("no name for a case");

    let fuzz = "fuzz --corpus corpus --seed 1 --count 20 --features no-enums --format json";
    let report = sandbox.run(&format!("{fuzz} {BROKEN}"), 1).json();
    assert_eq!(report["findings"][0]["id"], id);
    assert_eq!((&report["targets"][0]["cases"], &report["targets"][0]["mismatches"]), (&json!(20), &json!(0)));
}

#[test]
fn a_known_finding_that_no_longer_reproduces_is_flagged() {
    let (sandbox, id) = with_finding();
    sandbox.run("accept found --known known.toml --reason 'the wrapper does it'", 0);
    let fuzz = "fuzz --known known.toml --seed 2 --count 1 --features no-enums";
    let still = sandbox.run(&format!("{fuzz} {BROKEN} --format json"), 0).json();
    assert_eq!((&still["findings"], &still["stale"]), (&json!([]), &json!([])));
    sandbox.run(&format!("{fuzz} -t i686-gcc"), 0).prints(&format!("known finding {id} no longer reproduces"));
    assert_eq!(sandbox.run(&format!("{fuzz} -t x86_64-clang --format json"), 0).json()["stale"], json!([]));
}

#[test]
fn a_path_without_cases_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("empty/notes.txt", "");
    sandbox.run("replay empty", 2).says("empty holds no finding and no header");
    sandbox.run("replay absent", 2).says("cannot read absent");
    sandbox.run("fuzz --corpus empty", 2).says("empty holds no finding and no header");
}

#[test]
fn a_finding_of_the_stores_probe_is_tested_again_only_with_that_probe() {
    let sandbox = Sandbox::new();
    sandbox.write("a.h", "struct s { char a; int b; };\n");
    sandbox.script("cc", r#"case " $* " in *" -O2 "*) set -- -fpack-struct "$@";; esac; exec gcc -m32 "$@""#);
    sandbox.run(&format!("check a.h {BROKEN} --probe stores --out found"), 1);
    sandbox.run("replay found --cc ./cc", 1).prints("still differs");
    sandbox.run("replay found --recorded", 3).prints("skipped");

    sandbox.run("accept found --known known.toml --reason 'the wrapper does it'", 0);
    let stale = |probe: &str| {
        let replay = format!("replay a.h -t i686-gcc --known known.toml --format json --probe {probe}");
        sandbox.run(&replay, 0).json()["stale"].as_array().unwrap().len()
    };
    assert_eq!((stale("run"), stale("stores")), (0, 1));
}

#[test]
fn a_finding_between_two_compilers_is_replayed_between_them() {
    let sandbox = Sandbox::new();
    sandbox.write("a.h", "enum e { E };\nstruct s { enum e value; };\n");
    sandbox.run("replay a.h -t arm-gcc --against arm-clang --out found", 1);
    sandbox.run("replay found", 1).prints("mismatch on arm-gcc against arm-clang");
    sandbox.run("replay found --recorded", 1).prints("still differs");
}

#[test]
fn a_case_that_is_too_large_to_probe_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("a.h", "struct big { char a[1 << 30]; int b : 3; };");
    for command in ["replay", "record"] {
        sandbox.run(&format!("{command} a.h -t i686-gcc"), 2).says("`struct big`, which is larger than 16 MiB");
    }
}

#[test]
fn a_pointer_to_an_array_of_what_is_not_modelled_is_no_finding() {
    let sandbox = Sandbox::new();
    sandbox.write("a.h", "struct s { _Decimal64 (*p)[2]; };");
    for command in ["replay", "reduce"] {
        sandbox.run(&format!("{command} a.h -t i686-gcc"), 0);
    }
}

#[test]
fn a_case_that_has_no_layout_is_bad_input_and_no_finding() {
    let sandbox = Sandbox::new();
    for member in ["char a[1 / 0]", "int a : 33", "_Decimal64 a"] {
        sandbox.write("a.h", format!("struct s {{ {member}; }};"));
        sandbox.run("replay a.h -t i686-gcc", 2).says("a.h:1: `struct s` cannot be laid out");
        let report = sandbox.json("layoutsmith.out/report.json");
        assert_eq!(report["findings"], json!([]));
        assert!(report["notes"].to_string().contains("cannot be laid out"), "{report:#}");
    }
}

#[test]
fn a_finding_from_the_corpus_is_repeated_with_its_own_case_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("corpus/a.h", "struct s { int a; };");
    sandbox.write("corpus/b.h", "enum e { E };\nstruct s { enum e value; };\n");
    let fuzz =
        "fuzz -t arm-gcc --against arm-clang --probe object --corpus corpus --count 1 --features no-enums --seed 1";
    let report = sandbox.run(&format!("{fuzz} --format json"), 1).json();
    let evidence = &report["findings"][0]["evidence"];
    assert_eq!(evidence["repeat"], "layoutsmith replay -t arm-gcc --against arm-clang --probe object corpus/b.h");
    assert!(evidence["index"].is_null());
}
