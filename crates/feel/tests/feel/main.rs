//! FEEL through its public interface.

mod camunda;
mod functions;
mod language;
mod limits;
mod properties;

use runthrough_core::Value;
use runthrough_feel::{Expression, Flavour, literal};
use runthrough_java::{Thrown, Variables};

fn evaluate_with(flavour: Flavour, text: &str, variables: &[(&str, Value)]) -> Result<Value, Thrown> {
    let expression = Expression::parse_as(text, flavour).unwrap_or_else(|error| panic!("{text}: {error}"));
    expression.evaluate(&mut Variables(variables.iter().cloned().collect()))
}

/// Each line is `expression => result`, with the result as FEEL spells it.
#[track_caller]
fn gives(flavour: Flavour, lines: &str) {
    for line in lines.lines().filter(|line| !line.trim().is_empty()) {
        let (text, expected) = line.trim().rsplit_once(" => ").unwrap();
        assert_eq!(literal(&evaluate_with(flavour, text, &[]).unwrap()), expected, "{text}");
    }
}
