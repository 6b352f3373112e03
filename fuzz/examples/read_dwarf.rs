//! No damage to an object file makes the reader of DWARF panic or hang.
#![no_main]

use std::sync::LazyLock;

use layoutsmith::fuzzing::{objects, read_dwarf};

static OBJECTS: LazyLock<[Vec<u8>; 3]> = LazyLock::new(objects);

// Random bytes would seldom be an object file, so the input is changes to a real one.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [version, changes @ ..] = input else { return };
    let mut object = OBJECTS[usize::from(*version) % OBJECTS.len()].clone();
    for &[low, high, byte] in changes.as_chunks().0 {
        let at = usize::from(u16::from_le_bytes([low, high])) % object.len();
        object[at] = byte;
    }
    read_dwarf(&object);
});
