//! Expressions over fetched variables, since no engine evaluates one over REST.

use runthrough_core::{Dialect, Fault, FaultKind, Lent, Name, Time, Value, Vars};
use runthrough_runtime::{Context, Expr, Step, Thrown, to_text, unknown_method};

pub struct Fetched {
    pub vars: Vars,
    pub business_key: Option<Name>,
    pub dialect: Dialect,
    pub now: Time,
}

impl Fetched {
    pub fn evaluate(&mut self, expression: &str) -> Step<Value> {
        Expr::of_suite(expression, self.dialect)?.evaluate(self)
    }
}

pub fn fault_of(thrown: Thrown) -> Fault {
    match thrown {
        Thrown::Fault(fault) => *fault,
        Thrown::Exception(reason) => Fault::new(FaultKind::Misuse, reason).remedy("mend the expression"),
        Thrown::BpmnError { code, .. } => Fault::new(FaultKind::Misuse, format!("it threw the error `{code}`")),
    }
}

impl Context for Fetched {
    fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn now(&self) -> Time {
        self.now
    }

    fn random(&mut self) -> u64 {
        std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ())
    }

    fn lookup(&mut self, name: &str) -> Step<Option<Value>> {
        Ok(self.vars.get(name).cloned().or((name == "execution").then_some(Value::Lent(Lent { kind: 0, id: 0 }))))
    }

    fn store(&mut self, name: &str, value: Value) -> Step {
        self.vars.insert(name.into(), value);
        Ok(())
    }

    fn invoke(&mut self, _: Lent, method: &str, args: &[Value]) -> Step<Value> {
        match (method, args) {
            ("getVariable", [name]) => Ok(self.vars.get(&to_text(name)).cloned().unwrap_or_default()),
            ("hasVariable", [name]) => Ok(self.vars.contains(&to_text(name)).into()),
            ("getVariables", []) => Ok(self.vars.clone().into()),
            ("getBusinessKey" | "getProcessBusinessKey" | "getProcessInstanceBusinessKey", []) => {
                Ok(self.business_key.clone().into())
            }
            _ => Err(unknown_method("execution", method)),
        }
    }

    fn mocked(&mut self, _: &str, _: &[Value], _: bool) -> Step<Option<Value>> {
        Ok(None)
    }
}
