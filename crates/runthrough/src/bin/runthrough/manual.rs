//! `runthrough completions` and `runthrough man`.

use crate::output::stdout;
use clap::Command;
use clap_complete::{Generator, Shell};
use std::io::{self, Write};
use std::path::Path;

pub fn completions(shell: Shell, mut command: Command) -> io::Result<u8> {
    command.set_bin_name("runthrough");
    command.build();
    let mut out = stdout();
    shell.try_generate(&command, &mut out)?;
    out.flush().map(|()| 0)
}

pub fn pages(folder: &Path, command: Command) -> io::Result<u8> {
    std::fs::create_dir_all(folder)?;
    clap_mangen::generate_to(command, folder).map(|()| 0)
}
