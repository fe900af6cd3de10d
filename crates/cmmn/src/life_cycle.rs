//! The states of a plan item and the transitions between them, by the engines' names.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub enum Phase {
    /// It exists, but `create` has yet to happen.
    #[default]
    New,
    /// A listener whose available condition does not hold.
    Unavailable,
    Available,
    /// The next instance of an item that repeats.
    WaitingForRepetition,
    Enabled,
    /// A job is to start it.
    AsyncActive,
    Active,
    /// A job is to end it.
    AsyncLeaving,
    /// Camunda 7 ends a stage's children before the stage.
    Terminating,
    Completed,
    Terminated,
}

impl Phase {
    pub fn name(self) -> &'static str {
        match self {
            Phase::New => "new",
            Phase::Unavailable => "unavailable",
            Phase::Available => "available",
            Phase::WaitingForRepetition => "wait_repetition",
            Phase::Enabled => "enabled",
            Phase::AsyncActive => "async-active",
            Phase::Active => "active",
            Phase::AsyncLeaving => "async-active-leave",
            Phase::Terminating => "terminating",
            Phase::Completed => "completed",
            Phase::Terminated => "terminated",
        }
    }

    pub fn is_terminal(self) -> bool {
        matches!(self, Phase::Completed | Phase::Terminated)
    }

    pub fn is_working(self) -> bool {
        matches!(self, Phase::Active | Phase::AsyncActive | Phase::AsyncLeaving)
    }

    pub fn awaits_entry(self) -> bool {
        matches!(self, Phase::Available | Phase::WaitingForRepetition)
    }

    /// Flowable neither exits such an item nor lets it hold its stage open.
    pub fn is_dormant(self) -> bool {
        self.is_terminal() || matches!(self, Phase::Unavailable | Phase::WaitingForRepetition)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Transition {
    Create,
    Initiate,
    Dismiss,
    Enable,
    AsyncActivate,
    Start,
    ManualStart,
    AsyncLeave,
    Complete,
    Occur,
    Exit,
    Terminate,
    ParentTerminate,
    ParentComplete,
}

impl Transition {
    pub fn name(self) -> &'static str {
        match self {
            Transition::Create => "create",
            Transition::Initiate => "initiate",
            Transition::Dismiss => "dismiss",
            Transition::Enable => "enable",
            Transition::AsyncActivate => "async-activate",
            Transition::Start => "start",
            Transition::ManualStart => "manualStart",
            Transition::AsyncLeave => "async-leave-active",
            Transition::Complete => "complete",
            Transition::Occur => "occur",
            Transition::Exit => "exit",
            Transition::Terminate => "terminate",
            Transition::ParentTerminate => "parentTerminate",
            Transition::ParentComplete => "parentComplete",
        }
    }
}
