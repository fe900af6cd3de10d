//! The scripts inside process models: Groovy, JavaScript, and JUEL where it stands as a script.
//!
//! No script reaches a file, a socket or a process. A class that we do not know is the
//! application's, and its methods are mocks.

mod groovy;
mod javascript;

use runthrough_core::{Name, Value};
use runthrough_java::{Context, Env, Language, Raise, Thrown, Val};
use runthrough_juel::Expression;
use std::sync::Arc;

/// Why a script cannot run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    /// Counted from 1, within the script.
    pub line: u32,
    pub message: String,
    /// A real engine may run it; otherwise it is a syntax error there too.
    pub unsupported: bool,
}

impl Problem {
    fn syntax(line: u32, message: impl Into<String>) -> Problem {
        Problem { line, message: message.into(), unsupported: false }
    }

    fn unsupported(line: u32, what: impl std::fmt::Display) -> Problem {
        Problem { line, message: format!("{what} is not supported"), unsupported: true }
    }
}

/// An exception or fault that ended a script.
struct Failure {
    raise: Raise,
    /// 0 if it is not known.
    line: u32,
}

impl From<&Problem> for Failure {
    fn from(problem: &Problem) -> Failure {
        let raise = match problem.message.strip_suffix(" is not supported") {
            Some(what) if problem.unsupported => Raise::unsupported(what),
            _ => Raise::new("SyntaxError", problem.message.as_str()),
        };
        Failure { raise, line: problem.line }
    }
}

impl Failure {
    /// The engines' own words, which users know from their logs.
    fn thrown(mut self, format: &str, flowable: bool) -> Thrown {
        let place = if self.line == 0 { String::new() } else { format!(" (line {} of the script)", self.line) };
        if let Raise::Fault(fault) = &mut self.raise {
            fault.message.push_str(&place);
        }
        self.raise.thrown(|cause| match flowable {
            true => format!("{format} script evaluation failed: '{cause}'{place}"),
            false => format!("Unable to evaluate script: {cause}{place}"),
        })
    }
}

#[derive(Debug)]
pub struct Script {
    format: Name,
    program: Result<Program, Problem>,
}

#[derive(Debug)]
enum Program {
    Juel(Expression),
    Groovy(Arc<groovy::Program>),
    JavaScript(Box<javascript::Program>),
}

/// What the caller wants of a run.
#[derive(Debug, Clone, Copy)]
struct Wanted {
    result: bool,
    /// That the script's globals become variables.
    globals: bool,
}

impl Script {
    /// `format` is `groovy`, `javascript` (also `js` and `ecmascript`) or `juel`, in any letter case.
    pub fn new(format: &str, source: &str) -> Script {
        let program = match format.trim().to_ascii_lowercase().as_str() {
            "groovy" => groovy::parse(source).map(Program::Groovy),
            "javascript" | "js" | "ecmascript" | "graal.js" | "nashorn" => {
                Ok(Program::JavaScript(Box::new(javascript::Program::new(source))))
            }
            "juel" => Expression::parse(source).map(Program::Juel).map_err(|error| {
                Problem::syntax(source[..error.offset].matches('\n').count() as u32 + 1, error.message)
            }),
            _ => Err(Problem::unsupported(1, format_args!("the script format `{format}`"))),
        };
        Script { format: format.into(), program }
    }

    pub fn problem(&self) -> Option<Problem> {
        match &self.program {
            Ok(Program::JavaScript(program)) => program.problem(),
            program => program.as_ref().err().cloned(),
        }
    }

    /// Runs it for its result, which must be one that the engine could keep in a variable.
    pub fn run(&self, context: &mut dyn Context) -> Result<Value, Thrown> {
        self.perform(context, Wanted { result: true, globals: false })
    }

    /// Runs it for its effects, so that the mock `"*"` may answer its last call.
    pub fn execute(&self, context: &mut dyn Context) -> Result<(), Thrown> {
        self.perform(context, Wanted { result: false, globals: false }).map(drop)
    }

    /// [`run`](Self::run) with Flowable's `autoStoreVariables`: its globals become variables.
    pub fn run_storing(&self, context: &mut dyn Context) -> Result<Value, Thrown> {
        self.perform(context, Wanted { result: true, globals: true })
    }

    /// [`execute`](Self::execute) with Flowable's `autoStoreVariables`.
    pub fn execute_storing(&self, context: &mut dyn Context) -> Result<(), Thrown> {
        self.perform(context, Wanted { result: false, globals: true }).map(drop)
    }

    /// The keys of `beans` that it may need, each once.
    pub fn calls(&self) -> Vec<Name> {
        match &self.program {
            Ok(Program::Juel(expression)) => expression.calls(),
            Ok(Program::Groovy(program)) => program.calls.clone(),
            Ok(Program::JavaScript(program)) => program.calls(),
            Err(_) => Vec::new(),
        }
    }

    fn perform(&self, context: &mut dyn Context, wanted: Wanted) -> Result<Value, Thrown> {
        let flowable = context.dialect() == runthrough_core::Dialect::Flowable;
        let result = match &self.program {
            Ok(Program::Juel(expression)) if wanted.result => return expression.evaluate_for_variable(context),
            Ok(Program::Juel(expression)) => return expression.execute(context).map(|()| Value::Null),
            Ok(Program::Groovy(program)) => {
                let env = Env::new(context, Language::Groovy);
                finish(groovy::run(program, &env, wanted), &env, wanted)
            }
            Ok(Program::JavaScript(program)) => {
                let env = Env::new(context, if flowable { Language::Nashorn } else { Language::Graal });
                finish(program.run(&env, wanted), &env, wanted)
            }
            Err(problem) => Err(problem.into()),
        };
        result.map_err(|failure| failure.thrown(&self.format, flowable))
    }
}

fn finish(result: Result<Val, Failure>, env: &Env, wanted: Wanted) -> Result<Value, Failure> {
    let line = result.as_ref().err().map_or(0, |failure| failure.line);
    let value = result
        .map_err(|failure| failure.raise)
        .and_then(|val| if wanted.result { env.storable(&val) } else { Ok(Value::Null) });
    env.finish(value).map_err(|raise| Failure { raise, line })
}
