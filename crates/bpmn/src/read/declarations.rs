//! The messages, signals, errors and escalations that a file declares for its events to name.

use super::local_name;
use runthrough_core::Dialect;
use runthrough_runtime::{Reading, attribute};
use runthrough_source::xml::{self, Node as Xml};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Declarations<'a, 'input> {
    /// By tag and id.
    elements: FxHashMap<(&'a str, &'a str), Xml<'a, 'input>>,
}

impl<'a, 'input> Declarations<'a, 'input> {
    pub fn read(reading: &mut Reading<'_>, definitions: Xml<'a, 'input>) -> Self {
        let mut elements = FxHashMap::default();
        let mut signals = FxHashSet::default();
        for element in xml::elements(definitions) {
            let tag = element.tag_name().name();
            let needs_id =
                tag == "signal" || reading.dialect == Dialect::Camunda7 && matches!(tag, "error" | "escalation");
            match attribute(element, "id") {
                Some(id) => _ = elements.insert((tag, id), element),
                None if needs_id => reading.refuse(element, format!("a {tag} has no id"), "give it one"),
                None => {}
            }
            if tag == "error" && element.attribute("errorCode") == Some("") && reading.dialect == Dialect::Flowable {
                reading.refuse(element, "the error's code is empty", "give it a code, or remove the attribute");
            }
            if tag != "signal" || reading.dialect == Dialect::Camunda8 {
                continue;
            }
            match element.attribute("name").filter(|name| !name.is_empty() || reading.dialect == Dialect::Camunda7) {
                None => reading.refuse(element, "the signal has no name", "name it, or remove it"),
                Some(name) if !signals.insert(name) => {
                    reading.refuse(element, format!("two signals are named `{name}`"), "let the events share one");
                }
                Some(_) => {}
            }
            let scope = reading.attribute(element, "scope").filter(|_| reading.dialect == Dialect::Flowable);
            if let Some(scope) = scope.filter(|scope| !matches!(*scope, "global" | "processInstance")) {
                reading.refuse(element, format!("`{scope}` is no scope of a signal"), "use global or processInstance");
            }
        }
        Declarations { elements }
    }

    pub fn get(&self, tag: &'a str, reference: &'a str) -> Option<Xml<'a, 'input>> {
        self.elements.get(&(tag, reference)).or_else(|| self.elements.get(&(tag, local_name(reference)))).copied()
    }
}
