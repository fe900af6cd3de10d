//! Listeners that no sentry needs any more are terminated, so that they hold no stage open.

use super::{Ending, Move};
use crate::life_cycle::Phase;
use crate::model::Item;
use crate::run::Run;
use crate::state::{Cause, Id};

impl Run<'_> {
    /// Looks at the listeners that this instance's sentries name, now that it has moved.
    pub(super) fn terminate_orphans(&mut self, id: Id) {
        let item = self.item_of(id);
        if item.repetition().is_some() {
            return;
        }
        let mut listeners = self.sources(item);
        if self.at(id).phase.is_terminal() {
            self.add_sources_of_unborn(item, &mut listeners);
        }
        listeners.retain(|source| self.case.item(*source).listener().is_some());
        for listener in listeners {
            let mut instances = self.instances_of(listener);
            instances.retain(|id| !self.at(*id).phase.is_terminal());
            if instances.is_empty() || self.is_needed(listener) {
                continue;
            }
            for orphan in instances {
                self.give_cause(orphan, Cause::Orphaned);
                self.queue(orphan, Move::End(Ending::Terminate));
            }
        }
    }

    fn sources(&self, item: &Item) -> Vec<u32> {
        self.case.on_parts(&item.entry).chain(self.case.on_parts(&item.exit)).filter_map(|part| part.source).collect()
    }

    /// A stage may end before its children have instances.
    fn add_sources_of_unborn(&mut self, stage: &Item, sources: &mut Vec<u32>) {
        for &child in stage.stage().into_iter().flat_map(|stage| &stage.children) {
            let own = self.sources(self.case.item(child));
            if own.is_empty() {
                continue;
            }
            if self.instances_of(child).is_empty() {
                sources.extend(own);
            }
            self.add_sources_of_unborn(self.case.item(child), sources);
        }
    }

    /// The exit criteria of the plan model do not count.
    fn is_needed(&mut self, listener: u32) -> bool {
        let listener = self.case.item(listener);
        let entries = listener.entry_dependents.iter().map(|item| (*item, Phase::awaits_entry as fn(Phase) -> bool));
        let exits = listener.exit_dependents.iter().map(|item| (*item, is_open as fn(Phase) -> bool));
        entries.chain(exits).any(|(item, listens)| {
            let (case, instances) = (self.case, self.instances_of(item));
            if instances.is_empty() {
                case.stages_around(item)
                    .any(|stage| self.instances_of(stage).iter().any(|id| is_open(self.at(*id).phase)))
            } else {
                instances.iter().any(|id| listens(self.at(*id).phase))
            }
        })
    }
}

fn is_open(phase: Phase) -> bool {
    !phase.is_terminal()
}
