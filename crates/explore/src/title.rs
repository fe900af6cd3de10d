//! The name of a scenario: the choices that set it apart, and its end.

use crate::shape::Item;
use crate::stage::Stage;
use crate::trail::{Standing, Trail};
use crate::yaml::value;
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use runthrough_core::{Name, NodeId, NodeKind};
use runthrough_scenario::shortened;
use runthrough_source::one_line;

fn words(label: &Option<Name>) -> Option<String> {
    label.as_deref().map(one_line).filter(|it| !it.is_empty())
}

impl<'a> Stage<'a> {
    /// Names a scenario after the choices in it that are `new`, and after its end.
    pub fn title(&self, trail: &Trail<'a>, new: &FixedBitSet) -> String {
        let mut trails: Vec<_> = trail.back().collect();
        trails.reverse();
        let reached =
            trails.iter().flat_map(|trail| trail.reached.iter().copied()).filter(|item| new.contains(*item as usize));
        let choices = reached.filter_map(|item| self.choice_words(item, &trails, new)).map(|it| shortened(&it, 50));
        let mut choices: Vec<_> = choices.collect::<IndexSet<_>>().into_iter().take(2).collect();
        let end = match &trail.standing {
            Standing::Decided(result) => {
                let data = trail.act().into_iter().flat_map(|act| act.data.values()).map(value).collect::<Vec<_>>();
                choices = vec![shortened(&data.join(", "), 60)];
                format!("gives {}", shortened(&value(result), 50))
            }
            Standing::Ended(Some(end)) if self.explorer.catalog[*end].label.is_some() || choices.is_empty() => {
                format!("ends at {}", self.node_words(*end))
            }
            Standing::Ended(_) => "runs to the end".to_owned(),
            Standing::Incident(it) => {
                format!("fails{}", it.at.map(|at| format!(" at {}", self.node_words(at))).unwrap_or_default())
            }
            _ => match trail.offers.first() {
                Some(offer) => format!("gets as far as {}", self.node_words(offer.node)),
                None => "gets stuck".to_owned(),
            },
        };
        choices.retain(|choice| !choice.is_empty());
        let title = if choices.is_empty() { end } else { format!("{}; {end}", choices.join(", ")) };
        // Angle brackets would be taken for a placeholder.
        let title = title.replace('<', "\u{2039}").replace('>', "\u{203a}").replace('"', "");
        let mut letters = title.chars();
        let is_data = matches!(trail.standing, Standing::Decided(_));
        letters.next().filter(|_| !is_data).map_or(title.clone(), |first| first.to_uppercase().chain(letters).collect())
    }

    fn node_words(&self, node: NodeId) -> String {
        let node = &self.explorer.catalog[node];
        words(&node.label).unwrap_or_else(|| node.id.to_string())
    }

    /// What was chosen by reaching this item, if anything was.
    fn choice_words(&self, item: Item, trails: &[&Trail<'a>], new: &FixedBitSet) -> Option<String> {
        let (catalog, shape) = (self.explorer.catalog, &self.explorer.shape);
        match shape.flow(item) {
            Some(flow) => {
                let [source, target] = self.explorer.ends(flow).map(|it| &shape[it]);
                let question = words(&catalog[source.id].label).filter(|_| source.kind != NodeKind::State);
                (source.outgoing > 1 && !source.is_parallel).then(|| match (question, words(&catalog[flow].label)) {
                    (Some(question), Some(answer)) => format!("{question} {answer}"),
                    (None, Some(answer)) if answer.len() > 5 || source.kind == NodeKind::State => answer,
                    _ => format!("by way of {}", self.node_words(target.id)),
                })
            }
            None if shape[item].kind == NodeKind::Rule => {
                let (rule, outline) = (shape[item].id, &catalog[shape[item].id.model]);
                let number =
                    outline.nodes[..=rule.index as usize].iter().filter(|it| it.kind == NodeKind::Rule).count();
                let mut reached = trails.iter().flat_map(|it| &it.reached);
                let has_new_flow = reached.any(|it| shape.flow(*it).is_some() && new.contains(*it as usize));
                let decision = one_line(outline.label.as_ref().unwrap_or(&outline.key));
                (!has_new_flow).then(|| format!("rule {number} of {decision}"))
            }
            None => {
                let starts_here = || shape[item].is_entry && trails[1].act().is_some_and(|it| it.node.is_some());
                (shape[item].is_trigger || starts_here()).then(|| self.node_words(shape[item].id))
            }
        }
    }
}
