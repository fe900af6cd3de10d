//! The variables and functions that Flowable's cells see.

use super::functions;
use crate::table::Table;
use runthrough_core::{Dialect, Lent, Time, Value, Vars};
use runthrough_java::{BigDecimal, BigInt, Context, Thrown, Val};

pub(crate) struct Stack<'a> {
    /// The caller's variables that have been read, and the outputs so far.
    pub variables: &'a mut Vars,
    pub context: &'a mut dyn Context,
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

impl Stack<'_> {
    /// A missing boolean input is false, and each output starts with a value of its type.
    pub fn prepare(&mut self, table: &Table) -> Result<(), Thrown> {
        for input in table.inputs.iter().filter(|input| input.declared.text == "boolean") {
            if self.lookup(&input.expression.text)?.is_none() {
                self.variables.insert(input.expression.text.clone(), false.into());
            }
        }
        for output in &table.outputs {
            if self.lookup(&output.name)?.is_none_or(|value| value.is_null()) {
                let start = match output.declared.text.as_str() {
                    "number" => Value::Double(0.0),
                    "date" => self.now().into(),
                    _ => "".into(),
                };
                self.variables.insert(output.name.clone(), start);
            }
        }
        *self.variables = self.variables.iter().map(|(name, value)| (name.clone(), widened(value.clone()))).collect();
        Ok(())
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
        if let Some(value) = self.variables.get(name) {
            return Ok(Some(value.clone()));
        }
        let value = self.context.lookup(name)?.map(widened);
        self.variables.extend(value.clone().map(|value| (name, value)));
        Ok(value)
    }

    fn store(&mut self, name: &str, value: Value) -> Result<(), Thrown> {
        self.variables.insert(name.into(), value);
        Ok(())
    }

    fn invoke(&mut self, target: Lent, method: &str, args: &[Value]) -> Result<Value, Thrown> {
        self.context.invoke(target, method, args)
    }

    fn mocked(&mut self, key: &str, args: &[Value], used: bool) -> Result<Option<Value>, Thrown> {
        if !functions::is_function(key) {
            return self.context.mocked(key, args, used);
        }
        functions::call(key, args, self.now()).map(Some).ok_or_else(|| {
            Thrown::Exception(format!("Error invoking function '{key}' with {}", Value::list(args.iter().cloned())))
        })
    }
}
