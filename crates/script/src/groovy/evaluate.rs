//! Evaluates expressions.

use super::closure::Closure;
use super::scope::Scope;
use super::syntax::tree::{Kind, Literal, Node};
use super::{Flow, Interpreter, Step, access, casts, gdk, operators};
use runthrough_java::{Raise, Val, class};
use std::rc::Rc;

impl Interpreter<'_, '_> {
    pub(super) fn value(&self, node: &Node, scope: &mut Scope) -> Step {
        self.evaluate(node, scope, true)
    }

    pub(super) fn truth(&self, node: &Node, scope: &mut Scope) -> Step<bool> {
        Ok(gdk::truth(&self.value(node, scope)?)?)
    }

    pub(super) fn evaluate(&self, node: &Node, scope: &mut Scope, used: bool) -> Step {
        let step = self.env.nest(|| Ok(self.dispatch(node, scope, used))).unwrap_or_else(|raise| Err(raise.into()));
        if matches!(step, Err(Flow::Raise(_))) && self.run.failed_line.get() == 0 {
            self.run.failed_line.set(node.line);
        }
        step
    }

    fn dispatch(&self, node: &Node, scope: &mut Scope, used: bool) -> Step {
        match &node.kind {
            Kind::Literal(literal) => Ok(literal_val(literal)),
            Kind::Name(name) => Ok(self.name(name, scope)?.ok_or_else(|| self.unknown(name))?),
            Kind::Binary(operator, operands) => self.binary(operator, operands, scope),
            Kind::Ternary(nodes) => {
                self.evaluate(&nodes[if self.truth(&nodes[0], scope)? { 1 } else { 2 }], scope, used)
            }
            Kind::Assign { target, operator, value } => self.assignment(target, *operator, value, scope),
            Kind::Member(member) => self.member(node, member, scope),
            Kind::Method(member, args) => self.method(member, args, scope, used),
            Kind::Function(name, args) => Ok(self.function(name, &self.values(args, scope)?, scope, used)?),
            _ => self.operation(node, scope, used),
        }
    }

    #[inline(never)]
    fn operation(&self, node: &Node, scope: &mut Scope, used: bool) -> Step {
        let (env, imports) = (self.env, &self.run.program.imports);
        Ok(match &node.kind {
            Kind::Template(parts) => {
                let mut text = String::new();
                for part in parts {
                    text.push_str(&gdk::text(&self.value(part, scope)?));
                    env.bulk(text.len())?;
                }
                Val::GString(text.into())
            }
            Kind::List(elements) => self.values(elements, scope)?.into(),
            Kind::Map(entries) => {
                let mut pairs = Vec::new();
                for (key, value) in entries {
                    match (key.as_ref().map(|key| self.value(key, scope)).transpose()?, self.value(value, scope)?) {
                        (Some(key), value) => pairs.push((key, value)),
                        (None, spread) => {
                            pairs.extend(spread.as_map().ok_or_else(|| Raise::cast(&spread, "java.util.Map"))?.pairs())
                        }
                    }
                }
                env.steps(pairs.len() as u64).map(|()| Val::map(pairs))?
            }
            Kind::Range { ends, open } => {
                operators::range(&self.value(&ends[0], scope)?, &self.value(&ends[1], scope)?, *open, env)?
            }
            Kind::Unary("!", operand) => (!self.truth(operand, scope)?).into(),
            Kind::Unary(operator, operand) => operators::unary(operator, &self.value(operand, scope)?, env)?,
            Kind::Step { target, method, prefix } => self.step(target, method, *prefix, scope)?,
            Kind::Index { target, index, safe } => match self.value(target, scope)? {
                Val::Null if *safe => Val::Null,
                target => access::index(&target, &self.index(index, &target, scope)?, env)?,
            },
            Kind::Reference(target, name) => self.reference(target, name, scope)?,
            Kind::New(class, args) => gdk::construct(&imports.resolve(class), &self.values(args, scope)?, env)?,
            Kind::Cast { class, value, with_as: true } => {
                casts::convert(self.value(value, scope)?, &imports.resolve(class), env)?
            }
            Kind::Cast { class, value, .. } => casts::cast(self.value(value, scope)?, &imports.resolve(class), env)?,
            Kind::InstanceOf(value, class) => {
                let is = class::is_instance(&self.value(value, scope)?, &imports.resolve(class));
                is.ok_or_else(|| Raise::unsupported(format_args!("`instanceof` with the application's class {class}")))?
                    .into()
            }
            Kind::Closure(function) => Val::Function(Rc::new(Closure {
                function: function.clone(),
                scope: self.run.capture(scope),
                run: self.run.clone(),
            })),
            _ => return self.statement(node, scope, used),
        })
    }

    /// Arguments or elements, with those of each `*list` in its place.
    pub(super) fn values(&self, nodes: &[Node], scope: &mut Scope) -> Step<Vec<Val>> {
        let mut values = Vec::with_capacity(nodes.len());
        for node in nodes {
            match &node.kind {
                Kind::Spread(list) => values.extend(gdk::items(&self.value(list, scope)?, self.env)?),
                _ => values.push(self.value(node, scope)?),
            }
        }
        Ok(self.env.bulk(values.len()).map(|()| values)?)
    }

    /// A range as an index counts negative ends from the back before it leaves an open end out.
    fn index(&self, index: &Node, target: &Val, scope: &mut Scope) -> Step {
        let Kind::Range { ends, open } = &index.kind else { return self.value(index, scope) };
        let (from, to) = (self.value(&ends[0], scope)?, self.value(&ends[1], scope)?);
        let absolute = |end: Val| if open.contains(&true) { access::from_start(end, target) } else { end };
        Ok(operators::range(&absolute(from), &absolute(to), *open, self.env)?)
    }

    #[inline(never)]
    fn binary(&self, operator: &str, [left, right]: &[Node; 2], scope: &mut Scope) -> Step {
        let left = self.value(left, scope)?;
        Ok(match operator {
            "&&" => (gdk::truth(&left)? && self.truth(right, scope)?).into(),
            "||" => (gdk::truth(&left)? || self.truth(right, scope)?).into(),
            "?:" if gdk::truth(&left)? => left,
            "?:" => self.value(right, scope)?,
            _ => operators::binary(operator, &left, &self.value(right, scope)?, self.env)?,
        })
    }
}

fn literal_val(literal: &Literal) -> Val {
    match literal {
        Literal::Null => Val::Null,
        Literal::Bool(truth) => Val::Bool(*truth),
        Literal::Int(number) => Val::Int(*number),
        Literal::Long(number) => Val::Long(*number),
        Literal::Float(number) => Val::Float(*number),
        Literal::Double(number) => Val::Double(*number),
        Literal::BigInteger(number) => number.clone().into(),
        Literal::BigDecimal(number) => number.clone().into(),
        Literal::Text(text) => Val::Str(text.clone()),
    }
}
