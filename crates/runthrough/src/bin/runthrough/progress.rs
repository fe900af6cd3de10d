//! A progress bar on standard error, where that is a terminal and the job takes a while.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

const WIDTH: usize = 30;

/// Does a job that tells of its progress, and leaves no bar behind.
pub fn shown<T>(job: impl FnOnce(runthrough_sim::Progress<'_>) -> T) -> T {
    let (is_seen, mut is_drawn) = (io::stderr().is_terminal(), false);
    let mut next = Instant::now() + Duration::from_millis(500);
    // A bar that cannot be drawn is no reason to stop.
    let done = job(&mut |stage, fraction| {
        if is_seen && Instant::now() >= next {
            (next, is_drawn) = (Instant::now() + Duration::from_millis(100), true);
            let fraction = fraction.clamp(0.0, 1.0);
            let bar = "=".repeat((fraction * WIDTH as f64) as usize);
            _ = write!(io::stderr(), "\r{stage:10} [{bar:WIDTH$}] {:3.0}%", fraction * 100.0);
        }
    });
    if is_drawn {
        _ = write!(io::stderr(), "\r{:1$}\r", "", WIDTH + 18);
    }
    done
}
