//! The part of an instance that is the same in every notation.

use crate::{Wait, WaitKind, Waits};
use runthrough_core::{InstanceId, ModelId, Name, NodeId, Status, VisitId};

#[derive(Debug, Clone)]
pub struct Ledger {
    pub model: ModelId,
    pub caller: Option<Caller>,
    /// It is changed through [`Ledger::set_business_key`].
    pub business_key: Option<Name>,
    /// What that was before the open transaction changed it.
    former_key: Option<Box<Option<Name>>>,
    pub status: Status,
    pub waits: Waits,
    /// The instances that this one called, ended ones too.
    pub callees: Vec<InstanceId>,
    serials: u32,
    visits: u32,
}

/// The activity that started an instance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Caller {
    pub instance: InstanceId,
    pub node: NodeId,
    /// Its token or plan item.
    pub owner: u32,
    /// How many callers stand above the instance.
    pub depth: u32,
}

/// What a ledger needs, beside its own notes, to go back to the start of a transaction.
#[derive(Debug, Clone, Copy)]
pub struct Mark {
    status: Status,
    callees: usize,
}

impl Ledger {
    pub fn new(model: ModelId, caller: Option<Caller>, business_key: Option<Name>) -> Ledger {
        let (former_key, waits, callees, serials, visits) = Default::default();
        Ledger { model, caller, business_key, former_key, status: Status::Running, waits, callees, serials, visits }
    }

    pub fn set_business_key(&mut self, key: Option<Name>) {
        let former = std::mem::replace(&mut self.business_key, key);
        self.former_key.get_or_insert_with(|| Box::new(former));
    }

    /// Returns the wait's serial.
    #[inline]
    pub fn open(&mut self, owner: u32, node: u32, kind: WaitKind) -> u32 {
        self.serials += 1;
        self.waits.push(Wait { serial: self.serials, owner, node, kind, failure: None });
        self.serials
    }

    #[inline]
    pub fn next_visit(&mut self) -> VisitId {
        self.visits += 1;
        VisitId(self.visits)
    }

    pub fn mark(&self) -> Mark {
        Mark { status: self.status, callees: self.callees.len() }
    }

    /// Reports each wait that changed, as it was and as it is.
    pub fn commit(&mut self, changed: impl FnMut(Option<&Wait>, Option<&Wait>)) {
        self.former_key = None;
        self.waits.commit(changed);
    }

    pub fn roll_back(&mut self, mark: Mark) {
        self.waits.roll_back();
        self.callees.truncate(mark.callees);
        self.status = mark.status;
        if let Some(key) = self.former_key.take() {
            self.business_key = *key;
        }
    }
}
