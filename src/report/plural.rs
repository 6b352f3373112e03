//! Nouns that follow a number.

/// `noun` as it is written after `count`.
pub(super) fn plural(count: u128, noun: &str) -> String {
    if count == 1 { noun.to_owned() } else { format!("{noun}s") }
}
