//! Plain XPath 1.0 over one message.

use super::Content;
use runthrough_core::limits::Limit;
use runthrough_core::{Name, local_part};
use std::sync::Arc;
use xmloxide::tree::Document;
use xmloxide::xpath::ast::{Axis, Expr, NodeTest, Step};
use xmloxide::xpath::{XPathContext, XPathNode, XPathValue, parser};

static BYTES: Limit = Limit::new("RUNTHROUGH_MAX_XPATH_BYTES", 4096);
static DEPTH: Limit = Limit::new("RUNTHROUGH_MAX_XPATH_DEPTH", 32);

/// Prefixes and their namespaces.
pub type Namespaces = Arc<[(Name, Name)]>;

#[derive(Debug)]
pub struct Query {
    pub text: Name,
    qualified: Expr,
    /// For content that has no namespaces.
    unqualified: Expr,
    namespaces: Namespaces,
}

impl Query {
    pub fn parse(text: &str, namespaces: &Namespaces) -> Result<Query, String> {
        Ok(Query::new(text, parse(text)?, namespaces))
    }

    pub(super) fn new(text: &str, mut qualified: Expr, namespaces: &Namespaces) -> Query {
        drop_prefixes(&mut qualified, namespaces);
        let mut unqualified = qualified.clone();
        drop_prefixes(&mut unqualified, &[]);
        Query { text: text.into(), qualified, unqualified, namespaces: namespaces.clone() }
    }

    /// A relative path starts at the root element or, if it finds nothing there, above it.
    pub(super) fn select(&self, content: &Content, variables: &[XPathValue]) -> Result<XPathValue, String> {
        let from = |node| {
            let mut context = XPathContext::new(&content.document, node);
            self.namespaces.iter().for_each(|(prefix, uri)| context.set_namespace(prefix, uri));
            for (index, value) in variables.iter().enumerate() {
                context.set_variable(&index.to_string(), value.clone());
            }
            let tree = if content.has_namespaces { &self.qualified } else { &self.unqualified };
            context.evaluate(tree).map_err(|error| error.to_string())
        };
        let top = content.document.root();
        match from(content.document.root_element().unwrap_or(top))? {
            XPathValue::NodeSet(nodes) if nodes.is_empty() => from(top),
            found => Ok(found),
        }
    }

    /// The trimmed text of what the query finds, unless that is empty.
    pub fn locate(&self, content: &Content) -> Result<Option<Name>, String> {
        let text = text_of(&content.document, &self.select(content, &[])?);
        Ok(Some(Name::from(text.trim())).filter(|text| !text.is_empty()))
    }
}

pub(super) fn text_of(document: &Document, value: &XPathValue) -> String {
    match value {
        XPathValue::NodeSet(nodes) => match nodes.first() {
            None => String::new(),
            Some(XPathNode::Node(node)) => document.text_content(*node),
            Some(XPathNode::Attribute { owner, index }) => document.attributes(*owner)[*index as usize].value.clone(),
        },
        scalar => scalar.to_xpath_string(),
    }
}

/// The parser recurses, so size and nesting are checked first.
pub(super) fn parse(text: &str) -> Result<Expr, String> {
    if text.len() as u64 > BYTES.get() {
        return Err(format!("it is longer than {} bytes; {}", BYTES.get(), BYTES.how_to_raise()));
    }
    let mut depth = 0u64;
    for character in text.chars() {
        match character {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > DEPTH.get() {
            return Err(format!("it is nested more than {} deep; {}", DEPTH.get(), DEPTH.how_to_raise()));
        }
    }
    parser::parse(text).map_err(|error| error.to_string())
}

/// The expressions and location steps directly inside an expression.
pub(super) fn parts(tree: &mut Expr) -> (Vec<&mut Expr>, &mut [Step]) {
    match tree {
        Expr::Number(_) | Expr::String(_) | Expr::Variable(_) => (Vec::new(), &mut []),
        Expr::BinaryOp { left, right, .. } | Expr::Union(left, right) => (vec![left, right], &mut []),
        Expr::UnaryNeg(inner) => (vec![inner], &mut []),
        Expr::FunctionCall { args, .. } => (args.iter_mut().collect(), &mut []),
        Expr::Path { steps } | Expr::RootPath { steps } => (Vec::new(), steps),
        Expr::Filter { expr, predicates } => ([&mut **expr].into_iter().chain(predicates).collect(), &mut []),
        Expr::FilterPath { expr, steps } => (vec![expr], steps),
    }
}

/// Names whose prefix is not among `kept` go by their local part, as do all attributes.
fn drop_prefixes(tree: &mut Expr, kept: &[(Name, Name)]) {
    let is_kept = |prefix: &str| kept.iter().any(|(known, _)| known == prefix);
    let (inner, steps) = parts(tree);
    inner.into_iter().for_each(|inner| drop_prefixes(inner, kept));
    for step in steps {
        match &mut step.node_test {
            NodeTest::Name(name)
                if (step.axis == Axis::Attribute
                    || !name.split_once(':').is_some_and(|(prefix, _)| is_kept(prefix))) =>
            {
                *name = local_part(name).to_owned();
            }
            NodeTest::PrefixWildcard(prefix) if !is_kept(prefix) => step.node_test = NodeTest::Wildcard,
            _ => {}
        }
        step.predicates.iter_mut().for_each(|predicate| drop_prefixes(predicate, kept));
    }
}
