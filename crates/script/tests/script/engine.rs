//! A stand-in for an engine: one scope of variables, an `execution`, and mocks by key.

use runthrough_core::{Dialect, Fault, FaultKind, Lent, Name, Time, Value, Vars};
use runthrough_java::{Context, Thrown};
use runthrough_script::Script;

pub struct Engine {
    pub dialect: Dialect,
    pub vars: Vars,
    pub unsaved: Vars,
    pub mocks: Vars,
    pub called: Vec<(Name, Vec<Value>)>,
    draws: u64,
}

fn typed(json: &serde_json::Value) -> Value {
    match json.as_object().and_then(|entries| entries.iter().next()) {
        Some((key, millis)) if key == "$date" => Value::Date(Time(millis.as_i64().unwrap())),
        Some((key, number)) if key == "$long" => Value::Long(number.as_i64().unwrap()),
        Some((key, content)) if key == "$json" => Value::Json(Value::from(content).into()),
        _ => json.into(),
    }
}

impl Engine {
    /// With the variables of `cases/variables.json`.
    pub fn new(dialect: Dialect) -> Engine {
        let json: serde_json::Value = serde_json::from_str(include_str!("cases/variables.json")).unwrap();
        let vars = json.as_object().unwrap().iter().map(|(name, value)| (name, typed(value))).collect();
        Engine { dialect, vars, unsaved: Vars::new(), mocks: Vars::new(), called: Vec::new(), draws: 0 }
    }

    pub fn run(&mut self, format: &str, source: &str) -> Result<Value, Thrown> {
        Script::new(format, source).run(self)
    }
}

impl Context for Engine {
    fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn now(&self) -> Time {
        Time::START
    }

    fn random(&mut self) -> u64 {
        self.draws += 1;
        self.draws.wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    fn lookup(&mut self, name: &str) -> Result<Option<Value>, Thrown> {
        Ok(if name == "execution" { Some(Value::Lent(Lent { kind: 0, id: 0 })) } else { self.vars.get(name).cloned() })
    }

    fn store(&mut self, name: &str, value: Value) -> Result<(), Thrown> {
        self.vars.insert(name.into(), value);
        Ok(())
    }

    fn store_until_commit(&mut self, name: &str, value: Value) -> Result<(), Thrown> {
        self.unsaved.insert(name.into(), value);
        Ok(())
    }

    fn invoke(&mut self, _: Lent, method: &str, args: &[Value]) -> Result<Value, Thrown> {
        Ok(match (method, args) {
            ("getVariable", [Value::Text(name)]) => self.vars.get(name).cloned().into(),
            ("hasVariable", [Value::Text(name)]) => self.vars.contains(name).into(),
            ("setVariable", [Value::Text(name), value]) => self.store(name, value.clone()).map(|()| Value::Null)?,
            ("removeVariable", [Value::Text(name)]) => self.vars.remove(name).and(None::<Value>).into(),
            ("getVariables", []) => self.vars.clone().into(),
            ("getCurrentActivityId", []) => "run".into(),
            _ => return Err(Fault::new(FaultKind::Unsupported, method).into()),
        })
    }

    fn mocked(&mut self, key: &str, args: &[Value], used: bool) -> Result<Option<Value>, Thrown> {
        let result = self.mocks.get(key).or(self.mocks.get("*").filter(|_| !used)).cloned();
        self.called.extend(result.as_ref().map(|_| (key.into(), args.to_vec())));
        Ok(result)
    }
}
