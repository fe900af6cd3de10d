//! The kit's values: XML Schema's simple types, components and lists.

use super::Reader;
use runthrough_core::{Decimal, Temporal, Value, Vars};
use runthrough_source::Diagnostic;
use runthrough_source::xml::{self, Node, SCHEMA_INSTANCE};
use std::sync::Arc;

fn is_nil(node: Node<'_, '_>) -> bool {
    matches!(node.attribute((SCHEMA_INSTANCE, "nil")), Some("true" | "1"))
}

fn number(text: &str) -> Option<Value> {
    let decimal =
        || text.parse::<Decimal>().ok().filter(Decimal::is_finite).map(|number| Value::Decimal(Arc::new(number)));
    // More digits than a decimal holds are far more than are compared.
    let double = || text.parse::<f64>().ok().map(Value::Double);
    text.parse().ok().map(Value::integer).or_else(decimal).or_else(double)
}

/// XML Schema's durations may spell out both kinds, as in `P0Y0M1DT0H`; FEEL takes the one that is not zero.
fn full_duration(text: &str) -> Option<Temporal> {
    let (months, rest) = text.split_at(text.split('T').next()?.rfind(['Y', 'M'])? + 1);
    let sign = if text.starts_with('-') { "-" } else { "" };
    match (months.parse().ok()?, format!("{sign}P{rest}").parse().ok()?) {
        (Temporal::Months(0), one) | (one, Temporal::Duration(0)) => Some(one),
        _ => None,
    }
}

impl Reader<'_> {
    /// The content of an `inputNode`, `expected`, `component` or `item`.
    pub(super) fn value(&self, node: Node<'_, '_>) -> Result<Value, Diagnostic> {
        self.only(node, &["value", "component", "list"])?;
        let parts = ["value", "list"].into_iter().flat_map(|tag| xml::children(node, tag)).filter(|it| !is_nil(*it));
        if let Some(second) = parts.chain(xml::child(node, "component")).nth(1) {
            let error = self.place(second).error(format!("this `{}` has a value already", node.tag_name().name()));
            return Err(error.remedy("give one `value`, one `list`, or components"));
        }
        match (xml::child(node, "value"), xml::child(node, "list")) {
            _ if is_nil(node) => Ok(Value::Null),
            (Some(inner), _) | (_, Some(inner)) if is_nil(inner) => Ok(Value::Null),
            (Some(simple), _) => self.simple(simple),
            (_, Some(list)) => {
                self.only(list, &["item"])?;
                xml::children(list, "item").map(|item| self.value(item)).collect::<Result<Vec<_>, _>>().map(Value::from)
            }
            _ if !xml::text(node).trim().is_empty() => Err(self
                .place(node)
                .error("this text stands outside a `value`")
                .remedy("wrap it in <value xsi:type=\"...\">")),
            _ if xml::child(node, "component").is_none() => Ok(Value::Null),
            _ => {
                let entry = |component| Ok((self.name(component, "name")?, self.value(component)?));
                xml::children(node, "component").map(entry).collect::<Result<Vars, _>>().map(Value::from)
            }
        }
    }

    fn simple(&self, node: Node<'_, '_>) -> Result<Value, Diagnostic> {
        let content = xml::text(node);
        let text = content.trim();
        let kind = node.attribute((SCHEMA_INSTANCE, "type")).map(|kind| kind.rsplit(':').next().unwrap_or(kind));
        let value = match kind {
            Some("string") => Some(content.as_str().into()),
            Some("boolean") => {
                ["false", "true", "0", "1"].iter().position(|word| *word == text).map(|at| Value::Bool(at % 2 == 1))
            }
            Some("decimal" | "double" | "float" | "integer" | "int" | "long" | "short") => number(text),
            Some("date" | "time" | "dateTime" | "duration" | "dayTimeDuration" | "yearMonthDuration") => {
                text.parse().ok().or_else(|| full_duration(text)).map(|temporal| Value::Temporal(Arc::new(temporal)))
            }
            Some(_) => None,
            None => {
                let number = number(text).filter(|_| text.ends_with(|letter: char| letter.is_ascii_digit()));
                Some(text.parse().ok().map(Value::Bool).or(number).unwrap_or_else(|| content.as_str().into()))
            }
        };
        value.ok_or_else(|| {
            let error = self.place(node).error(format!("cannot read `{text}` as {}", kind.unwrap_or("a value")));
            error.remedy("use XML Schema's spelling of a string, boolean, decimal, date, time, dateTime or duration")
        })
    }
}
