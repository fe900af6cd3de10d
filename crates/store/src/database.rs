//! Where a store is, and the little that differs between its two databases.

use crate::{Answer, Cell, Stored, Table, postgresql, sqlite};
use runthrough_source::Diagnostic;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Clone)]
pub enum Location {
    File(PathBuf),
    /// PostgreSQL's. It may hold a password, so it is never shown.
    Url(String),
}

impl From<&str> for Location {
    fn from(text: &str) -> Location {
        // PostgreSQL also has a spelling in keywords, which must not become the name of a file.
        let is_server = text.contains("://") || text.split(' ').any(|word| word.starts_with("host="));
        if is_server { Location::Url(text.to_owned()) } else { Location::File(text.into()) }
    }
}

impl Location {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        match self {
            Location::File(path) => Diagnostic::error(path, message),
            Location::Url(url) => Diagnostic::error(Path::new(&postgresql::label(url)), message),
        }
    }

    pub(crate) fn absent(&self) -> Diagnostic {
        self.error("there is no store of runs here").remedy("run `runthrough simulate` first, or name one with --store")
    }

    pub(crate) fn failed(&self, failure: &Failure) -> Diagnostic {
        let error = self.error(format!("cannot use the store: {}", failure.message()));
        error.remedy(match self {
            Location::File(_) => {
                "check that the disk has room and the file can be written, or name another with --store"
            }
            Location::Url(_) => {
                "check the server and the URL, which is written postgres://USER:PASSWORD@HOST:PORT/DATABASE"
            }
        })
    }

    pub(crate) fn connect(&self, create: bool) -> Stored<Box<dyn Database>> {
        let database = match self {
            Location::File(path) if !create && !path.exists() => return Err(self.absent()),
            Location::File(path) => sqlite::connect(path),
            Location::Url(url) => postgresql::connect(url),
        };
        database.map_err(|failure| self.failed(&failure))
    }
}

pub(crate) enum Failure {
    Said(String),
    TimedOut,
}

impl Failure {
    pub fn message(&self) -> &str {
        match self {
            Failure::Said(message) => message,
            Failure::TimedOut => "the database took too long",
        }
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Failure {
        Failure::Said(error.to_string())
    }
}

pub(crate) trait Database: Send {
    fn has_tables(&mut self) -> Result<bool, Failure>;

    fn create(&mut self, schema: &str) -> Result<(), Failure>;

    fn begin(&mut self, exclusive: bool) -> Result<(), Failure>;

    fn script(&mut self, sql: &str) -> Result<(), Failure>;

    /// Goes on while `visit` says so.
    fn each(&mut self, sql: &str, parameters: &[Cell], visit: &mut dyn FnMut(&[Cell]) -> bool) -> Result<(), Failure>;

    /// `cells` holds row after row.
    fn insert(&mut self, table: Table, cells: &[Cell]) -> Result<(), Failure>;

    /// Lets the planner learn of many new rows.
    fn survey(&mut self) -> Result<(), Failure>;

    /// Makes a view that only this connection sees.
    fn view(&mut self, name: &str, query: &str) -> Result<(), Failure>;

    /// Runs a user's query, which can only read, and keeps so many of its rows.
    fn ask(&mut self, sql: &str, keep: usize, patience: Duration) -> Result<Answer, Failure>;
}
