//! An account of what no scenario reaches: what cannot be reached, and what was not, with the reason.

use crate::campaign::Ledger;
use crate::defects::DefectKind;
use crate::shape::Item;
use crate::{Defect, Exploration, Explorer, Missed};
use fixedbitset::FixedBitSet;
use runthrough_core::{ModelId, NodeKind, Outline};

/// The search's findings, and each scenario that did not pass: what it was to cover, and why it failed.
type Evidence<'e> = (&'e Ledger, &'e [(FixedBitSet, String)]);

impl Explorer<'_> {
    /// Reports where each part of a model begins that no scenario reaches.
    pub(crate) fn account_for(
        &self,
        model: ModelId,
        covered: &FixedBitSet,
        evidence @ (ledger, _): Evidence<'_>,
        exploration: &mut Exploration,
    ) {
        let (shape, outline, cut) = (&self.shape, &self.catalog[model], self.cut_off(model));
        let is_covered = |item: Item| covered.contains(item as usize);
        let mut explained = FixedBitSet::new();
        let mut items: Vec<_> =
            shape.items_of(model).map(|item| item as Item).filter(|item| !is_covered(*item)).collect();
        items.sort_by_key(|item| {
            shape.flow(*item).is_some()
                || shape[*item].incoming > 0
                || shape[*item].parent.is_some()
                || shape[*item].is_trigger
        });
        for item in items {
            let flow = shape.flow(item);
            let [source, target] = flow.map_or([item; 2], |flow| self.ends(flow));
            let mut unreachable = |at: Item, message: String| self.note_unreachable(outline, at, message, exploration);
            let ahead = &shape.footprint(target, false, &self.clues).nodes;
            let label = self.label(shape[target].id);
            if cut.contains(source as usize) && !ledger.touched.contains(source as usize) {
                if flow.is_none() && !explained.contains(item as usize) {
                    unreachable(item, format!("no flow leads to {label} from any start"));
                    explained.union_with(ahead);
                }
            } else if flow.is_some_and(|flow| ledger.dead.contains(&flow)) && !ledger.touched.contains(item as usize) {
                let (id, from) = (self.describe(item).0, self.label(shape[source].id));
                match ledger.touched.contains(target as usize) {
                    true => unreachable(item, format!("{from} takes the flow {id} for no data")),
                    false => {
                        unreachable(target, format!("{label} is never reached: {from} takes the flow {id} for no data"))
                    }
                }
            } else if flow.map_or_else(
                || shape[item].incoming == 0 && self.is_within_reach(item, covered),
                |_| is_covered(source),
            ) {
                self.note_missed(outline, item, evidence, exploration);
            }
        }
    }

    fn note_unreachable(&self, outline: &Outline, at: Item, message: String, exploration: &mut Exploration) {
        let (at, line) = self.describe(at);
        let (kind, key, at, file) = (DefectKind::Unreachable, outline.key.clone(), at.clone(), outline.file.clone());
        if exploration.defects.iter().all(|it| (it.kind, &it.key, &it.at) != (kind, &key, &at)) {
            let defect = Defect { kind, key, at, file, line, message, doubt: None, scenario: None, escapes: false };
            exploration.defects.push(defect);
        }
    }

    fn note_missed(
        &self,
        outline: &Outline,
        item: Item,
        (ledger, failures): Evidence<'_>,
        exploration: &mut Exploration,
    ) {
        let (shape, flow) = (&self.shape, self.shape.flow(item));
        let [source, target] = flow.map_or([item; 2], |flow| self.ends(flow));
        let ahead = &shape.footprint(target, false, &self.clues).nodes;
        let failure = failures.iter().find(|(covers, _)| covers.contains(item as usize));
        let near = [source as usize].into_iter().chain(ahead.ones().filter(|_| ledger.touched.contains(item as usize)));
        let obstacle = near.filter_map(|node| ledger.obstacles.get_key_value(&Some(shape.places[node].id))).next();
        // Other data than was tried might get further, and what lies behind has not been searched.
        let is_unsolved = obstacle.is_some()
            || flow.is_some() && !ledger.touched.contains(item as usize) && !self.is_plain(source as usize);
        let mut searches = exploration.searches.iter_mut();
        if let Some(search) = searches.find(|it| (&it.key, &it.file) == (&outline.key, &outline.file))
            && is_unsolved
            && search.bounds.is_empty()
        {
            search.bounds.push(format!("the values tried, of which none gets through {}", self.describe(item).0));
        }
        let reason = match (failure, obstacle.or(ledger.obstacles.get_key_value(&None))) {
            (Some((_, failure)), _) => format!("its scenario did not pass: {failure}"),
            (_, Some((at, reason))) => format!(
                "no data was found that gets past {}: {reason}",
                at.map_or("the step".into(), |at| self.label(at))
            ),
            _ if ledger.touched.contains(item as usize) => "each step that reaches it fails".to_owned(),
            _ => "no data or step was found that leads there".to_owned(),
        };
        let ((id, line), is_rule) = (self.describe(item), flow.is_none() && shape[item].kind == NodeKind::Rule);
        exploration.missed.push(Missed { id: id.clone(), file: outline.file.clone(), line, is_rule, reason });
    }

    /// Whether all is covered that must be before a node without incoming flows can be.
    fn is_within_reach(&self, item: Item, covered: &FixedBitSet) -> bool {
        let place = &self.shape[item];
        let needed = if place.anchor == item { place.parent } else { Some(place.anchor) };
        !place.is_marker && needed.is_none_or(|needed| covered.contains(needed as usize))
    }
}
