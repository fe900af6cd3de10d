//! A user's query on SQLite: on a connection that can only read, and with what standard SQL expects.

use super::cell;
use crate::Answer;
use crate::database::Failure;
use crate::question::{NO_QUERY, Question, ROWS_KEPT};
use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rusqlite::functions::FunctionFlags;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use std::cmp::Ordering;
use std::time::Instant;

/// A name, the number of arguments, and the function of these.
type Function = (&'static str, i32, fn(f64, f64) -> f64);

/// The bundled SQLite is built without them.
const MATHEMATICS: [Function; 8] = [
    ("floor", 1, |x, _| x.floor()),
    ("ceil", 1, |x, _| x.ceil()),
    ("ceiling", 1, |x, _| x.ceil()),
    ("sqrt", 1, |x, _| x.sqrt()),
    ("exp", 1, |x, _| x.exp()),
    ("ln", 1, |x, _| x.ln()),
    ("power", 2, f64::powf),
    ("mod", 2, |x, y| x % y),
];

pub(super) fn ask(mut connection: Connection, question: Question) -> Result<Result<Answer, Failure>, Failure> {
    let Question { views, sql, patience } = question;
    // A misspelt "column" would be taken for a text, and its validation would pass.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    connection.create_collation("figures", by_figures)?;
    for (name, arguments, function) in MATHEMATICS {
        connection.create_scalar_function(name, arguments, FunctionFlags::SQLITE_DETERMINISTIC, move |call| {
            let (first, last) = (call.get::<Option<f64>>(0)?, call.get::<Option<f64>>(call.len() - 1)?);
            Ok(first.zip(last).map(|(first, last)| function(first, last)))
        })?;
    }
    for (name, query) in views {
        let query = query.replace("/* figures */", "COLLATE figures");
        connection.execute_batch(&format!("CREATE TEMP VIEW {name} AS {query}"))?;
    }
    let deadline = Instant::now() + patience;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, 64 << 20)?;
    connection.progress_handler(100, Some(move || Instant::now() > deadline))?;
    connection.authorizer(Some(only_reading))?;
    // Nothing can stop a single long call, such as a search in a huge text, so its thread is left behind.
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::Builder::new().stack_size(64 << 20).spawn(move || {
        let answer = read(&connection, &sql);
        drop(connection);
        _ = sender.send(answer);
    })?;
    Ok(receiver.recv_timeout(patience).unwrap_or(Err(Failure::TimedOut)))
}

fn read(connection: &Connection, sql: &str) -> Result<Answer, Failure> {
    let mut statement = connection.prepare(sql)?;
    if statement.column_count() == 0 || !statement.readonly() {
        return Err(Failure::Said(NO_QUERY.to_owned()));
    }
    let columns = statement.column_names().map(String::from).collect();
    let mut answer = Answer { columns, rows: Vec::new(), count: 0 };
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        answer.count += 1;
        if answer.rows.len() < ROWS_KEPT {
            answer.rows.push((0..answer.columns.len()).map(|column| cell(row.get_ref_unwrap(column))).collect());
        }
    }
    Ok(answer)
}

fn only_reading(context: AuthContext<'_>) -> Authorization {
    match context.action {
        AuthAction::Function { function_name: "load_extension" | "fts3_tokenizer" } => Authorization::Deny,
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Recursive | AuthAction::Function { .. } => {
            Authorization::Allow
        }
        _ => Authorization::Deny,
    }
}

/// SQLite compares a number with a column of texts as a text, and would find 10 less than 9.
fn by_figures(one: &str, other: &str) -> Ordering {
    match (one.parse::<f64>(), other.parse::<f64>()) {
        (Ok(one), Ok(other)) => one.total_cmp(&other),
        (first, second) => (first.is_err(), one).cmp(&(second.is_err(), other)),
    }
}
