//! Partial-order reduction against the full search, on seeded random processes.

use runthrough_core::{Dice, ModelId};
use runthrough_embedded::Embedded;
use runthrough_explore::{Exploration, Explorer, Settings};
use runthrough_scenario::Coverage;
use runthrough_source::SourceFile;
use std::collections::BTreeSet;
use std::time::Duration;

/// Nested blocks, some of whose gateways do not match, and whose branches share variables.
struct Generator {
    dice: Dice,
    xml: String,
    ids: u32,
}

impl Generator {
    fn below(&mut self, bound: u64) -> u64 {
        self.dice.roll() % bound
    }

    fn node(&mut self, tag: &str, attributes: &str, content: &str) -> String {
        self.ids += 1;
        self.xml += &format!("<{tag} id='n{}' {attributes}>{content}</{tag}>\n", self.ids);
        format!("n{}", self.ids)
    }

    fn flow(&mut self, from: &str, to: &str, condition: &str) {
        let condition = format!("<conditionExpression>${{{condition}}}</conditionExpression>")
            .replace("<conditionExpression>${}</conditionExpression>", "");
        self.node("sequenceFlow", &format!("sourceRef='{from}' targetRef='{to}'"), &condition);
    }

    fn block(&mut self, from: &str, condition: &str, depth: u32) -> String {
        let name = ["a", "b", "c"][self.below(3) as usize];
        let task = self.node("userTask", "", "");
        self.flow(from, &task, condition);
        match if depth == 0 { self.below(5) } else { self.below(14) } {
            0 => {
                let code = format!("x:expression='${{{}}}' x:resultVariable='{name}'", self.below(3));
                let setter = self.node("serviceTask", &code, "");
                self.flow(&task, &setter, "");
                setter
            }
            1 if self.below(3) == 0 => {
                let timer = "<timerEventDefinition><timeDuration>PT1H</timeDuration></timerEventDefinition>";
                let event = self.node("boundaryEvent", &format!("attachedToRef='{task}'"), timer);
                let definition =
                    ["", "<terminateEventDefinition/>", "<errorEventDefinition errorRef='e'/>"][self.below(3) as usize];
                let end = self.node("endEvent", "", definition);
                self.flow(&event, &end, "");
                task
            }
            2 if self.below(2) == 0 => {
                let (gateway, after) = (self.node("exclusiveGateway", "", ""), self.node("task", "", ""));
                self.flow(&task, &gateway, "");
                self.flow(&gateway, &task, &format!("again{}", self.ids));
                self.flow(&gateway, &after, "true");
                after
            }
            1..=4 => task,
            kind => {
                let tags = ["parallelGateway", "exclusiveGateway"];
                let split = usize::from(kind > 10);
                let join = if self.below(8) == 0 { 1 - split } else { split };
                let (fork, merge) = (self.node(tags[split], "", ""), self.node(tags[join], "", ""));
                self.flow(&task, &fork, "");
                let other = if self.below(2) == 0 { format!("{name} != 1") } else { format!("{name} == 0") };
                for condition in [format!("{name} == 1"), other] {
                    let last = self.block(&fork, if split == 1 { &condition } else { "" }, depth - 1);
                    self.flow(&last, &merge, "");
                }
                merge
            }
        }
    }
}

fn model(content: &str) -> SourceFile {
    let namespaces = "xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL' xmlns:x='http://camunda.org/schema/1.0/bpmn'";
    let process = format!("<process id='p' isExecutable='true' x:historyTimeToLive='1'>{content}</process>");
    SourceFile::new("p.bpmn", format!("<definitions {namespaces}><error id='e' errorCode='E'/>{process}</definitions>"))
}

fn random(seed: u64) -> SourceFile {
    let mut it = Generator { dice: Dice::new(seed), xml: String::new(), ids: 0 };
    let mut last = it.node("startEvent", "", "");
    for name in ["a", "b", "c"] {
        let setter = it.node("serviceTask", &format!("x:expression='${{0}}' x:resultVariable='{name}'"), "");
        it.flow(&last, &setter, "");
        last = setter;
    }
    let (last, end) = (it.block(&last, "", 2), it.node("endEvent", "", ""));
    it.flow(&last, &end, "");
    model(&it.xml)
}

fn explore(file: &SourceFile, reduces: bool) -> Exploration {
    let (platform, diagnostics) = Embedded::load(std::slice::from_ref(file), None, &|_, _| None);
    assert!(diagnostics.iter().all(|it| !it.is_error()), "{diagnostics:?}");
    let settings = Settings { reduces, time: Duration::from_secs(600), ..Settings::default() };
    Explorer::new(&platform, [file], &[]).explore(&[ModelId(0)], &Coverage::default(), &settings)
}

#[test]
fn reduction_finds_the_same_defects_and_flows_as_the_full_search() {
    let (mut defective, mut reduced) = (0, 0);
    let seeds = std::env::var("RUNTHROUGH_TEST_SEEDS").map_or(150, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let file = random(seed);
        let [short, full] = [true, false].map(|reduces| explore(&file, reduces));
        let defects = |it: &Exploration| {
            let certain = it.defects.iter().filter(|it| it.doubt.is_none());
            certain.map(|it| (it.kind, it.at.clone())).collect::<BTreeSet<_>>()
        };
        assert_eq!(defects(&short), defects(&full), "seed {seed}\n{}", file.text);
        assert_eq!(short.coverage.tallies(), full.coverage.tallies(), "seed {seed}\n{}", file.text);
        defective += u64::from(!defects(&full).is_empty());
        reduced += u64::from(short.searches[0].states < full.searches[0].states);
    }
    println!("{defective} of {seeds} have defects, and {reduced} are reduced");
    assert!(defective * 10 > seeds && reduced * 10 > seeds, "{defective} with defects, {reduced} reduced");
}

#[test]
fn seventeen_parallel_branches_take_a_state_each() {
    let mut it = Generator { dice: Dice::new(0), xml: String::new(), ids: 0 };
    let [start, fork, join, end] =
        ["startEvent", "parallelGateway", "parallelGateway", "endEvent"].map(|tag| it.node(tag, "", ""));
    for _ in 0..17 {
        let task = it.node("userTask", "", "");
        it.flow(&fork, &task, "");
        it.flow(&task, &join, "");
    }
    it.flow(&start, &fork, "");
    it.flow(&join, &end, "");
    let found = explore(&model(&it.xml), true);
    assert_eq!((found.searches[0].states, found.scenarios.len(), found.missed.len()), (19, 1, 0));
    assert!(found.searches[0].bounds.is_empty() && found.defects.is_empty());
}
