//! Which mocks a script may need, from what the parser has seen of it.

use super::tree::{Function, Imports, Kind, Member, Node, is_capitalized};
use crate::groovy::gdk;
use runthrough_core::{Name, format_name};
use runthrough_java::class::{self, simple_name};
use runthrough_java::{accessor, may_be_bean_call};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Uses {
    locals: FxHashSet<Name>,
    /// Variables, with the class that `new` gave them.
    objects: FxHashMap<Name, Name>,
    /// A receiver, which is empty for a function; the member; and whether it is called.
    members: Vec<(Name, Name, bool)>,
}

impl Uses {
    pub fn declare(&mut self, name: &Name) {
        self.locals.insert(name.clone());
    }

    pub fn assign(&mut self, name: &str, value: &Node) {
        if let Kind::New(class, _) = &value.kind {
            self.objects.insert(name.into(), class.clone());
        }
    }

    pub fn function(&mut self, name: &Name) {
        self.members.push((Name::default(), name.clone(), true));
    }

    pub fn member(&mut self, member: &Member, called: bool) {
        let receiver = match &member.target.kind {
            Kind::New(class, _) => Some(class.clone()),
            Kind::Name(name) => Some(self.objects.get(name).unwrap_or(name).clone()),
            _ => member.target.path().filter(|path| is_capitalized(simple_name(path)) && path.matches('.').count() > 1),
        };
        self.members
            .extend(receiver.zip(member.name.as_text()).map(|(receiver, name)| (receiver, name.clone(), called)));
    }

    pub fn keys(&self, imports: &Imports, methods: &[(Name, Arc<Function>)]) -> Vec<Name> {
        let key = |(receiver, name, called): &(Name, Name, bool)| {
            if receiver.is_empty() {
                let own = self.locals.contains(name)
                    || methods.iter().any(|(method, _)| method == name)
                    || gdk::is_function(name);
                return match imports.owner(name) {
                    _ if own => None,
                    Some(owner) => (!class::is_known(owner)).then(|| format_name!("{}.{name}", simple_name(owner))),
                    None => Some(name.clone()),
                };
            }
            let class = imports.resolve(receiver);
            let simple = simple_name(&class);
            if is_capitalized(simple) && !self.locals.contains(receiver) {
                let member = if *called || is_capitalized(name) { name.clone() } else { accessor("get", name) };
                let outside = !class::is_known(&class) && !class.contains("Variables.")
                    || matches!(name.as_str(), "getenv" | "getProperty");
                return (outside && name != "class").then(|| format_name!("{simple}.{member}"));
            }
            let bean = *called
                && !self.locals.contains(receiver)
                && !matches!(receiver.as_str(), "it" | "this" | "out" | "binding");
            (bean && may_be_bean_call(receiver, name) && !runthrough_java::is_groovy_method(name))
                .then(|| format_name!("{receiver}.{name}"))
        };
        let mut seen = FxHashSet::default();
        self.members.iter().filter_map(key).filter(|key| seen.insert(key.clone())).collect()
    }
}
