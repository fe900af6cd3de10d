//! Groovy 4 as process scripts use it: all of its statements and operators, and the methods that it
//! adds to Java's classes, but no definitions of classes.

mod access;
mod arithmetic;
mod calls;
mod casts;
mod closure;
mod evaluate;
mod gdk;
mod names;
mod operators;
mod scope;
mod statements;
mod syntax;

pub(crate) use syntax::tree::Program;

use crate::{Failure, Problem, Wanted};
use runthrough_core::Name;
use runthrough_java::{Env, Raise, Val};
use scope::{Run, Scope};
use std::rc::Rc;
use std::sync::Arc;

pub(crate) fn parse(source: &str) -> Result<Arc<Program>, Problem> {
    syntax::parse(source).map(Arc::new)
}

pub(crate) fn run(program: &Arc<Program>, env: &Env, wanted: Wanted) -> Result<Val, Failure> {
    let run = Rc::new(Run::new(program.clone(), wanted.globals));
    let result = Flow::result(Interpreter { env, run: &run }.body(&program.body, &mut Scope::default(), wanted.result));
    run.end();
    result.map_err(|raise| Failure { raise, line: run.failed_line.get() })
}

#[derive(Clone, Copy)]
struct Interpreter<'r, 'e> {
    env: &'r Env<'e>,
    run: &'r Rc<Run>,
}

/// The ways in which a node ends without a value.
enum Flow {
    Raise(Raise),
    Return(Val),
    Break(Option<Name>),
    Continue(Option<Name>),
}

type Step<T = Val> = Result<T, Flow>;

impl From<Raise> for Flow {
    fn from(raise: Raise) -> Flow {
        Flow::Raise(raise)
    }
}

impl Flow {
    /// What the body of a script, method or closure gives.
    fn result(step: Step) -> Result<Val, Raise> {
        match step {
            Ok(val) | Err(Flow::Return(val)) => Ok(val),
            Err(Flow::Raise(raise)) => Err(raise),
            Err(Flow::Break(_) | Flow::Continue(_)) => Err(Raise::new(
                "org.codehaus.groovy.control.MultipleCompilationErrorsException",
                "`break` and `continue` are only allowed inside loops and switches",
            )),
        }
    }
}
