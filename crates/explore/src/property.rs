//! What the user says must always or sometimes hold.

use crate::shape::{Item, Shape};
use crate::stage::Stage;
use crate::trail::{Standing, Trail};
use fixedbitset::FixedBitSet;
use runthrough_core::{Catalog, Engine, Name, Observed};
use std::fmt;

/// Each has one bit of a state.
pub const MOST_PROPERTIES: usize = 64;

/// `EXPRESSION`, `at ID`, `at ID: EXPRESSION` or `at ID: after ID`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Property {
    pub is_always: bool,
    pub text: String,
    pub at: Option<String>,
    pub after: Option<String>,
    pub expression: Option<String>,
}

impl Property {
    pub fn parse(text: &str, is_always: bool) -> Result<Property, String> {
        let (at, claim) = match text.trim().strip_prefix("at ") {
            Some(rest) => rest.split_once(':').map_or((Some(rest), ""), |(at, claim)| (Some(at), claim)),
            None => (None, text),
        };
        let claim = Some(claim.trim()).filter(|claim| !claim.is_empty());
        let after = claim.and_then(|claim| claim.strip_prefix("after ")).filter(|_| at.is_some());
        if claim.is_none() && (is_always || at.is_none()) {
            return Err("write `EXPRESSION`, `at ID: EXPRESSION` or `at ID: after ID`".into());
        }
        let own = |part: Option<&str>| part.map(|part| part.trim().to_owned());
        let expression = own(claim.filter(|_| after.is_none()));
        Ok(Property { is_always, text: text.trim().to_owned(), at: own(at), after: own(after), expression })
    }

    /// The ids or labels that it names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.at.iter().chain(&self.after).map(String::as_str)
    }
}

impl fmt::Display for Property {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} `{}`", if self.is_always { "always" } else { "sometimes" }, self.text)
    }
}

/// A property, tied to one set of models.
pub(crate) struct Watch {
    pub property: Property,
    at: Vec<Item>,
    after: Vec<Item>,
    variables: Vec<Name>,
}

impl Watch {
    pub fn new(property: &Property, variables: Vec<Name>, catalog: &Catalog, shape: &Shape) -> Watch {
        let nodes = |name: &Option<String>| -> Vec<Item> {
            let named = catalog.nodes().filter(|(_, node)| name.as_deref().is_some_and(|name| is_named(node, name)));
            named.map(|(id, _)| shape.item(id)).collect()
        };
        Watch { at: nodes(&property.at), after: nodes(&property.after), property: property.clone(), variables }
    }

    pub fn looks_at(&self, nodes: &FixedBitSet) -> bool {
        self.at.iter().chain(&self.after).any(|node| nodes.contains(*node as usize))
    }

    /// Where in its last act a trail came to the property's node.
    pub fn arrival(&self, trail: &Trail<'_>) -> Option<usize> {
        trail.reached.iter().position(|item| self.at.contains(item))
    }
}

pub fn is_named(node: &runthrough_core::Node, name: &str) -> bool {
    node.id == name || node.alias.as_deref() == Some(name) || node.label.as_deref() == Some(name)
}

impl<'a> Stage<'a> {
    /// Notes what the properties look back to. A variable that one needs counts as read, so that it gets its values.
    pub fn watch(&self, engine: &mut dyn Engine, trail: &mut Trail<'a>) {
        for (bit, watch) in self.explorer.watches.iter().enumerate() {
            trail.history |= u64::from(trail.reached.iter().any(|item| watch.after.contains(item))) << bit;
            let is_due = watch.arrival(trail).is_some() || watch.property.at.is_none() && trail.is_over();
            let Some(vars) = trail.root.filter(|_| is_due).and_then(|root| engine.variables(root.scope()).ok()) else {
                continue;
            };
            for name in watch.variables.iter().filter(|_| engine.probing().is_some()) {
                let given = trail.facts.iter().any(|fact| fact.name == *name);
                let read =
                    trail.observed.iter().any(|it| matches!(it, Observed::Read { name: read, .. } if read == name));
                if !(vars.contains(name) && (given || read)) {
                    trail.observed.push(Observed::Read { name: name.clone(), at: None, is_set: vars.contains(name) });
                }
            }
        }
    }

    /// Whether a property holds after a trail's last act; `None` where it says nothing, and an error where it cannot tell.
    pub fn holds(&self, bit: usize, trail: &Trail<'a>) -> Option<Result<bool, String>> {
        let (watch, root) = (&self.explorer.watches[bit], trail.root?);
        if matches!(trail.standing, Standing::Failed(_) | Standing::Decided(_)) {
            return None;
        }
        if watch.property.at.is_some() {
            let arrival = watch.arrival(trail)?;
            if watch.property.after.is_some() {
                let earlier = trail.back().nth(1).is_some_and(|before| before.history >> bit & 1 == 1);
                return Some(Ok(earlier || trail.reached[..arrival].iter().any(|item| watch.after.contains(item))));
            }
        }
        let Some(expression) = &watch.property.expression else { return Some(Ok(true)) };
        Some(match self.ask(trail, |engine| engine.evaluate(root.scope(), expression)) {
            Ok(value) => value.as_bool().ok_or_else(|| format!("it gives {value}, which is neither true nor false")),
            Err(fault) => Err(fault.message),
        })
    }
}
