//! A context without an engine behind it.

use crate::{Context, Thrown};
use runthrough_core::{Dialect, Lent, Time, Value, Vars};

/// Nothing is mocked, and the clock stands at its start.
#[derive(Debug, Clone, Default)]
pub struct Variables(pub Vars);

impl Context for Variables {
    fn dialect(&self) -> Dialect {
        Dialect::default()
    }

    fn now(&self) -> Time {
        Time::START
    }

    fn random(&mut self) -> u64 {
        0
    }

    fn lookup(&mut self, name: &str) -> Result<Option<Value>, Thrown> {
        Ok(self.0.get(name).cloned())
    }

    fn store(&mut self, name: &str, value: Value) -> Result<(), Thrown> {
        self.0.insert(name.into(), value);
        Ok(())
    }

    fn invoke(&mut self, _: Lent, _: &str, _: &[Value]) -> Result<Value, Thrown> {
        Ok(Value::Null)
    }

    fn mocked(&mut self, _: &str, _: &[Value], _: bool) -> Result<Option<Value>, Thrown> {
        Ok(None)
    }
}
