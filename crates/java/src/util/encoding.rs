//! Bytes: character sets, Base64 and URL encoding.

use crate::{Call, Env, ListKind, Native, Raise, Res, Val};
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use std::fmt::Write;

pub fn byte_array(bytes: &[u8]) -> Val {
    Val::collection(ListKind::BYTES, bytes.iter().map(|byte| Val::Int((*byte as i8).into())))
}

pub fn bytes_of(val: &Val) -> Res<Vec<u8>> {
    let array = val.as_list().filter(|list| list.kind == ListKind::BYTES).ok_or(Raise::NoMethod)?;
    Ok(array.items().iter().filter_map(Val::int_value).map(|byte| byte as u8).collect())
}

/// The highest code that a character set of one byte a character has; `None` for UTF-8.
fn highest_code(charset: Option<&Val>) -> Res<Option<u8>> {
    match charset.map(|name| name.text().to_uppercase()).as_deref() {
        None | Some("UTF-8" | "UTF8") => Ok(None),
        Some("ISO-8859-1") => Ok(Some(255)),
        Some("US-ASCII" | "ASCII") => Ok(Some(127)),
        Some(other) => Err(Raise::unsupported(format_args!("the character set {other}"))),
    }
}

pub(crate) fn encode(text: &str, charset: Option<&Val>) -> Res<Vec<u8>> {
    let Some(highest) = highest_code(charset)? else { return Ok(text.into()) };
    Ok(text.chars().map(|letter| u8::try_from(letter).ok().filter(|code| *code <= highest).unwrap_or(b'?')).collect())
}

pub(crate) fn decode(bytes: &[u8], charset: Option<&Val>) -> Res<String> {
    let Some(highest) = highest_code(charset)? else { return Ok(String::from_utf8_lossy(bytes).into()) };
    Ok(bytes
        .iter()
        .map(|byte| if *byte <= highest { char::from(*byte) } else { char::REPLACEMENT_CHARACTER })
        .collect())
}

/// Both an encoder and a decoder.
#[derive(Clone, Copy)]
pub struct Base64 {
    pub url: bool,
    pub padded: bool,
}

impl Base64 {
    pub const STANDARD: Base64 = Base64 { url: false, padded: true };

    fn engine(self) -> GeneralPurpose {
        let config = GeneralPurposeConfig::new().with_encode_padding(self.padded).with_decode_allow_trailing_bits(true);
        let alphabet = if self.url { &base64::alphabet::URL_SAFE } else { &base64::alphabet::STANDARD };
        GeneralPurpose::new(alphabet, config.with_decode_padding_mode(DecodePaddingMode::Indifferent))
    }

    pub fn encode(self, bytes: &[u8]) -> String {
        self.engine().encode(bytes)
    }

    pub fn decode(self, text: &[u8]) -> Res<Val> {
        let bytes = self.engine().decode(text).map_err(|_| Raise::illegal_argument("Illegal base64 character"))?;
        Ok(byte_array(&bytes))
    }
}

impl Native for Base64 {
    fn class(&self) -> &'static str {
        "java.util.Base64"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        Ok(match call.shape() {
            ("withoutPadding", []) => Val::native(Base64 { padded: false, ..*self }),
            ("encodeToString", [bytes]) => self.encode(&bytes_of(bytes)?).into(),
            ("encode", [bytes]) => byte_array(self.encode(&bytes_of(bytes)?).as_bytes()),
            ("decode", [bytes @ Val::List(_)]) => self.decode(&bytes_of(bytes)?)?,
            ("decode", [text]) => self.decode(call.text(text)?.as_bytes())?,
            _ => return Err(Raise::NoMethod),
        })
    }
}

impl Env<'_> {
    /// The Base64 of a string or an array of bytes.
    pub fn base64(&self, val: &Val) -> Res<Val> {
        let bytes = val.as_str().map_or_else(|| bytes_of(val), |text| Ok(text.into()));
        let bytes = bytes.map_err(|_| Raise::illegal_argument("Variable type must be byte[] or string"))?;
        Ok(Base64::STANDARD.encode(&bytes).into())
    }
}

fn url_encode(bytes: &[u8]) -> String {
    let mut out = String::new();
    for byte in bytes {
        match byte {
            b' ' => out.push('+'),
            _ if byte.is_ascii_alphanumeric() || b".-*_".contains(byte) => out.push(char::from(*byte)),
            _ => _ = write!(out, "%{byte:02X}"),
        }
    }
    out
}

fn url_decode(text: &str) -> Option<Vec<u8>> {
    let text = text.replace('+', " ");
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next()?);
    for part in parts {
        let (code, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(code, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(bytes)
}

pub(super) fn call_static(class: &str, call: &Call) -> Res<Val> {
    Ok(match (class, call.name, call.args) {
        ("Base64", "getEncoder" | "getDecoder", []) => Val::native(Base64::STANDARD),
        ("Base64", "getUrlEncoder" | "getUrlDecoder", []) => Val::native(Base64 { url: true, padded: true }),
        ("Charset", "forName", [name]) => name.clone(),
        ("Charset", "defaultCharset", []) => "UTF-8".into(),
        ("URLEncoder", "encode", [text, charset @ ..]) => {
            url_encode(&encode(&call.text(text)?, charset.first())?).into()
        }
        ("URLDecoder", "decode", [text, charset @ ..]) => {
            let malformed = || Raise::illegal_argument("URLDecoder: Illegal hex characters in escape (%) pattern");
            decode(&url_decode(&call.text(text)?).ok_or_else(malformed)?, charset.first())?.into()
        }
        _ => return Err(Raise::NoMethod),
    })
}
