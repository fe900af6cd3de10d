//! Runs a query's tree on data.

use super::{Node, Operator};
use crate::Raised;
use crate::js::{Js, number};
use crate::limits::{self, Work};
use runthrough_core::{Value, Vars};

pub struct Search<'a> {
    root: &'a Value,
    /// The variables of each enclosing `let`, the innermost last.
    scopes: Vec<Vars>,
    pub work: Work,
}

/// JMESPath's truth, in which 0 is true and what is empty is false.
fn holds(value: &Value) -> bool {
    match value {
        // A date has no members, so LetsFlow takes it for an empty object.
        Value::Null | Value::Date(_) => false,
        Value::Bool(truth) => *truth,
        Value::Text(text) => !text.is_empty(),
        Value::List(items) => !items.is_empty(),
        Value::Map(entries) => !entries.is_empty(),
        _ => true,
    }
}

impl<'a> Search<'a> {
    pub fn new(root: &'a Value) -> Search<'a> {
        Search { root, scopes: Vec::new(), work: Work::default() }
    }

    pub(super) fn visit(&mut self, node: &Node, value: &Value) -> Raised<Value> {
        self.work.add(1)?;
        Ok(match node {
            Node::Current => value.clone(),
            Node::Root => self.root.clone(),
            Node::Literal(literal) => literal.clone(),
            Node::Field(name) => value.at(name).clone(),
            Node::Variable(name) => self.variable(name)?,
            Node::Index(index) => {
                let index = if *index < 0 { index + value.items().len() as i64 } else { *index };
                usize::try_from(index).ok().and_then(|index| value.items().get(index).cloned()).into()
            }
            Node::Slice(parts) => slice(value, *parts)?,
            Node::Member(left, right) => match self.visit(left, value)? {
                Value::Null => Value::Null,
                found => self.visit(right, &found)?,
            },
            Node::Pipe(left, right) => {
                let found = self.visit(left, value)?;
                self.visit(right, &found)?
            }
            Node::Project(left, right) => match (self.visit(left, value)?, &**left) {
                (text @ Value::Text(_), Node::Pipe(_, last)) if matches!(**last, Node::Slice(_)) => {
                    self.visit(right, &text)?
                }
                (list, _) => self.project(&list, None, right)?,
            },
            Node::Filter(parts) => {
                let list = self.visit(&parts[0], value)?;
                self.project(&list, Some(&parts[1]), &parts[2])?
            }
            Node::Values(object) => match self.visit(object, value)? {
                found if found.kind() == "object" => Value::list(found.members().into_iter().map(|m| m.1.clone())),
                _ => Value::Null,
            },
            Node::Flatten(list) => {
                let list = self.visit(list, value)?;
                self.flatten(&list)?
            }
            Node::List(items) => items.iter().map(|item| self.visit(item, value)).collect::<Raised<Vec<_>>>()?.into(),
            Node::Object(members) => self.bind(members, value)?.into(),
            Node::Not(inner) => (!holds(&self.visit(inner, value)?)).into(),
            Node::Binary(operator, left, right) => self.binary(*operator, left, right, value)?,
            Node::Let(bindings, body) => {
                let scope = self.bind(bindings, value)?;
                self.scopes.push(scope);
                let found = self.visit(body, value)?;
                self.scopes.pop();
                found
            }
            Node::Call(name, arguments) => self.call(name, arguments, value)?,
            Node::Reference(_) => return Err("`&` stands only before an argument of a function such as sort_by".into()),
        })
    }

    /// Evaluates an `&` argument for each item. LetsFlow hides the variables of `let` from it.
    pub(super) fn keys(&mut self, reference: &Node, items: &[Value]) -> Raised<Vec<Value>> {
        let scopes = std::mem::take(&mut self.scopes);
        let keys = items.iter().map(|item| self.visit(reference, item)).collect();
        self.scopes = scopes;
        keys
    }

    fn variable(&self, name: &str) -> Raised<Value> {
        match self.scopes.iter().rev().enumerate().find_map(|(out, scope)| Some((out, scope.get(name)?))) {
            Some((out, value)) if out == 0 || value.truthy() => Ok(value.clone()),
            Some((_, value)) => Err(format!("${name} is {value}, which LetsFlow cannot read from an inner `let`")),
            None => Err(format!("the variable ${name} is not defined here")),
        }
    }

    fn bind(&mut self, members: &[(runthrough_core::Name, Node)], value: &Value) -> Raised<Vars> {
        members.iter().map(|(name, node)| Ok((name.clone(), self.visit(node, value)?))).collect()
    }

    fn project(&mut self, list: &Value, condition: Option<&Node>, take: &Node) -> Raised<Value> {
        let Some(items) = list.as_list() else { return Ok(Value::Null) };
        let mut taken = Vec::new();
        for item in items {
            if condition.map_or(Ok(true), |condition| self.visit(condition, item).map(|met| holds(&met)))? {
                taken.extend(Some(self.visit(take, item)?).filter(|found| !found.is_null()));
            }
        }
        Ok(taken.into())
    }

    fn flatten(&mut self, list: &Value) -> Raised<Value> {
        let Some(items) = list.as_list() else { return Ok(Value::Null) };
        self.work.add(items.iter().map(|item| item.items().len()).sum())?;
        Ok(Value::list(items.iter().flat_map(|item| item.as_list().unwrap_or(std::slice::from_ref(item))).cloned()))
    }

    fn binary(&mut self, operator: Operator, left: &Node, right: &Node, value: &Value) -> Raised<Value> {
        let left = self.visit(left, value)?;
        if let Operator::Or | Operator::And = operator {
            return if holds(&left) == (operator == Operator::Or) { Ok(left) } else { self.visit(right, value) };
        }
        let right = self.visit(right, value)?;
        if let Operator::Equal | Operator::Unequal = operator {
            if left.kind() == right.kind() && left.as_str().is_none() {
                self.work.add(limits::weigh(&left)?)?;
            }
            return Ok((left.same(&right) == (operator == Operator::Equal)).into());
        }
        let numbers = left.as_f64().zip(right.as_f64());
        Ok(match (operator, numbers) {
            (Operator::Less, _) => numbers.map(|(a, b)| a < b).into(),
            (Operator::AtMost, _) => numbers.map(|(a, b)| a <= b).into(),
            (Operator::Greater, _) => numbers.map(|(a, b)| a > b).into(),
            (Operator::AtLeast, _) => numbers.map(|(a, b)| a >= b).into(),
            (_, None) => return Err(format!("arithmetic needs numbers, but got {} and {}", left.kind(), right.kind())),
            (Operator::Divide | Operator::FloorDivide, Some(_)) if !right.truthy() => {
                return Err("division by zero".into());
            }
            (Operator::Add, Some((a, b))) => number(a + b),
            (Operator::Subtract, Some((a, b))) => number(a - b),
            (Operator::Multiply, Some((a, b))) => number(a * b),
            (Operator::Divide, Some((a, b))) => number(a / b),
            (Operator::FloorDivide, Some((a, b))) => number((a / b).floor()),
            (_, Some((a, b))) => number(a % b),
        })
    }
}

fn slice(value: &Value, parts: [Option<i64>; 3]) -> Raised<Value> {
    Ok(match value {
        Value::List(items) => Value::list(positions(items.len(), parts)?.map(|at| items[at].clone())),
        Value::Text(text) => {
            let chars: Vec<char> = text.chars().collect();
            positions(chars.len(), parts)?.map(|at| chars[at]).collect::<String>().into()
        }
        _ => Value::Null,
    })
}

fn positions(length: usize, [start, stop, step]: [Option<i64>; 3]) -> Raised<impl Iterator<Item = usize>> {
    let (length, step) = (length as i64, step.unwrap_or(1));
    if step == 0 {
        return Err("the step of a slice cannot be 0".into());
    }
    let (lowest, highest) = if step < 0 { (-1, length - 1) } else { (0, length) };
    let (first, last) = if step < 0 { (highest, lowest) } else { (lowest, highest) };
    let place = |at: i64| (if at < 0 { at + length } else { at }).clamp(lowest, highest);
    let stop = stop.map_or(last, place);
    let all = std::iter::successors(Some(start.map_or(first, place)), move |at| at.checked_add(step));
    Ok(all.take_while(move |at| if step < 0 { *at > stop } else { *at < stop }).map(|at| at as usize))
}
