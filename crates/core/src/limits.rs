//! The limits that keep bad input from hanging the program or exhausting its memory.
//!
//! Each is declared beside the code that it guards, and an environment variable raises it.

use std::sync::OnceLock;

pub struct Limit {
    variable: &'static str,
    default: u64,
    value: OnceLock<u64>,
}

impl Limit {
    pub const fn new(variable: &'static str, default: u64) -> Limit {
        Limit { variable, default, value: OnceLock::new() }
    }

    pub fn get(&self) -> u64 {
        *self
            .value
            .get_or_init(|| std::env::var(self.variable).ok().and_then(|text| number(&text)).unwrap_or(self.default))
    }

    /// The end of a remedy, for the case that the input is right after all.
    pub fn how_to_raise(&self) -> String {
        format!("to allow more, set {} to a number above {}", self.variable, self.get())
    }
}

fn number(text: &str) -> Option<u64> {
    text.trim().replace('_', "").parse().ok()
}

/// The name and value of a variable that is meant to set a limit, but holds no number.
pub fn misset() -> Option<(String, String)> {
    let all = std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"RUNTHROUGH_MAX_"));
    all.map(|(name, value)| (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned()))
        .find(|(_, value)| !value.is_empty() && number(value).is_none())
}
