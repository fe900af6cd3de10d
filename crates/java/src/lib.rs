//! What JUEL, Groovy and JavaScript share: the context that an engine gives them, Java's objects,
//! and the methods that they can call on those.
//!
//! An engine's [`Value`](runthrough_core::Value)s are immutable, while scripts change lists and maps
//! in place. So an evaluation works on [`Val`]s, which its [`Env`] thaws from variables as they are
//! read, and freezes and stores again when it ends.

mod call;
mod changes;
pub mod class;
pub mod coerce;
mod context;
mod convert;
mod decimal;
mod dispatch;
mod engine;
mod env;
mod equality;
pub mod json;
pub mod lang;
mod list;
mod map;
mod members;
mod raise;
mod statics;
mod syntax;
mod text;
pub mod time;
pub mod util;
mod val;
mod variables;
mod view;
mod walk;
mod xml;

pub use call::Call;
pub use context::{Context, Thrown};
pub use convert::to_text;
pub use decimal::{BigDecimal, Rounding};
pub use dispatch::{Site, accessor};
pub use env::{Env, Language};
pub use equality::{Key, compare_text};
pub use list::{List, ListKind};
pub use map::{Entry, Map, MapKind, hash_bucket};
pub use members::{is_groovy_method, may_be_bean_call};
pub use num_bigint::BigInt;
pub use raise::{Raise, Res, Throwable};
pub use syntax::SyntaxError;
pub use text::double_text;
pub use val::{Callable, Native, Val};
pub use variables::Variables;
pub use walk::{nested, release};
