//! XPath 1.0 over messages, with the functions of WS-CDL.

mod datum;
mod evaluate;
mod expression;
mod query;

pub use datum::{Content, Datum};
pub use evaluate::{Gap, Knowledge, Status};
pub use expression::{Expression, Names};
pub use query::{Namespaces, Query};
