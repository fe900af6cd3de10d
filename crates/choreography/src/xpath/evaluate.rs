//! Evaluating an expression with what one participant knows.

use super::expression::{Expression, Function, Role, Term};
use super::query::text_of;
use super::{Content, Datum};
use crate::model::{ParticipantIx, VariableIx};
use runthrough_core::{Period, Time};
use xmloxide::serial::xml::serialize;
use xmloxide::tree::{Document, NodeId, NodeKind};
use xmloxide::xpath::{XPathNode, XPathValue};

/// What a participant knows where an expression stands.
pub trait Knowledge {
    fn plays(&self, players: &[ParticipantIx]) -> bool;
    fn variable(&self, variable: VariableIx) -> Result<&Datum, Gap>;
    fn now(&self) -> Time;
    /// When the expression began to wait.
    fn since(&self) -> Time;
    /// The result may change at this time.
    fn wake_at(&self, time: Time);
    fn exception(&self) -> Option<&str>;
    fn status(&self, choreography: &str, instance: Option<&str>) -> Option<Status>;
}

/// Why an expression has no value. Where two meet, the later kind counts.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// It rests on what only others know.
    Unknown,
    /// It rests on a variable that this participant has yet to get.
    Unset,
    Broken(String),
}

/// How far a performed choreography has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Status {
    Running,
    Succeeded,
    Failed,
    Finalized,
}

impl Expression {
    pub fn truth(&self, knowledge: &dyn Knowledge) -> Result<bool, Gap> {
        truth(self.term()?, knowledge)
    }

    /// One element stays XML; other nodes become their text.
    pub fn datum(&self, knowledge: &dyn Knowledge) -> Result<Datum, Gap> {
        let (Content { document, .. }, value) = evaluate(self.term()?, knowledge)?;
        Ok(match &value {
            XPathValue::Boolean(truth) => Datum::Truth(*truth),
            XPathValue::Number(number) => Datum::Number(number.to_bits()),
            XPathValue::NodeSet(nodes)
                if let [XPathNode::Node(node)] = nodes[..]
                    && has_structure(&document, node) =>
            {
                let mut own = Document::new();
                let top = own.root();
                copy(&document, node, &mut own, top);
                Datum::Xml(serialize(&own).into())
            }
            _ => Datum::Text(text_of(&document, &value).into()),
        })
    }

    fn term(&self) -> Result<&Term, Gap> {
        self.term.as_deref().map_err(|problem| Gap::Broken(problem.clone()))
    }
}

fn has_structure(document: &Document, node: NodeId) -> bool {
    !document.attributes(node).is_empty() || document.children(node).any(|child| document.is_element(child))
}

fn truth(term: &Term, knowledge: &dyn Knowledge) -> Result<bool, Gap> {
    let (left, right, decisive) = match term {
        Term::And(left, right) => (left, right, false),
        Term::Or(left, right) => (left, right, true),
        Term::Not(inner) => return truth(inner, knowledge).map(|truth| !truth),
        Term::XPath(..) => return Ok(evaluate(term, knowledge)?.1.to_boolean()),
    };
    match (truth(left, knowledge), truth(right, knowledge)) {
        (Ok(side), _) | (_, Ok(side)) if side == decisive => Ok(decisive),
        (Ok(_), Ok(_)) => Ok(!decisive),
        (Err(left), Err(right)) => Err(left.max(right)),
        (Err(gap), _) | (_, Err(gap)) => Err(gap),
    }
}

/// The value, and a document that holds copies of the nodes that its calls found.
fn evaluate(term: &Term, knowledge: &dyn Knowledge) -> Result<(Content, XPathValue), Gap> {
    let mut scratch = Content { document: Document::new(), has_namespaces: false };
    let value = match term {
        Term::XPath(query, calls) => {
            let results: Vec<_> = calls.iter().map(|function| call(function, knowledge, &mut scratch)).collect();
            if let Some(gap) = results.iter().filter_map(|result| result.as_ref().err()).max() {
                return Err(gap.clone());
            }
            let values: Vec<_> = results.into_iter().flatten().collect();
            query.select(&scratch, &values).map_err(Gap::Broken)?
        }
        logical => XPathValue::Boolean(truth(logical, knowledge)?),
    };
    Ok((scratch, value))
}

fn call(function: &Function, knowledge: &dyn Knowledge, scratch: &mut Content) -> Result<XPathValue, Gap> {
    let played =
        |role: &Role| role.as_ref().is_none_or(|players| knowledge.plays(players)).then_some(()).ok_or(Gap::Unknown);
    let text = |term: &Term| evaluate(term, knowledge).map(|(content, value)| text_of(&content.document, &value));
    let reached = |time: Option<Time>| {
        time.into_iter().for_each(|time| knowledge.wake_at(time));
        XPathValue::Boolean(time.is_some_and(|time| time <= knowledge.now()))
    };
    Ok(match function {
        Function::Variable(variable, path, role) => match played(role).and_then(|()| knowledge.variable(*variable))? {
            Datum::Unknown => return Err(Gap::Unknown),
            Datum::Truth(truth) => XPathValue::Boolean(*truth),
            Datum::Number(bits) => XPathValue::Number(f64::from_bits(*bits)),
            Datum::Text(text) => XPathValue::String(text.to_string()),
            tree => {
                let content = tree.content().map_err(Gap::Broken)?;
                let found = match path {
                    Some(path) => path.select(&content, &[]).map_err(Gap::Broken)?,
                    None => XPathValue::NodeSet(content.document.root_element().into_iter().map(Into::into).collect()),
                };
                adopt(&content.document, found, &mut scratch.document)
            }
        },
        Function::Available(variable, role) => match played(role).and_then(|()| knowledge.variable(*variable)) {
            Err(Gap::Unset) => XPathValue::Boolean(false),
            other => other.map(|_| XPathValue::Boolean(true))?,
        },
        Function::Trigger(parts) => {
            let (own, _) = parts.iter().find(|(_, players)| knowledge.plays(players)).ok_or(Gap::Unknown)?;
            XPathValue::Boolean(truth(own, knowledge)?)
        }
        Function::Exception(name) => XPathValue::Boolean(knowledge.exception() == Some(name)),
        Function::DurationPassed(period, role) => {
            played(role)?;
            reached(knowledge.since().plus(text(period)?.parse::<Period>().map_err(Gap::Broken)?))
        }
        Function::DeadlinePassed(deadline, role) => {
            played(role)?;
            reached(Some(text(deadline)?.parse().map_err(Gap::Broken)?))
        }
        Function::Now(format) => {
            XPathValue::String(knowledge.now().civil().ok_or(Gap::Unknown)?.strftime(format).to_string())
        }
        Function::Completed(name, instance) => XPathValue::Boolean(
            knowledge.status(name, instance.as_deref()).is_some_and(|status| status != Status::Running),
        ),
        Function::Status(name, instance) => XPathValue::String(
            match knowledge.status(name, instance.as_deref()) {
                None => "",
                Some(Status::Running) => "enabled",
                Some(Status::Succeeded) => "completed-successfully",
                Some(Status::Failed) => "completed-unsuccessfully",
                Some(Status::Finalized) => "closed",
            }
            .into(),
        ),
        Function::Unknowable => return Err(Gap::Unknown),
    })
}

/// XPath works on one document, so the nodes of all variables are copied into one.
fn adopt(source: &Document, value: XPathValue, scratch: &mut Document) -> XPathValue {
    let XPathValue::NodeSet(nodes) = value else { return value };
    let top = scratch.root();
    let copies = nodes.into_iter().map(|node| match node {
        XPathNode::Node(node) if node != source.root() => copy(source, node, scratch, top),
        other => scratch.create_text(&text_of(source, &XPathValue::NodeSet(vec![other]))),
    });
    XPathValue::NodeSet(copies.map(Into::into).collect())
}

fn copy(source: &Document, node: NodeId, target: &mut Document, parent: NodeId) -> NodeId {
    let mut kind = source.node(node).kind.clone();
    // The top of a copy declares the prefixes that were declared above the original.
    if let NodeKind::Element { attributes, .. } = &mut kind
        && parent == target.root()
    {
        for above in source.ancestors(node).flat_map(|ancestor| source.attributes(ancestor)) {
            let declares = above.prefix.as_deref().unwrap_or(&above.name) == "xmlns";
            if declares && !attributes.iter().any(|own| (&own.prefix, &own.name) == (&above.prefix, &above.name)) {
                attributes.push(above.clone());
            }
        }
    }
    let copied = target.create_node(kind);
    target.append_child(parent, copied);
    source.children(node).for_each(|child| _ = copy(source, child, target, copied));
    copied
}
