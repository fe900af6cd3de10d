//! Claims about random input.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use runthrough_feel::{Expression, Flavour, Number};
use runthrough_java::Variables;

const FLAVOURS: [Flavour; 3] = [Flavour::Standard, Flavour::Camunda7, Flavour::Camunda8];

#[test]
fn no_text_makes_the_parser_panic() {
    let pieces: Vec<&str> =
        r#"( ) [ ] { } , : . .. " ` \ \u @ ? - * ** / /* // < = ! a é 😀 1 1e .5 in and if then else for return
        function instance of not null list date time between"#
            .split_whitespace()
            .chain([" "; 12])
            .collect();
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..20_000 {
        let text: String = (0..random.random_range(1..9)).map(|_| *pieces.choose(&mut random).unwrap()).collect();
        match Expression::parse_as(&text, *FLAVOURS.choose(&mut random).unwrap()) {
            Ok(expression) => _ = expression.evaluate(&mut Variables::default()),
            Err(error) => assert!(text.is_char_boundary(error.offset), "{text}"),
        }
    }
}

#[test]
fn no_arguments_make_a_function_or_operator_panic() {
    let functions = "decimal;floor;round up;abs;modulo;sqrt;log;exp;odd;sum;product;median;stddev;mode;min;sublist;append;\
        insert before;remove;list replace;union;flatten;partition;sort;get value;context;context put;context merge;substring;\
        string join;matches;replace;split;extract;string;number;range;to json;from json;from base64;date;time;date and time;\
        duration;years and months duration;week of year;last day of month;before;during;coincides;is;assert";
    let values = r#"null;true;0;1;-1;2.5;60;9223372036854775807;(-9223372036854775807 - 1);(10 ** 6000);(10 ** -6000);"";"é";"$9";
        "(";"P";"1:é";[];[1, 2];["a"];[[null]];{a: 1};@"-999999999-01-01";@"999999999-12-31T23:59:59@Asia/Tokyo";@"00:00:00Z";
        @"P9223372036854775807M";@"-P9223372036854775807D";(@"P9000000000000000000D" * 200000);@"PT0S";(function(a, b) a)"#;
    let (functions, values): (Vec<&str>, Vec<&str>) = (functions.split(';').collect(), values.split(';').collect());
    let mut random = ChaCha8Rng::seed_from_u64(2);
    for _ in 0..30_000 {
        let arguments: Vec<&str> =
            (0..random.random_range(1..4)).map(|_| *values.choose(&mut random).unwrap()).collect();
        let text = match ["+", "-", "*", "/", "**"].get(random.random_range(0..15)) {
            Some(operator) => arguments.join(&format!(" {operator} ")),
            None => format!("{}({})", functions.choose(&mut random).unwrap(), arguments.join(", ")),
        };
        let expression = Expression::parse_as(&text, *FLAVOURS.choose(&mut random).unwrap()).expect(&text);
        assert!(
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| expression.evaluate(&mut Variables::default())))
                .is_ok(),
            "{text}"
        );
    }
}

#[test]
fn arithmetic_is_exact_where_34_digits_suffice() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let number = |coefficient: i128, exponent: i32| Number::parse(&format!("{coefficient}e{exponent}")).unwrap();
    for _ in 0..5000 {
        let [a, b] = [(); 2].map(|()| i128::from(random.random_range(-(10i64.pow(17))..10i64.pow(17))) | 1);
        let (low, gap) = (random.random_range(-40..40), random.random_range(0..16));
        let (x, y) = (number(a, low + gap), number(b, low));
        assert_eq!(x.plus(y), Some(number(a * 10i128.pow(gap as u32) + b, low)));
        assert_eq!(x.times(y), Some(number(a * b, 2 * low + gap)));
        assert_eq!(x.times(y).unwrap().over(y), Some(x));
        assert_eq!(x.cmp(&y), (a * 10i128.pow(gap as u32)).cmp(&b));
        assert_eq!(Number::parse(&x.to_string()), Some(x));
    }
}
