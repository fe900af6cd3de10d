//! Multi-instance loop characteristics.

use super::Reader;
use crate::model::{Asynchronous, Node, OutputCollection, Repetition};
use runthrough_core::{Dialect, Name};
use runthrough_runtime::{Aggregation, attribute, content, is_set};
use runthrough_source::xml::{self, Node as Xml};

impl Reader<'_, '_, '_> {
    pub(super) fn repetition(&mut self, activity: Xml<'_, '_>, node: &mut Node) -> Option<Repetition> {
        if xml::child(activity, "standardLoopCharacteristics").is_some() {
            let problem = format!("{} ignores a standard loop, and runs the activity once", self.dialect());
            self.reading.warn(activity, problem, "draw the loop with a gateway");
        }
        let xml = xml::child(activity, "multiInstanceLoopCharacteristics")?;
        let zeebe = self.reading.extension(xml, "loopCharacteristics");
        let setting = |vendor, camunda8| self.reading.attribute(xml, vendor).or_else(|| attribute(zeebe?, camunda8));
        let item = xml::child(xml, "inputDataItem").and_then(|item| attribute(item, "name"));
        let item = item.or(setting("elementVariable", "inputElement")).map(Name::from);
        let named = xml::child(xml, "loopDataInputRef").and_then(content);
        let named = named.or(setting("collection", "inputCollection").map(str::to_owned));
        let collection = match self.reading.extension(xml, "collection") {
            Some(handler) => {
                let problem = "the collection of the loop comes from Java code";
                Some(self.reading.unsupported(handler, problem, "run this scenario on a live engine"))
            }
            None => named.map(|text| self.reading.expression(xml, &text)),
        };
        let cardinality =
            self.reading.child_expression(xml, "loopCardinality").filter(|_| self.dialect() != Dialect::Camunda8);
        if collection.is_none() && (cardinality.is_none() || item.is_some() && self.dialect() != Dialect::Flowable) {
            self.reading.refuse(activity, "its loop has no collection or cardinality to run over", "give it one");
        }
        // Flowable's flag is for each instance; Camunda 7 has a second one for that.
        let asynchronous = match self.dialect() {
            Dialect::Flowable => Asynchronous { before: std::mem::take(&mut node.asynchronous.before), after: false },
            _ => self.asynchronous(xml),
        };
        Some(Repetition {
            is_sequential: is_set(xml, "isSequential"),
            cardinality,
            collection,
            item,
            counter: self.reading.attribute(xml, "elementIndexVariable").unwrap_or("loopCounter").into(),
            completion: self.reading.child_expression(xml, "completionCondition"),
            asynchronous,
            retry_cycle: self.retry_cycle(xml),
            output: zeebe.and_then(|zeebe| self.output_collection(zeebe)),
            aggregations: Aggregation::read_all(self.reading, xml),
        })
    }

    fn output_collection(&mut self, zeebe: Xml<'_, '_>) -> Option<OutputCollection> {
        let target = attribute(zeebe, "outputCollection")?.into();
        Some(OutputCollection { target, entry: self.reading.plain_expression(zeebe, "outputElement")? })
    }
}
