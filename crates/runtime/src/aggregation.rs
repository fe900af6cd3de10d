//! Flowable's variable aggregation: a JSON array with an object from each instance of a loop or a
//! repeating plan item.

use crate::{Context, Expr, Reading, Step, attribute, is_set};
use runthrough_core::{Name, Value, Vars};
use runthrough_source::xml::{self, Node};

#[derive(Debug)]
pub struct Aggregation {
    pub target: Expr,
    pub is_transient: bool,
    /// Whether the variable exists from the start, and also shows what the active instances would give.
    pub has_overview: bool,
    /// Each member's name and where its value comes from.
    members: Vec<(Expr, Member)>,
}

#[derive(Debug)]
enum Member {
    Variable(Name),
    Expression(Expr),
}

impl Aggregation {
    pub fn read_all(reading: &mut Reading<'_>, element: Node<'_, '_>) -> Vec<Aggregation> {
        let elements = reading.extensions(element, "variableAggregation");
        elements.into_iter().map(|it| Aggregation::read(reading, it)).collect()
    }

    fn read(reading: &mut Reading<'_>, element: Node<'_, '_>) -> Aggregation {
        let target = match attribute(element, "class").or(attribute(element, "delegateExpression")) {
            Some(code) => {
                let problem = format!("the variable aggregator `{code}` is Java code");
                reading.unsupported(element, problem, "run this scenario on a live engine")
            }
            None => reading.target(element).unwrap_or_else(|| Expr::constant("")),
        };
        let members = xml::children(element, "variable").filter_map(|member| {
            let variable = attribute(member, "source");
            let source = match variable {
                Some(name) => Member::Variable(name.into()),
                None => Member::Expression(reading.plain_expression(member, "sourceExpression")?),
            };
            Some((reading.target(member).or(variable.map(Expr::constant))?, source))
        });
        let is_transient = is_set(element, "storeAsTransientVariable");
        let has_overview = is_set(element, "createOverviewVariable") && !is_transient;
        Aggregation { target, is_transient, has_overview, members: members.collect() }
    }

    /// The object of the instance that sees these variables. One that is not set makes no member.
    pub fn share(&self, visible: &Vars, context: &mut dyn Context) -> Step<Value> {
        let mut members = Vars::new();
        for (name, source) in &self.members {
            let value = match source {
                Member::Variable(name) => visible.get(name).cloned(),
                Member::Expression(expression) => Some(expression.evaluate(context)?),
            };
            let value = value.map(|value| match value {
                Value::Date(time) => time.to_string().into(),
                other => other.plain().clone(),
            });
            members.extend(name.text(context)?.zip(value));
        }
        Ok(members.into())
    }
}
