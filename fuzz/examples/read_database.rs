//! No compilation database makes `-p` panic or hang, and no command keeps a flag that loads code or names an output.
#![no_main]

use layoutsmith::fuzzing::read_database;

libfuzzer_sys::fuzz_target!(|input: &str| {
    // A response file could be any file of this machine.
    if input.contains('@') || input.contains("\\u") {
        return;
    }
    let command = input.replace('\\', "\\\\").replace('"', "\\\"");
    for text in [input, &format!(r#"[{{"directory": "b", "file": "a.c", "command": "{command}"}}]"#)] {
        let Some(command) = read_database(text.as_bytes()) else { continue };
        for flag in command.compiler_flags().skip(1) {
            let is_unwanted = ["-fplugin", "-B", "-o", "-MF"].iter().any(|start| flag.starts_with(start));
            assert!(!is_unwanted && flag != "-wrapper", "{command}");
        }
    }
});
