//! What each kind of plan item does while it is active.

mod call_task;
mod decision_task;
mod event_listener;
mod human_task;
mod milestone;
mod service_task;
mod stage;
mod worker_task;
