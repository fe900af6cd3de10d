//! The messages of a choreography task: their order, operations, types and correlation keys.

use super::{Read, Reader, id, label, title};
use crate::message::{Identity, Message, Signature, Usage};
use crate::model::MessageIx;
use crate::read::{error, expanded, namespaces_at};
use crate::xpath::Query;
use runthrough_core::{Name, NodeKind};
use runthrough_source::xmi;
use runthrough_source::xml::{self, Node};

/// A message flow, or the one message of a task that has none.
struct Sending<'a> {
    flow: Option<Node<'a, 'a>>,
    from: Node<'a, 'a>,
    to: Node<'a, 'a>,
}

impl<'a> Reader<'a, '_> {
    /// The initiator's message comes first, wherever it is listed.
    pub(super) fn messages(&mut self, task: Node<'a, 'a>) -> Read<Vec<MessageIx>> {
        let initiator = xmi::attribute(task, "initiatingParticipantRef")
            .map(|name| self.resolve(task, name, &["participant"]))
            .transpose()?;
        let mut flows = self.listed(task, "messageFlowRef", &["messageFlow"])?;
        flows.extend(xml::children(task, "messageFlow"));
        let end = |flow, attribute| self.referred(flow, attribute, &["participant"]);
        let sending =
            |flow| Ok(Sending { flow: Some(flow), from: end(flow, "sourceRef")?, to: end(flow, "targetRef")? });
        let mut sendings = flows.into_iter().map(sending).collect::<Read<Vec<_>>>()?;
        sendings.sort_by_key(|sending| Some(sending.from) != initiator);
        match (sendings.first(), initiator) {
            (None, _) => {
                let mut others = self
                    .listed(task, "participantRef", &["participant"])?
                    .into_iter()
                    .chain(xml::children(task, "participant"));
                let (from, to) = initiator.zip(others.find(|other| Some(*other) != initiator)).ok_or_else(|| {
                    error(self.file, task, format!("the task `{}` does not say who sends to whom", title(task)))
                        .remedy("give it a message flow, or an initiator and a second participant")
                })?;
                sendings.push(Sending { flow: None, from, to });
            }
            (Some(first), Some(initiator)) if first.from != initiator => {
                let message =
                    format!("`{}` initiates the task `{}` but sends nothing in it", title(initiator), title(task));
                self.warn(task, message, "its message flow is followed; turn that round, or change the initiator");
            }
            _ => {}
        }
        let is_two_way = sendings.iter().any(|sending| sending.from != sendings[0].from);
        let response = |sending: &Sending<'_>| is_two_way.then_some(sending.from != sendings[0].from);
        sendings
            .iter()
            .enumerate()
            .map(|(index, sending)| self.message(task, sending, index == 0, response(sending)))
            .collect()
    }

    fn message(
        &mut self,
        task: Node<'a, 'a>,
        sending: &Sending<'a>,
        is_first: bool,
        response: Option<bool>,
    ) -> Read<MessageIx> {
        let reference = sending.flow.and_then(|flow| Some((flow, xmi::attribute(flow, "messageRef")?)));
        let message = reference.map(|(flow, name)| self.resolve(flow, name, &["message"])).transpose()?;
        let item = message.and_then(|message| self.find(xmi::attribute(message, "itemRef")?));
        let message_type = item.and_then(|item| {
            Some(expanded(xmi::attribute(item, "structureRef")?, |prefix| item.lookup_namespace_uri(Some(prefix?))))
        });
        let operation = message.and_then(|message| self.operation(sending, message, item));
        let own_name = message.and_then(label).or(sending.flow.and_then(label));
        let node = self.node(sending.flow.filter(|_| !is_first).unwrap_or(task), NodeKind::Interaction);
        self.builder.outline.nodes[node as usize].alias =
            operation.as_ref().map(|known| known.operation.clone()).or(own_name.clone());
        let signature = operation.unwrap_or_else(|| {
            let names = [Some(title(task)), own_name, Some(id(task)), sending.flow.filter(|_| !is_first).map(id)];
            let mut names = names.into_iter().flatten();
            Signature {
                operation: names.next().unwrap_or_default(),
                aliases: names.collect(),
                response,
                ..Signature::default()
            }
        });
        let identities = message.map_or(Ok(Vec::new()), |message| self.identities(task, message))?;
        let (from, to) = (self.cast(sending.from), self.cast(sending.to));
        let signature = Signature { message_type, ..signature };
        Ok(self.builder.message(Message { signature, from, to, identities, node, ..Message::default() }))
    }

    /// A request is an input of the receiver; failing that, a response or a fault is an output of the sender.
    fn operation(&self, sending: &Sending<'a>, message: Node<'a, 'a>, item: Option<Node<'a, 'a>>) -> Option<Signature> {
        // Interfaces may live in other files, so a reference that leads nowhere is no fault.
        let referred =
            |node, child| xml::children(node, child).filter_map(|reference| self.find(&xml::text(reference)));
        let operations = |participant| {
            referred(participant, "interfaceRef").flat_map(|interface| xml::children(interface, "operation"))
        };
        let with = |participant, child| {
            operations(participant).find(|operation| referred(*operation, child).any(|found| found == message))
        };
        let signature = |operation, response, fault| Signature {
            operation: title(operation),
            response: Some(response),
            fault,
            ..Signature::default()
        };
        let fault = |operation| {
            let structure = |error| self.find(xmi::attribute(error, "structureRef")?);
            let error = referred(operation, "errorRef").find(|error| item.is_some() && structure(*error) == item)?;
            Some(signature(
                operation,
                true,
                Some(xmi::attribute(error, "errorCode").map_or_else(|| title(error), Name::from)),
            ))
        };
        (with(sending.to, "inMessageRef").map(|operation| signature(operation, false, None)))
            .or_else(|| with(sending.from, "outMessageRef").map(|operation| signature(operation, true, None)))
            .or_else(|| operations(sending.from).find_map(fault))
    }

    /// The correlation keys around the task whose every property can be found in this message.
    fn identities(&self, task: Node<'a, 'a>, message: Node<'a, 'a>) -> Read<Vec<Identity>> {
        let mut identities = Vec::new();
        for key in task
            .ancestors()
            .take_while(|above| *above != self.root)
            .flat_map(|above| xml::children(above, "correlationKey"))
        {
            let properties = self.listed(key, "correlationPropertyRef", &["correlationProperty"])?;
            let mut tokens = Vec::new();
            for property in &properties {
                let is_meant = |retrieval: &Node<'_, '_>| {
                    xmi::attribute(*retrieval, "messageRef").and_then(|name| self.find(name)) == Some(message)
                };
                let retrieval = xml::children(*property, "correlationPropertyRetrievalExpression").find(is_meant);
                if let Some(path) = retrieval.and_then(|retrieval| xml::child(retrieval, "messagePath")) {
                    let query = Query::parse(xml::text(path).trim(), &namespaces_at(path)).map_err(|problem| {
                        error(self.file, path, format!("the message path cannot be read: {problem}"))
                            .remedy("write XPath 1.0, such as //@id")
                    })?;
                    tokens.push((title(*property), query.into()));
                }
            }
            tokens.sort_by(|a, b| Name::cmp(&a.0, &b.0));
            if !tokens.is_empty() && tokens.len() == properties.len() {
                identities.push(Identity {
                    usage: if identities.is_empty() { Usage::Primary } else { Usage::Alternate },
                    tokens,
                });
            }
        }
        Ok(identities)
    }
}
