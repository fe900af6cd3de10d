//! The scripts inside process models: Groovy, JavaScript, and JUEL where it stands as a script.
//!
//! No script reaches a file, a socket or a process. A class that we do not know is the
//! application's, and its methods are mocks.

use runthrough_core::{Name, Value};
use runthrough_java::{Context, Raise, Thrown};
use runthrough_juel::Expression;

/// Why a script cannot run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    /// Counted from 1, within the script.
    pub line: u32,
    pub message: String,
    /// A real engine may run it; otherwise it is a syntax error there too.
    pub unsupported: bool,
}

#[derive(Debug)]
pub struct Script(Result<Program, Problem>);

#[derive(Debug)]
enum Program {
    Juel(Expression),
}

/// What the caller wants of a run.
#[derive(Debug, Clone, Copy)]
struct Wanted {
    result: bool,
}

impl Script {
    /// `format` is `groovy`, `javascript` (also `js` and `ecmascript`) or `juel`, in any letter case.
    pub fn new(format: &str, source: &str) -> Script {
        Script(match format.trim().to_ascii_lowercase().as_str() {
            "juel" => Expression::parse(source).map(Program::Juel).map_err(|error| Problem {
                line: source[..error.offset].matches('\n').count() as u32 + 1,
                message: error.message,
                unsupported: false,
            }),
            _ => Err(Problem { line: 1, message: format!("the script format `{format}`"), unsupported: true }),
        })
    }

    pub fn problem(&self) -> Option<Problem> {
        self.0.as_ref().err().cloned()
    }

    /// Runs it for its result, which must be one that the engine could keep in a variable.
    pub fn run(&self, context: &mut dyn Context) -> Result<Value, Thrown> {
        self.perform(context, Wanted { result: true })
    }

    /// Runs it for its effects, so that the mock `"*"` may answer its last call.
    pub fn execute(&self, context: &mut dyn Context) -> Result<(), Thrown> {
        self.perform(context, Wanted { result: false }).map(drop)
    }

    /// [`run`](Self::run) with Flowable's `autoStoreVariables`: its globals become variables.
    pub fn run_storing(&self, context: &mut dyn Context) -> Result<Value, Thrown> {
        self.run(context)
    }

    /// [`execute`](Self::execute) with Flowable's `autoStoreVariables`.
    pub fn execute_storing(&self, context: &mut dyn Context) -> Result<(), Thrown> {
        self.execute(context)
    }

    /// The keys of `beans` that it may need, each once.
    pub fn calls(&self) -> Vec<Name> {
        match &self.0 {
            Ok(Program::Juel(expression)) => expression.calls(),
            Err(_) => Vec::new(),
        }
    }

    fn perform(&self, context: &mut dyn Context, wanted: Wanted) -> Result<Value, Thrown> {
        match &self.0 {
            Ok(Program::Juel(expression)) if wanted.result => expression.evaluate(context),
            Ok(Program::Juel(expression)) => expression.execute(context).map(|()| Value::Null),
            Err(problem) if problem.unsupported => Err(Raise::unsupported(&problem.message).thrown(|_| String::new())),
            Err(problem) => Err(Thrown::Exception(problem.message.clone())),
        }
    }
}
