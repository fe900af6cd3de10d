//! Putting a model and its outline together, piece by piece.

use crate::message::Message;
use crate::model::{
    Block, BlockIx, Choreography, Guard, Kind, Link, LinkIx, MessageIx, Notation, ParticipantIx, Step, StepIx,
};
use indexmap::IndexSet;
use runthrough_core::limits::Limit;
use runthrough_core::{Direction, Flow, ModelKind, Name, Node, NodeKind, Outline, format_name, local_part};
use runthrough_source::{Diagnostic, SourceFile};
use rustc_hash::FxHashMap;

static STEPS: Limit = Limit::new("RUNTHROUGH_MAX_CHOREOGRAPHY_STEPS", 200_000);

pub struct Builder<'a> {
    pub file: &'a SourceFile,
    pub model: Choreography,
    pub outline: Outline,
    /// The block that new steps go into.
    pub block: BlockIx,
    participants: IndexSet<Name>,
    /// How often each id has been asked for.
    ids: FxHashMap<Name, u32>,
}

impl<'a> Builder<'a> {
    pub fn new(file: &'a SourceFile, notation: Notation, key: Name, label: Option<Name>, offset: usize) -> Builder<'a> {
        let outline = Outline {
            key,
            label,
            kind: ModelKind::Choreography,
            file: file.path.clone(),
            line: file.line(offset),
            nodes: Vec::new(),
            flows: Vec::new(),
            code: Vec::new(),
            vocabulary: Vec::new(),
        };
        let model = Choreography { notation, ..Choreography::default() };
        Builder { file, model, outline, block: 0, participants: IndexSet::new(), ids: FxHashMap::default() }
    }

    /// Participants of one name are one participant.
    pub fn participant(&mut self, name: Name, offset: usize) -> ParticipantIx {
        let (index, is_new) = self.participants.insert_full(name.clone());
        if is_new {
            self.model.participants.push(name.clone());
            let node = self.node(NodeKind::Participant, name.clone(), None, offset);
            self.outline.nodes[node as usize].id = name;
        }
        index
    }

    /// An id that is taken gets a number.
    pub fn node(&mut self, kind: NodeKind, id: Name, label: Option<Name>, offset: usize) -> u32 {
        let uses = *self.ids.entry(id.clone()).and_modify(|uses| *uses += 1).or_insert(1);
        let id = if uses > 1 { format_name!("{id}#{uses}") } else { id };
        let line = self.file.line(offset);
        self.outline.nodes.push(Node { id, alias: None, label, kind, parent: None, trigger: None, line });
        self.outline.nodes.len() as u32 - 1
    }

    pub fn flow(&mut self, id: Name, label: Option<Name>, (source, target): (u32, u32), line: u32) -> u32 {
        self.outline.flows.push(Flow { id, label, source, target, line });
        self.outline.flows.len() as u32 - 1
    }

    pub fn new_block(&mut self, name: Name) -> BlockIx {
        self.model.blocks.push(Block { name, ..Block::default() });
        self.model.blocks.len() - 1
    }

    /// Makes a new block the current one. Returns the block to go back to, and the new one's first step.
    pub fn open_block(&mut self) -> (BlockIx, StepIx) {
        let block = self.new_block(Name::default());
        let outer = std::mem::replace(&mut self.block, block);
        let (entry, first) = self.entry();
        self.model.blocks[block].entry = entry;
        (outer, first)
    }

    /// A way into the current block.
    pub fn entry(&mut self) -> (LinkIx, StepIx) {
        let step = self.step(Kind::Pass);
        (self.connect(None, step, Guard::Open), step)
    }

    pub fn step(&mut self, kind: Kind) -> StepIx {
        self.model.steps.push(Step { kind, block: self.block, node: None, inputs: Vec::new(), next: Vec::new() });
        self.model.steps.len() - 1
    }

    /// A new step after this one.
    pub fn then(&mut self, from: StepIx, kind: Kind) -> StepIx {
        let step = self.step(kind);
        self.link(from, step);
        step
    }

    pub fn link(&mut self, from: StepIx, to: StepIx) -> LinkIx {
        self.connect(Some(from), to, Guard::Open)
    }

    pub fn connect(&mut self, from: Option<StepIx>, to: StepIx, guard: Guard) -> LinkIx {
        let link = self.model.links.len();
        self.model.links.push(Link { from, to, flow: None, guard });
        self.model.steps[to].inputs.push(link);
        from.into_iter().for_each(|from| self.model.steps[from].next.push(link));
        link
    }

    pub fn message(&mut self, mut message: Message) -> MessageIx {
        message.signature.from = self.model.participants[message.from].clone();
        message.signature.to = self.model.participants[message.to].clone();
        self.model.messages.push(message);
        self.model.messages.len() - 1
    }

    /// Both ends of a message after this step.
    pub fn exchange(&mut self, from: StepIx, message: MessageIx) -> StepIx {
        let sent = self.then(from, Kind::Message(message, Direction::Send));
        self.then(sent, Kind::Message(message, Direction::Receive))
    }

    pub fn check_size(&self) -> Result<(), Diagnostic> {
        if self.model.steps.len() as u64 > STEPS.get() {
            let message = format!("the choreography has more than {} steps", STEPS.get());
            return Err(Diagnostic::error(&self.file.path, message).remedy(STEPS.how_to_raise()));
        }
        Ok(())
    }

    pub fn finish(mut self, root: BlockIx) -> Result<(Choreography, Outline), Diagnostic> {
        self.check_size()?;
        let mut classes = FxHashMap::default();
        for (index, message) in self.model.messages.iter_mut().enumerate() {
            // Ids are among the aliases, and tell apart what looks the same to the participants.
            let outside = crate::Signature { aliases: Vec::new(), ..message.signature.clone() };
            message.class = *classes.entry(outside).or_insert(index);
        }
        let signatures = self.model.messages.iter().map(|message| &message.signature);
        let names = signatures.flat_map(|it| it.message_type.iter().chain(&it.fault).chain(&it.aliases));
        let names: IndexSet<Name> = names.map(|name| local_part(name).into()).collect();
        self.outline.vocabulary = names.into_iter().collect();
        self.model.root = root;
        self.model.nodes = self.outline.nodes.len();
        Ok((self.model, self.outline))
    }
}
