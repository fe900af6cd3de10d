//! The methods of the objects that a case lends, other than those for variables, and Flowable's
//! functions for cases.

use super::context::{ITEM, SELECTION, SOURCE, Seen, TASK};
use crate::life_cycle::Phase;
use crate::model::Item;
use crate::state::{Id, ItemInstance, ROOT};
use runthrough_core::{Lent, Name, Value, format_name};
use runthrough_runtime::{Step, instance_id, task_method, to_text, unknown_method};

/// The states that no step leads to, so that no instance is ever in them.
const UNREACHED: [&str; 3] = ["disabled", "failed", "suspended"];

fn lend(id: Id) -> Value {
    Value::Lent(Lent { kind: ITEM, id })
}

/// The state that a method such as `waitingForRepetition` names.
fn phase_of(method: &str) -> Option<Phase> {
    Some(match method {
        "active" => Phase::Active,
        "available" => Phase::Available,
        "enabled" => Phase::Enabled,
        "completed" => Phase::Completed,
        "terminated" => Phase::Terminated,
        "unavailable" => Phase::Unavailable,
        "waitingForRepetition" => Phase::WaitingForRepetition,
        "asyncActive" => Phase::AsyncActive,
        "asyncActiveLeave" => Phase::AsyncLeaving,
        _ => return None,
    })
}

impl Seen<'_, '_> {
    pub(super) fn object_method(&mut self, object: Lent, method: &str, args: &[Value]) -> Step<Value> {
        let now = self.run.host.ambient.now;
        let own = match (object.kind, self.task.as_deref_mut()) {
            (TASK, Some(task)) => task_method(task, method, args, now).transpose()?,
            _ => None,
        };
        let value = own.or_else(|| match (object.kind, method, args) {
            (SOURCE, ..) => self.source_property(method),
            (TASK, "getId", []) => Some(self.run.task_id(object.id).into()),
            (TASK, "getTaskDefinitionKey", []) => {
                let item = self.run.item_of(object.id);
                Some(if self.run.case.rules.lends_executions { &item.id } else { &item.definition }.clone().into())
            }
            (TASK, "getCaseExecution", []) => Some(lend(object.id)),
            (ITEM, "setBusinessKey" | "setCaseBusinessKey", [key]) => {
                self.run.ledger.set_business_key((!key.is_null()).then(|| to_text(key)));
                Some(Value::Null)
            }
            (ITEM, "setBusinessStatus", [status]) => {
                self.run.at_mut(ROOT).rare_mut().business_status = (!status.is_null()).then(|| to_text(status));
                Some(Value::Null)
            }
            (ITEM, "setName", [name]) => {
                self.run.at_mut(object.id).name = (!name.is_null()).then(|| to_text(name));
                Some(Value::Null)
            }
            (_, _, []) => self.property(object.id, method),
            _ => None,
        });
        value.ok_or_else(|| unknown_method(self.name_of(object), method))
    }

    fn name_of(&self, object: Lent) -> &'static str {
        match object.kind {
            TASK => "task",
            _ if self.run.case.rules.lends_executions => "caseExecution",
            _ if object.id == ROOT || object.kind == SOURCE => "caseInstance",
            _ => "planItemInstance",
        }
    }

    fn source_property(&self, getter: &str) -> Option<Value> {
        let source = self.source?;
        match getter {
            "getId" | "getProcessInstanceId" | "getCaseInstanceId" => Some(instance_id(source.instance)),
            _ => getter.ends_with("BusinessKey").then(|| source.business_key.clone().into()),
        }
    }

    fn property(&self, id: Id, getter: &str) -> Option<Value> {
        let (run, case) = (&*self.run, self.run.case);
        let (instance, item) = (run.at(id), run.item_of(id));
        let id_of = |id: Id| match id {
            ROOT => instance_id(run.host.instance),
            _ => format_name!("item-{}-{id}", run.host.instance.0 + 1).into(),
        };
        let stage = (id != ROOT && instance.parent != ROOT).then_some(instance.parent);
        let name = getter.strip_prefix("get").or(getter.strip_prefix("is"))?;
        Some(match name {
            "Id" => id_of(id),
            "CaseInstanceId" | "ScopeId" => id_of(ROOT),
            "CaseExecutionId" | "SubScopeId" => id_of(id),
            "CaseDefinitionId" | "ScopeDefinitionId" => format_name!("{}:1:1", case.key).into(),
            "CaseDefinitionKey" => case.key.clone().into(),
            "BusinessKey" | "CaseBusinessKey" => run.ledger.business_key.clone().into(),
            "BusinessStatus" => run.at(ROOT).rare.as_ref().and_then(|rare| rare.business_status.clone()).into(),
            "TenantId" if case.rules.lends_executions => Value::Null,
            "TenantId" => "".into(),
            "EventName" => self.event.into(),
            "ElementId" | "ActivityId" => item.plan_item.clone().into(),
            "PlanItemDefinitionId" => item.definition.clone().into(),
            "PlanItemDefinitionType" => item.kind.clone().into(),
            "Name" => instance.name.clone().into(),
            "ActivityName" => item.label.clone().into(),
            "State" => instance.phase.name().into(),
            "Stage" => item.stage().is_some().into(),
            "Completable" => instance.is_completable.into(),
            "Required" => instance.is_required.into(),
            "StageInstanceId" => stage.map(id_of).into(),
            "StagePlanItemInstanceEntity" => stage.map(lend).into(),
            "ParentId" if case.rules.lends_executions => (id != ROOT).then(|| id_of(instance.parent)).into(),
            "Parent" => (id != ROOT).then(|| lend(instance.parent)).into(),
            "CaseInstance" => lend(ROOT),
            _ if UNREACHED.contains(&name.to_ascii_lowercase().as_str()) => false.into(),
            _ => (instance.phase == phase_of(&name.to_ascii_lowercase())?).into(),
        })
    }

    /// Lends all instances in this stage, at any depth.
    pub(super) fn select_within(&mut self, stage: Id) -> Lent {
        let state = &self.run.state;
        let all = state.instances.iter().map(|(id, _)| id);
        let within: Vec<_> = all.filter(|id| state.lineage(*id).skip(1).any(|around| around == stage)).collect();
        self.run.count_search(within.len());
        self.select(within)
    }

    fn select(&mut self, instances: Vec<Id>) -> Lent {
        self.selections.push(instances);
        Lent { kind: SELECTION, id: self.selections.len() as u32 - 1 }
    }

    pub(super) fn selection_method(&mut self, selection: Lent, method: &str, args: &[Value]) -> Step<Value> {
        let ids = self.selections.get(selection.id as usize).cloned().unwrap_or_default();
        let run = &*self.run;
        let wanted: Vec<Name> = args.iter().map(to_text).collect();
        let each = |property: fn(&Item) -> Value| Value::list(ids.iter().map(|id| property(run.item_of(*id))));
        let keep = |fits: &dyn Fn(&ItemInstance, &Item) -> bool| {
            ids.iter().copied().filter(|id| fits(run.at(*id), run.item_of(*id))).collect::<Vec<_>>()
        };
        let narrowed = match (method, phase_of(method)) {
            (_, Some(phase)) => keep(&|instance, _| instance.phase == phase),
            ("count", _) => return Ok(Value::integer(ids.len() as i64)),
            ("exists", _) => return Ok((!ids.is_empty()).into()),
            ("getList", _) => return Ok(Value::list(ids.iter().copied().map(lend))),
            ("getDefinitionId" | "getDefinitionIds", _) => return Ok(each(|item| item.definition.clone().into())),
            ("getDefinitionName" | "getDefinitionNames", _) => {
                return Ok(each(|item| item.definition_label.clone().into()));
            }
            ("currentStage", _) => return Ok(Value::Lent(self.select_within(self.run.at(self.id).parent))),
            ("definitionId" | "definitionIds", _) => keep(&|_, item| wanted.contains(&item.definition)),
            ("name" | "names", _) => {
                keep(&|_, item| item.definition_label.as_ref().is_some_and(|name| wanted.contains(name)))
            }
            ("onlyTerminal", _) => keep(&|instance, _| instance.phase.is_terminal()),
            ("onlyNonTerminal", _) => keep(&|instance, _| !instance.phase.is_terminal()),
            _ if UNREACHED.contains(&method) => Vec::new(),
            _ => return Err(unknown_method("planItemInstances", method)),
        };
        Ok(Value::Lent(self.select(narrowed)))
    }

    /// `None` if the key is none of Flowable's functions for cases.
    pub(super) fn case_function(&mut self, key: &str, args: &[Value]) -> Step<Option<bool>> {
        let Some(function) = key.strip_prefix("cmmn:").filter(|_| !self.run.case.rules.lends_executions) else {
            return Ok(None);
        };
        let subject = match args {
            [] => Some(self.id),
            [Value::Lent(Lent { kind: ITEM, id }), ..] if self.run.state.has_scope(*id) => Some(*id),
            _ => None,
        };
        Ok(match (function, subject) {
            ("isStageCompletable", Some(id)) => Some(self.run.is_stage_completable(id)?),
            // It looks among the plan model's own children only.
            ("isPlanItemCompleted", Some(id)) => Some(id != ROOT && self.run.has_just_completed(ROOT, id)),
            ("isStageCompletable" | "isPlanItemCompleted", None) => Some(false),
            _ => None,
        })
    }
}
