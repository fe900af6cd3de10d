//! Choosing the flows by which a token leaves, at an exclusive gateway or anywhere else.

use crate::model::{Element, Flow, Gateway, Node};
use crate::run::{Flows, Run};
use crate::state::{Role, TokenId};
use runthrough_core::{Dialect, Observed, What};
use runthrough_runtime::{Step, exception};
use runthrough_source::one_line;

impl Run<'_> {
    #[inline(always)]
    pub(crate) fn choose(&mut self, token: TokenId) -> Step<Flows> {
        let node = self.node_of(token);
        match node.outgoing[..] {
            _ if self.token(token).role == Role::Item || node.is_for_compensation => Ok(Flows::new()),
            [only] if self.process.flow(only).is_open() => Ok(Flows::from_buf_and_len([only, 0, 0, 0], 1)),
            _ => self.weigh(token, node),
        }
    }

    #[inline(never)]
    fn weigh(&mut self, token: TokenId, node: &Node) -> Step<Flows> {
        let mut flows = Flows::new();
        let is_exclusive = node.is_gateway(Gateway::Exclusive);
        let decides = is_exclusive || node.is_gateway(Gateway::Inclusive);
        let weighs = decides || self.process.rules.conditions_on_any_flow && !node.is_gateway(Gateway::Parallel);
        let mut reasons = Vec::new();
        for index in node.outgoing.iter().copied().filter(|flow| !weighs || node.default != Some(*flow)) {
            let flow = self.process.flow(index);
            let is_taken = match (self.skips(token, flow.skip.as_ref())?, &flow.condition) {
                (Some(skips), _) => skips || node.outgoing.len() == 1 && !is_exclusive,
                (None, Some(condition)) if weighs => {
                    let holds = condition.holds(&mut self.seen(token))?;
                    if self.host.explains() {
                        reasons.push((holds, self.reason(token, flow, holds)));
                    }
                    holds
                }
                (None, _) => true,
            };
            if is_taken {
                flows.push(index);
                if is_exclusive {
                    break;
                }
            }
        }
        if flows.is_empty() {
            flows.extend(node.default);
        }
        if !reasons.is_empty() {
            self.explain(token, &flows, reasons);
        }
        let is_dead_end = node.outgoing.is_empty() && !(decides && self.process.dialect == Dialect::Camunda7);
        if flows.is_empty() && !is_dead_end {
            let at = self.process.node_id(self.token(token).node);
            self.host.observe(|| Observed::NoFlow(at));
            return exception(stuck(node, self.process.dialect));
        }
        Ok(flows)
    }

    fn reason(&self, token: TokenId, flow: &Flow, holds: bool) -> String {
        let condition = flow.condition.as_ref().expect("a flow that was weighed");
        let names = condition.names().into_iter();
        let values: Vec<_> =
            names.filter_map(|name| Some(format!("{name} = {}", self.state.variable(token, &name)?))).collect();
        let source = one_line(&condition.source);
        if values.is_empty() {
            format!("{source} was {holds}")
        } else {
            format!("{source} was {holds} ({})", values.join(", "))
        }
    }

    fn explain(&mut self, token: TokenId, flows: &[u32], reasons: Vec<(bool, String)>) {
        let node = self.node_of(token);
        let name = |index: &u32| {
            let flow = self.process.flow(*index);
            let kind = if node.default == Some(*index) { "default flow" } else { "flow" };
            let label = flow.label.as_ref().map(|label| format!(" {label:?}")).unwrap_or_default();
            format!("the {kind}{label} to {}", self.process.node(flow.target).id)
        };
        let taken = if flows.is_empty() {
            "no flow".to_owned()
        } else {
            flows.iter().map(name).collect::<Vec<_>>().join(" and ")
        };
        let any_held = reasons.iter().any(|(holds, _)| *holds);
        let reasons: Vec<_> =
            reasons.into_iter().filter(|(holds, _)| *holds == any_held).map(|(_, text)| text).collect();
        let note = format!("{} took {taken} because {}", node.id, reasons.join(" and "));
        self.host.emit(What::Note(Some(self.process.node_id(self.token(token).node)), note));
    }
}

/// In the engine's words, since suites may expect a part of them.
fn stuck(node: &Node, dialect: Dialect) -> String {
    let id = &node.id;
    match (dialect, &node.element) {
        (Dialect::Camunda7, Element::Gateway(_)) => {
            format!(
                "No outgoing sequence flow for the element with id '{id}' could be selected for continuing the process."
            )
        }
        (Dialect::Camunda7, _) => {
            format!(
                "No conditional sequence flow leaving the Flow Node '{id}' could be selected for continuing the process."
            )
        }
        (Dialect::Flowable, Element::Gateway(Gateway::Exclusive)) => {
            format!(
                "No outgoing sequence flow of the exclusive gateway '{id}' could be selected for continuing the process"
            )
        }
        (Dialect::Flowable, _) => {
            format!("No outgoing sequence flow of element '{id}' could be selected for continuing the process")
        }
        (Dialect::Camunda8, _) => {
            "Expected at least one condition to evaluate to true, or to have a default flow".to_owned()
        }
    }
}
