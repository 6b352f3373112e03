//! Results as text, JSON, JUnit, Markdown, HTML and SVG.

pub mod layout;
pub mod run;
pub mod targets;
