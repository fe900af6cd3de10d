//! Whether a value passes unary tests.

use super::Machine;
use crate::ast::{INPUT, Test, Tests};
use crate::compare::{compare, equal, same};
use crate::range::{Range, within};
use runthrough_core::{Name, Value};
use runthrough_java::Thrown;

impl Machine<'_> {
    /// Tests that give null are not satisfied, with or without `not`.
    #[inline]
    pub fn satisfies(&mut self, tests: &Tests, input: &Value) -> Result<bool, Thrown> {
        Ok(match tests {
            Tests::Any => true,
            Tests::OneOf(tests) => self.any_test(tests, input)? == Some(true),
            Tests::NoneOf(tests) => self.any_test(tests, input)? == Some(false),
        })
    }

    #[inline]
    pub(super) fn any_test(&mut self, tests: &[Test], input: &Value) -> Result<Option<bool>, Thrown> {
        let mut result = Some(false);
        for test in tests {
            match self.test(test, input)? {
                Some(true) => return Ok(Some(true)),
                Some(false) => {}
                None => result = None,
            }
        }
        Ok(result)
    }

    #[inline]
    pub fn test(&mut self, test: &Test, input: &Value) -> Result<Option<bool>, Thrown> {
        let flavour = self.flavour;
        Ok(match test {
            Test::Compare(comparison, endpoint) => compare(*comparison, input, &*self.operand(endpoint)?, flavour),
            Test::Within(interval) => {
                let (start, end) = (self.operand(&interval.start)?, self.operand(&interval.end)?);
                within(input, (&start, interval.start_included), (&end, interval.end_included), flavour)
            }
            Test::Value(value) => match &*self.operand(value)? {
                list @ Value::List(items) => {
                    self.spend_on_value(list)?;
                    let holds = |item: &Value| match item.as_object::<Range>() {
                        Some(range) => range.includes(input, flavour) == Some(true),
                        None => same(input, item, flavour),
                    };
                    Some(items.iter().any(holds) || same(input, list, flavour))
                }
                // Camunda takes any truth value for the test's verdict.
                Value::Bool(truth) if flavour.is_camunda() => Some(*truth || input.as_bool() == Some(false)),
                value @ Value::Object(_) if let Some(range) = value.as_object::<Range>() => {
                    range.includes(input, flavour)
                }
                value => equal(input, value, flavour),
            },
            Test::Condition(condition) => self.scoped(|machine| {
                machine.bind(Name::new_static(INPUT), input.clone());
                machine.evaluate(condition).map(|verdict| verdict.as_bool())
            })?,
        })
    }
}
