//! Monitors against a plain definition of projection, on seeded random models; and readers on damaged files.

use crate::support::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use runthrough_choreography::Choreographies;
use runthrough_core::{Outcome, Platform};
use runthrough_source::SourceFile;
use std::collections::BTreeSet;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    Nothing,
    Message(&'static str, &'static str),
    Sequence(Box<Term>, Box<Term>),
    Parallel(Box<Term>, Box<Term>),
    Choice(Box<Term>, Box<Term>),
    /// Any number of times.
    Loop(Box<Term>),
}
use Term::*;

const OPERATIONS: [&str; 3] = ["p", "q", "r"];

fn term(random: &mut ChaCha8Rng, depth: u32) -> Term {
    let kind = if depth == 0 { random.random_range(0..5) } else { random.random_range(3..13) };
    let mut inner = || Box::new(term(random, depth - 1));
    match kind {
        0 => Nothing,
        1..=4 => Message(OPERATIONS[random.random_range(0..3)], ["AB", "BA", "BC"][random.random_range(0..3)]),
        5..=7 => Sequence(inner(), inner()),
        8..=9 => Parallel(inner(), inner()),
        10..=11 => Choice(inner(), inner()),
        _ => Loop(inner()),
    }
}

impl Term {
    /// Whether A may have nothing to do.
    fn may_end(&self) -> bool {
        match self {
            Nothing | Loop(_) => true,
            Message(_, ends) => !ends.contains('A'),
            Sequence(a, b) | Parallel(a, b) => a.may_end() && b.may_end(),
            Choice(a, b) => a.may_end() || b.may_end(),
        }
    }

    /// What may be left after one event of A.
    fn after(&self, event: (&str, &str)) -> Vec<Term> {
        let then = |first: &Term, wrap: &dyn Fn(Box<Term>) -> Term| {
            first.after(event).into_iter().map(|rest| wrap(rest.into())).collect::<Vec<_>>()
        };
        match self {
            Message(operation, ends) if (*operation, *ends) == event => vec![Nothing],
            Nothing | Message(..) => Vec::new(),
            Sequence(a, b) => {
                [then(a, &|rest| Sequence(rest, b.clone())), if a.may_end() { b.after(event) } else { Vec::new() }]
                    .concat()
            }
            Parallel(a, b) => {
                [then(a, &|rest| Parallel(rest, b.clone())), then(b, &|rest| Parallel(a.clone(), rest))].concat()
            }
            Choice(a, b) => [a.after(event), b.after(event)].concat(),
            Loop(body) => then(body, &|rest| Sequence(rest, self.clone().into())),
        }
    }

    fn cdl(&self) -> String {
        match self {
            Nothing => "<noAction/>".into(),
            Message(operation, ends) => tell(operation, ends),
            Sequence(a, b) => format!("<sequence>{}{}</sequence>", a.cdl(), b.cdl()),
            Parallel(a, b) => format!("<parallel>{}{}</parallel>", a.cdl(), b.cdl()),
            Choice(a, b) => format!("<choice>{}{}</choice>", a.cdl(), b.cdl()),
            Loop(body) => {
                format!(r#"<sequence><workunit guard="$w" repeat="true()">{}</workunit></sequence>"#, body.cdl())
            }
        }
    }

    /// Adds its elements and paths, and returns the ids of its first and last element.
    fn bpmn(&self, id: &str, elements: &mut String, paths: &mut String) -> (String, String) {
        let (first, last) = (format!("{id}i"), format!("{id}o"));
        let kind = if matches!(self, Parallel(..)) { "parallelGateway" } else { "exclusiveGateway" };
        *elements += &format!(r#"<{kind} id="{first}"/><{kind} id="{last}"/>"#);
        let mut part = |term: &Term, side: &str| term.bpmn(&format!("{id}{side}"), elements, paths);
        let path = match self {
            Nothing => format!("{first} {last}"),
            Message(operation, ends) => {
                *elements += &task(&format!("{operation}_{id}"), ends);
                format!("{first} {operation}_{id} {last}")
            }
            Sequence(a, b) => {
                let (a, b) = (part(a, "l"), part(b, "r"));
                format!("{first} {}, {} {}, {} {last}", a.0, a.1, b.0, b.1)
            }
            Parallel(a, b) | Choice(a, b) => {
                let (a, b) = (part(a, "l"), part(b, "r"));
                format!("{first} {}, {first} {}, {} {last}, {} {last}", a.0, b.0, a.1, b.1)
            }
            Loop(body) => {
                let body = part(body, "l");
                format!("{first} {}, {} {first} {last}", body.0, body.1)
            }
        };
        *paths += &(path + ",");
        (first, last)
    }

    /// In both notations, between a first and a last message, so that one session spans it.
    fn models(&self) -> [String; 2] {
        let (mut elements, mut paths) = (task("begin", "AB") + &task("end", "AB"), String::new());
        let (first, last) = self.bpmn("n", &mut elements, &mut paths);
        [
            bpmn(&[&elements], &format!("{paths} s begin {first}, {last} end e")),
            cdl(&[tell("begin", "AB"), self.cdl(), tell("end", "AB")].concat()),
        ]
    }
}

#[test]
fn monitors_accept_exactly_the_projection_in_both_notations() {
    let mut accepted = 0;
    for seed in 0..200 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let model = term(&mut random, 4);
        let platforms = model.models().map(|text| load(&text));
        let mut talks = [0, 1].map(|index| Talk::new(&platforms[index]));
        talks.iter_mut().for_each(|talk| _ = talk.plays("A!begin"));
        let mut possible = BTreeSet::from([model.clone()]);
        let mut compare = |event: &str, expected: bool| {
            for talk in &mut talks {
                assert_eq!(
                    matches!(talk.event(event).unwrap(), Outcome::Done(_)),
                    expected,
                    "seed {seed}, {event} in {model:?}"
                );
            }
        };
        for _ in 0..random.random_range(0..25) {
            let (operation, sends) = (OPERATIONS[random.random_range(0..3)], random.random::<bool>());
            let next: BTreeSet<_> =
                possible.iter().flat_map(|term| term.after((operation, if sends { "AB" } else { "BA" }))).collect();
            compare(&format!("A{}{operation}", if sends { '!' } else { '?' }), !next.is_empty());
            if !next.is_empty() {
                (possible, accepted) = (next, accepted + 1);
            }
        }
        compare("A!end", possible.iter().any(Term::may_end));
    }
    assert!(accepted > 200, "{accepted}");
}

#[test]
fn damaged_models_are_read_or_refused_without_a_panic() {
    let mut read = 0;
    for seed in 0..300 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let text = term(&mut random, 3).models()[seed as usize % 2].clone();
        // Swapping attribute values keeps the XML well-formed and scrambles the references.
        let mut pieces: Vec<_> = text.split('"').collect();
        for _ in 0..2 {
            let [to, from] = [0; 2].map(|_| random.random_range(0..pieces.len() / 2) * 2 + 1);
            pieces[to] = pieces[from];
        }
        let (platform, _) = Choreographies::load(&[SourceFile::new("model", pieces.join("\""))]);
        if !platform.catalog().models.is_empty() {
            platform.analyse();
            let mut talk = Talk::new(&platform);
            ["A!begin", "B?begin", "A!p", "B!q"].into_iter().for_each(|event| _ = talk.event(event));
            read += 1;
        }
    }
    assert!((20..280).contains(&read), "{read}");
}
