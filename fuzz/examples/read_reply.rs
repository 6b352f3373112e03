//! Nothing that an adapter replies makes a run panic or hang.
#![no_main]

libfuzzer_sys::fuzz_target!(|output: &[u8]| layoutsmith::fuzzing::read_replies(output));
