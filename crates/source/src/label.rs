//! Labels and expressions, which modellers break into lines.

/// The words of a text with one blank between them.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
