//! `runthrough completions` and `runthrough man`.

use crate::output::{Output, stdout};
use clap::Command;
use clap_complete::{Generator, Shell};
use runthrough::Diagnostic;
use std::io::{self, Write};
use std::path::Path;

pub fn completions(shell: Shell, mut command: Command) -> io::Result<u8> {
    command.set_bin_name("runthrough");
    command.build();
    let mut out = stdout();
    shell.try_generate(&command, &mut out)?;
    out.flush().map(|()| 0)
}

pub fn pages(folder: &Path, command: Command, output: Output) -> io::Result<u8> {
    match std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(command, folder)) {
        Ok(()) => Ok(0),
        Err(error) => output.give_up(&Diagnostic::unwritable(folder, &error)),
    }
}
