//! Mustache templates as LetsFlow renders them: like mustache.js, with no HTML escaping.

use crate::Raised;
use crate::js::{Js, path};
use crate::limits::{self, Work};
use runthrough_core::{Name, Value};

#[derive(Debug, Clone)]
pub struct Template(Vec<Part>);

#[derive(Debug, Clone)]
enum Part {
    Text(String),
    Value(Name),
    Section {
        name: Name,
        inverted: bool,
        body: Vec<Part>,
    },
    /// `indent` goes before each of the partial's lines; before the first only if no text precedes the tag.
    Partial {
        name: Name,
        indent: String,
        after_text: bool,
    },
}

#[derive(Clone, Copy)]
enum Token<'a> {
    Text(&'a str),
    /// With the sign that gives its kind; `&` for a value.
    Tag(char, &'a str),
}

/// The tokens of each line.
fn scan(text: &str) -> Raised<Vec<Vec<Token<'_>>>> {
    let (mut open, mut close) = ("{{", "}}");
    let (mut lines, mut line) = (Vec::new(), Vec::new());
    let mut rest = text;
    loop {
        let (before, tag) = rest.split_once(open).map_or((rest, None), |(before, tag)| (before, Some(tag)));
        for piece in before.split_inclusive('\n') {
            line.push(Token::Text(piece));
            if piece.ends_with('\n') {
                lines.push(std::mem::take(&mut line));
            }
        }
        let Some(tag) = tag.map(str::trim_start) else { break };
        let sign = tag.chars().next().filter(|sign| "#^/>{&=!".contains(*sign));
        let end = match sign {
            Some('{') => format!("}}{close}"),
            _ => close.to_owned(),
        };
        let inside = tag[sign.map_or(0, char::len_utf8)..].split_once(&end);
        let (name, after) = inside.ok_or_else(|| format!("a tag is not closed with {end}"))?;
        if sign == Some('=') {
            let mut delimiters = name.split('=').next().unwrap_or_default().split_whitespace();
            (open, close) = delimiters.next().zip(delimiters.next()).ok_or("a change of delimiters needs two")?;
        }
        line.push(Token::Tag(sign.filter(|sign| *sign != '{').unwrap_or('&'), name.trim()));
        rest = after;
    }
    lines.push(line);
    Ok(lines)
}

impl Template {
    pub fn parse(text: &str) -> Raised<Template> {
        let mut parts = Vec::new();
        let mut sections: Vec<(&str, bool, Vec<Part>)> = Vec::new();
        for line in scan(text)? {
            let prints = |token: &Token| match token {
                Token::Text(text) => !text.trim().is_empty(),
                Token::Tag(sign, _) => *sign == '&',
            };
            let first_tag = line.iter().position(|token| matches!(token, Token::Tag(..)));
            let standalone = first_tag.is_some() && !line.iter().any(prints);
            for (index, token) in line.iter().enumerate() {
                match *token {
                    Token::Text(text) if !standalone => parts.push(Part::Text(text.into())),
                    Token::Tag('&', name) => parts.push(Part::Value(name.into())),
                    Token::Tag('>', name) => {
                        let lead = match line[0] {
                            Token::Text(lead) if first_tag == Some(index) => lead,
                            _ => "",
                        };
                        let indent = lead.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
                        parts.push(Part::Partial { name: name.into(), indent, after_text: !lead.trim().is_empty() });
                    }
                    Token::Tag(sign @ ('#' | '^'), name) => {
                        sections.push((name, sign == '^', std::mem::take(&mut parts)));
                        limits::depth(sections.len(), "the template")?;
                    }
                    Token::Tag('/', closed) => {
                        let (name, inverted, outer) =
                            sections.pop().ok_or_else(|| format!("the section `{closed}` was not opened"))?;
                        if name != closed {
                            return Err(format!("the section `{name}` must be closed with {{{{/{name}}}}}"));
                        }
                        let body = std::mem::replace(&mut parts, outer);
                        parts.push(Part::Section { name: name.into(), inverted, body });
                    }
                    _ => {}
                }
            }
        }
        match sections.pop() {
            Some((name, ..)) => Err(format!("the section `{name}` is not closed")),
            None => Ok(Template(parts)),
        }
    }

    pub fn render(&self, view: &Value, partials: &Value) -> Raised<String> {
        let mut writer = Writer { views: vec![view.clone()], partials, out: String::new(), work: Work::default() };
        writer.write(&self.0, 0)?;
        Ok(writer.out)
    }
}

struct Writer<'a> {
    /// The view, then the value of each open section.
    views: Vec<Value>,
    partials: &'a Value,
    out: String,
    work: Work,
}

impl Writer<'_> {
    fn write(&mut self, parts: &[Part], depth: usize) -> Raised<()> {
        limits::depth(depth, "the template")?;
        self.work.add(1 + parts.len())?;
        for part in parts {
            match part {
                Part::Text(text) => self.out += text,
                Part::Value(name) => match self.look_up(name)? {
                    Value::Null => {}
                    value => self.out += &value.to_text(),
                },
                Part::Section { name, inverted, body } => self.section(name, *inverted, body, depth)?,
                Part::Partial { name, indent, after_text } => {
                    let text = self.partials.at(name).as_str().unwrap_or_default();
                    let lines = text.split_inclusive('\n').enumerate();
                    let lead = |index: usize, line: &str| line != "\n" && (index > 0 || !after_text);
                    let text: String =
                        lines.flat_map(|(i, line)| [if lead(i, line) { indent } else { "" }, line]).collect();
                    self.work.add(text.len())?;
                    self.write(&Template::parse(&text)?.0, depth + 1)?;
                }
            }
            limits::size(self.out.len())?;
        }
        Ok(())
    }

    fn section(&mut self, name: &str, inverted: bool, body: &[Part], depth: usize) -> Raised<()> {
        let value = self.look_up(name)?;
        let rounds = if value.truthy() { value.one_or_many() } else { &[] };
        if inverted || value == Value::Bool(true) {
            return if rounds.is_empty() == inverted { self.write(body, depth + 1) } else { Ok(()) };
        }
        for view in rounds {
            self.views.push(view.clone());
            self.write(body, depth + 1)?;
            self.views.pop();
        }
        Ok(())
    }

    /// From the innermost view that has the whole path.
    fn look_up(&self, name: &str) -> Raised<Value> {
        if !name.contains('.') && self.views.last().is_some_and(Value::is_null) {
            return Err(format!("`{name}` is looked up in a list's item that is null"));
        }
        let find = |view: &Value| match name.find('.') {
            _ if name == "." => Some(view.clone()),
            Some(1..) => name.split('.').try_fold(view.clone(), |value, key| path::property(&value, key)),
            _ if view.as_str().is_some() => None,
            _ => path::property(view, name),
        };
        Ok(self.views.iter().rev().find_map(find).unwrap_or_default())
    }
}
