//! Decimal numbers, as FEEL computes with them.

pub type Decimal = fastnum::D128;
