//! Which ABI `layout` takes for a command line: flags, other compilers and versions.

use crate::fixture::{Outcome, Sandbox};
use crate::layout::with_header;

const REVERSED: &str = "struct __attribute__((scalar_storage_order(\"big-endian\"))) s { int a; };";

fn without_compilers(sandbox: &Sandbox, arguments: &str, code: i32) -> Outcome {
    Outcome::of(sandbox.command(arguments).env("PATH", ""), code)
}

#[test]
fn followed_and_harmless_flags_need_no_compiler() {
    let sandbox = with_header("enum e { A }; struct s { enum e a; };");
    let outcome =
        without_compilers(&sandbox, "layout a.h -t i686-gcc --cflags '-fshort-enums -O2 -Wall -I inc -std=c11'", 0);
    assert_eq!(outcome.prints("struct s on i686-gcc: 1 byte,").stderr, "");
}

#[test]
fn a_command_that_the_description_does_not_fit_is_refused() {
    let sandbox = with_header("struct s { long a; };");
    sandbox.write("mine.toml", "[target.i686-gcc]\ncc = \"gcc -m64\"");
    for change in ["--cflags -m64", "--cc gcc", "--targets mine.toml"] {
        let outcome = sandbox.run(&format!("layout a.h -t i686-gcc {change}"), 2);
        assert_eq!(outcome.says("use -t x86_64-gcc").stdout, "");
    }
    sandbox.run("diff a.h -t i686-gcc -t x86_64-gcc --cflags -m64", 2).says("i686-gcc does not describe");
    without_compilers(&sandbox, "layout a.h -t i686-gcc --cflags -m64", 3).says("must be tried");
}

#[test]
fn a_users_own_description_is_checked_if_its_compiler_is_there() {
    let sandbox = with_header("struct s { long a; };");
    let describe = |cc| format!("[target.mine]\nextends = ['i686-gcc']\ncc = '{cc}'\nrules.char_signed = false");
    sandbox.write("right.toml", describe("gcc -m32 -funsigned-char"));
    sandbox.write("wrong.toml", describe("gcc -m64"));
    sandbox.run("layout a.h -t mine --targets right.toml", 0).prints("4 bytes");
    sandbox.run("layout a.h -t mine --targets wrong.toml", 2).says("mine does not describe");
    without_compilers(&sandbox, "layout a.h -t mine --targets wrong.toml", 0).prints("4 bytes");
}

#[test]
fn the_advice_names_a_followed_flag_that_another_implies() {
    let sandbox = with_header("struct s { long a; };");
    sandbox.run("layout a.h -t arm-clang --cflags --target=armeb-none-eabi", 2).says("as if it had `-mbig-endian`");
    sandbox.run("layout a.h -t arm-clang --cflags '--target=armeb-none-eabi -mbig-endian'", 0);
}

#[test]
fn a_compiler_from_the_environment_is_checked_too() {
    let sandbox = with_header("struct s { long a; };");
    sandbox.script("wrapper", r#"exec gcc "$@" -malign-double -fshort-enums"#);
    let mut command = sandbox.command("layout a.h -t i686-gcc");
    Outcome::of(command.env("CC_i686_unknown_linux_gnu", sandbox.path("wrapper")), 2).says("layoutsmith learn");
}

#[test]
fn a_command_that_fits_is_accepted_with_what_no_layout_shows() {
    let sandbox = with_header("struct s { char a[(char)-1 < 0 ? 1 : 2]; };");
    sandbox.script("wrapper", r#"exec arm-none-eabi-gcc "$@" -fsigned-char"#);
    sandbox.run("layout a.h -t arm-gcc --cflags -mcpu=cortex-m0", 0).prints("2 bytes");
    sandbox.run("layout a.h -t arm-gcc --cc ./wrapper", 0).prints("1 byte,");
}

#[test]
fn the_installed_version_chooses() {
    let sandbox = with_header("struct s { short a; };");
    let describe = |limit| format!("[target.i686-gcc]\nbefore.{limit} = {{ short = [4, 4] }}");
    sandbox.write("older.toml", describe(999));
    sandbox.write("newer.toml", describe(2));
    sandbox.run("layout a.h -t i686-gcc --targets older.toml", 0).prints("4 bytes");
    sandbox.run("layout a.h -t i686-gcc --targets newer.toml", 0).prints("2 bytes");
}

#[test]
fn with_no_compiler_the_newest_version_is_named_only_where_it_matters() {
    without_compilers(&with_header(REVERSED), "layout a.h -t i686-gcc", 0).prints("big-endian").says("gcc 6 and later");
    assert_eq!(without_compilers(&with_header("struct s { int a; };"), "layout a.h -t i686-gcc", 0).stderr, "");
}

#[test]
fn a_missing_preprocessor_is_no_fault_of_the_header() {
    without_compilers(&with_header("#include <stdint.h>"), "layout a.h -t arm-gcc", 3).says("needs the preprocessor");
}

#[test]
fn a_plain_header_starts_no_compiler() {
    let sandbox = with_header("struct s { int a; };");
    sandbox.script("gcc", ": > \"$0.started\"");
    Outcome::of(sandbox.command("layout a.h -t i686-gcc").env("PATH", sandbox.path("")), 0);
    assert!(!sandbox.path("gcc.started").exists());
    sandbox.write("a.h", REVERSED);
    Outcome::of(sandbox.command("layout a.h -t i686-gcc").env("PATH", sandbox.path("")), 0);
    assert!(sandbox.path("gcc.started").exists());
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn the_default_target_is_this_machines_gcc_or_else_its_clang() {
    let sandbox = with_header("struct s { int a; };");
    sandbox.run("layout a.h", 0).prints("on x86_64-gcc");
    sandbox.script("clang", "exit 1");
    Outcome::of(sandbox.command("layout a.h").env("PATH", sandbox.path("")), 0).prints("on x86_64-clang");
}
