//! `StringBuilder`.

use super::string::{self, length, offset, substring};
use crate::{Call, Native, Raise, Res, Val};
use std::cell::RefCell;

pub struct StringBuilder(RefCell<String>);

impl StringBuilder {
    pub fn val(text: &str) -> Val {
        Val::native(StringBuilder(RefCell::new(text.to_owned())))
    }

    fn splice(&self, begin: i32, end: i32, new: &str) -> Res<()> {
        let mut text = self.0.borrow_mut();
        let end = end.min(length(&text) as i32);
        substring(&text, begin, end)?;
        let range = offset(&text, begin as usize)..offset(&text, end as usize);
        text.replace_range(range, new);
        Ok(())
    }
}

impl Native for StringBuilder {
    fn class(&self) -> &'static str {
        "java.lang.StringBuilder"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        match call.shape() {
            ("append", [val]) => {
                let text = match val {
                    Val::List(letters) if letters.kind == crate::ListKind::CHARS => {
                        letters.items().iter().map(Val::to_string).collect::<String>().into()
                    }
                    _ => val.text(),
                };
                self.0.borrow_mut().push_str(&text);
                let size = self.0.borrow().len();
                call.env.grown(size - text.len(), size)?;
                return Ok(call.this.clone());
            }
            ("insert", [at, val]) => self.splice(call.int(at)?, call.int(at)?, &val.text())?,
            ("delete", [begin, end]) => self.splice(call.int(begin)?, call.int(end)?, "")?,
            ("replace", [begin, end, new]) => self.splice(call.int(begin)?, call.int(end)?, &call.text(new)?)?,
            ("deleteCharAt", [at]) => {
                string::char_at(&self.0.borrow(), call.int(at)?)?;
                self.splice(call.int(at)?, call.int(at)? + 1, "")?;
            }
            ("setLength", [size]) => self.splice(call.int(size)?, i32::MAX, "")?,
            ("reverse", []) => _ = self.0.replace_with(|text| text.chars().rev().collect()),
            ("length" | "isEmpty" | "charAt" | "indexOf" | "lastIndexOf" | "substring", _) => {
                return string::call(&self.text().into(), call);
            }
            _ => return Err(Raise::NoMethod),
        }
        call.env.bulk(self.0.borrow().len()).map(|()| call.this.clone())
    }

    fn text(&self) -> String {
        self.0.borrow().clone()
    }

    fn is_truthy(&self) -> bool {
        !self.0.borrow().is_empty()
    }
}
