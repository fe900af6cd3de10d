//! The standard's grammar and operators.

use crate::{evaluate_with, gives};
use runthrough_core::{Value, Vars};
use runthrough_feel::Expression;
use runthrough_feel::Flavour::Standard;
use std::sync::Arc;

#[test]
fn numbers_are_decimal_with_34_digits() {
    gives(
        Standard,
        "0.1 + 0.2 => 0.3
        2 / 3 => 0.6666666666666666666666666666666667
        9223372036854775807 + 1 => 9223372036854775808
        1e34 + 5 => 10000000000000000000000000000000000
        1e34 + 15 => 10000000000000000000000000000000020
        1e34 - 0.6 => 9999999999999999999999999999999999
        2 ** 0.5 => 1.414213562373095048801688724209698
        2 + 3 * 4 ** 2 => 50
        7 / 0 => null
        1e6144 * 10 => null",
    );
}

#[test]
fn logic_has_three_values() {
    gives(
        Standard,
        r#"null and false => false
        null and true => null
        7 or true => true
        7 = "7" => null
        7 = null => false
        if null then "a" else "b" => "b""#,
    );
}

#[test]
fn lists_are_indexed_filtered_and_walked() {
    gives(
        Standard,
        "[5, 6, 7][-1] => 7
        [][1] => null
        [{k: 1}, {k: 4}][k > 2].k => [4]
        for a in [1, 2], b in a..2 return a * 10 + b => [11, 12, 22]
        for n in 1..4 return n + sum(append(partial, 0)) => [1, 3, 7, 15]
        some n in [1, 9] satisfies n > 8 => true
        every n in [] satisfies false => true",
    );
}

#[test]
fn ranges_are_values_and_tests() {
    gives(
        Standard,
        "4 in ]4..9] => false
        4 in (< 2, [4..9[) => true
        4 in [[0..1], [3..5]] => true
        4 in (? * 2 = 8) => true
        4 in [4] and false => false
        (>= 3).start included => true
        [3..8] instance of range<number> => true",
    );
}

#[test]
fn temporals_follow_the_calendar_and_their_zones() {
    gives(
        Standard,
        r#"@"2032-01-31" + @"P1M" => 2032-02-29
        @"2030-03-30T12:00:00@Europe/Paris" + @"P1D" => 2030-03-31T13:00:00@Europe/Paris
        @"2030-01-01T01:00:00+01:00" = @"2030-01-01T00:00:00Z" => true
        @"2030-01-01T01:00:00" < @"2031-01-01T00:00:00Z" => null
        @"23:30:00" + @"PT1H" => 00:30:00
        @"P1D" * 1.5 => P1DT12H
        (@"2030-03-01" - @"2030-02-01").days => 28
        today() => 2030-01-07"#,
    );
}

#[test]
fn functions_close_over_their_names_and_check_their_types() {
    gives(
        Standard,
        r#"{add: function(a) function(b) a + b, r: add(2)(3)}.r => 5
        {f: function(n) if n = 0 then 1 else n * f(n - 1)}.f(5) => 120
        (function(a, b) a - b)(b: 1, a: 9) => 8
        (function(a: number) true)("1") => null
        (function(a: list<number>) a)(1) => [1]"#,
    );
}

#[test]
fn a_name_with_spaces_needs_no_declaration() {
    let variables = [("Monthly  income", 1.into()), ("Monthly income", 900.into()), ("rent 2030", 400.into())];
    assert_eq!(evaluate_with(Standard, "Monthly\n income - rent 2030 > 0 and true", &variables), Ok(true.into()));
    assert_eq!(evaluate_with(Standard, "Monthly income - rent 2030", &variables), Ok(500.into()));
}

#[test]
fn a_declared_name_may_hold_symbols_and_keywords() {
    gives(Standard, "{a: 5, b: 2, a-b: a - b, rock and roll: a-b * 2, r: rock and roll}.r => 6");
}

#[test]
fn reading_a_variable_copies_nothing() {
    let items = Arc::new(vec![Value::Int(1); 100]);
    let order = Value::map(Vars::from_iter([("items", Value::List(items.clone()))]));
    let Ok(Value::List(read)) = evaluate_with(Standard, "order.items", &[("order", order)]) else { panic!() };
    assert!(Arc::ptr_eq(&read, &items));
}

#[test]
fn a_syntax_error_has_a_place_and_a_hint() {
    for (text, offset, hint) in [
        ("a == 1", 3, "a single `=`"),
        ("a > 1 && b", 6, "`and` and `or`"),
        ("x = 'open'", 4, "double quotes"),
        ("1 + \"open", 4, "no closing quote"),
        ("if a then b", 11, "expected `else`"),
        ("gross pay + 1", 6, "backticks"),
    ] {
        let error = Expression::parse(text).unwrap_err();
        assert!(error.offset == offset && error.message.contains(hint), "{text}: {error:?}");
    }
}

#[test]
fn names_leave_out_what_the_expression_binds() {
    let expression = Expression::parse("{n: a.b, m: for x in c return x + n + count(d)}").unwrap();
    assert_eq!(expression.names(), ["a", "c", "d"]);
}
