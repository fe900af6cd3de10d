//! Offers, forks and fingerprints, on which exploration and simulation stand.

use crate::support::*;
use runthrough_core::*;
use std::collections::HashSet;

/// Takes up every offer and timer in every state. Returns the status of each state in which nothing can happen.
fn explore(engine: &mut dyn Engine, seen: &mut HashSet<u128>, covered: &mut HashSet<FlowId>) -> Vec<Status> {
    if !seen.insert(engine.forking().unwrap().fingerprint()) {
        return Vec::new();
    }
    let answers = engine.offers(ROOT).unwrap().into_iter().map(|offer| Verb::Answer(offer.id, Answer::Complete));
    let verbs: Vec<_> = answers.chain(engine.clock().unwrap().next_due().map(Verb::AdvanceTo)).collect();
    if verbs.is_empty() {
        return vec![engine.view(ROOT).unwrap().instances[0].status];
    }
    let mut ends = Vec::new();
    for verb in verbs {
        let mut fork = engine.forking().unwrap().fork();
        let mut note = |event: Event| covered.extend(if let What::Took(flow) = event.what { Some(flow) } else { None });
        assert!(matches!(fork.apply(&verb.into(), &mut note), Ok(Outcome::Done(_))));
        ends.extend(explore(&mut *fork, seen, covered));
    }
    ends
}

#[test]
fn offers_lead_through_every_flow_and_a_loop_comes_back_to_a_known_state() {
    let tasks = [task("ask", "AB"), task("again", "BA"), task("done", "BA")].concat();
    let platform = load(&bpmn(&[&tasks, r#"<exclusiveGateway id="x"/>"#], "s ask x again ask, x done e"));
    let (mut seen, mut covered) = Default::default();
    assert_eq!(explore(&mut *Talk::new(&platform).engine, &mut seen, &mut covered), [Status::Ended(None)]);
    assert_eq!(covered.len(), 6);
    assert!(seen.len() < 12, "{}", seen.len());
}

#[test]
fn a_choice_without_an_owner_can_get_stuck() {
    let platform =
        load(&bpmn(&[&task("a", "AB"), &task("b", "BA"), r#"<exclusiveGateway id="x"/>"#], "s x a e, x b e"));
    let ends = explore(&mut *Talk::new(&platform).engine, &mut HashSet::new(), &mut HashSet::new());
    assert!(ends.contains(&Status::Running) && ends.contains(&Status::Ended(None)), "{ends:?}");
}

#[test]
fn a_fingerprint_counts_time_from_now() {
    let platform = load(&cdl(&interaction(
        "ask",
        "AB",
        r#"<exchange/><exchange action="respond"/><timeout time-to-complete="PT5M"/>"#,
    )));
    let after = |events| Talk::new(&platform).plays(events).engine.forking().unwrap().fingerprint();
    assert_eq!(after("A!ask; +PT1M"), after("+PT1H; A!ask; +PT1M"));
    assert_ne!(after("A!ask; +PT1M"), after("A!ask; +PT2M"));
}

#[test]
fn a_full_trace_opens_and_closes_each_offer() {
    let platform = load(&bpmn(&[&task("a", "AB")], "s a e"));
    let (mut engine, mut open, mut taken) = (platform.open(setup(Detail::Full)).unwrap(), Vec::<Offer>::new(), 0);
    let mut verb = Some(Verb::Start { model: ModelId(0), entry: Entry::Default, business_key: None });
    while let Some(next) = verb {
        let mut follow = |event: Event| match event.what {
            What::Opened(offer) => open.push(*offer),
            What::Closed(id) => open.retain(|offer| offer.id != id),
            _ => {}
        };
        engine.apply(&next.into(), &mut follow).unwrap();
        assert_eq!(open, engine.offers(ROOT).unwrap());
        verb = open.first().map(|offer| Verb::Answer(offer.id, Answer::Complete));
        taken += 1;
    }
    assert_eq!(taken, 3);
}
