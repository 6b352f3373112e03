//! Results as text, JSON, JUnit, Markdown, HTML and SVG.

mod grid;
pub mod layout;
pub mod learn;
mod plural;
pub mod run;
pub mod targets;

/// A short result in both of its forms.
pub struct Listing {
    pub text: String,
    pub json: serde_json::Value,
}
