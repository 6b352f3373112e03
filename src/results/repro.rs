//! Writes `repro.c`: a file that shows a finding with nothing but the compiler.

use std::fmt::Write;

use super::Evidence;
use crate::compare::same_span;
use crate::ctype::{Bits, ByteOrder, NamedLayout, NamedSpan};
use crate::toolchain::Miscompilation;

/// What can be asserted fails to compile. The place of a bit-field cannot, so a `main` shows it.
pub(crate) fn program(evidence: &Evidence, byte_order: ByteOrder) -> String {
    let (mut assertions, mut images, mut checks) = (String::new(), String::new(), String::new());
    for (expected, observed) in evidence.expected.iter().zip(&evidence.observed) {
        assert_constants(expected, observed, &mut assertions);
        for (wanted, _) in expected
            .members
            .iter()
            .zip(&observed.members)
            .filter(|(a, b)| a.bit_field && !same_span(a.span(), b.span()))
        {
            check_bit_field(expected, wanted, byte_order, &mut images, &mut checks);
        }
    }
    let source = &evidence.source;
    let reset = if source.contains("pack") { "#pragma pack()\n" } else { "" };
    let (advice, body) = if !assertions.is_empty() {
        ("Compile this with -c. Each assertion that fails is a difference.", assertions)
    } else if !checks.is_empty() {
        let advice = "Run this, or compile it with -S and compare the bytes of each `actual` and `expected`.";
        (
            advice,
            format!("{images}\n{COMPARE}int main(void) {{\n    int differs = 0;\n{checks}    return differs;\n}}\n"),
        )
    } else {
        let uses = evidence
            .expected
            .iter()
            .enumerate()
            .map(|(index, layout)| format!("{} object{index} = {{0}};\n", layout.name));
        ("Compile this with -c.", uses.collect())
    };
    format!("/* {advice} */\n\n{source}{reset}\n{body}")
}

/// The case, with the code that the compiler got wrong.
pub(crate) fn of_miscompilation(evidence: &Evidence, fault: &Miscompilation) -> String {
    format!("{}\n{}", evidence.source, fault.program)
}

fn assert_constants(expected: &NamedLayout, observed: &NamedLayout, out: &mut String) {
    let name = &expected.name;
    let mut assert = |expression: String, wanted: u64, got: u64| {
        if wanted != got {
            let _ = writeln!(out, "_Static_assert({expression} == {wanted}, \"expected {wanted}, observed {got}\");");
        }
    };
    assert(format!("sizeof({name})"), expected.size.bytes(), observed.size.bytes());
    assert(format!("_Alignof({name})"), expected.align.bytes(), observed.align.bytes());
    if expected.align == observed.align {
        let holder = format!("__builtin_offsetof(struct {{ char c; {name} m; }}, m)");
        assert(holder, expected.member_align.bytes(), observed.member_align.bytes());
    }
    for (wanted, got) in expected.members.iter().zip(&observed.members).filter(|(member, _)| !member.bit_field) {
        assert(format!("__builtin_offsetof({name}, {})", wanted.name), wanted.bit_offset.byte(), got.bit_offset.byte());
        if let Some((wanted_size, size)) = wanted.bit_size.zip(got.bit_size) {
            assert(format!("sizeof((({name} *)0)->{})", wanted.name), wanted_size.byte(), size.byte());
        }
    }
}

const COMPARE: &str = r#"int printf(const char *, ...);

static int compare(const char *member, const void *object, const unsigned char *expected, unsigned long size) {
    const unsigned char *actual = object;
    int differs = 0;
    for (unsigned long i = 0; i < size; i++) {
        if (actual[i] != expected[i]) {
            printf("with only %s set, byte %lu is %02x; expected %02x\n", member, i, actual[i], expected[i]);
            differs = 1;
        }
    }
    return differs;
}

"#;

fn check_bit_field(
    record: &NamedLayout,
    field: &NamedSpan,
    order: ByteOrder,
    images: &mut String,
    checks: &mut String,
) {
    let order = if field.reversed { order.reversed() } else { order };
    let mut bytes = std::collections::BTreeMap::<u64, u8>::new();
    for bit in (0..field.bit_size.unwrap_or_default().count()).map(|bit| field.bit_offset + Bits::new(bit)) {
        *bytes.entry(bit.byte()).or_default() |= order.mask(bit);
    }
    let bytes: Vec<_> = bytes.iter().map(|(index, byte)| format!("[{index}] = {byte:#04x}")).collect();
    let (number, name, member) = (checks.lines().count(), &record.name, &field.name);
    let _ = writeln!(images, "{name} actual{number} = {{.{member} = -1}};");
    let _ = writeln!(images, "unsigned char expected{number}[{}] = {{{}}};", record.size, bytes.join(", "));
    let _ = writeln!(
        checks,
        "    differs |= compare(\"{member}\", &actual{number}, expected{number}, sizeof expected{number});"
    );
}
