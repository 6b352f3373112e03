//! The generator's cases would show any wrong parameter of any built-in ABI.

use std::collections::BTreeSet;

use layoutsmith::abi::{Catalog, Parameter};
use layoutsmith::generate::Dialect;
use layoutsmith::learn::{Exposure, exposures, why_inert};

/// They change values, or how text is read.
const BEYOND_LAYOUTS: [&str; 5] =
    ["char_signed", "wchar_unsigned", "long_double_format", "enum_constants_widen", "tagged_anonymous_members"];

/// These show only with a flag or an older compiler: the target, its version, the flag, and the parameters.
const VARIANTS: [(&str, &str, &str, &[&str]); 3] = [
    ("i686-gcc", "16", "-fpack-struct=2", &["default_pack_caps_zero_width", "pack_zero_unpacks", "va_list_kind"]),
    ("i686-clang", "22", "-fpack-struct=2", &["default_pack_caps_zero_width", "pack_zero_unpacks"]),
    ("x86_64-gcc", "12", "", &["mode_drops_qualifiers", "va_list_kind"]),
];

#[test]
fn every_change_of_a_parameter_is_exposed_within_2000_cases_or_has_a_reason_not_to_be() {
    let catalog = Catalog::built_in();
    let plain = catalog.targets().map(|target| (target.name(), target.abi(), None));
    let variants = VARIANTS.map(|(name, version, flag, parameters)| {
        (name, catalog.target(name).unwrap().abi_for(version.parse().ok(), &[flag]), Some(parameters))
    });
    let mut unexposed: BTreeSet<_> = Parameter::all().iter().map(|parameter| parameter.name).collect();
    let mut faults = Vec::new();
    for (name, abi, only) in plain.chain(variants) {
        let dialect = Dialect::imagined(&abi);
        for Exposure { change, cases } in exposures(&abi, &dialect, 1, 2000) {
            if only.is_some_and(|only| !only.contains(&change.parameter().name)) {
                continue;
            }
            match (cases, why_inert(&abi, &change, &dialect)) {
                (Some(_), None) => drop(unexposed.remove(change.parameter().name)),
                (None, Some(_)) => {}
                (None, None) => faults.push(format!("{name}: {change} is not exposed")),
                (Some(_), Some(reason)) => faults.push(format!("{name}: {change} is exposed, though {reason}")),
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert_eq!(unexposed, BTreeSet::from(BEYOND_LAYOUTS));
}
