//! What exploration and simulation rely on: offers, the clock, forks and the trace.

use crate::support::{FIRST, load, start};
use runthrough_core::{Answer, Dice, OfferKind, Outcome, Platform, Verb, What};
use std::collections::HashSet;

const MODEL: &str = "
actors: {clerk: {properties: {done: boolean}}, boss: ~}
actions:
  fill:
    if: !ref '!(current.actor.done)'
    actor: clerk
    response: {properties: {mail: !required {type: string, format: email}, n: !required {type: integer, minimum: 7}}}
    update: {set: current.actor.done, value: true}
states:
  initial:
    transitions:
      - {on: fill, goto: ~}
      - {on: send, by: [boss, 'service:cron'], goto: sent}
      - {after: 1h, goto: sent}
  sent:
    transitions:
      - {on: recall, by: boss, goto: initial}
      - {after: 1d, goto: (done)}";

#[test]
fn offers_name_who_may_do_what() {
    let platform = load(MODEL);
    let mut run = start(&platform);
    let offers = |run: &mut crate::support::Run| -> Vec<String> {
        let name = |kind| match kind {
            OfferKind::Action(action) => format!("{} {}", action.actor, action.name),
            OfferKind::Timer { due } => due.to_string(),
            other => panic!("{other:?}"),
        };
        run.engine.offers(FIRST).unwrap().into_iter().map(|offer| name(offer.kind)).collect()
    };
    assert_eq!(offers(&mut run), ["2030-01-07T10:00:00Z", "clerk fill", "boss send", "service:cron send"]);
    run.wait("30m");
    run.act("clerk", "fill", "{mail: a@example.com, n: 7}");
    assert_eq!(offers(&mut run), ["2030-01-07T10:00:00Z", "boss send", "service:cron send"]);
}

#[test]
fn on_the_clock_time_adds_up_and_timeouts_follow_each_other() {
    let platform = load(MODEL);
    let mut run = start(&platform);
    run.wait("30m");
    run.wait("1d 29m");
    assert_eq!(run.json("current.key"), r#""sent""#);
    run.wait("1m");
    assert_eq!(run.json("events[1:].timestamp"), r#"["2030-01-07T10:00:00.000Z","2030-01-08T10:00:00.000Z"]"#);
    assert_eq!(run.engine.clock().unwrap().next_due(), None);
}

#[test]
fn a_timeout_that_stays_in_its_state_fires_once() {
    let platform = load("states: {initial: {transitions: [{after: 1h, goto: ~, log: {title: reminder}}]}}");
    let mut run = start(&platform);
    run.wait("1w");
    assert_eq!(run.json("previous[*].title"), r#"["reminder"]"#);
}

#[test]
fn a_fork_is_independent_and_a_loop_returns_to_its_fingerprint() {
    let platform = load(MODEL);
    let mut run = start(&platform);
    let before = run.engine.forking().unwrap().fingerprint();
    let mut fork = run.engine.forking().unwrap().fork();
    fork.apply(&crate::support::action("boss", "send", "", None), &mut |_| {}).unwrap();
    assert_ne!(fork.forking().unwrap().fingerprint(), before);
    drop(fork);
    assert_eq!(run.json("length(events)"), "1");
    run.wait("2h");
    run.act("boss", "recall", "");
    assert_eq!(run.engine.forking().unwrap().fingerprint(), before);
}

#[test]
fn every_offer_can_be_taken_up_and_the_trace_agrees_with_the_offers() {
    let (platform, mut dice, mut taken) = (load(MODEL), Dice::new(3), HashSet::new());
    for _ in 0..40 {
        let mut run = start(&platform);
        let mut open = HashSet::new();
        loop {
            for what in run.trace.drain(..) {
                match what {
                    What::Opened(offer) => assert!(open.insert(offer.id)),
                    What::Closed(id) => assert!(open.remove(&id)),
                    What::Took(flow) => _ = taken.insert(flow),
                    _ => {}
                }
            }
            let offers = run.engine.offers(FIRST).unwrap();
            assert_eq!(offers.iter().map(|offer| offer.id).collect::<HashSet<_>>(), open);
            if offers.is_empty() {
                break;
            }
            let answer = Verb::Answer(offers[dice.below(offers.len())].id, Answer::Complete);
            assert_eq!(run.apply(answer.clone()), Ok(Outcome::Done(None)));
            assert!(run.apply(answer).is_err(), "an offer is answered once");
        }
        assert_eq!(run.json("[isRunning, events[1:].previous == events[:-1].hash]"), "[false,true]");
    }
    assert_eq!(taken.len(), platform.catalog().models[0].flows.len());
}
