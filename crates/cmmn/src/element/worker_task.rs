//! Flowable's external worker tasks.

use crate::model::{Element, Worker};
use crate::run::Run;
use crate::state::Id;
use runthrough_core::{Answer, Vars};
use runthrough_runtime::{Job, Step, WaitKind, exception};
use std::sync::Arc;

impl Run<'_> {
    pub(crate) fn await_worker(&mut self, id: Id, worker: &Worker) -> Step {
        let Some(topic) = worker.topic.text(&mut self.seen(id))?.filter(|topic| !topic.is_empty()) else {
            return exception(format!("the topic `{}` did not evaluate to a non-empty text", worker.topic.source));
        };
        if !worker.inputs.is_empty() {
            self.at_mut(id).rare_mut().task_vars = self.pass_out(id, &worker.inputs)?;
        }
        self.wait_for_answer(id, WaitKind::Worker(topic));
        Ok(())
    }

    pub(crate) fn answer_worker(&mut self, id: Id, serial: u32, answer: &Answer, mut data: Vars) -> Step {
        match (answer, &self.item_of(id).element) {
            (Answer::Fail { reason }, _) => self.give_up(serial, reason.to_string()),
            (Answer::Complete, Element::Worker(worker)) => {
                if !worker.results.is_empty() {
                    data = self.pass_in(id, &worker.results, &self.as_source(data))?;
                }
                self.close_wait(id, serial);
                self.open_job(id, Job::Answer(Arc::new((Answer::Complete, data))));
            }
            _ => return Err(self.cannot(id, answer)),
        }
        Ok(())
    }
}
