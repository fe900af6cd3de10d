//! Tasks for people: who gets them, and the methods that listeners call on them.

use crate::{Context, Expr, Form, Listener, Reading, Step, attribute, date_of, exception, to_text};
use runthrough_core::{Dialect, Name, Task, Time, Value};
use runthrough_source::xml::{self, Node};

#[derive(Debug, Clone, Default)]
pub struct TaskDefinition {
    pub name: Option<Expr>,
    /// A name or description that cannot be evaluated is an exception in Flowable too, as in its cases.
    pub is_strict: bool,
    pub assignee: Option<Expr>,
    pub candidate_users: Vec<Expr>,
    pub candidate_groups: Vec<Expr>,
    due: Option<Expr>,
    details: Vec<(Name, Expr)>,
    pub form: Form,
    pub listeners: Vec<Listener>,
    /// The variable in which Flowable keeps the task's id.
    pub id_variable: Option<Expr>,
    /// The variable in which Flowable keeps who completed it.
    pub completer_variable: Option<Expr>,
}

const EVENTS: [&str; 6] = ["create", "assignment", "complete", "update", "delete", "timeout"];

impl TaskDefinition {
    pub fn read(reading: &mut Reading<'_>, element: Node<'_, '_>) -> TaskDefinition {
        let mut task = match reading.dialect {
            Dialect::Camunda8 => TaskDefinition::read_zeebe(reading, element),
            _ => TaskDefinition::read_attributes(reading, element),
        };
        let owner = element.attribute("id").unwrap_or_default();
        let groups = reading.extensions(element, "taskListeners");
        let nested = groups.into_iter().flat_map(|group| xml::children(group, "taskListener"));
        for listener in reading.extensions(element, "taskListener").into_iter().chain(nested) {
            let event = match attribute(listener, "event").or(attribute(listener, "eventType")).unwrap_or_default() {
                "creating" => "create",
                "assigning" => "assignment",
                "updating" => "update",
                "completing" => "complete",
                "canceling" => "delete",
                event => event,
            };
            if event.is_empty() || reading.dialect == Dialect::Camunda7 && !EVENTS.contains(&event) {
                reading.refuse(
                    listener,
                    "a task listener has no valid event",
                    format!("use one of {}", EVENTS.join(", ")),
                );
            }
            let read = Listener::read(reading, listener, owner, event);
            if event == "timeout" && (read.timer.is_none() || !listener.has_attribute("id")) {
                reading.refuse(listener, "a timeout listener needs an id and a timer", "add what is missing");
            }
            task.listeners.push(read);
        }
        task
    }

    /// All but the listeners.
    pub fn read_attributes(reading: &mut Reading<'_>, element: Node<'_, '_>) -> TaskDefinition {
        let mut list = |name| match reading.attribute(element, name) {
            Some(text) => split_list(text).into_iter().map(|item| reading.expression(element, item)).collect(),
            None => Vec::new(),
        };
        let (candidate_users, candidate_groups) = (list("candidateUsers"), list("candidateGroups"));
        let mut details = Vec::new();
        for name in ["priority", "owner", "category", "followUpDate"] {
            details.extend(reading.vendor_expression(element, name).map(|value| (name.into(), value)));
        }
        let form_key = match reading.dialect {
            Dialect::Flowable => reading.vendor_expression(element, "formKey"),
            // Camunda evaluates the key only when someone asks for the form.
            _ => reading.attribute(element, "formKey").map(Expr::constant),
        };
        details.extend(form_key.map(|key| ("formKey".into(), key)));
        let mut due = reading.vendor_expression(element, "dueDate");
        if let Some(calendar) = reading.attribute(element, "businessCalendarName").filter(|_| due.is_some()) {
            let problem = format!("the business calendar `{calendar}` is Java code");
            due = Some(reading.unsupported(element, problem, "run this scenario on a live engine"));
        }
        details.extend(reading.child_expression(element, "documentation").map(|text| ("description".into(), text)));
        TaskDefinition {
            name: reading.plain_expression(element, "name"),
            is_strict: false,
            assignee: reading.vendor_expression(element, "assignee"),
            candidate_users,
            candidate_groups,
            due,
            details,
            form: Form::read(reading, element),
            listeners: Vec::new(),
            id_variable: reading.vendor_expression(element, "taskIdVariableName"),
            completer_variable: reading.vendor_expression(element, "taskCompleterVariableName"),
        }
    }

    fn read_zeebe(reading: &mut Reading<'_>, element: Node<'_, '_>) -> TaskDefinition {
        let mut part = |extension, name| {
            let extension = reading.extension(element, extension)?;
            reading.plain_expression(extension, name)
        };
        let details = [
            ("followUpDate", part("taskSchedule", "followUpDate")),
            ("priority", part("priorityDefinition", "priority")),
            ("formKey", part("formDefinition", "formId").or_else(|| part("formDefinition", "formKey"))),
        ];
        TaskDefinition {
            name: attribute(element, "name").map(Expr::constant),
            assignee: part("assignmentDefinition", "assignee"),
            candidate_users: part("assignmentDefinition", "candidateUsers").into_iter().collect(),
            candidate_groups: part("assignmentDefinition", "candidateGroups").into_iter().collect(),
            due: part("taskSchedule", "dueDate"),
            details: details.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect(),
            ..TaskDefinition::default()
        }
    }

    pub fn set_detail(&mut self, name: &str, value: Expr) {
        self.details.retain(|(known, _)| known != name);
        self.details.push((name.into(), value));
    }

    #[inline]
    pub fn create(&self, context: &mut dyn Context) -> Step<Task> {
        let mut task = Task::default();
        let flowable = context.dialect() == Dialect::Flowable;
        // Flowable keeps the text of a name or description that it cannot evaluate.
        let is_lenient = flowable && !self.is_strict;
        let lenient = |expression: &Expr, context: &mut dyn Context| match expression.evaluate(context) {
            Err(crate::Thrown::Exception(_)) if is_lenient => Ok(Some(expression.source.clone())),
            Ok(Value::Null) => Ok(None),
            Ok(Value::Text(text)) => Ok(Some(text)),
            Ok(other) if is_lenient => Ok(Some(to_text(&other))),
            Ok(other) => {
                exception(format!("{} gives {other}, which cannot be cast to java.lang.String", expression.source))
            }
            Err(thrown) => Err(thrown),
        };
        if let Some(name) = &self.name {
            task.name = lenient(name, context)?;
        }
        if let Some(due) = &self.due {
            task.due = optional_date(&due.evaluate(context)?, context.now())?;
        }
        for (name, expression) in &self.details {
            let value = match name.as_str() {
                "description" | "category" => lenient(expression, context)?,
                "formKey" if flowable => lenient(expression, context)?,
                "priority" => priority(expression, context)?,
                "followUpDate" => {
                    optional_date(&expression.evaluate(context)?, context.now())?.map(|date| date.to_string().into())
                }
                _ => expression.text(context)?,
            };
            task.details.extend(value.map(|value| (name.clone(), value)));
        }
        if let Some(assignee) = &self.assignee {
            task.assignee = match assignee.evaluate(context)? {
                Value::Null => None,
                Value::Text(name) => Some(name).filter(|name| !flowable || !name.is_empty()),
                other if flowable => Some(to_text(other.plain())),
                other => return exception(format!("the assignee {other} cannot be cast to class java.lang.String")),
            };
        }
        for (expressions, names) in
            [(&self.candidate_users, &mut task.candidate_users), (&self.candidate_groups, &mut task.candidate_groups)]
        {
            for expression in expressions {
                let value = expression.evaluate(context)?;
                if context.dialect() == Dialect::Camunda7 && !matches!(value, Value::Text(_) | Value::List(_)) {
                    return exception("Expression did not resolve to a string or collection of strings");
                }
                add_candidates(names, value.plain());
            }
        }
        Ok(task)
    }
}

/// A number is cut to a whole one; a text must spell one.
fn priority(expression: &Expr, context: &mut dyn Context) -> Step<Option<Name>> {
    let priority = match expression.evaluate(context)? {
        Value::Null => return Ok(None),
        Value::Text(text) => text.parse::<i32>().ok(),
        other => other.as_f64().map(|number| number as i32),
    };
    match priority {
        Some(priority) => Ok(Some(priority.to_string().into())),
        None => exception(format!("Priority does not resolve to a number: {}", expression.source)),
    }
}

fn optional_date(value: &Value, now: Time) -> Step<Option<Time>> {
    if value.is_null() { Ok(None) } else { date_of(value, now).map(Some) }
}

fn add_candidates(names: &mut Vec<Name>, value: &Value) {
    match value {
        Value::Null => {}
        Value::List(items) => names.extend(items.iter().map(to_text)),
        other => names.extend(to_text(other).split(',').map(str::trim).filter(|it| !it.is_empty()).map(Name::from)),
    }
}

/// Splits at the commas that stand outside expressions.
pub fn split_list(text: &str) -> Vec<&str> {
    let mut depth = 0_u32;
    let items = text.split(|letter| {
        match letter {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        letter == ',' && depth == 0
    });
    items.map(str::trim).filter(|item| !item.is_empty()).collect()
}

/// Calls a method for a task's own properties; `None` if it is another.
pub fn task_method(task: &mut Task, method: &str, args: &[Value], now: Time) -> Option<Step<Value>> {
    let name = |value: &Value| (!value.is_null()).then(|| to_text(value));
    let detail = |property: &str| {
        let known = ["description", "priority", "owner", "category", "formKey", "followUpDate"];
        known.into_iter().find(|known| known.eq_ignore_ascii_case(property))
    };
    match (method, args) {
        ("getName", []) => return Some(Ok(task.name.clone().into())),
        ("getAssignee", []) => return Some(Ok(task.assignee.clone().into())),
        ("getDueDate", []) => return Some(Ok(task.due.into())),
        ("getCandidates", []) => {
            let link = |key: &'static str| move |id: &Name| candidate_link(key, id);
            let users = task.candidate_users.iter().map(link("userId"));
            return Some(Ok(Value::list(users.chain(task.candidate_groups.iter().map(link("groupId"))))));
        }
        ("setName", [value]) => task.name = name(value),
        ("setAssignee", [value]) => task.assignee = name(value),
        ("setDueDate", [value]) => match optional_date(value, now) {
            Ok(due) => task.due = due,
            Err(thrown) => return Some(Err(thrown)),
        },
        ("addCandidateUser" | "addCandidateUsers", [value]) => add_candidates(&mut task.candidate_users, value),
        ("addCandidateGroup" | "addCandidateGroups", [value]) => add_candidates(&mut task.candidate_groups, value),
        ("deleteCandidateUser", [value]) => task.candidate_users.retain(|user| *user != to_text(value)),
        ("deleteCandidateGroup", [value]) => task.candidate_groups.retain(|group| *group != to_text(value)),
        (_, []) => {
            let property = detail(method.strip_prefix("get")?)?;
            let text = task.details.iter().find(|(name, _)| name == property).map(|(_, text)| text.clone());
            return Some(Ok(match property {
                "priority" => Value::Int(text.and_then(|text| text.parse().ok()).unwrap_or(50)),
                "followUpDate" => text.and_then(|text| text.parse::<Time>().ok()).into(),
                _ => text.into(),
            }));
        }
        (_, [value]) => {
            let property = detail(method.strip_prefix("set")?)?;
            let text = if let Value::Date(date) = value { Some(date.to_string().into()) } else { name(value) };
            task.details.retain(|(name, _)| name != property);
            task.details.extend(text.map(|text| (property.into(), text)));
        }
        _ => return None,
    }
    Some(Ok(Value::Null))
}

fn candidate_link(key: &str, id: &Name) -> Value {
    let mut link: runthrough_core::Vars =
        [("type", "candidate".into()), ("userId", Value::Null), ("groupId", Value::Null)].into_iter().collect();
    link.insert(key.into(), id.clone().into());
    link.into()
}
