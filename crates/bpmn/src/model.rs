//! A process, compiled into tables that all its instances share.

use crate::rules::Rules;
use runthrough_core::{Dialect, ModelId, ModelKind, Name, NodeId, Value};
use runthrough_runtime::{Aggregation, Binding, Expr, Form, Listener, Parameter, RegistryEvent, TaskDefinition, Timer};

#[derive(Debug)]
pub struct Process {
    pub id: ModelId,
    pub key: Name,
    pub dialect: Dialect,
    pub(crate) rules: Rules,
    /// The outline's nodes, then the process itself as the outermost scope.
    pub(crate) nodes: Vec<Node>,
    pub(crate) flows: Vec<Flow>,
    /// Whether changes of variables need to be noted at all.
    pub(crate) watches_variables: bool,
    pub(crate) has_inclusive_join: bool,
    pub(crate) has_overviews: bool,
}

#[derive(Debug)]
pub struct Node {
    pub id: Name,
    pub label: Option<Name>,
    pub line: u32,
    /// The enclosing scope; the process encloses itself.
    pub parent: u32,
    pub element: Element,
    pub outgoing: Vec<u32>,
    pub incoming: Vec<u32>,
    pub default: Option<u32>,
    pub boundaries: Vec<u32>,
    pub listeners: Vec<Listener>,
    pub inputs: Vec<Mapping>,
    pub outputs: Vec<Mapping>,
    pub asynchronous: Asynchronous,
    pub retry_cycle: Option<Expr>,
    pub repetition: Option<Box<Repetition>>,
    /// The activity that undoes this one.
    pub compensation: Option<u32>,
    pub is_for_compensation: bool,
    /// Whether Camunda 7 gives it variables of its own.
    pub is_scope: bool,
    /// Whether nothing happens between a token's arrival and the node's logic, or between that and
    /// the choice of flows. Most nodes are so, and take a short cut through the stages.
    pub is_bare: bool,
    /// The only flow of a bare node, if there is nothing to decide on the way out.
    pub onward: Option<u32>,
    pub skip: Option<Expr>,
    pub exception_maps: Vec<ExceptionMap>,
    pub binding: Binding,
}

/// Flowable's `mapException`.
#[derive(Debug)]
pub struct ExceptionMap {
    /// `None` for the entry that takes what the others leave.
    pub class: Option<Name>,
    pub takes_subclasses: bool,
    pub root_cause: Option<Name>,
    pub code: Name,
}

#[derive(Debug)]
pub struct Flow {
    pub id: Name,
    pub label: Option<Name>,
    pub line: u32,
    pub source: u32,
    pub target: u32,
    pub condition: Option<Expr>,
    pub skip: Option<Expr>,
    pub listeners: Vec<Listener>,
}

impl Flow {
    /// Whether a token takes it whatever the variables are.
    #[inline]
    pub fn is_open(&self) -> bool {
        self.condition.is_none() && self.skip.is_none()
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Asynchronous {
    pub before: bool,
    pub after: bool,
}

#[derive(Debug)]
pub struct Mapping {
    pub target: Name,
    pub source: Expr,
}

#[derive(Debug)]
pub enum Element {
    Start(Box<StartEvent>),
    Catch(Trigger),
    Boundary {
        trigger: Trigger,
        interrupting: bool,
    },
    Throw {
        result: Throw,
        is_end: bool,
    },
    Gateway(Gateway),
    User(Box<TaskDefinition>),
    /// With the message or event that it also takes.
    Receive(Option<Trigger>),
    Service(Box<Service>),
    Call(Box<Call>),
    SubProcess(Box<Scope>),
}

#[derive(Debug)]
pub struct StartEvent {
    pub trigger: Trigger,
    pub interrupting: bool,
    pub form: Form,
    /// The variable for the user who starts the process.
    pub initiator: Option<Name>,
}

#[derive(Debug)]
pub enum Trigger {
    None,
    Timer(Box<Timer>),
    Message { name: Expr, correlation_key: Option<Box<Expr>>, parameters: Vec<Parameter> },
    Signal { name: Expr, is_private: bool, parameters: Vec<Parameter> },
    Event(Box<RegistryEvent>),
    Condition(Box<Condition>),
    Error(Catcher),
    Escalation(Catcher),
    Compensation,
    Cancel,
    Link(Name),
}

#[derive(Debug)]
pub struct Condition {
    /// `None` for Flowable's variable listener, which any fitting change triggers.
    pub expression: Option<Expr>,
    /// Empty for any.
    pub variables: Vec<Name>,
    pub changes: Vec<Change>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Create,
    Update,
    Delete,
}

#[derive(Debug, Default)]
pub struct Catcher {
    /// `None` catches all.
    pub code: Option<Name>,
    /// Flowable takes the id of an error for its code too.
    pub id: Option<Name>,
    pub code_variable: Option<Name>,
    pub message_variable: Option<Name>,
    pub is_local: bool,
    pub is_transient: bool,
    /// Flowable's `in` parameters, which read `errorCode` and `errorMessage`.
    pub parameters: Vec<Parameter>,
}

#[derive(Debug)]
pub enum Throw {
    None,
    /// Sending is the work of its implementation.
    Message(Box<Service>),
    Signal(Box<SignalThrow>),
    Error {
        code: Expr,
        message: Option<Box<Expr>>,
        parameters: Vec<Parameter>,
    },
    Escalation(Expr),
    /// With the one activity to undo.
    Compensation(Option<u32>),
    Cancel,
    Terminate(Reach),
    /// With the catching link event.
    Link(Option<u32>),
}

#[derive(Debug)]
pub struct SignalThrow {
    pub name: Expr,
    pub parameters: Vec<Parameter>,
    pub business_key: Option<Expr>,
    pub asynchronous: bool,
    pub stays_in_instance: bool,
}

/// What a terminate end event ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Scope,
    Loop,
    All,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gateway {
    Exclusive,
    Parallel,
    Inclusive,
    EventBased,
}

#[derive(Debug)]
pub struct Service {
    pub work: Work,
    pub result: Option<ResultVariable>,
    /// Flowable's task waits after its work, for a trigger or this event.
    pub then_waits_for: Option<Trigger>,
    /// For a send task or a message throw event: its message, if it names one.
    pub sends: Option<Option<Name>>,
}

#[derive(Debug)]
pub struct ResultVariable {
    pub name: Name,
    pub is_local: bool,
    pub is_transient: bool,
}

#[derive(Debug)]
pub enum Work {
    Nothing,
    /// Code outside the model: only a mock can do it.
    Foreign,
    Expression(Expr),
    Script {
        script: Expr,
        stores_globals: bool,
        /// Flowable's script sees only the variables that these make.
        inputs: Option<Vec<Parameter>>,
    },
    Connector {
        inputs: Vec<Mapping>,
        outputs: Vec<Mapping>,
    },
    Worker(Box<Worker>),
    Decision(Box<Decision>),
}

#[derive(Debug)]
pub struct Worker {
    pub topic: Expr,
    /// Camunda 7 throws the first of these errors whose condition holds when the worker answers.
    pub errors: Vec<(Expr, Name)>,
    /// What Flowable computes for the worker.
    pub inputs: Vec<Parameter>,
    /// Flowable keeps only these of the worker's variables, if there are any.
    pub results: Vec<Parameter>,
    /// A Camunda 8 connector's headers, which make variables or an error of its response.
    pub result_variable: Option<Name>,
    pub result_expression: Option<Expr>,
    /// Gives a context, or a list of whether it is a BPMN error and the function's arguments.
    pub error_expression: Option<Expr>,
}

#[derive(Debug)]
pub struct Decision {
    pub key: Expr,
    /// Camunda 7's `mapDecisionResult`.
    pub mapper: Option<Name>,
    pub fails_without_hit: Option<Expr>,
}

#[derive(Debug)]
pub struct Call {
    pub kind: ModelKind,
    pub key: Expr,
    pub inputs: Vec<Parameter>,
    pub outputs: Vec<Parameter>,
    pub business_key: Option<Expr>,
    pub inherits_business_key: bool,
    /// Flowable's name for the callee. Nothing here reads it, but computing it may fail.
    pub name: Option<Expr>,
    pub inherits_variables: bool,
    /// Camunda 8 takes back all of the callee's variables, unless output mappings choose.
    pub returns_variables: bool,
    pub outputs_are_local: bool,
    /// Camunda 7's Java code that maps variables in both directions.
    pub mapper: Option<Listener>,
    pub id_variable: Option<Expr>,
    pub completes_in_job: bool,
}

#[derive(Debug, Default)]
pub struct Scope {
    pub kind: ScopeKind,
    /// The start event that needs no trigger, or the only one.
    pub initial: Option<u32>,
    pub starts: Vec<u32>,
    /// The start events of its event sub-processes.
    pub event_starts: Vec<u32>,
    /// Whether a conditional event stands in it, at any depth.
    pub has_conditions: bool,
    /// Flowable's data objects, with their first values.
    pub data: Vec<(Name, Value)>,
}

#[derive(Debug, Default)]
pub enum ScopeKind {
    #[default]
    Plain,
    Transaction,
    Event,
    AdHoc(Box<AdHoc>),
}

#[derive(Debug)]
pub struct AdHoc {
    /// The activities that no flow leads to.
    pub activities: Vec<u32>,
    pub is_sequential: bool,
    pub cancels_remaining: bool,
    pub completion: Option<Expr>,
    /// Camunda 8's list of the ids to start with.
    pub first: Option<Expr>,
}

/// Multi-instance loop characteristics.
#[derive(Debug)]
pub struct Repetition {
    pub is_sequential: bool,
    pub cardinality: Option<Expr>,
    /// Gives the items, or the name of the variable that holds them.
    pub collection: Option<Expr>,
    pub item: Option<Name>,
    pub counter: Name,
    pub completion: Option<Expr>,
    /// Of each instance, where the node's own flags are those of the loop as a whole.
    pub asynchronous: Asynchronous,
    pub retry_cycle: Option<Expr>,
    pub output: Option<OutputCollection>,
    pub aggregations: Vec<Aggregation>,
}

/// Camunda 8's list with one entry from each instance of a loop.
#[derive(Debug)]
pub struct OutputCollection {
    pub target: Name,
    pub entry: Expr,
}

/// A start event that something other than a `start` command can trigger.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Starter {
    Message(Name),
    Signal(Name),
    Event(Name),
}

impl Process {
    pub(crate) fn root(&self) -> u32 {
        self.nodes.len() as u32 - 1
    }

    #[inline]
    pub(crate) fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    #[inline]
    pub(crate) fn flow(&self, index: u32) -> &Flow {
        &self.flows[index as usize]
    }

    #[inline]
    pub(crate) fn node_id(&self, index: u32) -> NodeId {
        NodeId { model: self.id, index }
    }

    /// Whether a node is this scope or stands in it, at any depth.
    pub(crate) fn encloses(&self, scope: u32, node: u32) -> bool {
        let parent = |index: &u32| (*index != self.root()).then(|| self.node(*index).parent);
        std::iter::successors(Some(node), parent).any(|index| index == scope)
    }

    pub(crate) fn top(&self) -> &Scope {
        self.node(self.root()).scope().expect("the last node is the process")
    }

    pub fn is_depth_first(&self) -> bool {
        self.rules.depth_first
    }

    /// The registry event that triggers this start event.
    pub fn start_event(&self, start: u32) -> Option<&RegistryEvent> {
        if let Trigger::Event(event) = self.node(start).trigger()? { Some(event) } else { None }
    }

    /// The nodes that call another model, with its kind and, unless it is computed, its key.
    pub fn callees(&self) -> impl Iterator<Item = (u32, ModelKind, Option<&str>)> {
        (0..).zip(&self.nodes).filter_map(|(index, node)| match (&node.element, node.service().map(|it| &it.work)) {
            (Element::Call(call), _) => Some((index, call.kind, call.key.literal())),
            (_, Some(Work::Decision(decision))) => Some((index, ModelKind::Decision, decision.key.literal())),
            _ => None,
        })
    }

    pub fn starters(&self) -> impl Iterator<Item = (Starter, NodeId)> {
        self.top().starts.iter().filter_map(|start| {
            let starter = match self.node(*start).trigger()? {
                Trigger::Message { name, .. } => Starter::Message(name.literal()?.into()),
                Trigger::Signal { name, .. } => Starter::Signal(name.literal()?.into()),
                Trigger::Event(event) => Starter::Event(event.start_key()?),
                _ => return None,
            };
            Some((starter, self.node_id(*start)))
        })
    }
}

impl Node {
    pub fn scope(&self) -> Option<&Scope> {
        match &self.element {
            Element::SubProcess(scope) => Some(scope),
            _ => None,
        }
    }

    /// The topic or the callee, with the prefix of its mock's key.
    pub fn bound_to(&self) -> Option<(&'static str, &Expr)> {
        match (&self.element, self.service().map(|service| &service.work)) {
            (Element::Call(call), _) => Some(("call", &call.key)),
            (_, Some(Work::Decision(decision))) => Some(("call", &decision.key)),
            (_, Some(Work::Worker(worker))) => Some(("topic", &worker.topic)),
            _ => None,
        }
    }

    pub fn is_event_sub_process(&self) -> bool {
        self.scope().is_some_and(|scope| matches!(scope.kind, ScopeKind::Event))
    }

    pub fn ad_hoc(&self) -> Option<&AdHoc> {
        match &self.scope()?.kind {
            ScopeKind::AdHoc(ad_hoc) => Some(ad_hoc),
            _ => None,
        }
    }

    pub fn service(&self) -> Option<&Service> {
        match &self.element {
            Element::Service(service) | Element::Throw { result: Throw::Message(service), .. } => Some(service),
            _ => None,
        }
    }

    pub fn trigger(&self) -> Option<&Trigger> {
        match &self.element {
            Element::Start(start) => Some(&start.trigger),
            Element::Catch(trigger) | Element::Boundary { trigger, .. } => Some(trigger),
            Element::Receive(trigger) => trigger.as_ref(),
            Element::Service(service) => service.then_waits_for.as_ref(),
            _ => None,
        }
    }

    /// Whether, as a start or boundary event, it cancels what it belongs to.
    pub fn interrupts(&self) -> bool {
        match &self.element {
            Element::Start(start) => start.interrupting,
            Element::Boundary { interrupting, .. } => *interrupting,
            _ => true,
        }
    }

    pub fn is_activity(&self) -> bool {
        use Element::{Call, Receive, Service, SubProcess, User};
        matches!(self.element, User(_) | Receive(_) | Service(_) | Call(_) | SubProcess(_))
    }

    pub fn is_end(&self) -> bool {
        matches!(self.element, Element::Throw { is_end: true, .. })
    }

    pub fn is_gateway(&self, kind: Gateway) -> bool {
        matches!(self.element, Element::Gateway(gateway) if gateway == kind)
    }
}
