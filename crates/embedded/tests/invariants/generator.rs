//! Seeded random processes, nested and with most kinds of element.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use runthrough_core::Dialect;

pub struct Generator {
    random: ChaCha8Rng,
    dialect: Dialect,
    ids: u32,
    declarations: String,
}

/// A scope's elements, and its associations, which come last.
#[derive(Default)]
struct Scope(String, String);

impl Generator {
    /// A process `p` that may call a process `q`.
    pub fn model(seed: u64, dialect: Dialect) -> String {
        let mut it =
            Generator { random: ChaCha8Rng::seed_from_u64(seed), dialect, ids: 0, declarations: String::new() };
        let (caller, callee) = (it.scope(3, "", true), it.scope(1, "", false));
        let namespace = match dialect {
            Dialect::Camunda7 => "http://camunda.org/schema/1.0/bpmn",
            Dialect::Flowable => "http://flowable.org/bpmn",
            Dialect::Camunda8 => "http://camunda.org/schema/zeebe/1.0",
        };
        format!(
            "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL' xmlns:x='{namespace}'>{}\
             <signal id='s' name='s'/><error id='e' errorCode='E'/><escalation id='up' escalationCode='UP'/>\
             <process id='p' isExecutable='true'>{caller}</process>\
             <process id='q' isExecutable='true'>{callee}</process></definitions>",
            it.declarations
        )
    }

    fn below(&mut self, bound: u32) -> u32 {
        self.random.random_range(0..bound)
    }

    fn id(&mut self) -> String {
        self.ids += 1;
        format!("n{}", self.ids)
    }

    fn node(&mut self, scope: &mut Scope, tag: &str, attributes: &str, content: &str) -> String {
        let id = self.id();
        let asynchronous = match self.below(12) {
            0 => "x:async='true'",
            1 if tag != "eventBasedGateway" => "x:asyncAfter='true' x:asyncLeave='true'",
            _ => "",
        };
        scope.0 += &format!("<{tag} id='{id}' {attributes} {asynchronous}>{content}</{tag}>\n");
        id
    }

    fn connect(&mut self, scope: &mut Scope, source: &str, target: &str, condition: Option<&str>) {
        let condition =
            condition.map(|it| format!("<conditionExpression>{}</conditionExpression>", self.expression(it)));
        let (id, condition) = (self.id(), condition.unwrap_or_default());
        scope.0 +=
            &format!("<sequenceFlow id='{id}' sourceRef='{source}' targetRef='{target}'>{condition}</sequenceFlow>\n");
    }

    fn expression(&self, text: &str) -> String {
        if self.dialect == Dialect::Camunda8 { format!("={text}") } else { format!("${{{text}}}") }
    }

    fn trigger(&mut self, catches_errors: bool) -> String {
        match self.below(if catches_errors { 5 } else { 4 }) {
            0 => "<timerEventDefinition><timeCycle>R2/PT1H</timeCycle></timerEventDefinition>".to_owned(),
            1 => "<signalEventDefinition signalRef='s'/>".to_owned(),
            2 => format!(
                "<conditionalEventDefinition><condition>{}</condition></conditionalEventDefinition>",
                self.expression("n > 2")
            ),
            3 => {
                let id = self.id();
                self.declarations += &format!("<message id='{id}' name='{id}'/>");
                format!("<messageEventDefinition messageRef='{id}'/>")
            }
            _ => "<errorEventDefinition/>".to_owned(),
        }
    }

    /// `start` is the start event's attributes and content, for an event sub-process.
    fn scope(&mut self, depth: u32, start: &str, may_call: bool) -> String {
        let mut scope = Scope::default();
        let first = self.id();
        scope.0 += &format!("<startEvent id='{first}' {}</startEvent>", if start.is_empty() { ">" } else { start });
        let last = self.chain(&mut scope, first, None, depth, may_call);
        self.end(&mut scope, &last);
        if depth > 0 && self.below(4) == 0 {
            let trigger = self.trigger(true);
            let interrupts = self.below(2) == 0 || trigger.contains("error");
            let content = self.scope(depth - 1, &format!("isInterrupting='{interrupts}'>{trigger}"), may_call);
            scope.0 += &format!("<subProcess id='{}' triggeredByEvent='true'>{content}</subProcess>", self.id());
        }
        scope.0 + &scope.1
    }

    fn end(&mut self, scope: &mut Scope, last: &str) {
        let definition = match self.below(12) {
            0 => "<terminateEventDefinition/>",
            1 => "<errorEventDefinition errorRef='e'/>",
            2 => "<escalationEventDefinition escalationRef='up'/>",
            3 => return,
            _ => "",
        };
        let end = self.node(scope, "endEvent", "", definition);
        self.connect(scope, last, &end, None);
    }

    fn chain(
        &mut self,
        scope: &mut Scope,
        mut last: String,
        mut condition: Option<&str>,
        depth: u32,
        may_call: bool,
    ) -> String {
        for _ in 0..=self.below(2) {
            let (entry, exit) = self.block(scope, depth, may_call);
            self.connect(scope, &last, &entry, condition.take());
            last = exit;
        }
        last
    }

    fn block(&mut self, scope: &mut Scope, depth: u32, may_call: bool) -> (String, String) {
        let single = |id: String| (id.clone(), id);
        match self.below(if depth == 0 { 7 } else { 11 }) {
            0..=3 => single(self.activity(scope, 0, may_call)),
            4 => {
                let trigger = self.trigger(false);
                single(self.node(scope, "intermediateCatchEvent", "", &trigger))
            }
            5 | 6 => {
                let results = [
                    "<signalEventDefinition signalRef='s'/>",
                    "<compensateEventDefinition/>",
                    "<escalationEventDefinition escalationRef='up'/>",
                ];
                let result = results[self.below(3) as usize];
                single(self.node(scope, "intermediateThrowEvent", "", result))
            }
            7 => single(self.activity(scope, depth, may_call)),
            kind => {
                let tag = ["exclusiveGateway", "parallelGateway", "inclusiveGateway"][kind as usize - 8];
                let (split, join) = (self.node(scope, tag, "", ""), self.node(scope, tag, "", ""));
                for condition in ["n > 0", "2 > n"] {
                    let last = self.chain(scope, split.clone(), (kind != 9).then_some(condition), depth - 1, may_call);
                    self.connect(scope, &last, &join, None);
                }
                let after = self.node(scope, "task", "", "");
                self.connect(scope, &join, &after, None);
                (split, after)
            }
        }
    }

    fn activity(&mut self, scope: &mut Scope, depth: u32, may_call: bool) -> String {
        let mut content = match self.below(6) {
            0 => format!(
                "<multiInstanceLoopCharacteristics isSequential='{}'><loopCardinality>{}</loopCardinality></multiInstanceLoopCharacteristics>",
                self.below(2) == 0,
                self.below(3)
            ),
            _ => String::new(),
        };
        let (tag, attributes) = match self.below(6) {
            _ if depth > 0 => ("subProcess", ""),
            0 if may_call => ("callActivity", "calledElement='q'"),
            1 | 2 if self.dialect != Dialect::Camunda8 => ("serviceTask", "x:class='Work'"),
            _ => ("userTask", ""),
        };
        if depth > 0 {
            content += &self.scope(depth - 1, "", may_call);
        }
        let id = self.node(scope, tag, attributes, &content);
        match self.below(6) {
            0 | 1 => {
                let escalates = tag != "serviceTask" && self.below(4) == 0;
                let trigger = if escalates { "<escalationEventDefinition/>".to_owned() } else { self.trigger(true) };
                let attributes = format!("attachedToRef='{id}' cancelActivity='{}'", self.below(2) == 0);
                let event = self.node(scope, "boundaryEvent", &attributes, &trigger);
                let last = self.chain(scope, event, None, 0, false);
                self.end(scope, &last);
            }
            2 => {
                let event =
                    self.node(scope, "boundaryEvent", &format!("attachedToRef='{id}'"), "<compensateEventDefinition/>");
                let handler = self.node(scope, "userTask", "isForCompensation='true'", "");
                scope.1 += &format!("<association sourceRef='{event}' targetRef='{handler}'/>");
            }
            _ => {}
        }
        id
    }
}
