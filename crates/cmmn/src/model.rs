//! A case, compiled into tables.

use crate::rules::Rules;
use runthrough_core::{Dialect, ModelId, ModelKind, Name, NodeId};
use runthrough_runtime::{Aggregation, Binding, Expr, Listener, Parameter, RegistryEvent, TaskDefinition, Timer};

/// The index of the plan model among a case's items.
pub(crate) const PLAN_MODEL: u32 = 0;

#[derive(Debug)]
pub struct Case {
    pub(crate) id: ModelId,
    pub(crate) key: Name,
    pub dialect: Dialect,
    pub(crate) rules: Rules,
    pub(crate) items: Vec<Item>,
    pub(crate) sentries: Vec<Sentry>,
    pub(crate) initiator: Option<Name>,
    pub(crate) start_event: Option<RegistryEvent>,
    /// Whether anything waits for a variable to change.
    pub(crate) watches_variables: bool,
    /// Whether an expression may count the instances that have ended.
    pub(crate) reads_history: bool,
}

/// A plan item, together with its definition.
#[derive(Debug)]
pub(crate) struct Item {
    /// The one of the next two that reports use.
    pub id: Name,
    pub plan_item: Name,
    pub definition: Name,
    /// The element's tag, in lower case as Flowable has it.
    pub kind: Name,
    pub label: Option<Name>,
    pub definition_label: Option<Name>,
    pub line: u32,
    /// The first stage that holds it; several may share a definition, and so its plan items.
    pub parent: u32,
    pub name: Option<Expr>,
    pub element: Element,
    pub binding: Binding,
    pub blocking: Expr,
    pub starts_in_job: bool,
    pub ends_in_job: bool,
    pub control: Control,
    pub entry: Vec<Criterion>,
    pub exit: Vec<Criterion>,
    /// The items, but for the plan model, whose criteria name this one.
    pub entry_dependents: Vec<u32>,
    pub exit_dependents: Vec<u32>,
    /// Whether any on-part names it.
    pub is_source: bool,
    pub listeners: Vec<LifeCycleListener>,
    pub variable_listeners: Vec<Listener>,
    /// Flowable evaluates `includeInStageOverview` for its history, and fails if it is no Boolean.
    pub in_overview: Option<Expr>,
    pub business_status: Option<Expr>,
}

#[derive(Debug)]
pub(crate) enum Element {
    Stage(Stage),
    Milestone(Milestone),
    Listener(Box<EventListener>),
    Plain,
    /// Flowable's case page, which stays active as long as its stage.
    Page,
    Human(Box<TaskDefinition>),
    Service(Box<Service>),
    Worker(Worker),
    Decision(Box<Decision>),
    Call(Box<Call>),
}

#[derive(Debug)]
pub(crate) struct Stage {
    pub children: Vec<u32>,
    pub sentries: Vec<u32>,
    pub auto_complete: Expr,
}

#[derive(Debug)]
pub(crate) struct Milestone {
    pub name: Option<Expr>,
    pub variable: Option<Expr>,
}

#[derive(Debug)]
pub(crate) struct EventListener {
    pub trigger: Trigger,
    pub available: Option<Expr>,
}

#[derive(Debug)]
pub(crate) enum Trigger {
    /// A user, generic or intent listener, which the `occur` step triggers.
    Manual,
    Timer(Timer),
    Signal(Expr),
    /// With the kinds of change that count.
    Variable(Name, &'static [&'static str]),
    Event(RegistryEvent),
    /// Only the reactivation of an ended case triggers it.
    Reactivation,
}

#[derive(Debug, Default)]
pub(crate) struct Service {
    /// `None` for code that the model does not contain.
    pub code: Option<Expr>,
    pub result: Option<Name>,
    pub result_is_transient: bool,
    pub stores_globals: bool,
    /// The only variables that a script sees, if it does not see all.
    pub inputs: Option<Vec<Parameter>>,
}

#[derive(Debug)]
pub(crate) struct Worker {
    pub topic: Expr,
    pub inputs: Vec<Parameter>,
    pub results: Vec<Parameter>,
}

#[derive(Debug)]
pub(crate) struct Decision {
    pub key: Expr,
    pub result: Option<Name>,
    pub mapper: Option<Name>,
    pub fails_without_hit: Option<Expr>,
}

#[derive(Debug)]
pub(crate) struct Call {
    pub kind: ModelKind,
    pub key: Expr,
    pub inputs: Vec<Parameter>,
    pub outputs: Vec<Parameter>,
    pub business_key: Option<Expr>,
    pub inherits_business_key: bool,
    pub id_variable: Option<Expr>,
}

/// A rule without a condition is the constant `true`.
#[derive(Debug, Default)]
pub(crate) struct Control {
    pub manual: Option<Expr>,
    pub required: Option<Expr>,
    pub neutral: Option<Expr>,
    pub repetition: Option<Box<Repetition>>,
    pub ignored: Ignored,
}

/// When the stage disregards an item as it decides whether to complete: the parent completion rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Ignored {
    #[default]
    Never,
    Always,
    IfAvailable,
    IfAvailableOrEnabled,
    AfterFirstCompletion,
    AfterFirstCompletionIfAvailableOrEnabled,
}

#[derive(Debug)]
pub(crate) struct Repetition {
    pub condition: Expr,
    pub counter: Option<Name>,
    /// Whether anything but the engine reads the counter.
    pub counter_is_read: bool,
    /// How many instances may be unfinished at once.
    pub most: Option<usize>,
    pub collection: Option<Collection>,
    pub aggregations: Vec<Aggregation>,
    /// The transitions after which Camunda 7 repeats an item that has no entry criterion.
    pub after: Vec<Name>,
}

#[derive(Debug)]
pub(crate) struct Collection {
    pub source: Expr,
    pub element: Option<Name>,
    pub index: Option<Name>,
}

#[derive(Debug)]
pub(crate) struct Criterion {
    pub sentry: u32,
    /// The outline's flow for the sentry's first on-part; the others follow it.
    pub first_flow: u32,
    pub exit: Exit,
}

/// Flowable's exit type and exit event type.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(crate) struct Exit {
    pub reach: Reach,
    pub outcome: Outcome,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(crate) enum Reach {
    #[default]
    All,
    Active,
    ActiveAndEnabled,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(crate) enum Outcome {
    #[default]
    Exit,
    /// The stage must be completable.
    Complete,
    ForceComplete,
}

#[derive(Debug)]
pub(crate) struct Sentry {
    pub id: Name,
    pub on_parts: Vec<OnPart>,
    pub variable_parts: Vec<VariablePart>,
    pub if_part: Option<IfPart>,
    /// Flowable's trigger mode `onEvent`: satisfied parts are forgotten with the transaction.
    pub forgets: bool,
}

/// Parts are numbered through the whole case, so that an instance can remember any.
#[derive(Debug)]
pub(crate) struct OnPart {
    pub part: u32,
    pub id: Option<Name>,
    pub line: u32,
    /// `None` for an item that Camunda 7 leaves out or does not find.
    pub source: Option<u32>,
    pub event: Name,
}

#[derive(Debug)]
pub(crate) struct VariablePart {
    pub part: u32,
    pub name: Name,
    pub change: Name,
}

#[derive(Debug)]
pub(crate) struct IfPart {
    pub part: u32,
    pub condition: Expr,
}

/// Flowable's listeners name states; Camunda 7's name a transition, in the listener's own event.
#[derive(Debug)]
pub(crate) struct LifeCycleListener {
    pub from: Option<Name>,
    pub to: Option<Name>,
    pub listener: Listener,
}

impl Case {
    #[inline]
    pub(crate) fn item(&self, index: u32) -> &Item {
        &self.items[index as usize]
    }

    #[inline]
    pub(crate) fn sentry(&self, index: u32) -> &Sentry {
        &self.sentries[index as usize]
    }

    pub(crate) fn node_id(&self, index: u32) -> NodeId {
        NodeId { model: self.id, index }
    }

    /// The stages around an item, from the inside out, without the plan model.
    pub(crate) fn stages_around(&self, item: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(self.item(item).parent), |stage| Some(self.item(*stage).parent))
            .take_while(|stage| *stage != PLAN_MODEL)
    }

    /// Whether the item is in this stage, at any depth.
    pub(crate) fn is_within(&self, item: u32, stage: u32) -> bool {
        stage == PLAN_MODEL || self.stages_around(item).any(|around| around == stage)
    }

    pub(crate) fn on_parts<'c>(&'c self, criteria: &'c [Criterion]) -> impl Iterator<Item = &'c OnPart> {
        criteria.iter().flat_map(|criterion| &self.sentry(criterion.sentry).on_parts)
    }

    /// Each item that calls another model, with the model's kind and, unless it is computed, its key.
    pub fn callees(&self) -> impl Iterator<Item = (u32, ModelKind, Option<&str>)> {
        (0..).zip(&self.items).filter_map(|(index, item)| match &item.element {
            Element::Call(call) => Some((index, call.kind, call.key.literal())),
            Element::Decision(decision) => Some((index, ModelKind::Decision, decision.key.literal())),
            _ => None,
        })
    }

    /// The registry event that starts the case, and the node that stands for that start.
    pub fn starter(&self) -> Option<(Name, NodeId)> {
        Some((self.start_event()?.start_key()?, self.node_id(PLAN_MODEL)))
    }

    pub fn start_event(&self) -> Option<&RegistryEvent> {
        self.start_event.as_ref()
    }
}

impl Item {
    /// The other id that a suite may use.
    pub fn alias(&self) -> Option<&Name> {
        [&self.plan_item, &self.definition].into_iter().find(|id| **id != self.id)
    }

    pub fn stage(&self) -> Option<&Stage> {
        if let Element::Stage(stage) = &self.element { Some(stage) } else { None }
    }

    pub fn listener(&self) -> Option<&EventListener> {
        if let Element::Listener(listener) = &self.element { Some(listener) } else { None }
    }

    pub fn available_condition(&self) -> Option<&Expr> {
        self.listener()?.available.as_ref()
    }

    /// Milestones and listeners occur where the others complete.
    pub fn occurs(&self) -> bool {
        matches!(self.element, Element::Milestone(_) | Element::Listener(_))
    }

    pub fn is_task(&self) -> bool {
        !self.occurs() && self.stage().is_none()
    }

    /// Whether its stage may ask if one of its instances has completed.
    pub fn counts_completions(&self) -> bool {
        self.control.required.is_some() || self.control.ignored != Ignored::Never
    }

    pub fn repetition(&self) -> Option<&Repetition> {
        self.control.repetition.as_deref()
    }
}
