//! What stands in for the code that models call. Plain data, so that a live engine can write it
//! into a model.

use crate::{Delay, Dice, Given, Matcher, Name, Period};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mocks {
    /// By the keys of [`Code::keys`](crate::Code::keys), or [`Mocks::ANY`].
    pub tasks: IndexMap<Name, Vec<Turn>, FxBuildHasher>,
    /// By `bean`, `bean.method`, `function` or `Class.method`.
    pub beans: IndexMap<Name, Vec<BeanTurn>, FxBuildHasher>,
}

impl Mocks {
    /// The key that stands for all code that the model does not contain.
    pub const ANY: &str = "*";
}

/// One answer of a mock. If any of a mock's turns has a `when`, the first that fits answers;
/// otherwise they answer in order, and the last one repeats.
#[derive(Debug, Clone, PartialEq)]
pub struct Turn {
    pub when: Vec<(Name, Matcher)>,
    pub after: Option<Period>,
    /// In a simulation, what `after` is drawn from.
    pub delay: Option<Delay>,
    pub reply: Reply,
}

/// An answer that is given at once, whatever the variables.
impl From<Reply> for Turn {
    fn from(reply: Reply) -> Turn {
        Turn { when: Vec::new(), after: None, delay: None, reply }
    }
}

impl Turn {
    pub fn is_generated(&self) -> bool {
        self.delay.is_some()
            || matches!(&self.reply, Reply::Output(values) | Reply::Throw { with: values, .. }
                if values.iter().any(|(_, value)| value.is_generated()))
    }

    /// The answer with a draw in the place of each generator.
    pub fn drawn(&self, seed: u64) -> Turn {
        let reply = match &self.reply {
            Reply::Output(values) => Reply::Output(Given::draw_all(values, seed, &mut None)),
            Reply::Throw { code, with } => {
                Reply::Throw { code: code.clone(), with: Given::draw_all(with, seed, &mut None) }
            }
            other => other.clone(),
        };
        let after = self.delay.as_ref().map(|delay| Period::millis(delay.millis(&mut Dice::new(seed))));
        Turn { after: after.or(self.after), ..reply.into() }
    }
}

/// What a mock or bean gave on one call.
#[derive(Debug, Clone, PartialEq)]
pub enum Answered {
    Mock(Turn),
    Bean(Given),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Reply {
    /// Sets these variables, if any, and goes on.
    Output(Vec<(Name, Given)>),
    /// Ends in a BPMN error.
    Throw {
        code: Name,
        with: Vec<(Name, Given)>,
    },
    /// Fails as an exception would.
    Fail(Name),
    Wait,
}

/// One result of a bean; chosen like a [`Turn`], with `args` in the place of `when`.
#[derive(Debug, Clone, PartialEq)]
pub struct BeanTurn {
    pub args: Option<Vec<Matcher>>,
    pub result: Given,
}
