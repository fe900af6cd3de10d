//! Scenarios with example rows, listed or in a CSV file.

use crate::shop::{HEAD, shop, suite};
use crate::support::{Outcome, Sandbox, example};

#[test]
fn the_expenses_example_passes_and_covers_its_models() {
    Sandbox::new().run(&["test", &example("expenses"), "--min-coverage", "100"]).exits(0).says("11 passed");
}

#[test]
fn columns_fill_names_data_ids_mocks_and_matchers() {
    let rows = "[{ok: true, at: [pick], price: 5, total: {$lt: 6}, no: false}, {ok: false, at: [], price: 7, total: 7, no: false}, \
                {ok: text, at: [approve], price: 9, total: 8, no: true}]";
    let steps = "{start: order, with: {note: 'is <ok>'}}, {complete: approve, with: {approved: <ok>}, rejected: <no>}, \
                 {expect: {waiting_at: <at>, vars: {total: <total>, note: {$contains: ' <ok>'}}}}";
    suite("", &format!("{{name: 'for <price>', examples: {rows}, mocks: {{price: {{output: {{total: <price>}}}}}}, steps: [{steps}]}}"))
        .says("1 failed, 2 passed")
        .says("failed: for 9")
        .says("expected total to be 8, but it is 9");
}

/// Each row fails, so that the report shows the values that were read.
fn read(csv: impl AsRef<[u8]>) -> Outcome {
    let steps = "{start: order, with: {a: <amount>, b: <zip>}}, {expect: {ended: true}}";
    let suite = format!("{HEAD}scenarios: [{{name: row, examples: rows.csv, steps: [{steps}]}}]");
    shop().file("a.test.yaml", suite).file("rows.csv", csv).run(&["test"])
}

#[test]
fn a_csv_file_reads_alike_however_it_was_saved() {
    let utf16: Vec<u8> = "\u{feff}amount\tzip\r\n12.5\t01067\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for csv in [
        &b"amount,zip\n12.5,01067"[..],
        b"\xef\xbb\xbfamount,zip\r\n\r\n12.5,01067\r\n,\r\n",
        b"sep=;\nOrders of May;\n\nZip;Amount;\n01067;12,5;\n",
        b"\"amount\", zip ,_remark\n\"12.5\", 01067 ,\"one, two\"\n",
        &utf16,
    ] {
        read(csv).says(r#"a = 12.5, b = "01067""#).says(": 1 failed").never_says("warning");
    }
}

#[test]
fn cells_have_yamls_types() {
    read("amount,zip\nTRUE,\n\"[1, x]\",'42'\n").says("a = true, b = null").says(r#"a = [1, "x"], b = "42""#);
}

#[test]
fn a_column_of_postcodes_is_text_throughout() {
    read("amount,zip\n1,10115\n2,01067").says(r#"a = 1, b = "10115""#);
}

#[test]
fn a_formatted_number_is_not_taken_for_text() {
    for cell in ["$50", "50 €", "12%", "５０", "#DIV/0!", "1.000", "1.000,5"] {
        read(format!("amount;zip\n2,5;1\n{cell};1")).exits(2).says("may be a number or a text");
    }
}

#[test]
fn a_csv_file_that_could_be_misread_is_refused_with_its_line() {
    read("amount,zip\r\n\r\n\"1,234\",1\r\n").exits(2).says("rows.csv:3: error: `1,234` may be a number or a text");
    read("amount,zip\n1,2\n12,5,3\n").exits(2).says("rows.csv:3: error: this row has 3 cells");
    read("amount,zip\n").exits(2).says("would never run");
    read("amount,zip,Zip\n1,2,3").exits(2).says("two columns are named `zip`");
    read("amount,zap\n1,2").exits(2).says("no column `zip`");
    read(b"amount,zip\n1,K\xf6ln").exits(2).says("save the file as UTF-8");
}

#[test]
fn a_column_that_nothing_uses_is_pointed_out() {
    read("amount,zip,expected\n1,2,3").says("never uses <expected>");
}

#[test]
fn many_failed_rows_do_not_flood_the_report() {
    let outcome = read(format!("amount,zip\n{}", "1,2\n".repeat(500)));
    outcome.exits(1).says("and 480 more failed rows").says("(example at rows.csv:21)");
    assert!(outcome.stdout.lines().count() < 70, "{}", outcome.stdout);
}

#[test]
fn no_row_is_lost_to_a_quote_and_none_made_of_a_heading() {
    read("amount,zip\n1,\"a\n2,b\n3,c\n").exits(2).says("rows.csv:2: error: a quote opens here and never closes");
    read("amount,zip\n1,\"a\nb\"\n").says(": 1 failed");
    read("amount,zip\n1,a\namount,zip\n2,b\n").says(": 2 failed");
    read("amount,zip\nEUR,\n1,a\n2,b\n").exits(2).says("rows.csv:2: error: `EUR` stands above a column of numbers");
    read("amount,zip\n'EUR',\n1,a\n2,b\n").says(": 3 failed");
}
