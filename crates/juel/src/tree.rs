//! The syntax tree.

use runthrough_core::Name;

#[derive(Debug, Clone)]
pub(crate) enum Node {
    /// Text outside the braces.
    Text(Name),
    /// Text and expressions, joined.
    Composite(Vec<Node>),
    Null,
    Bool(bool),
    Long(i64),
    Double(f64),
    String(Name),
    Name(Name),
    /// `target.name` or `target[key]`.
    Property(Box<Node>, Box<Node>),
    Method {
        target: Box<Node>,
        name: Box<Node>,
        args: Vec<Node>,
    },
    /// The name has its prefix, as in `var:get`.
    Function(Name, Vec<Node>),
    Unary(Unary, Box<Node>),
    /// An operand and the operators of one precedence that follow it; flat, so that a long chain
    /// needs no stack.
    Chain(Box<Node>, Vec<(Binary, Node)>),
    Choice(Box<[Node; 3]>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unary {
    Not,
    Negate,
    Empty,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Binary {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

impl Node {
    /// Shows this node and all below it, from left to right.
    pub fn visit(&self, see: &mut dyn FnMut(&Node)) {
        see(self);
        match self {
            Node::Composite(nodes) | Node::Function(_, nodes) => nodes.iter().for_each(|node| node.visit(see)),
            Node::Property(target, key) => [target, key].iter().for_each(|node| node.visit(see)),
            Node::Method { target, name, args } => {
                [&**target, name].into_iter().chain(args).for_each(|node| node.visit(see));
            }
            Node::Unary(_, operand) => operand.visit(see),
            Node::Chain(first, rest) => {
                first.visit(see);
                rest.iter().for_each(|(_, node)| node.visit(see));
            }
            Node::Choice(nodes) => nodes.iter().for_each(|node| node.visit(see)),
            _ => {}
        }
    }

    /// The parts of `name > 100` and its like.
    #[inline]
    pub fn as_test(&self) -> Option<(&str, Binary, &Node)> {
        let Node::Chain(first, rest) = self else { return None };
        match &rest[..] {
            [(Binary::And | Binary::Or, _)] => None,
            [(operator, literal @ (Node::Long(_) | Node::String(_)))] => Some((first.as_name()?, *operator, literal)),
            _ => None,
        }
    }

    pub fn as_name(&self) -> Option<&str> {
        match self {
            Node::Name(name) => Some(name),
            _ => None,
        }
    }
}
