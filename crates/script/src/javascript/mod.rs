//! JavaScript on QuickJS, with the ways of GraalJS under Camunda and of Nashorn under Flowable.

mod host;
mod marshal;
mod realm;
mod survey;
mod syntax;
mod tokens;

use crate::{Failure, Problem, Wanted};
use runthrough_core::Name;
use runthrough_java::{Env, Language, Val};
use survey::Survey;

#[derive(Debug)]
pub(crate) struct Program {
    survey: Survey,
}

impl Program {
    pub fn new(source: &str) -> Program {
        Program { survey: Survey::of(source) }
    }

    /// A syntax error for both engines; the dialect is not known before a run.
    pub fn problem(&self) -> Option<Problem> {
        realm::syntax_error(&self.survey.for_graal)
    }

    pub fn calls(&self) -> Vec<Name> {
        self.survey.calls.clone()
    }

    pub fn run(&self, env: &Env, wanted: Wanted) -> Result<Val, Failure> {
        match (env.language, &self.survey.after_es5) {
            (Language::Nashorn, Some(problem)) => Err(problem.into()),
            (Language::Nashorn, None) => realm::run(&self.survey.for_nashorn, &self.survey, env, wanted),
            _ => realm::run(&self.survey.for_graal, &self.survey, env, wanted),
        }
    }
}
