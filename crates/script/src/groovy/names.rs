//! What names and paths mean, and assigning to them.

use super::closure::DELEGATE;
use super::scope::{Binding, Scope};
use super::syntax::tree::{Kind, Member, Navigation, Node, is_capitalized};
use super::{Interpreter, Step, access, casts, gdk, operators};
use runthrough_core::Name;
use runthrough_java::{Raise, Res, Site, Val, class};
use std::rc::Rc;

/// What an assignment writes to.
enum Place<'n> {
    Name(&'n Name),
    Property(Val, Name),
    Index(Val, Val),
}

impl Interpreter<'_, '_> {
    /// What a bare name means, if anything.
    pub(super) fn name(&self, name: &str, scope: &Scope) -> Res<Option<Val>> {
        let imports = &self.run.program.imports;
        let class = || is_capitalized(name).then(|| imports.find(name).map(Val::Class))?;
        if let Some(val) = scope.get(name).or_else(class) {
            return Ok(Some(val));
        }
        // A map has every property, so inside its `with` even `execution` is one of its keys.
        let property = |delegate: &Val| access::try_property(delegate, name, Site::INNER, self.env);
        // Where we do not know a class's properties, a variable goes first.
        let (known, other) =
            scope.get(DELEGATE).map_or((None, None), |delegate| match self.env.has_method(&delegate, name) {
                Some(_) => (Some(delegate), None),
                None => (None, Some(delegate)),
            });
        if let Some(val) = known.as_ref().map(property).transpose()?.flatten() {
            return Ok(Some(val));
        }
        Ok(match (self.run.global(name, self.env)?, name, imports.owner(name)) {
            (Some(val), ..) => Some(val),
            (_, "binding" | "this", _) => Some(Val::native(Binding(Rc::downgrade(self.run)))),
            (_, "out", _) => Some(Val::native(runthrough_java::util::Silent)),
            (_, _, Some(owner)) if is_capitalized(name) => Some(self.env.static_field(owner, name)?),
            _ => other.as_ref().map(property).transpose()?.flatten(),
        })
    }

    pub(super) fn unknown(&self, name: &str) -> Raise {
        let may_be_class = is_capitalized(name) && name.contains(char::is_lowercase);
        if may_be_class {
            return Raise::unsupported(format_args!(
                "`{name}`, which is no variable and may be a class of the application,"
            ));
        }
        Raise::new("groovy.lang.MissingPropertyException", format!("No such property: {name} for class: Script1"))
    }

    /// The class that a path such as `java.time.LocalDate` names.
    fn qualified_class(&self, node: &Node, member: &Member, scope: &Scope) -> Res<Option<Val>> {
        let Some(path) = member.name.as_text().filter(|last| is_capitalized(last)).and_then(|_| node.path()) else {
            return Ok(None);
        };
        let (class, root) = (class::canonical(&path), path.split('.').next().unwrap_or_default());
        let packages = path.split('.').rev().skip(1).map(|part| !is_capitalized(part)).collect::<Vec<_>>();
        let is_class = class::is_known(&class)
            || packages.len() > 1 && !packages.contains(&false) && self.name(root, scope)?.is_none();
        Ok(is_class.then_some(Val::Class(class)))
    }

    #[inline(never)]
    pub(super) fn member(&self, node: &Node, member: &Member, scope: &mut Scope) -> Step {
        if let Some(class) = self.qualified_class(node, member, scope)? {
            return Ok(class);
        }
        let receiver = member.target.as_name();
        let target = self.receiver(&member.target, scope)?;
        let name = self.value(&member.name, scope)?.text();
        let property = |target: &Val| access::property(target, &name, Site { receiver, used: true }, self.env);
        Ok(match (target, member.navigation) {
            (Ok(Val::Null), Navigation::Safe | Navigation::Each) => Val::Null,
            (Ok(target), Navigation::Each) => gdk::spread(&target, self.env, property)?,
            (Ok(target), _) => property(&target)?,
            (Err(class), _) if is_capitalized(class) => property(&Val::Class(class.into()))?,
            (Err(bean), _) => self.env.mocked_property(bean, &name)?.ok_or_else(|| self.unknown(bean))?,
        })
    }

    /// The value before a dot, or the name there that nothing defines.
    pub(super) fn receiver<'n>(&self, node: &'n Node, scope: &mut Scope) -> Step<Result<Val, &'n str>> {
        Ok(match node.as_name() {
            Some(name) => self.name(name, scope)?.ok_or(name),
            None => Ok(self.value(node, scope)?),
        })
    }

    #[inline(never)]
    pub(super) fn assignment(&self, target: &Node, operator: Option<&str>, value: &Node, scope: &mut Scope) -> Step {
        if let Kind::List(targets) = &target.kind {
            let source = self.value(value, scope)?;
            for (index, target) in targets.iter().enumerate() {
                let place = self.place(target, scope)?;
                self.write(&place, access::index(&source, &Val::count(index), self.env)?, scope)?;
            }
            return Ok(source);
        }
        if let (Kind::Member(member), None) = (&target.kind, operator)
            && member.navigation == Navigation::Each
        {
            let (list, name, val) = (
                self.value(&member.target, scope)?,
                self.value(&member.name, scope)?.text(),
                self.value(value, scope)?,
            );
            gdk::spread(&list, self.env, |item| access::set_property(item, &name, &val, self.env).map(Val::from))?;
            return Ok(val);
        }
        let place = self.place(target, scope)?;
        let val = match operator
            .map(|operator| self.read(&place, scope).map(|present| (operator, present)))
            .transpose()?
        {
            Some(("?", present)) if gdk::truth(&present)? => present,
            Some(("?", _)) | None => self.value(value, scope)?,
            Some((operator, present)) => operators::binary(operator, &present, &self.value(value, scope)?, self.env)?,
        };
        match (&place, &target.kind) {
            (Place::Property(Val::Null, _), Kind::Member(member)) if member.navigation == Navigation::Safe => Ok(val),
            _ => Ok(self.write(&place, val, scope)?),
        }
    }

    /// `++` and `--`.
    pub(super) fn step(&self, target: &Node, method: &str, prefix: bool, scope: &mut Scope) -> Step {
        let place = self.place(target, scope)?;
        let before = self.read(&place, scope)?;
        let after = self.write(&place, gdk::call(&before, method, &[], Site::INNER, self.env)?, scope)?;
        Ok(if prefix { after } else { before })
    }

    fn place<'n>(&self, node: &'n Node, scope: &mut Scope) -> Step<Place<'n>> {
        Ok(match &node.kind {
            Kind::Name(name) => Place::Name(name),
            Kind::Member(member) if member.navigation != Navigation::Each => {
                Place::Property(self.value(&member.target, scope)?, self.value(&member.name, scope)?.text())
            }
            Kind::Index { target, index, safe: false } => {
                Place::Index(self.value(target, scope)?, self.value(index, scope)?)
            }
            _ => return Err(Raise::unsupported("assigning to this").into()),
        })
    }

    fn read(&self, place: &Place, scope: &Scope) -> Res<Val> {
        match place {
            Place::Name(name) => self.name(name, scope)?.ok_or_else(|| self.unknown(name)),
            Place::Property(target, name) => access::property(target, name, Site::INNER, self.env),
            Place::Index(target, index) => access::index(target, index, self.env),
        }
    }

    fn write(&self, place: &Place, val: Val, scope: &Scope) -> Res<Val> {
        match place {
            Place::Name(name) => self.assign_name(name, val, scope),
            Place::Property(target, name) => access::set_property(target, name, &val, self.env).map(|()| val),
            Place::Index(target, index) => access::set_index(target, index, &val, self.env).map(|()| val),
        }
    }

    pub(super) fn assign_name(&self, name: &Name, val: Val, scope: &Scope) -> Res<Val> {
        if let Some(local) = scope.find(name) {
            let val = if let Some(class) = &local.class { casts::cast(val, class, self.env)? } else { val };
            local.val.replace(val.clone());
            return Ok(val);
        }
        match scope.get(DELEGATE) {
            Some(delegate @ (Val::Map(_) | Val::Mock(_) | Val::Native(_) | Val::Lent(_))) => {
                access::set_property(&delegate, name, &val, self.env)?
            }
            _ => self.run.set_global(name.clone(), val.clone(), self.env)?,
        }
        Ok(val)
    }
}
