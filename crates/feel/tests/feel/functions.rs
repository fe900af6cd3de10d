//! The built-in functions.

use crate::gives;
use runthrough_feel::Flavour::Standard;

#[test]
fn arguments_go_by_position_or_by_name() {
    gives(
        Standard,
        r#"substring(length: 2, string: "process", start position: 2) => "ro"
        substring(text: "process", start position: 2) => null
        abs(1, 2) => null
        upper case(["a"]) => "A""#,
    );
}

#[test]
fn numbers_round_in_each_way() {
    gives(
        Standard,
        "[decimal(0.125, 2), round half up(0.125, 2), round half down(0.125, 2)] => [0.12, 0.13, 0.12]
        [floor(-0.21, 1), ceiling(-0.21, 1), round up(-0.21, 1), round down(-0.21, 1)] => [-0.3, -0.2, -0.3, -0.2]
        decimal(1250, -2) => 1200
        [modulo(-7, 3), modulo(7, -3), modulo(1e40, 7)] => [2, -2, 4]
        [sqrt(144), log(1), exp(0), odd(-3), even(1.5)] => [12, 0, 1, true, false]",
    );
}

#[test]
fn lists_are_reduced_and_rearranged() {
    gives(
        Standard,
        r#"[sum(1, 2, 6), mean([1, 2, 6]), median(1, 2, 6, 7), product([2, 4]), max("a", "c")] => [9, 3, 4, 8, "c"]
        [stddev(1, 3, 5), mode(4, 2, 4, 2, 9), sum([])] => [2, [2, 4], null]
        [all(true, null), any(true, null)] => [null, true]
        [sublist([4, 5, 6], -2, 1), remove([4, 5], 1), insert before([4], 1, 3)] => [[5], [5], [3, 4]]
        union([1, 2], [2.0, {a: 1}], [{a: 1}]) => [1, 2, {a: 1}]
        [flatten([[1, [2]], 3]), index of([7, 8, 7], 7), reverse([1, 2])] => [[1, 2, 3], [1, 3], [2, 1]]
        list replace([1, 8], function(old, new) old > 5, 0) => [1, 0]
        sort([{k: 2, n: "a"}, {k: 1, n: "b"}, {k: 2, n: "c"}], function(x, y) x.k < y.k).n => ["b", "a", "c"]"#,
    );
}

#[test]
fn texts_count_characters_and_take_xpath_patterns() {
    gives(
        Standard,
        r#"[string length("\U01F600é"), substring("😀ab", 2)] => [2, "ab"]
        replace("2030-01-07", "(\d+)-(\d+)-(\d+)", "$3.$2.$1") => "07.01.2030"
        [matches("E", "[a-z-[e]]", "i"), matches("abab", "^(ab)\1$"), matches("a", "(")] => [false, true, null]
        split("a, b,", ",\s*") => ["a", "b", ""]
        string join(["a", null, "b"], "/") => "a/b"
        number("1 234,5", " ", ",") => 1234.5"#,
    );
}

#[test]
fn contexts_are_built_and_read() {
    gives(
        Standard,
        r#"context put({a: {b: 1}}, ["a", "c"], 2) => {a: {b: 1, c: 2}}
        context merge([{a: 1, b: 1}, {b: 2}]) => {a: 1, b: 2}
        context(get entries({x y: 1})) => {x y: 1}
        get value({a: 1}, "b") => null"#,
    );
}

#[test]
fn temporals_are_built_and_read() {
    gives(
        Standard,
        r#"[date(2030, 2, 28), date(2030, 2, 29)] => [2030-02-28, null]
        date and time(date("2030-01-07"), time(9, 5, 1.5, @"-PT2H")) => 2030-01-07T09:05:01.5-02:00
        [day of week(@"2030-01-07"), month of year(@"2030-03-01"), week of year(@"2029-12-31")] => ["Monday", "March", 1]
        years and months duration(@"2030-01-20", @"2031-03-19") => P1Y1M"#,
    );
}

#[test]
fn ranges_lie_to_one_another() {
    gives(
        Standard,
        "[before([1..3), 3), before([1..3], 3), meets([1..3], [3..4]), overlaps([1..3), [3..4])] => [true, false, true, false]
        [during(2, [1..3]), starts(1, (1..3]), finished by([1..3], [2..3]), includes(> 0, [1..3])] => [true, false, true, true]
        coincides(range(\"[1..3)\"), [1..3[) => true",
    );
}
