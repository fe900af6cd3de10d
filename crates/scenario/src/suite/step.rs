//! The steps of a scenario.

use crate::{Expectation, MessageStep, ModelRef, NodeRef, Place, Test};
use runthrough_core::{Answer, Direction, Given, Name, NodeId, Period, Wording};
use std::fmt;

#[derive(Debug, Clone)]
pub struct Step {
    pub place: Place,
    /// The step in its author's words, such as a Gherkin sentence; else reports describe the action.
    pub title: Option<Name>,
    /// The id that its file gives it, for logs.
    pub id: Option<Name>,
    pub action: Action,
    /// The variables or payload of an action that takes any.
    pub data: Vec<(Name, Given)>,
    /// The data is submitted as a form.
    pub as_form: bool,
    pub actor: Option<Name>,
    /// The name under which the instance to act on was started.
    pub on: Option<Name>,
    /// Picks among the activity instances that fit, by their variables.
    pub filter: Vec<Test>,
    pub before: Vec<Step>,
    pub after: Vec<Step>,
    pub rejected: Option<Rejection>,
    /// The nodes at which the engine may have to pause for this step; filled in when names are resolved.
    pub activity: Vec<NodeId>,
}

impl Step {
    pub fn new(place: Place, action: Action) -> Step {
        Step {
            place,
            title: None,
            id: None,
            action,
            data: Vec::new(),
            as_form: false,
            actor: None,
            on: None,
            filter: Vec::new(),
            before: Vec::new(),
            after: Vec::new(),
            rejected: None,
            activity: Vec::new(),
        }
    }

    /// The steps that the action itself holds.
    pub fn inner(&self) -> &[Step] {
        match &self.action {
            Action::Call { steps, .. } | Action::Group { steps, .. } => steps,
            _ => &[],
        }
    }

    /// Calls `visit` with this step, and all within or around it.
    pub fn each<'s>(&'s self, visit: &mut dyn FnMut(&'s Step)) {
        visit(self);
        self.before.iter().chain(self.inner()).chain(&self.after).for_each(|step| step.each(visit));
    }

    /// Whether this step, or any within or around it, is such a one.
    pub fn any(&self, is_such: &dyn Fn(&Step) -> bool) -> bool {
        is_such(self) || self.before.iter().chain(self.inner()).chain(&self.after).any(|step| step.any(is_such))
    }
}

#[derive(Debug, Clone)]
pub enum Action {
    Start {
        model: ModelRef,
        from: Vec<NodeRef>,
        business_key: Option<Wording>,
        /// For `on`.
        name: Option<Name>,
    },
    /// Completes, claims or fails a task, or ends it in an error or escalation.
    Work(NodeRef, Answer),
    Timer(NodeRef),
    Activate(NodeRef),
    Occur(NodeRef),
    Message {
        name: Name,
        business_key: Option<Wording>,
        correlation_key: Option<Wording>,
        ttl: Option<Period>,
        opening: Opening,
    },
    Signal {
        name: Name,
        opening: Opening,
    },
    Event {
        key: Name,
        opening: Opening,
    },
    /// One end of a choreography's message.
    Exchange(Box<MessageStep>),
    /// A state machine's action, with its response.
    Do(Name, Option<Given>),
    /// A step of a LetsFlow feature.
    Play(Box<crate::Play>),
    Wait(Period),
    WaitFor(Vec<Test>),
    At {
        node: NodeRef,
        skip: bool,
    },
    /// Sets the step's data.
    Set,
    User(Name),
    Call {
        node: NodeRef,
        steps: Vec<Step>,
    },
    Decide {
        model: ModelRef,
        result: Option<Test>,
    },
    /// A named run of steps; also what an `include` becomes.
    Group {
        name: Name,
        steps: Vec<Step>,
    },
    Expect(Vec<Expectation>),
}

/// What a message, signal or event does about new instances.
#[derive(Debug, Clone, Default)]
pub struct Opening {
    /// It must start an instance even if the scenario has one already.
    pub starts: bool,
    /// For `on`.
    pub name: Option<Name>,
}

/// The refusal that a step must meet.
#[derive(Debug, Clone, Default)]
pub struct Rejection {
    pub status: Option<u16>,
    /// A part of the engine's message.
    pub reason: Option<Name>,
    /// The step may also go through, and its result is then checked: the DMN TCK's "null or an error".
    pub is_optional: bool,
}

/// The step in a few words, for reports.
impl Action {
    /// The key by which a suite asks for it, and the name after that, if it takes one.
    pub fn verb(&self) -> (&'static str, Option<&Name>) {
        let (verb, object) = match self {
            Action::Start { model, .. } => ("start", &model.text),
            Action::Work(node, Answer::Claim) => ("claim", &node.text),
            Action::Work(node, Answer::Fail { .. }) => ("fail", &node.text),
            Action::Work(node, Answer::Throw { .. } | Answer::Escalate { .. }) => ("throw", &node.text),
            Action::Work(node, _) => ("complete", &node.text),
            Action::Timer(node) => ("timer", &node.text),
            Action::Activate(node) => ("activate", &node.text),
            Action::Occur(node) => ("occur", &node.text),
            Action::Message { name, .. } => ("message", name),
            Action::Signal { name, .. } => ("signal", name),
            Action::Event { key, .. } => ("event", key),
            Action::At { node, .. } => ("at", &node.text),
            Action::User(name) => ("user", name),
            Action::Call { node, .. } => ("call", &node.text),
            Action::Decide { model, .. } => ("decide", &model.text),
            Action::Group { name, .. } => ("group", name),
            Action::Exchange(message) if message.event.direction == Direction::Send => {
                ("send", &message.event.operation)
            }
            Action::Exchange(message) => ("receive", &message.event.operation),
            Action::Do(name, _) => ("do", name),
            Action::Play(play) => ("play", &play.process),
            Action::Wait(_) => return ("wait", None),
            Action::WaitFor(_) => return ("wait_for", None),
            Action::Set => return ("set", None),
            Action::Expect(_) => return ("expect", None),
        };
        (verb, Some(object))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(title) = &self.title {
            return f.write_str(title);
        }
        match (&self.action, self.action.verb()) {
            (Action::Exchange(message), _) => message.event.fmt(f),
            (_, (verb, Some(object))) => write!(f, "{verb}: {object}"),
            (_, (verb, None)) => f.write_str(verb),
        }
    }
}
