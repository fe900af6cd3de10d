//! Input that would never end, or exhaust the stack or the memory.

use crate::evaluate_with;
use runthrough_feel::Expression;
use runthrough_feel::Flavour::Standard;
use runthrough_java::Thrown;

/// With the stack that the runner's workers have.
fn on_a_worker(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(64 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn deep_nesting_is_a_syntax_error() {
    on_a_worker(|| {
        for opening in ["(", "[", "{a:", "-", "f(", "a.", "1 in ", "< ", "if a then b else ", "for a in b, a in "] {
            let text = opening.repeat(5000);
            let error = Expression::parse_as(&text, Standard).unwrap_err();
            assert!(error.message.contains("RUNTHROUGH_MAX_FEEL_NESTING"), "{opening}: {error}");
        }
    });
}

#[test]
fn a_long_chain_is_not_nesting() {
    assert_eq!(evaluate_with(Standard, &vec!["1"; 20_000].join(" + "), &[]), Ok(20_000.into()));
}

#[test]
fn endless_work_names_the_limit_that_it_passed() {
    on_a_worker(|| {
        for (text, limit) in [
            ("{f: function(n) f(n + 1)}.f(0)", "FEEL_DEPTH"),
            ("for i in 1..1e30 return i", "FEEL_STEPS"),
            (r#"for d in @"2030-01-01"..@"99999999-01-01" return d"#, "FEEL_STEPS"),
            ("for i in 1..99 return [partial[-1], partial[-1]]", "FEEL_STEPS"),
            (r#"for i in 1..99 return if i = 1 then "ab" else partial[-1] + partial[-1]"#, "FEEL_STEPS"),
            ("for i in 1..99999 return [partial[-1]]", "FEEL_VALUE_NESTING"),
            ("for i in 1..99999 return function() partial", "FEEL_VALUE_NESTING"),
        ] {
            let Err(Thrown::Fault(fault)) = evaluate_with(Standard, text, &[]) else { panic!("{text}") };
            assert!(fault.to_string().contains(limit), "{text}: {fault}");
        }
    });
}
