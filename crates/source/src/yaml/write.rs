//! Texts as YAML reads them back.

use super::plain_value;

/// In a block or between braces; with quotes only where they are needed.
pub fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|first: char| first.is_alphanumeric() || "$_./".contains(first))
        && !text.ends_with(' ')
        && text.chars().all(|it| it.is_alphanumeric() || " $_-./()".contains(it))
        && plain_value(text).as_str().is_some();
    if is_plain { text.to_owned() } else { quoted(text) }
}

/// Between double quotes, which is JSON too.
pub fn quoted(text: &str) -> String {
    // YAML takes these for line breaks or forbids them, though JSON leaves them as they are.
    let escaped = |letter: char| match letter {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(letter))
        }
        _ => letter.to_string(),
    };
    serde_json::Value::from(text).to_string().chars().map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use crate::SourceFile;
    use crate::yaml::{parse, scalar};
    use runthrough_core::Dice;

    #[test]
    fn any_text_reads_back_from_a_block_and_from_braces() {
        let letters: Vec<_> = "aé1e.-/$_( ):#,'\"\\\n\t\0\u{7f}\u{85}\u{2028}\u{feff}\u{ffff}😀".chars().collect();
        let mut dice = Dice::new(1);
        for _ in 0..3000 {
            let text: String = (0..dice.below(5)).map(|_| letters[dice.below(letters.len())]).collect();
            let spelt = scalar(&text);
            assert!(!spelt.contains(|it: char| it.is_control() || it == '\u{2028}'), "{spelt:?}");
            for yaml in [format!("a: {spelt}"), format!("{{ a: {spelt} }}")] {
                let tree = parse(&SourceFile::new("", &yaml)).unwrap();
                assert_eq!(tree.get("a").unwrap().value().as_str(), Some(text.as_str()), "{yaml}");
            }
        }
    }
}
