//! A file's text, and lines and columns in it.

use crate::Diagnostic;
use runthrough_core::limits::Limit;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

static FILE_BYTES: Limit = Limit::new("RUNTHROUGH_MAX_FILE_BYTES", 64 << 20);

#[derive(Debug, Clone)]
pub struct SourceFile {
    pub path: PathBuf,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> SourceFile {
        SourceFile { path: path.into(), text: text.into(), line_starts: OnceLock::new() }
    }

    /// Where the first line ends in a carriage return alone, as some spreadsheets for macOS save it, all do.
    fn decoded(path: &Path, text: impl Into<String>) -> SourceFile {
        let text = text.into();
        let after_first_line = text.trim_start_matches(|it| it != '\r' && it != '\n');
        match after_first_line.trim_start_matches('\r').starts_with('\n') || after_first_line.is_empty() {
            true => SourceFile::new(path, text),
            false => SourceFile::new(path, text.replace("\r\n", "\n").replace('\r', "\n")),
        }
    }

    /// A file's bytes, if there are not too many.
    pub fn bytes(path: &Path) -> Result<Vec<u8>, Diagnostic> {
        crate::fence::check(path)?;
        crate::at_hand::note(path);
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(FILE_BYTES.get().saturating_add(1)).read_to_end(&mut bytes))
            .map_err(|error| {
                Diagnostic::error(path, format!("cannot read the file: {error}"))
                    .remedy("check the path and its permissions")
            })?;
        SourceFile::check_size(path, &bytes).map(|()| bytes)
    }

    pub fn check_size(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
        if bytes.len() as u64 > FILE_BYTES.get() {
            let message = format!("the file is larger than {} bytes", FILE_BYTES.get());
            return Err(Diagnostic::error(path, message).remedy(FILE_BYTES.how_to_raise()));
        }
        Ok(())
    }

    pub fn read_text(path: &Path) -> Result<SourceFile, Diagnostic> {
        SourceFile::decode_text(path, &SourceFile::bytes(path)?)
    }

    pub fn read_xml(path: &Path) -> Result<SourceFile, Diagnostic> {
        SourceFile::decode_xml(path, &SourceFile::bytes(path)?)
    }

    /// UTF-8, or what a byte order mark says.
    pub fn decode_text(path: &Path, bytes: &[u8]) -> Result<SourceFile, Diagnostic> {
        let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
        let file = SourceFile::decoded(path, text);
        if malformed {
            let offset = file.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            let message = format!("the text is not valid {}", encoding.name());
            return Err(file.error(offset, message).remedy("save the file as UTF-8"));
        }
        Ok(file)
    }

    /// UTF-8, or what a byte order mark or the XML declaration says.
    pub fn decode_xml(path: &Path, bytes: &[u8]) -> Result<SourceFile, Diagnostic> {
        // Eclipse declares an encoding by Java's name for it, and these are not among the web's.
        const JAVA_NAMES: [(&str, &encoding_rs::Encoding); 6] = [
            ("MacRoman", encoding_rs::MACINTOSH),
            ("ISO8859_1", encoding_rs::WINDOWS_1252),
            ("EUC_JP", encoding_rs::EUC_JP),
            ("MS936", encoding_rs::GBK),
            ("MS949", encoding_rs::EUC_KR),
            ("MS950", encoding_rs::BIG5),
        ];
        let declared = bytes.strip_prefix(b"<?xml version=\"1.0\" encoding=\"").unwrap_or_default();
        if let Some((_, encoding)) =
            JAVA_NAMES.iter().find(|(name, _)| declared.starts_with(format!("{name}\"").as_bytes()))
        {
            return Ok(SourceFile::decoded(path, encoding.decode(bytes).0));
        }
        let text = xmloxide::encoding::decode_to_utf8(bytes).map_err(|error| {
            Diagnostic::error(path, format!("cannot decode the file: {error}"))
                .remedy("save it as UTF-8, or name its encoding in the XML declaration")
        })?;
        Ok(SourceFile::decoded(path, text))
    }

    /// The line, from 1, that holds this byte.
    pub fn line(&self, offset: usize) -> u32 {
        self.line_starts().partition_point(|start| *start <= offset) as u32
    }

    /// Line and column, from 1, of this byte.
    pub fn position(&self, offset: usize) -> (u32, u32) {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line(offset);
        let start = self.line_starts()[line as usize - 1];
        (line, self.text[start..offset].chars().count() as u32 + 1)
    }

    /// An error at this byte.
    pub fn error(&self, offset: usize, message: impl Into<String>) -> Diagnostic {
        let (line, column) = self.position(offset);
        Diagnostic::error(&self.path, message).at(line, column)
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts
            .get_or_init(|| [0].into_iter().chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect())
    }
}
