//! Parsing. What expressions evaluate to is compared with the real engines in the crate `script`.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use runthrough_juel::Expression;

#[test]
fn a_syntax_error_has_its_place_and_its_cause() {
    for (text, offset, cause) in [
        ("${a = 1}", 4, "`==`"),
        ("${a > }", 6, "expected a value, but found `}`"),
        ("${a", 3, "the end of the text"),
        ("${}", 2, "expected a value"),
        ("ä ${'open}", 5, "closing '"),
        ("${'\\d'}", 2, "no escape"),
        ("${a.empty}", 4, "the keyword `empty`"),
        ("${a} #{b}", 5, "cannot stand in one text"),
        ("${f(1 2)}", 6, "`,` or `)`"),
        ("${a ? b : c(1)}", 14, "expected `:`"),
        ("${99999999999999999999}", 2, "too large"),
    ] {
        let error = Expression::parse(text).unwrap_err();
        assert!(error.offset == offset && error.message.contains(cause), "{text}: {error:?}");
    }
}

#[test]
fn only_text_without_braces_is_a_literal() {
    for (text, literal) in [
        ("", Some("")),
        ("5 $ #1 {x}", Some("5 $ #1 {x}")),
        ("\\${a}", Some("${a}")),
        ("${'a'}", None),
        ("a${1}", None),
    ] {
        assert_eq!(Expression::parse(text).unwrap().literal(), literal);
    }
}

#[test]
fn names_and_calls_are_listed_once_in_their_order() {
    let expression =
        Expression::parse("${b.rate(a, b.rate(c[d]))} ${var:eq(e, f(a.size()))} ${execution.foo()}").unwrap();
    assert_eq!(expression.names(), ["b", "a", "c", "d", "e", "execution"]);
    assert_eq!(expression.calls(), ["b.rate", "f"]);
}

#[test]
fn deep_nesting_is_refused_but_a_long_chain_is_not() {
    for open in ["(", "!", "a[", "f(", "a?a:", "a."] {
        let error = Expression::parse(&format!("${{{}a}}", open.repeat(100_000))).unwrap_err();
        assert!(error.message.contains("RUNTHROUGH_MAX_EXPRESSION_DEPTH"), "{open}");
    }
    assert_eq!(Expression::parse(&format!("${{{}b}}", "a || ".repeat(20_000))).unwrap().names(), ["a", "b"]);
}

#[test]
fn any_run_of_tokens_parses_or_has_an_error_inside_it() {
    let tokens: Vec<&str> =
        "${ #{ } a var : . ( ) [ ] , ? ' \" \\ 1 e .5 - ! empty and < = ä 🧀 \u{a0}".split(' ').chain([" "]).collect();
    let (mut random, mut parsed) = (ChaCha8Rng::seed_from_u64(1), 0);
    for _ in 0..20_000 {
        let body: String = (0..random.random_range(1..7)).map(|_| *tokens.choose(&mut random).unwrap()).collect();
        let text = format!("${{{body}}}");
        match Expression::parse(&text) {
            Ok(expression) => parsed += usize::from(expression.text() == text),
            Err(error) => assert!(text.is_char_boundary(error.offset), "{text}"),
        }
    }
    assert!(parsed > 500);
}
