//! Draws a scenario's steps from what the embedded engine offers.

use crate::Draw;
use runthrough_core::{
    Answer, Catalog, Command, Delivery, Detail, Dice, Entry, InstanceId, Mocks, ModelId, Offer, OfferKind, Outcome,
    Period, Platform, Setup, Time, Users, Value, Vars, Verb,
};

const MOST_STEPS: usize = 10;
const ROOT: InstanceId = InstanceId(0);

/// Each step as the inside of a YAML map; `None` if the engine cannot run the model.
pub fn draw(models: &dyn Platform, dice: &mut Dice) -> Option<Vec<String>> {
    let (mocks, users) = (Mocks::default(), Users::default());
    let mut engine = models
        .open(Setup { clock: Time::START, mocks: &mocks, users: &users, stops: &[], detail: Detail::Path })
        .ok()?;
    let start = Verb::Start { model: ModelId(0), entry: Entry::Default, business_key: None };
    let (mut next, mut steps) =
        (with("start: main", start, ["a", "b", "n"].map(|name| variable(name, dice))), Vec::new());
    loop {
        let (text, command) = next;
        let is_refused = matches!(engine.apply(&command, &mut |_| {}).ok()?, Outcome::Refused(_));
        steps.push(if is_refused { format!("{text}, rejected: true") } else { text });
        if is_refused && steps.len() == 1 {
            // A few of these are enough.
            return dice.one_in(5).then_some(steps);
        }
        engine.apply(&Verb::Settle.into(), &mut |_| {}).ok()?;
        let (view, offers) = (engine.view(ROOT).ok()?, engine.offers(ROOT).ok()?);
        if !view.incidents.is_empty() {
            steps.push("expect: { incident: true }".to_owned());
        }
        if !view.incidents.is_empty() || offers.is_empty() && view.waiting.is_empty() || steps.len() == MOST_STEPS {
            return Some(steps);
        }
        // Real engines leave the order of a signal's receivers to their databases.
        let is_shared = |offer: &Offer| {
            matches!(offer.kind, OfferKind::Signal { .. })
                && offers.iter().any(|it| it.id != offer.id && it.kind == offer.kind)
        };
        let offers: Vec<_> = offers.iter().filter(|offer| !is_shared(offer)).cloned().collect();
        next = match dice.below(10) {
            _ if offers.is_empty() => set(dice),
            0 => set(dice),
            1 if offers.iter().any(|offer| matches!(offer.kind, OfferKind::Timer { .. })) => (
                "wait: 5h".to_owned(),
                Verb::AdvanceTo(engine.clock()?.now().plus(Period::millis(5 * 3_600_000))?).into(),
            ),
            _ => {
                let drawn = dice.pick(&offers);
                // A step names a node, and so takes the oldest of its offers.
                take(offers.iter().find(|offer| offer.node == drawn.node)?, models.catalog(), dice)?
            }
        };
    }
}

fn variable(name: &'static str, dice: &mut Dice) -> (&'static str, Value) {
    (name, if name == "n" { Value::Int(dice.below(3) as i32) } else { dice.one_in(2).into() })
}

fn any_variable(dice: &mut Dice) -> (&'static str, Value) {
    variable(dice.pick(&["a", "b", "n"]), dice)
}

fn with(text: &str, verb: Verb, data: impl IntoIterator<Item = (&'static str, Value)>) -> (String, Command) {
    let data: Vars = data.into_iter().collect();
    let text = if data.is_empty() { text.to_owned() } else { format!("{text}, with: {}", Value::map(data.clone())) };
    (text, Command::with(verb, data))
}

fn set(dice: &mut Dice) -> (String, Command) {
    let data: Vars = [any_variable(dice)].into_iter().collect();
    (format!("set: {}", Value::map(data.clone())), Command::with(Verb::Set(ROOT.scope()), data))
}

fn take(offer: &Offer, catalog: &Catalog, dice: &mut Dice) -> Option<(String, Command)> {
    let (id, answer) = (&catalog[offer.node].id, |answer| Verb::Answer(offer.id, answer));
    let data = dice.one_in(3).then(|| any_variable(dice));
    Some(match &offer.kind {
        OfferKind::Worker { .. } if dice.one_in(3) => {
            with(&format!("throw: {id}, code: e1"), answer(Answer::Throw { code: "e1".into(), reason: None }), None)
        }
        OfferKind::UserTask(_) | OfferKind::Worker { .. } | OfferKind::Receive => {
            with(&format!("complete: {id}"), answer(Answer::Complete), data)
        }
        OfferKind::Timer { .. } => with(&format!("timer: {id}"), answer(Answer::Complete), None),
        OfferKind::Message { name, .. } => with(&format!("message: {name}"), answer(Answer::Complete), data),
        OfferKind::Signal { name } => {
            with(&format!("signal: {name}"), Verb::Deliver(Delivery::Signal { name: name.clone() }), None)
        }
        _ => return None,
    })
}
