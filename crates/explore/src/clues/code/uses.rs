//! What the tokens around a path say of its value.

use super::{Scan, Scanner};
use crate::clues::UnknownId;
use crate::clues::tokens::Token;
use crate::clues::tokens::Token::{Literal, Sign, Word};
use crate::clues::unknown::Unknown;
use runthrough_core::Value;

const LONGEST: i64 = 20;

fn compares(token: &Token<'_>) -> bool {
    matches!(token, Sign("=" | "==" | "===" | "!=" | "!==") | Word("eq" | "ne")) || orders(token)
}

fn orders(token: &Token<'_>) -> bool {
    matches!(token, Sign("<" | ">" | "<=" | ">=") | Word("lt" | "gt" | "le" | "ge" | "between"))
}

impl Scanner<'_, '_> {
    pub(super) fn note_use(&mut self, id: UnknownId, start: usize, mut end: usize) {
        match (&self.tokens[..start], &self.tokens[end..]) {
            ([.., Word("count"), Sign("(")], _) => return self.measure(id, end + 1),
            ([.., Word("list"), Word("contains"), Sign("(")], [Sign(","), Literal(value), ..]) => {
                let element = self.clues.element(id);
                self.scan.touched.push(element);
                return self.clues.unknowns[element].compared_with(value);
            }
            // A default leaves a value that is there as it is.
            (_, [Sign("?"), Sign(":" | "?"), Literal(_), Sign(")"), sign, ..]) if compares(sign) => end += 4,
            // A conversion leaves a value much as it is.
            ([.., Sign("(")], [Sign(")"), sign, ..]) if compares(sign) => end += 1,
            _ => {}
        }
        // In a script, `a || b` mostly gives a default.
        let is_script = self.is_script;
        let joins = |token: &Token<'_>| {
            matches!(token, Sign("&" | "!") | Word("and" | "or" | "not")) || !is_script && *token == Sign("|")
        };
        let unknown = &mut self.clues.unknowns[id];
        let before = match &self.tokens[..start] {
            [.., Sign("=")] if self.is_script => &[],
            before => before,
        };
        let after = &self.tokens[end..];
        if note_constants(unknown, before, after, &mut self.scan) {
            return;
        }
        match (before, after) {
            ([.., Word("setAssignee"), Sign("(")], _) => unknown.uses.text = true,
            ([.., Word("empty")], _) | ([.., Word("empty"), Sign("(")], _) => unknown.uses.nullable = true,
            ([.., Word("defined" | "exists"), Sign("(")], _) => unknown.uses.optional = true,
            (_, [sign, ..]) | ([.., sign], _) if orders(sign) => {
                (unknown.uses.number, unknown.uses.ordered, self.scan.is_opaque) = (true, true, true);
            }
            (_, [Sign("*" | "/" | "-" | "%"), ..] | [Sign("+"), Literal(Value::Int(_) | Value::Double(_)), ..])
            | ([.., Sign("*" | "/" | "-" | "%")], _) => {
                unknown.uses.number = true;
                // What is compared is the result, but its constant is a good guess at the operand.
                let mut rest = after.windows(2).take(6);
                if let Some([_, Literal(value)]) = rest.find(|pair| compares(&pair[0])) {
                    unknown.borrowed.push(value.clone());
                }
            }
            ([.., Word("in")], _) | ([.., Word("sum"), Sign("(")], _) => _ = self.clues.element(id),
            (_, [Sign("."), Word("equals" | "equalsIgnoreCase"), Sign("("), Word(_), ..])
            | ([.., Word("equals" | "equalsIgnoreCase"), Sign("(")], [Sign(")"), ..]) => {
                (unknown.uses.compared, self.scan.is_opaque) = (true, true);
            }
            (_, [Sign("."), ..]) => {}
            (_, [sign, ..]) | ([.., sign], _) if compares(sign) => {
                (unknown.uses.compared, self.scan.is_opaque) = (true, true)
            }
            ([.., Word("if" | "while" | "not"), Sign("(")], [Sign(")"), ..])
            | ([.., Word("if")], _)
            | (_, [Sign("?"), Literal(_) | Word(_), ..]) => unknown.uses.flag = true,
            (_, [sign, ..]) | ([.., sign], _) if joins(sign) => unknown.uses.flag = true,
            _ => self.scan.bare.push(id),
        }
    }

    /// The size of a list is taken, and perhaps compared with what stands at this position.
    pub(super) fn measure(&mut self, list: UnknownId, at: usize) {
        let size = match &self.tokens[at.min(self.tokens.len())..] {
            [sign, Literal(size), ..] if compares(sign) => size.as_i64().filter(|size| *size < LONGEST).unwrap_or(0),
            _ => 0,
        };
        self.clues.element(list);
        self.clues.unknowns[list].lengths.extend((size - 1..=size + 1).filter_map(|it| usize::try_from(it).ok()));
    }
}

/// Notes the constants that a value is compared with, and says whether it is.
fn note_constants(unknown: &mut Unknown, before: &[Token<'_>], after: &[Token<'_>], scan: &mut Scan) -> bool {
    match (before, after) {
        (_, [Word("between"), Literal(low), _, Literal(high), ..]) => {
            unknown.uses.ordered = true;
            [low, high].into_iter().for_each(|value| unknown.compared_with(value));
        }
        (_, [sign, Literal(value), ..]) | ([.., Literal(value), sign], _) if compares(sign) => {
            unknown.uses.ordered |= orders(sign);
            scan.is_opaque |= orders(sign) && value.as_f64().is_none();
            unknown.compared_with(value);
        }
        (_, [sign, Word("date"), ..]) if compares(sign) => {
            let texts = after.iter().take(6).filter_map(|it| if let Literal(it) = it { it.as_str() } else { None });
            texts.filter_map(|text| text.parse().ok()).for_each(|time| unknown.compared_with(&Value::Date(time)));
        }
        ([.., Literal(value), Sign("."), Word("equals" | "equalsIgnoreCase"), Sign("(")], _)
        | ([.., Word("contains" | "with" | "equals" | "eq" | "ne"), Sign("(")], [Sign(","), Literal(value), ..]) => {
            unknown.compared_with(value);
        }
        (_, [Word("in"), Sign("(" | "["), rest @ ..]) => {
            scan.is_opaque = true;
            for token in rest.iter().take_while(|token| !matches!(token, Sign(")" | "]"))) {
                match token {
                    Literal(value) => unknown.compared_with(value),
                    other => unknown.uses.ordered |= *other == Sign("."),
                }
            }
        }
        _ => return false,
    }
    true
}
