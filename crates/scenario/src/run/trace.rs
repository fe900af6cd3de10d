//! The events of one run that stand.

use runthrough_core::{Event, What};

#[derive(Debug, Default)]
pub struct Trace {
    /// The events of an open transaction count until it is rolled back.
    pub events: Vec<Event>,
    /// What the last rollback took away.
    pub undone: Vec<Event>,
    /// The positions of the incidents that the runner has not yet taken note of.
    pub(super) new_incidents: Vec<usize>,
    pub(super) committed: usize,
}

fn owns_nothing(what: &What) -> bool {
    matches!(what, What::Started { .. } | What::Entered(..) | What::Left(..) | What::Took(_) | What::Ended(_))
}

impl Trace {
    pub fn clear(&mut self) {
        // Most events own nothing, and the call that would find this out costs as much as recording one.
        if self.events.iter().all(|event| owns_nothing(&event.what)) {
            self.events.drain(..).for_each(std::mem::forget);
        }
        self.events.clear();
        self.undone.clear();
        self.new_incidents.clear();
        self.committed = 0;
    }

    #[inline]
    pub fn record(&mut self, event: Event) {
        let (time, instance, has_room) = (event.time, event.instance, self.events.len() < self.events.capacity());
        // Copying a whole event that was just written field by field would stall the processor.
        let mut keep = |what| self.events.push(Event { time, instance, what });
        match event.what {
            What::Entered(node, visit) if has_room => keep(What::Entered(node, visit)),
            What::Left(node, visit, exit) if has_room => keep(What::Left(node, visit, exit)),
            What::Took(flow) if has_room => keep(What::Took(flow)),
            _ => return self.record_unusual(event),
        }
        std::mem::forget(event);
    }

    /// Kept apart, so that the usual event costs a copy and no more.
    #[inline(never)]
    fn record_unusual(&mut self, event: Event) {
        match event.what {
            What::Committed => self.committed = self.events.len(),
            What::RolledBack => {
                self.new_incidents.retain(|position| *position < self.committed);
                self.undone.clear();
                self.undone.extend(
                    self.events
                        .extract_if(self.committed.., |it| !matches!(it.what, What::Called(_) | What::Answered(_))),
                );
                self.committed = self.events.len();
            }
            _ => {
                if matches!(event.what, What::Incident(..)) {
                    self.new_incidents.push(self.events.len());
                }
                self.events.push(event);
            }
        }
    }

    /// The events from this position on; a rollback may have left fewer.
    pub fn since(&self, position: usize) -> &[Event] {
        self.events.get(position..).unwrap_or_default()
    }
}
