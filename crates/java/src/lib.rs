//! What JUEL, Groovy and JavaScript share: the context that an engine gives them, and the Java
//! methods that they can call on values.

mod context;

pub use context::{Context, Thrown};
