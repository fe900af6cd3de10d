//! Whose engine a model is written for.

use std::fmt;

/// The vendor whose behaviour the embedded engines reproduce.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub enum Dialect {
    /// Camunda 7 and its fork Operaton.
    #[default]
    Camunda7,
    /// Flowable and its ancestor Activiti.
    Flowable,
    Camunda8,
}

impl Dialect {
    pub const ALL: [Dialect; 3] = [Dialect::Camunda7, Dialect::Flowable, Dialect::Camunda8];

    /// The one with this [`key`](Self::key), in any letter case.
    pub fn named(key: &str) -> Option<Dialect> {
        Dialect::ALL.into_iter().find(|dialect| key.eq_ignore_ascii_case(dialect.key()))
    }

    /// The spelling that suites use.
    pub fn key(self) -> &'static str {
        match self {
            Dialect::Camunda7 => "camunda7",
            Dialect::Flowable => "flowable",
            Dialect::Camunda8 => "camunda8",
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.key())
    }
}
