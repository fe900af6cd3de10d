//! The JSON Schema of suites, for editors. Its keys are those of the reader's own tables.

use super::{SCENARIO_KEYS, SUITE_KEYS, data, expect, matcher, mocks, step};
use serde_json::{Value as Json, json};

pub fn schema() -> Json {
    let steps = step::VERBS.iter().map(|(verb, own)| {
        let mut schema = object(&[*own, step::COMMON_KEYS].concat(), |key| of(&format!("step-{key}")));
        schema["properties"][verb] = verb_key(verb);
        schema["required"] = json!([verb]);
        schema
    });
    let mut scenario = object(SCENARIO_KEYS, suite_key);
    scenario["required"] = json!(["steps"]);
    let mut operators = object(&[matcher::OPERATORS, data::TYPES].concat(), operator);
    operators["patternProperties"] = json!({"^[^$]": of("matcher")});
    let turn = json!({"anyOf": [{"enum": ["skip", "wait"]}, object(mocks::TURN_KEYS, mock_key), of("placeholder")]});
    let mut schema = object(SUITE_KEYS, suite_key);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("runthrough suite");
    schema["definitions"] = json!({
        "placeholder": {"type": "string", "pattern": "^<[^<>]+>$"},
        "text": {"type": ["string", "number", "boolean"]},
        "texts": one_or_more(of("text")),
        "flag": or_placeholder(json!({"type": "boolean"})),
        "data": or_placeholder(json!({"type": ["object", "null"]})),
        "matcher": {"anyOf": [{"type": ["string", "number", "boolean", "null"]}, list(of("matcher")), operators]},
        "tests": map(of("matcher")),
        "mock": one_or_more(turn),
        "task": {"anyOf": [of("text"), object(expect::TASK_KEYS, offer_key)]},
        "job": {"anyOf": [of("text"), object(&["id", "topic", "vars"], offer_key)]},
        "steps": or_placeholder(list(json!({"anyOf": steps.chain([of("placeholder")]).collect::<Json>()}))),
        "scenario": scenario,
    });
    for key in step::VERBS.iter().flat_map(|(_, own)| *own).chain(step::COMMON_KEYS) {
        schema["definitions"][format!("step-{key}")] = step_key(key);
    }
    schema
}

fn suite_key(key: &str) -> Json {
    match key {
        "name" => told("Shown in reports.", of("text")),
        "key" => told("A stable id for references; by default made from the name.", of("text")),
        "models" => told("Model files, folders or patterns, relative to this file.", of("texts")),
        "dialect" => told("Whose engine to behave like.", json!({"enum": ["camunda7", "flowable", "camunda8"]})),
        "mocks" => {
            told("Stand-ins for code, by activity id, topic, class or delegate; \"*\" for all.", map(of("mock")))
        }
        "beans" => told("Results of calls in expressions, by `bean.method`.", map(json!({}))),
        "clock" => told("When the virtual clock starts; by default 2030-01-07T09:00:00Z.", of("text")),
        "users" => told("Each user's groups.", map(json!({"anyOf": [of("texts"), {"type": "null"}]}))),
        "skip" => told("`true`, or the reason not to run this.", of("text")),
        "only" => told("Skip all other scenarios.", of("flag")),
        "tags" => told("For --tag.", of("texts")),
        "setup" => told("Steps that run first in each scenario.", of("steps")),
        "fragments" => told("Named steps, for `include`.", map(of("steps"))),
        "data" => told("Not read: a home for YAML anchors.", json!({})),
        "examples" => {
            told("Rows, or a CSV file; each fills the `<column>`s once.", json!({"type": ["array", "string"]}))
        }
        "scenarios" => list(of("scenario")),
        "steps" => of("steps"),
        _ => of("text"),
    }
}

fn verb_key(verb: &str) -> Json {
    let help = match verb {
        "start" => "Start the process, case or state machine with this key.",
        "complete" => "Finish this user, worker or receive task.",
        "claim" => "Assign this task to the acting user.",
        "fail" => "The worker of this task gives up, with no retries left.",
        "throw" => "End this task in a BPMN error or an escalation.",
        "message" => "Correlate this message, or start an instance with it.",
        "signal" => "Send this signal to all instances.",
        "event" => "Deliver this event of Flowable's registry.",
        "timer" => "Fire this timer now; the clock stays.",
        "wait" => "Move the clock by this much, such as PT2H or 3d.",
        "at" => "Stop at this activity, also if it never waits.",
        "user" => "Act as this user from here on.",
        "call" => "Drive the child of this call activity.",
        "activate" => "Start this plan item by hand.",
        "occur" => "Trigger this event listener.",
        "decide" => "Evaluate this decision.",
        "group" => "Name a run of steps.",
        "include" => "Run the steps of FILE#KEY, or of \"#KEY\" in this file.",
        "do" => "Perform this action of a state machine.",
        "send" | "receive" => "One end of a choreography's message.",
        "set" => return told("Set these variables.", of("data")),
        "wait_for" => return told("Go on once these variables match.", of("tests")),
        "expect" => return told("Check the state.", or_placeholder(object(expect::KEYS, expectation))),
        _ => return json!({}),
    };
    told(help, of("text"))
}

fn step_key(key: &str) -> Json {
    let text = |help| told(help, json!({"anyOf": [of("text"), {"type": "null"}]}));
    match key {
        "with" => told("The variables or payload.", json!({})),
        "form" => told("The variables, submitted as a form.", of("data")),
        "where" => told("Picks among several instances of the activity, by their variables.", of("tests")),
        "as" => text("The user who acts."),
        "on" => text("The name under which the instance was started."),
        "name" => text("A name for the new instance, for `on`."),
        "from" => of("texts"),
        "starts" => told("Start an instance even if there is one already.", of("flag")),
        "skip" => told("Do not run the activity's logic.", of("flag")),
        "result" => of("matcher"),
        "before" => told("Run when the token has arrived at the activity.", of("steps")),
        "after" => told("Run when the activity has finished, before the token moves on.", of("steps")),
        "steps" => of("steps"),
        "scenario" => text("The child's own scenario, as FILE#KEY."),
        "rejected" => {
            let exact = object(&["status", "reason"], |_| of("text"));
            told("The engine must refuse this step.", json!({"anyOf": [of("text"), exact]}))
        }
        _ => json!({}),
    }
}

fn expectation(key: &str) -> Json {
    let passages = || json!({"anyOf": [of("texts"), of("tests")]});
    match key {
        "waiting_at" => told("Exactly these activities wait, in any order.", of("texts")),
        "ended" => told("true, false, or the end event.", of("text")),
        "vars" => told("These variables match.", of("tests")),
        "that" => told("True in the model's own language.", of("texts")),
        "visited" => told("Entered in this order, or each so many times.", passages()),
        "completed" => told("Completed in this order, or each so many times.", passages()),
        "cancelled" => told("Cancelled in this order, or each so many times.", passages()),
        "incident" => {
            let one = json!({"anyOf": [of("text"), object(&["at", "reason"], |_| of("text"))]});
            told("Such an incident is open.", one_or_more(one))
        }
        "task" => told("An open task matches.", of("task")),
        "tasks" => told("These are all open tasks.", or_placeholder(list(of("task")))),
        "job" => told("A waiting worker task matches.", of("job")),
        "jobs" => told("These are all waiting worker tasks.", or_placeholder(list(of("job")))),
        "timers" => {
            told("These timers are pending.", json!({"anyOf": [of("texts"), map(object(&["due"], offer_key))]}))
        }
        "predicted" => told("A state machine predicts exactly these states.", of("texts")),
        "states" => told("These plan items are in these states.", map(of("text"))),
        "called" => {
            let call = json!({"anyOf": [of("text"), object(&["times", "with", "args"], offer_key)]});
            told("These mocks and beans were called.", json!({"anyOf": [of("texts"), map(call)]}))
        }
        _ => json!({}),
    }
}

fn offer_key(key: &str) -> Json {
    match key {
        "id" => of("text"),
        "vars" | "with" => of("tests"),
        _ => of("matcher"),
    }
}

fn mock_key(key: &str) -> Json {
    match key {
        "output" => told("Set these variables and go on.", of("data")),
        "with" => told("The variables of the error.", of("data")),
        "throw" => told("End in a BPMN error with this code.", of("text")),
        "fail" => told("Fail as an exception with this message would.", of("text")),
        "when" => told("Answer only if these variables match.", of("tests")),
        "after" => told("Answer this much later.", of("text")),
        _ => of("flag"),
    }
}

fn operator(key: &str) -> Json {
    match key {
        "$exists" => of("flag"),
        "$between" | "$in" | "$unordered" => or_placeholder(list(of("matcher"))),
        "$json" | "$literal" => json!({}),
        _ => of("matcher"),
    }
}

fn object(keys: &[&str], schema_of: fn(&str) -> Json) -> Json {
    let properties: Json = keys.iter().map(|key| (*key, schema_of(key))).collect();
    json!({"type": "object", "properties": properties, "additionalProperties": false})
}

/// Draft 7 ignores what stands beside a `$ref`.
fn told(description: &str, schema: Json) -> Json {
    json!({"description": description, "allOf": [schema]})
}

fn of(definition: &str) -> Json {
    json!({"$ref": format!("#/definitions/{definition}")})
}

fn list(items: Json) -> Json {
    json!({"type": "array", "items": items})
}

fn map(values: Json) -> Json {
    or_placeholder(json!({"type": "object", "additionalProperties": values}))
}

fn one_or_more(item: Json) -> Json {
    json!({"anyOf": [item, list(item.clone())]})
}

fn or_placeholder(schema: Json) -> Json {
    json!({"anyOf": [schema, of("placeholder")]})
}
