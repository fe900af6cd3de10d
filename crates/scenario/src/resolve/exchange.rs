//! Finds the choreography that a script's messages belong to, and checks their names against it.

use crate::{Action, MessageStep, Place, Script, Step, suggestion};
use runthrough_core::{Catalog, ModelId, ModelKind, Name, NodeKind, Outline, local_part};
use runthrough_source::{Diagnostic, did_you_mean, one_line, slip};
use rustc_hash::FxHashSet;

/// Sets up the script's conversation if it has messages, and returns their faults.
pub(super) fn resolve(script: &mut Script, catalog: &Catalog) -> Vec<Diagnostic> {
    let (mut messages, mut started) = (Vec::new(), Vec::new());
    collect(&script.steps, &|_| true, &mut messages, &mut started);
    let Some((first, _)) = messages.first() else { return Vec::new() };
    // Thousands of sessions name the same few things.
    let mut seen = FxHashSet::default();
    let names = |(_, message): &(&Place, &MessageStep)| {
        let event = &message.event;
        seen.insert((event.participant.clone(), event.peer.clone(), event.operation.clone()))
    };
    let first = *first;
    messages.retain(names);
    let is_recorded = script.conversation.as_ref().is_some_and(|conversation| conversation.is_recorded);
    let candidates = catalog.iter().filter(|(id, outline)| {
        outline.kind == ModelKind::Choreography && (started.is_empty() || started.contains(id))
    });
    let fits: Vec<_> = candidates.map(|(id, outline)| Fit::new(id, outline, &messages)).collect();
    let Some(best) = fits.iter().min_by_key(|fit| fit.misses()) else {
        let error = first.error("this is a message of a choreography, but none of the models is one");
        return vec![error.remedy("name a .cdm or .cdl file, or a .bpmn file that holds a choreography")];
    };
    let file = &catalog[best.model].file;
    let rival = fits.iter().find(|fit| fit.misses() == best.misses() && catalog[fit.model].file != *file);
    let mut errors = match rival.filter(|_| started.is_empty() && best.participants.is_empty()) {
        Some(rival) => {
            let message =
                format!("the messages fit both {} and {}", file.display(), catalog[rival.model].file.display());
            vec![first.error(message).remedy("name one of them as the model")]
        }
        None => best.participants.iter().chain(best.operations.iter().filter(|_| !is_recorded)).cloned().collect(),
    };
    if is_recorded && errors.is_empty() {
        // A recording may well hold a stray operation, which then fails. Flagged, it would pass whatever the model says.
        let mut flagged = Vec::new();
        collect(&script.steps, &|step| step.rejected.is_some(), &mut flagged, &mut Vec::new());
        errors = Fit::new(best.model, &catalog[best.model], &flagged).operations;
    }
    misspelt_refusals(&script.steps, &catalog[best.model], &mut errors);
    script.conversation.get_or_insert_default().model = started.is_empty().then_some(best.model);
    script.keep_going = true;
    errors
}

/// A misspelt fault or type is always refused, so a step that expects a refusal would pass for the wrong reason.
fn misspelt_refusals(steps: &[Step], outline: &Outline, errors: &mut Vec<Diagnostic>) {
    let known = || outline.vocabulary.iter().map(Name::as_str);
    for step in steps {
        if let (Action::Exchange(message), Some(_)) = (&step.action, &step.rejected) {
            for name in message.event.fault.iter().chain(&message.event.message_type).map(|name| local_part(name)) {
                if let Some(meant) = slip(name, known()).filter(|_| known().all(|known| known != name)) {
                    let error = step.place.error(format!("{} has no fault or type `{name}`", outline.file.display()));
                    errors.push(error.remedy(did_you_mean(meant)));
                }
            }
        }
        [&step.before[..], step.inner(), &step.after].into_iter().for_each(|it| misspelt_refusals(it, outline, errors));
    }
}

fn collect<'s>(
    steps: &'s [Step],
    wanted: &dyn Fn(&Step) -> bool,
    messages: &mut Vec<(&'s Place, &'s MessageStep)>,
    started: &mut Vec<ModelId>,
) {
    for step in steps {
        match &step.action {
            Action::Exchange(message) if wanted(step) => messages.push((&step.place, message)),
            Action::Start { model, .. } => started.extend(model.ids.first()),
            _ => {}
        }
        [&step.before[..], step.inner(), &step.after]
            .into_iter()
            .for_each(|steps| collect(steps, wanted, messages, started));
    }
}

/// The names that one choreography lacks.
struct Fit {
    model: ModelId,
    participants: Vec<Diagnostic>,
    operations: Vec<Diagnostic>,
}

impl Fit {
    /// Suggestions are dear, and nobody reads more.
    const MOST: usize = 50;

    fn new(model: ModelId, outline: &Outline, messages: &[(&Place, &MessageStep)]) -> Fit {
        let of_kind = |kind| outline.nodes.iter().filter(move |node| node.kind == kind);
        let names =
            of_kind(NodeKind::Interaction).flat_map(|node| node.alias.iter().chain(&node.label).chain([&node.id]));
        let operations: Vec<_> = names.map(Name::as_str).collect();
        let known: FxHashSet<_> = operations.iter().copied().collect();
        let parties =
            Outline { nodes: of_kind(NodeKind::Participant).cloned().collect(), flows: Vec::new(), ..outline.clone() };
        let mut fit = Fit { model, participants: Vec::new(), operations: Vec::new() };
        for (place, MessageStep { event, participant, .. }) in messages {
            for (name, place) in
                [(&event.participant, participant)].into_iter().chain(event.peer.as_ref().map(|peer| (peer, *place)))
            {
                if parties.participant(name).is_none() && fit.participants.len() < Fit::MOST {
                    let remedy = suggestion(name, parties.nodes.iter().map(|node| node.id.as_str()), "participants");
                    let message = format!("{} has no participant `{name}`", outline.file.display());
                    fit.participants.push(place.error(message).remedy(remedy));
                }
            }
            let operation = one_line(&event.operation);
            if !known.contains(operation.as_str()) && fit.operations.len() < Fit::MOST {
                let remedy = suggestion(&operation, operations.iter().copied(), "operations");
                let message = format!("{} has no operation `{operation}`", outline.file.display());
                fit.operations.push(place.error(message).remedy(remedy));
            }
        }
        fit
    }

    fn misses(&self) -> (usize, usize) {
        (self.participants.len(), self.operations.len())
    }
}
