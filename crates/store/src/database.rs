//! Where a store is, and the little that differs between its two databases.

use crate::question::Question;
use crate::{Answer, Cell, Stored, Table, postgresql, sqlite};
use runthrough_source::Diagnostic;
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub enum Location {
    File(PathBuf),
    /// PostgreSQL's. It may hold a password, so it is never shown.
    Url(String),
}

impl From<&str> for Location {
    fn from(text: &str) -> Location {
        // Neither PostgreSQL's spelling in keywords nor a mistyped URL may make a password the name of a file.
        let is_keyword = |word: &str| ["host", "hostaddr", "dbname", "user", "password"].contains(&word);
        let has_keyword = text.split('=').rev().skip(1).filter_map(|it| it.split_whitespace().last()).any(is_keyword);
        // A colon after one letter is that of a drive.
        let has_credentials = text.rfind('@').is_some_and(|at| text[..at].rfind(':').is_some_and(|colon| colon > 1));
        let is_server = text.contains("://") || has_keyword || has_credentials;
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

    /// Runs a user's query, which can only read. The inner failure is the query's own.
    fn ask(&mut self, question: Question) -> Result<Result<Answer, Failure>, Failure>;
}
