//! The store on a PostgreSQL server.

use crate::database::{Database, Failure};
use crate::question::{NO_QUERY, Question, ROWS_KEPT};
use crate::{Answer, Cell, Table};
use postgres::config::{Host, SslMode};
use postgres::error::SqlState;
use postgres::fallible_iterator::FallibleIterator;
use postgres::types::{ToSql, Type};
use postgres::{Client, Config, NoTls, Row, SimpleQueryMessage};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use std::error::Error;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;
use tokio_postgres_rustls::MakeRustlsConnect;

/// The key of the advisory lock: "runthru" in ASCII.
const LOCK: i64 = 0x0072_756e_7468_7275;

struct Postgres(Client);

/// The parser's own message may quote a part of the password, and after a bare `@` it takes the rest for the host.
fn config(url: &str) -> Result<Config, Failure> {
    let config: Config = url.parse().map_err(|_| Failure::Said("this is no PostgreSQL URL".to_owned()))?;
    let has_sign = |host: &Host| matches!(host, Host::Tcp(name) if name.contains('@'));
    if config.get_hosts().iter().any(has_sign) || config.get_dbname().is_some_and(|name| name.contains('@')) {
        return Err(Failure::Said("an `@` in the URL's user or password must be written `%40`".to_owned()));
    }
    Ok(config)
}

/// The server and the database, without the user's credentials.
pub(crate) fn label(url: &str) -> String {
    let config = config(url).unwrap_or_default();
    match (config.get_hosts().first(), config.get_dbname()) {
        (Some(Host::Tcp(host)), Some(database)) => format!("postgres://{host}/{database}"),
        _ => "--store".to_owned(),
    }
}

pub(crate) fn connect(url: &str) -> Result<Box<dyn Database>, Failure> {
    let mut config = config(url)?;
    if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
        config.password(password);
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(Duration::from_secs(10));
    }
    let client = match config.connect(tls()?) {
        // As libpq does: `prefer`, the default, goes on in the clear where TLS fails.
        Err(error) if config.get_ssl_mode() == SslMode::Prefer && error.to_string().contains("TLS") => {
            config.connect(NoTls)
        }
        connected => connected,
    };
    Ok(Box::new(Postgres(client?)))
}

#[expect(deprecated, reason = "the provider that rustls prefers takes minutes to build")]
fn tls() -> Result<MakeRustlsConnect, Failure> {
    let mut roots = rustls::RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() };
    if let Some(file) = std::env::var_os("PGSSLROOTCERT") {
        let certificates = CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        roots
            .add_parsable_certificates(certificates.map_err(|error| Failure::Said(format!("PGSSLROOTCERT: {error}")))?);
    }
    let builder = rustls::ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let builder = builder.with_safe_default_protocol_versions().map_err(|error| Failure::Said(error.to_string()))?;
    Ok(MakeRustlsConnect::new(builder.with_root_certificates(roots).with_no_client_auth()))
}

impl Database for Postgres {
    fn has_tables(&mut self) -> Result<bool, Failure> {
        let sql =
            "SELECT EXISTS (SELECT FROM pg_tables WHERE tablename = 'rt_format' AND schemaname = current_schema())";
        Ok(self.0.query_one(sql, &[])?.try_get(0)?)
    }

    fn create(&mut self, schema: &str) -> Result<(), Failure> {
        self.script(schema)
    }

    fn begin(&mut self, exclusive: bool) -> Result<(), Failure> {
        self.script("BEGIN ISOLATION LEVEL READ COMMITTED")?;
        if exclusive { self.script(&format!("SELECT pg_advisory_xact_lock({LOCK})")) } else { Ok(()) }
    }

    fn script(&mut self, sql: &str) -> Result<(), Failure> {
        Ok(self.0.batch_execute(sql)?)
    }

    fn each(&mut self, sql: &str, parameters: &[Cell], visit: &mut dyn FnMut(&[Cell]) -> bool) -> Result<(), Failure> {
        let parameters = parameters.iter().map(|cell| -> Box<dyn ToSql> {
            match cell {
                Cell::Integer(number) => Box::new(*number),
                Cell::Real(number) => Box::new(*number),
                other => Box::new(other.text().map(ToString::to_string)),
            }
        });
        let parameters: Vec<_> = parameters.collect();
        let mut rows = self.0.query_raw(sql, parameters.iter().map(|parameter| &**parameter))?;
        while let Some(row) = rows.next()? {
            let cells: Vec<_> = (0..row.len()).map(|column| cell(&row, column)).collect::<Result<_, _>>()?;
            if !visit(&cells) {
                break;
            }
        }
        Ok(())
    }

    fn insert(&mut self, table: Table, cells: &[Cell]) -> Result<(), Failure> {
        let mut lines = Vec::new();
        for (position, cell) in (1..).zip(cells) {
            match cell {
                Cell::Null => lines.extend(b"\\N"),
                Cell::Integer(number) => write!(lines, "{number}")?,
                Cell::Real(number) => write!(lines, "{number:e}")?,
                Cell::Text(text) => text.bytes().for_each(|byte| match byte {
                    b'\\' => lines.extend(b"\\\\"),
                    b'\t' => lines.extend(b"\\t"),
                    b'\n' => lines.extend(b"\\n"),
                    b'\r' => lines.extend(b"\\r"),
                    _ => lines.push(byte),
                }),
            }
            lines.push(if position % table.width == 0 { b'\n' } else { b'\t' });
        }
        let mut copy = self.0.copy_in(&format!("COPY {} FROM STDIN", table.name))?;
        copy.write_all(&lines)?;
        Ok(copy.finish().map(drop)?)
    }

    fn survey(&mut self) -> Result<(), Failure> {
        self.script("ANALYZE rt_actions, rt_instances, rt_activities, rt_variables, rt_changes, rt_facts")
    }

    fn ask(&mut self, question: Question) -> Result<Result<Answer, Failure>, Failure> {
        for (name, query) in &question.views {
            self.script(&format!("CREATE OR REPLACE TEMP VIEW {name} AS {query}"))?;
        }
        let limit =
            format!("SET LOCAL statement_timeout = {}", question.patience.as_millis().clamp(1, i32::MAX as u128));
        self.script(&format!("BEGIN READ ONLY; {limit}; SET LOCAL cursor_tuple_fraction = 1"))?;
        let answer = self.read(&question.sql, &limit);
        self.script("ROLLBACK").map(|()| answer)
    }
}

impl Postgres {
    /// `limit` is the statement that sets the time limit.
    fn read(&mut self, sql: &str, limit: &str) -> Result<Answer, Failure> {
        // Even in a transaction that only reads, a superuser's functions reach the server's files.
        self.script(
            "SELECT set_config('role', 'pg_read_all_data', true) WHERE current_setting('is_superuser') = 'on'",
        )?;
        // A prepared statement is a single one, and a cursor takes nothing but a query.
        let columns =
            self.0.prepare(sql)?.columns().iter().map(|it| (it.name().to_owned(), it.type_().clone())).collect();
        let (columns, types): (Vec<_>, Vec<_>) = Vec::into_iter(columns).unzip();
        if columns.is_empty() {
            return Err(Failure::Said(NO_QUERY.to_owned()));
        }
        self.0.execute(&format!("DECLARE answer NO SCROLL CURSOR FOR {sql}"), &[])?;
        let mut answer = Answer { columns, rows: Vec::new(), count: 0 };
        // A query can lift the limit for the statements after its own.
        for message in self.0.simple_query(&format!("FETCH {ROWS_KEPT} FROM answer; {limit}; MOVE ALL IN answer"))? {
            match message {
                SimpleQueryMessage::Row(row) => {
                    answer.rows.push(types.iter().enumerate().map(|(at, kind)| parsed(row.get(at), kind)).collect());
                }
                SimpleQueryMessage::CommandComplete(rows) => answer.count += rows,
                _ => {}
            }
        }
        Ok(answer)
    }
}

/// The store's own queries give only these types.
fn cell(row: &Row, column: usize) -> Result<Cell, postgres::Error> {
    Ok(match *row.columns()[column].type_() {
        Type::INT8 => row.try_get::<_, Option<i64>>(column)?.into(),
        Type::INT4 => row.try_get::<_, Option<i32>>(column)?.map(i64::from).into(),
        Type::FLOAT8 => row.try_get::<_, Option<f64>>(column)?.into(),
        _ => row.try_get::<_, Option<&str>>(column)?.into(),
    })
}

/// A value of any type as SQLite would give it: true is 1.
fn parsed(text: Option<&str>, kind: &Type) -> Cell {
    match (text, kind) {
        (Some(text), &Type::BOOL) => Cell::Integer((text == "t").into()),
        (Some(text), &Type::INT2 | &Type::INT4 | &Type::INT8 | &Type::FLOAT4 | &Type::FLOAT8 | &Type::NUMERIC) => {
            text.parse().map_or_else(|_| text.parse::<f64>().ok().into(), Cell::Integer)
        }
        _ => text.into(),
    }
}

impl From<postgres::Error> for Failure {
    fn from(error: postgres::Error) -> Failure {
        match (error.as_db_error(), error.source()) {
            (Some(error), _) if *error.code() == SqlState::QUERY_CANCELED => Failure::TimedOut,
            (Some(error), _) => Failure::Said(error.message().to_owned()),
            (None, Some(cause)) => Failure::Said(format!("{error}: {cause}")),
            (None, None) => Failure::Said(error.to_string()),
        }
    }
}
