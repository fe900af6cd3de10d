//! An item's rules: manual activation, required, repetition, and what its stage waits for.

use super::Reader;
use crate::model::{Collection, Control, Ignored, Repetition};
use runthrough_core::Name;
use runthrough_runtime::{Aggregation, Expr, attribute};
use runthrough_source::xml::{self, Node as Xml};

const PARENT_COMPLETION: [(&str, Ignored); 5] = [
    ("ignore", Ignored::Always),
    ("ignoreIfAvailable", Ignored::IfAvailable),
    ("ignoreIfAvailableOrEnabled", Ignored::IfAvailableOrEnabled),
    ("ignoreAfterFirstCompletion", Ignored::AfterFirstCompletion),
    ("ignoreAfterFirstCompletionIfAvailableOrEnabled", Ignored::AfterFirstCompletionIfAvailableOrEnabled),
];

impl<'a, 'input> Reader<'a, '_, 'input> {
    pub(super) fn control(&mut self, item: Xml<'a, 'input>, definition: Xml<'a, 'input>) -> Control {
        let (own, mut default) = (xml::child(item, "itemControl"), xml::child(definition, "defaultControl"));
        if let Some(ignored) = default.take_if(|_| !self.rules.reads_default_control) {
            self.reading.warn(ignored, "Flowable ignores a defaultControl", "move its rules to the item's itemControl");
        }
        let rule = |name| own.into_iter().chain(default).find_map(|control| xml::child(control, name));
        let [neutral, parent] =
            ["completionNeutralRule", "parentCompletionRule"].map(|name| self.reading.extension(own?, name));
        Control {
            manual: rule("manualActivationRule").map(|rule| self.rule(rule)),
            required: rule("requiredRule").map(|rule| self.rule(rule)),
            neutral: neutral.map(|rule| self.rule(rule)),
            repetition: rule("repetitionRule").map(|rule| Box::new(self.repetition(rule))),
            ignored: self.choice(item, parent.and_then(|rule| attribute(rule, "type")), &PARENT_COMPLETION),
        }
    }

    fn rule(&mut self, rule: Xml<'_, '_>) -> Expr {
        self.condition(rule).unwrap_or_else(|| Expr::constant(true))
    }

    fn repetition(&mut self, rule: Xml<'_, '_>) -> Repetition {
        let aggregations = Aggregation::read_all(self.reading, rule);
        let counter = self.reading.attribute(rule, "counterVariable").unwrap_or("repetitionCounter");
        let counts = !aggregations.is_empty() || !self.reading.flag(rule, "ignoreCounterVariable");
        let declarations = self.text().matches(&format!("counterVariable=\"{counter}\"")).count();
        let after = self.reading.attribute(rule, "repeatOnStandardEvent");
        Repetition {
            condition: self.rule(rule),
            counter: (counts && self.rules.counts_repetitions).then(|| counter.into()),
            counter_is_read: self.text().matches(counter).count() > declarations,
            most: self.most(rule),
            collection: self.collection(rule),
            aggregations,
            after: after.map_or_else(|| vec!["complete".into(), "terminate".into()], |event| vec![event.into()]),
        }
    }

    fn most(&mut self, rule: Xml<'_, '_>) -> Option<usize> {
        let text = self.reading.attribute(rule, "maxInstanceCount").filter(|text| *text != "unlimited")?;
        let most = text.parse::<i32>().ok().filter(|most| *most != 0);
        if most.is_none() {
            let remedy = "write a positive number, or `unlimited`";
            self.reading.refuse(rule, format!("`{text}` is no maxInstanceCount"), remedy);
        }
        usize::try_from(most?).ok()
    }

    fn collection(&mut self, rule: Xml<'_, '_>) -> Option<Collection> {
        let text = self.reading.attribute(rule, "collectionVariable")?;
        let mut source = match text.starts_with("${") || text.starts_with("#{") {
            true => self.reading.expression(rule, text),
            false => self.reading.expression(rule, &format!("${{vars:getOrDefault('{text}', null)}}")),
        };
        source.source = text.into();
        let name = |name| self.reading.attribute(rule, name).map(Name::from);
        Some(Collection { source, element: name("elementVariable"), index: name("elementIndexVariable") })
    }
}
