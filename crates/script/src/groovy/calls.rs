//! Calls of methods and functions.

use super::closure::DELEGATE;
use super::scope::Scope;
use super::syntax::tree::{Kind, Member, Navigation, Node};
use super::{Interpreter, Step, gdk};
use runthrough_core::Name;
use runthrough_java::{Raise, Res, Site, Val};

impl Interpreter<'_, '_> {
    #[inline(never)]
    pub(super) fn method(&self, member: &Member, args: &[Node], scope: &mut Scope, used: bool) -> Step {
        let receiver = member.target.as_name();
        let target = self.receiver(&member.target, scope)?;
        if let (Ok(Val::Null), Navigation::Safe | Navigation::Each) = (&target, member.navigation) {
            return Ok(Val::Null);
        }
        let last_is_cast = matches!(args.last().map(|arg| &arg.kind), Some(Kind::Cast { class, .. }) if class != "int" && class != "Integer");
        let (mut name, mut args) = (self.value(&member.name, scope)?.text(), self.values(args, scope)?);
        // A cast also selects an overload; scripts rely on that for these two.
        match (&target, name.as_str(), &mut args[..]) {
            (Ok(Val::List(_)), "remove", [_]) if last_is_cast => name = "removeElement".into(),
            (Ok(Val::Spin(_)), "prop", [_, null @ Val::Null]) if last_is_cast => *null = Val::Spin(Val::Null.into()),
            _ => {}
        }
        let call = |target: &Val| gdk::call(target, &name, &args, Site { receiver, used }, self.env);
        Ok(match target {
            Ok(_) if receiver == Some("this") && self.defines(&name) => {
                self.function(&name, &args, &Scope::default(), used)?
            }
            Ok(target) if member.navigation == Navigation::Each => gdk::spread(&target, self.env, call)?,
            Ok(target) => call(&target)?,
            Err(bean) => self.env.call_out(&format!("{bean}.{name}"), &args, used)?,
        })
    }

    fn defines(&self, method: &str) -> bool {
        self.run.program.methods.iter().any(|(name, _)| name == method)
    }

    /// A call without a receiver.
    #[inline(never)]
    pub(super) fn function(&self, name: &str, args: &[Val], scope: &Scope, used: bool) -> Res<Val> {
        let (env, program) = (self.env, &self.run.program);
        if let Some(local) = scope.get(name) {
            return gdk::call(&local, "call", args, Site { receiver: None, used }, env);
        }
        let mut overloads = program.methods.iter().filter(|(own, _)| own == name).map(|(_, method)| method);
        if let Some(method) = overloads.clone().find(|method| self.accepts(method, args)).or_else(|| overloads.next()) {
            return self.invoke(method, Scope::default(), args, used);
        }
        if let Some(owner) = program.imports.statics.iter().find(|(_, member)| member == name).map(|(class, _)| class) {
            return gdk::call_static(owner, name, args, used, env);
        }
        match gdk::function(name, args, env) {
            Err(Raise::NoMethod) => {}
            result => return result,
        }
        if let Some(function @ Val::Function(_)) = self.run.global(name, env)? {
            return env.apply(&function, args);
        }
        match (scope.get(DELEGATE), program.imports.owner(name)) {
            (Some(delegate), _) => gdk::call(&delegate, name, args, Site { receiver: None, used }, env),
            (_, Some(owner)) => gdk::call_static(owner, name, args, used, env),
            _ => env.call_out(name, args, used),
        }
    }

    /// `target.&name` and `Class::name`.
    pub(super) fn reference(&self, target: &Node, name: &Name, scope: &mut Scope) -> Step {
        let name = name.clone();
        if target.as_name() == Some("this") {
            let arity = self
                .run
                .program
                .methods
                .iter()
                .find(|(own, _)| *own == name)
                .and_then(|(_, method)| method.parameters.as_ref());
            let run = self.run.clone();
            return Ok(Val::function(arity.map_or(1, Vec::len), move |env, args| {
                Interpreter { env, run: &run }.function(&name, args, &Scope::default(), true)
            }));
        }
        let target = self.receiver(target, scope)?.unwrap_or_else(|class| Val::Class(class.into()));
        Ok(Val::function(0, move |env, args| match (&target, args) {
            (Val::Class(class), _) if name == "new" => gdk::construct(class, args, env),
            (Val::Class(class), [first, rest @ ..]) if gdk::is_instance_method(class, &name, first) => {
                gdk::call(first, &name, rest, Site::INNER, env)
            }
            _ => gdk::call(&target, &name, args, Site::INNER, env),
        }))
    }
}
