//! LetsFlow's dialect of JMESPath Community.

mod evaluate;
mod functions;
mod lexer;
mod parser;
mod patterns;
mod strings;

use crate::{Raised, limits};
use runthrough_core::{Name, Value};

#[derive(Debug, Clone)]
pub struct Query {
    root: Node,
    traps: Vec<Trap>,
}

/// A spelling that does not do in LetsFlow what it seems to, and its remedy.
pub type Trap = (&'static str, &'static str);

impl Query {
    pub fn traps(&self) -> impl Iterator<Item = Trap> {
        self.traps.iter().copied()
    }

    pub fn parse(text: &str) -> Raised<Query> {
        parser::parse(text)
    }

    pub fn search(&self, data: &Value) -> Raised<Value> {
        let found = evaluate::Search::new(data).visit(&self.root, data)?;
        if !self.root.is_path() {
            limits::weigh(&found)?;
        }
        Ok(found)
    }
}

#[derive(Debug, Clone)]
enum Node {
    Current,
    Root,
    Literal(Value),
    Field(Name),
    Variable(Name),
    Index(i64),
    Slice([Option<i64>; 3]),
    /// `left.right`, which is null if the left side is.
    Member(Box<Node>, Box<Node>),
    Pipe(Box<Node>, Box<Node>),
    /// The right side for each item of a list; a slice of a text is passed on whole.
    Project(Box<Node>, Box<Node>),
    Values(Box<Node>),
    Flatten(Box<Node>),
    /// A list, a condition, and what to take of each item that meets it.
    Filter(Box<[Node; 3]>),
    List(Vec<Node>),
    Object(Vec<(Name, Node)>),
    Not(Box<Node>),
    Binary(Operator, Box<Node>, Box<Node>),
    Let(Vec<(Name, Node)>, Box<Node>),
    Call(Name, Vec<Node>),
    /// `&expression`
    Reference(Box<Node>),
}

impl Node {
    /// A path only picks a part of the data, so its result is never larger than that.
    fn is_path(&self) -> bool {
        match self {
            Node::Current | Node::Root | Node::Field(_) | Node::Index(_) => true,
            Node::Member(left, right) | Node::Pipe(left, right) => left.is_path() && right.is_path(),
            _ => false,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    FloorDivide,
}
