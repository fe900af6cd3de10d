//! Input and output mappings.

use super::{Reader, bean_key};
use crate::model::Mapping;
use runthrough_core::{Dialect, Name, Value};
use runthrough_runtime::{Expr, Reading, attribute, content};
use runthrough_source::xml::{self, Node as Xml};

impl Reader<'_, '_, '_> {
    /// A node's inputs and outputs.
    pub(super) fn mappings(&mut self, node: Xml<'_, '_>) -> (Vec<Mapping>, Vec<Mapping>) {
        match self.dialect() {
            Dialect::Camunda7 => {
                let properties = xml::children(node, "property").filter(|_| node.has_tag_name("userTask"));
                let mut inputs: Vec<_> = properties.filter_map(|it| self.property(it)).collect();
                let (more, outputs) =
                    self.reading.extension(node, "inputOutput").map(|it| self.parameters(it)).unwrap_or_default();
                inputs.extend(more);
                Some((inputs, outputs))
            }
            Dialect::Camunda8 => {
                self.reading.extension(node, "ioMapping").map(|it| (self.zeebe(it, "input"), self.zeebe(it, "output")))
            }
            Dialect::Flowable => None,
        }
        .unwrap_or_default()
    }

    /// Before it had input parameters, Camunda 7 filled a scope's `property`.
    fn property(&mut self, xml: Xml<'_, '_>) -> Option<Mapping> {
        let target = self.reading.attribute(xml, "dst")?.into();
        let variable = self.reading.attribute(xml, "src").map(|name| format!("${{{name}}}"));
        let source = self.reading.attribute(xml, "srcExpr").or(variable.as_deref())?;
        Some(Mapping { target, source: self.reading.expression(xml, source) })
    }

    /// The content of Camunda 7's `inputOutput`.
    pub(super) fn parameters(&mut self, xml: Xml<'_, '_>) -> (Vec<Mapping>, Vec<Mapping>) {
        let mut read = |tag| {
            let mapping = |parameter: Xml<'_, '_>| {
                if !parameter.has_attribute("name") {
                    self.reading.refuse(parameter, format!("an {tag} has no name"), "name it, or remove it");
                }
                let target = Name::from(parameter.attribute("name").unwrap_or_default());
                let source = match parameter.descendants().any(|it| it.has_tag_name("script")) {
                    true => self.reading.mockable(bean_key(parameter, &target), |reading| value(reading, parameter)),
                    false => value(self.reading, parameter),
                };
                Mapping { target, source }
            };
            xml::children(xml, tag).map(mapping).collect()
        };
        (read("inputParameter"), read("outputParameter"))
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

/// The value inside an element: its one child, or its text.
fn value(reading: &mut Reading<'_>, xml: Xml<'_, '_>) -> Expr {
    match (xml::elements(xml).next(), content(xml)) {
        (Some(child), _) => structure(reading, child),
        (None, Some(text)) => reading.expression(xml, &text),
        (None, None) => Expr::constant(Value::Null),
    }
}

fn structure(reading: &mut Reading<'_>, xml: Xml<'_, '_>) -> Expr {
    match xml.tag_name().name() {
        "list" => Expr::list(xml::elements(xml).map(|item| structure(reading, item)).collect()),
        "map" => {
            let entry = |entry: Xml<'_, '_>| {
                let key = reading.plain_expression(entry, "key");
                if key.is_none() {
                    reading.refuse(entry, "an entry of a map has no key", "give it one, or remove it");
                }
                Some((key?, value(reading, entry)))
            };
            Expr::map(xml::children(xml, "entry").filter_map(entry).collect())
        }
        "script" => reading.script_element(xml),
        _ => value(reading, xml),
    }
}
