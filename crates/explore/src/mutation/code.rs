//! Changes to conditions, durations and values, in whatever language.

/// The condition with each of its comparisons in turn moved to the other side of its boundary.
pub(super) fn boundaries(code: &str, is_cell: bool) -> Vec<String> {
    const SIGNS: [(&str, &str); 8] = [
        ("<=", "<"),
        (">=", ">"),
        ("<", "<="),
        (">", ">="),
        (" le ", " lt "),
        (" ge ", " gt "),
        (" lt ", " le "),
        (" gt ", " ge "),
    ];
    let (mut all, mut quote, mut skip) = (Vec::new(), None, 0);
    for (at, letter) in code.char_indices() {
        let (before, rest) = code.split_at(at);
        if quote.is_some() || matches!(letter, '"' | '\'') {
            quote = if quote == Some(letter) { None } else { quote.or(Some(letter)) };
            continue;
        }
        // A changed arrow or shift would not parse, and any scenario would notice that.
        let is_arrow = letter == '>' && before.ends_with(['-', '=', '<', '>'])
            || letter == '<' && before.ends_with('<')
            || ["<<", ">>", "<=>", "<>"].iter().any(|sign| rest.starts_with(sign));
        let range = |text: &str| is_cell && text.contains("..") && !text.contains(',');
        let is_first = before.rsplit(',').next().is_some_and(|it| it.trim().is_empty())
            && range(rest.split(',').next().unwrap_or(""));
        let is_last = rest[letter.len_utf8()..].split(',').next().is_some_and(|it| it.trim().is_empty())
            && range(before.rsplit(',').next().unwrap_or(""));
        let change = match letter {
            '[' if is_first => Some(("[", "]")),
            '(' | ']' if is_first => Some(("(", "[")),
            ']' if is_last => Some(("]", "[")),
            ')' | '[' if is_last => Some((")", "]")),
            _ => SIGNS.into_iter().find(|(old, _)| rest.starts_with(old) && !is_arrow),
        };
        if let Some((old, new)) = change.filter(|_| at >= skip) {
            all.push(format!("{before}{new}{}", &rest[old.len()..]));
            skip = at + old.len() - usize::from(old.ends_with(' '));
        }
    }
    all
}

/// `language` is that of a script.
pub(super) fn negated(code: &str, language: Option<&str>) -> Option<String> {
    let code = code.trim();
    let inside = code.strip_prefix(['$', '#']).and_then(|it| it.strip_prefix('{')?.strip_suffix('}'));
    match (inside, code.strip_prefix('='), language) {
        (Some(inside), ..) => Some(format!("${{!({inside})}}")).filter(|_| !inside.contains("${")),
        // Brackets around a comment or a statement would not parse.
        _ if code.starts_with("return ") || code.contains("//") && !language.is_some_and(|it| it.contains("xpath")) => {
            None
        }
        (_, Some(feel), _) => Some(format!("=not({})", feel.trim())),
        _ if code.is_empty() || code.contains(['\n', ';']) => None,
        (.., Some("groovy" | "javascript" | "js" | "ecmascript")) => Some(format!("!({code})")),
        (.., Some(_)) => Some(format!("not({code})")),
        _ => None,
    }
}

/// A duration or cycle with its first number doubled, or a date a year later.
pub(super) fn later(text: &str) -> Option<String> {
    if text.contains(['{', '(']) {
        return None;
    }
    let from = text.find('P').unwrap_or(0);
    let start = from + text[from..].find(|it: char| it.is_ascii_digit())?;
    let end = text[start..].find(|it: char| !it.is_ascii_digit()).map_or(text.len(), |length| start + length);
    let number: u32 = text[start..end].parse().ok()?;
    let is_date = end - start == 4 && text[end..].starts_with('-');
    let new = if is_date { u64::from(number) + 1 } else { (u64::from(number) * 2).max(1) };
    Some(format!("{}{new}{}", &text[..start], &text[end..]))
}

/// Another value of the same type, for a constant.
pub(super) fn other(text: &str) -> Option<String> {
    let text = text.trim();
    let inside = |quote: char| {
        text.strip_prefix(quote)?.strip_suffix(quote).filter(|it| !it.contains(quote)).map(|it| (quote, it))
    };
    match (text, text.parse::<i64>(), text.parse::<f64>(), inside('"').or(inside('\''))) {
        ("true", ..) => Some("false".into()),
        ("false", ..) => Some("true".into()),
        (_, Ok(number), ..) => Some(number.wrapping_add(1).to_string()),
        (_, _, Ok(number), _) => Some(format!("{:?}", number + 1.0)),
        (.., Some((quote, inside))) => Some(format!("{quote}not {inside}{quote}")),
        _ => None,
    }
}
