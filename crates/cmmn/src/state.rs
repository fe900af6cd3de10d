//! A case instance: a tree of plan item instances.

use crate::flowable::{Agenda, Ending};
use crate::life_cycle::Phase;
use runthrough_core::{InstanceId, Name, Value, Vars, VisitId};
use runthrough_runtime::Table;
use smallvec::SmallVec;
use std::sync::Arc;

/// A plan item instance's row. It is also the index of its variables' scope.
pub(crate) type Id = u32;

/// The instance of the plan model, which holds the case's own variables.
pub(crate) const ROOT: Id = 0;

/// Instances that have ended stay in the table, since a suite and the model may ask for them.
#[derive(Debug, Clone, Default)]
pub struct State {
    pub(crate) instances: Table<ItemInstance>,
    pub(crate) fleeting: Option<Box<Fleeting>>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct ItemInstance {
    pub item: u32,
    pub parent: Id,
    pub phase: Phase,
    /// One that has ended is dropped: by Camunda 7 at once, by Flowable with the transaction.
    pub children: Vec<Id>,
    /// The items of which a child has completed.
    pub completed: SmallVec<[u32; 2]>,
    pub name: Option<Name>,
    pub vars: Option<Arc<Vars>>,
    /// The serials of its waits.
    pub waits: SmallVec<[u32; 2]>,
    /// The satisfied parts of sentries: in Flowable of its own, in Camunda 7 of those that it holds.
    pub parts: SmallVec<[u32; 2]>,
    pub visit: Option<VisitId>,
    pub cause: Cause,
    /// Flowable can start an instance that has just exited, and still drops it as one that has ended.
    pub has_ended: bool,
    /// A sentry has let it in, though it has not moved yet.
    pub is_admitted: bool,
    /// Flowable: nothing keeps a user from completing the stage.
    pub is_completable: bool,
    /// Camunda 7 evaluates the required rule once, when it creates the item.
    pub is_required: bool,
    /// Camunda 7: the stage has started, so that its sentries listen.
    pub is_listening: bool,
    pub rare: Option<Box<Rare>>,
}

#[derive(Debug, Clone, Default, Hash)]
pub(crate) struct Rare {
    pub callee: Option<InstanceId>,
    /// On the root: running callees that no item waits for.
    pub detached: Vec<InstanceId>,
    pub business_status: Option<Name>,
    pub task_vars: Vars,
    /// How its job is to end it.
    pub leaving: Option<Ending>,
    /// On a stage: what its children's instances have given for aggregation.
    pub gathered: Vec<Gathered>,
}

#[derive(Debug, Clone, Hash)]
pub(crate) struct Gathered {
    pub target: Name,
    pub counter: i64,
    pub value: Value,
}

/// Why an instance was terminated, for explanations.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Cause {
    #[default]
    Parent,
    Sentry(u32),
    /// A listener that no sentry needs any more.
    Orphaned,
    /// It has made an instance for each element of its collection.
    Spread,
    Callee,
}

/// What ends with the transaction.
#[derive(Debug, Clone, Default)]
pub(crate) struct Fleeting {
    pub transient: Vec<(Id, Name, Value)>,
    pub changes: Vec<Change>,
    /// The satisfied parts of sentries that forget.
    pub parts: Vec<(Id, u32)>,
    /// Instances that their parent knows of only from the next transaction on.
    pub late: Vec<Id>,
    /// The instances that have a child that has ended.
    pub bereft: Vec<Id>,
    /// Camunda 7: the instances whose listeners are running.
    pub notifying: Vec<Id>,
    /// Flowable loads the case's variables when something first reads or writes one.
    pub has_loaded_variables: bool,
    /// Flowable has deleted them with the case, before anything loaded them.
    pub has_lost_variables: bool,
    pub agenda: Agenda,
    /// The item that moved last, to name when the case never comes to rest.
    pub last_moved: u32,
}

#[derive(Debug, Clone)]
pub(crate) struct Change {
    /// Where the variable lives.
    pub scope: Id,
    /// From where it was changed.
    pub source: Id,
    pub name: Name,
    /// `create`, `update` or `delete`.
    pub kind: &'static str,
    /// The variable listeners that have heard of it.
    pub heard: Vec<u32>,
}

impl ItemInstance {
    pub fn rare_mut(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    pub fn callee(&self) -> Option<InstanceId> {
        self.rare.as_ref()?.callee
    }
}

impl State {
    pub fn commit(&mut self) {
        if let Some(mut fleeting) = self.fleeting.take() {
            fleeting.late.iter().for_each(|id| self.link(*id));
            fleeting.bereft.sort_unstable();
            fleeting.bereft.dedup();
            for stage in fleeting.bereft {
                let open = self.children(stage).filter(|(_, child)| !child.has_ended);
                self.instances[stage].children = open.map(|(id, _)| id).collect();
            }
        }
        self.instances.commit();
    }

    pub fn roll_back(&mut self) {
        self.fleeting = None;
        self.instances.roll_back();
    }

    pub(crate) fn fleeting_mut(&mut self) -> &mut Fleeting {
        self.fleeting.get_or_insert_default()
    }

    pub(crate) fn has_lost_variables(&self) -> bool {
        self.fleeting.as_ref().is_some_and(|fleeting| fleeting.has_lost_variables)
    }

    /// Makes an instance one of its parent's children.
    pub(crate) fn link(&mut self, id: Id) {
        let parent = self.instances[id].parent;
        self.instances[parent].children.push(id);
    }

    pub(crate) fn children(&self, id: Id) -> impl Iterator<Item = (Id, &ItemInstance)> {
        self.instances[id].children.iter().map(|child| (*child, &self.instances[*child]))
    }

    /// All that is in a stage; each instance comes before its children.
    pub(crate) fn tree(&self, stage: Id) -> impl Iterator<Item = (Id, &ItemInstance)> {
        let mut open: Vec<_> = self.instances[stage].children.iter().rev().copied().collect();
        std::iter::from_fn(move || {
            let id = open.pop()?;
            open.extend(self.instances[id].children.iter().rev());
            Some((id, &self.instances[id]))
        })
    }

    /// The instance and the stages around it, from the inside out.
    pub(crate) fn lineage(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |id| (*id != ROOT).then(|| self.instances[*id].parent))
    }

    pub fn has_scope(&self, scope: u32) -> bool {
        self.instances.contains(scope)
    }

    fn transient(&self, scope: Id) -> impl Iterator<Item = (&Name, &Value)> {
        let all = self.fleeting.iter().flat_map(|fleeting| &fleeting.transient);
        all.filter(move |(owner, ..)| *owner == scope).map(|(_, name, value)| (name, value))
    }

    pub(crate) fn local(&self, scope: Id, name: &str) -> Option<&Value> {
        let transient = self.transient(scope).find(|(known, _)| *known == name).map(|(_, value)| value);
        transient.or_else(|| self.instances[scope].vars.as_ref()?.get(name))
    }

    pub(crate) fn variable(&self, id: Id, name: &str) -> Option<&Value> {
        self.lineage(id).find_map(|scope| self.local(scope, name))
    }

    pub(crate) fn locals(&self, scope: Id) -> Vars {
        let mut vars = self.instances[scope].vars.as_deref().cloned().unwrap_or_default();
        vars.extend(self.transient(scope).map(|(name, value)| (name.clone(), value.clone())));
        vars
    }

    /// All variables that are visible from this scope.
    pub fn visible(&self, scope: u32) -> Vars {
        let inner: SmallVec<[Id; 4]> = self.lineage(scope).filter(|scope| *scope != ROOT).collect();
        let mut vars = self.locals(ROOT);
        inner.into_iter().rev().for_each(|scope| vars.merge(&self.locals(scope)));
        vars
    }

    /// The same, with those that only the item's task or worker has.
    pub fn shown(&self, scope: u32) -> Vars {
        let mut vars = self.visible(scope);
        self.instances[scope].rare.iter().for_each(|rare| vars.merge(&rare.task_vars));
        vars
    }
}
