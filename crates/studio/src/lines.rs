//! An answer that comes line by line, as the work goes on.

use crate::server::HEADERS;
use runthrough_html::Sink;
use serde_json::Value as Json;
use std::io::{self, Write};

/// A line of JSON for each message. Each is sent at once, which the library's own chunks are not.
pub struct Lines(std::sync::Mutex<Box<dyn Write + Send>>);

impl Lines {
    pub fn begin(mut out: Box<dyn Write + Send>) -> io::Result<Lines> {
        write!(out, "HTTP/1.1 200 OK\r\nContent-Type: application/x-ndjson\r\nTransfer-Encoding: chunked\r\n")?;
        HEADERS.iter().try_for_each(|(name, value)| write!(out, "{name}: {value}\r\n"))?;
        write!(out, "\r\n")?;
        Ok(Lines(out.into()))
    }

    /// An empty chunk ends the answer.
    pub fn write(&self, chunk: &[u8]) -> io::Result<()> {
        let mut out = self.0.lock().map_err(|_| io::ErrorKind::BrokenPipe)?;
        out.write_all(&[format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat())?;
        out.flush()
    }

    pub fn tell(&self, message: &Json) -> io::Result<()> {
        self.write(format!("{message}\n").as_bytes())
    }
}

impl Sink for &Lines {
    fn send(&mut self, message: Json) -> io::Result<()> {
        self.tell(&message)
    }

    fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
