//! Breaking labels into lines. Widths are estimates, since the reader's fonts are not known.

pub const LINE: f64 = 14.0;

pub fn width(text: &str) -> f64 {
    let of = |letter: char| match letter {
        'i' | 'j' | 'l' | '.' | ',' | ':' | ';' | '\'' | '|' | '!' | 'I' => 3.0,
        ' ' | 'f' | 't' | 'r' | '(' | ')' | '[' | ']' | '-' | '/' | '"' => 3.9,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 10.0,
        '\u{2e80}'.. => 12.0,
        _ if letter.is_uppercase() => 8.2,
        _ => 6.6,
    };
    text.chars().map(of).sum()
}

pub fn widest(lines: &[String]) -> f64 {
    lines.iter().map(|line| width(line)).fold(0.0, f64::max)
}

/// Keeps the text's own line breaks, and cuts a word only if it is far wider than a line.
pub fn wrap(text: &str, most: f64) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let mut line = String::new();
        for word in paragraph.split_whitespace() {
            if !line.is_empty() && width(&line) + width(" ") + width(word) > most {
                lines.push(std::mem::take(&mut line));
            }
            if !line.is_empty() {
                line.push(' ');
            }
            let is_too_wide = width(word) > most + 12.0;
            for letter in word.chars() {
                if is_too_wide && width(&line) > (most - 6.0).max(6.0) {
                    lines.push(std::mem::take(&mut line));
                }
                line.push(letter);
            }
        }
        lines.extend((!line.is_empty()).then_some(line));
    }
    lines
}

/// At most so many lines; an ellipsis stands for the rest.
pub fn clipped(mut lines: Vec<String>, most: usize) -> Vec<String> {
    if lines.len() > most.max(1) {
        lines.truncate(most.max(1));
        lines.last_mut().into_iter().for_each(|last| last.push('…'));
    }
    lines
}
