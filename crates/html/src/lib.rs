//! Results as a web page. A [`Feed`] turns them into the messages that `web/report/types.d.ts` describes;
//! the report keeps those in its file, and the studio sends them as they come.

mod detail;
mod feed;
mod models;
mod page;
mod report;
mod simulation;

pub use detail::detail;
pub use feed::{Feed, Finding, Sink};
pub use models::model_id;
pub use page::{Asset, head};
pub use report::{HtmlReport, ReportFile};
pub use simulation::simulation;
