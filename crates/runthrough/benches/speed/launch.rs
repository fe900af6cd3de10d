//! Timing the real binary on a folder of files.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

const BINARY: &str = env!("CARGO_BIN_EXE_runthrough");
pub const ORDER_MODEL: &str = include_str!("../../../../bench/order.bpmn");
pub const ORDER_SUITE: &str = include_str!("../../../../bench/order.test.yaml");

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().expect("a temporary folder"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn with(self, name: &str, text: &str) -> Folder {
        std::fs::write(self.path(name), text).expect("a writable folder");
        self
    }

    pub fn with_rows(&self, rows: u32) -> &Folder {
        let rows: String = (1..=rows).map(|units| format!("{units}\n")).collect();
        std::fs::write(self.path("orders.csv"), format!("units\n{rows}")).expect("a writable folder");
        self
    }

    /// The seconds from launch to exit of each run, shortest first.
    pub fn times(&self, jobs: u32, runs: usize) -> Vec<f64> {
        let mut seconds: Vec<f64> = (0..runs).map(|_| self.test(Command::new(BINARY), jobs)).collect();
        seconds.sort_by(f64::total_cmp);
        seconds
    }

    /// Needs GNU `time`.
    pub fn peak_megabytes(&self) -> f64 {
        let mut command = Command::new("time");
        command.args(["--format", "%M", "--output", "peak", BINARY]);
        self.test(command, 1);
        let kilobytes = std::fs::read_to_string(self.path("peak")).expect("the output of `time`");
        kilobytes.trim().parse::<f64>().expect("a number") / 1024.0
    }

    /// Every scenario must pass.
    fn test(&self, mut command: Command, jobs: u32) -> f64 {
        command.args(["test", "--format", "json", "--jobs", &jobs.to_string()]);
        let begun = Instant::now();
        let status = command.current_dir(self.0.path()).stdout(Stdio::null()).status().expect("the program");
        assert!(status.success(), "the suites in {} fail", self.0.path().display());
        begun.elapsed().as_secs_f64()
    }
}
