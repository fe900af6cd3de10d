//! `random-models camunda7|flowable FIRST LAST FOLDER` writes a model and a suite for each seed.
//!
//! The suites expect next to nothing: `runthrough test FOLDER --against ENGINE` does the judging.

mod events;
mod model;
mod walk;

use runthrough_core::{Dialect, Dice};
use runthrough_embedded::Embedded;
use runthrough_source::{Diagnostic, SourceFile};
use std::path::Path;
use std::process::ExitCode;

trait Draw {
    fn one_in(&mut self, count: usize) -> bool;

    fn pick<T: Clone>(&mut self, items: &[T]) -> T;
}

impl Draw for Dice {
    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }
}

/// The model and its suite. A draw that the embedded engine would not deploy, or that never rests, is replaced.
fn case(dialect: Dialect, seed: u64) -> (String, String) {
    let attempt = |attempt| {
        let dice = &mut Dice::new(Dice::mix(seed, attempt));
        let file = SourceFile::new(format!("{seed}.bpmn"), model::draw(dialect, dice));
        let (models, diagnostics) = Embedded::load(std::slice::from_ref(&file), Some(dialect), &|_, _| None);
        let steps = (!diagnostics.iter().any(Diagnostic::is_error)).then(|| walk::draw(&models, dice))??;
        let steps: String = steps.iter().map(|step| format!("      - {{ {step} }}\n")).collect();
        let head =
            format!("models: [{seed}.bpmn]\ndialect: {dialect}\nscenarios:\n  - name: seed {seed}\n    steps:\n");
        Some((file.text, head + &steps))
    };
    (0..).find_map(attempt).expect("most draws are sound")
}

fn write(arguments: &[String]) -> Result<(), Box<dyn std::error::Error>> {
    let usage = "usage: random-models camunda7|flowable FIRST LAST FOLDER";
    let [dialect, first, last, folder] = arguments else { return Err(usage.into()) };
    let dialect = [Dialect::Camunda7, Dialect::Flowable].into_iter().find(|it| it.key() == dialect).ok_or(usage)?;
    std::fs::create_dir_all(folder)?;
    for seed in first.parse()?..=last.parse()? {
        let (model, suite) = case(dialect, seed);
        std::fs::write(Path::new(folder).join(format!("{seed}.bpmn")), model)?;
        std::fs::write(Path::new(folder).join(format!("{seed}.test.yaml")), suite)?;
    }
    Ok(())
}

fn main() -> ExitCode {
    match write(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_gives_the_same_case_each_time_and_another_seed_another() {
        for dialect in [Dialect::Camunda7, Dialect::Flowable] {
            for seed in 0..20 {
                assert_eq!(case(dialect, seed), case(dialect, seed));
                assert_ne!(case(dialect, seed).0, case(dialect, seed + 1).0);
            }
        }
    }
}
