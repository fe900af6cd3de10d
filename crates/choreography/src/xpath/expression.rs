//! Guards and sources: XPath whose `cdl:` calls are taken out, to be answered by a monitor.

use super::query::{self, Namespaces, Query};
use crate::model::{ParticipantIx, VariableIx};
use runthrough_core::{Name, local_part};
use std::sync::Arc;
use xmloxide::xpath::ast::{BinaryOp, Expr};

/// What the names in an expression stand for.
pub trait Names {
    fn variable(&self, name: &str) -> Option<VariableIx>;
    /// The participants that play this role.
    fn role(&self, name: &str) -> Option<Vec<ParticipantIx>>;
    fn is_choreography(&self, name: &str) -> bool;
}

#[derive(Debug, Clone)]
pub struct Expression {
    pub text: Name,
    /// The node in whose name a failure is reported.
    pub node: Option<u32>,
    /// An expression that cannot be read matters only to runs that evaluate it.
    pub(super) term: Result<Arc<Term>, String>,
    pub uses: Uses,
}

#[derive(Debug, Clone, Default)]
pub struct Uses {
    /// Each variable, with the players of the role that it is read at, if one is named.
    pub variables: Vec<(VariableIx, Role)>,
    pub choreographies: Vec<Name>,
    /// It asks how long it has been waiting.
    pub duration: bool,
    /// It has a part for each of these participants.
    pub triggers: Vec<ParticipantIx>,
}

/// `None` is anybody.
pub type Role = Option<Vec<ParticipantIx>>;

/// The logical operators stand apart, since one side may decide where the other is unknown.
#[derive(Debug)]
pub(super) enum Term {
    And(Box<Term>, Box<Term>),
    Or(Box<Term>, Box<Term>),
    Not(Box<Term>),
    /// Its variable `$n` is the result of the nth call.
    XPath(Box<Query>, Vec<Function>),
}

#[derive(Debug)]
pub(super) enum Function {
    Variable(VariableIx, Option<Box<Query>>, Role),
    Available(VariableIx, Role),
    Trigger(Vec<(Term, Vec<ParticipantIx>)>),
    Exception(Name),
    DurationPassed(Term, Role),
    DeadlinePassed(Term, Role),
    /// The clock, in this `strftime` format.
    Now(&'static str),
    Completed(Name, Option<Name>),
    Status(Name, Option<Name>),
    /// Addresses and alignment are beyond what a monitor sees.
    Unknowable,
}

impl Expression {
    pub fn parse(text: &str, namespaces: &Namespaces, names: &dyn Names, node: Option<u32>) -> Expression {
        let mut reader = Reader { namespaces, names, uses: Uses::default() };
        let term = query::parse(text).and_then(|tree| reader.term(tree)).map(Arc::new);
        Expression { text: text.trim().into(), node, term, uses: reader.uses }
    }

    pub fn problem(&self) -> Option<&str> {
        self.term.as_ref().err().map(String::as_str)
    }

    /// The exceptions that it asks for, if it does nothing else.
    pub fn exceptions(&self) -> Option<Vec<Name>> {
        fn of(term: &Term) -> Option<Vec<Name>> {
            match term {
                Term::Or(left, right) => Some([of(left)?, of(right)?].concat()),
                Term::XPath(query, calls) => match calls.as_slice() {
                    [Function::Exception(name)] if query.text == ONE_CALL => Some(vec![name.clone()]),
                    _ => None,
                },
                _ => None,
            }
        }
        of(self.term.as_ref().ok()?)
    }
}

/// The text of a query that is one call and no more.
const ONE_CALL: &str = "$0";

struct Reader<'a> {
    namespaces: &'a Namespaces,
    names: &'a dyn Names,
    uses: Uses,
}

impl Reader<'_> {
    fn term(&mut self, tree: Expr) -> Result<Term, String> {
        Ok(match tree {
            Expr::BinaryOp { op: op @ (BinaryOp::And | BinaryOp::Or), left, right } => {
                let join = if op == BinaryOp::And { Term::And } else { Term::Or };
                join(self.term(*left)?.into(), self.term(*right)?.into())
            }
            Expr::FunctionCall { name, mut args } if name == "not" && args.len() == 1 => {
                Term::Not(self.term(args.remove(0))?.into())
            }
            mut tree => {
                let mut calls = Vec::new();
                self.take_calls(&mut tree, &mut calls)?;
                let text = if matches!(tree, Expr::Variable(_)) { ONE_CALL } else { "" };
                Term::XPath(Query::new(text, tree, self.namespaces).into(), calls)
            }
        })
    }

    fn take_calls(&mut self, tree: &mut Expr, calls: &mut Vec<Function>) -> Result<(), String> {
        let function = match tree {
            Expr::FunctionCall { name, args } => self.function(name, args)?,
            Expr::Variable(name) => Some(Function::Variable(self.variable(name, &None)?, None, None)),
            // Prose, or a path with no message to start from, would be false for all.
            Expr::Path { .. } | Expr::RootPath { .. } => {
                return Err("a path needs a variable to start from, as in cdl:getVariable('order', '', '//@id')".into());
            }
            _ => None,
        };
        if let Some(function) = function {
            *tree = Expr::Variable(calls.len().to_string());
            calls.push(function);
            return Ok(());
        }
        match tree {
            // Paths in a predicate start from the node that it tests.
            Expr::Filter { expr, .. } => self.take_calls(expr, calls),
            _ => query::parts(tree).0.into_iter().try_for_each(|inner| self.take_calls(inner, calls)),
        }
    }

    /// `None` for XPath's own functions.
    fn function(&mut self, name: &str, arguments: &[Expr]) -> Result<Option<Function>, String> {
        let optional = |index: usize| match arguments.get(index) {
            None => Ok(None),
            Some(Expr::String(text)) => Ok(Some(text.trim()).filter(|text| !text.is_empty())),
            Some(_) => Err(format!("argument {} of {name} must be text in quotes", index + 1)),
        };
        let lacking = |index: usize| format!("{name} lacks its argument {}", index + 1);
        let text = |index: usize| optional(index)?.ok_or_else(|| lacking(index));
        let players =
            |role: &str| self.names.role(local_part(role)).ok_or_else(|| format!("there is no role `{role}`"));
        let role = |index: usize| optional(index)?.map(players).transpose();
        Ok(Some(match local_part(name) {
            "getVariable" => {
                let path = optional(2)?.map(|path| Query::parse(path, self.namespaces).map(Box::new)).transpose()?;
                let role = role(3)?;
                Function::Variable(self.variable(text(0)?, &role)?, path, role)
            }
            "isVariableAvailable" => {
                let role = role(1)?;
                Function::Available(self.variable(text(0)?, &role)?, role)
            }
            "globalizedTrigger" => {
                let pairs =
                    (0..arguments.len()).step_by(2).map(|at| Ok((query::parse(text(at)?)?, players(text(at + 1)?)?)));
                let mut parts = Vec::new();
                for (tree, players) in pairs.collect::<Result<Vec<_>, String>>()? {
                    self.uses.triggers.extend(&players);
                    parts.push((self.term(tree)?, players));
                }
                Function::Trigger(parts)
            }
            "hasExceptionOccurred" => match arguments {
                // The standard types the argument as a QName, and some files leave out the quotes.
                [Expr::Path { steps }] if steps.len() == 1 => {
                    Function::Exception(local_part(&steps[0].node_test.to_string()).into())
                }
                _ => Function::Exception(local_part(text(0)?).into()),
            },
            kind @ ("hasDurationPassed" | "hasDeadlinePassed") => {
                let role = role(1)?;
                let moment = self.term(arguments.first().ok_or_else(|| lacking(0))?.clone())?;
                self.uses.duration |= kind == "hasDurationPassed";
                let function =
                    if kind == "hasDurationPassed" { Function::DurationPassed } else { Function::DeadlinePassed };
                function(moment, role)
            }
            "getCurrentTime" => Function::Now("%H:%M:%SZ"),
            "getCurrentDate" => Function::Now("%Y-%m-%d"),
            "getCurrentDateTime" => Function::Now("%Y-%m-%dT%H:%M:%SZ"),
            kind @ ("hasChoreographyCompleted" | "getChoreographyStatus") => {
                let (choreography, instance) = (Name::from(local_part(text(0)?)), optional(1)?.map(Name::from));
                if !self.names.is_choreography(&choreography) {
                    return Err(format!("there is no choreography `{choreography}`"));
                }
                self.uses.choreographies.push(choreography.clone());
                let function = if kind == "getChoreographyStatus" { Function::Status } else { Function::Completed };
                function(choreography, instance)
            }
            "variablesAligned" | "getChannelReference" | "getChannelIdentity" => Function::Unknowable,
            _ if name.contains(':') => return Err(format!("there is no function {name}")),
            _ => return Ok(None),
        }))
    }

    fn variable(&mut self, name: &str, role: &Role) -> Result<VariableIx, String> {
        let variable = self.names.variable(local_part(name)).ok_or_else(|| format!("there is no variable `{name}`"))?;
        self.uses.variables.push((variable, role.clone()));
        Ok(variable)
    }
}
