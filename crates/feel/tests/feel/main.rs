//! FEEL through its public interface.

mod camunda;
mod functions;
mod language;
mod limits;
mod properties;

use runthrough_core::{Dialect, Lent, Time, Value, Vars};
use runthrough_feel::{Expression, Flavour, literal};
use runthrough_java::{Context, Thrown};

#[derive(Default)]
struct Given(Vars);

impl Context for Given {
    fn dialect(&self) -> Dialect {
        Dialect::Camunda8
    }

    fn now(&self) -> Time {
        Time::START
    }

    fn random(&mut self) -> u64 {
        7
    }

    fn lookup(&mut self, name: &str) -> Result<Option<Value>, Thrown> {
        Ok(self.0.get(name).cloned())
    }

    fn store(&mut self, _: &str, _: Value) -> Result<(), Thrown> {
        unreachable!("FEEL sets no variable")
    }

    fn invoke(&mut self, _: Lent, _: &str, _: &[Value]) -> Result<Value, Thrown> {
        unreachable!("FEEL calls no method")
    }

    fn mocked(&mut self, key: &str, args: &[Value], _: bool) -> Result<Option<Value>, Thrown> {
        Ok((key == "echo").then(|| args[0].clone()))
    }
}

fn evaluate_with(flavour: Flavour, text: &str, variables: &[(&str, Value)]) -> Result<Value, Thrown> {
    let expression = Expression::parse_as(text, flavour).unwrap_or_else(|error| panic!("{text}: {error}"));
    expression.evaluate(&mut Given(variables.iter().cloned().collect()))
}

/// Each line is `expression => result`, with the result as FEEL spells it.
#[track_caller]
fn gives(flavour: Flavour, lines: &str) {
    for line in lines.lines().filter(|line| !line.trim().is_empty()) {
        let (text, expected) = line.trim().rsplit_once(" => ").unwrap();
        assert_eq!(literal(&evaluate_with(flavour, text, &[]).unwrap()), expected, "{text}");
    }
}
