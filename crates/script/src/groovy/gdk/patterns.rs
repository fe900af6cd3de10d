//! What Groovy adds to strings and matchers for regular expressions.

use super::elements::items;
use super::text;
use crate::groovy::operators::pattern;
use runthrough_core::Name;
use runthrough_java::util::regex::{Found, Matcher, Pattern};
use runthrough_java::{Call, Raise, Res, Val};

/// A match as closures and indexes get it: its text, or a list of that and the groups.
pub(super) fn found_val(found: &Found, text: &str) -> Val {
    let mut groups = found.groups(text);
    if groups.len() == 1 { groups.remove(0) } else { groups.into() }
}

pub(super) fn call(this: &Name, call: &Call) -> Res<Val> {
    let env = call.env;
    let most = if call.name.ends_with("All") || call.name == "eachMatch" { usize::MAX } else { 1 };
    let is_pattern = |val: &Val| val.as_native::<Pattern>().is_some();
    Ok(match call.shape() {
        ("find" | "findAll" | "eachMatch", [source, action @ ..])
            if source.as_str().is_some() || is_pattern(source) =>
        {
            let each = |found: &Found| {
                action.first().map_or_else(
                    || Ok(this[found.range()].into()),
                    |action| env.apply(action, &[found_val(found, this)]),
                )
            };
            let mut results =
                pattern(source, env)?.find_all(this, most, env)?.iter().map(each).collect::<Res<Vec<_>>>()?;
            match call.name {
                "find" => results.pop().into(),
                "findAll" => results.into(),
                _ => call.this.clone(),
            }
        }
        ("replaceAll" | "replaceFirst", [source, new @ Val::Function(_)]) => {
            let each = |found: &Found| env.apply(new, &[found_val(found, this)]).map(|new| text(&new).to_string());
            pattern(source, env)?.replace_with(this, most, env, each)?.into()
        }
        ("replaceAll" | "replaceFirst", [source, new]) if is_pattern(source) => {
            pattern(source, env)?.replace(this, &call.text(new)?, most, env)?.into()
        }
        ("minus", [source]) if is_pattern(source) => pattern(source, env)?.replace(this, "", 1, env)?.into(),
        ("matches", [source]) if is_pattern(source) => pattern(source, env)?.matches(this)?.is_some().into(),
        _ => return Err(Raise::NoMethod),
    })
}

pub(super) fn call_on_matcher(call: &Call) -> Res<Val> {
    call.this.as_native::<Matcher>().ok_or(Raise::NoMethod)?;
    match call.shape() {
        ("size", []) => Ok((items(call.this, call.env)?.len() as i64).into()),
        ("getCount", []) => Ok(Val::count(items(call.this, call.env)?.len())),
        ("hasGroup", []) => Ok(call.env.try_call(call.this, "groupCount", &[])?.is_truthy().into()),
        _ => Err(Raise::NoMethod),
    }
}
