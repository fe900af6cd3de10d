//! All that an expression or script can reach of the engine that runs it.

use runthrough_core::{Dialect, Fault, Lent, Name, Time, Value};

/// Why an evaluation has no value.
#[derive(Debug, Clone, PartialEq)]
pub enum Thrown {
    /// What a real engine sees as a Java exception: it refuses the step or fails the job.
    Exception(String),
    BpmnError {
        code: Name,
        message: Option<Name>,
    },
    /// We cannot know what a real engine would do. No script can catch this.
    Fault(Box<Fault>),
}

impl From<Fault> for Thrown {
    fn from(fault: Fault) -> Thrown {
        Thrown::Fault(Box::new(fault))
    }
}

pub trait Context {
    fn dialect(&self) -> Dialect;

    fn now(&self) -> Time;

    /// The next number of a sequence that is the same in every run.
    fn random(&mut self) -> u64;

    /// What a bare name means: an object of the engine such as `execution`, a variable, or a bean
    /// that is mocked as a plain value.
    fn lookup(&mut self, name: &str) -> Result<Option<Value>, Thrown>;

    /// Sets a variable where it is visible, else on the instance. This is also how a change made
    /// in place to a variable's list, map or JSON is kept.
    fn store(&mut self, name: &str, value: Value) -> Result<(), Thrown>;

    /// Shows a new value to the rest of the transaction, while the stored one stays as it is until
    /// the variable is set: what becomes of a Spin value that is changed in place.
    fn store_until_commit(&mut self, _name: &str, _value: Value) -> Result<(), Thrown> {
        Ok(())
    }

    /// Calls a method of an object that `lookup` or `invoke` lent. A property is read by its getter.
    fn invoke(&mut self, target: Lent, method: &str, args: &[Value]) -> Result<Value, Thrown>;

    /// The mocked result of `bean.method`, `function` or `Class.method`; `None` if it has no mock.
    /// A call whose result is not `used` is also answered by the mock `"*"`.
    fn mocked(&mut self, key: &str, args: &[Value], used: bool) -> Result<Option<Value>, Thrown>;
}
