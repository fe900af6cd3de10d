//! What a live engine tells on standard error while it works.

use std::fmt::Display;
use std::io::Write;
use std::str::FromStr;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum LogLevel {
    /// Requests that got no proper answer.
    Error,
    /// Also requests that the engine refused.
    Warn,
    /// Also deployments and instances.
    Info,
    /// Also every request.
    Debug,
    #[default]
    Off,
}

impl FromStr for LogLevel {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<LogLevel, Self::Err> {
        let levels = [LogLevel::Off, LogLevel::Error, LogLevel::Warn, LogLevel::Info, LogLevel::Debug];
        let named = levels.into_iter().find(|level| format!("{level:?}").eq_ignore_ascii_case(text));
        named.ok_or("write off, error, warn, info or debug")
    }
}

impl LogLevel {
    pub(crate) fn write<T: Display>(self, level: LogLevel, line: impl FnOnce() -> T) {
        if self != LogLevel::Off && level <= self {
            let (time, level) = (jiff::Timestamp::now().strftime("%T%.3f"), format!("{level:?}").to_uppercase());
            // A closed stream must not end the run.
            _ = writeln!(std::io::stderr(), "{time} {level}: {}", line());
        }
    }
}
