//! Waiting for an event of Flowable's registry, or being started by one.

use crate::{Context, Expr, Parameter, Reading, Step, WaitKind, attribute, content, exception};
use runthrough_core::{Dialect, Name, Vars};
use runthrough_source::xml::Node;
use std::sync::Arc;

#[derive(Debug)]
pub struct RegistryEvent {
    pub key: Expr,
    /// The payload's fields that must match, and the values that they must have.
    correlation: Vec<(Name, Expr)>,
    pub parameters: Vec<Parameter>,
    pub starts: Starts,
}

/// When an event that fits starts an instance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Starts {
    Always,
    /// Unless an instance runs that an event with the same correlation values has started.
    Once,
    /// Only an application's call subscribes to it.
    Never,
}

impl RegistryEvent {
    pub fn read(reading: &mut Reading<'_>, element: Node<'_, '_>) -> Option<RegistryEvent> {
        RegistryEvent::read_tags(reading, element, "eventType", "eventCorrelationParameter")
    }

    /// The answer that a send-event task waits for.
    pub fn read_answer(reading: &mut Reading<'_>, task: Node<'_, '_>) -> Option<RegistryEvent> {
        let key = if reading.extension(task, "triggerEventType").is_some() { "triggerEventType" } else { "eventType" };
        RegistryEvent::read_tags(reading, task, key, "triggerEventCorrelationParameter")
    }

    fn read_tags(reading: &mut Reading<'_>, element: Node<'_, '_>, key: &str, correlation: &str) -> Option<Self> {
        let key = reading.extension(element, key).filter(|_| reading.dialect == Dialect::Flowable).and_then(content)?;
        let starts = match reading.extension(element, "startEventCorrelationConfiguration").and_then(content).as_deref()
        {
            Some("storeAsUniqueReferenceId") => Starts::Once,
            Some("manualSubscription") => {
                let problem = "its event starts nothing until the application subscribes to it, which no step does";
                reading.warn(element, problem, "begin the scenario with `start`");
                Starts::Never
            }
            _ => Starts::Always,
        };
        let correlation = reading.extensions(element, correlation).into_iter();
        let correlation =
            correlation.filter_map(|it| Some((attribute(it, "name")?.into(), reading.plain_expression(it, "value")?)));
        Some(RegistryEvent {
            correlation: correlation.collect(),
            key: reading.expression(element, &key),
            parameters: Parameter::read_all(reading, element, "eventOutParameter"),
            starts,
        })
    }

    pub fn subscription(&self, context: &mut dyn Context) -> Step<WaitKind> {
        let Some(key) = self.key.text(context)? else {
            return exception(format!("Could not resolve key from expression: {}", self.key.source));
        };
        let wanted = self.correlation.iter().map(|(name, value)| Ok((name.clone(), value.evaluate(context)?)));
        Ok(WaitKind::Event(key, Arc::new(wanted.collect::<Step<_>>()?)))
    }

    /// The key by which it starts instances. With no instance to ask, nothing is computed.
    pub fn start_key(&self) -> Option<Name> {
        (self.starts != Starts::Never).then(|| self.key.source.clone())
    }

    /// The values that a payload must have to start an instance.
    pub fn start_correlation(&self) -> Vars {
        self.correlation.iter().map(|(name, value)| (name.clone(), value.source.clone().into())).collect()
    }
}
