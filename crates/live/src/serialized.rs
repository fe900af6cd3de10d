//! Reads Java's serialised objects as plain data, since engines store lists and maps that way.
//!
//! The format is chapter 6 of the Java Object Serialization Specification.

use runthrough_core::{Name, Time, Value, Vars};
use std::rc::Rc;

const DEEPEST: u32 = 100;
const FIRST_HANDLE: u32 = 0x7e_0000;
const END_OF_BLOCK: u8 = 0x78;

struct Class {
    name: Name,
    has_annotation: bool,
    /// The type code and name of each field.
    fields: Vec<(u8, Name)>,
    parent: Option<Rc<Class>>,
}

#[derive(Clone)]
enum Item {
    Value(Value),
    Class(Rc<Class>),
    Block(Vec<u8>),
}

struct Stream<'a> {
    rest: &'a [u8],
    handles: Vec<Item>,
    depth: u32,
}

/// `None` if the bytes are something else. An object of an unknown class is the map of its fields.
pub fn read(bytes: &[u8]) -> Option<Value> {
    Stream { rest: bytes.strip_prefix(&[0xac, 0xed, 0, 5])?, handles: Vec::new(), depth: 0 }.value()
}

impl<'a> Stream<'a> {
    fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..count)
    }

    fn number(&mut self, width: usize) -> Option<u64> {
        Some(self.bytes(width)?.iter().fold(0, |number, byte| number << 8 | u64::from(*byte)))
    }

    /// Java writes each UTF-16 unit as UTF-8 would write a character.
    fn text(&mut self, width: usize) -> Option<Name> {
        let length = self.number(width)? as usize;
        let mut units: Vec<u16> = Vec::new();
        for byte in self.bytes(length)?.iter().copied().map(u16::from) {
            match byte {
                0x80..0xc0 => *units.last_mut()? = units.last()? << 6 | byte & 0x3f,
                0xc0.. => units.push(byte & 0x1f),
                _ => units.push(byte),
            }
        }
        Some(String::from_utf16_lossy(&units).into())
    }

    fn value(&mut self) -> Option<Value> {
        if let Item::Value(value) = self.item()? { Some(value) } else { None }
    }

    fn class(&mut self) -> Option<Option<Rc<Class>>> {
        Some(if let Item::Class(class) = self.item()? { Some(class) } else { None })
    }

    fn item(&mut self) -> Option<Item> {
        self.depth = Some(self.depth + 1).filter(|depth| *depth < DEEPEST)?;
        let item = match self.number(1)? {
            0x70 => Item::Value(Value::Null),
            0x71 => {
                let handle = (self.number(4)? as u32).checked_sub(FIRST_HANDLE)?;
                self.handles.get(handle as usize)?.clone()
            }
            0x72 => self.new_handle(|stream| stream.description().map(|class| Item::Class(Rc::new(class))))?,
            tag @ (0x74 | 0x7c) => {
                self.new_handle(|it| Some(Item::Value(it.text(if tag == 0x74 { 2 } else { 8 })?.into())))?
            }
            tag @ (0x73 | 0x75 | 0x7e) => {
                let class = self.class()??;
                let content = |stream: &mut Self| match tag {
                    0x73 => stream.object(&class),
                    0x75 => stream.array(&class),
                    _ => stream.value(),
                };
                self.new_handle(|stream| content(stream).map(Item::Value))?
            }
            tag @ (0x77 | 0x7a) => {
                let length = self.number(if tag == 0x77 { 1 } else { 4 })?;
                Item::Block(self.bytes(length as usize)?.to_vec())
            }
            _ => return None,
        };
        self.depth -= 1;
        Some(item)
    }

    /// What refers to an object from inside it reads as null.
    fn new_handle(&mut self, content: impl FnOnce(&mut Self) -> Option<Item>) -> Option<Item> {
        let handle = self.handles.len();
        self.handles.push(Item::Value(Value::Null));
        content(self).inspect(|item| self.handles[handle] = item.clone())
    }

    fn description(&mut self) -> Option<Class> {
        let (name, _version, flags) = (self.text(2)?, self.number(8)?, self.number(1)?);
        let field = |stream: &mut Self| {
            let field = (stream.number(1)? as u8, stream.text(2)?);
            if matches!(field.0, b'L' | b'[') { stream.item().map(|_| field) } else { Some(field) }
        };
        let fields = (0..self.number(2)?).map(|_| field(self)).collect::<Option<_>>()?;
        self.annotation()?;
        // It has its own `writeObject`, or is externalizable.
        Some(Class { name, has_annotation: flags & 0x09 != 0, fields, parent: self.class()? })
    }

    fn annotation(&mut self) -> Option<Vec<Item>> {
        let mut items = Vec::new();
        while *self.rest.first()? != END_OF_BLOCK {
            items.push(self.item()?);
        }
        self.bytes(1).map(|_| items)
    }

    fn field(&mut self, code: u8) -> Option<Value> {
        Some(match code {
            b'Z' => (self.number(1)? != 0).into(),
            b'B' => i32::from(self.number(1)? as i8).into(),
            b'S' => i32::from(self.number(2)? as i16).into(),
            b'C' => String::from_utf16_lossy(&[self.number(2)? as u16]).into(),
            b'I' => (self.number(4)? as i32).into(),
            b'J' => (self.number(8)? as i64).into(),
            b'F' => f64::from(f32::from_bits(self.number(4)? as u32)).into(),
            b'D' => f64::from_bits(self.number(8)?).into(),
            _ => self.value()?,
        })
    }

    fn array(&mut self, class: &Class) -> Option<Value> {
        let code = *class.name.as_bytes().get(1)?;
        (0..self.number(4)?).map(|_| self.field(code)).collect::<Option<Vec<_>>>().map(Value::from)
    }

    fn object(&mut self, class: &Rc<Class>) -> Option<Value> {
        let lineage: Vec<_> = std::iter::successors(Some(class), |class| class.parent.as_ref()).collect();
        let (mut fields, mut items, mut block) = (Vec::new(), Vec::new(), Vec::new());
        for class in lineage.iter().rev() {
            for (code, name) in &class.fields {
                fields.push((name.clone(), self.field(*code)?));
            }
            for item in if class.has_annotation { self.annotation()? } else { Vec::new() } {
                match item {
                    Item::Value(value) => items.push(value),
                    Item::Block(bytes) => block.extend(bytes),
                    Item::Class(_) => {}
                }
            }
        }
        let own = lineage.iter().map(|class| class.name.as_str()).find(|name| name.starts_with("java."));
        Some(plain(own.unwrap_or_default(), fields.into_iter().collect(), items, &block))
    }
}

/// `class` is the object's nearest class of Java's own.
fn plain(class: &str, fields: Vars, mut items: Vec<Value>, block: &[u8]) -> Value {
    let field = |names: &[&str]| names.iter().find_map(|name| fields.get(name)).cloned();
    let pairs = |items: &[Value]| {
        Value::map(
            items.as_chunks().0.iter().map(|[key, value]| (runthrough_runtime::to_text(key), value.clone())).collect(),
        )
    };
    let known = match class.rsplit(['.', '$']).next().unwrap_or_default() {
        _ if class.starts_with("java.lang.") => field(&["value"]),
        "Date" | "Timestamp" => block.first_chunk().map(|millis| Time(i64::from_be_bytes(*millis)).into()),
        "BigInteger" => big_integer(&fields).map(Value::Double),
        "BigDecimal" => field(&["intVal"]).zip(field(&["scale"])).and_then(|(digits, scale)| {
            format!("{}e{}", digits.as_f64()?, -scale.as_i64()?).parse().ok().map(Value::Double)
        }),
        _ if !class.starts_with("java.util.") => None,
        "SingletonList" | "SingletonSet" => field(&["element"]).map(|element| Value::list([element])),
        "SingletonMap" => field(&["k"]).zip(field(&["v"])).map(|(key, value)| pairs(&[key, value])),
        // The form of `List.of`, `Set.of` and `Map.of`.
        "CollSer" => Some(if field(&["tag"]) == Some(Value::Int(3)) { pairs(&items) } else { items.into() }),
        name if name.ends_with("Map") || name == "Hashtable" => field(&["m"]).or_else(|| Some(pairs(&items))),
        name if name.ends_with("List") || name.ends_with("Set") || name.ends_with("Collection") => {
            // A sorted set begins with its comparator.
            items.drain(..items.len().min(usize::from(name == "TreeSet")));
            field(&["a", "c"]).or(Some(items.into()))
        }
        _ => None,
    };
    known.unwrap_or_else(|| fields.into())
}

fn big_integer(fields: &Vars) -> Option<f64> {
    let bytes = fields.get("magnitude")?.as_list()?.iter().filter_map(Value::as_i64);
    Some(bytes.fold(0.0, |number, byte| number * 256.0 + f64::from(byte as u8)) * fields.get("signum")?.as_f64()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What Java 17 writes for an `ArrayList` of the values below: among them a `LinkedHashMap` with a
    /// `BigDecimal`, an `Arrays.asList`, a `Set.of`, and a reference to the first.
    const LIST: &[u8] = include_bytes!("serialized.bin");

    #[test]
    fn collections_and_boxes_read_as_plain_values() {
        let expected = r#"["ü😀", 1, 2, true, {$date: 1970-01-01T00:00:01Z}, {k: -1.25}, ["x"], ["y"], "ü😀"]"#;
        assert_eq!(read(LIST).unwrap().to_string(), expected);
    }

    #[test]
    fn a_cut_stream_is_refused_and_a_damaged_one_does_no_harm() {
        for at in 0..LIST.len() {
            assert_eq!(read(&LIST[..at]), None);
            for byte in [0, 0x73, 0xff] {
                _ = read(&[&LIST[..at], &[byte], &LIST[at + 1..]].concat());
            }
        }
    }
}
