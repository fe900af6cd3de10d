//! External tasks and jobs, which wait for a worker.

use crate::model::{Work, Worker};
use crate::run::Run;
use crate::state::{Phase, TokenId};
use runthrough_core::{Answer, Name, Value, Vars};
use runthrough_runtime::{Job, Step, Thrown, WaitKind, exception, to_text};
use std::sync::Arc;

impl<'r> Run<'r> {
    fn worker(&self, token: TokenId) -> Option<&'r Worker> {
        if let Work::Worker(worker) = &self.node_of(token).service()?.work { Some(worker) } else { None }
    }

    pub(crate) fn is_worker_task(&self, token: TokenId) -> bool {
        self.worker(token).is_some()
    }

    pub(super) fn await_worker(&mut self, token: TokenId, worker: &Worker) -> Step {
        let Some(topic) = worker.topic.text(&mut self.seen(token))? else {
            return exception(format!("the topic {} is null", worker.topic.source));
        };
        if !worker.inputs.is_empty() {
            self.token_mut(token).rare_mut().task_vars = self.pass_out(token, &worker.inputs)?;
        }
        self.wait_here(token, WaitKind::Worker(topic));
        self.offer_to_mock(token)
    }

    pub(crate) fn answer_worker(&mut self, token: TokenId, serial: u32, answer: &Answer, mut data: Vars) -> Step {
        let worker = self.worker(token).expect("a worker's task");
        let failure = if let Answer::Fail { reason } = answer { Some(reason) } else { None };
        if !worker.errors.is_empty() && matches!(answer, Answer::Complete | Answer::Fail { .. }) {
            self.set_variables(token, &std::mem::take(&mut data));
            if let Some(code) = self.declared_error(token, worker, failure)? {
                return self.throw_with(token, code, failure, &Vars::new());
            }
        }
        if let Some(reason) = failure {
            self.give_up(serial, reason.to_string());
            return Ok(());
        }
        self.close_wait(token, serial);
        if *answer == Answer::Complete {
            if let Some(error) = self.take_connector_response(token, worker, &mut data)? {
                return self.carry_out(token, &error, Vars::new());
            }
            if !worker.results.is_empty() {
                data = self.pass_from(token, &worker.results, data)?;
            }
        }
        if !self.process.rules.worker_answers_in_job {
            return self.carry_out(token, answer, data);
        }
        self.token_mut(token).phase = Phase::Active;
        self.open_job(token, Job::Answer(Arc::new((answer.clone(), data))));
        Ok(())
    }

    /// A condition that cannot be evaluated does not keep a failure from being reported.
    fn declared_error(&mut self, token: TokenId, worker: &'r Worker, failure: Option<&Name>) -> Step<Option<&'r Name>> {
        for (condition, code) in &worker.errors {
            match condition.evaluate(&mut self.seen(token).after_failure(failure)) {
                Ok(Value::Bool(true)) => return Ok(Some(code)),
                Err(Thrown::Exception(_)) if failure.is_some() => {}
                other => _ = other?,
            }
        }
        Ok(None)
    }

    /// Turns what a Camunda 8 connector's service gave into the job's variables, or into an error.
    fn take_connector_response(&mut self, token: TokenId, worker: &Worker, data: &mut Vars) -> Step<Option<Answer>> {
        let expressions = [&worker.result_expression, &worker.error_expression];
        if worker.result_variable.is_none() && expressions.iter().all(|expression| expression.is_none()) {
            return Ok(None);
        }
        let response = data.get("response").cloned().unwrap_or_else(|| data.clone().into());
        let mut scope = data.clone();
        scope.extend([("response", response.clone()), ("error", data.get("error").cloned().unwrap_or_default())]);
        if worker.result_variable.is_some() || worker.result_expression.is_some() {
            *data = worker.result_variable.iter().map(|name| (name.clone(), response.clone())).collect();
        }
        if let Some(expression) = &worker.result_expression {
            let result = expression.evaluate(&mut self.seen(token).beneath(&mut scope))?;
            result.plain().as_map().into_iter().for_each(|vars| data.merge(vars));
        }
        let Some(expression) = &worker.error_expression else { return Ok(None) };
        scope.merge(data);
        let error = expression.evaluate(&mut self.seen(token).beneath(&mut scope))?;
        let part = |names: [&str; 2]| names.iter().find_map(|name| error.plain().as_map()?.get(name)).map(to_text);
        let argument = |position| error.as_list()?.get(position).map(to_text);
        let described = match error.as_list() {
            Some([Value::Bool(true), ..]) => (argument(1), argument(2)),
            Some([Value::Bool(false), ..]) => (None, argument(1)),
            _ => (part(["errorCode", "code"]), part(["errorMessage", "message"])),
        };
        Ok(match described {
            (Some(code), reason) => Some(Answer::Throw { code, reason }),
            (None, reason) => reason.map(|reason| Answer::Fail { reason }),
        })
    }
}
