//! Constructors, static methods and constants. Those of a class that we do not know are mocks,
//! under the class's simple name.

use crate::class::{self, simple_name};
use crate::{Call, Env, Raise, Res, Val, engine, json, lang, time, util};

/// The name under which tables of static methods list a constructor.
const NEW: &str = "new";

impl Env<'_> {
    pub fn construct(&self, class: &str, args: &[Val]) -> Res<Val> {
        match class::is_known(class) {
            true => self.call_static(class, NEW, args, true),
            false => Ok(Val::Mock(simple_name(class).into())),
        }
    }

    pub fn call_static(&self, class: &str, name: &str, args: &[Val], used: bool) -> Res<Val> {
        let simple = simple_name(class);
        if !class::is_known(class) {
            return self.call_out(&format!("{simple}.{name}"), args, used);
        }
        let this = Val::Class(class.into());
        let call = Call { env: self, this: &this, name, args };
        let result = match (class.rsplit_once('.').unwrap_or_default().0, simple) {
            _ if name != NEW && crate::members::lacks(class, name) => Err(Raise::NoMethod),
            _ if class::is_exception(class) => lang::object::new_throwable(class, &call),
            ("java.lang" | "java.math", _) => lang::call_static(simple, &call),
            (_, "Date" | "Calendar" | "GregorianCalendar" | "TimeZone" | "TimeUnit" | "SimpleDateFormat") => {
                time::legacy::call_static(simple, &call)
            }
            (package, _) if package.starts_with("java.time") || package.starts_with("org.joda") => {
                time::call_static(class, &call)
            }
            (_, "ObjectMapper" | "TextNode") => json::jackson::call_static(simple, &call),
            (_, "Spin" | "DataFormats") => json::spin::call_static(simple, &call),
            (_, "Variables" | "SpinValues") => engine::call_static(&call),
            _ => util::call_static(simple, &call),
        };
        match result {
            Err(Raise::NoMethod | Raise::Mismatch) if name == NEW => {
                Err(Raise::unsupported(format_args!("new {simple}({})", crate::dispatch::classes(args))))
            }
            Err(Raise::Mismatch)
                if (class.starts_with("java.lang") || class.starts_with("java.time"))
                    && args.iter().all(|arg| arg.is_scalar() || arg.is_null()) =>
            {
                Err(self.no_such_method(class, name, args))
            }
            Err(Raise::NoMethod | Raise::Mismatch) => match lang::object::call(&call) {
                Err(Raise::NoMethod) => self.call_out(&format!("{simple}.{name}"), args, true),
                result => result,
            },
            result => self.made(result?),
        }
    }

    /// A constant, a nested class, or what a static getter gives.
    pub fn static_field(&self, class: &str, name: &str) -> Res<Val> {
        let (simple, inner) = (simple_name(class), format!("{class}.{name}"));
        if !class::is_known(class) {
            return self.mocked_property(simple, name)?.ok_or_else(|| Raise::unmocked(&format!("{simple}.{name}")));
        }
        if class::is_known(&inner) {
            return Ok(Val::Class(inner.into()));
        }
        let constant = match (simple, name) {
            ("JsonNodeFactory", "instance") => Some(Val::native(json::jackson::Mapper::default())),
            ("SerializationDataFormats" | "DataFormats", _) => engine::data_format(name),
            _ => lang::constant(simple, name).or_else(|| time::constant(simple, name)),
        };
        constant.map_or_else(|| self.call_static(class, &crate::accessor("get", name), &[], true), Ok)
    }
}
