//! The tree of a parsed expression.

use crate::Type;
use crate::builtins::Builtin;
use runthrough_core::{Name, Value};
use std::cmp::Ordering;
use std::sync::Arc;

/// The name under which a unary test sees its input.
pub(crate) const INPUT: &str = "?";

#[derive(Debug)]
pub enum Expr {
    Literal(Value),
    Name(Name),
    Path(Box<Expr>, Name),
    Filter(Box<Expr>, Box<Expr>),
    List(Vec<Expr>),
    /// Each entry sees those before it. A boxed context may end in a result, which is then its value.
    Context(Vec<(Name, Expr)>, Option<Box<Expr>>),
    /// A context whose entries do not see one another: a row of a relation.
    Row(Vec<(Name, Expr)>),
    Interval(Box<Interval>),
    /// A range with one end, such as `< 5`.
    Bound(Comparison, Box<Expr>),
    Negate(Box<Expr>),
    /// Worked from the left.
    Arithmetic(Box<Expr>, Vec<(Operator, Expr)>),
    Compare(Comparison, Box<Expr>, Box<Expr>),
    Between(Box<[Expr; 3]>),
    In(Box<Expr>, Vec<Test>),
    InstanceOf(Box<Expr>, Box<Type>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    If(Box<[Expr; 3]>),
    Loop(LoopKind, Vec<Iteration>, Box<Expr>),
    Function(Arc<Lambda>),
    Call(Box<Call>),
    /// The value converted to a type, or null.
    Typed(Box<Expr>, Box<Type>),
    /// The value if it has this type; else the enclosing boxed expression is null.
    Required(Box<Expr>, Box<Type>),
    /// Logic that the [`Host`](crate::Host) runs, such as a decision table.
    Hosted(u32),
    /// Something that stops a run when it is reached.
    Unsupported(Name),
}

#[derive(Debug)]
pub struct Interval {
    pub start: Expr,
    pub end: Expr,
    pub start_included: bool,
    pub end_included: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LoopKind {
    For,
    Some,
    Every,
}

/// `name in from`, or `name in from..to`.
#[derive(Debug)]
pub struct Iteration {
    pub name: Name,
    pub from: Expr,
    pub to: Option<Expr>,
}

#[derive(Debug)]
pub struct Lambda {
    pub parameters: Vec<(Name, Type)>,
    pub body: Expr,
}

#[derive(Debug)]
pub struct Call {
    pub callee: Expr,
    pub arguments: Vec<Expr>,
    /// One for each argument, or none.
    pub names: Vec<Name>,
    /// What the callee's name means unless a local function hides it.
    pub(crate) builtin: Option<&'static Builtin>,
}

/// The content of an input cell.
#[derive(Debug)]
pub enum Tests {
    Any,
    OneOf(Vec<Test>),
    NoneOf(Vec<Test>),
}

#[derive(Debug)]
pub enum Test {
    Compare(Comparison, Expr),
    Within(Box<Interval>),
    /// The input equals this value, or is in this list or range.
    Value(Expr),
    /// A condition on `?`.
    Condition(Expr),
}

/// What an expression takes from outside itself.
#[derive(Debug, Default)]
pub struct Uses {
    pub variables: Vec<Name>,
    /// Called by name, and not built in.
    pub functions: Vec<Name>,
    pub is_unsupported: bool,
    bound: Vec<Name>,
}

impl Operator {
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "**"][self as usize]
    }
}

impl Comparison {
    pub fn symbol(self) -> &'static str {
        ["=", "!=", "<", "<=", ">", ">="][self as usize]
    }

    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Comparison::Equal => order.is_eq(),
            Comparison::NotEqual => order.is_ne(),
            Comparison::Less => order.is_lt(),
            Comparison::AtMost => order.is_le(),
            Comparison::Greater => order.is_gt(),
            Comparison::AtLeast => order.is_ge(),
        }
    }
}

impl Expr {
    pub const NULL: Expr = Expr::Literal(Value::Null);

    pub fn call(callee: Expr, arguments: Vec<Expr>, names: Vec<Name>) -> Expr {
        let builtin = if let Expr::Name(name) = &callee { Builtin::named(name) } else { None };
        Expr::Call(Box::new(Call { callee, arguments, names, builtin }))
    }

    pub fn typed(self, wanted: Type) -> Expr {
        if matches!(wanted, Type::Any) { self } else { Expr::Typed(Box::new(self), Box::new(wanted)) }
    }

    pub fn as_literal(&self) -> Option<&Value> {
        if let Expr::Literal(value) = self { Some(value) } else { None }
    }

    pub fn uses(&self) -> Uses {
        let mut uses = Uses::default();
        uses.expression(self);
        uses
    }
}

impl Tests {
    pub fn parts(&self) -> &[Test] {
        match self {
            Tests::Any => &[],
            Tests::OneOf(tests) | Tests::NoneOf(tests) => tests,
        }
    }

    /// The values that the tests compare with, if all are written out.
    pub fn literals(&self) -> Option<Vec<&Value>> {
        self.parts().iter().flat_map(Test::operands).map(Expr::as_literal).collect()
    }

    /// Like [`literals`](Self::literals), but it also looks into conditions such as `? > 1 and ? < 5`.
    pub fn compared(&self) -> Option<Vec<&Value>> {
        compared(self.parts().iter().flat_map(Test::operands))
    }

    pub fn uses(&self) -> Uses {
        let mut uses = Uses::default();
        uses.all(self.parts().iter().flat_map(Test::operands));
        uses
    }
}

/// The literals in expressions that do nothing but compare them with `?`.
fn compared<'a>(expressions: impl IntoIterator<Item = &'a Expr>) -> Option<Vec<&'a Value>> {
    let mut pending: Vec<&Expr> = expressions.into_iter().collect();
    let (mut found, mut next) = (Vec::new(), 0);
    while let Some(expression) = pending.get(next).copied() {
        match expression {
            Expr::Literal(value) => found.push(value),
            Expr::Name(name) if name == INPUT => {}
            Expr::And(parts) | Expr::Or(parts) => pending.extend(parts),
            Expr::Compare(_, left, right) => pending.extend([&**left, &**right]),
            Expr::Between(parts) => pending.extend(parts.iter()),
            Expr::In(value, tests) => {
                pending.extend([&**value].into_iter().chain(tests.iter().flat_map(Test::operands)))
            }
            _ => return None,
        }
        next += 1;
    }
    Some(found)
}

impl Test {
    fn operands(&self) -> impl Iterator<Item = &Expr> {
        let (first, second) = match self {
            Test::Compare(_, operand) | Test::Value(operand) | Test::Condition(operand) => (operand, None),
            Test::Within(interval) => (&interval.start, Some(&interval.end)),
        };
        [first].into_iter().chain(second)
    }
}

impl Uses {
    fn all<'a>(&mut self, expressions: impl IntoIterator<Item = &'a Expr>) {
        expressions.into_iter().for_each(|expression| self.expression(expression));
    }

    fn expression(&mut self, expression: &Expr) {
        let outer = self.bound.len();
        match expression {
            Expr::Literal(_) | Expr::Hosted(_) => {}
            Expr::Unsupported(_) => self.is_unsupported = true,
            Expr::Row(entries) => self.all(entries.iter().map(|(_, entry)| entry)),
            Expr::Name(name) => {
                if name != INPUT && !self.bound.contains(name) && !self.variables.contains(name) {
                    self.variables.push(name.clone());
                }
            }
            Expr::Path(inner, _)
            | Expr::Bound(_, inner)
            | Expr::Negate(inner)
            | Expr::InstanceOf(inner, _)
            | Expr::Typed(inner, _)
            | Expr::Required(inner, _) => self.expression(inner),
            Expr::Filter(list, condition) => {
                self.expression(list);
                self.bound.push("item".into());
                self.expression(condition);
            }
            Expr::List(parts) | Expr::And(parts) | Expr::Or(parts) => self.all(parts),
            Expr::Context(entries, result) => {
                for (name, entry) in entries {
                    self.bound.extend(matches!(entry, Expr::Function(_)).then(|| name.clone()));
                    self.expression(entry);
                    self.bound.push(name.clone());
                }
                self.all(result.as_deref());
            }
            Expr::Interval(interval) => self.all([&interval.start, &interval.end]),
            Expr::Arithmetic(first, rest) => self.all([&**first].into_iter().chain(rest.iter().map(|(_, term)| term))),
            Expr::Compare(_, left, right) => self.all([&**left, &**right]),
            Expr::Between(parts) | Expr::If(parts) => self.all(parts.iter()),
            Expr::In(value, tests) => self.all([&**value].into_iter().chain(tests.iter().flat_map(Test::operands))),
            Expr::Loop(_, iterations, body) => {
                for iteration in iterations {
                    self.all([&iteration.from].into_iter().chain(&iteration.to));
                    self.bound.push(iteration.name.clone());
                }
                self.bound.push("partial".into());
                self.expression(body);
            }
            Expr::Function(lambda) => {
                self.bound.extend(lambda.parameters.iter().map(|(name, _)| name.clone()));
                self.expression(&lambda.body);
            }
            Expr::Call(call) => {
                match &call.callee {
                    Expr::Name(name) if call.builtin.is_some() || self.bound.contains(name) => {}
                    Expr::Name(name) => self.functions.push(name.clone()),
                    callee => self.expression(callee),
                }
                self.all(&call.arguments);
            }
        }
        self.bound.truncate(outer);
    }
}
