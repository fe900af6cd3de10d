//! Cutting something that fails down to the fewest steps and the simplest data that still do.

use std::ops::Range;

pub trait Shrinkable: Clone {
    /// The positions of the steps that may be left out.
    fn optional(&self) -> Range<usize>;

    fn without(&self, steps: Range<usize>) -> Self;

    /// Each way to make its data one bit simpler, the boldest first.
    fn simpler(&self) -> Vec<Self>;
}

/// Gives up after so many `tries`, with the smallest so far.
pub fn shrink<T: Shrinkable>(mut best: T, mut tries: usize, mut still: impl FnMut(&T) -> bool) -> T {
    let mut holds = |candidate: &T| {
        tries = tries.saturating_sub(1);
        (tries > 0).then(|| still(candidate))
    };
    loop {
        let mut has_shrunk = false;
        // A loop can be left out only as a whole, so runs of each length are tried, and not just halves.
        let mut length = best.optional().len();
        while length > 0 {
            let mut start = best.optional().start;
            while start + length <= best.optional().end {
                let candidate = best.without(start..start + length);
                match holds(&candidate) {
                    None => return best,
                    Some(true) => (best, has_shrunk) = (candidate, true),
                    Some(false) => start += 1 + length / 16,
                }
            }
            length = if length > 16 { length / 2 } else { length - 1 };
        }
        let (mut candidates, mut next) = (best.simpler(), 0);
        while let Some(candidate) = candidates.get(next) {
            match holds(candidate) {
                None => return best,
                Some(true) => {
                    (best, has_shrunk) = (candidates.swap_remove(next), true);
                    candidates = best.simpler();
                }
                Some(false) => next += 1,
            }
        }
        if !has_shrunk {
            return best;
        }
    }
}
