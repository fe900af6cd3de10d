//! pi4soa's `.cdm`: WS-CDL as Eclipse XMI.

use super::{
    Action, Activity, ActivityKind, Definition, End, Exchange, Handler, Information, Interaction, Package, Record,
    Text, Workunit,
};
use crate::message::Identity;
use crate::model::{ParticipantIx, Variable, VariableIx};
use crate::read::{error, expanded};
use crate::xpath::Query;
use runthrough_core::{format_name, local_part};
use runthrough_source::xmi::{self, References};
use runthrough_source::xml::{self, Node};
use runthrough_source::{Diagnostic, SourceFile};
use rustc_hash::FxHashMap;
use std::sync::Arc;

const CHOREOGRAPHIES: &[&str] = &["choreographies", "enclosedChoreographies"];
const ROLES: &[&str] = &["roleTypes"];
const TYPES: &[&str] = &["informationTypes", "channelTypes"];

type Read<T> = Result<T, Diagnostic>;

struct Reader<'a> {
    file: &'a SourceFile,
    references: References<'a>,
    package: Package,
    /// The index of each choreography, variable and participant.
    indexes: FxHashMap<Node<'a, 'a>, usize>,
    /// By token and information type.
    locators: FxHashMap<(Node<'a, 'a>, Node<'a, 'a>), Arc<Query>>,
}

pub fn read_cdm<'a>(file: &'a SourceFile, root: Node<'a, 'a>) -> Read<Package> {
    let named = |names: &'static [&str]| root.descendants().filter(move |node| names.contains(&node.tag_name().name()));
    let namespaces =
        named(&["nameSpaces"]).filter_map(|node| Some((super::name(node, "prefix")?, super::name(node, "uRI")?)));
    let package = Package {
        name: super::name(root, "name").unwrap_or_else(|| "choreography".into()),
        offset: root.range().start,
        namespaces: namespaces.collect(),
        ..Package::default()
    };
    let references = References::new(file, root);
    let mut reader =
        Reader { file, references, package, indexes: FxHashMap::default(), locators: FxHashMap::default() };
    named(&["participantTypes"]).try_for_each(|node| reader.add_participant(node))?;
    for role in named(ROLES) {
        reader.package.add_lone_role(xmi::required(file, role, "name")?, role.range().start);
    }
    named(&["participantDefinitions"]).try_for_each(|node| reader.add_participant(node))?;
    for node in named(&["tokenLocators"]) {
        let token = reader.references.one(node, "token", &["tokens"])?;
        let information = reader.references.one(node, "informationType", &["informationTypes"])?;
        reader.locators.insert((token, information), super::locator(file, node, &reader.package.namespaces)?);
    }
    let definitions: Vec<_> = named(CHOREOGRAPHIES).collect();
    reader.package.choose_root(file, root, &definitions)?;
    for (block, definition) in definitions.iter().enumerate() {
        reader.indexes.insert(*definition, block);
        for variable in xml::children(*definition, "variableDefinitions") {
            reader.indexes.insert(variable, reader.package.variables.len());
            reader.package.variables.push(Variable { name: xmi::required(file, variable, "name")?.into(), block });
        }
    }
    reader.package.definitions = definitions.iter().map(|node| reader.definition(*node)).collect::<Read<_>>()?;
    Ok(reader.package)
}

impl<'a> Reader<'a> {
    fn add_participant(&mut self, node: Node<'a, 'a>) -> Read<()> {
        let roles =
            self.references.all(node, "roleTypes", ROLES)?.into_iter().filter_map(|role| super::name(role, "name"));
        let index = self.package.add_participant(xmi::required(self.file, node, "name")?, node.range().start, roles);
        self.indexes.insert(node, index);
        Ok(())
    }

    fn index(&self, node: Node<'a, 'a>, attribute: &str, names: &[&str]) -> Read<Option<usize>> {
        Ok(self.references.optional(node, attribute, names)?.and_then(|found| self.indexes.get(&found).copied()))
    }

    fn variable(&self, node: Node<'a, 'a>, attribute: &str) -> Read<Option<VariableIx>> {
        self.index(node, attribute, &["variableDefinitions"])
    }

    fn players(&self, role: Node<'a, 'a>) -> Read<&[ParticipantIx]> {
        Ok(&self.package.roles[local_part(xmi::required(self.file, role, "name")?)])
    }

    fn text(&self, node: Node<'a, 'a>, attribute: &str) -> Option<Text> {
        super::text(node, attribute, &self.package.namespaces)
    }

    fn definition(&self, node: Node<'a, 'a>) -> Read<Definition> {
        let handler = |unit: Node<'a, 'a>| {
            let exception = xmi::attribute(unit, "exceptionType").map(|name| local_part(name).into());
            Ok(Handler { offset: unit.range().start, exception, guard: None, body: self.activities(unit)? })
        };
        let finalizer =
            |block| Ok((super::name(block, "name").unwrap_or_default(), block.range().start, self.activities(block)?));
        let handlers =
            xml::children(node, "exceptionHandler").flat_map(|block| xml::children(block, "exceptionWorkUnits"));
        Ok(Definition {
            name: super::name(node, "name").unwrap_or_else(|| self.package.name.clone()),
            offset: node.range().start,
            parent: node.parent().and_then(|parent| self.indexes.get(&parent).copied()),
            complete: self.text(node, "completionCondition"),
            body: self.activities(node)?,
            handlers: handlers.map(handler).collect::<Read<_>>()?,
            finalizers: xml::children(node, "finalizers").map(finalizer).collect::<Read<_>>()?,
        })
    }

    fn activities(&self, parent: Node<'a, 'a>) -> Read<Vec<Activity>> {
        let activity =
            |node| Ok(Activity { name: super::name(node, "name"), offset: node.range().start, kind: self.kind(node)? });
        xml::children(parent, "activities").map(activity).collect()
    }

    fn kind(&self, node: Node<'a, 'a>) -> Read<ActivityKind> {
        let workunit = |blocks: bool, repeat| {
            let (guard, body) = (self.text(node, "expression"), self.activities(node)?);
            Ok(ActivityKind::Workunit(Workunit { guard, blocks, is_optional: !blocks, repeat, body }))
        };
        let performed =
            || Ok::<_, Diagnostic>(self.indexes[&self.references.one(node, "choreography", CHOREOGRAPHIES)?]);
        let instance = super::name(node, "choreographyInstanceId");
        Ok(match xmi::kind(node).unwrap_or_default() {
            "Sequence" => ActivityKind::Sequence(self.activities(node)?),
            "Parallel" => ActivityKind::Parallel(self.activities(node)?),
            "Choice" => ActivityKind::Choice(self.activities(node)?),
            "Conditional" => return workunit(false, None),
            "While" => return workunit(false, Some(self.text(node, "reEvaluateCondition"))),
            "When" => {
                return workunit(
                    true,
                    self.text(node, "repeatExpression").or(self.text(node, "reEvaluateCondition")).map(Some),
                );
            }
            "Interaction" => ActivityKind::Interaction(self.interaction(node)?),
            "Perform" => {
                let mut bindings = Vec::new();
                for bind in xml::children(node, "bindDetails") {
                    bindings.extend(self.variable(bind, "freeVariable")?.zip(self.variable(bind, "thisVariable")?));
                }
                let waits = xmi::flag(self.file, node, "waitForCompletion")?.unwrap_or(true);
                ActivityKind::Perform { definition: performed()?, waits, bindings, instance }
            }
            "Finalize" => {
                let finalizer = self.references.optional(node, "finalizer", &["finalizers"])?;
                let finalizer = finalizer.map(|block| super::name(block, "name").unwrap_or_default());
                ActivityKind::Finalize { definition: performed()?, finalizer, instance }
            }
            "Assign" => {
                let players = self.players(self.references.one(node, "roleType", ROLES)?)?.to_vec();
                let copies = xml::elements(node).filter(|child| child.tag_name().name() != "semanticAnnotations");
                ActivityKind::Assign(players, copies.map(|copy| self.record(copy)).collect::<Read<_>>()?)
            }
            "SilentAction" | "NoAction" => ActivityKind::Sequence(Vec::new()),
            other => {
                return Err(error(self.file, node, format!("`{other}` is not a kind of activity")).remedy(
                    "xsi:type must name Interaction, Sequence, Parallel, Choice, Conditional, While, When, Perform, Finalize, \
                     Assign, SilentAction or NoAction",
                ));
            }
        })
    }

    fn record(&self, node: Node<'a, 'a>) -> Read<Record> {
        let from_variable = self.variable(node, "sourceVariable")?.map(|variable| {
            let path = xmi::attribute(node, "sourceVariablePath").unwrap_or_default();
            let quote = if path.contains('"') { '\'' } else { '"' };
            let text =
                format_name!("cdl:getVariable('{}', '', {quote}{path}{quote})", self.package.variables[variable].name);
            Text { text, offset: node.range().start, namespaces: self.package.namespaces.clone() }
        });
        let is_whole = xmi::attribute(node, "targetVariablePath").is_none();
        Ok(Record {
            is_before: super::is_before(self.file, node)?,
            source: from_variable.or(self.text(node, "sourceExpression")).filter(|_| is_whole),
            target: self.variable(node, "targetVariable")?,
            exception: super::exception(node, "causeException"),
        })
    }

    fn records(&self, node: Node<'a, 'a>, attribute: &str) -> Read<Vec<Record>> {
        self.references
            .all(node, attribute, &["recordDetails"])?
            .into_iter()
            .map(|record| self.record(record))
            .collect()
    }

    /// The server is the role that the channel leads to, and the client is the relationship's other role.
    fn interaction(&self, node: Node<'a, 'a>) -> Read<Interaction> {
        let variable = self.references.one(node, "channelVariable", &["variableDefinitions"])?;
        let channel = self.references.one(variable, "type", &["channelTypes"])?;
        let server = self.references.one(channel, "roleType", ROLES)?;
        let relationship = self.references.one(node, "relationship", &["relationshipTypes"])?;
        let first = self.references.one(relationship, "firstRoleType", ROLES)?;
        let second = self.references.one(relationship, "secondRoleType", ROLES)?;
        if server != first && server != second {
            let role = xmi::attribute(server, "name").unwrap_or_default();
            let message = format!("the interaction's channel leads to {role}, which is not in its relationship");
            return Err(error(self.file, node, message).remedy("choose the relationship or the channel that fits"));
        }
        let participant = |attribute, role| {
            let named = self.index(node, attribute, &["participantDefinitions", "participantTypes"])?;
            Ok::<_, Diagnostic>(named.unwrap_or(self.players(role)?[0]))
        };
        let timeout = match self.text(node, "timeToComplete") {
            Some(time) => {
                let client = self.records(node, "timeoutFromRoleTypeRecordDetails")?;
                Some((time, [client, self.records(node, "timeoutToRoleTypeRecordDetails")?]))
            }
            None => None,
        };
        Ok(Interaction {
            operation: xmi::required(self.file, node, "operation")?.into(),
            client: participant("fromParticipant", if server == first { second } else { first })?,
            server: participant("toParticipant", server)?,
            exchanges: xml::children(node, "exchangeDetails")
                .map(|node| self.exchange(node, channel))
                .collect::<Read<_>>()?,
            timeout,
        })
    }

    fn exchange(&self, node: Node<'a, 'a>, channel: Node<'a, 'a>) -> Read<Exchange> {
        let end = |side: &str| {
            Ok::<_, Diagnostic>(End {
                variable: self.variable(node, &format!("{side}Variable"))?,
                exception: super::exception(node, &format!("{side}CauseException")),
                records: self.records(node, &format!("{side}RecordDetails"))?,
            })
        };
        let namespace_of = |prefix: Option<&str>| {
            self.package
                .namespaces
                .iter()
                .find(|(known, _)| Some(known.as_str()) == prefix)
                .map(|(_, uri)| uri.as_str())
        };
        let kind = self.references.optional(node, "type", TYPES)?;
        let information = kind.and_then(|kind| {
            let element = xmi::attribute(kind, "elementName");
            let message_type = expanded(element.or(xmi::attribute(kind, "typeName"))?, namespace_of);
            Some(Information { message_type, is_element: element.is_some() })
        });
        let action = super::action(self.file, node)?;
        Ok(Exchange {
            offset: node.range().start,
            action,
            information,
            fault: super::name(node, "faultName").filter(|_| action != Action::Request),
            identities: kind.map_or(Ok(Vec::new()), |kind| self.identities(channel, kind))?,
            send: end("send")?,
            receive: end("receive")?,
        })
    }

    fn identities(&self, channel: Node<'a, 'a>, information: Node<'a, 'a>) -> Read<Vec<Identity>> {
        let mut identities = Vec::new();
        for node in xml::children(channel, "identities") {
            let located = |token| {
                Some((
                    super::name(token, "name").unwrap_or_default(),
                    self.locators.get(&(token, information))?.clone(),
                ))
            };
            let tokens = self.references.all(node, "tokens", &["tokens"])?.into_iter().map(located);
            identities.extend(super::identity(super::usage(self.file, node)?, tokens));
        }
        Ok(identities)
    }
}
