//! Names of variables, functions, entries and types.

use super::{Parsed, Parser, skip};
use crate::Type;
use crate::names::{KEYWORDS, continues_word, first_word, is_space, spelled, starts_word};
use runthrough_core::Name;

/// Built-in names that hold a keyword.
const FUNCTIONS: [&str; 5] = ["date and time", "years and months duration", "get or else", "and", "or"];
const TYPES: [&str; 3] = ["date and time", "years and months duration", "days and time duration"];

/// The words up to the next keyword or symbol, and the bytes that they take.
fn words(text: &str) -> (usize, Name) {
    let mut end = first_word(text).len();
    loop {
        let next = text[end..].trim_start_matches(is_space);
        let word = first_word(next);
        let is_keyword = KEYWORDS.contains(&word) && (word != "instance" || spelled("instance of", next).is_some());
        if word.is_empty() || word.starts_with('\'') || is_keyword {
            return (end, tidy(&text[..end]));
        }
        end = text.len() - next.len() + word.len();
    }
}

fn tidy(name: &str) -> Name {
    if name.contains(is_space) {
        name.split(is_space).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ").into()
    } else {
        name.into()
    }
}

impl Parser<'_> {
    /// The longest declared name here, and the bytes that it takes.
    pub(super) fn declared_name(&self, is_property: bool) -> Option<(usize, Name)> {
        let properties = self.syntax.properties.iter().filter(|_| is_property);
        let all =
            self.syntax.names.iter().chain(properties).copied().chain([&self.declared]).filter(|_| !self.is_camunda());
        let longest = all.filter_map(|names| names.longest(self.rest())).max_by_key(|(length, _)| *length);
        longest.map(|(length, name)| (length, name.clone()))
    }

    fn quoted_name(&mut self) -> Parsed<Option<Name>> {
        let Some(inner) = self.rest().strip_prefix('`') else { return Ok(None) };
        let Some((name, _)) = inner.split_once('`') else { return self.fail("this backtick is not closed") };
        self.advance(name.len() + 2);
        Ok(Some(name.into()))
    }

    /// The name of a variable, function or property that is being used.
    pub(super) fn name(&mut self, is_property: bool) -> Parsed<Name> {
        if let Some(name) = self.quoted_name()? {
            return Ok(name);
        }
        let rest = self.rest();
        let is_called = |length: usize| skip(&rest[length..]).starts_with('(');
        let first = first_word(rest);
        let function = FUNCTIONS.iter().filter(|name| !is_property && name.starts_with(first)).find_map(|name| {
            spelled(name, rest).filter(|length| is_called(*length)).map(|length| (length, Name::new_static(name)))
        });
        let declared = function.or_else(|| self.declared_name(is_property));
        let is_keyword = KEYWORDS.contains(&first) && !matches!(first, "instance" | "between") && !is_property;
        if declared.is_none() && (!rest.starts_with(starts_word) || is_keyword) {
            return self.expected(if is_property { "a name" } else { "a value" });
        }
        let (mut length, mut name) = words(rest);
        if self.is_camunda() && !is_called(length) && !(is_property && name == "time offset") {
            (length, name) = (first.len(), first.into());
        }
        let (length, name) = declared.filter(|(longer, _)| *longer >= length).unwrap_or((length, name));
        self.advance(length);
        Ok(name)
    }

    /// The variable of an iteration, with its `in`.
    pub(super) fn iteration_name(&mut self) -> Parsed<Name> {
        let name = match self.quoted_name()? {
            Some(name) => name,
            None if self.rest().starts_with(starts_word) => {
                let (length, name) = words(self.rest());
                self.advance(length);
                name
            }
            None => return self.expected("a name"),
        };
        self.declared.insert(&name);
        self.expect("in").map(|()| name)
    }

    /// How far a name reaches where only punctuation can follow it, so that it may hold keywords and `+-*/.`.
    fn free_name_length(&self) -> usize {
        let rest = self.rest();
        let in_name = |letter| continues_word(letter) || is_space(letter) || "+-*/.".contains(letter);
        let comment = |at: usize| rest[at..].starts_with("//") || rest[at..].starts_with("/*");
        rest.char_indices().find(|(at, letter)| !in_name(*letter) || comment(*at)).map_or(rest.len(), |(at, _)| at)
    }

    /// The name of an entry, parameter or argument.
    pub(super) fn free_name(&mut self) -> Parsed<Name> {
        if let Some(name) = self.quoted_name()? {
            return Ok(name);
        }
        if !self.rest().starts_with(continues_word) {
            return self.expected("a name");
        }
        let length = self.free_name_length();
        let name = tidy(&self.rest()[..length]);
        self.advance(length);
        Ok(name)
    }

    pub(super) fn at_named_argument(&self) -> bool {
        let rest = self.rest();
        let length = match rest.strip_prefix('`') {
            Some(inner) => inner.find('`').map_or(0, |length| length + 2),
            None => self.free_name_length(),
        };
        length > 0 && skip(&rest[length..]).starts_with(':')
    }

    pub(super) fn type_reference(&mut self) -> Parsed<Type> {
        self.descend()?;
        let start = self.at;
        let mut name = match TYPES.iter().find_map(|name| Some((spelled(name, self.rest())?, name))) {
            Some((length, name)) => {
                self.advance(length);
                Name::new_static(name)
            }
            None => self.name(true)?,
        };
        while !self.rest().starts_with("..") && self.eat(".") {
            name = runthrough_core::format_name!("{name}.{}", self.name(true)?);
        }
        let found = match name.as_str() {
            "list" | "range" if self.eat("<") => {
                let inner = Box::new(self.type_reference()?);
                self.expect(">")?;
                if name == "list" { Type::List(inner) } else { Type::Range(inner) }
            }
            "context" if self.eat("<") => Type::Context(self.separated(">", |parser| {
                let name = parser.free_name()?;
                parser.expect(":")?;
                Ok((name, parser.type_reference()?))
            })?),
            "function" if self.eat("<") => {
                let parameters = self.separated(">", Parser::type_reference)?;
                self.expect("->")?;
                Type::Function(Some(parameters), Box::new(self.type_reference()?))
            }
            // Camunda compares the names, so that no value has a type that it does not know.
            "integer" | "int" | "long" | "double" | "decimal" | "any" if self.is_camunda() => Type::Null,
            _ => match (self.syntax.types)(&name).or_else(|| Type::named(&name)) {
                Some(found) => found,
                None if self.is_camunda() => Type::Null,
                None => {
                    self.at = start;
                    return self.fail(format!("there is no type `{name}`; name a FEEL type or an item definition"));
                }
            },
        };
        self.depth -= 1;
        Ok(found)
    }
}
