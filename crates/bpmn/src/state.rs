//! A process instance's tree of tokens, and the variables in it.

use crate::model::Change;
use runthrough_core::{InstanceId, Name, Value, Vars, VisitId};
use runthrough_runtime::Table;
use smallvec::SmallVec;
use std::sync::Arc;

pub type TokenId = u32;

/// The token of the process itself, which outlives it and keeps its variables.
pub const ROOT: TokenId = 0;
const NONE: TokenId = u32::MAX;

#[derive(Debug, Clone, Default)]
pub struct State {
    pub(crate) tokens: Table<Token>,
    pub(crate) fleeting: Option<Box<Fleeting>>,
}

/// What lasts only as long as one transaction.
#[derive(Debug, Clone, Default)]
pub struct Fleeting {
    /// Values that last until the commit, by their scopes.
    pub transient: Vec<(TokenId, Name, Value)>,
    /// The changes that conditional events have not seen yet.
    pub changes: Vec<(TokenId, Name, Change)>,
}

#[derive(Debug, Clone)]
pub struct Token {
    pub node: u32,
    pub parent: TokenId,
    first_child: TokenId,
    /// The children form a ring, so that the first one's `previous` is the last.
    previous: TokenId,
    next: TokenId,
    pub phase: Phase,
    pub role: Role,
    /// At a parallel join: no more than this many siblings came before it, unless it is `u16::MAX`.
    pub ahead: u16,
    pub visit: Option<VisitId>,
    /// A loop's completed instances, an instance's position in its loop, the flow by which a token
    /// came to a join, the start event of an event sub-process, or the process's last end event.
    pub number: Option<u32>,
    /// The variables of the node, which end with it.
    pub own: Option<Arc<Vars>>,
    /// The variables of the branch, which go along with the token.
    pub carried: Option<Arc<Vars>>,
    pub waits: Serials,
    pub rare: Option<Arc<Rare>>,
}

/// The serials of a token's waits.
#[derive(Debug, Default)]
pub struct Serials(pub SmallVec<[u32; 4]>);

/// Each transaction copies the tokens that it touches, and `SmallVec` clones item by item.
impl Clone for Serials {
    fn clone(&self) -> Serials {
        match self.0[..] {
            [] => Serials::default(),
            [only] => Serials(SmallVec::from_buf_and_len([only, 0, 0, 0], 1)),
            _ => Serials(SmallVec::from_slice(&self.0)),
        }
    }
}

impl std::ops::Deref for Serials {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.0
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Phase {
    /// On its way to the node, or past it and waiting for a job.
    Moving,
    Starting,
    Active,
    /// Active, and listed by `waiting_at`.
    Waiting,
    Joining,
    Ending,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Plain,
    /// A multi-instance activity as a whole.
    Body,
    /// One of its instances.
    Item,
    /// A finished sub-process or loop, back for its compensation.
    Undoing,
}

/// What few tokens need.
#[derive(Debug, Clone, Default)]
pub struct Rare {
    /// What can be compensated in this scope, oldest first.
    pub finished: Vec<Finished>,
    pub callee: Option<InstanceId>,
    /// A user task's local variables, or a worker's inputs; on the root, a payload that waits for its start event.
    pub task_vars: Vars,
    /// On the root: the inner variables that the ended instance will show.
    pub lifted: Vars,
    /// How many instances a loop has.
    pub total: u32,
    /// What a loop's instances gave: their position, which gathering, and the entry.
    pub gathered: Vec<(u32, u32, Value)>,
}

/// An activity that has completed and can be undone.
#[derive(Debug, Clone, Hash)]
pub enum Finished {
    Activity { node: u32, handler: u32 },
    Scope { node: u32, is_body: bool, vars: Option<Arc<Vars>>, inner: Vec<Finished> },
}

impl Token {
    fn new(node: u32, parent: TokenId, role: Role) -> Token {
        Token {
            node,
            parent,
            first_child: NONE,
            previous: NONE,
            next: NONE,
            phase: Phase::Moving,
            role,
            ahead: 0,
            visit: None,
            number: None,
            own: None,
            carried: None,
            waits: Serials::default(),
            rare: None,
        }
    }

    pub fn has_children(&self) -> bool {
        self.first_child != NONE
    }

    pub fn rare_mut(&mut self) -> &mut Rare {
        Arc::make_mut(self.rare.get_or_insert_default())
    }

    #[inline]
    pub fn local(&self, name: &str) -> Option<&Value> {
        self.own.as_ref().and_then(|vars| vars.get(name)).or_else(|| self.carried.as_ref()?.get(name))
    }
}

impl State {
    pub(crate) fn plant(&mut self, process: u32) {
        self.tokens.insert(Token::new(process, NONE, Role::Plain));
    }

    /// A new last child of `parent`.
    pub(crate) fn spawn(&mut self, parent: TokenId, node: u32, role: Role) -> TokenId {
        let token = self.tokens.insert(Token::new(node, parent, role));
        self.link_last(token);
        token
    }

    /// Takes a token without children out of the tree.
    pub(crate) fn remove(&mut self, token: TokenId) -> Token {
        self.unlink(token);
        self.tokens.remove(token).expect("a token that was not removed")
    }

    /// Makes a token the first of its siblings.
    pub(crate) fn hoist(&mut self, token: TokenId) {
        self.sink(token);
        let parent = self.tokens[token].parent;
        self.tokens[parent].first_child = token;
    }

    /// Makes a token the last of its siblings.
    pub(crate) fn sink(&mut self, token: TokenId) {
        self.unlink(token);
        self.link_last(token);
    }

    fn link_last(&mut self, token: TokenId) {
        let parent = self.tokens[token].parent;
        let (previous, next) = match self.tokens[parent].first_child {
            NONE => {
                self.tokens[parent].first_child = token;
                (token, token)
            }
            first => (self.tokens[first].previous, first),
        };
        self.tokens[previous].next = token;
        self.tokens[next].previous = token;
        let token = &mut self.tokens[token];
        (token.previous, token.next) = (previous, next);
    }

    fn unlink(&mut self, token: TokenId) {
        let Token { parent, previous, next, .. } = self.tokens[token];
        self.tokens[previous].next = next;
        self.tokens[next].previous = previous;
        if self.tokens[parent].first_child == token {
            self.tokens[parent].first_child = if next == token { NONE } else { next };
        }
    }

    pub(crate) fn children(&self, parent: TokenId) -> impl Iterator<Item = TokenId> {
        let first = self.tokens[parent].first_child;
        let start = (first != NONE).then_some(first);
        std::iter::successors(start, move |child| Some(self.tokens[*child].next).filter(|next| *next != first))
    }

    pub(crate) fn is_only_child(&self, token: TokenId) -> bool {
        self.tokens[token].next == token
    }

    /// A token, then its parent, and so on up to the root.
    #[inline]
    pub(crate) fn lineage(&self, token: TokenId) -> impl Iterator<Item = (TokenId, &Token)> {
        let entry = |id: TokenId| Some((id, self.tokens.get(id)?));
        std::iter::successors(entry(token), move |(_, token)| entry(token.parent))
    }

    /// A token and all below it, each before its children. A loop may have very many instances,
    /// so they are left out unless `enters` holds for its node.
    pub(crate) fn subtree(&self, top: TokenId, enters: impl Fn(u32) -> bool) -> Vec<TokenId> {
        let mut tokens = vec![top];
        let mut position = 0;
        while let Some(&token) = tokens.get(position) {
            if self.tokens[token].role != Role::Body || enters(self.tokens[token].node) {
                tokens.extend(self.children(token));
            }
            position += 1;
        }
        tokens
    }

    pub(crate) fn fleeting_mut(&mut self) -> &mut Fleeting {
        self.fleeting.get_or_insert_default()
    }

    fn transient(&self, scope: TokenId) -> impl Iterator<Item = (&Name, &Value)> {
        let all = self.fleeting.iter().flat_map(|fleeting| &fleeting.transient);
        all.filter(move |(owner, ..)| *owner == scope).map(|(_, name, value)| (name, value))
    }

    pub(crate) fn local(&self, scope: TokenId, name: &str) -> Option<&Value> {
        let transient = self.transient(scope).find(|(known, _)| *known == name).map(|(_, value)| value);
        transient.or_else(|| self.tokens.get(scope)?.local(name))
    }

    #[inline]
    pub(crate) fn variable(&self, token: TokenId, name: &str) -> Option<&Value> {
        match self.fleeting {
            None => self.lineage(token).find_map(|(_, token)| token.local(name)),
            Some(_) => self.lineage(token).find_map(|(scope, _)| self.local(scope, name)),
        }
    }

    pub(crate) fn locals(&self, scope: TokenId) -> Vars {
        let mut vars = Vars::new();
        self.add_locals(scope, &mut vars);
        vars
    }

    fn add_locals(&self, scope: TokenId, vars: &mut Vars) {
        let token = &self.tokens[scope];
        for layer in [&token.carried, &token.own].into_iter().flatten() {
            if vars.is_empty() { vars.clone_from(layer) } else { vars.merge(layer) }
        }
        vars.extend(self.transient(scope).map(|(name, value)| (name.clone(), value.clone())));
    }

    /// All variables that this token sees.
    pub fn visible(&self, token: TokenId) -> Vars {
        let mut vars = Vars::new();
        let lineage: SmallVec<[TokenId; 8]> = self.lineage(token).map(|(scope, _)| scope).collect();
        lineage.into_iter().rev().for_each(|scope| self.add_locals(scope, &mut vars));
        vars
    }

    /// The same, with those that only the token's task or worker has.
    pub fn shown(&self, token: TokenId) -> Vars {
        let mut vars = self.visible(token);
        self.tokens[token].rare.iter().filter(|_| token != ROOT).for_each(|rare| vars.merge(&rare.task_vars));
        vars
    }

    pub fn has_scope(&self, scope: u32) -> bool {
        self.tokens.contains(scope)
    }

    pub fn commit(&mut self) {
        self.tokens.commit();
        self.fleeting = None;
    }

    pub fn roll_back(&mut self) {
        self.tokens.roll_back();
        self.fleeting = None;
    }
}
