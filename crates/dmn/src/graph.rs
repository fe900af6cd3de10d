//! Evaluates a requirements graph as the standard does, and Camunda 8 with it: each element sees
//! the values of those that it requires, under their names.

use crate::Decisions;
use crate::decided::{Answer, Decided};
use crate::model::{Element, Kind, Logic, Service, Vendor};
use runthrough_core::{Name, Temporal, Value, Vars, What, Zone};
use runthrough_feel::ast::Expr;
use runthrough_feel::{Definition, Host, Machine, Number, Type, export, literal};
use runthrough_java::Thrown;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The values of elements so far, by their indexes.
type Values = FxHashMap<usize, Value>;

impl Host for Decisions {
    fn run(&self, index: u32, machine: &mut Machine<'_>) -> Result<Value, Thrown> {
        match &self.logic[index as usize] {
            Logic::Table(table) => Ok(table.evaluate(machine)?.unwrap_or_else(|| table.nothing())),
            Logic::Cell(cell) => cell.evaluate(machine),
            Logic::Service(element) => match &self.elements[*element].kind {
                Kind::Service(_, service) => self.serve(service, machine),
                _ => Ok(Value::Null),
            },
        }
    }

    fn definition(&self, index: u32) -> Option<&Definition> {
        self.definitions.get(index as usize)
    }
}

pub(crate) fn decide<'a>(
    decisions: &'a Decisions,
    index: usize,
    machine: &mut Machine<'_>,
) -> Result<Decided<'a>, Thrown> {
    let element = &decisions.elements[index];
    let mut values = Values::default();
    if !element.requirements.is_empty() {
        let required: Vec<usize> = element.requirements.iter().map(|required| required.element).collect();
        decisions.evaluate_all(&required, &mut values, machine)?;
    }
    decisions.bind_requirements(element, &values, machine);
    let (value, is_empty) = match (&element.kind, decisions.table_of(index)) {
        (_, Some(table)) => match table.evaluate(machine)? {
            Some(value) => (checked(element, value, machine)?, false),
            None => (table.nothing(), true),
        },
        (Kind::Knowledge(Expr::Function(lambda)) | Kind::Service(Expr::Function(lambda), _), _) => {
            let function = value_of(element, machine)?;
            let arguments = lambda.parameters.iter().map(|(name, wanted)| given(name, wanted, machine));
            let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
            (machine.apply(&function, &arguments, &[])?, false)
        }
        _ => (value_of(element, machine)?, false),
    };
    let is_list = is_empty && decisions.table_of(index).is_some_and(|table| table.policy.is_multiple());
    Ok(Decided { element, answer: Answer::Value { value: export(value, machine.flavour), is_empty, is_list } })
}

impl Decisions {
    fn evaluate_all(&self, roots: &[usize], values: &mut Values, machine: &mut Machine<'_>) -> Result<(), Thrown> {
        for index in self.in_order(roots, |element| values.contains_key(&element)) {
            let element = &self.elements[index];
            let value = machine.isolated(|machine| {
                self.bind_requirements(element, values, machine);
                value_of(element, machine)
            })?;
            if machine.explain && matches!(element.kind, Kind::Decision(_)) {
                (machine.trace)(What::Note(
                    None,
                    format!("the required decision {} gave {}", element.variable, literal(&value)),
                ));
            }
            values.insert(index, value);
        }
        Ok(())
    }

    fn bind_requirements(&self, element: &Element, values: &Values, machine: &mut Machine<'_>) {
        for required in &element.requirements {
            let (name, Some(value)) = (&self.elements[required.element].variable, values.get(&required.element)) else {
                continue;
            };
            let Some(prefix) = &required.prefix else {
                machine.bind(name.clone(), value.clone());
                continue;
            };
            let mut import = machine.local(prefix).and_then(Value::as_map).cloned().unwrap_or_default();
            import.insert(name.clone(), value.clone());
            machine.bind(prefix.clone(), import.into());
        }
    }

    /// The body of a service, whose arguments are bound.
    fn serve(&self, service: &Service, machine: &mut Machine<'_>) -> Result<Value, Thrown> {
        let argument = |input: &usize| (*input, machine.local(&self.elements[*input].variable).cloned().into());
        let mut values: Values = service.inputs.iter().map(argument).collect();
        self.evaluate_all(&service.outputs, &mut values, machine)?;
        let mut results =
            service.outputs.iter().map(|output| (self.elements[*output].variable.clone(), values[output].clone()));
        Ok(if service.outputs.len() == 1 {
            results.next().map(|(_, value)| value).into()
        } else {
            Value::map(results.collect())
        })
    }
}

/// With its requirements bound.
fn value_of(element: &Element, machine: &mut Machine<'_>) -> Result<Value, Thrown> {
    match &element.kind {
        Kind::Given => {
            let name = match &element.qualified {
                Some(qualified) if machine.context.lookup(qualified)?.is_some() => qualified,
                _ => &element.variable,
            };
            let value = given(name, &element.declared.feel, machine)?;
            machine.convert(value, &element.declared.feel)
        }
        Kind::Decision(logic) => machine.evaluate(logic).and_then(|value| checked(element, value, machine)),
        Kind::Knowledge(function) | Kind::Service(function, _) => machine.evaluate_as(&element.variable, function),
    }
}

/// A decision's value must have its type: else the standard gives null, and Camunda 8 fails.
fn checked(element: &Element, value: Value, machine: &mut Machine<'_>) -> Result<Value, Thrown> {
    if element.vendor == Vendor::Standard {
        return machine.convert(value, &element.declared.feel);
    }
    let wanted = element.declared.text.trim_start_matches("feel:");
    let fits = match (wanted, &value) {
        (_, Value::Null) => true,
        ("string", _) => value.as_str().is_some(),
        ("number", _) => Number::of(&value).is_some(),
        ("boolean", _) => value.as_bool().is_some(),
        ("date" | "time" | "dateTime" | "dayTimeDuration" | "yearMonthDuration", _) => {
            matches!(&value, Value::Temporal(temporal) if Some(Type::of_temporal(temporal)) == Type::named(wanted))
        }
        _ => true,
    };
    if fits {
        Ok(value)
    } else {
        Err(Thrown::Exception(format!("expected '{wanted}' but found '{}'", literal(&value))))
    }
}

/// The caller's value for a name.
fn given(name: &Name, wanted: &Type, machine: &mut Machine<'_>) -> Result<Value, Thrown> {
    match machine.context.lookup(name)? {
        Some(value) => Ok(adapted(value.plain(), wanted, machine).unwrap_or(value)),
        None => machine.null_because(|| format!("the input `{name}` is not given")),
    }
}

/// A suite spells temporals as text or as `$date`, and leaves out entries that are null. `None` if nothing changes.
fn adapted(value: &Value, wanted: &Type, machine: &Machine<'_>) -> Option<Value> {
    let temporal = match (value, machine.resolve(wanted)) {
        (Value::Text(text), Type::Date | Type::Time | Type::DateTime | Type::Months | Type::Duration) => {
            text.parse().ok()?
        }
        (Value::Date(time), Type::Date) => match Temporal::of(*time, &Zone::UTC)? {
            Temporal::DateTime(day, 0, _) => Temporal::Date(day),
            _ => return None,
        },
        (Value::List(items), Type::List(wanted)) => {
            let changed: Vec<Option<Value>> = items.iter().map(|item| adapted(item, wanted, machine)).collect();
            let is_changed = changed.iter().any(Option::is_some);
            return is_changed.then(|| {
                Value::list(changed.into_iter().zip(items.iter()).map(|(new, old)| new.unwrap_or(old.clone())))
            });
        }
        (Value::Map(entries), Type::Context(components)) => {
            let mut copy: Option<Vars> = None;
            for (name, wanted) in components {
                if let Some(changed) =
                    entries.get(name).map_or(Some(Value::Null), |entry| adapted(entry, wanted, machine))
                {
                    copy.get_or_insert_with(|| (**entries).clone()).insert(name.clone(), changed);
                }
            }
            return copy.map(Value::map);
        }
        _ => return None,
    };
    Some(Value::Temporal(Arc::new(temporal)))
}
