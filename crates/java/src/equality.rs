//! Java's `equals`, `hashCode` and `compareTo`.

use crate::{Raise, Res, Val, nested};
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

/// A value as the key of a map or the element of a set, with the hash that it had when it became one.
pub struct Key {
    pub val: Val,
    hash: i32,
}

impl Key {
    pub fn new(val: Val) -> Key {
        Key { hash: val.hash_code(), val }
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Key) -> bool {
        self.hash == other.hash && self.val.equals(&other.val)
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hash.hash(state);
    }
}

/// Java's `String.compareTo`, which goes by UTF-16 units.
pub fn compare_text(left: &str, right: &str) -> i32 {
    let mut units = left.encode_utf16().zip(right.encode_utf16());
    match units.find(|(left, right)| left != right) {
        Some((left, right)) => i32::from(left) - i32::from(right),
        None => left.encode_utf16().count() as i32 - right.encode_utf16().count() as i32,
    }
}

/// `Double.compare`: all NaNs are equal and the greatest, and -0.0 is below 0.0.
fn compare_doubles(left: f64, right: f64) -> Ordering {
    let canonical = |number: f64| if number.is_nan() { f64::NAN } else { number };
    canonical(left).total_cmp(&canonical(right))
}

fn text_hash(text: &str) -> i32 {
    text.encode_utf16().fold(0, |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}

fn long_hash(number: i64) -> i32 {
    (number ^ (number >> 32)) as i32
}

impl Val {
    /// Whether both are one object. Immutable values of equal content count as one.
    pub fn is_same(&self, other: &Val) -> bool {
        match (self, other) {
            (Val::List(left), Val::List(right)) => Rc::ptr_eq(left, right),
            (Val::Map(left), Val::Map(right)) => Rc::ptr_eq(left, right),
            (Val::Date(left), Val::Date(right)) => Rc::ptr_eq(left, right),
            (Val::Jackson(Some(left)), Val::Jackson(Some(right))) => left.is_same(right),
            _ => self.equals(other),
        }
    }

    pub fn equals(&self, other: &Val) -> bool {
        match (self, other) {
            (Val::Null, Val::Null) | (Val::Jackson(None), Val::Jackson(None)) => true,
            (Val::Str(left), Val::Str(right))
            | (Val::GString(left), Val::GString(right))
            | (Val::Class(left), Val::Class(right))
            | (Val::Mock(left), Val::Mock(right)) => left == right,
            (Val::BigDecimal(left), Val::BigDecimal(right)) => left == right,
            (Val::List(left), Val::List(right)) => {
                let alike = left.len() == right.len();
                Rc::ptr_eq(left, right)
                    || match (left.kind, right.kind) {
                        (a, b) if alike && a.is_list() && b.is_list() => {
                            nested(left.len(), || left.items().iter().zip(&*right.items()).all(|(a, b)| a.equals(b)))
                        }
                        (a, b) if alike && a.is_set() && b.is_set() => {
                            nested(left.len(), || left.to_vec().iter().all(|item| right.contains(item)))
                        }
                        _ => false,
                    }
            }
            (Val::Map(left), Val::Map(right)) => {
                let shared = |(key, value): &(Val, Val)| right.get(key).is_some_and(|other| value.equals(&other));
                Rc::ptr_eq(left, right)
                    || left.len() == right.len() && nested(left.len(), || left.pairs().iter().all(shared))
            }
            (Val::Entry(left), Val::Entry(right)) => {
                nested(2, || left.key.equals(&right.key) && left.value().equals(&right.value()))
            }
            (Val::Jackson(Some(left)), Val::Jackson(Some(right))) => left.equals(right),
            // Spin's nodes have no `equals` of their own.
            (Val::Spin(left), Val::Spin(right)) => Rc::ptr_eq(left, right),
            (Val::Lent(left), Val::Lent(right)) => left == right,
            (Val::Throwable(left), Val::Throwable(right)) => Rc::ptr_eq(left, right),
            (Val::Function(left), Val::Function(right)) => Rc::ptr_eq(left, right),
            (Val::Native(left), Val::Native(right)) => {
                Rc::ptr_eq(left, right)
                    || left.is_value() && left.class() == right.class() && left.text() == right.text()
            }
            _ => self.order(other) == Some(Ordering::Equal),
        }
    }

    pub fn hash_code(&self) -> i32 {
        match self {
            Val::Bool(truth) => [1237, 1231][usize::from(*truth)],
            Val::Char(letter) => *letter as i32,
            Val::Int(number) => *number,
            Val::Long(number) => long_hash(*number),
            Val::Date(millis) => long_hash(millis.get()),
            Val::Float(number) => number.to_bits() as i32,
            Val::Double(number) => long_hash(number.to_bits() as i64),
            Val::Str(text) => text_hash(text),
            Val::GString(text) => text_hash(text).wrapping_add(37),
            Val::BigInteger(_) => self.int_value().unwrap_or_default(),
            Val::BigDecimal(_) | Val::Class(_) => text_hash(&self.text()),
            Val::Jackson(Some(content)) => content.hash_code(),
            Val::Native(native) if native.is_value() => text_hash(&native.text()),
            Val::List(list) => nested(list.len(), || {
                let (start, factor) = if list.kind.is_set() { (0, 1) } else { (1, 31) };
                list.items()
                    .iter()
                    .fold(start, |hash: i32, item| hash.wrapping_mul(factor).wrapping_add(item.hash_code()))
            }),
            Val::Map(map) => nested(map.len(), || {
                map.pairs()
                    .iter()
                    .fold(0, |hash: i32, (key, value)| hash.wrapping_add(key.hash_code() ^ value.hash_code()))
            }),
            Val::Entry(entry) => nested(2, || entry.key.hash_code() ^ entry.value().hash_code()),
            _ => 0,
        }
    }

    fn order(&self, other: &Val) -> Option<Ordering> {
        Some(match (self, other) {
            (Val::Bool(left), Val::Bool(right)) => left.cmp(right),
            (Val::Char(left), Val::Char(right)) => left.cmp(right),
            (Val::Int(left), Val::Int(right)) => left.cmp(right),
            (Val::Long(left), Val::Long(right)) => left.cmp(right),
            (Val::Float(left), Val::Float(right)) => compare_doubles(f64::from(*left), f64::from(*right)),
            (Val::Double(left), Val::Double(right)) => compare_doubles(*left, *right),
            (Val::BigInteger(left), Val::BigInteger(right)) => left.cmp(right),
            (Val::BigDecimal(left), Val::BigDecimal(right)) => left.compare(right),
            (Val::Str(left), Val::Str(right)) | (Val::GString(left), Val::GString(right)) => {
                compare_text(left, right).cmp(&0)
            }
            (Val::Date(left), Val::Date(right)) => left.cmp(right),
            (Val::Native(left), _) => return left.compare(other),
            _ => return None,
        })
    }

    pub fn is_comparable(&self) -> bool {
        self.order(self).is_some()
    }

    pub fn compare_to(&self, other: &Val) -> Res<Ordering> {
        self.order(other).ok_or_else(|| match (self, other) {
            (Val::Null, _) | (_, Val::Null) => Raise::bare("java.lang.NullPointerException"),
            _ if self.is_comparable() => Raise::cast(other, &self.class()),
            _ => Raise::cast(self, "java.lang.Comparable"),
        })
    }
}
