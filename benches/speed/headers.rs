//! `layout` on real headers, against the compilers.

use std::fs;

use crate::cost::{output, race};

const MINGW: &str = "clang --target=x86_64-w64-mingw32";

pub fn against_compilers() {
    fs::write("windows.c", "#include <windows.h>\n").unwrap();
    fs::write("windows.i", output(&format!("{MINGW} -E windows.c"))).unwrap();
    let headers: Vec<_> = ["bpf", "ethtool", "kvm", "nl80211", "perf_event", "videodev2", "rtnetlink", "btrfs", "sctp"]
        .map(|name| format!("#include <linux/{name}.h>\n"))
        .into();
    fs::write("linux.c", format!("#include <sys/socket.h>\n#include <stdint.h>\n{}", headers.concat())).unwrap();
    fs::write("linux.i", output("clang -E linux.c")).unwrap();
    for (file, target, clang) in [("windows.i", "x86_64-mingw-clang", MINGW), ("linux.i", "x86_64-clang", "clang")] {
        let peer = format!("{clang} -w -fsyntax-only -Xclang -fdump-record-layouts-complete {file}");
        let ours = format!("layoutsmith layout --all -t {target} --model-only {file}");
        let [peer, ours] = race(10, [peer, ours]).map(|cost| cost.cpu);
        println!("  {file:10} Clang's dump {:.0} ms; --model-only is {:.1} times as fast", peer * 1e3, peer / ours);
    }
    for (target, compiler) in [("x86_64-mingw-gcc", "x86_64-w64-mingw32-gcc"), ("x86_64-mingw-clang", MINGW)] {
        let floor = format!("{compiler} -w -fsyntax-only windows.c");
        let ours = format!("layoutsmith layout --all -t {target} windows.c");
        let [floor, ours] = race(5, [floor, ours]).map(|cost| cost.cpu);
        println!("  {target:18} parses windows.h in {:.0} ms; confirmed, {:.2} times that", floor * 1e3, ours / floor);
    }
    fs::write("small.h", "struct packet { char kind; unsigned length : 12; double value; };\n").unwrap();
    let [small] = race(10, ["layoutsmith layout small.h"]);
    println!("  a small header takes {:.0} ms", small.cpu * 1e3);
}
