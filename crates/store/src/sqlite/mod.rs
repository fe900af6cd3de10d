//! The store in a SQLite file.

mod asking;

use crate::database::{Database, Failure};
use crate::question::{NO_QUERY, Question};
use crate::{Answer, Cell, Table};
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags, ToSql, params_from_iter};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// One statement for many rows saves most of the cost of each.
const ROWS_AT_ONCE: usize = 64;

/// Without these, the planner takes `run = N` for a sharp filter, and joins by nested scans.
const STATISTICS: &str = "ANALYZE; INSERT INTO sqlite_stat1 VALUES
    ('rt_actions', 'rt_actions', '2000000 2000000 1'), ('rt_instances', 'rt_instances', '1000000 1000000 1'),
    ('rt_activities', 'rt_activities', '8000000 8000000 8 1'), ('rt_variables', 'rt_variables', '4000000 4000000 4 1'),
    ('rt_changes', 'rt_changes', '5000000 5000000 5 1'), ('rt_facts', 'rt_facts', '5000000 5000000 5 1'),
    ('rt_actions', 'rt_actions_by_instance', '2000000 2000000 3'),
    ('rt_instances', 'rt_instances_by_parent', '500000 500000 2');
    ANALYZE sqlite_schema";

/// With the whole path of its file.
struct Sqlite(Connection, PathBuf);

pub(crate) fn connect(path: &Path) -> Result<Box<dyn Database>, Failure> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let is_ours_and_new = folder.ends_with(".runthrough") && !folder.exists();
    std::fs::create_dir_all(folder)?;
    if is_ours_and_new {
        std::fs::write(folder.join(".gitignore"), "*\n")?;
    }
    // A whole path has no special meaning, as `:memory:` has.
    let path = std::path::absolute(path)?;
    Ok(Box::new(Sqlite(open(&path)?, path)))
}

fn open(path: &Path) -> Result<Connection, Failure> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    match open_with(path, flags) {
        // Even to read, SQLite makes files beside the store. Where it may not and nobody has, all is in the store itself.
        Err(error)
            if matches!(error.sqlite_error_code(), Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen))
                && path.is_file()
                && !Path::new(&format!("{}-wal", path.display())).exists() =>
        {
            let escaped = path.to_string_lossy().replace('%', "%25").replace('?', "%3f").replace('#', "%23");
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            Ok(open_with(Path::new(&format!("file:{escaped}?immutable=1")), flags)?)
        }
        opened => Ok(opened?),
    }
}

fn open_with(path: &Path, flags: OpenFlags) -> rusqlite::Result<Connection> {
    let mut connection = Connection::open_with_flags(path, flags)?;
    // Another run leaves only short gaps between its transactions, so look often, for ten minutes.
    connection.busy_handler(Some(|attempts: i32| {
        std::thread::sleep(Duration::from_millis(2));
        attempts < 300_000
    }))?;
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32000; PRAGMA page_size = 8192")?;
    Ok(connection)
}

impl Database for Sqlite {
    fn has_tables(&mut self) -> Result<bool, Failure> {
        let sql = "SELECT count(*), count(CASE name WHEN 'rt_format' THEN 1 END) FROM sqlite_schema";
        match self.0.query_row(sql, [], |row| Ok((row.get::<_, i64>(0)?, row.get::<_, i64>(1)?)))? {
            (1.., 0) => Err(Failure::Said("it is a database of something else".to_owned())),
            (_, ours) => Ok(ours > 0),
        }
    }

    fn create(&mut self, schema: &str) -> Result<(), Failure> {
        self.script(&schema.replace(") /* clustered */", ") WITHOUT ROWID"))?;
        self.script(STATISTICS)
    }

    fn begin(&mut self, _: bool) -> Result<(), Failure> {
        // With a write-ahead log, readers do not hold writers up. Turning it on is refused, not queued, when busy.
        let deadline = Instant::now() + Duration::from_secs(60);
        while let Err(error) = self.0.execute_batch("PRAGMA journal_mode = WAL") {
            if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) || Instant::now() > deadline {
                return Err(error.into());
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        self.script("BEGIN IMMEDIATE")
    }

    fn script(&mut self, sql: &str) -> Result<(), Failure> {
        Ok(self.0.execute_batch(sql)?)
    }

    fn each(&mut self, sql: &str, parameters: &[Cell], visit: &mut dyn FnMut(&[Cell]) -> bool) -> Result<(), Failure> {
        let mut statement = self.0.prepare(&sql.replace('$', "?"))?;
        let (width, mut cells) = (statement.column_count(), Vec::new());
        let mut rows = statement.query(params_from_iter(parameters))?;
        while let Some(row) = rows.next()? {
            cells.clear();
            cells.extend((0..width).map(|column| cell(row.get_ref_unwrap(column))));
            if !visit(&cells) {
                break;
            }
        }
        Ok(())
    }

    fn insert(&mut self, table: Table, cells: &[Cell]) -> Result<(), Failure> {
        let (many, few) = cells.split_at(cells.len() - cells.len() % (table.width * ROWS_AT_ONCE));
        for (cells, rows) in [(many, ROWS_AT_ONCE), (few, 1)].into_iter().filter(|(cells, _)| !cells.is_empty()) {
            let row = format!("({})", vec!["?"; table.width].join(","));
            // The transaction is rolled back anyway, and saying so spares each statement a journal of its own.
            let sql = format!("INSERT OR ROLLBACK INTO {} VALUES {}", table.name, vec![row; rows].join(","));
            let mut statement = self.0.prepare(&sql)?;
            for cells in cells.chunks(table.width * rows) {
                statement.execute(params_from_iter(cells))?;
            }
        }
        Ok(())
    }

    fn survey(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    fn ask(&mut self, question: Question) -> Result<Result<Answer, Failure>, Failure> {
        asking::ask(open(&self.1)?, question)
    }
}

fn cell(value: ValueRef<'_>) -> Cell {
    match value {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(number) => Cell::Integer(number),
        ValueRef::Real(number) => Cell::Real(number),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Cell::Text(String::from_utf8_lossy(bytes).into()),
    }
}

impl ToSql for Cell {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        match self {
            Cell::Null => parameter.assign_null(),
            Cell::Integer(number) => parameter.assign_int(*number),
            Cell::Real(number) => parameter.assign_real(*number),
            Cell::Text(text) => parameter.assign_transient_text(text),
        }
    }
}

impl From<rusqlite::Error> for Failure {
    fn from(error: rusqlite::Error) -> Failure {
        match (error.sqlite_error_code(), error) {
            (Some(ErrorCode::OperationInterrupted), _) => Failure::TimedOut,
            (Some(ErrorCode::AuthorizationForStatementDenied), _) | (_, rusqlite::Error::MultipleStatement) => {
                Failure::Said(NO_QUERY.to_owned())
            }
            (_, rusqlite::Error::SqlInputError { msg, .. }) => Failure::Said(msg),
            (_, error) => Failure::Said(error.to_string()),
        }
    }
}
