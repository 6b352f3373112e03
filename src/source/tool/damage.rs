//! Gives the readers of adapters' replies and of DWARF damaged input. It is built only for fuzzing.

use std::process::Command;
use std::sync::LazyLock;

use super::case::{Case, Form};
use super::{dwarf, reply};
use crate::abi::{Abi, Catalog};
use crate::compare::agree;
use crate::ctype::{ByteOrder, Unit};
use crate::header::Header;
use crate::model::Layouts;

const HEADER: &[u8] = b"struct s { char a; int b : 3; unsigned c : 20; union { short d; struct { char e, f; }; }; };
    typedef struct __attribute__((aligned(8))) { struct s g[2]; long long h : 40; } t;";

static ABI: LazyLock<Abi> = LazyLock::new(|| Catalog::built_in().target("x86_64-gcc").expect("it is built in").abi());
static UNIT: LazyLock<Unit> = LazyLock::new(|| Header::parse("a.h", HEADER, &ABI).expect("it parses").unit);

fn cases() -> [Case<'static>; 1] {
    [Case::new(0, "", &UNIT, &ABI, &[Form::C]).expect("an adapter can be given it")]
}

/// Compares what some replies say with the model, as a run would.
fn compare(replies: Vec<reply::Reply>, order: ByteOrder) {
    let expected = Layouts::of(&UNIT, &ABI).snapshot(&UNIT).expect("it has a layout");
    let observations = reply::observations(&cases(), replies, order).unwrap_or_default();
    observations.into_iter().filter_map(|it| it.layouts()).for_each(|observed| _ = agree(&expected, &observed));
}

/// Reads `output` as an adapter's replies.
pub fn read_replies(output: &[u8]) {
    for order in [ByteOrder::Little, ByteOrder::Big] {
        reply::parse_replies(reply::lines(output)).into_iter().for_each(|replies| compare(replies, order));
    }
}

/// The object files that `gcc` makes for each version of DWARF that differs in how it places a member.
pub fn objects() -> [Vec<u8>; 3] {
    let folder = tempfile::tempdir().expect("a folder can be made");
    std::fs::write(folder.path().join("a.c"), dwarf::source(&cases()).0).expect("the file can be written");
    ["-gdwarf-2", "-gdwarf-4", "-gdwarf-5"].map(|version| {
        let status = Command::new("gcc").args([version, "-c", "a.c"]).current_dir(folder.path()).status();
        assert!(status.expect("gcc is installed").success());
        let object = std::fs::read(folder.path().join("a.o")).expect("gcc wrote it");
        assert!(dwarf::read(&object, &cases()).is_ok());
        object
    })
}

/// Reads the DWARF of an `object` file.
pub fn read_dwarf(object: &[u8]) {
    dwarf::read(object, &cases()).into_iter().for_each(|replies| compare(replies, ByteOrder::Little));
}
