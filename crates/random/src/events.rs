//! Draws a process's events.

use crate::Draw;
use crate::model::{Builder, Scope, Tail};

const ESCALATION: &str = "<escalationEventDefinition escalationRef='l1'/>";
const COMPENSATION: &str = "<compensateEventDefinition/>";

impl Builder<'_> {
    fn signal(&mut self) -> String {
        format!("<signalEventDefinition signalRef='{}'/>", self.dice.pick(&["s1", "s2"]))
    }

    /// Something that comes from outside. No two timers have the same length, and no two messages the same name.
    fn trigger(&mut self, allows_condition: bool) -> String {
        match self.dice.below(if allows_condition { 7 } else { 6 }) {
            0 | 1 => format!(
                "<timerEventDefinition><timeDuration>PT{}M</timeDuration></timerEventDefinition>",
                60 + 7 * self.serial
            ),
            2 | 3 => {
                let id = self.id("m");
                self.declarations += &format!("<message id='{id}' name='{id}'/>\n");
                format!("<messageEventDefinition messageRef='{id}'/>")
            }
            4 | 5 => self.signal(),
            _ => format!(
                "<conditionalEventDefinition><condition>{}</condition></conditionalEventDefinition>",
                self.condition()
            ),
        }
    }

    /// What a boundary event or an event sub-process waits for, and whether it interrupts.
    fn cause(&mut self, may_come_from_inside: bool) -> (String, bool) {
        match self.dice.below(if may_come_from_inside { 6 } else { 3 }) {
            3 | 4 => {
                (self.dice.pick(&["<errorEventDefinition/>", "<errorEventDefinition errorRef='e1'/>"]).to_owned(), true)
            }
            5 => (ESCALATION.to_owned(), self.dice.one_in(2)),
            _ => (self.trigger(true), self.dice.one_in(2)),
        }
    }

    pub fn catch(&mut self, scope: &mut Scope, tail: Tail) -> Tail {
        let (id, trigger) = (self.id("catch"), self.trigger(true));
        self.add(scope, tail, ("intermediateCatchEvent", &id), "", &trigger)
    }

    pub fn throw(&mut self, scope: &mut Scope, tail: Tail) -> Tail {
        let (id, signal) = (self.id("throw"), self.signal());
        let result = self.dice.pick(&[&signal, ESCALATION, COMPENSATION]);
        self.add(scope, tail, ("intermediateThrowEvent", &id), "", result)
    }

    /// One in `odds` ends in something special.
    pub fn end(&mut self, scope: &mut Scope, tail: Tail, odds: usize) -> Tail {
        let error = format!("<errorEventDefinition errorRef='{}'/>", self.dice.pick(&["e1", "e1", "e2"]));
        let result = if self.dice.one_in(odds) {
            self.dice.pick(&[&error, ESCALATION, "<terminateEventDefinition/>"])
        } else {
            ""
        };
        let id = self.id("end");
        self.add(scope, Some(tail?), ("endEvent", &id), "", result);
        None
    }

    pub fn race(&mut self, scope: &mut Scope, tail: Tail) -> Tail {
        let id = self.id("race");
        let tail = self.add(scope, tail, ("eventBasedGateway", &id), "", "");
        let branch = |_| {
            let (id, trigger) = (self.id("catch"), self.trigger(false));
            let tail = self.add(scope, tail.clone(), ("intermediateCatchEvent", &id), "", &trigger);
            self.branch(scope, tail)
        };
        let tails = (0..2).map(branch).collect();
        self.join(scope, tails, "exclusiveGateway")
    }

    /// Returns the tail of its path, if that is to join the activity's own.
    pub fn boundary(&mut self, scope: &mut Scope, host: &str) -> Tail {
        let id = self.id("boundary");
        if self.dice.one_in(6) {
            let handler = self.id("undo");
            self.add(scope, None, ("boundaryEvent", &id), &format!(" attachedToRef='{host}'"), COMPENSATION);
            let (tag, work) = self.dice.pick(&[("userTask", ""), ("serviceTask", " x:expression='${null}'")]);
            self.add(scope, None, (tag, &handler), &format!(" isForCompensation='true'{work}"), "");
            scope.associations +=
                &format!("<association associationDirection='One' sourceRef='{id}' targetRef='{handler}'/>\n");
            return None;
        }
        let (cause, interrupts) =
            self.cause(host.starts_with("sub") || host.starts_with("call") || host.starts_with("worker"));
        let tail = self.add(
            scope,
            None,
            ("boundaryEvent", &id),
            &format!(" attachedToRef='{host}' cancelActivity='{interrupts}'"),
            &cause,
        );
        let tail = self.branch(scope, tail);
        if self.dice.one_in(if interrupts { 2 } else { 5 }) { tail } else { self.end(scope, tail, 6) }
    }

    pub fn event_sub_process(&mut self, scope: &mut Scope) {
        let (id, (cause, interrupts)) = (self.id("events"), self.cause(true));
        let content = self.scope(Some((&format!(" isInterrupting='{interrupts}'"), &cause)));
        self.add(scope, None, ("subProcess", &id), " triggeredByEvent='true'", &content);
    }
}
