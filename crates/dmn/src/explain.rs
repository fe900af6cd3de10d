//! Notes on why a table chose as it did.

use crate::cell::Cell;
use crate::table::{HitPolicy, Table};
use runthrough_core::{Value, What};
use runthrough_feel::{Machine, literal};
use runthrough_java::Thrown;
use runthrough_source::one_line;

/// Whether a cell in this column accepts the input.
type Accepts<'a> = dyn FnMut(&mut Machine<'_>, &Cell, usize) -> Result<bool, Thrown> + 'a;

/// A cell's text on one line.
pub(crate) fn quoted(cell: &Cell) -> String {
    let text = one_line(&cell.text);
    format!("`{}{}`", &text[..text.floor_char_boundary(100)], if text.len() > 100 { "…" } else { "" })
}

/// Tells the inputs, the rules that matched, and the cells that stopped the nearest of the others.
pub(crate) fn table(
    table: &Table,
    inputs: &[Value],
    hits: &[usize],
    machine: &mut Machine<'_>,
    accepts: &mut Accepts<'_>,
) {
    const SHOWN: usize = 3;
    let named = table.inputs.iter().zip(inputs).filter(|(input, _)| !input.expression.is_empty());
    let given: Vec<String> =
        named.map(|(input, value)| format!("{} is {}", quoted(&input.expression), literal(value))).collect();
    let place = |line| format!("{}:{line}", table.file.file_name().unwrap_or_default().display());
    let lines = if let [only] = hits { format!(" ({})", place(table.rules[*only].line)) } else { String::new() };
    let given = if given.is_empty() { String::new() } else { format!(" where {}", given.join(", ")) };
    (machine.trace)(What::Note(
        None,
        format!("in {}, {} matched{lines}{given}", table.owner, Table::rules_named(hits)),
    ));

    // Trying a cell again must not show: no further notes, and no further calls of mocks.
    machine.explain = false;
    let mut others: Vec<(usize, Vec<usize>)> = Vec::new();
    for (index, rule) in table.rules.iter().enumerate().filter(|(index, _)| hits.binary_search(index).is_err()) {
        let tried = rule.conditions.iter().enumerate().filter(|(_, cell)| cell.calls().is_empty());
        let mut failed: Vec<usize> = tried
            .filter(|(column, cell)| accepts(machine, cell, *column) != Ok(true))
            .map(|(column, _)| column)
            .collect();
        if failed.is_empty() {
            failed.extend(rule.conditions.iter().position(|cell| !cell.calls().is_empty()));
        }
        others.push((index, failed));
    }
    machine.explain = true;

    let (shadowed, mut missed): (Vec<_>, Vec<_>) = others.into_iter().partition(|(_, failed)| failed.is_empty());
    if !shadowed.is_empty() && table.policy == HitPolicy::First {
        let rules = Table::rules_named(&shadowed.iter().map(|(index, _)| *index).collect::<Vec<_>>());
        (machine.trace)(What::Note(None, format!("{rules} would match too, but the hit policy is FIRST")));
    }
    let fewest = missed.iter().map(|(_, failed)| failed.len()).min();
    missed.retain(|(_, failed)| Some(failed.len()) == fewest);
    missed.sort_by_key(|(index, _)| hits.first().map_or(0, |hit| hit.abs_diff(*index)));
    for (index, failed) in missed.iter().take(SHOWN) {
        let cells = &table.rules[*index].conditions;
        let reasons = failed.iter().map(|column| match &table.inputs[*column].expression {
            input if input.is_empty() => format!("{} is not true", quoted(&cells[*column])),
            input => {
                format!("{} is {}, which fails {}", quoted(input), literal(&inputs[*column]), quoted(&cells[*column]))
            }
        });
        let reasons = reasons.collect::<Vec<_>>().join("; ");
        let note = format!("rule {} came nearest ({}): {reasons}", index + 1, place(cells[failed[0]].line));
        (machine.trace)(What::Note(Some(table.node(*index)), note));
    }
}
