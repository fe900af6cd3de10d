//! Event listeners, which are plan items, and the listeners that are code.

use super::Reader;
use crate::model::{Element, EventListener, LifeCycleListener, Trigger};
use runthrough_core::Name;
use runthrough_runtime::{Expr, Listener, RegistryEvent, Timer, TimerKind, attribute, content};
use runthrough_source::xml::{self, Node as Xml};

impl Reader<'_, '_, '_> {
    pub(super) fn event_listener(&mut self, xml: Xml<'_, '_>) -> Element {
        let own = |name| attribute(xml, name).or(self.reading.attribute(xml, name));
        let trigger = match (xml.tag_name().name(), own("eventType")) {
            ("timerEventListener", _) => {
                let element = xml::child(xml, "timerExpression");
                let text = element.and_then(|it| content(xml::child(it, "body").unwrap_or(it))).unwrap_or_default();
                let turns = text.strip_prefix('R').and_then(|rest| rest.split_once('/')?.0.parse::<u32>().ok());
                if turns.is_some_and(|turns| turns > 2) {
                    let problem = "Flowable 7.2 fires the later turns of a case's counted cycle all at once";
                    self.reading.warn(
                        xml,
                        problem,
                        "leave the count out, and end the cycle by a criterion or condition",
                    );
                }
                Trigger::Timer(Timer::new(self.reading, element.unwrap_or(xml), TimerKind::Any, &text))
            }
            ("userEventListener", _) | (_, Some("intent")) => Trigger::Manual,
            (_, Some("signal")) => {
                let name = own("signalRef").unwrap_or_default();
                Trigger::Signal(self.reading.expression(xml, name))
            }
            (_, Some("variable")) => {
                let kinds: &[&str] = match own("variableChangeType") {
                    None | Some("all") => &["create", "update", "delete"],
                    Some("create") => &["create"],
                    Some("update") => &["update"],
                    Some("delete") => &["delete"],
                    Some("update-create") => &["create", "update"],
                    Some(_) => &[],
                };
                Trigger::Variable(own("variableName").unwrap_or_default().into(), kinds)
            }
            (_, Some("reactivate")) => {
                self.reading.warn(xml, "no step reactivates a case that has ended", "test reactivation on the engine");
                Trigger::Reactivation
            }
            _ => RegistryEvent::read(self.reading, xml).map_or(Trigger::Manual, Trigger::Event),
        };
        // Flowable keeps the listener for reactivation unavailable while the case runs.
        let available = match trigger {
            Trigger::Reactivation => Some(Expr::constant(false)),
            _ => self.reading.vendor_expression(xml, "availableCondition"),
        };
        Element::Listener(Box::new(EventListener { trigger, available }))
    }

    /// A listener without an event hears them all.
    pub(super) fn listeners(&mut self, xml: Xml<'_, '_>, tag: &str, owner: &str) -> Vec<Listener> {
        let elements = self.reading.extensions(xml, tag).into_iter();
        elements.map(|it| Listener::read(self.reading, it, owner, attribute(it, "event").unwrap_or("all"))).collect()
    }

    pub(super) fn life_cycle_listeners(&mut self, xml: Xml<'_, '_>, owner: &str) -> Vec<LifeCycleListener> {
        if self.rules.lends_executions {
            let listeners = self.listeners(xml, "caseExecutionListener", owner).into_iter();
            return listeners.map(|listener| LifeCycleListener { from: None, to: None, listener }).collect();
        }
        let elements = xml::children(xml, "extensionElements").flat_map(xml::elements);
        let elements =
            elements.filter(|it| matches!(it.tag_name().name(), "planItemLifecycleListener" | "caseLifecycleListener"));
        let read = |element: Xml<'_, '_>| {
            let [from, to] = ["sourceState", "targetState"].map(|name| attribute(element, name).map(Name::from));
            let listener = Listener::read(self.reading, element, owner, to.as_deref().unwrap_or("all"));
            LifeCycleListener { from, to, listener }
        };
        elements.map(read).collect()
    }
}
