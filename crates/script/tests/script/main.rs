mod engine;
mod faults;
mod isolation;
mod mocks;
mod properties;
mod recorded;
