//! The record of simulation runs, on SQLite or PostgreSQL. Rows are added and never changed.

mod cell;
mod database;
mod families;
mod postgresql;
mod question;
mod results;
mod rows;
mod runs;
mod sqlite;
mod streams;

pub use cell::Cell;
pub use database::Location;
pub use families::{Family, Parts};
pub use question::Answer;
pub use results::{Finding, Status};
pub use rows::*;
pub use runs::{Finish, NewRun, Run, Source, Verdict};

use database::{Database, Failure};
use runthrough_source::Diagnostic;

/// The version of the tables that this release writes.
pub const FORMAT: i64 = 1;

pub type Stored<T = ()> = Result<T, Diagnostic>;

pub struct Store {
    location: Location,
    database: Box<dyn Database>,
}

impl Store {
    /// Opens the store, and makes it if there is none.
    pub fn create(location: &Location) -> Stored<Store> {
        let mut store = Store::connect(location, true)?;
        if !store.has_tables()? {
            store.exclusively(|store| match store.has_tables()? {
                true => Ok(()),
                false => store.attempt(|database| database.create(include_str!("schema.sql"))),
            })?;
        }
        store.of_known_format()
    }

    pub fn open(location: &Location) -> Stored<Store> {
        let mut store = Store::connect(location, false)?;
        if !store.has_tables()? {
            return Err(location.absent());
        }
        store.of_known_format()
    }

    pub fn location(&self) -> &Location {
        &self.location
    }

    /// Calls `visit` with each row of a query, whose parameters are `$1`, `$2` and so on.
    pub fn each(&mut self, sql: &str, parameters: &[Cell], mut visit: impl FnMut(&[Cell]) -> Stored) -> Stored {
        let mut visited = Ok(());
        self.attempt(|database| {
            database.each(sql, parameters, &mut |row| {
                visited = visit(row);
                visited.is_ok()
            })
        })?;
        visited
    }

    pub fn all(&mut self, sql: &str, parameters: &[Cell]) -> Stored<Vec<Vec<Cell>>> {
        let mut rows = Vec::new();
        self.each(sql, parameters, |row| {
            rows.push(row.to_vec());
            Ok(())
        })?;
        Ok(rows)
    }

    /// The first cell of the first row, or null.
    pub fn one(&mut self, sql: &str, parameters: &[Cell]) -> Stored<Cell> {
        Ok(self.all(sql, parameters)?.into_iter().flatten().next().unwrap_or(Cell::Null))
    }

    /// Adds all of the rows, or none.
    pub fn append(&mut self, batch: &Batch) -> Stored {
        self.transaction(false, |store| {
            batch.tables().try_for_each(|(table, cells)| store.attempt(|database| database.insert(table, cells)))
        })
    }

    fn connect(location: &Location, create: bool) -> Stored<Store> {
        Ok(Store { location: location.clone(), database: location.connect(create)? })
    }

    fn has_tables(&mut self) -> Stored<bool> {
        self.attempt(|database| database.has_tables())
    }

    fn of_known_format(mut self) -> Stored<Store> {
        match self.one("SELECT max(version) FROM rt_format", &[])?.integer() {
            Some(FORMAT) => Ok(self),
            Some(version) if version > FORMAT => Err(self
                .location
                .error(format!("the store has format version {version}, and this release knows only up to {FORMAT}"))
                .remedy("use a newer runthrough, or another store")),
            _ => Err(self.location.error("the store names no format version").remedy("use another store")),
        }
    }

    fn add(&mut self, table: &'static str, cells: &[Cell]) -> Stored {
        self.attempt(|database| database.insert(Table { name: table, width: cells.len() }, cells))
    }

    fn attempt<T>(&mut self, work: impl FnOnce(&mut dyn Database) -> Result<T, Failure>) -> Stored<T> {
        work(&mut *self.database).map_err(|failure| self.location.failed(&failure))
    }

    /// A transaction that no other of its kind overlaps, in any process.
    fn exclusively<T>(&mut self, work: impl FnOnce(&mut Store) -> Stored<T>) -> Stored<T> {
        self.transaction(true, work)
    }

    fn transaction<T>(&mut self, exclusive: bool, work: impl FnOnce(&mut Store) -> Stored<T>) -> Stored<T> {
        self.attempt(|database| database.begin(exclusive))?;
        let done = work(self).and_then(|value| self.attempt(|database| database.script("COMMIT")).map(|()| value));
        if done.is_err() {
            // After some errors the database has rolled back by itself.
            _ = self.database.script("ROLLBACK");
        }
        done
    }
}

/// The real time, as ISO text.
fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}
