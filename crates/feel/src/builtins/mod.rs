//! The built-in functions: finding one, fitting arguments to it, and reading them.

mod contexts;
mod conversions;
mod lists;
mod numbers;
mod patterns;
mod ranges;
mod statistics;
mod strings;
mod temporals;

pub(crate) use temporals::temporal_literal;

use crate::{Flavour, Machine, Number, literal};
use runthrough_core::{Name, Temporal, Value, Vars};
use runthrough_java::Thrown;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

#[derive(Debug)]
pub(crate) struct Builtin {
    pub name: &'static str,
    /// The parameters of each form, as `a,b|a,b,c`. A last one that ends in `*` takes any number of
    /// arguments. A form that begins with `!` is Camunda's alone.
    forms: &'static str,
    /// The flavours that lack it.
    absent: &'static [Flavour],
    run: Run,
}

type Run = fn(&mut Machine<'_>, Arguments<'_>) -> Outcome;
type Outcome<T = Value> = Result<T, Stop>;

enum Stop {
    /// The arguments are outside the function's domain, which makes its result null.
    Invalid,
    Thrown(Thrown),
}

impl From<Thrown> for Stop {
    fn from(thrown: Thrown) -> Stop {
        Stop::Thrown(thrown)
    }
}

fn valid<T>(value: Option<T>) -> Outcome<T> {
    value.ok_or(Stop::Invalid)
}

fn require(holds: bool) -> Outcome<()> {
    valid(holds.then_some(()))
}

/// Where Camunda lets a Java exception through, in place of null.
fn exception<T>(message: impl Into<String>) -> Outcome<T> {
    Err(Thrown::Exception(message.into()).into())
}

const fn builtin(name: &'static str, forms: &'static str, run: Run) -> Builtin {
    Builtin { name, forms, absent: &[], run }
}

impl Builtin {
    const fn standard_only(self) -> Builtin {
        Builtin { absent: &[Flavour::Camunda7, Flavour::Camunda8], ..self }
    }

    const fn since_camunda8(self) -> Builtin {
        Builtin { absent: &[Flavour::Camunda7], ..self }
    }

    pub fn named(name: &str) -> Option<&'static Builtin> {
        static BY_NAME: LazyLock<FxHashMap<&str, &Builtin>> = LazyLock::new(|| {
            let groups = [
                contexts::ALL,
                conversions::ALL,
                lists::ALL,
                numbers::ALL,
                patterns::ALL,
                ranges::ALL,
                statistics::ALL,
                strings::ALL,
                temporals::ALL,
            ];
            groups.into_iter().flatten().map(|builtin| (builtin.name, builtin)).collect()
        });
        BY_NAME.get(name).copied()
    }

    pub fn call(&self, machine: &mut Machine<'_>, given: &[Value], names: &[Name]) -> Result<Value, Thrown> {
        let flavour = machine.flavour;
        if self.absent.contains(&flavour) {
            return machine.null_because(|| format!("this version of Camunda has no function `{}`", self.name));
        }
        let mut forms = self.forms.split('|').filter_map(|form| match form.strip_prefix('!') {
            Some(form) => flavour.is_camunda().then_some(form),
            None => Some(form),
        });
        let parameters = |form: &'static str| form.trim_end_matches('*').split_terminator(',');
        let ordered: Vec<Value>;
        let arguments = if names.is_empty() {
            let count = |form: &str| form.bytes().filter(|byte| *byte == b',').count() + usize::from(!form.is_empty());
            let fits =
                |form: &str| if form.ends_with('*') { given.len() >= count(form) } else { given.len() == count(form) };
            forms.any(fits).then_some(Arguments { values: given, named_form: None, flavour })
        } else {
            // Only the standard lets a call leave a parameter out.
            let takes_all = |form: &&'static str| {
                names.iter().all(|name| parameters(form).any(|parameter| parameter == name))
                    && (!flavour.is_camunda() || parameters(form).count() == names.len())
            };
            let form = forms.find(takes_all);
            let value = |parameter| names.iter().position(|name| name == parameter).map(|at| given[at].clone()).into();
            ordered = form.into_iter().flat_map(parameters).map(value).collect();
            form.map(|form| Arguments { values: &ordered, named_form: Some(form), flavour })
        };
        match valid(arguments).and_then(|arguments| (self.run)(machine, arguments)) {
            Ok(Value::Text(text)) => machine.spend_on_text(text.len()).map(|()| text.into()),
            Ok(value) => machine.made(value),
            Err(Stop::Thrown(thrown)) => Err(thrown),
            Err(Stop::Invalid) => machine.null_because(|| {
                format!("{}({}) has no value", self.name, given.iter().map(literal).collect::<Vec<_>>().join(", "))
            }),
        }
    }
}

/// A call's arguments in the order of its form's parameters.
#[derive(Clone, Copy)]
struct Arguments<'a> {
    values: &'a [Value],
    /// The form that named arguments have picked.
    named_form: Option<&'static str>,
    flavour: Flavour,
}

impl<'a> Arguments<'a> {
    fn len(self) -> usize {
        self.values.len()
    }

    fn is_camunda(self) -> bool {
        self.flavour.is_camunda()
    }

    /// Null if it was left out.
    fn value(self, index: usize) -> &'a Value {
        self.values.get(index).map_or(&Value::Null, Value::plain)
    }

    /// The standard takes a list of one for its item.
    fn single(self, index: usize) -> &'a Value {
        match self.value(index).as_list() {
            Some([item]) if !self.is_camunda() => item.plain(),
            _ => self.value(index),
        }
    }

    /// The standard takes a single value for a list of one.
    fn list(self, index: usize) -> Outcome<&'a [Value]> {
        match self.value(index) {
            Value::List(items) => Ok(items),
            single => require(!single.is_null() && !self.is_camunda()).map(|()| std::slice::from_ref(single)),
        }
    }

    /// One list, or its items as separate arguments.
    fn items(self) -> &'a [Value] {
        self.value(0).as_list().filter(|_| self.len() == 1).unwrap_or(self.values)
    }

    fn number(self, index: usize) -> Outcome<Number> {
        valid(Number::of(self.single(index)))
    }

    /// A number without its fraction.
    fn integer(self, index: usize) -> Outcome<i64> {
        valid(self.number(index)?.truncated()).map(|whole| whole.clamp(-(1 << 60), 1 << 60) as i64)
    }

    fn text(self, index: usize) -> Outcome<&'a str> {
        valid(self.single(index).as_str())
    }

    fn optional_text(self, index: usize) -> Outcome<Option<&'a str>> {
        if self.value(index).is_null() { Ok(None) } else { self.text(index).map(Some) }
    }

    fn context(self, index: usize) -> Outcome<&'a Vars> {
        valid(self.single(index).as_map())
    }

    fn temporal(self, index: usize) -> Outcome<Temporal> {
        valid(self.flavour.temporal(self.single(index))).map(std::borrow::Cow::into_owned)
    }

    /// Where a position that counts from 1, or from -1 at the end, lies among so many items. It may lie outside.
    fn position(self, index: usize, count: usize) -> Outcome<i64> {
        let position = self.integer(index)?;
        require(position != 0)?;
        Ok(if position < 0 { count as i64 + position } else { position - 1 })
    }
}
