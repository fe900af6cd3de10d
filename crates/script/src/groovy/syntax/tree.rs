//! The syntax tree. Statements have values in Groovy, so they are nodes like any other.

use runthrough_core::{Name, format_name};
use runthrough_java::{BigDecimal, BigInt, class};
use std::sync::Arc;

#[derive(Debug)]
pub struct Program {
    pub body: Vec<Node>,
    pub methods: Vec<(Name, Arc<Function>)>,
    pub imports: Imports,
    /// The keys of `beans` that it may need.
    pub calls: Vec<Name>,
}

#[derive(Debug)]
pub struct Node {
    pub line: u32,
    pub kind: Kind,
}

#[derive(Debug)]
pub enum Kind {
    Literal(Literal),
    /// A string with `${...}` parts.
    Template(Vec<Node>),
    Name(Name),
    List(Vec<Node>),
    /// The key of `*: map` is `None`.
    Map(Vec<(Option<Node>, Node)>),
    /// `*list`, among arguments or elements.
    Spread(Box<Node>),
    Range {
        ends: Box<[Node; 2]>,
        open: [bool; 2],
    },
    Unary(&'static str, Box<Node>),
    Binary(&'static str, Box<[Node; 2]>),
    Ternary(Box<[Node; 3]>),
    /// The operator is that of `+=` and its like, without the `=`.
    Assign {
        target: Box<Node>,
        operator: Option<&'static str>,
        value: Box<Node>,
    },
    /// `++` and `--`.
    Step {
        target: Box<Node>,
        method: &'static str,
        prefix: bool,
    },
    Member(Box<Member>),
    Index {
        target: Box<Node>,
        index: Box<Node>,
        safe: bool,
    },
    Method(Box<Member>, Vec<Node>),
    /// A call without a receiver.
    Function(Name, Vec<Node>),
    /// `target.&name` or `Class::name`.
    Reference(Box<Node>, Name),
    New(Name, Vec<Node>),
    /// `(Type) value`, or with `as`.
    Cast {
        class: Name,
        value: Box<Node>,
        with_as: bool,
    },
    InstanceOf(Box<Node>, Name),
    Closure(Arc<Function>),
    /// Statements that share a scope of their own.
    Block(Vec<Node>),
    Declare(Vec<Variable>),
    /// `def (a, b) = list`.
    Unpack(Vec<Variable>, Box<Node>),
    /// Conditions with their branches, and the last `else`.
    If(Vec<(Node, Node)>, Option<Box<Node>>),
    Loop(Box<Loop>),
    Switch(Box<Node>, Vec<Case>),
    Try {
        body: Box<Node>,
        catches: Vec<Catch>,
        finally: Option<Box<Node>>,
    },
    Return(Option<Box<Node>>),
    Break(Option<Name>),
    Continue(Option<Name>),
    Throw(Box<Node>),
    Assert(Box<Node>, Option<Box<Node>>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Literal {
    Null,
    Bool(bool),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    BigInteger(BigInt),
    BigDecimal(BigDecimal),
    Text(Name),
}

#[derive(Debug)]
pub struct Member {
    pub target: Node,
    pub name: Node,
    pub navigation: Navigation,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Navigation {
    Plain,
    /// `?.`
    Safe,
    /// `*.`
    Each,
}

/// A local variable or a parameter.
#[derive(Debug)]
pub struct Variable {
    pub name: Name,
    pub class: Option<Name>,
    pub value: Option<Node>,
}

#[derive(Debug)]
pub struct Function {
    /// `None` for a closure with the implicit `it`.
    pub parameters: Option<Vec<Variable>>,
    pub returns: Option<Name>,
    pub body: Vec<Node>,
}

#[derive(Debug)]
pub struct Loop {
    pub label: Option<Name>,
    pub head: Head,
    pub body: Node,
}

#[derive(Debug)]
pub enum Head {
    Each(Variable, Node),
    /// `while`, `do` and the classic `for`.
    While {
        start: Option<Node>,
        condition: Option<Node>,
        updates: Vec<Node>,
        tests_first: bool,
    },
}

#[derive(Debug)]
pub struct Case {
    /// None for `default`.
    pub labels: Vec<Node>,
    pub body: Vec<Node>,
    pub falls_through: bool,
}

#[derive(Debug)]
pub struct Catch {
    pub classes: Vec<Name>,
    pub name: Name,
    pub body: Node,
}

#[derive(Debug, Default)]
pub struct Imports {
    /// Simple names and aliases, with what they stand for.
    pub classes: Vec<(Name, Name)>,
    pub packages: Vec<Name>,
    /// A class, and the name of its member or `*`.
    pub statics: Vec<(Name, Name)>,
}

const DEFAULT_PACKAGES: [&str; 6] = ["java.lang", "java.util", "java.io", "java.net", "groovy.lang", "java.math"];

pub fn is_capitalized(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

impl Imports {
    /// The full name of a class that is imported by name, or that we know.
    pub fn find(&self, name: &str) -> Option<Name> {
        if let Some((_, full)) = self.classes.iter().find(|(simple, _)| simple == name) {
            return Some(full.clone());
        }
        let packages = self.packages.iter().map(Name::as_str).chain(DEFAULT_PACKAGES);
        let candidates = packages.map(|package| format_name!("{package}.{name}"));
        std::iter::once(class::canonical(name)).chain(candidates).find(|full| class::is_known(full))
    }

    /// The same for a type, which stays as it is written if it is primitive or the application's.
    pub fn resolve(&self, name: &str) -> Name {
        match name.strip_suffix("[]") {
            Some(element) => format_name!("{}[]", self.resolve(element)),
            None => self.find(name).unwrap_or_else(|| name.into()),
        }
    }

    /// The class from which a static member is imported.
    pub fn owner(&self, member: &str) -> Option<&Name> {
        let by = |wanted: &str| self.statics.iter().find(|(_, name)| name == wanted).map(|(class, _)| class);
        by(member).or_else(|| by("*"))
    }
}

impl Node {
    pub fn as_name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Name(name) => Some(name),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&Name> {
        match &self.kind {
            Kind::Literal(Literal::Text(text)) => Some(text),
            _ => None,
        }
    }

    /// `a.b.c`, if the node is only names and dots.
    pub fn path(&self) -> Option<Name> {
        match &self.kind {
            Kind::Name(name) => Some(name.clone()),
            Kind::Member(member) => Some(format_name!("{}.{}", member.target.path()?, member.name.as_text()?)),
            _ => None,
        }
    }
}
