//! The methods of `execution`, `task` and their kin, other than those for variables.

use super::context::{CALLEE, EXECUTION, EXTERNAL_TASK, OVERLAY, Seen, TASK};
use crate::model::Node;
use crate::state::{ROOT, Role};
use runthrough_core::{Dialect, Lent, Name, Value, Vars, format_name};
use runthrough_runtime::{Step, WaitKind, instance_id, task_method, to_text, unknown_method};

impl Seen<'_, '_> {
    pub(super) fn object_method(&mut self, object: Lent, method: &str, args: &[Value]) -> Step<Value> {
        let own = match object.kind {
            TASK => self.task_method(object, method, args)?,
            EXTERNAL_TASK => self.external_task_method(object, method),
            CALLEE => self.callee_method(object, method),
            OVERLAY if method == "getParentVariableScope" => Some(lent(object.id)),
            _ => None,
        };
        own.or_else(|| self.execution_method(object.id, method, args)).ok_or_else(|| {
            let name = ["execution", "task", "connector", "externalTask", "execution"][usize::from(object.kind)];
            unknown_method(name, method)
        })
    }

    fn execution_method(&mut self, token: u32, method: &str, args: &[Value]) -> Option<Value> {
        let run = &mut *self.run;
        let (process, node, instance) = (run.process, run.node_of(token), run.host.instance);
        let activity = (token != ROOT).then_some(node);
        let flow = self.flow.filter(|_| token == self.token);
        // While a token is on a flow, Flowable calls the flow its activity.
        let as_activity = flow.filter(|_| process.dialect == Dialect::Flowable);
        Some(match (method, args) {
            ("getId", []) if token == ROOT => instance_id(instance),
            ("getId", []) => format_name!("execution-{}-{token}", instance.0 + 1).into(),
            ("getProcessInstanceId", []) => instance_id(instance),
            ("getRootProcessInstanceId", []) => {
                instance_id(run.ledger.caller.map_or(instance, |caller| run.host.surroundings.root(caller.instance)))
            }
            ("getProcessDefinitionId", []) => format_name!("{}:1:{}", process.key, process.id.0 + 1).into(),
            ("getProcessDefinitionKey", []) => process.key.clone().into(),
            ("getProcessDefinitionName", []) => process.node(process.root()).label.clone().into(),
            ("getProcessDefinitionVersion", []) => Value::Int(1),
            ("getProcessDefinition", []) => described(&process.key, process.node(process.root()), "key"),
            ("getBusinessKey" | "getProcessBusinessKey" | "getProcessInstanceBusinessKey", []) => {
                run.ledger.business_key.clone().into()
            }
            ("setProcessBusinessKey" | "setBusinessKey" | "updateProcessBusinessKey", [key]) => {
                run.ledger.set_business_key((!key.is_null()).then(|| to_text(key)));
                Value::Null
            }
            ("getCurrentActivityId" | "getActivityId", []) => {
                as_activity.map(|flow| &flow.id).or(activity.map(|node| &node.id)).cloned().into()
            }
            ("getCurrentActivityName" | "getActivityName", []) => activity.and_then(|node| node.label.clone()).into(),
            ("getCurrentFlowElement" | "getBpmnModelElementInstance" | "getActivity", []) => match flow {
                Some(flow) => Value::map(
                    [("id", flow.id.clone().into()), ("name", flow.label.clone().into())].into_iter().collect(),
                ),
                None => described(&node.id, node, "id"),
            },
            ("getCurrentTransitionId", []) => flow.map(|flow| flow.id.clone()).into(),
            ("getActivityInstanceId", []) => match run.token(token).visit {
                Some(visit) => format_name!("{}:{}-{}", node.id, instance.0 + 1, visit.0).into(),
                None => instance_id(instance),
            },
            ("getEventName", []) => self.event.into(),
            ("getTenantId", []) if process.dialect == Dialect::Flowable => "".into(),
            ("getTenantId" | "getCaseInstanceId", []) => Value::Null,
            ("getSuperExecution" | "getSuperExecutionId", []) if run.ledger.caller.is_none() => Value::Null,
            ("getProcessInstance", []) => lent(ROOT),
            ("getParent" | "getParentId", []) if token == ROOT => Value::Null,
            ("getParent", []) => lent(run.token(token).parent),
            ("getParentId", []) => return self.execution_method(self.run.token(token).parent, "getId", &[]),
            ("isMultiInstanceRoot" | "getMultiInstanceRoot", []) => (run.token(token).role == Role::Body).into(),
            ("isProcessInstanceType" | "getProcessInstanceType", []) => (token == ROOT).into(),
            ("isCanceled" | "getCanceled", []) => (self.event == Some("end") && run.is_being_cancelled(token)).into(),
            _ => return None,
        })
    }

    fn task_method(&mut self, object: Lent, method: &str, args: &[Value]) -> Step<Option<Value>> {
        let now = self.run.host.ambient.now;
        if let Some(result) = self.task.as_mut().and_then(|task| task_method(task, method, args, now)) {
            return result.map(Some);
        }
        Ok(Some(match (method, args) {
            ("getId", []) => self.run.task_id(object.id).into(),
            ("getExecution", []) => lent(object.id),
            ("getExecutionId", []) => return Ok(self.execution_method(object.id, "getId", &[])),
            ("getTaskDefinitionKey", []) => self.run.node_of(object.id).id.clone().into(),
            ("getCreateTime", []) if self.event == Some("create") => now.into(),
            ("getDeleteReason", []) => (self.event == Some("delete")).then_some("deleted").into(),
            ("complete", []) => {
                self.completes_task = true;
                Value::Null
            }
            _ => return Ok(None),
        }))
    }

    fn external_task_method(&self, object: Lent, method: &str) -> Option<Value> {
        Some(match method {
            "getErrorMessage" | "getErrorDetails" => self.failure.cloned().into(),
            "getRetries" => self.failure.map(|_| 0).into(),
            "getTopicName" => {
                let mut waits = self.run.token(object.id).waits.iter().filter_map(|it| self.run.ledger.waits.get(*it));
                waits
                    .find_map(|wait| if let WaitKind::Worker(topic) = &wait.kind { Some(topic.clone()) } else { None })
                    .into()
            }
            _ => return None,
        })
    }

    fn callee_method(&self, object: Lent, method: &str) -> Option<Value> {
        let callee = self.callee?;
        Some(match method {
            "getId" | "getProcessInstanceId" => instance_id(callee.instance),
            "getBusinessKey" | "getProcessBusinessKey" | "getProcessInstanceBusinessKey" => {
                callee.business_key.clone().into()
            }
            "getProcessInstance" => Value::Lent(object),
            "getSuperExecution" => lent(object.id),
            _ => return None,
        })
    }
}

fn lent(token: u32) -> Value {
    Value::Lent(Lent { kind: EXECUTION, id: token })
}

/// The little of a model element that scripts read.
fn described(id: &Name, node: &Node, key: &str) -> Value {
    [(key, id.clone().into()), ("name", node.label.clone().into())].into_iter().collect::<Vars>().into()
}
