//! The variables and functions that Flowable's cells see.

use super::functions;
use crate::table::Table;
use runthrough_core::{Dialect, Lent, Time, Value, Vars};
use runthrough_java::{BigDecimal, BigInt, Context, Thrown, Val};

pub(crate) struct Stack<'a> {
    table: &'a Table,
    /// What earlier tables of the same service have left; it hides the caller's variables.
    shared: &'a mut Vars,
    /// The variables that JUEL has read, and this table's outputs so far.
    own: Vars,
    is_prepared: bool,
    context: &'a mut dyn Context,
}

/// Flowable turns whole numbers into `BigInteger`, and doubles into `BigDecimal`.
pub(super) fn widened(value: Value) -> Value {
    match value {
        Value::Int(number) => Val::from(BigInt::from(number)).freeze(),
        Value::Long(number) => Val::from(BigInt::from(number)).freeze(),
        Value::Double(number) => BigDecimal::exactly(number).map_or(value, |exact| Val::from(exact).freeze()),
        other => other,
    }
}

pub(super) fn is_big_integer(value: &Value) -> bool {
    matches!(value, Value::Object(object) if object.type_name() == "java.math.BigInteger")
}

impl<'a> Stack<'a> {
    pub fn new(table: &'a Table, shared: &'a mut Vars, context: &'a mut dyn Context) -> Stack<'a> {
        Stack { table, shared, own: Vars::new(), is_prepared: false, context }
    }

    /// A variable as it was given.
    pub fn given(&mut self, name: &str) -> Result<Option<Value>, Thrown> {
        self.shared.get(name).cloned().map_or_else(|| self.context.lookup(name), |value| Ok(Some(value)))
    }

    /// A missing boolean input is false, and each output starts with a value of its type.
    pub fn prepare(&mut self) -> Result<(), Thrown> {
        if std::mem::replace(&mut self.is_prepared, true) {
            return Ok(());
        }
        for input in self.table.inputs.iter().filter(|input| input.declared.text == "boolean") {
            if self.given(&input.expression.text)?.is_none() {
                self.shared.insert(input.expression.text.clone(), false.into());
            }
        }
        for output in &self.table.outputs {
            if self.given(&output.name)?.is_none_or(|value| value.is_null()) {
                let start = match output.declared.text.as_str() {
                    "number" => Value::Double(0.0),
                    "date" => self.now().into(),
                    _ => "".into(),
                };
                self.shared.insert(output.name.clone(), start);
            }
        }
        Ok(())
    }

    /// Leaves a row's outputs for the service's later tables.
    pub fn share(&mut self, row: &Vars) {
        self.shared.merge(row);
    }
}

impl Context for Stack<'_> {
    fn dialect(&self) -> Dialect {
        Dialect::Flowable
    }

    fn now(&self) -> Time {
        self.context.now()
    }

    fn random(&mut self) -> u64 {
        self.context.random()
    }

    fn lookup(&mut self, name: &str) -> Result<Option<Value>, Thrown> {
        if let Some(value) = self.own.get(name) {
            return Ok(Some(value.clone()));
        }
        self.prepare()?;
        let value = self.given(name)?.filter(|value| !matches!(value, Value::Lent(_))).map(widened);
        self.own.extend(value.clone().map(|value| (name, value)));
        Ok(value)
    }

    fn store(&mut self, name: &str, value: Value) -> Result<(), Thrown> {
        self.own.insert(name.into(), value);
        Ok(())
    }

    fn invoke(&mut self, target: Lent, method: &str, args: &[Value]) -> Result<Value, Thrown> {
        self.context.invoke(target, method, args)
    }

    fn mocked(&mut self, key: &str, args: &[Value], used: bool) -> Result<Option<Value>, Thrown> {
        if !functions::is_function(key) {
            let mocked = self.context.mocked(key, args, used)?;
            // A column's input is a variable and no bean, even where it is missing.
            let name = key.split('.').next().unwrap_or(key);
            let is_input = self.table.inputs.iter().any(|input| input.expression.text == name);
            if mocked.is_none() && is_input && self.given(name)?.is_none() {
                return Err(Thrown::Exception(format!(
                    "Unknown property used in expression: Cannot resolve identifier '{name}'"
                )));
            }
            return Ok(mocked);
        }
        functions::call(key, args, self.now()).map(Some).ok_or_else(|| {
            Thrown::Exception(format!("Error invoking function '{key}' with {}", Value::list(args.iter().cloned())))
        })
    }
}
