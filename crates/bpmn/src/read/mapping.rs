//! Input and output mappings.

use super::Reader;
use crate::model::Mapping;
use runthrough_core::{Dialect, Value};
use runthrough_runtime::{Expr, attribute, content};
use runthrough_source::xml::{self, Node as Xml};

impl Reader<'_, '_, '_> {
    /// A node's inputs and outputs.
    pub(super) fn mappings(&mut self, node: Xml<'_, '_>) -> (Vec<Mapping>, Vec<Mapping>) {
        match self.dialect() {
            Dialect::Camunda7 => self.reading.extension(node, "inputOutput").map(|it| self.parameters(it)),
            Dialect::Camunda8 => {
                self.reading.extension(node, "ioMapping").map(|it| (self.zeebe(it, "input"), self.zeebe(it, "output")))
            }
            Dialect::Flowable => None,
        }
        .unwrap_or_default()
    }

    /// The content of Camunda 7's `inputOutput`.
    pub(super) fn parameters(&mut self, xml: Xml<'_, '_>) -> (Vec<Mapping>, Vec<Mapping>) {
        let mut read = |tag| {
            let mapping = |parameter: Xml<'_, '_>| {
                if !parameter.has_attribute("name") {
                    self.reading.refuse(parameter, format!("an {tag} has no name"), "name it, or remove it");
                }
                Mapping {
                    target: parameter.attribute("name").unwrap_or_default().into(),
                    source: self.value(parameter),
                }
            };
            xml::children(xml, tag).map(mapping).collect()
        };
        (read("inputParameter"), read("outputParameter"))
    }

    /// The value inside an element: its one child, or its text.
    fn value(&mut self, xml: Xml<'_, '_>) -> Expr {
        match (xml::elements(xml).next(), content(xml)) {
            (Some(child), _) => self.structure(child),
            (None, Some(text)) => self.reading.expression(xml, &text),
            (None, None) => Expr::constant(Value::Null),
        }
    }

    fn structure(&mut self, xml: Xml<'_, '_>) -> Expr {
        match xml.tag_name().name() {
            "list" => Expr::list(xml::elements(xml).map(|item| self.structure(item)).collect()),
            "map" => {
                let entry = |entry: Xml<'_, '_>| {
                    let key = self.reading.plain_expression(entry, "key");
                    if key.is_none() {
                        self.reading.refuse(entry, "an entry of a map has no key", "give it one, or remove it");
                    }
                    Some((key?, self.value(entry)))
                };
                Expr::map(xml::children(xml, "entry").filter_map(entry).collect())
            }
            "script" => self.reading.script_element(xml),
            _ => self.value(xml),
        }
    }

    fn zeebe(&mut self, xml: Xml<'_, '_>, tag: &str) -> Vec<Mapping> {
        let mapping = |element: Xml<'_, '_>| {
            let target = attribute(element, "target");
            if target.is_none() {
                self.reading.refuse(element, format!("an {tag} mapping has no target"), "name the variable");
            }
            let source =
                self.reading.plain_expression(element, "source").unwrap_or_else(|| Expr::constant(Value::Null));
            Some(Mapping { target: target?.trim().into(), source })
        };
        xml::children(xml, tag).filter_map(mapping).collect()
    }
}
