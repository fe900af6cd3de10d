//! Judging a query's answer.

use crate::notation::to_name;
use runthrough_core::{Matcher, Time, Value};
use runthrough_scenario::counted;
use runthrough_store::{Answer, Cell, Finding, Status};
use serde_json::{Value as Json, json};

pub(super) fn judge(answer: &Answer, result: Option<&Matcher>, clock: Time, blank: Finding) -> Finding {
    let rows = counted(answer.count as usize, "row");
    let Some(matcher) = result else {
        let value = Some(answer.count.to_string().into());
        if answer.count == 0 {
            return Finding { status: Status::Passed, value, ..blank };
        }
        let shown = answer.rows.iter().map(|row| row.iter().map(|cell| Json::from(&value_in(cell))).collect::<Json>());
        let sample = Some(to_name(&json!({"columns": answer.columns, "rows": shown.collect::<Json>()})));
        return Finding {
            status: Status::Failed,
            value,
            message: Some(format!("found {rows}").into()),
            sample,
            ..blank
        };
    };
    if answer.count > 1 || answer.columns.len() != 1 {
        let columns = counted(answer.columns.len(), "column");
        return Finding {
            message: Some(format!("`result` needs one value, but the query gave {rows} of {columns}").into()),
            ..blank
        };
    }
    let cell = answer.rows.first().map_or(&Cell::Null, |row| &row[0]);
    let value = match (matcher, cell) {
        // SQLite has no other truth values.
        (Matcher::Equal(Value::Bool(_)), Cell::Integer(truth @ 0..=1)) => Value::Bool(*truth == 1),
        _ => value_in(cell),
    };
    let holds = !value.is_null() && matcher.matches(Some(&value), clock);
    Finding {
        status: if holds { Status::Passed } else { Status::Failed },
        value: (!value.is_null()).then(|| cell.to_string().into()),
        message: (!holds).then(|| format!("expected {matcher}, but it is {value}").into()),
        ..blank
    }
}

fn value_in(cell: &Cell) -> Value {
    match cell {
        Cell::Null => Value::Null,
        Cell::Integer(number) => Value::integer(*number),
        Cell::Real(number) => Value::Double(*number),
        Cell::Text(text) => Value::Text(text.clone()),
    }
}
