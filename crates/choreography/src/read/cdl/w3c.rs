//! WS-CDL 1.0 as the W3C spells it. Files differ in their use of prefixes, so references go by their local part.

use super::{
    Activity, ActivityKind, Definition, End, Exchange, Handler, Information, Interaction, Package, Record, Text,
    Workunit,
};
use crate::message::Identity;
use crate::model::{ParticipantIx, Variable, VariableIx};
use crate::read::{error, expanded, namespaces_at};
use crate::xpath::Query;
use runthrough_core::{Name, local_part};
use runthrough_source::xml::{self, Node};
use runthrough_source::{Diagnostic, SourceFile, check_spelling, did_you_mean, nearest, xmi};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The children of a choreography, or of an activity, that are not activities.
const NOT_ACTIVITIES: &[&str] = &[
    "description",
    "CDLExtension",
    "relationship",
    "variableDefinitions",
    "choreography",
    "exceptionBlock",
    "finalizerBlock",
];

/// The elements and attributes of the standard and its drafts.
const WORDS: &str = "action align assign behavior bind block causeException channel channelType channelVariable choice
    choreography choreographyInstanceId choreographyName complete coordination copy element exceptionBlock exchange
    expression faultName finalize finalizerBlock finalizerName free fromRole fromRoleTypeRecordRef fromRoleTypeRef guard
    identity informationType initiate interaction interface isolation mutable name new noAction operation package
    parallel part participant participantType participate passing perform query receive record recordReference reference
    relationship relationshipType repeat role roleType roleTypes root send sequence silent silentAction source target
    this time-to-complete timeout toRole toRoleTypeRecordRef toRoleTypeRef token tokenLocator tokenName type typeRef usage
    variable variableDefinitions when workunit";

type Read<T> = Result<T, Diagnostic>;

struct Reader<'a> {
    file: &'a SourceFile,
    root: Node<'a, 'a>,
    package: Package,
    /// The package's children, by element and name.
    types: FxHashMap<(&'a str, &'a str), Node<'a, 'a>>,
    /// By token and information type.
    locators: FxHashMap<(Node<'a, 'a>, Node<'a, 'a>), Arc<Query>>,
    definitions: Vec<Node<'a, 'a>>,
    variables: Vec<Node<'a, 'a>>,
}

pub fn read_w3c<'a>(file: &'a SourceFile, root: Node<'a, 'a>) -> Read<Package> {
    check_spelling(file, root, WORDS)?;
    let package = Package {
        name: super::name(root, "name").unwrap_or_else(|| "choreography".into()),
        offset: root.range().start,
        namespaces: namespaces_at(root),
        ..Package::default()
    };
    let types = xml::elements(root)
        .filter_map(|node| Some(((node.tag_name().name(), local_part(xmi::attribute(node, "name")?)), node)));
    let definitions = root.descendants().filter(|node| node.tag_name().name() == "choreography").collect();
    let mut reader = Reader {
        file,
        root,
        package,
        types: types.collect(),
        locators: FxHashMap::default(),
        definitions,
        variables: Vec::new(),
    };
    reader.declarations()?;
    for index in 0..reader.definitions.len() {
        reader.package.definitions[index] = reader.definition(index)?;
    }
    Ok(reader.package)
}

impl<'a> Reader<'a> {
    fn declarations(&mut self) -> Read<()> {
        let (file, root) = (self.file, self.root);
        if let Some(include) = xml::child(root, "include") {
            return Err(error(file, include, "XInclude is not supported")
                .remedy("copy the included definitions into this file"));
        }
        for node in xml::children(root, "participantType") {
            let role = |role| {
                self.declared(role, reference_of(role), "roleType")
                    .map(|role| super::name(role, "name").unwrap_or_default())
            };
            let roles =
                xml::elements(node).filter(|child| matches!(child.tag_name().name(), "roleType" | "role")).map(role);
            let roles = roles.collect::<Read<Vec<_>>>()?;
            self.package.add_participant(xmi::required(file, node, "name")?, node.range().start, roles);
        }
        for role in xml::children(root, "roleType") {
            self.package.add_lone_role(xmi::required(file, role, "name")?, role.range().start);
        }
        for node in xml::children(root, "tokenLocator") {
            let key = (
                self.declared(node, "tokenName", "token")?,
                self.declared(node, "informationType", "informationType")?,
            );
            self.locators.insert(key, super::locator(file, node, &namespaces_at(node))?);
        }
        self.package.choose_root(file, root, &self.definitions)?;
        for (block, node) in self.definitions.iter().enumerate() {
            let parent = self.definitions[..block].iter().rposition(|outer| Some(*outer) == node.parent());
            let name = xmi::required(file, *node, "name")?.into();
            self.package.definitions.push(Definition {
                name,
                offset: node.range().start,
                parent,
                ..Definition::default()
            });
            for variable in xml::children(*node, "variableDefinitions").flat_map(|list| xml::children(list, "variable"))
            {
                self.package.variables.push(Variable { name: xmi::required(file, variable, "name")?.into(), block });
                self.variables.push(variable);
            }
        }
        Ok(())
    }

    /// The package's `element` that this attribute names.
    fn declared(&self, node: Node<'a, 'a>, attribute: &str, element: &'a str) -> Read<Node<'a, 'a>> {
        let name = local_part(xmi::required(self.file, node, attribute)?);
        let known = xml::children(self.root, element).filter_map(|known| xmi::attribute(known, "name"));
        self.types.get(&(element, name)).copied().ok_or_else(|| self.unknown(node, attribute, (element, name), known))
    }

    fn unknown<'k>(
        &self,
        node: Node<'_, '_>,
        attribute: &str,
        (what, name): (&str, &str),
        known: impl Iterator<Item = &'k str>,
    ) -> Diagnostic {
        let remedy = nearest(name, known).map_or("declare it, or mend the name".into(), did_you_mean);
        self.file.error(xmi::start_of(node, attribute), format!("there is no {what} `{name}`")).remedy(remedy)
    }

    fn players(&self, node: Node<'a, 'a>, attribute: &str) -> Read<&[ParticipantIx]> {
        let role = self.declared(node, attribute, "roleType")?;
        Ok(&self.package.roles[local_part(xmi::required(self.file, role, "name")?)])
    }

    /// The variable that an attribute names, plainly or as `cdl:getVariable('name', ...)`, and whether it means all of it.
    fn variable(&self, scope: usize, node: Node<'a, 'a>, attribute: &str) -> Read<(VariableIx, bool)> {
        let text = xmi::required(self.file, node, attribute)?;
        let mut quoted = text.split(['\'', '"']).skip(1).step_by(2);
        let name = local_part(quoted.next().unwrap_or(text).trim());
        let known = self.package.variables.iter().map(|variable| variable.name.as_str());
        let variable = self
            .package
            .variable(scope, name)
            .ok_or_else(|| self.unknown(node, attribute, ("variable", name), known))?;
        Ok((variable, quoted.take(2).all(|part| part.trim().is_empty())))
    }

    /// The choreography that a `perform` or a `finalize` names: one in the nearest enclosing choreography, or in the package.
    fn performed(&self, node: Node<'a, 'a>) -> Read<usize> {
        let name = local_part(xmi::required(self.file, node, "choreographyName")?);
        let is_meant = |definition: &Node<'_, '_>| xmi::attribute(*definition, "name") == Some(name);
        let found = node.ancestors().find_map(|above| xml::children(above, "choreography").find(is_meant));
        let known = self.package.definitions.iter().map(|definition| definition.name.as_str());
        let index = self.definitions.iter().position(|definition| Some(*definition) == found);
        index.ok_or_else(|| self.unknown(node, "choreographyName", ("choreography", name), known))
    }

    fn definition(&self, scope: usize) -> Read<Definition> {
        let node = self.definitions[scope];
        let handler = |unit: Node<'a, 'a>| {
            let is_unit = unit.tag_name().name() == "workunit";
            let body = if is_unit { self.activities(scope, unit)? } else { vec![self.activity(scope, unit)?] };
            Ok(Handler { offset: unit.range().start, exception: None, guard: text(unit, "guard"), body })
        };
        let finalizer = |block| {
            Ok((super::name(block, "name").unwrap_or_default(), block.range().start, self.activities(scope, block)?))
        };
        let declared = &self.package.definitions[scope];
        Ok(Definition {
            name: declared.name.clone(),
            offset: declared.offset,
            parent: declared.parent,
            complete: text(node, "complete"),
            body: self.activities(scope, node)?,
            handlers: xml::children(node, "exceptionBlock")
                .flat_map(activity_nodes)
                .map(handler)
                .collect::<Read<_>>()?,
            finalizers: xml::children(node, "finalizerBlock").map(finalizer).collect::<Read<_>>()?,
        })
    }

    fn activities(&self, scope: usize, parent: Node<'a, 'a>) -> Read<Vec<Activity>> {
        activity_nodes(parent).map(|node| self.activity(scope, node)).collect()
    }

    fn activity(&self, scope: usize, node: Node<'a, 'a>) -> Read<Activity> {
        let instance = super::name(node, "choreographyInstanceId").map(|id| id.trim_matches(['\'', '"']).into());
        let kind = match node.tag_name().name() {
            "sequence" => ActivityKind::Sequence(self.activities(scope, node)?),
            "parallel" => ActivityKind::Parallel(self.activities(scope, node)?),
            "choice" => ActivityKind::Choice(self.activities(scope, node)?),
            "workunit" => ActivityKind::Workunit(Workunit {
                guard: text(node, "guard"),
                blocks: xmi::flag(self.file, node, "block")?.unwrap_or(false),
                is_optional: false,
                // The constant is common, and must not make a loop where state is off.
                repeat: text(node, "repeat").filter(|repeat| repeat.text != "false()").map(Some),
                body: self.activities(scope, node)?,
            }),
            "interaction" => ActivityKind::Interaction(self.interaction(scope, node)?),
            "perform" => {
                let definition = self.performed(node)?;
                let side = |bind, name: &str, scope| {
                    let lacking = || {
                        error(self.file, bind, format!("this `bind` has no `{name}`"))
                            .remedy("give it `this` and `free`")
                    };
                    Ok::<_, Diagnostic>(
                        self.variable(scope, xml::child(bind, name).ok_or_else(lacking)?, "variable")?.0,
                    )
                };
                let bindings = xml::children(node, "bind")
                    .map(|bind| Ok((side(bind, "free", definition)?, side(bind, "this", scope)?)));
                let waits = xmi::flag(self.file, node, "block")?.unwrap_or(true);
                ActivityKind::Perform { definition, waits, bindings: bindings.collect::<Read<_>>()?, instance }
            }
            "finalize" => {
                let finalizer = xmi::attribute(node, "finalizerName").map(|name| local_part(name).into());
                ActivityKind::Finalize { definition: self.performed(node)?, finalizer, instance }
            }
            "assign" => {
                let copies = xml::children(node, "copy").map(|copy| self.record(scope, copy));
                ActivityKind::Assign(self.players(node, "roleType")?.to_vec(), copies.collect::<Read<_>>()?)
            }
            "silentAction" | "noAction" => ActivityKind::Sequence(Vec::new()),
            other => {
                return Err(error(self.file, node, format!("`{other}` is not an activity of WS-CDL")).remedy(
                    "use interaction, sequence, parallel, choice, workunit, perform, finalize, assign, silentAction or noAction",
                ));
            }
        };
        Ok(Activity { name: super::name(node, "name"), offset: node.range().start, kind })
    }

    fn record(&self, scope: usize, node: Node<'a, 'a>) -> Read<Record> {
        let target = xml::child(node, "target").map(|target| self.variable(scope, target, "variable")).transpose()?;
        let source = xml::child(node, "source").and_then(|source| {
            let variable = text(source, "variable").map(|named| match named.text.contains('(') {
                true => named,
                false => Text { text: format!("${}", local_part(&named.text)).into(), ..named },
            });
            variable.or(text(source, "expression"))
        });
        Ok(Record {
            is_before: super::is_before(self.file, node)?,
            source: source.filter(|_| target.is_some_and(|(_, is_whole)| is_whole)),
            target: target.map(|(variable, _)| variable),
            exception: super::exception(node, "causeException"),
        })
    }

    /// The interaction's records that an attribute lists.
    fn records(
        &self,
        scope: usize,
        interaction: Node<'a, 'a>,
        node: Node<'a, 'a>,
        attribute: &str,
    ) -> Read<Vec<Record>> {
        let known = || xml::children(interaction, "record");
        let record = |name: &str| {
            let found = known().find(|record| xmi::attribute(*record, "name") == Some(local_part(name)));
            let names = known().filter_map(|record| xmi::attribute(record, "name"));
            self.record(scope, found.ok_or_else(|| self.unknown(node, attribute, ("record", name), names))?)
        };
        xmi::attribute(node, attribute).unwrap_or_default().split_whitespace().map(record).collect()
    }

    fn interaction(&self, scope: usize, node: Node<'a, 'a>) -> Read<Interaction> {
        let participate = xml::child(node, "participate").ok_or_else(|| {
            error(self.file, node, "the interaction has no `participate`")
                .remedy("add one, with fromRoleTypeRef and toRoleTypeRef")
        })?;
        if xmi::attribute(participate, "relationshipType").is_some() {
            self.declared(participate, "relationshipType", "relationshipType")?;
        }
        // Drafts of the standard have `fromRole` and `toRole`.
        let player = |side: &str| {
            let draft = Some(format!("{side}Role")).filter(|draft| participate.has_attribute(draft.as_str()));
            self.players(participate, &draft.unwrap_or_else(|| format!("{side}RoleTypeRef"))).map(|players| players[0])
        };
        let channel = match xmi::attribute(node, "channelVariable") {
            Some(_) => Some(self.declared(
                self.variables[self.variable(scope, node, "channelVariable")?.0],
                "channelType",
                "channelType",
            )?),
            None => None,
        };
        let timeout = |timeout| {
            xmi::required(self.file, timeout, "time-to-complete")?;
            let records = |attribute| self.records(scope, node, timeout, attribute);
            let records = [records("fromRoleTypeRecordRef")?, records("toRoleTypeRecordRef")?];
            Ok::<_, Diagnostic>(text(timeout, "time-to-complete").map(|time| (time, records)))
        };
        Ok(Interaction {
            operation: xmi::required(self.file, node, "operation")?.into(),
            client: player("from")?,
            server: player("to")?,
            exchanges: xml::children(node, "exchange")
                .map(|exchange| self.exchange(scope, node, exchange, channel))
                .collect::<Read<_>>()?,
            timeout: xml::child(node, "timeout").map_or(Ok(None), timeout)?,
        })
    }

    fn exchange(
        &self,
        scope: usize,
        interaction: Node<'a, 'a>,
        node: Node<'a, 'a>,
        channel: Option<Node<'a, 'a>>,
    ) -> Read<Exchange> {
        let end = |side: &str| {
            let Some(end) = xml::child(node, side) else {
                return Ok(End { variable: None, exception: None, records: Vec::new() });
            };
            let variable =
                xmi::attribute(end, "variable").map(|_| self.variable(scope, end, "variable")).transpose()?;
            Ok::<_, Diagnostic>(End {
                variable: variable.map(|(variable, _)| variable),
                exception: super::exception(end, "causeException"),
                records: self.records(scope, interaction, end, "recordReference")?,
            })
        };
        let kind = xmi::attribute(node, "informationType")
            .map(|_| self.declared(node, "informationType", "informationType"))
            .transpose()?;
        let information = kind.and_then(|kind| {
            let element = xmi::attribute(kind, "element");
            // The default namespace is WS-CDL's own, which no message has.
            let namespace_of = |prefix: Option<&str>| kind.lookup_namespace_uri(Some(prefix?));
            Some(Information {
                message_type: expanded(element.or(xmi::attribute(kind, "type"))?, namespace_of),
                is_element: element.is_some(),
            })
        });
        Ok(Exchange {
            offset: node.range().start,
            action: super::action(self.file, node)?,
            information,
            fault: super::name(node, "faultName"),
            identities: channel.zip(kind).map_or(Ok(Vec::new()), |(channel, kind)| self.identities(channel, kind))?,
            send: end("send")?,
            receive: end("receive")?,
        })
    }

    fn identities(&self, channel: Node<'a, 'a>, information: Node<'a, 'a>) -> Read<Vec<Identity>> {
        let mut identities = Vec::new();
        for node in xml::children(channel, "identity") {
            let tokens = xml::children(node, "token")
                .map(|token| self.declared(token, "name", "token"))
                .collect::<Read<Vec<_>>>()?;
            let located = |token| {
                Some((Name::from(xmi::attribute(token, "name")?), self.locators.get(&(token, information))?.clone()))
            };
            identities.extend(super::identity(super::usage(self.file, node)?, tokens.into_iter().map(located)));
        }
        Ok(identities)
    }
}

/// Elements of other namespaces are extensions.
fn activity_nodes<'a>(parent: Node<'a, 'a>) -> impl Iterator<Item = Node<'a, 'a>> {
    xml::elements(parent).filter(move |child| {
        child.tag_name().namespace() == parent.tag_name().namespace()
            && !NOT_ACTIVITIES.contains(&child.tag_name().name())
    })
}

/// Files often write `true` for XPath's `true()`.
fn text(node: Node<'_, '_>, attribute: &str) -> Option<Text> {
    let found = super::text(node, attribute, &namespaces_at(node))?;
    let is_constant = matches!(found.text.as_str(), "true" | "false");
    Some(if is_constant { Text { text: format!("{}()", found.text).into(), ..found } } else { found })
}

/// Drafts of the standard have `type`.
fn reference_of(role: Node<'_, '_>) -> &'static str {
    if role.has_attribute("type") { "type" } else { "typeRef" }
}
