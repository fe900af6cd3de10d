mod engine;
mod recorded;
