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

impl Trace {
    pub fn clear(&mut self) {
        self.events.clear();
        self.undone.clear();
        self.new_incidents.clear();
        self.committed = 0;
    }

    #[inline]
    pub fn record(&mut self, event: Event) {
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
