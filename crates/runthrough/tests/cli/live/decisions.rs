//! Tables that fail on a server, which Flowable's answer does not show.

use super::real::Real;
use crate::bpmn::sketch::FLOWABLE;
use crate::support::{Outcome, Sandbox};

fn table(id: &str, input: &str, needs: &str) -> String {
    format!(
        "<decision id='{id}' name='{id}' c:historyTimeToLive='1'>{needs}<decisionTable id='{id}-t' hitPolicy='FIRST'>
         <input id='{id}-i'><inputExpression id='{id}-e' typeRef='integer'><text>{input}</text></inputExpression></input>
         <output id='{id}-o' name='{id}Size' typeRef='string'/><rule id='{id}-r'>
         <inputEntry id='{id}-a'><text>&gt; 5</text></inputEntry>
         <outputEntry id='{id}-b'><text>\"big\"</text></outputEntry></rule></decisionTable></decision>"
    )
}

fn service() -> String {
    let needs = "<informationRequirement id='needs'><requiredDecision href='#inner'/></informationRequirement>";
    let service = "<decisionService id='both' name='both'><outputDecision href='#outer'/>
                   <encapsulatedDecision href='#inner'/></decisionService>";
    table("inner", "n", "") + &table("outer", "m", needs) + service
}

fn test(real: &Real, content: &str, steps: &str, options: &[&str]) -> Outcome {
    let model = format!(
        "<definitions xmlns='https://www.omg.org/spec/DMN/20191111/MODEL/' xmlns:c='http://camunda.org/schema/1.0/dmn'
         id='m' name='m' namespace='urn:m'>{content}</definitions>"
    );
    let dialect = real.either("camunda7", "flowable");
    let suite = format!("models: d.dmn\ndialect: {dialect}\nscenarios: [{{name: a, steps: [{steps}]}}]");
    real.test(&Sandbox::new().file("d.dmn", model).file("a.test.yaml", suite), options)
}

#[test]
#[ignore = "needs a server"]
fn a_table_that_fails_is_not_taken_for_one_without_a_match() {
    let (real, against) = (Real::new(), ["--against", "embedded"]);
    let steps = "{decide: inner, with: {n: many}, rejected: true}, {decide: inner, with: {n: 1}, result: null}";
    test(&real, &table("inner", "n", ""), steps, &against).exits(0).says("1 passed");
    if real.dialect == FLOWABLE {
        let steps = "{decide: both, with: {m: 9}, rejected: true}, {decide: both, with: {m: 9, n: 1}, result: big}";
        test(&real, &service(), steps, &against).exits(0).says("1 passed");
    }
}

#[test]
#[ignore = "needs a Flowable without the history of decisions"]
fn without_history_only_the_rows_of_a_table_are_believed() {
    let (real, table) = (Real::new(), table("inner", "n", ""));
    test(&real, &table, "{decide: inner, with: {n: 9}, result: big}", &[]).exits(0).says("1 passed");
    for (content, steps) in [
        (table, "{decide: inner, with: {n: many}, result: null}"),
        (service(), "{decide: both, with: {m: 9}, result: big}"),
    ] {
        test(&real, &content, steps, &[]).exits(1).says("flowable.dmn.history-enabled");
    }
}
