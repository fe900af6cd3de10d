//! Draws a process from nested blocks, with early ends and boundary paths that break the nesting.
//!
//! Real engines order equal jobs as they like, so all that a model computes is counts, in any order alike.

use crate::Draw;
use runthrough_core::{Dialect, Dice};

pub struct Builder<'d> {
    pub dialect: Dialect,
    pub dice: &'d mut Dice,
    /// How many more blocks may be drawn.
    budget: usize,
    pub serial: usize,
    /// The messages, and the processes that are called.
    pub declarations: String,
}

/// The content of a process or sub-process.
#[derive(Default)]
pub struct Scope {
    pub elements: String,
    /// The schema wants these last.
    pub associations: String,
}

/// Where the next flow begins, and its condition; `None` behind an end event.
pub type Tail = Option<(String, Option<String>)>;

pub fn draw(dialect: Dialect, dice: &mut Dice) -> String {
    let budget = 2 + dice.below(8);
    let mut builder = Builder { dialect, dice, budget, serial: 0, declarations: String::new() };
    let content = builder.scope(None);
    let namespace =
        if dialect == Dialect::Flowable { "http://flowable.org/bpmn" } else { "http://camunda.org/schema/1.0/bpmn" };
    format!(
        "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL' xmlns:x='{namespace}' targetNamespace='random'>\n\
         <signal id='s1' name='s1'/><signal id='s2' name='s2'/><error id='e1' errorCode='e1'/><error id='e2' errorCode='e2'/>\
         <escalation id='l1' escalationCode='l1'/>\n\
         <process id='main' isExecutable='true'>\n{content}</process>\n{}</definitions>\n",
        builder.declarations
    )
}

/// An expression that counts how often it has run.
fn count(name: &str) -> String {
    format!("${{execution.setVariable(\"{name}\", execution.getVariable(\"{name}\") + 1)}}")
}

impl Builder<'_> {
    pub fn is_flowable(&self) -> bool {
        self.dialect == Dialect::Flowable
    }

    pub fn id(&mut self, stem: &str) -> String {
        self.serial += 1;
        format!("{stem}{}", self.serial)
    }

    pub fn condition(&mut self) -> String {
        self.dice.pick(&["${a}", "${!a}", "${b}", "${!b}", "${n gt 0}", "${n gt 1}", "${n == 1}"]).to_owned()
    }

    /// Adds a node behind `tail`, and returns the tail behind it.
    pub fn add(
        &mut self,
        scope: &mut Scope,
        tail: Tail,
        (tag, id): (&str, &str),
        attributes: &str,
        content: &str,
    ) -> Tail {
        scope.elements += &format!("<{tag} id='{id}'{attributes}>{content}</{tag}>\n");
        self.connect(scope, tail, id);
        Some((id.to_owned(), None))
    }

    fn connect(&mut self, scope: &mut Scope, tail: Tail, target: &str) {
        let Some((source, condition)) = tail else { return };
        let id = if condition.as_deref() == Some("") { format!("{source}-default") } else { self.id("f") };
        let condition =
            condition.filter(|it| !it.is_empty()).map(|it| format!("<conditionExpression>{it}</conditionExpression>"));
        let condition = condition.unwrap_or_default();
        scope.elements +=
            &format!("<sequenceFlow id='{id}' sourceRef='{source}' targetRef='{target}'>{condition}</sequenceFlow>\n");
    }

    /// `start` is the attributes and the definition of an event sub-process's start event.
    pub fn scope(&mut self, start: Option<(&str, &str)>) -> String {
        let (mut scope, id, (attributes, definition)) = (Scope::default(), self.id("start"), start.unwrap_or_default());
        let tail = self.add(&mut scope, None, ("startEvent", &id), attributes, definition);
        let (length, has_listener) = (1 + self.dice.below(3), start.is_none() && self.dice.one_in(5));
        let tail = self.sequence(&mut scope, tail, length);
        self.end(&mut scope, tail, 6);
        if has_listener {
            self.event_sub_process(&mut scope);
        }
        scope.elements + &scope.associations
    }

    pub fn sequence(&mut self, scope: &mut Scope, tail: Tail, length: usize) -> Tail {
        (0..length).try_fold(tail?, |tail, index| {
            if self.budget == 0 && index > 0 {
                return Some(tail);
            }
            self.block(scope, Some(tail))
        })
    }

    fn block(&mut self, scope: &mut Scope, tail: Tail) -> Tail {
        let kinds = if self.budget == 0 { 9 } else { 21 };
        self.budget = self.budget.saturating_sub(1);
        match self.dice.below(kinds) {
            0..=5 => self.task(scope, tail),
            6 | 7 => self.catch(scope, tail),
            8 => self.throw(scope, tail),
            9 | 10 => self.split(scope, tail, "exclusiveGateway"),
            11..=13 => self.split(scope, tail, "parallelGateway"),
            14 | 15 => self.split(scope, tail, "inclusiveGateway"),
            16 => self.race(scope, tail),
            17 => self.cycle(scope, tail),
            18 | 19 => {
                let (id, content) = (self.id("sub"), self.scope(None));
                self.activity(scope, tail, ("subProcess", &id), "", &content)
            }
            _ => {
                let (id, content) = (self.id("call"), self.scope(None));
                self.declarations += &format!("<process id='{id}-callee' isExecutable='true'>\n{content}</process>\n");
                self.activity(scope, tail, ("callActivity", &id), &format!(" calledElement='{id}-callee'"), "")
            }
        }
    }

    fn task(&mut self, scope: &mut Scope, tail: Tail) -> Tail {
        let (tag, stem) = match self.dice.below(12) {
            0..=6 => ("userTask", "user"),
            7 => ("receiveTask", "receive"),
            8 => ("serviceTask", "worker"),
            9 => ("serviceTask", "risky"),
            _ => ("serviceTask", "count"),
        };
        let id = self.id(stem);
        let attributes = match stem {
            "user" => self.dice.pick(&["", "", " x:assignee='u${n}'", " x:candidateGroups='g1,g2'"]).to_owned(),
            "worker" => {
                format!(" x:type='{}' x:topic='{id}'", if self.is_flowable() { "external-worker" } else { "external" })
            }
            "risky" => " x:expression='${n == 2 ? missing : 0}'".to_owned(),
            "count" => format!(" x:expression='{}'", count(&id)),
            _ => String::new(),
        };
        self.activity(scope, tail, (tag, &id), &attributes, "")
    }

    /// Adds what any activity may have: jobs, listeners, a loop and boundary events.
    fn activity(
        &mut self,
        scope: &mut Scope,
        tail: Tail,
        (tag, id): (&str, &str),
        attributes: &str,
        content: &str,
    ) -> Tail {
        let (mut attributes, mut extensions) = (attributes.to_owned(), String::new());
        let flags = if self.is_flowable() { ["async", "asyncLeave"] } else { ["asyncBefore", "asyncAfter"] };
        for (flag, event) in flags.into_iter().zip(["start", "end"]) {
            if self.dice.one_in(12) {
                attributes += &format!(" x:{flag}='true'");
            }
            if self.dice.one_in(8) {
                extensions +=
                    &format!("<x:executionListener event='{event}' expression='{}'/>", count(&format!("{id}_{event}")));
            }
        }
        if tag == "callActivity" {
            extensions.extend(["a", "b", "n"].map(|name| format!("<x:in source='{name}' target='{name}'/>")));
            extensions += self.dice.pick(&["", "<x:out source='n' target='n'/>"]);
        }
        let repetition = if self.dice.one_in(6) { self.repetition() } else { String::new() };
        let content = format!("<extensionElements>{extensions}</extensionElements>{repetition}{content}");
        let mut tails = vec![self.add(scope, tail, (tag, id), &attributes, &content)];
        while self.dice.one_in(if tag.ends_with("Task") { 5 } else { 2 }) {
            tails.push(self.boundary(scope, id));
        }
        self.join(scope, tails, "exclusiveGateway")
    }

    fn repetition(&mut self) -> String {
        let (is_sequential, times) = (self.dice.one_in(2), self.dice.pick(&["2", "2", "3", "${n}"]));
        let enough =
            self.dice.pick(&["", "", "<completionCondition>${nrOfCompletedInstances ge 2 or b}</completionCondition>"]);
        format!(
            "<multiInstanceLoopCharacteristics isSequential='{is_sequential}'>\
             <loopCardinality>{times}</loopCardinality>{enough}</multiInstanceLoopCharacteristics>"
        )
    }

    fn split(&mut self, scope: &mut Scope, tail: Tail, tag: &str) -> Tail {
        let (id, is_conditional) = (self.id(&tag[..3]), tag != "parallelGateway");
        let has_default = is_conditional && !self.dice.one_in(5);
        let default = if has_default { format!(" default='{id}-default'") } else { String::new() };
        self.add(scope, tail, (tag, &id), &default, "");
        let count = self.dice.pick(&[2, 2, 3]);
        let branch = |number| {
            let condition =
                if has_default && number == 0 { Some(String::new()) } else { is_conditional.then(|| self.condition()) };
            self.branch(scope, Some((id.clone(), condition)))
        };
        let tails = (0..count).map(branch).collect();
        // Now and then the join does not fit the split.
        let join = if self.dice.one_in(8) { self.dice.pick(&["exclusiveGateway", "inclusiveGateway"]) } else { tag };
        self.join(scope, tails, join)
    }

    pub fn branch(&mut self, scope: &mut Scope, tail: Tail) -> Tail {
        let length = self.dice.pick(&[0, 1, 1, 1, 1, 2]);
        let tail = self.sequence(scope, tail, length);
        if self.dice.one_in(7) { self.end(scope, tail, 2) } else { tail }
    }

    pub fn join(&mut self, scope: &mut Scope, mut tails: Vec<Tail>, tag: &str) -> Tail {
        tails.retain(Option::is_some);
        if tails.len() < 2 {
            return tails.pop().flatten();
        }
        let id = self.id("join");
        tails.into_iter().for_each(|tail| self.connect(scope, tail, &id));
        self.add(scope, None, (tag, &id), "", "")
    }

    /// A loop that is left after its second round.
    fn cycle(&mut self, scope: &mut Scope, tail: Tail) -> Tail {
        let (head, counter, exit) = (self.id("loop"), self.id("round"), self.id("again"));
        let tail = self.add(scope, tail, ("exclusiveGateway", &head), "", "");
        let tail =
            self.add(scope, tail, ("serviceTask", &counter), &format!(" x:expression='{}'", count(&counter)), "");
        let tail = Some(self.sequence(scope, tail, 1)?);
        self.add(scope, tail, ("exclusiveGateway", &exit), &format!(" default='{exit}-default'"), "");
        self.connect(scope, Some((exit.clone(), Some(format!("${{{counter} lt 2}}")))), &head);
        Some((exit, Some(String::new())))
    }
}
