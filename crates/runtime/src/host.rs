//! All that a running instance can reach outside itself.

use crate::{Caller, Ledger, Raised, Step, Thrown};
use runthrough_core::limits::Limit;
use runthrough_core::{
    Detail, Dice, Event, Fault, FaultKind, InstanceId, Luck, ModelId, ModelKind, Name, NodeId, Observed, Paused, Probe,
    ScopeId, Setup, Stop, Task, Time, Value, Vars, What,
};
use runthrough_dmn::Decisions;
use rustc_hash::FxHashMap;
use std::sync::Arc;

static STEPS: Limit = Limit::new("RUNTHROUGH_MAX_STEPS", 1_000_000);
/// A loop that adds to a variable copies all of it on each turn, so it would take hours to run out of steps.
static GROWTH: Limit = Limit::new("RUNTHROUGH_MAX_GROWTH", 4_000_000_000);
static CALL_DEPTH: Limit = Limit::new("RUNTHROUGH_MAX_CALL_DEPTH", 1_000);

/// The engine's state outside its instances. None of it is rolled back.
#[derive(Debug, Clone)]
pub struct Ambient {
    pub now: Time,
    pub actor: Option<Name>,
    pub stops: Vec<Stop>,
    pub paused: Option<Paused>,
    /// The activity that is being resumed is to be left out.
    pub skip: bool,
    /// How often each mock, and after them each bean, has answered.
    pub turns: Vec<u32>,
    /// The id of the next instance.
    pub instances: u32,
    /// Steps taken since the command began.
    pub steps: u64,
    /// The bytes of the longest text or collection written since counting began, and the sum of all such records.
    longest: u64,
    growth: u64,
    /// The REST status of the exception under way, where it is not 500.
    pub status: Option<u16>,
    /// Where the exception under way arose.
    pub blamed: Option<NodeId>,
    /// For what scripts draw outside a simulation.
    dice: Dice,
    /// There in a simulation.
    pub seeds: Option<Box<Seeds>>,
    last_task: Option<Arc<Task>>,
    /// There in an exploration.
    pub probe: Option<Box<Probe>>,
}

/// What makes an instance's draws independent of all other instances.
#[derive(Debug, Clone)]
pub struct Seeds {
    /// Of the instances that no other calls.
    pub roots: Luck,
    pub instances: FxHashMap<InstanceId, Luck>,
}

impl Ambient {
    pub fn new(now: Time) -> Ambient {
        Ambient {
            now,
            actor: None,
            stops: Vec::new(),
            paused: None,
            skip: false,
            turns: Vec::new(),
            instances: 0,
            steps: 0,
            longest: 0,
            growth: 0,
            status: None,
            blamed: None,
            dice: Dice::new(0),
            seeds: None,
            last_task: None,
            probe: None,
        }
    }

    pub fn next_instance(&mut self) -> InstanceId {
        self.instances += 1;
        InstanceId(self.instances - 1)
    }

    #[inline]
    pub fn begin_counting(&mut self) {
        let most = self.probe.as_ref().and_then(|probe| probe.most_steps);
        self.steps = most.map_or(0, |most| STEPS.get().saturating_sub(most));
        (self.longest, self.growth) = (0, 0);
    }

    /// The tasks of a loop or a crowd are mostly alike, and then take the memory of one.
    pub fn share(&mut self, task: Task) -> Arc<Task> {
        self.last_task.take_if(|last| **last != task);
        self.last_task.get_or_insert_with(|| Arc::new(task)).clone()
    }

    /// Counts a step, so that a model that never waits is stopped.
    #[inline]
    pub fn count_step(&mut self) -> Result<(), Box<Fault>> {
        self.steps += 1;
        if self.steps > STEPS.get() { Err(endless(self.growth)) } else { Ok(()) }
    }

    /// The further branches of a fork take memory long before they enter a node.
    #[inline]
    pub fn count_branches(&mut self, further: usize) -> Result<(), Box<Fault>> {
        self.steps += further as u64;
        if self.steps > STEPS.get() { Err(endless(self.growth)) } else { Ok(()) }
    }

    /// Too much growth uses up the steps that are left.
    #[inline]
    fn count_growth(&mut self, value: &Value) {
        let length = match value {
            Value::Text(text) => text.len(),
            Value::List(items) => 16 * items.len(),
            Value::Map(entries) => 16 * entries.len(),
            _ => return,
        } as u64;
        if length > self.longest {
            (self.longest, self.growth) = (length, self.growth + length);
            if self.growth > GROWTH.get() {
                self.steps = STEPS.get();
            }
        }
    }
}

#[cold]
fn endless(growth: u64) -> Box<Fault> {
    let (limit, what) = match growth > GROWTH.get() {
        true => (&GROWTH, format!("wrote {} bytes to a growing variable", GROWTH.get())),
        false => (&STEPS, format!("took {} steps", STEPS.get())),
    };
    let message = format!("the model {what} without coming to rest, so it seems to loop for ever");
    let remedy = format!("check the condition that should end the loop, or, {}", limit.how_to_raise());
    Box::new(Fault::new(FaultKind::Limit, message).remedy(remedy))
}

/// The models, and the instances other than the running one.
pub trait Surroundings {
    /// The model with this key; a fault if several files define it.
    fn find(&self, kind: ModelKind, key: &str) -> Result<Option<ModelId>, Fault>;

    fn decisions(&self) -> &Decisions;

    /// Whether this caller or one above it catches this, and if so, whether that interrupts.
    fn catches(&self, caller: Caller, raised: &Raised) -> Option<bool>;

    /// The root of this instance's family.
    fn root(&self, instance: InstanceId) -> InstanceId;

    /// Whether an instance other than the running one is a case.
    fn is_case(&self, instance: InstanceId) -> bool;

    /// The own variables of an instance other than the running one.
    fn variables(&self, instance: InstanceId) -> Option<Vars>;

    /// The payload of an event of Flowable's registry, as its definition types it.
    fn payload(&self, key: &str, data: &Vars) -> Step<Vars>;
}

pub struct Host<'h> {
    /// The running instance.
    pub instance: InstanceId,
    pub ambient: &'h mut Ambient,
    pub setup: &'h Setup<'h>,
    pub surroundings: &'h dyn Surroundings,
    pub trace: &'h mut dyn FnMut(Event),
}

impl Host<'_> {
    #[inline]
    pub fn emit(&mut self, what: What) {
        (self.trace)(Event { time: self.ambient.now, instance: self.instance, what });
    }

    #[inline]
    pub fn explains(&self) -> bool {
        self.setup.detail == Detail::Explained
    }

    #[inline]
    pub fn wrote(&mut self, scope: u32, name: &Name, value: &Value) {
        self.ambient.count_growth(value);
        if self.setup.detail >= Detail::Full {
            let scope = ScopeId { instance: self.instance, index: scope };
            self.emit(What::Wrote(scope, Box::new((name.clone(), value.clone()))));
        }
    }

    #[inline]
    pub fn observe(&mut self, what: impl FnOnce() -> Observed) {
        if let Some(probe) = &mut self.ambient.probe {
            probe.observed.push(what());
        }
    }

    #[inline]
    pub fn is_armed(&self, stop: Stop) -> bool {
        self.ambient.stops.contains(&stop)
    }

    /// Pauses after the current operation, if this stop is armed.
    #[inline]
    pub fn pauses(&mut self, stop: Stop, scope: u32) -> bool {
        let armed = self.is_armed(stop);
        if armed {
            self.ambient.stops.clear();
            self.ambient.paused = Some(Paused { stop, scope: ScopeId { instance: self.instance, index: scope } });
        }
        armed
    }

    /// An exception that the real engine's REST interface answers with this status.
    pub fn refuse<T>(&mut self, status: u16, message: impl Into<String>) -> Step<T> {
        self.ambient.status = Some(status);
        crate::exception(message)
    }

    /// Names the place of a failure, unless a more exact one is known already.
    pub fn blame(&mut self, node: NodeId) {
        self.ambient.blamed.get_or_insert(node);
    }

    pub fn random(&mut self) -> u64 {
        match self.luck() {
            Some(luck) => luck.seed_for("random", ""),
            None => self.ambient.dice.roll(),
        }
    }

    pub(crate) fn luck(&mut self) -> Option<&mut Luck> {
        self.ambient.seeds.as_mut()?.instances.get_mut(&self.instance)
    }

    /// Books a new instance as a callee of the running one.
    pub fn call(&mut self, ledger: &mut Ledger, node: NodeId, owner: u32) -> Step<(InstanceId, Caller)> {
        let depth = ledger.caller.map_or(0, |caller| caller.depth) + 1;
        if u64::from(depth) > CALL_DEPTH.get() {
            let message = format!("calls are nested more than {} deep, so they seem never to end", CALL_DEPTH.get());
            let remedy =
                format!("check the condition that should end the recursion, or, {}", CALL_DEPTH.how_to_raise());
            return Err(Thrown::from(Fault::new(FaultKind::Limit, message).remedy(remedy)));
        }
        let callee = self.ambient.next_instance();
        ledger.callees.push(callee);
        Ok((callee, Caller { instance: self.instance, node, owner, depth }))
    }
}
