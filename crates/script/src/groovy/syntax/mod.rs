//! Groovy's source to its syntax tree.

mod calls;
mod expressions;
mod lexer;
mod parser;
mod primaries;
mod scopes;
mod statements;
mod strings;
pub(crate) mod tree;

pub(super) use parser::parse;
