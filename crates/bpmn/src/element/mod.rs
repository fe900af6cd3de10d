//! What is particular to each kind of element.

mod ad_hoc;
mod call_activity;
mod catch_event;
mod compensation;
mod conditional_event;
mod decision_task;
mod error_event;
mod escalation_event;
mod event_based_gateway;
mod event_sub_process;
mod gathering;
mod inclusive_gateway;
mod multi_instance;
mod parallel_gateway;
mod receive_task;
mod sequence_flow;
mod service_task;
mod sub_process;
mod terminate_event;
mod throw_event;
mod user_task;
mod worker_task;
