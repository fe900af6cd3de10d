//! Finds what a call or a property means: a method of Java's, a mock, or the engine's exception.

use crate::class::simple_name;
use crate::{Call, Env, Language, Raise, Res, Val, engine, json, lang, members, time, util};
use runthrough_core::{Name, format_name};

/// Where in the source a call stands.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    /// The bare name that the method is called on, if it is one.
    pub receiver: Option<&'a str>,
    /// Whether anything reads the result.
    pub used: bool,
}

impl Site<'_> {
    /// A call on the result of another, for its own result.
    pub const INNER: Site<'static> = Site { receiver: None, used: true };
}

/// The name of a property's getter or setter.
pub fn accessor(verb: &str, property: &str) -> Name {
    let mut letters = property.chars();
    format_name!("{verb}{}{}", letters.next().unwrap_or_default().to_ascii_uppercase(), letters.as_str())
}

/// The property that a getter or setter stands for.
fn accessed(method: &str, verb: &str) -> Option<Val> {
    let rest = method.strip_prefix(verb).filter(|rest| rest.starts_with(|letter: char| letter.is_ascii_uppercase()))?;
    Some(format_name!("{}{}", rest[..1].to_ascii_lowercase(), &rest[1..]).into())
}

pub(crate) fn classes(args: &[Val]) -> String {
    args.iter().map(Val::class).collect::<Vec<_>>().join(", ")
}

impl Env<'_> {
    /// Calls a method; one that we lack ends in `NoMethod` or `Mismatch`.
    pub fn try_call(&self, this: &Val, name: &str, args: &[Val]) -> Res<Val> {
        let call = Call { env: self, this, name, args };
        let result = match this {
            Val::Str(text) | Val::GString(text) => lang::string::call(text, &call),
            Val::List(list) => util::collection::call(list, &call),
            Val::Map(map) => util::map::call(map, &call),
            Val::Spin(content) => json::spin::call(content, &call),
            Val::Jackson(content) => json::jackson::call(content.as_deref(), &call),
            Val::Date(millis) => time::legacy::call_date(millis, &call),
            Val::Lent(lent) => engine::call(*lent, &call),
            Val::Native(_) | Val::BigInteger(_) if members::lacks(&this.class(), name) => Err(Raise::NoMethod),
            Val::Native(native) => native.call(&call),
            Val::Function(_) => util::function::call(&call),
            _ if this.is_number() => lang::number::call(&call),
            _ => Err(Raise::NoMethod),
        };
        match result {
            Err(Raise::NoMethod) => lang::object::call(&call),
            result => self.made(result?),
        }
    }

    pub fn call(&self, this: &Val, name: &str, args: &[Val], site: Site) -> Res<Val> {
        if let Val::Mock(class) = this {
            return self.call_out(&format!("{class}.{name}"), args, site.used);
        }
        match self.try_call(this, name, args) {
            Err(missing @ (Raise::NoMethod | Raise::Mismatch)) => {
                self.missing(&Call { env: self, this, name, args }, site, matches!(missing, Raise::Mismatch))
            }
            result => result,
        }
    }

    /// Answers a call that no table of methods took; `mismatch` says that one had its name.
    pub fn missing(&self, call: &Call, site: Site, mismatch: bool) -> Res<Val> {
        let Call { this, name, args, .. } = *call;
        let key = site.receiver.map(|receiver| format!("{receiver}.{name}"));
        if let Some(key) = &key
            && let Some(result) = self.mocked(key, args, true)?
        {
            return Ok(result);
        }
        let listed = self.has_method(this, name);
        // A map also stands for an object of the application.
        if let (Val::Map(map), Some(false)) = (this, listed) {
            match (args, accessed(name, "get").or_else(|| accessed(name, "is")), accessed(name, "set")) {
                ([], Some(field), _) => return Ok(map.get(&field).into()),
                ([value], _, Some(field)) => return map.put(field, value.clone()).map(|_| Val::Null),
                _ if members::may_be_bean_call("", name) && name != "hasOwnProperty" => {
                    let unnamed = || {
                        Raise::unsupported(format_args!("calling `{name}` on a map or an object of the application"))
                    };
                    return self.call_out(&key.ok_or_else(unnamed)?, args, site.used);
                }
                _ => {}
            }
        }
        // A suite gives an enum's constant as its name.
        if let (Val::Str(_), "name", []) = (this, name, args) {
            return Ok(this.clone());
        }
        // The tables of JSON's classes have all overloads; the others all that take scalars.
        let unfit = mismatch && (args.iter().all(Val::is_scalar) || matches!(this, Val::Spin(_) | Val::Jackson(_)));
        match listed {
            None if unfit && this.class().starts_with("java.time") => {
                Err(self.no_such_method(&this.class(), name, args))
            }
            Some(has) if !has || unfit => Err(self.no_such_method(&this.class(), name, args)),
            _ => Err(Raise::unsupported(format_args!("{}.{name}({})", simple_name(&this.class()), classes(args)))),
        }
    }

    /// The engine's exception for a method that the real class lacks.
    pub fn no_such_method(&self, class: &str, name: &str, args: &[Val]) -> Raise {
        let types = classes(args);
        match self.language {
            Language::Juel => Raise::new(
                "jakarta.el.MethodNotFoundException",
                format!("Method not found: class {class}.{name}({types})"),
            ),
            Language::Groovy => Raise::new(
                "groovy.lang.MissingMethodException",
                format!("No signature of method: {class}.{name}() is applicable for argument types: ({types})"),
            ),
            Language::Graal | Language::Nashorn => {
                Raise::new("TypeError", format!("{class} has no such function \"{name}\""))
            }
        }
    }

    /// Whether the value's real class has such a method; `None` where we do not know.
    pub fn has_method(&self, this: &Val, name: &str) -> Option<bool> {
        members::has_method(this, name, self.language == Language::Groovy)
    }

    /// The mock of `bean.name`, or of its getter.
    pub fn mocked_property(&self, bean: &str, name: &str) -> Res<Option<Val>> {
        for member in [name.into(), accessor("get", name), accessor("is", name)] {
            if let Some(result) = self.mocked(&format!("{bean}.{member}"), &[], true)? {
                return Ok(Some(result));
            }
        }
        Ok(None)
    }

    /// Reads a property by its getter; `None` if the real class has none.
    pub fn try_property(&self, this: &Val, name: &str, site: Site) -> Res<Option<Val>> {
        let getters = [accessor("get", name), accessor("is", name)];
        match this {
            Val::Mock(class) => {
                let unmocked = || Raise::unmocked(&format!("{class}.{}", getters[0]));
                return self.mocked_property(class, name)?.ok_or_else(unmocked).map(Some);
            }
            Val::Lent(_) => return self.call(this, &getters[usize::from(engine::is_flag(name))], &[], site).map(Some),
            // These getters give a `Boolean`, and only one that gives a `boolean` makes a property.
            Val::Spin(_) if matches!(name, "array" | "boolean" | "null" | "number" | "string" | "value") => {
                return Ok(None);
            }
            _ => {}
        }
        for getter in &getters {
            match self.try_call(this, getter, &[]) {
                Err(Raise::NoMethod | Raise::Mismatch) => {}
                result => return result.map(Some),
            }
        }
        if let Some(bean) = site.receiver
            && let Some(result) = self.mocked_property(bean, name)?
        {
            return Ok(Some(result));
        }
        if getters.iter().any(|getter| self.has_method(this, getter) != Some(false)) {
            return Err(Raise::unsupported(format_args!("the property `{name}` of {}", simple_name(&this.class()))));
        }
        Ok(None)
    }

    pub fn property(&self, this: &Val, name: &str, site: Site) -> Res<Val> {
        self.try_property(this, name, site)?.ok_or_else(|| self.no_such_property(this, name))
    }

    pub fn no_such_property(&self, this: &Val, name: &str) -> Raise {
        let class = this.class();
        match self.language {
            Language::Juel => Raise::new(
                "jakarta.el.PropertyNotFoundException",
                format!("The class '{class}' does not have the property '{name}'."),
            ),
            _ => Raise::new(
                "groovy.lang.MissingPropertyException",
                format!("No such property: {name} for class: {class}"),
            ),
        }
    }
}
