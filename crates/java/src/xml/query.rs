//! Spin's `xPath`, which runs on a copy of the tree in the XPath library's own form.

use super::element::Attribute;
use super::{Element, XMLNS, error};
use crate::{Call, Env, Native, Raise, Res, Val};
use runthrough_core::Name;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;
use xmloxide::tree::{self, Document, NodeId, NodeKind};
use xmloxide::xpath::ast::{Axis, Expr, NodeTest, Step};
use xmloxide::xpath::{XPathContext, XPathNode, XPathValue, parser};

/// The library's parser recurses without a bound of its own.
const MAX_LENGTH: usize = 1000;

/// A prefix that no expression can have.
const NO_NAMESPACE: &str = "%";

/// In XPath a name without a prefix is in no namespace, where the library would take it for any.
fn qualify(expression: &mut Expr) {
    let qualify_step = |step: &mut Step| {
        if let (NodeTest::Name(name), false) =
            (&mut step.node_test, matches!(step.axis, Axis::Attribute | Axis::Namespace))
            && !name.contains(':')
        {
            *name = format!("{NO_NAMESPACE}:{name}");
        }
        step.predicates.iter_mut().for_each(qualify);
    };
    match expression {
        Expr::BinaryOp { left, right, .. } | Expr::Union(left, right) => {
            [left, right].into_iter().for_each(|side| qualify(side))
        }
        Expr::UnaryNeg(operand) => qualify(operand),
        Expr::FunctionCall { args, .. } => args.iter_mut().for_each(qualify),
        Expr::Path { steps } | Expr::RootPath { steps } => steps.iter_mut().for_each(qualify_step),
        Expr::Filter { expr, predicates } => predicates.iter_mut().chain([&mut **expr]).for_each(qualify),
        Expr::FilterPath { expr, steps } => {
            qualify(expr);
            steps.iter_mut().for_each(qualify_step);
        }
        Expr::Number(_) | Expr::String(_) | Expr::Variable(_) => {}
    }
}

pub(super) struct Query {
    element: Rc<Element>,
    expression: Name,
    prefixes: RefCell<Vec<(Name, Name)>>,
}

struct Copy {
    document: Document,
    originals: FxHashMap<NodeId, Rc<Element>>,
}

impl Copy {
    fn add(&mut self, element: &Element, parent: NodeId, env: &Env) -> Res<()> {
        let owned = |name: &Option<Name>| name.as_deref().map(str::to_owned);
        let all = element.attributes.borrow();
        let attributes =
            all.iter().filter(|(name, _)| name.namespace.as_deref() != Some(XMLNS)).map(|(name, value)| {
                tree::Attribute {
                    name: name.local.to_string(),
                    value: value.to_string(),
                    prefix: owned(&name.prefix),
                    namespace: owned(&name.namespace),
                    raw_value: None,
                }
            });
        let (name, attributes) = (&element.name, attributes.collect());
        let kind = NodeKind::Element {
            name: name.local.to_string(),
            prefix: owned(&name.prefix),
            namespace: Some(owned(&name.namespace).unwrap_or_default()),
            attributes,
        };
        let id = self.document.create_node(kind);
        self.document.append_child(parent, id);
        self.originals.extend(element.own.upgrade().map(|original| (id, original)));
        for child in element.children.items().iter() {
            if let Some(inner) = child.as_native() {
                env.nest(|| self.add(inner, id, env))?;
            } else {
                let text = self.document.create_text(&child.text());
                self.document.append_child(id, text);
            }
        }
        Ok(())
    }

    fn original(&self, node: XPathNode, attribute: bool) -> Option<Val> {
        let owner = self.originals.get(&node.anchor())?.clone();
        match node {
            XPathNode::Node(_) => (!attribute).then(|| owner.val()),
            XPathNode::Attribute { index, .. } => {
                let name = owner
                    .attributes
                    .borrow()
                    .iter()
                    .map(|(name, _)| name)
                    .filter(|name| name.namespace.as_deref() != Some(XMLNS))
                    .nth(index as usize)?
                    .clone();
                attribute.then(|| Val::native(Attribute { owner, name }))
            }
        }
    }
}

impl Query {
    pub fn val(element: Rc<Element>, expression: Name) -> Val {
        Val::native(Query { element, expression, prefixes: RefCell::default() })
    }

    fn evaluate(&self, expression: &str, env: &Env) -> Res<(XPathValue, Copy)> {
        if self.expression == "/" {
            return Err(error("SpinXPath", 34, "XPath expression '/' not allowed".to_owned()));
        }
        if expression.len() > MAX_LENGTH {
            return Err(Raise::unsupported(format_args!("an XPath of more than {MAX_LENGTH} characters")));
        }
        let root =
            std::iter::successors(Some(self.element.clone()), |element| element.parent.borrow().upgrade()).last();
        let mut copy = Copy { document: Document::new(), originals: FxHashMap::default() };
        copy.add(root.as_ref().unwrap_or(&self.element), copy.document.root(), env)?;
        let start = copy.originals.iter().find(|(_, original)| Rc::ptr_eq(original, &self.element)).map(|(id, _)| *id);
        let mut context = XPathContext::new(&copy.document, start.unwrap_or(copy.document.root()));
        self.prefixes.borrow().iter().for_each(|(prefix, uri)| context.set_namespace(prefix, uri));
        let result = parser::parse(expression).map_err(|cause| cause.to_string());
        let result = result.and_then(|mut parsed| {
            qualify(&mut parsed);
            context.set_namespace(NO_NAMESPACE, "");
            context.evaluate(&parsed).map_err(|cause| cause.to_string())
        });
        let failed = |cause| {
            error("SpinXPath", 24, format!("Unable to evaluate XPath expression '{}': {cause}", self.expression))
        };
        Ok((result.map_err(failed)?, copy))
    }
}

impl Native for Query {
    fn class(&self) -> &'static str {
        "org.camunda.spin.impl.xml.dom.query.DomXPathQuery"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        let converted = |function: &str| {
            self.evaluate(&format!("{function}({})", self.expression), call.env).map(|(value, _)| value)
        };
        Ok(match call.shape() {
            ("ns", [prefix, uri]) => {
                self.prefixes.borrow_mut().push((call.text(prefix)?, call.text(uri)?));
                call.this.clone()
            }
            ("ns", [all]) => {
                self.prefixes
                    .replace(call.map(all)?.pairs().iter().map(|(prefix, uri)| (prefix.text(), uri.text())).collect());
                call.this.clone()
            }
            ("string", []) => converted("string")?.to_xpath_string().into(),
            ("number", []) => converted("number")?.to_number().into(),
            ("bool", []) => converted("boolean")?.to_boolean().into(),
            (name @ ("element" | "elementList" | "attribute" | "attributeList"), []) => {
                let (XPathValue::NodeSet(nodes), copy) = self.evaluate(&self.expression, call.env)? else {
                    return Err(error(
                        "SpinXPath",
                        24,
                        format!("Unable to evaluate XPath expression '{}'", self.expression),
                    ));
                };
                let found: Option<Vec<Val>> =
                    nodes.into_iter().map(|node| copy.original(node, name.starts_with('a'))).collect();
                match &found
                    .ok_or_else(|| error("SpinXPath", 25, format!("Unable to cast XPath expression to {name}")))?[..]
                {
                    [] => {
                        return Err(error(
                            "SpinXPath",
                            35,
                            format!("Unable to find XPath expression '{}'", self.expression),
                        ));
                    }
                    all if name.ends_with("List") => all.to_vec().into(),
                    [first, ..] => first.clone(),
                }
            }
            _ => return Err(Raise::NoMethod),
        })
    }
}
