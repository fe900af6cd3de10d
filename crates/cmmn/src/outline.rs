//! A case as the runner and the reports see it: plan items are its nodes, on-parts its flows.

use crate::model::{Case, Element, Item, PLAN_MODEL, Trigger};
use runthrough_core::{self as core, Code, Flow, ModelKind, Name, Node, NodeKind, Outline, format_name};
use std::path::Path;

impl Case {
    pub(crate) fn outline(&self, file: &Path, label: Option<Name>, line: u32, code: Vec<Code>) -> Outline {
        let nodes = (0..).zip(&self.items).map(|(index, item)| Node {
            id: item.id.clone(),
            alias: item.alias().cloned(),
            // The plan model usually has the case's name, or that of its one task.
            label: item.label.clone().filter(|_| index != PLAN_MODEL),
            kind: kind(item),
            parent: (index != PLAN_MODEL).then_some(item.parent),
            trigger: match index {
                PLAN_MODEL => self.starter().map(|(key, _)| core::Trigger::Event(key)),
                _ => trigger(item),
            },
            line: item.line,
        });
        let mut flows = Vec::new();
        for (target, item) in (0..).zip(&self.items) {
            for part in self.on_parts(&item.entry).chain(self.on_parts(&item.exit)) {
                let Some(source) = part.source else { continue };
                let id = part.id.clone().unwrap_or_else(|| format_name!("{}->{}", self.item(source).id, item.id));
                flows.push(Flow { id, label: None, source, target, line: part.line });
            }
        }
        let (key, file) = (self.key.clone(), file.to_owned());
        Outline {
            key,
            label,
            kind: ModelKind::Case,
            file,
            line,
            nodes: nodes.collect(),
            flows,
            code,
            vocabulary: Vec::new(),
        }
    }
}

fn kind(item: &Item) -> NodeKind {
    match &item.element {
        Element::Stage(_) => NodeKind::Scope,
        Element::Milestone(_) => NodeKind::ThrowEvent,
        Element::Listener(_) => NodeKind::CatchEvent,
        Element::Human(_) => NodeKind::UserTask,
        Element::Plain => NodeKind::ReceiveTask,
        Element::Worker(_) => NodeKind::WorkerTask,
        Element::Call(_) => NodeKind::Call,
        Element::Page | Element::Service(_) | Element::Decision(_) => NodeKind::Task,
    }
}

fn trigger(item: &Item) -> Option<core::Trigger> {
    Some(match &item.listener()?.trigger {
        Trigger::Timer(_) => core::Trigger::Timer,
        Trigger::Signal(name) => core::Trigger::Signal(name.literal().map(Name::from)),
        Trigger::Variable(..) => core::Trigger::Condition,
        Trigger::Event(event) => core::Trigger::Event(event.key.source.clone()),
        Trigger::Manual | Trigger::Reactivation => return None,
    })
}
