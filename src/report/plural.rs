//! Nouns that follow a number.

/// What a noun ends in after `count`.
pub(super) fn plural_ending(count: u128) -> &'static str {
    if count == 1 { "" } else { "s" }
}
