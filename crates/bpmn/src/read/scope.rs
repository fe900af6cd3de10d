//! Processes and sub-processes of every kind.

use super::Reader;
use crate::model::{AdHoc, Scope, ScopeKind};
use runthrough_core::{Dialect, Name, Value};
use runthrough_runtime::{attribute, content, convert, is_set};
use runthrough_source::xml::{self, Node as Xml};

pub fn is_scope(tag: &str) -> bool {
    matches!(tag, "subProcess" | "transaction" | "adHocSubProcess")
}

impl Reader<'_, '_, '_> {
    /// Its start events and activities are filled in when the nodes are connected.
    pub(super) fn scope(&mut self, xml: Xml<'_, '_>) -> Scope {
        let kind = match xml.tag_name().name() {
            "transaction" => ScopeKind::Transaction,
            "adHocSubProcess" => ScopeKind::AdHoc(Box::new(self.ad_hoc(xml))),
            _ if is_set(xml, "triggeredByEvent") => ScopeKind::Event,
            _ => ScopeKind::Plain,
        };
        let objects = xml::children(xml, "dataObject").filter(|_| self.dialect() == Dialect::Flowable);
        let data = objects.collect::<Vec<_>>().into_iter().filter_map(|object| self.data_object(object)).collect();
        Scope { kind, data, ..Scope::default() }
    }

    fn ad_hoc(&mut self, xml: Xml<'_, '_>) -> AdHoc {
        let zeebe = self.reading.extension(xml, "adHoc");
        let is_worked = self.reading.extension(xml, "taskDefinition").is_some();
        let is_beyond = is_worked || zeebe.is_some_and(|zeebe| attribute(zeebe, "outputCollection").is_some());
        let beyond = is_beyond.then(|| {
            let problem = "an ad-hoc sub-process with a job worker or an output collection is not supported";
            self.reading.unsupported(xml, problem, "mock the sub-process")
        });
        AdHoc {
            activities: Vec::new(),
            is_sequential: xml.attribute("ordering") == Some("Sequential"),
            cancels_remaining: xml.attribute("cancelRemainingInstances") != Some("false"),
            completion: self.reading.child_expression(xml, "completionCondition"),
            first: beyond.or_else(|| self.reading.plain_expression(zeebe?, "activeElementsCollection")),
        }
    }

    fn data_object(&mut self, xml: Xml<'_, '_>) -> Option<(Name, Value)> {
        let Some(name) = attribute(xml, "name") else {
            self.reading.refuse(xml, "the data object has no name", "name it, or remove it");
            return None;
        };
        let kind = attribute(xml, "itemSubjectRef").and_then(|item| item.split_once(':')).map_or("string", |it| it.1);
        let text = self.reading.extension(xml, "value").and_then(content);
        let value = convert(text.into(), kind).unwrap_or_else(|_| {
            self.reading.refuse(xml, format!("its value is no {kind}"), "mend the value or the type");
            Value::Null
        });
        Some((name.into(), value))
    }
}
