//! The steps of one WS-CDL interaction: its requests in order, then one of its responses, within its time.

use super::compile::{Compiler, Tail};
use super::{Action, Activity, Exchange, Interaction, Record, Text};
use crate::message::{Message, Signature};
use crate::model::{Call, Decided, Delay, Kind, Raise};
use runthrough_core::{Direction, NodeKind, format_name, local_part};

/// The exception of a timeout whose records name none.
const TIMEOUT: &str = "timeout";

impl Compiler<'_> {
    pub(super) fn interaction(&mut self, activity: &Activity, interaction: &Interaction, tail: Tail) -> Tail {
        let (requests, responses): (Vec<_>, Vec<_>) =
            interaction.exchanges.iter().partition(|exchange| exchange.action == Action::Request);
        let send = |this: &mut Self, exchanges: &[&Exchange], tail| {
            exchanges.iter().fold(tail, |tail, exchange| this.exchange(activity, interaction, exchange, tail))
        };
        // The time runs from the request, or from when the interaction is due if it has only one side.
        let (untimed, timed) = requests.split_at(if responses.is_empty() { 0 } else { requests.len() });
        let rest = |this: &mut Self, tail| {
            let tail = send(this, timed, tail);
            if responses.len() < 2 {
                return send(this, &responses, tail);
            }
            let choice = this.gateway(Kind::Choice { decided: Decided::BySender }, "response", activity.offset);
            let merge = this.gateway(Kind::Pass, "merge", activity.offset);
            this.flow(tail, choice);
            for response in &responses {
                let start = this.then(choice, Kind::Pass);
                let end = send(this, &[response], start);
                this.flow(end, merge);
            }
            merge
        };
        let tail = send(self, untimed, tail);
        match &interaction.timeout {
            Some((time, records)) => self.within(interaction, time, records, tail, rest),
            None => rest(self, tail),
        }
    }

    /// Runs `body` against a timer, in a block of their own: whichever ends first leaves it.
    fn within(
        &mut self,
        interaction: &Interaction,
        time: &Text,
        records: &[Vec<Record>; 2],
        tail: Tail,
        body: impl FnOnce(&mut Self, Tail) -> Tail,
    ) -> Tail {
        let (outer, fork) = self.builder.open_block();
        let start = self.then(Tail { step: fork, ..tail }, Kind::Pass);
        let end = body(self, start);
        self.then(end, Kind::Leave(0));
        let delay = Delay::parse(time.text.trim_matches(['\'', '"']));
        let delay = delay.unwrap_or_else(|| Delay::Computed(self.expression(time, tail.node).into()));
        let timer = self.builder.then(fork, Kind::Timer(delay));
        self.builder.then(timer, Kind::Leave(1));
        let block = std::mem::replace(&mut self.builder.block, outer);

        let call = self.then(tail, Kind::Call(Call { block, ..Call::default() }));
        let (in_time, mut late) = (self.then(call, Kind::Pass), self.then(call, Kind::Pass));
        for (player, records) in [interaction.client, interaction.server].into_iter().zip(records) {
            late = records.iter().fold(late, |tail, record| self.assign(record, &[player], tail));
        }
        let name =
            records.iter().flatten().find_map(|record| record.exception.clone()).unwrap_or_else(|| TIMEOUT.into());
        self.then(late, Kind::Raise(Raise { name, causes: Vec::new(), witnesses: Vec::new() }));
        Tail { node: end.node, ..in_time }
    }

    fn exchange(&mut self, activity: &Activity, interaction: &Interaction, exchange: &Exchange, tail: Tail) -> Tail {
        let Interaction { operation, client, server, .. } = interaction;
        let (from, to) = if exchange.action == Action::Request { (*client, *server) } else { (*server, *client) };
        let name = activity.name.as_ref().unwrap_or(operation);
        let id = match &exchange.fault {
            _ if interaction.exchanges.len() == 1 || exchange.action == Action::Request => name.clone(),
            Some(fault) => format_name!("{name} {}", local_part(fault)),
            None => format_name!("{name} response"),
        };
        let node = self.builder.node(NodeKind::Interaction, id, None, exchange.offset);
        self.builder.outline.nodes[node as usize].alias = Some(operation.clone());
        let mut identities = exchange.identities.clone();
        identities.sort_by_key(|identity| identity.usage);
        let message = self.builder.message(Message {
            signature: Signature {
                operation: operation.clone(),
                message_type: exchange.information.as_ref().map(|information| information.message_type.clone()),
                response: (exchange.action != Action::Notify).then_some(exchange.action == Action::Respond),
                names_root: exchange.information.as_ref().is_some_and(|information| information.is_element),
                fault: exchange.fault.clone(),
                ..Signature::default()
            },
            from,
            to,
            identities,
            send_variable: exchange.send.variable,
            receive_variable: exchange.receive.variable,
            node,
            class: 0,
        });
        let (ends, witnesses) = ([(from, &exchange.send), (to, &exchange.receive)], [from, to]);
        let records = |this: &mut Self, is_before: bool, tail| {
            ends.iter().fold(tail, |tail, (player, end)| {
                this.records(
                    end.records.iter().filter(|record| record.is_before == is_before),
                    &[*player],
                    &witnesses,
                    tail,
                )
            })
        };
        let tail = records(self, true, tail);
        let sent = Tail { step: self.builder.step(Kind::Message(message, Direction::Send)), node };
        self.flow(tail, sent);
        let received = self.then(sent, Kind::Message(message, Direction::Receive));
        let tail = records(self, false, received);
        let causes: Vec<_> = ends.iter().filter_map(|(player, end)| Some((*player, end.exception.clone()?))).collect();
        match causes.first() {
            Some((_, name)) => {
                self.then(tail, Kind::Raise(Raise { name: name.clone(), causes, witnesses: witnesses.into() }))
            }
            None => tail,
        }
    }
}
