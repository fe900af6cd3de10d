//! What Groovy adds to strings, but for regular expressions.

use super::elements::items;
use super::iteration::holds;
use super::text;
use crate::groovy::casts;
use crate::groovy::closure::Closure;
use runthrough_core::Name;
use runthrough_java::lang::StringBuilder;
use runthrough_java::lang::string::{length, offset};
use runthrough_java::util::encoding::Base64;
use runthrough_java::{Call, ListKind, MapKind, Raise, Res, Val};

pub(super) fn call(this: &Name, call: &Call) -> Res<Val> {
    let env = call.env;
    let folded = |other: &Val| call.text(other).map(|other| (this.to_lowercase(), other.to_lowercase()));
    Ok(match call.shape() {
        ("plus", [more]) => {
            let joined = format!("{this}{}", text(more)).into();
            env.bulk(this.len())?;
            if matches!(call.this, Val::GString(_)) && more.as_str().is_some() {
                Val::GString(joined)
            } else {
                Val::Str(joined)
            }
        }
        ("minus", [part]) => this.replacen(&*text(part), "", 1).into(),
        ("multiply", [times]) if times.is_number() => env.try_call(call.this, "repeat", &[times.int_value().into()])?,
        ("leftShift", [more]) => StringBuilder::val(&format!("{this}{more}")),
        ("size", []) => Val::count(length(this)),
        ("toList", []) => items(call.this, env)?.into(),
        ("toSet", []) => Val::collection(ListKind::Set(MapKind::Hash), items(call.this, env)?),
        ("reverse", []) => this.chars().rev().collect::<String>().into(),
        ("capitalize" | "uncapitalize", []) => {
            let (first, rest) = this.split_at(this.chars().next().map_or(0, char::len_utf8));
            (if call.name == "capitalize" { first.to_uppercase() } else { first.to_lowercase() } + rest).into()
        }
        ("next" | "previous", []) => {
            let (rest, last) =
                this.char_indices().last().map(|(at, last)| (&this[..at], last)).ok_or(Raise::NoMethod)?;
            let moved =
                (last as u32).checked_add_signed(if call.name == "next" { 1 } else { -1 }).and_then(char::from_u32);
            format!("{rest}{}", moved.ok_or(Raise::NoMethod)?).into()
        }
        ("count", [Val::Str(part) | Val::GString(part)]) => {
            Val::count(this.char_indices().filter(|(at, _)| this[*at..].starts_with(&**part)).count())
        }
        ("containsIgnoreCase", [other]) => folded(other).map(|(own, other)| own.contains(&other))?.into(),
        ("startsWithIgnoreCase", [other]) => folded(other).map(|(own, other)| own.starts_with(&other))?.into(),
        ("endsWithIgnoreCase", [other]) => folded(other).map(|(own, other)| own.ends_with(&other))?.into(),
        ("startsWithAny", parts) => call.spread(parts).iter().any(|part| this.starts_with(&*part.text())).into(),
        ("endsWithAny", parts) => call.spread(parts).iter().any(|part| this.ends_with(&*part.text())).into(),
        ("isAllWhitespace", []) => env.try_call(call.this, "isBlank", &[])?,
        ("tokenize", [] | [_]) => {
            let separators = call.args.first().map_or(" \t\n\r\u{c}".into(), Val::text);
            Val::list(this.split(|letter| separators.contains(letter)).filter(|token| !token.is_empty()).map(Val::str))
        }
        ("split", []) => Val::collection(ListKind::STRINGS, this.split_whitespace().map(Val::str)),
        ("replace", [Val::Map(pairs)]) => replace_each(
            this,
            &pairs.pairs().iter().map(|(old, new)| (old.text(), new.text())).collect::<Vec<_>>(),
            call,
        )?,
        ("tr", [old, new]) => {
            let (old, new) = (expanded(&call.text(old)?), expanded(&call.text(new)?));
            let translated = |letter| {
                old.iter().rposition(|own| *own == letter).and_then(|index| new.get(index).or(new.last())).copied()
            };
            this.chars().map(|letter| translated(letter).unwrap_or(letter)).collect::<String>().into()
        }
        ("toBoolean", []) => ["true", "y", "1"].contains(&this.trim().to_lowercase().as_str()).into(),
        ("toCharacter", []) => Val::Char(runthrough_java::lang::string::char_at(this, 0)?),
        ("toInteger" | "toLong" | "toShort" | "toFloat" | "toDouble" | "toBigDecimal" | "toBigInteger", []) => {
            casts::convert(call.this.clone(), &call.name[2..], env)?
        }
        ("isInteger" | "isLong" | "isFloat" | "isDouble" | "isBigDecimal" | "isBigInteger" | "isNumber", []) => {
            casts::convert(call.this.clone(), &call.name[2..], env).is_ok().into()
        }
        ("decodeBase64" | "decodeBase64Url", []) => {
            Base64 { url: call.name.ends_with("Url"), padded: true }.decode(this.as_bytes())?
        }
        _ => return cut_or_pad(this, call),
    })
}

fn cut_or_pad(this: &Name, call: &Call) -> Res<Val> {
    let env = call.env;
    let count = |val: &Val| call.int(val).map(|count| count.max(0) as usize);
    let from_end = |val: &Val| count(val).map(|count| offset(this, length(this).saturating_sub(count)));
    let around = |mark: &Val| {
        call.text(mark).map(|mark| this.split_once(&*mark).filter(|_| !mark.is_empty()).unwrap_or_default())
    };
    Ok(match call.shape() {
        ("take", [amount]) => this[..offset(this, count(amount)?)].into(),
        ("drop", [amount]) => this[offset(this, count(amount)?)..].into(),
        ("takeRight", [amount]) => this[from_end(amount)?..].into(),
        ("dropRight", [amount]) => this[..from_end(amount)?].into(),
        ("takeBefore", [mark]) => around(mark)?.0.into(),
        ("takeAfter", [mark]) => around(mark)?.1.into(),
        ("takeBetween", [from, to @ ..]) => {
            around(from)?.1.split_once(&*call.text(to.first().unwrap_or(from))?).unwrap_or_default().0.into()
        }
        ("takeWhile" | "dropWhile", [_]) => {
            let stops = this.char_indices().find_map(|(at, letter)| {
                holds(call, &Val::Char(letter)).map(|holds| (!holds).then_some(at)).transpose()
            });
            let (front, back) = this.split_at(stops.transpose()?.unwrap_or(this.len()));
            (if call.name == "takeWhile" { front } else { back }).into()
        }
        ("padLeft" | "padRight" | "center", [width, padding @ ..]) => {
            let missing = count(width)?.saturating_sub(length(this));
            let padding = padding.first().map_or(Ok(" ".into()), |padding| call.text(padding))?;
            let left = if call.name == "center" { missing / 2 } else { missing * usize::from(call.name == "padLeft") };
            let fill = |count| padding.chars().cycle().take(count).collect::<String>();
            env.bulk(missing).map(|()| format!("{}{this}{}", fill(left), fill(missing - left)))?.into()
        }
        _ => return by_lines(this, call),
    })
}

fn by_lines(this: &Name, call: &Call) -> Res<Val> {
    let env = call.env;
    let lines = || this.lines().map(Val::str);
    Ok(match call.shape() {
        ("readLines", []) => Val::list(lines()),
        ("eachLine", [action @ Val::Function(function)]) => lines()
            .zip(0..)
            .try_for_each(|(line, index)| {
                Closure::perform(action, &[line, Val::Int(index)][..function.arity().clamp(1, 2)], env)
            })?
            .into(),
        ("normalize", []) => this.replace("\r\n", "\n").replace('\r', "\n").into(),
        ("stripMargin", [] | [_]) => {
            let margin = call.args.first().map_or("|".into(), Val::text);
            this.split_inclusive('\n')
                .map(|line| line.trim_start_matches([' ', '\t']).strip_prefix(&*margin).unwrap_or(line))
                .collect::<String>()
                .into()
        }
        ("stripIndent", []) => strip_indent(this).into(),
        _ => return Err(Raise::NoMethod),
    })
}

/// Java's `stripIndent`, which takes the place of Groovy's: the last line counts even if it is blank.
fn strip_indent(text: &str) -> String {
    let lines: Vec<&str> = text.split('\n').collect();
    let counted = lines.iter().enumerate().filter(|(index, line)| !line.trim().is_empty() || index + 1 == lines.len());
    let indent =
        counted.map(|(_, line)| line.chars().take_while(|letter| letter.is_whitespace()).count()).min().unwrap_or(0);
    lines.iter().map(|line| line[offset(line, indent)..].trim_end()).collect::<Vec<_>>().join("\n")
}

fn replace_each(text: &str, pairs: &[(Name, Name)], call: &Call) -> Res<Val> {
    let (mut out, mut rest) = (String::new(), text);
    while let Some(letter) = rest.chars().next() {
        let own = &rest[..letter.len_utf8()];
        let (old, new) = pairs
            .iter()
            .find(|(old, _)| !old.is_empty() && rest.starts_with(&**old))
            .map_or((own, own), |(old, new)| (old, new));
        out.push_str(new);
        call.env.grown(out.len() - new.len(), out.len())?;
        rest = &rest[old.len()..];
    }
    Ok(out.into())
}

/// The characters that `tr` means, with each range such as `a-z` written out.
fn expanded(set: &str) -> Vec<char> {
    let (mut out, letters) = (Vec::new(), set.chars().collect::<Vec<_>>());
    let mut rest = &letters[..];
    loop {
        rest = match rest {
            [first, '-', last, rest @ ..] => {
                out.extend((*first..=*last).chain((*last..=*first).rev().filter(|_| first > last)));
                rest
            }
            [letter, rest @ ..] => {
                out.push(*letter);
                rest
            }
            [] => return out,
        }
    }
}
