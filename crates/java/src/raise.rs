//! Exceptions and faults on their way up through an evaluation.

use crate::{Thrown, Val};
use runthrough_core::{Dialect, Fault, FaultKind, Name};
use std::fmt;
use std::rc::Rc;

pub type Res<T> = Result<T, Raise>;

#[derive(Clone)]
pub enum Raise {
    /// What a script can catch.
    Exception(Rc<Throwable>),
    Fault(Box<Fault>),
    /// Between a table of methods and its caller: the table has no such method.
    NoMethod,
    /// The same for a method whose arguments do not fit.
    Mismatch,
}

pub struct Throwable {
    pub class: Name,
    pub message: Option<Name>,
    pub cause: Option<Rc<Throwable>>,
    /// A `BpmnError`'s code.
    pub code: Option<Name>,
}

impl Throwable {
    pub fn new(class: impl Into<Name>, message: Option<Name>) -> Throwable {
        Throwable { class: class.into(), message, cause: None, code: None }
    }

    /// What an engine makes of it: a `BpmnError` among its causes, else an exception so worded.
    pub fn thrown(&self, wording: impl FnOnce() -> String) -> Thrown {
        let mut causes = std::iter::successors(Some(self), |throwable| throwable.cause.as_deref());
        let error = causes.find_map(|cause| Some((cause.code.clone()?, cause.message.clone())));
        error.map_or_else(|| Thrown::Exception(wording()), |(code, message)| Thrown::BpmnError { code, message })
    }
}

impl Drop for Throwable {
    fn drop(&mut self) {
        crate::walk::release(self.cause.take().map(Val::Throwable).into_iter());
    }
}

impl fmt::Display for Throwable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.class)?;
        self.message.iter().try_for_each(|message| write!(f, ": {message}"))
    }
}

impl Raise {
    pub fn new(class: &'static str, message: impl Into<Name>) -> Raise {
        Throwable::new(Name::new_static(class), Some(message.into())).into()
    }

    /// An exception without a message.
    pub fn bare(class: &'static str) -> Raise {
        Throwable::new(Name::new_static(class), None).into()
    }

    pub fn illegal_argument(message: impl Into<Name>) -> Raise {
        Raise::new("java.lang.IllegalArgumentException", message)
    }

    pub fn arithmetic(message: &str) -> Raise {
        Raise::new("java.lang.ArithmeticException", message)
    }

    pub fn cast(val: &Val, class: &str) -> Raise {
        Raise::new("java.lang.ClassCastException", format!("class {} cannot be cast to class {class}", val.class()))
    }

    /// Something that a real engine can do and we cannot.
    pub fn unsupported(what: impl fmt::Display) -> Raise {
        Fault::new(FaultKind::Unsupported, format!("{what} is not supported"))
            .remedy("mock the activity that holds it: `mocks: {ACTIVITY_ID: {output: {VARIABLE: VALUE}}}`")
            .into()
    }

    /// A call into the application's own code, by its key in `beans`.
    pub fn unmocked(key: &str) -> Raise {
        Fault::new(FaultKind::Unmocked, format!("`{key}` is code outside the model, and has no mock"))
            .remedy(format!("give its result: `beans: {{\"{key}\": RESULT}}`"))
            .into()
    }

    pub(crate) fn of_engine(thrown: Thrown, dialect: Dialect) -> Raise {
        let (exception, error) = match dialect {
            Dialect::Flowable => {
                ("org.flowable.common.engine.api.FlowableException", "org.flowable.engine.delegate.BpmnError")
            }
            _ => ("org.camunda.bpm.engine.ProcessEngineException", "org.camunda.bpm.engine.delegate.BpmnError"),
        };
        match thrown {
            Thrown::Exception(message) => Raise::new(exception, message),
            Thrown::BpmnError { code, message } => {
                Throwable { class: error.into(), message, cause: None, code: Some(code) }.into()
            }
            Thrown::Fault(fault) => Raise::Fault(fault),
        }
    }

    /// Hands it to the engine; `wording` words an exception as the real one does.
    pub fn thrown(self, wording: impl FnOnce(&Throwable) -> String) -> Thrown {
        match self {
            Raise::Exception(throwable) => throwable.thrown(|| wording(&throwable)),
            Raise::Fault(fault) => Thrown::Fault(fault),
            Raise::NoMethod | Raise::Mismatch => Raise::unsupported("a call with these arguments").thrown(wording),
        }
    }
}

impl From<Throwable> for Raise {
    fn from(throwable: Throwable) -> Raise {
        Raise::Exception(Rc::new(throwable))
    }
}

impl From<Fault> for Raise {
    fn from(fault: Fault) -> Raise {
        Raise::Fault(Box::new(fault))
    }
}
