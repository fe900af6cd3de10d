//! What every plan item has, whatever its kind.

use super::{Planned, Reader};
use crate::model::{Element, Ignored, Item, Milestone, PLAN_MODEL, Stage, Trigger};
use runthrough_core::{CodeKind, Name, format_name};
use runthrough_runtime::{Binding, Expr, attribute, is_set};
use runthrough_source::xml::Node as Xml;

pub fn is_definition(tag: &str) -> bool {
    const TAGS: [&str; 11] = [
        "stage",
        "planFragment",
        "milestone",
        "eventListener",
        "userEventListener",
        "timerEventListener",
        "task",
        "humanTask",
        "processTask",
        "caseTask",
        "decisionTask",
    ];
    TAGS.contains(&tag)
}

impl<'a, 'input> Reader<'a, '_, 'input> {
    pub(super) fn item(&mut self, index: u32) -> Item {
        let Planned { xml, definition, parent, children, .. } = self.planned[index as usize].clone();
        self.reading.node = Some(index);
        let definition_id = attribute(definition, "id").map_or_else(|| self.key.clone(), Name::from);
        let plan_item = attribute(xml, "id").map_or_else(|| definition_id.clone(), Name::from);
        let is_own = self.rules.goes_by_definition && self.uses.get(&definition.range().start) == Some(&1);
        let id = if is_own { &definition_id } else { &plan_item }.clone();
        let mut binding = Binding::default();
        let element = match definition.tag_name().name() {
            "stage" | "casePlanModel" => self.stage(index, definition, children),
            "milestone" => self.milestone(xml, definition),
            tag if tag.ends_with("istener") => self.event_listener(definition),
            _ => self.task(xml, definition, &id, &mut binding),
        };
        let (entry, exit) = self.criteria(index, &element);
        // The case itself, not its plan model, has Flowable's listeners and may start in a job.
        let is_case = index == PLAN_MODEL && !self.rules.lends_executions;
        let holder = if is_case { self.case } else { definition };
        let blocks = !definition.attribute("isBlocking").is_some_and(|it| it.trim().eq_ignore_ascii_case("false"));
        let blocking = self.reading.vendor_expression(definition, "isBlockingExpression");
        let is_named = self.rules.names_items_at_creation && index != PLAN_MODEL;
        let mut item = Item {
            kind: definition.tag_name().name().to_ascii_lowercase().into(),
            label: attribute(xml, "name").or(attribute(definition, "name")).map(Name::from),
            definition_label: attribute(definition, "name").map(Name::from),
            line: self.reading.line(xml),
            parent,
            name: is_named.then(|| self.reading.plain_expression(xml, "name")).flatten(),
            blocking: blocking.unwrap_or_else(|| Expr::constant(blocks)),
            starts_in_job: self.reading.flag(holder, "async"),
            ends_in_job: self.reading.flag(definition, "asyncLeave"),
            control: self.control(xml, definition),
            entry,
            exit,
            entry_dependents: Vec::new(),
            exit_dependents: Vec::new(),
            is_source: false,
            listeners: self.life_cycle_listeners(holder, &id),
            variable_listeners: self.listeners(definition, "variableListener", &id),
            in_overview: self.in_overview(definition).filter(|_| index != PLAN_MODEL),
            business_status: self.reading.vendor_expression(definition, "businessStatus").filter(|_| !is_case),
            element,
            binding,
            plan_item,
            definition: definition_id,
            id,
        };
        self.apply_kind(xml, &mut item, is_case);
        item
    }

    /// Not all that a file can say of an item counts for its kind.
    fn apply_kind(&mut self, xml: Xml<'_, '_>, item: &mut Item, is_case: bool) {
        item.starts_in_job &= item.is_task() || is_case;
        item.ends_in_job &= item.is_task();
        if matches!(item.element, Element::Page) && item.control.ignored == Ignored::Never {
            item.control.ignored = Ignored::Always;
        }
        let is_timer = item.listener().is_some_and(|listener| matches!(listener.trigger, Trigger::Timer(_)));
        if is_timer && item.control.repetition.take().is_some() {
            self.reading.warn(xml, "Flowable ignores a timer's repetition rule", "write a cycle, such as R/PT1H");
        }
        if item.is_task() {
            let ids = [item.id.clone()].into_iter().chain(item.alias().cloned());
            item.binding.keys.splice(0..0, ids.flat_map(|id| [format_name!("{}/{id}", self.key), id]));
            let needs_mock = matches!(&item.element, Element::Service(service) if service.code.is_none());
            self.reading.declare(CodeKind::Activity, &item.binding, needs_mock);
        }
    }

    fn stage(&mut self, index: u32, xml: Xml<'a, 'input>, children: Vec<u32>) -> Element {
        let condition = self.reading.vendor_expression(xml, "autoCompleteCondition");
        let auto_complete = condition.unwrap_or_else(|| Expr::constant(is_set(xml, "autoComplete")));
        Element::Stage(Stage { children, sentries: self.sentries_of(index), auto_complete })
    }

    fn milestone(&mut self, xml: Xml<'a, 'input>, definition: Xml<'a, 'input>) -> Element {
        let named = if self.rules.names_items_at_creation { &[xml, definition][..] } else { &[] };
        let name = named.iter().find_map(|it| self.reading.plain_expression(*it, "name"));
        Element::Milestone(Milestone {
            name,
            variable: self.reading.vendor_expression(definition, "milestoneVariable"),
        })
    }

    fn in_overview(&mut self, definition: Xml<'_, '_>) -> Option<Expr> {
        let text = self.reading.attribute(definition, "includeInStageOverview")?;
        let is_fixed = ["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word));
        (!is_fixed).then(|| self.reading.expression(definition, text))
    }
}
