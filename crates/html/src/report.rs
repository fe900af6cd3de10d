//! The report's file. Its messages are packed, and the details of scenarios are unpacked only when they are looked at.

use crate::feed::{Feed, Sink};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::DeflateEncoder;
use serde_json::{Value as Json, json};
use std::io::{self, Write};

/// How much JSON is packed together: enough for like scenarios to shrink, and quick to unpack.
const PACK_BYTES: usize = 1 << 20;

pub type HtmlReport<W> = Feed<ReportFile<W>>;

pub struct ReportFile<W> {
    out: W,
    has_head: bool,
    /// Lines of JSON.
    messages: Vec<u8>,
    details: Vec<u8>,
    /// Where the next detail goes: its pack, and its line in that.
    next: (usize, usize),
}

impl<W: Write> HtmlReport<W> {
    pub fn new(out: W) -> Self {
        Feed::to(ReportFile { out, has_head: false, messages: Vec::new(), details: Vec::new(), next: (0, 0) })
    }
}

impl<W: Write> ReportFile<W> {
    fn pack(&mut self, id: &str, lines: &[u8]) -> io::Result<()> {
        if !std::mem::replace(&mut self.has_head, true) {
            self.out.write_all(crate::head("report/main.js", &[]).as_bytes())?;
        }
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(3));
        encoder.write_all(lines)?;
        let packed = BASE64_STANDARD.encode(encoder.finish()?);
        writeln!(self.out, r#"<script type="application/octet-stream" id="{id}">{packed}</script>"#)
    }

    fn pack_details(&mut self) -> io::Result<()> {
        let (details, number) = (std::mem::take(&mut self.details), self.next.0);
        self.next = (number + 1, 0);
        self.pack(&format!("details-{number}"), &details)
    }
}

impl<W: Write> Sink for ReportFile<W> {
    fn send(&mut self, mut message: Json) -> io::Result<()> {
        if let Some(detail) = message.as_object_mut().and_then(|message| message.remove("detail")) {
            serde_json::to_writer(&mut self.details, &detail)?;
            self.details.push(b'\n');
            message["packed"] = json!(self.next);
            self.next.1 += 1;
            if self.details.len() >= PACK_BYTES {
                self.pack_details()?;
            }
        }
        serde_json::to_writer(&mut self.messages, &message)?;
        self.messages.write_all(b"\n")
    }

    fn close(&mut self) -> io::Result<()> {
        self.pack_details()?;
        let messages = std::mem::take(&mut self.messages);
        self.pack("messages", &messages)?;
        self.out.flush()
    }
}
