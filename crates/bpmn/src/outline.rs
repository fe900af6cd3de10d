//! A process as the runner and the reports see it.

use crate::model::{Element, Node, Process, Trigger, Work};
use runthrough_core::{self as core, Code, ModelKind, Name, NodeKind, Outline};
use std::path::Path;

impl Process {
    pub(crate) fn outline(&self, file: &Path, code: Vec<Code>) -> Outline {
        let root = self.node(self.root());
        let node = |node: &Node| core::Node {
            id: node.id.clone(),
            alias: None,
            label: node.label.clone(),
            kind: kind(node),
            parent: (node.parent != self.root()).then_some(node.parent),
            trigger: trigger(node),
            line: node.line,
        };
        let flows = self.flows.iter().map(|flow| core::Flow {
            id: flow.id.clone(),
            label: flow.label.clone(),
            source: flow.source,
            target: flow.target,
            line: flow.line,
        });
        Outline {
            vocabulary: Vec::new(),
            key: self.key.clone(),
            label: root.label.clone(),
            kind: ModelKind::Process,
            file: file.to_owned(),
            line: root.line,
            nodes: self.nodes[..self.root() as usize].iter().map(node).collect(),
            flows: flows.collect(),
            code,
        }
    }
}

pub(crate) fn drawn(id: &str, line: u32) -> core::Node {
    core::Node { id: id.into(), alias: None, label: None, kind: NodeKind::Drawn, parent: None, trigger: None, line }
}

fn kind(node: &Node) -> NodeKind {
    match &node.element {
        _ if node.service().is_some_and(|service| matches!(service.work, Work::Worker(_))) && !node.is_end() => {
            NodeKind::WorkerTask
        }
        Element::Start(_) => NodeKind::StartEvent,
        Element::Catch(_) => NodeKind::CatchEvent,
        Element::Boundary { .. } => NodeKind::BoundaryEvent,
        Element::Throw { is_end: true, .. } => NodeKind::EndEvent,
        Element::Throw { .. } => NodeKind::ThrowEvent,
        Element::Gateway(_) => NodeKind::Gateway,
        Element::User(_) => NodeKind::UserTask,
        Element::Receive(_) => NodeKind::ReceiveTask,
        Element::Service(_) => NodeKind::Task,
        Element::Call(_) => NodeKind::Call,
        Element::SubProcess(_) => NodeKind::Scope,
    }
}

fn trigger(node: &Node) -> Option<core::Trigger> {
    if let Element::User(task) = &node.element {
        return task.listeners.iter().any(|listener| listener.timer.is_some()).then_some(core::Trigger::Timer);
    }
    if let Some(message) = node.service().and_then(|service| service.sends.clone()) {
        return Some(core::Trigger::Message(message));
    }
    Some(match node.trigger()? {
        Trigger::Timer(_) => core::Trigger::Timer,
        Trigger::Condition(_) => core::Trigger::Condition,
        Trigger::Message { name, .. } => core::Trigger::Message(name.literal().map(Name::from)),
        Trigger::Signal { name, .. } => core::Trigger::Signal(name.literal().map(Name::from)),
        Trigger::Event(event) => core::Trigger::Event(event.key.source.clone()),
        _ => return None,
    })
}
