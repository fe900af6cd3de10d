//! JsonPath, as Spin's `jsonPath` takes it: names, indexes, slices, `*`, `..`, filters and `length()`.

use super::Reader;
use super::children;
use crate::{Env, Raise, Res, Val};
use std::cmp::Ordering;

pub(super) struct Path(Vec<Step>);

enum Step {
    Field(String),
    Indexes(Vec<i32>),
    Slice(Option<i32>, Option<i32>),
    Each,
    /// `..`: the node and all below it.
    Descend,
    /// Alternatives, each of conditions that must all hold.
    Filter(Vec<Vec<Condition>>),
    Length,
}

struct Condition {
    path: Path,
    /// An operator and a literal; without them, the path must exist.
    comparison: Option<(&'static str, Val)>,
}

impl Path {
    pub fn parse(text: &str) -> Res<Path> {
        Path::read(text.trim()).ok_or_else(|| Raise::unsupported(format_args!("the JsonPath `{text}`")))
    }

    fn read(text: &str) -> Option<Path> {
        let rooted = text.strip_prefix(['$', '@']).map_or_else(|| format!(".{text}"), str::to_owned);
        let (mut steps, mut rest) = (Vec::new(), rooted.as_str());
        while !rest.is_empty() {
            if rest.starts_with("..") {
                steps.push(Step::Descend);
                rest = &rest[1..];
            }
            rest = rest.strip_prefix('.').filter(|after| after.starts_with('[')).unwrap_or(rest);
            let inside;
            if let Some(filter) = rest.strip_prefix("[?(") {
                (inside, rest) = filter.split_once(")]")?;
                let all = |alternative: &str| alternative.split("&&").map(Condition::read).collect();
                steps.push(Step::Filter(inside.split("||").map(all).collect::<Option<_>>()?));
            } else if let Some(bracket) = rest.strip_prefix('[') {
                (inside, rest) = bracket.split_once(']')?;
                steps.push(Step::in_brackets(inside.trim())?);
            } else {
                let after = rest.strip_prefix('.')?;
                (inside, rest) = after.split_at(after.find(['.', '[']).unwrap_or(after.len()));
                steps.push(match inside {
                    "*" => Step::Each,
                    "length()" | "size()" => Step::Length,
                    _ if inside.is_empty() || inside.contains(['(', ' ']) => return None,
                    name => Step::Field(name.to_owned()),
                });
            }
        }
        Some(Path(steps))
    }

    /// A path that can name several nodes gives the list of them; any other its node, if it exists.
    pub fn select(&self, root: &Val, env: &Env) -> Res<Option<Val>> {
        let (mut nodes, mut definite) = (vec![root.clone()], true);
        for step in &self.0 {
            let mut next = Vec::new();
            for node in &nodes {
                step.apply(node, &mut next, env)?;
            }
            let single =
                matches!(step, Step::Field(_) | Step::Length) || matches!(step, Step::Indexes(all) if all.len() == 1);
            if definite && single && next.is_empty() {
                return Ok(None);
            }
            (nodes, definite) = (next, definite && single);
        }
        Ok(if definite { nodes.pop() } else { Some(nodes.into()) })
    }
}

fn quoted(text: &str) -> Option<&str> {
    ['\'', '"']
        .into_iter()
        .find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote)))
}

impl Step {
    fn in_brackets(inside: &str) -> Option<Step> {
        let bound = |text: &str| if text.trim().is_empty() { Some(None) } else { text.trim().parse().ok().map(Some) };
        Some(match (quoted(inside), inside.split_once(':')) {
            (Some(name), _) => Step::Field(name.to_owned()),
            (_, Some((from, to))) => Step::Slice(bound(from)?, bound(to)?),
            _ if inside == "*" => Step::Each,
            _ => Step::Indexes(inside.split(',').map(|index| index.trim().parse().ok()).collect::<Option<_>>()?),
        })
    }

    fn apply(&self, node: &Val, out: &mut Vec<Val>, env: &Env) -> Res<()> {
        env.step()?;
        let from_end = |index: i32, len: usize| if index < 0 { len as i32 + index } else { index };
        match (self, node) {
            (Step::Field(name), Val::Map(map)) => out.extend(map.field(name)),
            (Step::Indexes(indexes), Val::List(list)) => {
                out.extend(indexes.iter().filter_map(|index| list.get(from_end(*index, list.len()).try_into().ok()?)));
            }
            (Step::Slice(from, to), Val::List(list)) => {
                let place = |index: i32| from_end(index, list.len()).max(0) as usize;
                out.extend(list.to_vec().into_iter().take(to.map_or(usize::MAX, place)).skip(from.map_or(0, place)));
            }
            (Step::Each, _) => out.extend(children(node)),
            (Step::Length, Val::List(_) | Val::Map(_)) => out.push(Val::count(children(node).len())),
            (Step::Descend, Val::List(_) | Val::Map(_)) => {
                out.push(node.clone());
                env.nest(|| children(node).iter().try_for_each(|child| self.apply(child, out, env)))?;
            }
            (Step::Filter(alternatives), _) => {
                for candidate in node.as_list().map_or_else(|| vec![node.clone()], |list| list.to_vec()) {
                    let holds = |all: &Vec<Condition>| {
                        all.iter().try_fold(true, |so_far, one| Ok::<_, Raise>(so_far && one.holds(&candidate, env)?))
                    };
                    if alternatives.iter().map(holds).collect::<Res<Vec<_>>>()?.contains(&true) {
                        out.push(candidate);
                    }
                }
            }
            _ => {}
        }
        env.bulk(out.len() / 64)
    }
}

impl Condition {
    fn read(text: &str) -> Option<Condition> {
        let split = ["==", "!=", "<=", ">=", "<", ">"]
            .into_iter()
            .find_map(|operator| Some((operator, text.split_once(operator)?)));
        let path = |text: &str| text.trim().starts_with('@').then(|| Path::read(text.trim()))?;
        let Some((operator, (left, right))) = split else {
            return Some(Condition { path: path(text)?, comparison: None });
        };
        let literal = quoted(right.trim()).map(Val::str).or_else(|| Reader::JACKSON.read(right).ok())?;
        Some(Condition { path: path(left)?, comparison: Some((operator, literal)) })
    }

    fn holds(&self, node: &Val, env: &Env) -> Res<bool> {
        let own = self.path.select(node, env)?;
        let Some((operator, literal)) = &self.comparison else { return Ok(own.is_some()) };
        let order = own.and_then(|own| match (own.double_value(), literal.double_value()) {
            (Some(left), Some(right)) => left.partial_cmp(&right),
            _ if own.equals(literal) => Some(Ordering::Equal),
            _ => own.compare_to(literal).ok(),
        });
        Ok(match order {
            Some(Ordering::Equal) => matches!(*operator, "==" | "<=" | ">="),
            Some(Ordering::Less) => matches!(*operator, "!=" | "<" | "<="),
            Some(Ordering::Greater) => matches!(*operator, "!=" | ">" | ">="),
            None => *operator == "!=",
        })
    }
}
