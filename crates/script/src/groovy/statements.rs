//! Runs statements.

use super::gdk::Elements;
use super::scope::Scope;
use super::syntax::tree::{Case, Catch, Head, Kind, Loop, Node, Variable};
use super::{Flow, Interpreter, Step, access, gdk, operators};
use runthrough_java::{Raise, Throwable, Val, class};
use std::rc::Rc;

impl Interpreter<'_, '_> {
    /// The value is that of the last statement; `used` says whether anything reads it.
    pub(super) fn body(&self, nodes: &[Node], scope: &mut Scope, used: bool) -> Step {
        let Some((last, others)) = nodes.split_last() else { return Ok(Val::Null) };
        others.iter().try_for_each(|node| self.evaluate(node, scope, false).map(drop))?;
        self.evaluate(last, scope, used)
    }

    #[inline(never)]
    pub(super) fn statement(&self, node: &Node, scope: &mut Scope, used: bool) -> Step {
        match &node.kind {
            Kind::Block(nodes) => self.body(nodes, &mut scope.clone(), used),
            Kind::Declare(variables) => {
                variables.iter().try_fold(Val::Null, |_, variable| self.declaration(variable, scope))
            }
            Kind::Unpack(variables, source) => {
                let source = self.value(source, scope)?;
                for (index, variable) in variables.iter().enumerate() {
                    self.declare(variable, access::index(&source, &Val::count(index), self.env)?, scope)?;
                }
                Ok(source)
            }
            Kind::If(branches, otherwise) => {
                for (condition, branch) in branches {
                    if self.truth(condition, scope)? {
                        return self.evaluate(branch, &mut scope.clone(), used);
                    }
                }
                otherwise.as_ref().map_or(Ok(Val::Null), |branch| self.evaluate(branch, &mut scope.clone(), used))
            }
            Kind::Loop(repeat) => self.repeat(repeat, &mut scope.clone()).map(Val::from),
            Kind::Switch(subject, cases) => self.switch(&self.value(subject, scope)?, cases, &mut scope.clone(), used),
            Kind::Try { body, catches, finally } => {
                let result = match self.evaluate(body, scope, used) {
                    Err(Flow::Raise(Raise::Exception(throwable))) => {
                        self.catch(throwable, catches, scope.clone(), used)
                    }
                    result => result,
                };
                // After a fault we do not know what state the real script would be in.
                if let (Some(finally), false) = (finally, matches!(result, Err(Flow::Raise(Raise::Fault(_))))) {
                    self.evaluate(finally, scope, false)?;
                }
                result
            }
            Kind::Return(value) => {
                Err(Flow::Return(value.as_ref().map_or(Ok(Val::Null), |value| self.value(value, scope))?))
            }
            Kind::Break(label) => Err(Flow::Break(label.clone())),
            Kind::Continue(label) => Err(Flow::Continue(label.clone())),
            Kind::Throw(thrown) => Err(Flow::Raise(match self.value(thrown, scope)? {
                Val::Throwable(throwable) => Raise::Exception(throwable),
                Val::Mock(class) => Raise::unsupported(format_args!("throwing the application's own class {class}")),
                other => Raise::cast(&other, "java.lang.Throwable"),
            })),
            Kind::Assert(condition, message) => match (self.truth(condition, scope)?, message) {
                (true, _) => Ok(Val::Null),
                (false, Some(message)) => {
                    Err(Raise::new("java.lang.AssertionError", gdk::text(&self.value(message, scope)?)).into())
                }
                (false, None) => {
                    Err(Raise::new("org.codehaus.groovy.runtime.powerassert.PowerAssertionError", "assert").into())
                }
            },
            _ => Err(Raise::unsupported("`*` outside arguments and lists").into()),
        }
    }

    fn declaration(&self, variable: &Variable, scope: &mut Scope) -> Step {
        let val = match (&variable.value, variable.class.as_deref()) {
            (Some(value), _) => self.value(value, scope)?,
            (None, Some("int" | "long" | "double" | "float" | "short" | "byte" | "char")) => Val::Int(0),
            (None, _) => Val::Null,
        };
        self.declare(variable, val, scope)?;
        Ok(scope.get(&variable.name).unwrap_or_default())
    }

    fn repeat(&self, Loop { label, head, body }: &Loop, scope: &mut Scope) -> Step<()> {
        // Runs the body once; false if that ends the loop.
        let turn = |mut scope: Scope| match self.evaluate(body, &mut scope, false) {
            Err(Flow::Break(target)) if target.is_none() || target == *label => Ok(false),
            Err(Flow::Continue(target)) if target.is_none() || target == *label => Ok(true),
            result => result.map(|_| true),
        };
        match head {
            Head::Each(variable, source) => {
                let mut elements = Elements::of(&self.value(source, scope)?, self.env)?;
                // All turns share the variable, which shows in closures that outlive theirs.
                scope.declare(variable.name.clone(), self.class(variable.class.as_ref()), Val::Null);
                while let Some(element) = elements.next()? {
                    self.assign_name(&variable.name, element, scope)?;
                    if !turn(scope.clone())? {
                        break;
                    }
                }
            }
            Head::While { start, condition, updates, tests_first } => {
                start.iter().try_for_each(|start| self.evaluate(start, scope, false).map(drop))?;
                let mut untested = !tests_first;
                while (std::mem::take(&mut untested)
                    || condition.as_ref().map_or(Ok(true), |test| self.truth(test, scope))?)
                    && turn(scope.clone())?
                {
                    self.body(updates, scope, false)?;
                }
            }
        }
        Ok(())
    }

    fn switch(&self, subject: &Val, cases: &[Case], scope: &mut Scope, used: bool) -> Step {
        let mut chosen = None;
        for (index, label) in
            cases.iter().enumerate().flat_map(|(index, case)| case.labels.iter().map(move |label| (index, label)))
        {
            if operators::is_case(&self.value(label, scope)?, subject, self.env)? {
                chosen = Some(index);
                break;
            }
        }
        let first = chosen.or_else(|| cases.iter().position(|case| case.labels.is_empty())).unwrap_or(cases.len());
        let mut result = Val::Null;
        for case in &cases[first..] {
            // The statement before a closing `break` gives the value.
            let (body, ends) = match case.body.split_last() {
                Some((Node { kind: Kind::Break(None), .. }, before)) => (before, true),
                _ => (&case.body[..], !case.falls_through),
            };
            match self.body(body, scope, used) {
                Err(Flow::Break(None)) => return Ok(Val::Null),
                step => result = step?,
            }
            if ends {
                return Ok(result);
            }
        }
        Ok(result)
    }

    fn catch(&self, throwable: Rc<Throwable>, catches: &[Catch], mut scope: Scope, used: bool) -> Step {
        let thrown = Val::Throwable(throwable.clone());
        let is = |name: &str| class::is_instance(&thrown, &self.run.program.imports.resolve(name)) == Some(true);
        let takes = |catch: &&Catch| {
            if catch.classes.is_empty() { is("Exception") } else { catch.classes.iter().any(|class| is(class)) }
        };
        let catch = catches.iter().find(takes).ok_or(Raise::Exception(throwable))?;
        self.run.failed_line.set(0);
        scope.declare(catch.name.clone(), None, thrown);
        self.evaluate(&catch.body, &mut scope, used)
    }
}
