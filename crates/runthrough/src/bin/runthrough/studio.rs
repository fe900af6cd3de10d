//! `runthrough studio`.

use crate::output::{Format, Output, print_json};
use runthrough_studio::Studio;
use serde_json::json;
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to work in; by default the whole project
    #[arg(value_name = "PATH")]
    path: Option<PathBuf>,
    /// The port to listen on, at 127.0.0.1; by default any that is free
    #[arg(long)]
    port: Option<u16>,
}

pub fn run(arguments: &Arguments, output: Output) -> io::Result<u8> {
    let studio = match Studio::open(arguments.path.as_slice(), arguments.port.unwrap_or(0)) {
        Ok(studio) => studio,
        Err(error) => return output.give_up(&error),
    };
    match output.format {
        Format::Json => print_json(&json!({"address": studio.address()}))?,
        Format::Text => writeln!(io::stdout(), "Open {}\nCtrl-C stops the studio", studio.address())?,
    }
    studio.serve();
    Ok(0)
}
