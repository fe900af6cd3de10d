//! Gherkin's keywords in each language.

use runthrough_source::nearest;

const TABLE: &str = include_str!("keywords.txt");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Heading {
    Feature,
    Rule,
    Background,
    Scenario,
    Examples,
}

impl Heading {
    pub fn takes_steps(self) -> bool {
        matches!(self, Heading::Background | Heading::Scenario)
    }
}

pub struct Keywords {
    headings: Vec<(Heading, &'static str)>,
    /// The longest first, each with the blank that must follow it, if one must.
    steps: Vec<String>,
}

pub fn languages() -> impl Iterator<Item = &'static str> {
    TABLE.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split(';').next())
}

impl Keywords {
    pub fn of(language: &str) -> Option<Keywords> {
        let mut columns = TABLE.lines().find_map(|line| line.strip_prefix(language)?.strip_prefix(';'))?.split(';');
        let kinds = [Heading::Feature, Heading::Rule, Heading::Background, Heading::Scenario, Heading::Examples];
        let headings = kinds.into_iter().zip(&mut columns);
        let headings = headings.flat_map(|(kind, words)| words.split('|').map(move |word| (kind, word))).collect();
        let mut steps: Vec<String> = columns.next()?.split('|').chain(["*_"]).map(|it| it.replace('_', " ")).collect();
        steps.sort_by_key(|word| std::cmp::Reverse(word.len()));
        Some(Keywords { headings, steps })
    }

    /// The headings that a line may be, since some languages have one word for two, and its title.
    pub fn heading<'a>(&self, line: &'a str) -> impl Iterator<Item = (Heading, &'a str)> {
        let title = |word: &str| Some(line.strip_prefix(word)?.strip_prefix(':')?.trim());
        self.headings.iter().filter_map(move |(kind, word)| Some((*kind, title(word)?)))
    }

    /// A step's text without its keyword.
    pub fn step<'a>(&self, line: &'a str) -> Option<&'a str> {
        self.steps.iter().find_map(|word| line.strip_prefix(word.as_str())).map(str::trim)
    }

    pub fn word(&self, heading: Heading) -> &'static str {
        self.headings.iter().find(|(kind, _)| *kind == heading).map_or("", |(_, word)| word)
    }

    /// The heading that a line's beginning resembles.
    pub fn near_heading(&self, line: &str) -> Option<&'static str> {
        let words = || self.headings.iter().map(|(_, word)| *word);
        match line.split_once(':') {
            Some((before, _)) if let Some(near) = nearest(before.trim(), words()) => Some(near),
            _ => words().find(|word| line.split_whitespace().next().is_some_and(|it| it.eq_ignore_ascii_case(word))),
        }
    }

    /// The step keyword that a word resembles.
    pub fn near_step(&self, word: &str) -> Option<&str> {
        nearest(word, self.steps.iter().map(|word| word.trim_end()))
    }
}
