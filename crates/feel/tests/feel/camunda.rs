//! Where Camunda's FEEL departs from the standard. The Camunda 7 results are those of its FEEL engine 1.19.3.

use crate::{evaluate_with, gives};
use runthrough_core::{FaultKind, Value};
use runthrough_feel::Expression;
use runthrough_feel::Flavour::{Camunda7, Camunda8};
use runthrough_java::Thrown;

#[test]
fn it_has_further_functions_and_backticks() {
    gives(
        Camunda7,
        r#"[is defined(x), get or else(x, 2), is empty([]), is blank(" ")] => [false, 2, true, true]
        [trim(" a "), to base64("FEEL"), extract("a1b22", "[0-9]+")] => ["a", "RkVFTA==", ["1", "22"]]
        [partition([1, 2, 3], 2), duplicate values([1, 2, 1])] => [[[1, 2], [3]], [1]]
        get value({a: {b: 1}}, ["a", "b"]) => 1
        {a b: 1, c: `a b`}.c => 1
        last day of month(date("2020-02-01")) => 2020-02-29"#,
    );
}

#[test]
fn each_version_has_only_its_own_functions() {
    gives(Camunda8, r#"[from json("{\"a\": [1]}").a, to json({a: 1.5}), is(1, 1)] => [[1], "{"a":1.5}", null]"#);
    gives(Camunda7, r#"to json(1) => null"#);
}

#[test]
fn its_corners_are_kept() {
    gives(
        Camunda7,
        r#"1 in [1, 2] and true => false
        5 in (> 1 and < 10) => true
        5 in (true) => true
        for x in [1, 2], y in [x] return y => [null, null]
        duration("P1D") * 1.5 => P1D
        (date("2020-03-01") - date("2020-01-01")) / duration("P7D") => 8
        @"2020-01-01T10:00:00Z" = @"2020-01-01T11:00:00+01:00" => false
        [date and time("2020-01-01T10:00"), duration("PT-5M")] => [2020-01-01T10:00:00, -PT5M]
        [string(1.50), string(100 / 0.1), string(duration("PT0S"))] => ["1.50", "1.00E+3", "P0D"]
        date and time("2020-01-01T24:00:00") => null
        count(7) => null"#,
    );
}

#[test]
fn its_patterns_are_javas() {
    gives(
        Camunda7,
        r#"[matches("a b", "a\hb"), matches("a\n", "^a$"), matches("a", "\p{InBasicLatin}")] => [true, true, true]
        [matches("A", "a", "i"), matches("Ä", "ä", "i"), matches("Ä", "(?iu)ä")] => [true, false, true]
        [matches("a", "a{"), matches("a", "(")] => [null, null]"#,
    );
}

#[test]
fn what_its_grammar_lacks_is_refused() {
    for text in ["1 + if true then 1 else 2", "1 = 1 = true", "x = [1..2]", "1e3", "function(a: number) a", "f(1)(2)"] {
        assert!(Expression::parse(text).is_err(), "{text}");
    }
}

#[test]
fn numbers_come_back_in_the_engines_types() {
    assert_eq!(evaluate_with(Camunda7, "[1.0, 1 / 4]", &[]), Ok(Value::list([Value::Long(1), Value::Double(0.25)])));
    assert_eq!(evaluate_with(Camunda8, "x * 10", &[("x", 0.1.into())]), Ok(Value::Int(1)));
}

#[test]
fn a_failed_assertion_is_thrown() {
    let thrown = evaluate_with(Camunda8, r#"assert(x, x != null, "no x")"#, &[]);
    assert_eq!(thrown, Err(Thrown::Exception("Assertion failure: no x".into())));
}

#[test]
fn an_applications_function_needs_a_mock() {
    assert!(
        matches!(evaluate_with(Camunda7, "score(1)", &[]), Err(Thrown::Fault(fault)) if fault.kind == FaultKind::Unmocked)
    );
}

#[test]
fn an_xml_variable_is_a_context() {
    let order = [("x", Value::Xml(r#"<order id="7"><line>a</line><line>b</line></order>"#.into()))];
    assert_eq!(evaluate_with(Camunda7, "x.order.`@id` + x.order.line[2].`$content`", &order), Ok("7b".into()));
}
