//! What a script will ask of a live engine.

use runthrough_core::{Answer, Reply, Time};
use runthrough_live::Demands;
use runthrough_scenario::{Action, Check, Passage, Script, Sort, Step, Test};
use std::fmt::Display;

/// A comparison of two engines looks at more than the steps do.
pub fn of(script: &Script, is_compared: bool) -> Demands {
    let mut demands =
        Demands { ignores_candidates: !is_compared, sets_clock: script.clock != Time::START, ..Demands::default() };
    for turn in script.mocks.tasks.values().flatten() {
        if let Reply::Output(values) | Reply::Throw { with: values, .. } = &turn.reply {
            demands.uses_now |= values.iter().any(|(_, value)| spells(value, "$now"));
        }
    }
    note_steps(&script.steps, &mut demands);
    demands.ignores_candidates &= demands.actors.is_empty();
    demands
}

/// Whether a value or matcher has this operator at any depth.
fn spells(value: &impl Display, operator: &str) -> bool {
    value.to_string().contains(&format!("{{{operator}: "))
}

fn note_steps(steps: &[Step], demands: &mut Demands) {
    for step in steps {
        demands.actors.extend(step.actor.clone());
        demands.expects_refusal |= step.rejected.as_ref().is_some_and(|it| !matches!(it.status, Some(403 | 404)));
        demands.uses_now |= step.data.iter().any(|(_, value)| spells(value, "$now"));
        note_variables(&step.filter, demands);
        match &step.action {
            Action::Start { from, .. } => demands.entries.extend(from.iter().flat_map(|node| &node.ids)),
            Action::Work(node, answer) => {
                demands.answered.extend(&node.ids);
                demands.thrown.extend(
                    node.ids.iter().filter(|_| matches!(answer, Answer::Throw { .. } | Answer::Escalate { .. })),
                );
            }
            Action::At { node, skip: true } => demands.skipped.extend(&node.ids),
            Action::Event { .. } => demands.sends_events = true,
            Action::Wait(_) => demands.waits = true,
            Action::WaitFor(tests) => note_variables(tests, demands),
            Action::User(user) => demands.actors.push(user.clone()),
            Action::Expect(expectations) => expectations.iter().for_each(|it| note_check(&it.check, demands)),
            _ => {}
        }
        [&step.before[..], step.inner(), &step.after].into_iter().for_each(|steps| note_steps(steps, demands));
    }
}

fn note_variables(tests: &[Test], demands: &mut Demands) {
    for test in tests.iter().filter(|test| spells(&test.matcher, "$now")) {
        demands.uses_now = true;
        demands.expects_now |= test.matcher.value(Time::START).is_some();
    }
}

fn note_check(check: &Check, demands: &mut Demands) {
    let (sort, offers) = match check {
        Check::Offer(sort, test) => (*sort, std::slice::from_ref(test)),
        Check::Offers(sort, tests) => (*sort, &tests[..]),
        Check::Vars(tests) => return note_variables(tests, demands),
        Check::Called(call) => return demands.called.push((call.key.clone(), !call.vars.is_empty())),
        Check::Order(passage, nodes) => return passed(*passage, demands).extend(nodes.iter().flat_map(|it| &it.ids)),
        Check::Counts(passage, nodes) => {
            return passed(*passage, demands).extend(nodes.iter().flat_map(|it| &it.0.ids));
        }
        _ => return,
    };
    for offer in offers {
        note_variables(&offer.vars, demands);
        // A worker that is quicker than the step would take the job away.
        demands.answered.extend(offer.node.iter().filter(|_| sort == Sort::Job).flat_map(|node| &node.ids));
        demands.ignores_candidates &= offer.properties.iter().all(|test| !test.name.starts_with("candidate"));
        demands.expects_due_date |=
            offer.properties.iter().any(|test| test.name == "due" && !spells(&test.matcher, "$now"));
    }
}

fn passed(passage: Passage, demands: &mut Demands) -> &mut Vec<runthrough_core::NodeId> {
    if passage == Passage::Visited { &mut demands.visited } else { &mut demands.left }
}
