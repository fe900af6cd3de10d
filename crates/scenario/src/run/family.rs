//! The events of an instance and of all that it called, found without reading those of the others.

use super::Trace;
use runthrough_core::{Event, InstanceId, What};
use rustc_hash::{FxHashMap, FxHashSet};

/// So many events are read faster than they are indexed, and most runs have no more.
const UNINDEXED: usize = 256;

#[derive(Default)]
pub(super) struct Families {
    /// Of the instances that were called.
    roots: FxHashMap<InstanceId, InstanceId>,
    /// Where each root's family stands in the trace.
    positions: FxHashMap<InstanceId, Vec<usize>>,
    /// Only events that are committed are indexed, since those never move.
    indexed: usize,
}

impl Families {
    pub fn events<'t>(
        &mut self,
        trace: &'t Trace,
        instances: [Option<InstanceId>; 2],
    ) -> impl Iterator<Item = &'t Event> + use<'t> {
        if trace.committed > self.indexed + UNINDEXED {
            self.index(&trace.events[..trace.committed]);
        }
        let known = instances.into_iter().flatten().filter_map(|instance| self.positions.get(&self.root(instance)));
        let mut positions: Vec<_> = known.flatten().copied().collect();
        positions.sort_unstable();
        positions.dedup();
        of_family(positions.into_iter().map(|at| &trace.events[at]).chain(trace.since(self.indexed)), instances)
    }

    fn index(&mut self, events: &[Event]) {
        for (position, event) in events.iter().enumerate().skip(self.indexed) {
            if let What::Started { parent: Some((parent, _)), .. } = event.what {
                self.roots.insert(event.instance, self.root(parent));
            }
            self.positions.entry(self.root(event.instance)).or_default().push(position);
        }
        self.indexed = events.len();
    }

    fn root(&self, instance: InstanceId) -> InstanceId {
        self.roots.get(&instance).copied().unwrap_or(instance)
    }
}

/// Those of the events that are of these instances, or of any that they called.
pub(super) fn of_family<'t>(
    events: impl Iterator<Item = &'t Event>,
    instances: [Option<InstanceId>; 2],
) -> impl Iterator<Item = &'t Event> {
    let mut called = FxHashSet::default();
    events.filter(move |event| {
        let belongs = |instance| instances.contains(&Some(instance)) || called.contains(&instance);
        match event.what {
            What::Started { parent: Some((parent, _)), .. } if belongs(parent) => {
                called.insert(event.instance);
                true
            }
            _ => belongs(event.instance),
        }
    })
}
