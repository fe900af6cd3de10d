//! WS-CDL as a tree, which both its spellings are read into: pi4soa's `.cdm` and the W3C's `.cdl`.

mod cdm;
mod compile;
mod interaction;
mod w3c;

pub use cdm::read_cdm;
pub use compile::compile;
pub use w3c::read_w3c;

use crate::message::{Identity, Usage};
use crate::model::{ParticipantIx, Variable, VariableIx};
use crate::xpath::{Namespaces, Query};
use runthrough_core::{Name, local_part};
use runthrough_source::xml::Node;
use runthrough_source::{Diagnostic, SourceFile, xmi};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Package {
    name: Name,
    offset: usize,
    namespaces: Namespaces,
    /// With the offset of each.
    participants: Vec<(Name, usize)>,
    /// By the local part of a role's name: who plays it, its participant type first.
    roles: FxHashMap<Name, Vec<ParticipantIx>>,
    /// A variable's block is the index of its definition.
    variables: Vec<Variable>,
    definitions: Vec<Definition>,
    root: usize,
}

/// One choreography.
#[derive(Default)]
struct Definition {
    name: Name,
    offset: usize,
    parent: Option<usize>,
    complete: Option<Text>,
    body: Vec<Activity>,
    handlers: Vec<Handler>,
    finalizers: Vec<(Name, usize, Vec<Activity>)>,
}

struct Handler {
    offset: usize,
    exception: Option<Name>,
    guard: Option<Text>,
    body: Vec<Activity>,
}

/// An expression that has yet to be parsed.
#[derive(Clone)]
struct Text {
    text: Name,
    offset: usize,
    namespaces: Namespaces,
}

struct Activity {
    name: Option<Name>,
    offset: usize,
    kind: ActivityKind,
}

enum ActivityKind {
    Sequence(Vec<Activity>),
    Parallel(Vec<Activity>),
    Choice(Vec<Activity>),
    Workunit(Workunit),
    Interaction(Interaction),
    Perform { definition: usize, waits: bool, bindings: Vec<(VariableIx, VariableIx)>, instance: Option<Name> },
    Finalize { definition: usize, finalizer: Option<Name>, instance: Option<Name> },
    Assign(Vec<ParticipantIx>, Vec<Record>),
}

struct Workunit {
    guard: Option<Text>,
    /// It waits for its guard, instead of being skipped.
    blocks: bool,
    /// It may be skipped even without a guard, as pi4soa's `Conditional` and `While`.
    is_optional: bool,
    /// After the body, back to the guard: if this holds, or always.
    repeat: Option<Option<Text>>,
    body: Vec<Activity>,
}

struct Interaction {
    operation: Name,
    client: ParticipantIx,
    server: ParticipantIx,
    exchanges: Vec<Exchange>,
    /// With the client's and the server's records.
    timeout: Option<(Text, [Vec<Record>; 2])>,
}

struct Exchange {
    offset: usize,
    action: Action,
    information: Option<Information>,
    fault: Option<Name>,
    identities: Vec<Identity>,
    send: End,
    receive: End,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Request,
    Respond,
    /// From the server, but in answer to nothing.
    Notify,
}

struct Information {
    message_type: Name,
    is_element: bool,
}

struct End {
    variable: Option<VariableIx>,
    exception: Option<Name>,
    records: Vec<Record>,
}

/// A copy into a variable, which may raise an exception.
#[derive(Clone)]
struct Record {
    is_before: bool,
    /// None where only a part of the target is set: the whole is then unknown.
    source: Option<Text>,
    target: Option<VariableIx>,
    exception: Option<Name>,
}

impl Package {
    fn add_participant(&mut self, name: &str, offset: usize, roles: impl IntoIterator<Item = Name>) -> ParticipantIx {
        let known = self.participants.iter().position(|(known, _)| known == name);
        let index = known.unwrap_or(self.participants.len());
        self.participants.extend(known.is_none().then(|| (name.into(), offset)));
        roles.into_iter().for_each(|role| self.roles.entry(local_part(&role).into()).or_default().push(index));
        index
    }

    /// A role that no participant type lists is a participant of its own.
    fn add_lone_role(&mut self, name: &str, offset: usize) {
        if !self.roles.contains_key(local_part(name)) {
            self.add_participant(name, offset, [name.into()]);
        }
    }

    /// The variable of this name that a definition sees.
    fn variable(&self, definition: usize, name: &str) -> Option<VariableIx> {
        let mut scopes = std::iter::successors(Some(definition), |inner| self.definitions[*inner].parent);
        scopes.find_map(|scope| {
            self.variables.iter().position(|variable| variable.block == scope && variable.name == name)
        })
    }

    /// The one marked as the root, or else the first.
    fn choose_root(
        &mut self,
        file: &SourceFile,
        package: Node<'_, '_>,
        definitions: &[Node<'_, '_>],
    ) -> Result<(), Diagnostic> {
        if definitions.is_empty() {
            return Err(super::error(file, package, "the package has no choreography")
                .remedy("add one, and mark it as the root"));
        }
        for (index, node) in definitions.iter().enumerate().rev().filter(|(_, node)| node.parent() == Some(package)) {
            if xmi::flag(file, *node, "root")? == Some(true) {
                self.root = index;
            }
        }
        Ok(())
    }
}

fn text(node: Node<'_, '_>, attribute: &str, namespaces: &Namespaces) -> Option<Text> {
    let text = xmi::attribute(node, attribute)?.into();
    Some(Text { text, offset: xmi::start_of(node, attribute), namespaces: namespaces.clone() })
}

fn name(node: Node<'_, '_>, attribute: &str) -> Option<Name> {
    xmi::attribute(node, attribute).map(Name::from)
}

/// One of a few words, in any letter case; the first if the attribute is absent.
fn word<T: Copy>(file: &SourceFile, node: Node<'_, '_>, attribute: &str, words: &[(&str, T)]) -> Result<T, Diagnostic> {
    let Some(given) = xmi::attribute(node, attribute) else { return Ok(words[0].1) };
    words.iter().find(|(word, _)| word.eq_ignore_ascii_case(given)).map(|(_, value)| *value).ok_or_else(|| {
        let words: Vec<_> = words.iter().map(|(word, _)| *word).collect();
        file.error(xmi::start_of(node, attribute), format!("`{attribute}` is `{given}`"))
            .remedy(format!("write one of {}", words.join(", ")))
    })
}

fn action(file: &SourceFile, exchange: Node<'_, '_>) -> Result<Action, Diagnostic> {
    word(
        file,
        exchange,
        "action",
        &[("request", Action::Request), ("respond", Action::Respond), ("notify", Action::Notify)],
    )
}

fn usage(file: &SourceFile, identity: Node<'_, '_>) -> Result<Usage, Diagnostic> {
    let words = [
        ("primary", Usage::Primary),
        ("alternate", Usage::Alternate),
        ("association", Usage::Association),
        ("derived", Usage::Derived),
    ];
    word(file, identity, if identity.has_attribute("usage") { "usage" } else { "type" }, &words)
}

fn is_before(file: &SourceFile, record: Node<'_, '_>) -> Result<bool, Diagnostic> {
    word(file, record, "when", &[("after", false), ("before", true), ("timeout", false)])
}

/// Early drafts have `true` and `false` here; such an exception is named after what causes it.
fn exception(node: Node<'_, '_>, attribute: &str) -> Option<Name> {
    match xmi::attribute(node, attribute)? {
        "false" => None,
        "true" => {
            let named =
                node.ancestors().find_map(|above| xmi::attribute(above, "faultName").or(xmi::attribute(above, "name")));
            Some(local_part(named.unwrap_or("exception")).into())
        }
        name => Some(local_part(name).into()),
    }
}

fn locator(file: &SourceFile, node: Node<'_, '_>, namespaces: &Namespaces) -> Result<Arc<Query>, Diagnostic> {
    let query = xmi::required(file, node, "query")?;
    Query::parse(query, namespaces).map(Arc::new).map_err(|problem| {
        file.error(xmi::start_of(node, "query"), format!("the token locator's query cannot be read: {problem}"))
            .remedy("write XPath 1.0, such as //@id")
    })
}

/// An identity applies to a message whose type has a locator for each of its tokens.
fn identity(usage: Usage, tokens: impl IntoIterator<Item = Option<(Name, Arc<Query>)>>) -> Option<Identity> {
    let mut tokens: Vec<_> = tokens.into_iter().collect::<Option<_>>()?;
    tokens.sort_by(|a, b| a.0.cmp(&b.0));
    (!tokens.is_empty()).then_some(Identity { usage, tokens })
}
