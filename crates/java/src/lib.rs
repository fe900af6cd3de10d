//! What JUEL, Groovy and JavaScript share: the context that an engine gives them, Java's objects,
//! and the methods that they can call on those.
//!
//! An engine's [`Value`](runthrough_core::Value)s are immutable, while scripts change lists and maps
//! in place. So an evaluation works on [`Val`]s, which its [`Env`] thaws from variables as they are
//! read, and freezes and stores again when it ends.

mod call;
pub mod coerce;
mod context;
mod convert;
mod decimal;
mod dispatch;
mod env;
mod equality;
pub mod json;
mod list;
mod map;
mod raise;
mod text;
mod val;
mod walk;

pub use call::Call;
pub use context::{Context, Thrown};
pub use convert::{class_of, to_text};
pub use decimal::{BigDecimal, Rounding};
pub use dispatch::{Site, may_be_bean_call};
pub use env::{Env, Language};
pub use equality::{Key, compare_text};
pub use list::{List, ListKind};
pub use map::{Entry, Map, MapKind};
pub use num_bigint::BigInt;
pub use raise::{Raise, Res, Throwable};
pub use text::double_text;
pub use val::{Callable, Native, Val};
pub use walk::{nested, release};
