//! `validations`.

use crate::model::{Question, Validation};
use runthrough_scenario::{Action, Read, Reader, Scenario, Script, Step};
use runthrough_source::yaml::{Entry, Node};

pub(super) fn read(reader: &mut Reader, tree: &Node) -> Read<Vec<Validation>> {
    let mut validations = Vec::new();
    for entry in super::section(reader, tree, "validations")? {
        let validation = validation(reader, &entry);
        validations.extend(reader.noting(validation));
    }
    Ok(validations)
}

fn validation(reader: &mut Reader, entry: &Entry) -> Read<Validation> {
    let keys = ["query", "result", "always", "sometimes", "weight", "description"];
    let node = reader.keyed(&entry.value, "a validation", &keys)?;
    let question = match ["query", "result", "always", "sometimes"].map(|key| node.get(key)) {
        [Some(sql), result, None, None] => {
            result.map_or(Ok(()), |result| reader.written("result", result))?;
            let result = result.map(|result| reader.matcher(result)).transpose()?;
            Question::Query { sql: reader.text(sql)?, result, place: reader.place(sql) }
        }
        [None, None, Some(expected), None] | [None, None, None, Some(expected)] => {
            let step = Step::new(reader.place(expected), Action::Expect(reader.expectations(expected)?));
            let scenario = Scenario::new(entry.key.clone(), reader.at(entry.start), Script::new(vec![step]));
            Question::Expectation { always: node.get("always").is_some(), scenario: Box::new(scenario) }
        }
        _ => {
            let error = reader.error(&node, "a validation has one of `query`, `always` and `sometimes`");
            return Err(error.remedy("give each a validation of its own; `result` goes with `query`"));
        }
    };
    let weight = reader.optional(&node, "weight", Reader::weight)?.unwrap_or(1.0);
    Ok(Validation { name: entry.key.clone(), weight, question })
}
