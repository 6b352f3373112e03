//! `--known` and `accept`

use crate::fixture::Sandbox;
use crate::sample_run::{finding, id, shard};

#[test]
fn an_accepted_finding_is_reported_but_only_a_new_one_fails() {
    let sandbox = Sandbox::with_run(&[finding("x = 1", 5)]);
    sandbox.run("accept run --known known.toml --reason 'it is \"fine\"'", 0).prints("accepted");
    sandbox.run("merge run --known known.toml --out out", 0).prints("known finding").prints("No new findings, 1 known");
    assert_eq!(sandbox.json("out/report.json")["findings"][0]["known"], true);
    assert!(sandbox.read("out/junit.xml").contains("<skipped"));

    sandbox.store("run", &shard(0, 1, &[finding("x = 1", 5), finding("y = 1", 6)]));
    sandbox.run("merge run --known known.toml --out out", 1).prints("1 new finding, 1 known");
}

#[test]
fn accept_keeps_what_was_typed_and_adds_nothing_twice() {
    let sandbox = Sandbox::with_run(&[finding("x = 1", 5)]);
    let typed = b"\xef\xbb\xbf# caf\xe9\r\nformat = 1";
    sandbox.write("known.toml", typed);
    sandbox.run("accept run --known known.toml --reason first", 0);
    let once = std::fs::read(sandbox.path("known.toml")).unwrap();
    assert!(once.starts_with(typed));
    sandbox.run("accept run --known known.toml --reason second", 0).prints("already known");
    assert_eq!(std::fs::read(sandbox.path("known.toml")).unwrap(), once);
}

#[test]
fn an_entry_can_be_narrowed() {
    let (sandbox, id) = (Sandbox::with_run(&[finding("x = 1", 5)]), id("x = 1"));
    let conditions = [
        ("", 0),
        ("target = 'i686-gcc'", 0),
        ("target = 'arm-gcc'", 1),
        ("compilers = ['clang', 'gcc 12']", 0),
        ("compilers = ['gcc 1']", 1),
        ("compilers = ['gcc 12.3']", 1),
    ];
    for (condition, code) in conditions {
        sandbox.write("known.toml", format!("format = 1\n[[finding]]\nid = '{id}'\nreason = 'r'\n{condition}"));
        sandbox.run("merge run --known known.toml", code);
    }
}

#[test]
fn a_bad_file_is_refused_with_its_line() {
    let sandbox = Sandbox::with_run(&[]);
    sandbox.run("merge run --known absent.toml", 2).says("cannot read absent.toml");
    sandbox.write("known.toml", "format = 1\n[[finding]]\nid = '0123abcd'\nreason = 'r'\ntraget = 'arm-gcc'\n");
    sandbox.run("merge run --known known.toml", 2).says("line 5").says("unknown field `traget`");
    sandbox.write("known.toml", "format = 2\n");
    sandbox.run("accept run --known known.toml --reason r", 2).says("it has format 2");
}

#[test]
fn a_stored_file_that_is_huge_or_has_no_end_is_refused() {
    let sandbox = Sandbox::with_run(&[]);
    sandbox.write("corpus/a.h", "struct s { int a; };");
    for (file, command, limit) in [
        ("known.toml", "merge run --known known.toml", 16),
        ("shard/report.json", "merge shard", 256),
        ("found/finding.json", "accept found --known new.toml --reason r", 256),
        ("corpus/a.layouts.json", "replay corpus --recorded", 256),
    ] {
        sandbox.write(file, "");
        std::fs::File::create(sandbox.path(file)).unwrap().set_len((limit << 20) + 1).unwrap();
        sandbox.run(command, 2).says(&format!("{file}: it is larger than the limit of {limit} MiB"));
        std::fs::remove_file(sandbox.path(file)).unwrap();
        std::os::unix::fs::symlink("/dev/zero", sandbox.path(file)).unwrap();
        sandbox.run(command, 2).says(&format!("{file}: it is not a regular file"));
    }
}

#[test]
fn findings_of_earlier_runs_are_accepted_only_if_they_are_named() {
    let sandbox = Sandbox::with_run(&[finding("x = 1", 5)]);
    sandbox.store("clean", &shard(0, 1, &[]));
    sandbox.run("merge run --out out", 1);
    sandbox.run("merge clean --out out", 0);
    sandbox.run("replay out --recorded", 1).prints("1 finding that earlier runs left in out");
    let accept = |folder| sandbox.run(&format!("accept {folder} --known known.toml --reason r"), 0);
    accept("out").prints("The last run has no findings").says("left out 1 finding").says("name out/findings");
    sandbox.run("merge run --known known.toml", 1);
    accept("out/findings").prints("accepted");
    sandbox.run("merge run --known known.toml", 0);
    assert_eq!(accept("out").stderr, "");
}
