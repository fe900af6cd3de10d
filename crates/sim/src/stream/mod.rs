//! A stream: the actions of all agents in the order of time, made without an engine and named by their hash.
//!
//! Its header is a JSON list of `[kind of agent, step]`. Each line is one action:
//! `[time, agent, its number within its kind, position in the header, whether it is its last, arguments]`.

mod generate;
mod size;

use crate::model::{Deed, Simulation};
use crate::notation::{Object, of_entries, of_step, to_given};
use crate::{Progress, read, resolve};
use runthrough_core::{File, Given, Name};
use runthrough_scenario::{Names, Reader};
use runthrough_source::{Diagnostic, SourceFile, yaml};
use runthrough_store::{Store, Stored};
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::sync::Arc;

/// The size from which a stored part takes no more lines.
const PART: usize = 1 << 18;

#[derive(Debug)]
pub struct Stream {
    pub hash: Name,
    pub actions: i64,
    pub(crate) deeds: Vec<Deed>,
}

#[derive(Debug)]
pub(crate) struct Due {
    pub time: i64,
    /// From 0, in the order of arrival.
    pub agent: u64,
    /// From 1.
    pub number: u64,
    pub deed: usize,
    pub is_last: bool,
    pub arguments: Vec<(Name, Given)>,
}

impl Stream {
    /// Generates the actions of a simulation's agents, and stores them unless they are there already.
    pub fn generate(simulation: &Simulation, store: &mut Store, progress: Progress<'_>) -> Stored<Stream> {
        simulation.check_size()?;
        let header: Json =
            simulation.deeds.iter().map(|deed| json!([deed.owner.as_str(), of_step(&deed.step)])).collect();
        let header = header.to_string();
        let no_room = |error: io::Error| {
            Diagnostic::error(&std::env::temp_dir(), format!("cannot keep the stream in a temporary file: {error}"))
                .remedy("make room there, or set TMPDIR")
        };
        // Its name is known only at its end, so it waits in a file.
        let mut spool = BufWriter::with_capacity(PART, tempfile::tempfile().map_err(no_room)?);
        let (mut hasher, mut actions, mut line) = (Sha256::new_with_prefix(&header), 0i64, Vec::new());
        generate::actions(simulation, &mut |due| {
            line.clear();
            let fields = (due.time, due.agent, due.number, due.deed, due.is_last, of_entries(&due.arguments));
            serde_json::to_writer(&mut line, &fields).map_err(|error| no_room(error.into()))?;
            line.push(b'\n');
            hasher.update(&line);
            actions += 1;
            if actions % 4096 == 0 {
                progress("generating", due.time as f64 / simulation.duration as f64);
            }
            spool.write_all(&line).map_err(no_room)
        })?;
        let hash = short_hash(hasher);
        let mut spool = spool.into_inner().map_err(|error| no_room(error.into_error()))?;
        spool.rewind().map_err(no_room)?;
        let mut spool = BufReader::with_capacity(PART, spool);
        let parts = std::iter::from_fn(|| next_part(&mut spool).map_err(no_room).transpose());
        store.put_stream(&hash, actions, &header, parts)?;
        Ok(Stream { hash, actions, deeds: simulation.deeds.clone() })
    }

    /// A stored stream, which may come from other agents than the simulation has now.
    pub fn open(store: &mut Store, hash: &str, names: &Names<'_>) -> Result<Stream, Vec<Diagnostic>> {
        let (actions, header) = store.stream(hash)?.ok_or_else(|| {
            let remedy = "use the hash that `simulate --generate` or `runs show` printed";
            vec![store.location().error(format!("there is no stream `{hash}`")).remedy(remedy)]
        })?;
        // The header is JSON, which lets through some characters that YAML does not.
        let file =
            SourceFile::new(format!("stream {hash}"), crate::notation::flow(&crate::notation::parse(Some(&header))));
        let tree = yaml::parse(&file)?;
        let (mut reader, mut deeds) = (Reader::new(&file.path, &tree), Vec::new());
        for entry in tree.list().unwrap_or_default() {
            if let Some([owner, step]) = entry.list() {
                let owner = owner.text().cloned().unwrap_or_default();
                deeds.extend(read::read_deeds(&mut reader, step, &owner)?);
            }
        }
        let errors = resolve::resolve_deeds(&mut deeds, names);
        if errors.is_empty() { Ok(Stream { hash: hash.into(), actions, deeds }) } else { Err(errors) }
    }
}

fn next_part(spool: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut part = String::new();
    while part.len() < PART && spool.read_line(&mut part)? > 0 {}
    Ok(Some(part).filter(|part| !part.is_empty()))
}

pub(crate) fn short_hash(hasher: Sha256) -> Name {
    hasher.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect::<String>().into()
}

/// Reads a stored stream, a part at a time.
pub(crate) struct Cursor<'a> {
    stream: &'a Stream,
    files: &'a [Arc<File>],
    store: &'a mut Store,
    parts: i64,
    lines: Name,
    offset: usize,
    read: i64,
}

impl<'a> Cursor<'a> {
    pub fn new(stream: &'a Stream, files: &'a [Arc<File>], store: &'a mut Store) -> Cursor<'a> {
        Cursor { stream, files, store, parts: 0, lines: Name::default(), offset: 0, read: 0 }
    }

    pub fn next(&mut self) -> Stored<Option<Due>> {
        if self.read == self.stream.actions {
            return Ok(None);
        }
        if self.offset >= self.lines.len() {
            self.lines = self.store.stream_part(&self.stream.hash, self.parts)?.unwrap_or_default();
            (self.parts, self.offset) = (self.parts + 1, 0);
        }
        let line = self.lines[self.offset..].split('\n').next().unwrap_or_default();
        (self.offset, self.read) = (self.offset + line.len() + 1, self.read + 1);
        let fields = serde_json::from_str::<(_, _, _, usize, _, Object)>(line).ok();
        let Some((time, agent, number, deed, is_last, arguments)) = fields.filter(|it| it.3 < self.stream.deeds.len())
        else {
            let error = self.store.location().error(format!("the stream `{}` is damaged", self.stream.hash));
            return Err(error.remedy("generate it again, in another store"));
        };
        if arguments.values().any(|json| lacks_file(json, self.files)) {
            let error =
                self.store.location().error("the stream names a file that the simulation's agents no longer have");
            return Err(error.remedy("give an agent the same `$file` again"));
        }
        let arguments = arguments.iter().map(|(key, json)| (key.into(), to_given(json, self.files))).collect();
        Ok(Some(Due { time, agent, number, deed, is_last, arguments }))
    }
}

fn lacks_file(json: &Json, files: &[Arc<File>]) -> bool {
    match json {
        Json::Array(items) => items.iter().any(|item| lacks_file(item, files)),
        Json::Object(entries) => entries.iter().any(|(key, content)| match key.as_str() {
            "$file" => !files.iter().any(|file| *content == *file.name),
            key => !key.starts_with('$') && lacks_file(content, files),
        }),
        _ => false,
    }
}
