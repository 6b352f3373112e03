//! Results as text, JSON, JUnit, Markdown, HTML and SVG.

mod grid;
pub mod layout;
pub mod learn;
mod markdown;
pub mod run;
pub mod targets;
pub mod tools;

use std::collections::HashMap;
use std::hash::Hash;

/// A short result in both of its forms.
pub struct Listing {
    pub text: String,
    pub json: serde_json::Value,
}

/// The values of each key, in the order in which the keys first come.
pub fn grouped<K: Eq + Hash, V>(pairs: impl Iterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut groups = HashMap::new();
    for (position, (key, value)) in pairs.enumerate() {
        groups.entry(key).or_insert((position, Vec::new())).1.push(value);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_unstable_by_key(|&(_, (position, _))| position);
    groups.into_iter().map(|(key, (_, values))| (key, values)).collect()
}

/// What a noun ends in after `count`.
fn plural_ending(count: u128) -> &'static str {
    if count == 1 { "" } else { "s" }
}
