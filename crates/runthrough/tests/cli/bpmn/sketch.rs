//! Models written in a few lines, and scenarios run on them.
//!
//! With `RUNTHROUGH_TEST_CAMUNDA7` or `RUNTHROUGH_TEST_FLOWABLE` set to a server's address, the
//! scenarios of that dialect run on the server instead, which shows that they state its rules.

use crate::support::{Outcome, Sandbox};

pub const CAMUNDA: &str = "camunda7";
pub const FLOWABLE: &str = "flowable";
pub const ZEEBE: &str = "camunda8";

/// A scope's content. `flows` is chains such as `start > check > a ? ${x}; check > b`, where a
/// condition belongs to the flow before it. A node that `elements` does not declare is a start or
/// end event if its id begins so, and else a user task.
pub fn flow(flows: &str, elements: &str) -> String {
    let (mut nodes, mut edges) = (elements.to_owned(), String::new());
    for chain in flows.split(';').filter(|chain| !chain.trim().is_empty()) {
        let mut source = None;
        for link in chain.split(" > ") {
            let (id, condition) = link.split_once(" ? ").map_or((link, None), |(id, it)| (id, Some(it.trim())));
            let id = id.trim();
            if !nodes.contains(&format!(" id='{id}'")) {
                let kinds = [("start", "startEvent"), ("end", "endEvent")];
                let tag = kinds.iter().find(|(prefix, _)| id.starts_with(prefix)).map_or("userTask", |kind| kind.1);
                nodes += &format!("\n<{tag} id='{id}'/>");
            }
            if let Some(source) = source.replace(id) {
                let condition = condition.map(|it| format!("<conditionExpression>{it}</conditionExpression>"));
                let condition = condition.unwrap_or_default();
                edges += &format!(
                    "\n<sequenceFlow id='{source}-{id}' sourceRef='{source}' targetRef='{id}'>{condition}</sequenceFlow>"
                );
            }
        }
    }
    // The schema wants associations last.
    let (nodes, associations) = nodes.lines().partition::<Vec<_>, _>(|line| !line.trim().starts_with("<association"));
    format!("{}{edges}{}", nodes.join("\n"), associations.concat())
}

pub fn sub(id: &str, flows: &str, elements: &str) -> String {
    format!("<subProcess id='{id}'>{}</subProcess>", flow(flows, elements))
}

/// An event sub-process whose start event is `start_ID`.
pub fn event_sub(id: &str, interrupting: bool, definition: &str, flows: &str, elements: &str) -> String {
    let start = format!("<startEvent id='start_{id}' isInterrupting='{interrupting}'>{definition}</startEvent>");
    let content = flow(&format!("start_{id} > {flows}"), &format!("{start}{elements}"));
    format!("<subProcess id='{id}' triggeredByEvent='true'>{content}</subProcess>")
}

pub fn boundary(id: &str, host: &str, interrupting: bool, definition: &str) -> String {
    format!(
        "<boundaryEvent id='{id}' attachedToRef='{host}' cancelActivity='{interrupting}'>{definition}</boundaryEvent>"
    )
}

pub fn catch(id: &str, definition: &str) -> String {
    format!("<intermediateCatchEvent id='{id}'>{definition}</intermediateCatchEvent>")
}

pub fn throw(id: &str, definition: &str) -> String {
    let tag = if id.starts_with("end") { "endEvent" } else { "intermediateThrowEvent" };
    format!("<{tag} id='{id}'>{definition}</{tag}>")
}

pub fn timer(kind: &str, text: &str) -> String {
    format!("<timerEventDefinition><time{kind}>{text}</time{kind}></timerEventDefinition>")
}

pub fn extend(extensions: &str) -> String {
    format!("<extensionElements>{extensions}</extensionElements>")
}

/// A JUEL expression that adds this text to the variable `log`.
pub fn log(text: &str) -> String {
    format!("${{execution.setVariable(\"log\", log.concat(\"{text}\"))}}")
}

/// A task that adds its id to the variable `log`.
pub fn logger(id: &str) -> String {
    format!("<serviceTask id='{id}' x:expression='{}'/>", log(id))
}

pub fn listener(event: &str, expression: &str) -> String {
    format!("<x:executionListener event='{event}' expression='{expression}'/>")
}

pub const MESSAGE: &str = "<messageEventDefinition messageRef='hello'/>";
pub const SIGNAL: &str = "<signalEventDefinition signalRef='alarm'/>";
pub const ERROR: &str = "<errorEventDefinition errorRef='broken'/>";
pub const ANY_ERROR: &str = "<errorEventDefinition/>";
pub const ESCALATION: &str = "<escalationEventDefinition escalationRef='late'/>";
pub const COMPENSATE: &str = "<compensateEventDefinition/>";
pub const TERMINATE: &str = "<terminateEventDefinition/>";

/// A process `p`, with any others and files that it needs.
#[derive(Clone)]
pub struct Sketch {
    processes: Vec<(String, String)>,
    declarations: String,
    files: Vec<(&'static str, String)>,
    head: String,
}

pub fn process(flows: &str, elements: &str) -> Sketch {
    let declarations = "<message id='hello' name='hello'/><signal id='alarm' name='alarm'/>\
        <error id='broken' errorCode='BROKEN'/><escalation id='late' escalationCode='LATE'/>";
    let processes = vec![("p".to_owned(), flow(flows, elements))];
    Sketch { processes, declarations: declarations.to_owned(), files: Vec::new(), head: String::new() }
}

impl Sketch {
    pub fn calling(mut self, key: &str, flows: &str, elements: &str) -> Sketch {
        self.processes.push((key.to_owned(), flow(flows, elements)));
        self
    }

    pub fn declaring(mut self, declarations: &str) -> Sketch {
        self.declarations += declarations;
        self
    }

    pub fn with_file(mut self, name: &'static str, text: &str) -> Sketch {
        self.files.push((name, text.to_owned()));
        self
    }

    /// Keys of the suite, such as its mocks.
    pub fn given(&self, head: &str) -> Sketch {
        Sketch { head: head.to_owned(), ..self.clone() }
    }

    pub fn sandbox(&self, dialect: &str) -> Sandbox {
        let (namespace, attributes) = match dialect {
            CAMUNDA => ("http://camunda.org/schema/1.0/bpmn", "x:historyTimeToLive='1'"),
            FLOWABLE => ("http://flowable.org/bpmn", ""),
            _ => ("http://camunda.org/schema/zeebe/1.0", ""),
        };
        let process = |(key, content): &(String, String)| {
            format!("<process id='{key}' isExecutable='true' {attributes}>{content}</process>")
        };
        let model = format!(
            "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL' xmlns:x='{namespace}' \
             xmlns:xsd='http://www.w3.org/2001/XMLSchema' targetNamespace='urn:test'>\n{}\n{}</definitions>",
            self.declarations,
            self.processes.iter().map(process).collect::<String>(),
        );
        let sandbox = Sandbox::new().file("p.bpmn", model);
        self.files.iter().fold(sandbox, |sandbox, (name, text)| sandbox.file(name, text))
    }

    /// `steps` has one step a line, in YAML's flow style without the braces.
    pub fn suite(&self, dialect: &str, steps: &str) -> Sandbox {
        let steps = steps.lines().map(str::trim).filter(|step| !step.is_empty());
        let steps: String = steps.map(|step| format!("      - {{ {step} }}\n")).collect();
        let suite = format!("dialect: {dialect}\n{}\nscenarios:\n  - name: it\n    steps:\n{steps}", self.head);
        self.sandbox(dialect).file("p.test.yaml", suite)
    }

    pub fn run(&self, dialect: &str, steps: &str) -> Outcome {
        self.suite(dialect, steps).run(&["test"])
    }

    #[track_caller]
    pub fn passes_on(&self, dialect: &str, steps: &str) -> &Sketch {
        match std::env::var(format!("RUNTHROUGH_TEST_{}", dialect.to_uppercase())) {
            Ok(server) => self.suite(dialect, steps).run(&["test", "--engine", &server]),
            Err(_) => self.run(dialect, steps),
        }
        .exits(0)
        .says("1 passed");
        self
    }

    /// On Camunda 7 and on Flowable.
    #[track_caller]
    pub fn passes(&self, steps: &str) -> &Sketch {
        self.passes_on(CAMUNDA, steps).passes_on(FLOWABLE, steps)
    }
}
