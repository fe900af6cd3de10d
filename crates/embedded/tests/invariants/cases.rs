//! Seeded random cases, and what holds for them beyond what holds for every model.

use crate::{ROOT, load, walk};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use runthrough_core::*;
use runthrough_embedded::Embedded;

pub fn models() -> Vec<(u64, Embedded)> {
    load("random.cmmn", &[Dialect::Flowable, Dialect::Camunda7], model)
}

struct Generator {
    random: ChaCha8Rng,
    is_flowable: bool,
    ids: u32,
}

fn model(seed: u64, dialect: Dialect) -> String {
    let is_flowable = dialect == Dialect::Flowable;
    let plan = Generator { random: ChaCha8Rng::seed_from_u64(seed), is_flowable, ids: 0 }.stage(2);
    let namespace = if is_flowable { "http://flowable.org/cmmn" } else { "http://camunda.org/schema/1.0/cmmn" };
    format!(
        "<definitions xmlns='http://www.omg.org/spec/CMMN/20151109/MODEL' xmlns:x='{namespace}'>\
         <case id='c'><casePlanModel id='plan'>{plan}</casePlanModel></case></definitions>"
    )
}

impl Generator {
    /// Gives `xml` once in so many times.
    fn seldom<'x>(&mut self, times: u32, xml: &'x str) -> &'x str {
        if self.random.random_range(0..times) == 0 { xml } else { "" }
    }

    /// A sentry waits only for earlier items, and only what waits for a user repeats, so each case comes to rest.
    fn stage(&mut self, depth: u32) -> String {
        let (mut items, mut rest, mut sources) = (String::new(), String::new(), Vec::new());
        for _ in 0..self.random.random_range(2..5) {
            self.ids += 1;
            let id = self.ids;
            let (tag, attributes, content) = self.definition(depth);
            let is_listener = tag.ends_with("Listener");
            let occurs = is_listener || tag == "milestone";
            let control = [
                if tag == "humanTask" { self.seldom(4, "<repetitionRule/>") } else { "" },
                self.seldom(4, "<requiredRule/>"),
                if occurs { "" } else { self.seldom(4, "<manualActivationRule/>") },
            ];
            items +=
                &format!("<planItem id='i{id}' definitionRef='d{id}'><itemControl>{}</itemControl>", control.concat());
            for (kind, odds) in [("entry", 0.5), ("exit", if occurs { 0.0 } else { 0.3 })] {
                let is_wanted = !is_listener && self.random.random_bool(odds);
                let Some((source, event)) = sources.choose(&mut self.random).filter(|_| is_wanted) else { continue };
                let condition = self.seldom(3, "<ifPart><condition>${n > 1}</condition></ifPart>");
                items += &format!("<{kind}Criterion sentryRef='{kind}{id}'/>");
                rest += &format!(
                    "<sentry id='{kind}{id}'><planItemOnPart sourceRef='i{source}'>\
                     <standardEvent>{event}</standardEvent></planItemOnPart>{condition}</sentry>"
                );
            }
            items += "</planItem>";
            rest += &format!("<{tag} id='d{id}' {attributes}>{content}</{tag}>");
            sources.push((id, if occurs { "occur" } else { "complete" }));
        }
        items + &rest
    }

    fn definition(&mut self, depth: u32) -> (&'static str, &'static str, String) {
        let listener = "<extensionElements><x:taskListener event='complete' class='Work'/></extensionElements>";
        match self.random.random_range(0..if self.is_flowable { 10 } else { 6 }) {
            0 if depth > 0 => ("stage", self.seldom(2, "autoComplete='true'"), self.stage(depth - 1)),
            1 => ("milestone", "", String::new()),
            2 => ("task", "", String::new()),
            6 => ("task", "x:type='java' x:class='Work'", String::new()),
            7 => ("task", "x:type='java' x:class='Work' x:async='true'", String::new()),
            8 => ("timerEventListener", "", "<timerExpression>PT1H</timerExpression>".into()),
            9 => ("userEventListener", "", String::new()),
            _ => ("humanTask", "", self.seldom(3, listener).into()),
        }
    }
}

#[test]
fn nothing_is_open_in_a_stage_or_case_that_has_ended() {
    let mut ended = 0;
    for (seed, models) in models() {
        walk(seed, &models, |engine, command| {
            let outcome = engine.apply(command, &mut |_| {})?;
            let Ok(view) = engine.view(ROOT) else { return Ok(outcome) };
            let is_active = |stage| view.states.contains(&(ROOT, stage, "active"));
            for (_, node) in &view.waiting {
                let stage = models.catalog()[*node].parent.map(|index| NodeId { index, ..*node });
                assert!(stage.is_some_and(is_active), "seed {seed}: {node:?} waits outside an active stage");
            }
            if view.instances[0].status != Status::Running {
                ended += 1;
                assert!(view.states.iter().all(|it| matches!(it.2, "completed" | "terminated")), "seed {seed}");
                assert_eq!((engine.offers(ROOT)?, engine.clock().unwrap().next_due()), (vec![], None), "seed {seed}");
            }
            Ok(outcome)
        });
    }
    assert!(ended > 50, "only {ended} steps met an ended case");
}
