//! Gherkin takes any line that it does not know, below a heading, for description. This finds the
//! steps that would be lost in that way.

use super::keywords::{Heading, Keywords};
use super::parse::Section;
use super::{machine, process};
use runthrough_source::{Diagnostic, edits};
use std::path::Path;

fn is_sentence(text: &str) -> bool {
    machine::SENTENCES.find(text).is_some() || process::SENTENCES.find(text).is_some()
}

fn is_like_a_sentence(text: &str) -> bool {
    machine::SENTENCES.nearest(text).or_else(|| process::SENTENCES.nearest(text)).is_some()
}

/// What becomes of a line, and the remedy.
type Loss = (&'static str, String);

pub fn lost_step(file: &Path, section: &Section, keywords: &Keywords) -> Option<Diagnostic> {
    let lines = &section.description;
    lines.iter().enumerate().find_map(|(index, (at, text))| {
        // Prose may begin like a heading too, so there must be steps at stake.
        let before_steps =
            lines.get(index + 1).map_or(!section.steps.is_empty(), |next| keywords.step(next.1).is_some());
        let (what, remedy) = misspelt_heading(text, section, keywords)
            .filter(|_| before_steps)
            .or_else(|| stray_step(text, keywords))
            .or_else(|| misspelt_step(text, section, keywords))?;
        let message = format!("`{}` {what}", crate::shortened(text, 80));
        Some(Diagnostic::error(file, message).at(at.line, at.column).remedy(remedy))
    })
}

fn misspelt_heading(text: &str, section: &Section, keywords: &Keywords) -> Option<Loss> {
    // Below a scenario, a line such as `Role: clerk` is prose.
    let is_scenario = |near: &str| {
        keywords.heading(&format!("{near}:")).any(|(heading, _)| heading == Heading::Scenario)
            && text.split_once(':').is_some_and(|(word, _)| edits(word.trim(), near) <= 1)
    };
    let near = keywords.near_heading(text).filter(|near| !section.heading.takes_steps() || is_scenario(near))?;
    Some(("is no heading, so the steps below it would not run by themselves", format!("did you mean `{near}:`?")))
}

fn stray_step(text: &str, keywords: &Keywords) -> Option<Loss> {
    keywords.step(text).is_some_and(is_sentence).then(|| {
        let remedy = format!("put `{}:` above it, and check the spelling there", keywords.word(Heading::Scenario));
        ("is a step outside any scenario, so it would not run", remedy)
    })
}

/// A step whose keyword is misspelt, missing, or has no blank after it.
fn misspelt_step(text: &str, section: &Section, keywords: &Keywords) -> Option<Loss> {
    let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let (near, rest) = (keywords.near_step(first), rest.trim_start());
    let resembles = || rest.contains('"') && is_like_a_sentence(rest);
    let glued = || text.char_indices().take(12).any(|(at, _)| is_sentence(&text[at..]));
    // Where no step is left, less doubt is needed.
    let is_all_there_is = || {
        near.is_some_and(|near| edits(first, near) == 0 || edits(first, near) == 1 && is_like_a_sentence(rest))
            || text.match_indices(' ').take(4).any(|(at, _)| is_sentence(text[at..].trim_start()))
    };
    let lost = match section.heading.takes_steps() {
        true if section.steps.is_empty() && is_all_there_is() => true,
        true => is_sentence(rest) || glued() || near.is_some() && resembles(),
        false => near.is_some() && is_sentence(rest),
    };
    let remedy =
        near.map_or("begin it with a keyword and a blank".into(), |near| format!("did you mean `{near} {rest}`?"));
    lost.then_some(("would be taken for description, and not run", remedy))
}
