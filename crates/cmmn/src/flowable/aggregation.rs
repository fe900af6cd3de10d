//! Variable aggregation: each instance of a repeating item gives a JSON object, and the last to
//! end leaves the array of them.

use crate::life_cycle::Phase;

use crate::run::Run;
use crate::state::{Gathered, Id};
use runthrough_core::{Name, Value};
use runthrough_runtime::{Aggregation, Placement, Step};

fn array(mut gathered: Vec<Gathered>) -> Value {
    gathered.sort_by_key(|it| it.counter);
    Value::Json(Value::list(gathered.into_iter().map(|it| it.value)).into())
}

impl<'r> Run<'r> {
    fn aggregations(&mut self, id: Id) -> Step<Vec<(Name, &'r Aggregation)>> {
        let all = self.item_of(id).repetition().into_iter().flat_map(|rule| &rule.aggregations);
        all.map(|it| Ok((it.target.text(&mut self.seen(id))?.unwrap_or_default(), it))).collect()
    }

    fn share(&mut self, id: Id, target: Name, aggregation: &Aggregation) -> Step<Gathered> {
        let value = aggregation.share(&self.state.visible(id), &mut self.seen(id))?;
        Ok(Gathered { target, counter: self.counter(id), value })
    }

    /// An instance has completed.
    pub(super) fn gather(&mut self, id: Id) -> Step {
        for (target, aggregation) in self.aggregations(id)? {
            let share = self.share(id, target, aggregation)?;
            self.at_mut(self.at(id).parent).rare_mut().gathered.push(share);
        }
        Ok(())
    }

    /// An instance has ended, and no other follows it. If it was cut short, nothing is left.
    pub(super) fn aggregate(&mut self, id: Id, is_done: bool) -> Step {
        let (aggregations, stage) = (self.aggregations(id)?, self.at(id).parent);
        let is_open =
            |(_, it): (Id, &crate::state::ItemInstance)| it.item == self.at(id).item && !it.phase.is_terminal();
        if aggregations.is_empty() || self.state.children(stage).any(is_open) {
            return Ok(());
        }
        for (target, aggregation) in aggregations {
            let own = self.at_mut(stage).rare_mut().gathered.extract_if(.., |it| it.target == target).collect();
            let placement = Placement { local: false, transient: aggregation.is_transient && is_done };
            match is_done {
                true => self.place(stage, target, array(own), placement),
                false => self.remove_variable(stage, &target, placement),
            }
        }
        Ok(())
    }

    pub(super) fn open_overviews(&mut self, id: Id) -> Step {
        for (target, _) in self.aggregations(id)?.into_iter().filter(|(_, it)| it.has_overview) {
            self.set_variable(self.at(id).parent, target, array(Vec::new()));
        }
        Ok(())
    }

    /// An overview also shows what the active instances would give. Flowable computes it whenever it
    /// is read; here it is brought up to date when the case comes to rest.
    pub(super) fn update_overviews(&mut self) -> Step {
        let mut rules = self.case.items.iter().filter_map(|item| item.repetition());
        if !rules.any(|rule| rule.aggregations.iter().any(|it| it.has_overview)) {
            return Ok(());
        }
        let open = self.state.instances.iter().filter(|(_, it)| !it.phase.is_terminal());
        let mut overviews: Vec<(Id, Name, Vec<Gathered>)> = Vec::new();
        for id in open.map(|(id, _)| id).collect::<Vec<_>>() {
            for (target, aggregation) in self.aggregations(id)?.into_iter().filter(|(_, it)| it.has_overview) {
                let stage = self.at(id).parent;
                let known = overviews.iter().position(|(owner, name, _)| *owner == stage && *name == target);
                let position = known.unwrap_or_else(|| {
                    let gathered = self.at(stage).rare.iter().flat_map(|rare| &rare.gathered);
                    overviews.push((
                        stage,
                        target.clone(),
                        gathered.filter(|it| it.target == target).cloned().collect(),
                    ));
                    overviews.len() - 1
                });
                if self.at(id).phase == Phase::Active {
                    overviews[position].2.push(self.share(id, target, aggregation)?);
                }
            }
        }
        for (stage, target, shares) in overviews {
            self.set_variable(stage, target, array(shares));
        }
        Ok(())
    }
}
