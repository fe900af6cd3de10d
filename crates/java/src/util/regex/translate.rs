//! Java's syntax of regular expressions to that of the engine that runs them here.

/// Java's own complaint about a malformed pattern.
pub type Malformed = &'static str;

/// The end of the text, or the place before its last line break.
const END: &str = r"(?=\r?\n?\z)";

/// Java's classes are ASCII, where the engine's would take all of Unicode.
fn class(name: &str) -> Option<&'static str> {
    Some(match name {
        "d" | "Digit" => "0-9",
        "w" => "0-9A-Za-z_",
        "s" | "Space" => r"\x20\t\n\x0B\x0C\r",
        "h" => r"\x20\t\xA0",
        "Lower" => "a-z",
        "Upper" => "A-Z",
        "Alpha" => "A-Za-z",
        "Alnum" => "0-9A-Za-z",
        "XDigit" => "0-9A-Fa-f",
        "Blank" => r"\x20\t",
        "ASCII" => r"\x00-\x7F",
        "Cntrl" => r"\x00-\x1F\x7F",
        "Print" => r"\x20-\x7E",
        "Punct" => r"\x21-\x2F\x3A-\x40\x5B-\x60\x7B-\x7E",
        _ => return block(name.strip_prefix("In")?),
    })
}

/// The members of the Unicode blocks that patterns commonly name.
pub fn block(name: &str) -> Option<&'static str> {
    Some(match name {
        "BasicLatin" => r"\x00-\x7F",
        "Latin-1Supplement" => r"\x{80}-\x{FF}",
        "LatinExtended-A" => r"\x{100}-\x{17F}",
        "LatinExtended-B" => r"\x{180}-\x{24F}",
        "CombiningDiacriticalMarks" => r"\x{300}-\x{36F}",
        "Greek" => r"\x{370}-\x{3FF}",
        "Cyrillic" => r"\x{400}-\x{4FF}",
        "CurrencySymbols" => r"\x{20A0}-\x{20CF}",
        "CJKUnifiedIdeographs" => r"\x{4E00}-\x{9FFF}",
        _ => return None,
    })
}

fn literal(letter: char) -> String {
    if letter.is_alphanumeric() { letter.to_string() } else { format!("\\x{{{:X}}}", letter as u32) }
}

/// Translates what follows a backslash, and gives the rest of the pattern.
fn escape(source: &str) -> Result<(String, &str), Malformed> {
    let mut letters = source.chars();
    let letter = letters.next().ok_or("Unexpected internal error")?;
    let rest = letters.as_str();
    let bracketed = |members: &str| format!("[{}{members}]", if letter.is_uppercase() { "^" } else { "" });
    Ok(match (letter, rest.strip_prefix('{').and_then(|braced| braced.split_once('}'))) {
        ('Q', _) => {
            let (quoted, rest) = rest.split_once("\\E").unwrap_or((rest, ""));
            (quoted.chars().map(literal).collect(), rest)
        }
        ('p' | 'P', Some((name, rest))) => {
            (class(name).map_or_else(|| format!("\\{letter}{{{}}}", name.trim_start_matches("Is")), bracketed), rest)
        }
        ('x', Some((code, rest))) => (format!("\\x{{{code}}}"), rest),
        ('R', _) => (r"(?:\r\n|[\n\r])".to_owned(), rest),
        ('Z', _) => (END.to_owned(), rest),
        _ if !letter.is_ascii_alphanumeric() => (literal(letter), rest),
        _ => (class(&letter.to_ascii_lowercase().to_string()).map_or_else(|| format!("\\{letter}"), bracketed), rest),
    })
}

pub fn translate(source: &str) -> Result<String, Malformed> {
    let has_flag = |flag: char| {
        source
            .split("(?")
            .skip(1)
            .any(|group| group.chars().take_while(char::is_ascii_alphabetic).any(|own| own == flag))
    };
    let folds_only_ascii = has_flag('i') && !has_flag('u') && !has_flag('U');
    let (mut out, mut rest) = (String::new(), source);
    let (mut groups, mut classes, mut previous) = (0u32, 0u32, '(');
    while let Some(letter) = rest.chars().next() {
        rest = &rest[letter.len_utf8()..];
        let mut translated = letter.to_string();
        match letter {
            '\\' => (translated, rest) = escape(rest)?,
            '[' => classes += 1,
            ']' if classes > 0 && previous != '[' => classes -= 1,
            ']' | '~' => translated = literal(letter),
            _ if classes > 0 => {}
            '(' => groups += 1,
            ')' => groups = groups.checked_sub(1).ok_or("Unmatched closing ')'")?,
            '*' | '+' if matches!(previous, '(' | '|') => return Err("Dangling meta character"),
            '?' if out.is_empty() || previous == '|' => return Err("Dangling meta character"),
            '{' if !rest.starts_with(|digit: char| digit.is_ascii_digit()) => return Err("Illegal repetition"),
            '.' if !has_flag('s') => translated = r"[^\n\r]".to_owned(),
            '$' if !has_flag('m') => translated = END.to_owned(),
            _ if folds_only_ascii && !letter.is_ascii() => translated = format!("(?-i:{letter})"),
            _ => {}
        }
        out.push_str(&translated);
        previous = letter;
    }
    match (classes, groups) {
        (0, 0) => Ok(out),
        (0, _) => Err("Unclosed group"),
        _ => Err("Unclosed character class"),
    }
}
