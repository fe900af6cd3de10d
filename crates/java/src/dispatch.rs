//! Finds what a call or a property means.

use crate::{Env, Raise, Res, Val};
use runthrough_core::Value;

/// Where in the source a call stands.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    /// The bare name that the method is called on, if it is one.
    pub receiver: Option<&'a str>,
    /// Whether anything reads the result.
    pub used: bool,
}

impl Env<'_> {
    pub fn call(&self, target: &Val, name: &str, args: &[Val], site: Site) -> Res<Val> {
        match (target, site.receiver) {
            (Val::Lent(lent), _) => {
                let args: Vec<Value> = args.iter().map(Val::freeze).collect();
                Ok(self.thaw(&self.invoke(*lent, name, &args)?))
            }
            (_, Some(receiver)) => self.call_out(&format!("{receiver}.{name}"), args, site.used),
            _ => Err(Raise::unsupported(name)),
        }
    }

    pub fn property(&self, target: &Val, name: &str, site: Site) -> Res<Val> {
        let (first, rest) = name.split_at_checked(1).unwrap_or((name, ""));
        self.call(target, &format!("get{}{rest}", first.to_uppercase()), &[], site)
    }
}

/// Whether `name.method(...)` may be a call of the application's code.
pub fn may_be_bean_call(name: &str, _method: &str) -> bool {
    !["execution", "task"].contains(&name)
}

impl Env<'_> {
    pub fn mocked_property(&self, bean: &str, name: &str) -> Res<Option<Val>> {
        self.mocked(&format!("{bean}.{name}"), &[], true)
    }

    pub fn call_static(&self, class: &str, name: &str, _args: &[Val], _used: bool) -> Res<Val> {
        Err(Raise::unsupported(format_args!("{class}.{name}")))
    }

    pub fn base64(&self, _val: &Val) -> Res<Val> {
        Err(Raise::unsupported("base64"))
    }
}
