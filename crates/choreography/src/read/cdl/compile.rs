//! From WS-CDL's tree of activities to steps and links.

use super::{Activity, ActivityKind, Definition, Package, Record, Text, Workunit};
use crate::model::{
    Call, Choreography, Decided, Guard, Handler, Kind, LinkIx, Notation, ParticipantIx, Raise, StepIx, VariableIx,
};
use crate::read::builder::Builder;
use crate::xpath::{Expression, Names};
use runthrough_core::{Name, NodeKind, Outline, format_name, local_part};
use runthrough_source::{Diagnostic, Severity, SourceFile};

pub(super) struct Compiler<'a> {
    pub builder: Builder<'a>,
    package: &'a Package,
    /// The definition being compiled.
    scope: usize,
    diagnostics: &'a mut Vec<Diagnostic>,
    /// Finalizers may be named before they are compiled, so their entries come first.
    finalizers: Vec<Vec<(LinkIx, StepIx)>>,
}

/// Where the next activity attaches: the last step, and the last node of the outline.
#[derive(Clone, Copy)]
pub(super) struct Tail {
    pub step: StepIx,
    pub node: u32,
}

pub fn compile(
    file: &SourceFile,
    package: &Package,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<(Choreography, Outline), Diagnostic> {
    let root = &package.definitions[package.root];
    let mut builder = Builder::new(file, Notation::Cdl, package.name.clone(), Some(root.name.clone()), package.offset);
    builder.model.variables.clone_from(&package.variables);
    builder.model.namespaces = package.namespaces.clone();
    package.participants.iter().for_each(|(name, offset)| _ = builder.participant(name.clone(), *offset));
    let mut compiler = Compiler { builder, package, scope: 0, diagnostics, finalizers: Vec::new() };
    for definition in &package.definitions {
        compiler.builder.block = compiler.builder.new_block(definition.name.clone());
        compiler.builder.model.blocks[compiler.builder.block].remembered = !definition.finalizers.is_empty();
        compiler.finalizers.push(definition.finalizers.iter().map(|_| compiler.builder.entry()).collect());
    }
    for (index, definition) in package.definitions.iter().enumerate() {
        (compiler.scope, compiler.builder.block) = (index, index);
        compiler.definition(definition)?;
    }
    compiler.builder.finish(package.root)
}

impl Names for Compiler<'_> {
    fn variable(&self, name: &str) -> Option<VariableIx> {
        self.package.variable(self.scope, name)
    }

    fn role(&self, name: &str) -> Option<Vec<ParticipantIx>> {
        let participant = || self.package.participants.iter().position(|(known, _)| local_part(known) == name);
        self.package.roles.get(name).cloned().or_else(|| Some(vec![participant()?]))
    }

    fn is_choreography(&self, name: &str) -> bool {
        self.package.definitions.iter().any(|definition| definition.name == name)
    }
}

impl Compiler<'_> {
    fn definition(&mut self, definition: &Definition) -> Result<(), Diagnostic> {
        let (entry, first) = self.builder.entry();
        let start =
            self.begin(first, NodeKind::StartEvent, format_name!("{} start", definition.name), definition.offset);
        self.sequence(&definition.body, start)?;
        let mut handlers = Vec::new();
        for handler in &definition.handlers {
            let (entry, first) = self.builder.entry();
            let start =
                self.begin(first, NodeKind::BoundaryEvent, format_name!("{} handler", definition.name), handler.offset);
            let guard = handler.guard.as_ref().map(|guard| self.expression(guard, start.node));
            let catches =
                guard.as_ref().map_or(Some(handler.exception.iter().cloned().collect()), Expression::exceptions);
            handlers.push(Handler {
                guard: guard.filter(|_| catches.is_none()),
                catches: catches.unwrap_or_default(),
                entry,
            });
            self.sequence(&handler.body, start)?;
        }
        // A handler for all exceptions takes only those that no other does.
        handlers.sort_by_key(|handler| handler.catches.is_empty() && handler.guard.is_none());
        for (index, (name, offset, body)) in definition.finalizers.iter().enumerate() {
            let first = self.finalizers[self.scope][index].1;
            let start =
                self.begin(first, NodeKind::StartEvent, format_name!("{} finalizer {name}", definition.name), *offset);
            self.sequence(body, start)?;
        }
        let complete = definition.complete.as_ref().map(|condition| self.expression(condition, start.node));
        let block = &mut self.builder.model.blocks[self.scope];
        (block.entry, block.handlers, block.complete) = (entry, handlers, complete);
        Ok(())
    }

    /// Gives a step a node that no flow leads to yet.
    pub fn begin(&mut self, step: StepIx, kind: NodeKind, id: Name, offset: usize) -> Tail {
        let node = self.builder.node(kind, id, None, offset);
        self.builder.model.steps[step].node = Some(node);
        Tail { step, node }
    }

    /// Links two steps, and their nodes.
    pub fn flow(&mut self, from: Tail, to: Tail) {
        let (source, target) =
            (&self.builder.outline.nodes[from.node as usize], &self.builder.outline.nodes[to.node as usize]);
        let (id, line) = (format_name!("{} > {}", source.id, target.id), target.line);
        let flow = self.builder.flow(id, None, (from.node, to.node), line);
        let link = self.builder.link(from.step, to.step);
        self.builder.model.links[link].flow = Some(flow);
    }

    pub fn gateway(&mut self, kind: Kind, id: &str, offset: usize) -> Tail {
        let step = self.builder.step(kind);
        self.begin(step, NodeKind::Gateway, id.into(), offset)
    }

    pub fn then(&mut self, tail: Tail, kind: Kind) -> Tail {
        Tail { step: self.builder.then(tail.step, kind), ..tail }
    }

    /// A way out of a choice.
    fn branch(&mut self, choice: Tail, guard: Guard) -> Tail {
        let step = self.builder.step(Kind::Pass);
        self.builder.connect(Some(choice.step), step, guard);
        Tail { step, ..choice }
    }

    pub fn expression(&mut self, text: &Text, node: u32) -> Expression {
        let expression = Expression::parse(&text.text, &text.namespaces, self, Some(node));
        if let Some(problem) = expression.problem() {
            let diagnostic =
                self.builder.file.error(text.offset, format!("this expression cannot be evaluated: {problem}"));
            self.diagnostics
                .push(diagnostic.remedy("mend it, or run with evaluate_state off").severity(Severity::Unsupported));
        }
        for block in
            self.builder.model.blocks.iter_mut().filter(|block| expression.uses.choreographies.contains(&block.name))
        {
            block.remembered = true;
        }
        expression
    }

    fn sequence(&mut self, activities: &[Activity], tail: Tail) -> Result<Tail, Diagnostic> {
        activities.iter().try_fold(tail, |tail, activity| self.activity(activity, tail))
    }

    fn activity(&mut self, activity: &Activity, tail: Tail) -> Result<Tail, Diagnostic> {
        let (offset, name) = (activity.offset, |default: &'static str| activity.name.as_deref().unwrap_or(default));
        Ok(match &activity.kind {
            ActivityKind::Sequence(activities) => self.sequence(activities, tail)?,
            ActivityKind::Parallel(branches) | ActivityKind::Choice(branches) if branches.is_empty() => tail,
            ActivityKind::Parallel(branches) => {
                let (fork, join) =
                    (self.gateway(Kind::Pass, name("parallel"), offset), self.gateway(Kind::Join, "join", offset));
                self.flow(tail, fork);
                for branch in branches {
                    let start = self.branch(fork, Guard::Open);
                    let end = self.activity(branch, start)?;
                    self.flow(end, join);
                }
                join
            }
            ActivityKind::Choice(branches) => self.choice(name("choice"), offset, branches, tail)?,
            ActivityKind::Workunit(unit) => self.workunit(name("workunit"), offset, unit, tail)?,
            ActivityKind::Interaction(interaction) => self.interaction(activity, interaction, tail),
            ActivityKind::Perform { definition, waits, bindings, instance } => {
                let call =
                    Kind::Call(Call { block: *definition, bindings: bindings.clone(), instance: instance.clone() });
                let step = self.builder.step(call);
                let id = format_name!("perform {}", self.package.definitions[*definition].name);
                let call = self.begin(step, NodeKind::Call, id, offset);
                // One that does not wait hangs off a fork; its choreography still waits for it at its end.
                let fork = self.then(tail, Kind::Pass);
                self.flow(fork, call);
                self.then(if *waits { call } else { fork }, Kind::Pass)
            }
            ActivityKind::Finalize { definition, finalizer, instance } => {
                let Definition { name, finalizers, .. } = &self.package.definitions[*definition];
                let index = finalizers
                    .iter()
                    .position(|(known, ..)| finalizer.as_ref().map_or(finalizers.len() == 1, |name| name == known));
                let index = index.ok_or_else(|| {
                    let known: Vec<_> = finalizers.iter().map(|(name, ..)| name.as_str()).collect();
                    let error = self.builder.file.error(offset, format!("this names none of the finalizers of {name}"));
                    error.remedy(if known.is_empty() {
                        "give it one".into()
                    } else {
                        format!("they are {}", known.join(", "))
                    })
                })?;
                let finalizer = self.finalizers[*definition][index].0;
                self.then(tail, Kind::Finalize { block: *definition, finalizer, instance: instance.clone() })
            }
            ActivityKind::Assign(players, records) => self.records(records.iter(), players, players, tail),
        })
    }

    fn choice(&mut self, name: &str, offset: usize, branches: &[Activity], tail: Tail) -> Result<Tail, Diagnostic> {
        let choice = self.gateway(Kind::Choice { decided: Decided::BySender }, name, offset);
        let merge = self.gateway(Kind::Pass, "merge", offset);
        self.flow(tail, choice);
        for branch in branches {
            let end = match &branch.kind {
                ActivityKind::Workunit(unit @ Workunit { guard: Some(_), .. })
                | ActivityKind::Workunit(unit @ Workunit { repeat: None, .. }) => {
                    self.guarded(branch.offset, unit, choice, None)?
                }
                _ => {
                    let start = self.branch(choice, Guard::Open);
                    self.activity(branch, start)?
                }
            };
            self.flow(end, merge);
        }
        let links = &self.builder.model.steps[choice.step].next;
        if links.iter().all(|link| matches!(self.builder.model.links[*link].guard, Guard::If(_))) {
            self.builder.connect(Some(choice.step), merge.step, Guard::Otherwise);
        }
        Ok(merge)
    }

    fn workunit(&mut self, name: &str, offset: usize, unit: &Workunit, tail: Tail) -> Result<Tail, Diagnostic> {
        if unit.guard.is_none() && !unit.is_optional && unit.repeat.is_none() {
            return self.sequence(&unit.body, tail);
        }
        let test = self.gateway(Kind::Choice { decided: Decided::BySender }, name, offset);
        self.flow(tail, test);
        let end = self.guarded(offset, unit, test, Some(test))?;
        Ok(self.skippable(offset, unit, test, end))
    }

    /// Adds the way past a workunit whose guard is false.
    fn skippable(&mut self, offset: usize, unit: &Workunit, test: Tail, end: Tail) -> Tail {
        let guard = &self.builder.model.links[self.builder.model.steps[test.step].next[0]].guard;
        if !(matches!(guard, Guard::If(_)) || unit.is_optional && matches!(guard, Guard::Open)) {
            return end;
        }
        // A loop that always goes back to its guard ends only there.
        if matches!(unit.repeat, Some(None)) {
            return self.branch(test, Guard::Open);
        }
        let merge = self.gateway(Kind::Pass, "merge", offset);
        self.flow(end, merge);
        self.flow(test, merge);
        merge
    }

    /// A workunit as a branch of `choice`. `again` is where it goes to repeat, unless `choice` has other branches.
    fn guarded(
        &mut self,
        offset: usize,
        unit: &Workunit,
        choice: Tail,
        again: Option<Tail>,
    ) -> Result<Tail, Diagnostic> {
        let guard = unit.guard.as_ref().map(|guard| Box::new(self.expression(guard, choice.node)));
        // A guard that counts time would never hold if it were tested only once.
        let waits = guard.as_ref().is_some_and(|guard| unit.blocks || guard.uses.duration);
        let link_guard = || guard.clone().map_or(Guard::Open, if waits { Guard::Eventually } else { Guard::If });
        let entered = self.branch(choice, link_guard());
        let start = guard.clone().filter(|_| waits).map_or(entered, |guard| self.then(entered, Kind::Wait(guard)));
        let end = self.sequence(&unit.body, start)?;
        let Some(repeat) = &unit.repeat else { return Ok(end) };
        if let (None, Some(again), false) = (repeat, again, waits) {
            self.flow(end, again);
            return Ok(end);
        }
        let test = self.gateway(Kind::Choice { decided: Decided::BySender }, "repeat", offset);
        self.flow(end, test);
        let condition =
            repeat.as_ref().map_or(Guard::Open, |repeat| Guard::If(self.expression(repeat, test.node).into()));
        let repeating = self.branch(test, condition);
        let done = self.branch(test, Guard::Open);
        match again {
            Some(again) => self.flow(repeating, again),
            None => {
                let retest = self.then(repeating, Kind::Choice { decided: Decided::Elsewhere });
                self.builder.connect(Some(retest.step), entered.step, link_guard());
                if !waits {
                    self.builder.link(retest.step, done.step);
                }
            }
        }
        Ok(done)
    }

    /// Records that these participants make; `witnesses` know when.
    pub fn records<'r>(
        &mut self,
        records: impl Iterator<Item = &'r Record>,
        players: &[ParticipantIx],
        witnesses: &[ParticipantIx],
        mut tail: Tail,
    ) -> Tail {
        for record in records {
            tail = self.assign(record, players, tail);
            if let Some(name) = &record.exception {
                let causes = players.iter().map(|player| (*player, name.clone())).collect();
                tail =
                    self.then(tail, Kind::Raise(Raise { name: name.clone(), causes, witnesses: witnesses.to_vec() }));
            }
        }
        tail
    }

    pub fn assign(&mut self, record: &Record, players: &[ParticipantIx], tail: Tail) -> Tail {
        let Some(target) = record.target else { return tail };
        let source = record.source.as_ref().map(|source| Box::new(self.expression(source, tail.node)));
        self.then(tail, Kind::Assign { at: players.to_vec(), target, source })
    }
}
