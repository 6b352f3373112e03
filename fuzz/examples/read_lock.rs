//! No lock makes `diff --baseline` panic or hang, even one whose checksum is right.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| layoutsmith::fuzzing::read_lock(
    text,
    include_str!("../seeds/read_lock/build.lock")
));
