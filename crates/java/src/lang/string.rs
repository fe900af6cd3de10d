//! `String`, whose positions count UTF-16 units, and the static methods of `Character` and `Boolean`.

use crate::util::regex::Pattern;
use crate::util::{encoding, stream};
use crate::{Call, ListKind, Raise, Res, Val, coerce, compare_text, lang};
use runthrough_core::Name;

pub fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// The byte offset of a position; the end for one beyond it.
pub fn offset(text: &str, position: usize) -> usize {
    if text.is_ascii() {
        return position.min(text.len());
    }
    let mut units = 0;
    for (offset, letter) in text.char_indices() {
        if units >= position {
            return offset;
        }
        units += letter.len_utf16();
    }
    text.len()
}

pub fn substring(text: &str, begin: i32, end: i32) -> Res<&str> {
    let length = length(text);
    if begin < 0 || begin > end || end as usize > length {
        let message = format!("begin {begin}, end {end}, length {length}");
        return Err(Raise::new("java.lang.StringIndexOutOfBoundsException", message));
    }
    Ok(&text[offset(text, begin as usize)..offset(text, end as usize)])
}

pub fn char_at(text: &str, index: i32) -> Res<char> {
    let unit = usize::try_from(index).ok().and_then(|index| text.encode_utf16().nth(index));
    let beyond =
        || Raise::new("java.lang.StringIndexOutOfBoundsException", format!("String index out of range: {index}"));
    char::from_u32(unit.ok_or_else(beyond)?.into()).ok_or_else(|| Raise::unsupported("half of a surrogate pair"))
}

/// Java takes no space for white that forbids a line break.
pub fn is_white(letter: char) -> bool {
    letter.is_whitespace() && !matches!(letter, '\u{85}' | '\u{a0}' | '\u{2007}' | '\u{202f}')
        || ('\u{1c}'..='\u{1f}').contains(&letter)
}

fn position(text: &str, offset: Option<usize>) -> Val {
    Val::position(offset.map(|offset| length(&text[..offset])))
}

/// What `indexOf` looks for: text, a character or its code.
fn needle(val: &Val, call: &Call) -> Res<Name> {
    match val {
        Val::Char(_) => Ok(val.text()),
        Val::Int(code) => char::from_u32(*code as u32).map(|letter| Val::Char(letter).text()).ok_or(Raise::NoMethod),
        _ => call.text(val),
    }
}

pub(crate) fn call(text: &Name, call: &Call) -> Res<Val> {
    let env = call.env;
    env.bulk(text.len())?;
    let pattern = |source: &Val| Pattern::compile(&call.text(source)?, 0, env);
    let from = |index: &Val| call.int(index).map(|index| offset(text, index.max(0) as usize));
    Ok(match call.shape() {
        ("length", []) => Val::count(length(text)),
        ("isEmpty", []) => text.is_empty().into(),
        ("isBlank", []) => text.chars().all(is_white).into(),
        ("intern", []) => text.clone().into(),
        ("equalsIgnoreCase", [Val::Null]) => false.into(),
        ("equalsIgnoreCase", [other]) => (text.to_lowercase() == call.text(other)?.to_lowercase()).into(),
        ("contentEquals", [other]) => (*text == call.text(other)?).into(),
        ("compareTo", [other]) => compare_text(text, &call.text(other)?).into(),
        ("compareToIgnoreCase", [other]) => {
            compare_text(&text.to_lowercase(), &call.text(other)?.to_lowercase()).into()
        }
        ("contains", [part]) => text.contains(&*call.chars(part)?).into(),
        ("startsWith", [part]) => text.starts_with(&*call.text(part)?).into(),
        ("startsWith", [part, index]) => {
            (call.int(index)? >= 0 && text[from(index)?..].starts_with(&*call.text(part)?)).into()
        }
        ("endsWith", [part]) => text.ends_with(&*call.text(part)?).into(),
        ("indexOf", [part]) => position(text, text.find(&*needle(part, call)?)),
        ("indexOf", [part, index]) => {
            let start = from(index)?;
            position(text, text[start..].find(&*needle(part, call)?).map(|found| start + found))
        }
        ("lastIndexOf", [part]) => position(text, text.rfind(&*needle(part, call)?)),
        ("lastIndexOf", [part, index]) => {
            let part = needle(part, call)?;
            let end = text.floor_char_boundary(from(index)? + part.len());
            position(text, text[..end].rfind(&*part).filter(|_| call.int(index).is_ok_and(|index| index >= 0)))
        }
        ("charAt", [index]) => Val::Char(char_at(text, call.int(index)?)?),
        ("codePointAt", [index]) => (char_at(text, call.int(index)?)? as i32).into(),
        ("substring", [begin]) => substring(text, call.int(begin)?, length(text) as i32)?.into(),
        ("substring" | "subSequence", [begin, end]) => substring(text, call.int(begin)?, call.int(end)?)?.into(),
        ("concat", [other]) => format!("{text}{}", call.text(other)?).into(),
        ("repeat", [count]) => {
            let count = call.int(count)?;
            let count =
                usize::try_from(count).map_err(|_| Raise::illegal_argument(format!("count is negative: {count}")))?;
            env.bulk(text.len() * count)?;
            text.repeat(count).into()
        }
        ("toLowerCase", [] | [Val::Native(_)]) => text.to_lowercase().into(),
        ("toUpperCase", [] | [Val::Native(_)]) => text.to_uppercase().into(),
        ("trim", []) => coerce::trim(text).into(),
        ("strip", []) => text.trim_matches(is_white).into(),
        ("stripLeading", []) => text.trim_start_matches(is_white).into(),
        ("stripTrailing", []) => text.trim_end_matches(is_white).into(),
        ("replace", [Val::Char(old), new @ Val::Char(_)]) => text.replace(*old, &new.text()).into(),
        ("replace", [old, new]) => {
            let (old, new) = (call.text(old)?, call.text(new)?);
            env.bulk(text.matches(&*old).count() * new.len())?;
            text.replace(&*old, &new).into()
        }
        ("matches", [source]) => pattern(source)?.matches(text)?.is_some().into(),
        ("replaceAll", [source, new]) => pattern(source)?.replace(text, &call.text(new)?, usize::MAX, env)?.into(),
        ("replaceFirst", [source, new]) => pattern(source)?.replace(text, &call.text(new)?, 1, env)?.into(),
        ("split", [source]) => pattern(source)?.split(text, 0, env)?,
        ("split", [source, limit]) => pattern(source)?.split(text, call.int(limit)?, env)?,
        ("lines", []) => stream::of(text.lines().map(Val::str).collect()),
        ("chars", []) => stream::of_ints(text.encode_utf16().map(|unit| Val::Int(unit.into())).collect()),
        ("toCharArray", []) => Val::collection(ListKind::CHARS, text.chars().map(Val::Char)),
        ("getBytes", [] | [_]) => encoding::byte_array(&encoding::encode(text, call.args.first())?),
        ("formatted", args) => lang::format(text, &call.spread(args), env)?.into(),
        (
            "substring" | "contains" | "startsWith" | "endsWith" | "indexOf" | "charAt" | "replace" | "replaceAll",
            [],
        ) => return Err(Raise::Mismatch),
        ("format" | "valueOf" | "join", _) => return call_static("String", call),
        _ => return Err(Raise::NoMethod),
    })
}

pub(crate) fn call_static(class: &str, call: &Call) -> Res<Val> {
    Ok(match (class, call.name, call.args) {
        ("String", "new", []) => "".into(),
        ("String", "new" | "valueOf", [Val::List(letters)]) if letters.kind == ListKind::CHARS => {
            letters.items().iter().map(Val::to_string).collect::<String>().into()
        }
        ("String", "new", [bytes @ Val::List(_), charset @ ..]) => {
            encoding::decode(&encoding::bytes_of(bytes)?, charset.first())?.into()
        }
        ("String", "new", [text]) => call.text(text)?.into(),
        ("String", "valueOf", [val]) | ("Boolean" | "Character", "toString", [val]) => val.text().into(),
        ("String", "format", [locale @ Val::Native(_), pattern, args @ ..]) => {
            lang::format_in(locale, &call.text(pattern)?, &call.spread(args), call.env)?.into()
        }
        ("String", "format", [pattern, args @ ..]) => {
            lang::format(&call.text(pattern)?, &call.spread(args), call.env)?.into()
        }
        ("String", "join", [separator, parts @ ..]) => {
            let parts = if let [Val::List(list)] = parts { list.to_vec() } else { parts.to_vec() };
            let text = |part: &Val| {
                part.as_str()
                    .or(part.is_null().then_some("null"))
                    .map(Name::new)
                    .ok_or_else(|| Raise::cast(part, "java.lang.CharSequence"))
            };
            let parts = parts.iter().map(text).collect::<Res<Vec<_>>>()?;
            join(&parts, &call.text(separator)?, call)?
        }
        ("Boolean", "valueOf" | "parseBoolean" | "new", [val]) => {
            coerce::to_bool(val).map_err(|_| Raise::Mismatch)?.into()
        }
        ("Boolean", "compare", [left, right]) => left.compare_to(right)?.into(),
        ("Character", name, [Val::Char(letter)]) => match name {
            "isDigit" => letter.is_numeric().into(),
            "isLetter" | "isAlphabetic" => letter.is_alphabetic().into(),
            "isLetterOrDigit" => letter.is_alphanumeric().into(),
            "isUpperCase" => letter.is_uppercase().into(),
            "isLowerCase" => letter.is_lowercase().into(),
            "isWhitespace" => is_white(*letter).into(),
            "toUpperCase" => Val::Char(letter.to_uppercase().next().unwrap_or(*letter)),
            "toLowerCase" => Val::Char(letter.to_lowercase().next().unwrap_or(*letter)),
            "getNumericValue" => letter.to_digit(36).map_or(-1, |digit| digit as i32).into(),
            _ => return Err(Raise::NoMethod),
        },
        _ => return Err(Raise::NoMethod),
    })
}

/// Joins texts, unless the result would pass the limit on size.
pub fn join(parts: &[Name], separator: &str, call: &Call) -> Res<Val> {
    call.env.bulk(parts.iter().map(|part| part.len() + separator.len()).sum())?;
    Ok(parts.join(separator).into())
}
