//! Finding the mock that stands for a piece of code, and its next answer.

use crate::{Context, Expr, Host, Step, Thrown};
use runthrough_core::{
    Answered, Call, Dice, Fault, FaultKind, Given, Mocks, Name, Reply, Turn, Value, Vars, What, lookup,
};
use std::borrow::Cow;

/// The keys of `mocks` that may stand for one piece of code.
#[derive(Debug, Clone, Default)]
pub struct Binding {
    /// The most specific first.
    pub keys: Vec<Name>,
    /// What the code is, if the model does not contain it; only then does `"*"` stand for it.
    pub foreign: Option<String>,
}

impl Binding {
    /// The fault of reaching this code without a mock.
    pub fn unmocked(&self, what: &str) -> Thrown {
        let remedy = format!("add a mock to the suite, such as  {}", self.example());
        Fault::new(FaultKind::Unmocked, format!("{what} is neither in the model nor mocked")).remedy(remedy).into()
    }

    /// The fault of calling a model that the suite does not have.
    pub fn missing(&self, what: &str) -> Thrown {
        let remedy = format!("add its file to `models`, or a mock to the suite, such as  {}", self.example());
        Fault::new(FaultKind::Unmocked, format!("{what} is not among the suite's models")).remedy(remedy).into()
    }

    fn example(&self) -> String {
        let key = self.keys.iter().find(|key| !key.contains('/')).or(self.keys.first()).map_or(Mocks::ANY, |key| key);
        format!("mocks: {{ {key:?}: skip }}")
    }
}

/// One answer of one mock.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct TurnId {
    mock: u32,
    turn: u32,
    /// Of its generators.
    seed: Option<u64>,
}

/// In the place of a mock's position: the turn is one of the probe's cues.
const CUED: u32 = u32::MAX;

impl<'h> Host<'h> {
    /// The position of the mock that stands for this code.
    #[inline]
    pub fn mock_of(&self, binding: &Binding) -> Option<usize> {
        let mocks = &self.setup.mocks.tasks;
        if mocks.is_empty() {
            return None;
        }
        let named = binding.keys.iter().find_map(|key| mocks.get_index_of(key));
        named.or_else(|| binding.foreign.as_ref().and_then(|_| mocks.get_index_of(Mocks::ANY)))
    }

    pub fn turn(&self, id: TurnId) -> Cow<'h, Turn> {
        if let Some(Answered::Mock(turn)) = (id.mock == CUED).then(|| self.cue(id.turn as usize)).flatten() {
            return Cow::Owned(turn);
        }
        let turn = &self.setup.mocks.tasks[id.mock as usize][id.turn as usize];
        id.seed.map_or(Cow::Borrowed(turn), |seed| Cow::Owned(turn.drawn(seed)))
    }

    fn cue(&self, position: usize) -> Option<Answered> {
        Some(self.ambient.probe.as_ref()?.cues.get(position)?.answer.clone())
    }

    /// Calls a mock on behalf of code that sees these variables.
    pub fn consult(&mut self, mock: usize, binding: &Binding, vars: Vars) -> Step<TurnId> {
        self.consult_with(mock, binding, vars, Vec::new())
    }

    fn consult_with(&mut self, mock: usize, binding: &Binding, vars: Vars, args: Vec<Value>) -> Step<TurnId> {
        let (key, turns) = self.setup.mocks.tasks.get_index(mock).expect("a position that `mock_of` gave");
        if let Some(cue) = self.ambient.probe.as_mut().and_then(|probe| probe.call(key, false)) {
            return Ok(TurnId { mock: CUED, turn: cue as u32, seed: None });
        }
        let now = self.ambient.now;
        let turn = if turns.iter().any(|turn| !turn.when.is_empty()) {
            let fits = |turn: &Turn| turn.when.iter().all(|(name, matcher)| matcher.matches(lookup(&vars, name), now));
            turns.iter().position(fits).ok_or_else(|| {
                let read = turns.iter().flat_map(|turn| &turn.when).map(|(name, _)| name);
                let seen: Vars =
                    read.map(|name| (name.clone(), lookup(&vars, name).cloned().unwrap_or_default())).collect();
                let message = format!("no answer of the mock `{key}` fits {}", Value::map(seen));
                Fault::new(FaultKind::Unmocked, message).remedy("add one that does, or a last one without `when`")
            })?
        } else {
            self.next_turn(mock, turns.len())
        };
        let aliases = binding.keys.iter().filter(|alias| *alias != key).cloned().collect();
        self.emit(What::Called(Box::new(Call { key: key.clone(), aliases, vars, args })));
        let Some(luck) = self.luck() else { return Ok(TurnId { mock: mock as u32, turn: turn as u32, seed: None }) };
        let seed = luck.seed_for("mock", binding.keys.first().unwrap_or(key));
        self.emit(What::Answered(Box::new(Answered::Mock(turns[turn].drawn(seed)))));
        Ok(TurnId { mock: mock as u32, turn: turn as u32, seed: Some(seed) })
    }

    /// The count stops at the last turn, so that it does not tell equal states apart.
    fn next_turn(&mut self, counter: usize, turns: usize) -> usize {
        if turns <= 1 {
            return 0;
        }
        let counters = &mut self.ambient.turns;
        counters.resize(counters.len().max(counter + 1), 0);
        let turn = counters[counter];
        counters[counter] = (turn + 1).min(turns as u32 - 1);
        turn as usize
    }

    /// Whether a bean, or for a call whose result is not used `"*"`, answers this key.
    pub(crate) fn has_bean(&self, key: &str, used: bool) -> bool {
        self.setup.mocks.beans.contains_key(key) || !used && self.setup.mocks.tasks.contains_key(Mocks::ANY)
    }

    /// Calls a bean that [`has_bean`](Self::has_bean) found.
    pub(crate) fn call_bean(&mut self, key: &str, args: &[Value], vars: Vars) -> Step<BeanReply<'h>> {
        let mocks = self.setup.mocks;
        let Some((index, key, turns)) = mocks.beans.get_full(key) else {
            let any = mocks.tasks.get_index_of(Mocks::ANY).expect("a key that `has_bean` accepted");
            let binding = Binding { keys: vec![key.into()], foreign: None };
            let turn = self.consult_with(any, &binding, vars, args.to_vec())?;
            return Ok(BeanReply::Mock(self.turn(turn)));
        };
        let cue = self.ambient.probe.as_mut().and_then(|probe| probe.call(key, true));
        if let Some(Answered::Bean(result)) = cue.and_then(|cue| self.cue(cue)) {
            return Ok(BeanReply::Result(Cow::Owned(result)));
        }
        let now = self.ambient.now;
        let turn = if turns.iter().any(|turn| turn.args.is_some()) {
            let fits = |matchers: &Vec<runthrough_core::Matcher>| {
                matchers.len() == args.len() && matchers.iter().zip(args).all(|(it, arg)| it.matches(Some(arg), now))
            };
            turns.iter().position(|turn| turn.args.as_ref().is_none_or(fits)).ok_or_else(|| {
                let message =
                    format!("no result of the bean `{key}` fits the arguments {}", Value::list(args.to_vec()));
                Fault::new(FaultKind::Unmocked, message).remedy("add one that does, or a last one without `args`")
            })?
        } else {
            self.next_turn(mocks.tasks.len() + index, turns.len())
        };
        self.emit(What::Called(Box::new(Call { key: key.clone(), aliases: Vec::new(), vars, args: args.to_vec() })));
        let Some(luck) = self.luck() else { return Ok(BeanReply::Result(Cow::Borrowed(&turns[turn].result))) };
        let result = turns[turn].result.drawn(&mut Dice::new(luck.seed_for("bean", key)));
        self.emit(What::Answered(Box::new(Answered::Bean(result.clone()))));
        Ok(BeanReply::Result(Cow::Owned(result)))
    }
}

#[derive(Debug, Clone)]
pub enum BeanReply<'a> {
    Result(Cow<'a, Given>),
    /// The answer of `"*"`.
    Mock(Cow<'a, Turn>),
}

impl BeanReply<'_> {
    pub fn give(self, context: &mut dyn Context) -> Step<Value> {
        match self {
            BeanReply::Result(given) => {
                given.resolve(context.now(), &mut |text| Expr::of_suite(text, context.dialect())?.evaluate(context))
            }
            BeanReply::Mock(turn) => {
                for (name, value) in act_out(&turn.reply, context)?.iter() {
                    context.store(name, value.clone())?;
                }
                Ok(Value::Null)
            }
        }
    }
}

/// The values that a mock gives, computed where its code would run.
pub fn resolve(entries: &[(Name, Given)], context: &mut dyn Context) -> Step<Vars> {
    Given::resolve_all(entries, context.now(), &mut |text| Expr::of_suite(text, context.dialect())?.evaluate(context))
}

/// Does as code that cannot wait would: returns the variables to set, or throws.
pub(crate) fn act_out(reply: &Reply, context: &mut dyn Context) -> Step<Vars> {
    match reply {
        Reply::Output(output) => resolve(output, context),
        Reply::Throw { code, with } => {
            for (name, value) in resolve(with, context)?.iter() {
                context.store(name, value.clone())?;
            }
            Err(Thrown::BpmnError { code: code.clone(), message: None })
        }
        Reply::Fail(reason) => crate::exception(reason.as_str()),
        Reply::Wait => Ok(Vars::new()),
    }
}
