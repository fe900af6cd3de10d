//! What any model looks like from outside: enough to check names, count coverage and explain a run.

use crate::Name;
use std::ops::Index;
use std::path::PathBuf;

/// A position in a [`Catalog`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModelId(pub u32);

/// A position in [`Outline::nodes`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId {
    pub model: ModelId,
    pub index: u32,
}

/// A position in [`Outline::flows`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FlowId {
    pub model: ModelId,
    pub index: u32,
}

/// The outlines of all models that one engine runs; index it by any of the ids.
#[derive(Debug, Clone, Default)]
pub struct Catalog {
    pub models: Vec<Outline>,
}

/// One process, decision, case, state machine or choreography. A file may hold several.
#[derive(Debug, Clone)]
pub struct Outline {
    pub key: Name,
    pub label: Option<Name>,
    pub kind: ModelKind,
    pub file: PathBuf,
    pub line: u32,
    pub nodes: Vec<Node>,
    pub flows: Vec<Flow>,
    /// The code that the model calls, and that a mock may stand for.
    pub code: Vec<Code>,
    /// The other names that steps may give: a decision's inputs, a state machine's actors and services, and a
    /// choreography's faults and message types.
    pub vocabulary: Vec<Name>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ModelKind {
    Process,
    Decision,
    Case,
    StateMachine,
    Choreography,
}

#[derive(Debug, Clone)]
pub struct Node {
    pub id: Name,
    /// A second id that suites may use, such as that of a plan item's definition.
    pub alias: Option<Name>,
    pub label: Option<Name>,
    pub kind: NodeKind,
    /// The enclosing node's index.
    pub parent: Option<u32>,
    /// What the node waits for, if it is an event or a receive task.
    pub trigger: Option<Trigger>,
    pub line: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum NodeKind {
    StartEvent,
    EndEvent,
    CatchEvent,
    ThrowEvent,
    BoundaryEvent,
    UserTask,
    /// Waits for a worker: an external task or a job.
    WorkerTask,
    ReceiveTask,
    /// Any task that the engine works by itself.
    Task,
    /// Starts a child instance.
    Call,
    /// Holds other nodes: a sub-process or a stage.
    Scope,
    Gateway,
    /// A decision table's rule.
    Rule,
    /// A state machine's state.
    State,
    /// A choreography's exchange of messages.
    Interaction,
    /// A party to a choreography. It is never visited, so coverage leaves it out.
    Participant,
    /// An element of a pool that is not executable. Suites may name it; coverage leaves it out.
    Drawn,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Trigger {
    Timer,
    Condition,
    /// The name is `None` where an expression computes it.
    Message(Option<Name>),
    Signal(Option<Name>),
    /// A key of Flowable's event registry.
    Event(Name),
}

#[derive(Debug, Clone)]
pub struct Flow {
    pub id: Name,
    pub label: Option<Name>,
    /// Indexes of nodes.
    pub source: u32,
    pub target: u32,
    pub line: u32,
}

/// One use of code by a model.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Code {
    /// The index of the node that uses it; `None` for the model as a whole or one of its flows.
    pub node: Option<u32>,
    pub kind: CodeKind,
    /// The keys of `mocks` (for a bean: of `beans`) that stand for it, the most specific first.
    pub keys: Vec<Name>,
    /// Whether a run that reaches it stops unless it is mocked.
    pub needs_mock: bool,
}

impl Code {
    /// The key of the model that it calls, unless that is computed.
    pub fn callee(&self) -> Option<&str> {
        self.keys.iter().find_map(|key| key.strip_prefix("call:"))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CodeKind {
    /// What an activity does: a delegate, worker, connector, script, callee or person.
    Activity,
    Listener,
    /// A call of a bean's method, an application's function or a class.
    Bean,
}

impl Outline {
    /// The key that a person would write to mock this code: what it is bound to, or else its id.
    pub fn mock_key<'a>(&self, code: &'a Code) -> Option<&'a Name> {
        let has_prefix = |key: &Name| {
            key.starts_with("call:")
                || key.starts_with("topic:")
                || key.split_once('/').is_some_and(|it| it.0 == self.key)
        };
        let mut plain = code.keys.iter().filter(|key| !has_prefix(key) && !key.is_empty() && !key.contains('\n'));
        if code.kind == CodeKind::Activity { plain.next_back() } else { plain.next() }.or(code.keys.first())
    }
}

impl Catalog {
    pub fn iter(&self) -> impl Iterator<Item = (ModelId, &Outline)> {
        (0..).map(ModelId).zip(&self.models)
    }

    /// The code of all models.
    pub fn code(&self) -> impl Iterator<Item = &Code> {
        self.models.iter().flat_map(|outline| &outline.code)
    }

    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.iter().flat_map(|(model, outline)| (0..).map(move |index| NodeId { model, index }).zip(&outline.nodes))
    }
}

impl Index<ModelId> for Catalog {
    type Output = Outline;

    fn index(&self, id: ModelId) -> &Outline {
        &self.models[id.0 as usize]
    }
}

impl Index<NodeId> for Catalog {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self[id.model].nodes[id.index as usize]
    }
}

impl Index<FlowId> for Catalog {
    type Output = Flow;

    fn index(&self, id: FlowId) -> &Flow {
        &self[id.model].flows[id.index as usize]
    }
}
