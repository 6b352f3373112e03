//! Results as text, JSON, JUnit, Markdown, HTML and SVG.
