//! What the instances of a deployed process have done, from the server's history.

use crate::Server;
use crate::driver::{Driver, Remote};
use crate::http::Sent;
use runthrough_core::{Fault, ModelKind, Name, Time, Value};

pub struct PastVisit {
    /// The key of its process.
    pub model: Name,
    pub activity: Name,
    pub assignee: Option<Name>,
    pub start: Time,
    pub end: Option<Time>,
    pub is_cancelled: bool,
    /// The first visit of an instance also has those that it was started with.
    pub writes: Vec<(Name, Value)>,
}

impl Server {
    /// The visits of each of the newest instances of a process's latest version, with those of their callees.
    pub fn past(&self, key: &str, most: usize) -> Result<Vec<Vec<PastVisit>>, Fault> {
        let (driver, mut cases) = (self.driver(), Vec::new());
        for definition in driver.latest(ModelKind::Process, Some(key), self.tenant())? {
            let roots = driver.roots(&definition)?;
            for id in &roots[roots.len().saturating_sub(most)..] {
                cases.push(family(&*driver, Remote { id: id.clone(), kind: ModelKind::Process })?);
            }
        }
        Ok(cases)
    }
}

fn family(driver: &dyn Driver, root: Remote) -> Sent<Vec<PastVisit>> {
    let (mut visits, mut unread) = (Vec::new(), vec![root]);
    while let Some(instance) = unread.pop() {
        let (model, writes) = (Name::from(driver.summary(&instance)?.key), driver.writes(&instance)?);
        for (position, row) in driver.activities(&instance)?.into_iter().filter(|row| !row.is_flow).enumerate() {
            let own = writes.iter().filter(|(owner, ..)| *owner == row.id || position == 0 && *owner == instance.id);
            visits.push(PastVisit {
                model: model.clone(),
                activity: row.element.into(),
                assignee: row.assignee.map(Name::from),
                start: row.age.0,
                end: row.end,
                is_cancelled: row.is_cancelled,
                writes: own.map(|(_, name, value)| (name.into(), value.clone())).collect(),
            });
            unread.extend(row.callee);
        }
    }
    Ok(visits)
}
