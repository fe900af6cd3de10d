//! Telling of a long job's progress.

use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

const BAR: usize = 30;

/// A line on standard error, where that is a terminal and the job takes a while. It leaves nothing behind.
pub struct StatusLine(Option<Mutex<(Instant, usize)>>);

impl StatusLine {
    pub fn new() -> StatusLine {
        StatusLine(io::stderr().is_terminal().then(|| Mutex::new((Instant::now() + Duration::from_millis(300), 0))))
    }

    pub fn show(&self, text: impl FnOnce() -> String) {
        let line = self.0.as_ref().and_then(|line| line.try_lock().ok());
        if let Some(mut line) = line.filter(|line| Instant::now() >= line.0) {
            let text: String = text().chars().filter(|it| !it.is_control()).take(70).collect();
            *line = (Instant::now() + Duration::from_millis(100), line.1.max(text.len()));
            // A line that cannot be drawn is no reason to stop.
            _ = write!(io::stderr(), "\r{text:0$}", line.1);
        }
    }
}

impl Drop for StatusLine {
    fn drop(&mut self) {
        if let Some((_, width @ 1..)) = self.0.take().and_then(|line| line.into_inner().ok()) {
            _ = write!(io::stderr(), "\r{:width$}\r", "");
        }
    }
}

/// Does a job that tells of its progress, and shows that as a bar.
pub fn shown<T>(job: impl FnOnce(runthrough_sim::Progress<'_>) -> T) -> T {
    let line = StatusLine::new();
    job(&mut |stage, fraction| {
        line.show(|| {
            let fraction = fraction.clamp(0.0, 1.0);
            format!("{stage:10} [{:BAR$}] {:3.0}%", "=".repeat((fraction * BAR as f64) as usize), fraction * 100.0)
        });
    })
}
