//! What Groovy refuses to compile, whether or not a run would get there: a variable with the name of one that is in
//! sight, and a `break` or `continue` with nowhere to go.

use super::parser::Parse;
use super::tree::{Function, Head, Kind, Loop, Node, Program};
use crate::Problem;
use rustc_hash::FxHashSet;

pub(super) fn check(program: &Program) -> Parse<()> {
    for (_, method) in &program.methods {
        Scopes::default().function(method, method.body.first().map_or(1, |first| first.line))?;
    }
    Scopes::default().all(&program.body)
}

/// The innermost statement that a jump can leave. No jump leaves a closure.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Within {
    #[default]
    Nothing,
    Switch,
    Loop,
}

#[derive(Default)]
struct Scopes<'t> {
    /// In the order of their declaration.
    locals: Vec<&'t str>,
    in_sight: FxHashSet<&'t str>,
    within: Within,
}

impl<'t> Scopes<'t> {
    fn declare(&mut self, name: &'t str, line: u32) -> Parse<()> {
        if !self.in_sight.insert(name) {
            return Err(Problem::syntax(line, format!("the current scope already contains a variable `{name}`")));
        }
        self.locals.push(name);
        Ok(())
    }

    fn scoped(&mut self, within: Within, inner: impl FnOnce(&mut Self) -> Parse<()>) -> Parse<()> {
        let (locals, outer) = (self.locals.len(), std::mem::replace(&mut self.within, within));
        inner(self)?;
        self.locals.drain(locals..).for_each(|name| _ = self.in_sight.remove(name));
        self.within = outer;
        Ok(())
    }

    fn all(&mut self, nodes: impl IntoIterator<Item = &'t Node>) -> Parse<()> {
        nodes.into_iter().try_for_each(|node| self.node(node))
    }

    fn block(&mut self, nodes: impl IntoIterator<Item = &'t Node>) -> Parse<()> {
        self.scoped(self.within, |scopes| scopes.all(nodes))
    }

    fn function(&mut self, function: &'t Function, line: u32) -> Parse<()> {
        self.scoped(Within::Nothing, |scopes| {
            for parameter in function.parameters.iter().flatten() {
                scopes.all(&parameter.value)?;
                scopes.declare(&parameter.name, line)?;
            }
            // The implicit parameter alone may hide another.
            if function.parameters.is_none() && !scopes.in_sight.contains("it") {
                scopes.declare("it", line)?;
            }
            scopes.all(&function.body)
        })
    }

    fn repetition(&mut self, Loop { head, body, .. }: &'t Loop, line: u32) -> Parse<()> {
        self.scoped(Within::Loop, |scopes| {
            match head {
                Head::Each(variable, source) => {
                    scopes.node(source)?;
                    scopes.declare(&variable.name, line)?;
                }
                Head::While { start, condition, updates, .. } => {
                    scopes.all(start.iter().chain(condition).chain(updates))?
                }
            }
            scopes.node(body)
        })
    }

    fn node(&mut self, node: &'t Node) -> Parse<()> {
        let line = node.line;
        match &node.kind {
            Kind::Break(_) if self.within == Within::Nothing => {
                Err(Problem::syntax(line, "`break` is only allowed inside loops and switches"))
            }
            Kind::Continue(_) if self.within != Within::Loop => {
                Err(Problem::syntax(line, "`continue` is only allowed inside loops"))
            }
            Kind::Declare(variables) => variables.iter().try_for_each(|variable| {
                self.all(&variable.value)?;
                self.declare(&variable.name, line)
            }),
            Kind::Unpack(variables, source) => {
                self.node(source)?;
                variables.iter().try_for_each(|variable| self.declare(&variable.name, line))
            }
            Kind::Closure(function) => self.function(function, line),
            Kind::Block(nodes) => self.block(nodes),
            Kind::Loop(repetition) => self.repetition(repetition, line),
            Kind::If(branches, otherwise) => {
                branches.iter().try_for_each(|(condition, branch)| self.block([condition, branch]))?;
                self.block(otherwise.as_deref())
            }
            Kind::Switch(subject, cases) => {
                self.node(subject)?;
                let within = self.within.max(Within::Switch);
                cases
                    .iter()
                    .try_for_each(|case| self.scoped(within, |scopes| scopes.all(case.labels.iter().chain(&case.body))))
            }
            Kind::Try { body, catches, finally } => {
                for catch in catches {
                    self.scoped(self.within, |scopes| {
                        scopes.declare(&catch.name, catch.body.line)?;
                        scopes.node(&catch.body)
                    })?;
                }
                self.all([&**body].into_iter().chain(finally.as_deref()))
            }
            _ => self.operands(node),
        }
    }

    fn operands(&mut self, node: &'t Node) -> Parse<()> {
        match &node.kind {
            Kind::Template(nodes) | Kind::List(nodes) | Kind::Function(_, nodes) | Kind::New(_, nodes) => {
                self.all(nodes)
            }
            Kind::Map(entries) => self.all(entries.iter().flat_map(|(key, value)| key.iter().chain([value]))),
            Kind::Range { ends: pair, .. } | Kind::Binary(_, pair) => self.all(pair.iter()),
            Kind::Ternary(nodes) => self.all(nodes.iter()),
            Kind::Assign { target, value: other, .. } | Kind::Index { target, index: other, .. } => {
                self.all([&**target, &**other])
            }
            Kind::Member(member) => self.all([&member.target, &member.name]),
            Kind::Method(member, args) => self.all([&member.target, &member.name].into_iter().chain(args)),
            Kind::Spread(operand)
            | Kind::Unary(_, operand)
            | Kind::Step { target: operand, .. }
            | Kind::Reference(operand, _)
            | Kind::Cast { value: operand, .. }
            | Kind::InstanceOf(operand, _)
            | Kind::Return(Some(operand))
            | Kind::Throw(operand) => self.node(operand),
            Kind::Assert(condition, message) => self.all([&**condition].into_iter().chain(message.as_deref())),
            _ => Ok(()),
        }
    }
}
