//! The steps of tasks, sub-choreographies and calls, with their loops and boundary events, and of catch events.

use super::{Casting, Read, Reader, title};
use crate::model::{Call, Decided, Delay, Kind, StepIx};
use crate::read::error;
use runthrough_source::xmi;
use runthrough_source::xml::{self, Node};

impl<'a> Reader<'a, '_> {
    pub(super) fn task(&mut self, task: Node<'a, 'a>, from: StepIx) -> Read<StepIx> {
        Ok(self.messages(task)?.into_iter().fold(from, |step, message| self.builder.exchange(step, message)))
    }

    /// Builds a block of its own around what `fill` puts after its first step, and calls it after `from`.
    pub(super) fn nested(&mut self, from: StepIx, fill: impl FnOnce(&mut Self, StepIx) -> Read<()>) -> Read<StepIx> {
        let (outer, first) = self.builder.open_block();
        fill(self, first)?;
        let block = std::mem::replace(&mut self.builder.block, outer);
        Ok(self.builder.then(from, Kind::Call(Call { block, ..Call::default() })))
    }

    /// Returns the last step of the activity, and that of each of its boundary events.
    pub(super) fn activity(
        &mut self,
        node: Node<'a, 'a>,
        boundary: &[Node<'a, 'a>],
        from: StepIx,
    ) -> Read<(StepIx, Vec<StepIx>)> {
        if boundary.is_empty() {
            return Ok((self.repeated(node, from)?, Vec::new()));
        }
        let call = self.nested(from, |this, fork| {
            let start = this.builder.then(fork, Kind::Pass);
            let end = this.repeated(node, start)?;
            this.builder.then(end, Kind::Leave(0));
            for (index, event) in boundary.iter().enumerate() {
                if xmi::flag(this.file, *event, "cancelActivity")? == Some(false) {
                    let message =
                        format!("the boundary event `{}` does not interrupt, which is not supported", title(*event));
                    return Err(error(this.file, *event, message).remedy("model it as a parallel branch"));
                }
                let trigger = this.trigger(*event, fork);
                this.builder.then(trigger, Kind::Leave(index + 1));
            }
            Ok(())
        })?;
        let end = self.builder.then(call, Kind::Pass);
        Ok((end, boundary.iter().map(|_| self.builder.then(call, Kind::Pass)).collect()))
    }

    /// Whether the activity may run several times at once (`Some(true)`), several times in turn, or once (`None`).
    fn repeats(&self, node: Node<'a, 'a>) -> Read<Option<bool>> {
        let is_many = |participant: &Node<'_, '_>| {
            let multiplicity = xml::child(*participant, "participantMultiplicity");
            multiplicity.is_some_and(|multiplicity| !matches!(xmi::attribute(multiplicity, "maximum"), Some("0" | "1")))
        };
        match xmi::attribute(node, "loopType").unwrap_or("None") {
            "Standard" | "MultiInstanceSequential" => Ok(Some(false)),
            "MultiInstanceParallel" => Ok(Some(true)),
            // A task with one of several like participants may happen once for each.
            "None" if node.tag_name().name() == "choreographyTask" => {
                Ok(self.listed(node, "participantRef", &["participant"])?.iter().any(is_many).then_some(true))
            }
            "None" => Ok(None),
            other => Err(self
                .file
                .error(xmi::start_of(node, "loopType"), format!("`{other}` is not a loop type"))
                .remedy("write None, Standard, MultiInstanceSequential or MultiInstanceParallel")),
        }
    }

    /// A loop runs once or more; its data, which no monitor sees, says how often.
    fn repeated(&mut self, node: Node<'a, 'a>, from: StepIx) -> Read<StepIx> {
        let again = |this: &mut Self, end, start| {
            let choice = this.builder.then(end, Kind::Choice { decided: Decided::Elsewhere });
            this.builder.link(choice, start);
            this.builder.then(choice, Kind::Pass)
        };
        match self.repeats(node)? {
            None => self.once(node, from),
            Some(false) => {
                let start = self.builder.then(from, Kind::Pass);
                let end = self.once(node, start)?;
                Ok(again(self, end, start))
            }
            Some(true) => self.nested(from, |this, fork| {
                this.nested(fork, |this, first| this.once(node, first).map(drop))?;
                again(this, fork, fork);
                Ok(())
            }),
        }
    }

    fn once(&mut self, node: Node<'a, 'a>, from: StepIx) -> Read<StepIx> {
        match (node.tag_name().name(), xmi::attribute(node, "calledChoreographyRef")) {
            ("choreographyTask", _) => self.task(node, from),
            ("subChoreography", _) => self.nested(from, |this, first| this.contents(node, first)),
            (_, Some(called)) => {
                let called = self.resolve(node, called, &["choreography", "globalChoreographyTask"])?;
                let mut casting = Casting::new();
                for association in xml::children(node, "participantAssociation") {
                    // The schema has child elements here, and editors write attributes.
                    let side = |name| match xml::child(association, name) {
                        Some(child) => self.resolve(child, &xml::text(child), &["participant"]),
                        None => self.referred(association, name, &["participant"]),
                    };
                    let (inner, outer) = (side("innerParticipantRef")?, side("outerParticipantRef")?);
                    casting.insert(xmi::required(self.file, inner, "id")?, self.cast(outer));
                }
                let block = self.block_of(called, casting);
                Ok(self.builder.then(from, Kind::Call(Call { block, ..Call::default() })))
            }
            (_, None) => {
                let message = format!("the call `{}` names no choreography, so it exchanges no messages", title(node));
                self.warn(node, message, "link it to a choreography of this file");
                Ok(self.builder.then(from, Kind::Unseen))
            }
        }
    }

    /// What an event waits for. Of all triggers, monitors see only the clock.
    pub(super) fn trigger(&mut self, event: Node<'a, 'a>, from: StepIx) -> StepIx {
        let timer = xml::child(event, "timerEventDefinition");
        let time = timer.and_then(|timer| xml::elements(timer).find(|time| time.tag_name().name().starts_with("time")));
        let text = time.map(xml::text).unwrap_or_default();
        let delay = text.trim().split('/').next_back().and_then(Delay::parse);
        if timer.is_some() && delay.is_none() {
            let message =
                format!("the timer `{}` has no ISO 8601 duration or date, so it may fire at any time", title(event));
            self.warn(event, message, "give it one, such as PT5M");
        }
        self.builder.then(from, delay.map_or(Kind::Unseen, Kind::Timer))
    }
}
