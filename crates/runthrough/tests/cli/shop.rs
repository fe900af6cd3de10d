//! Small models with one of everything that a suite can drive, and ways to try steps on them.

use crate::support::{Outcome, Sandbox};

/// A Camunda 7 file with one process. `flows` reads like `a>b>c b>d?${condition}`.
pub fn process(key: &str, elements: &str, flows: &str) -> String {
    let mut xml = String::new();
    for chain in flows.split_whitespace() {
        let (chain, condition) = chain.split_once('?').unwrap_or((chain, ""));
        for pair in chain.split('>').collect::<Vec<_>>().windows(2) {
            let (source, target) = (pair[0], pair[1]);
            xml += &format!(r#"<sequenceFlow id="{source}-{target}" sourceRef="{source}" targetRef="{target}">"#);
            if !condition.is_empty() {
                xml += &format!("<conditionExpression>{condition}</conditionExpression>");
            }
            xml += "</sequenceFlow>\n";
        }
    }
    format!(
        r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:c="http://camunda.org/schema/1.0/bpmn"
             targetNamespace="urn:test">
           <message id="{key}-paid" name="paid"/><message id="{key}-hello" name="hello"/><signal id="{key}-halt" name="halt"/>
           <error id="{key}-noStock" errorCode="NO_STOCK"/>
           <process id="{key}" isExecutable="true" c:historyTimeToLive="1">{elements}
           {xml}</process></definitions>"#
    )
}

pub fn order() -> String {
    let elements = r#"
        <startEvent id="placed"/>
        <serviceTask id="price" name="Work out&#10;the price" c:class="shop.Pricing"/>
        <userTask id="approve" name="Approve" c:candidateGroups="sales,boss" c:dueDate="P1D" c:priority="70">
          <extensionElements><c:inputOutput><c:inputParameter name="hint">look closely</c:inputParameter></c:inputOutput></extensionElements>
        </userTask>
        <boundaryEvent id="late" attachedToRef="approve"><timerEventDefinition><timeDuration>P2D</timeDuration></timerEventDefinition></boundaryEvent>
        <boundaryEvent id="halted" attachedToRef="approve"><signalEventDefinition signalRef="order-halt"/></boundaryEvent>
        <exclusiveGateway id="verdict"/>
        <serviceTask id="pick" c:type="external" c:topic="picking"/>
        <boundaryEvent id="empty" attachedToRef="pick"><errorEventDefinition errorRef="order-noStock"/></boundaryEvent>
        <callActivity id="ship" calledElement="shipping">
          <extensionElements><c:in variables="all"/><c:out source="parcel" target="parcel"/></extensionElements>
        </callActivity>
        <intermediateCatchEvent id="payment"><messageEventDefinition messageRef="order-paid"/></intermediateCatchEvent>
        <endEvent id="done"/><endEvent id="dropped"/>"#;
    let flows = "placed>price>approve>verdict verdict>pick?${approved} verdict>dropped?${!approved} \
                 pick>ship>payment>done late>dropped halted>dropped empty>dropped";
    process("order", elements, flows)
}

pub fn shipping() -> String {
    let elements = r#"<startEvent id="begun"/><userTask id="pack"/><serviceTask id="label" c:delegateExpression="${printer}"/>
        <endEvent id="done"/>"#;
    process("shipping", elements, "begun>pack>label>done")
}

fn poll() -> String {
    let elements = r#"<startEvent id="greeted"><messageEventDefinition messageRef="poll-hello"/></startEvent>
        <userTask id="vote" c:assignee="${voter}">
          <multiInstanceLoopCharacteristics c:collection="${voters}" c:elementVariable="voter"/>
        </userTask>
        <serviceTask id="count" c:asyncBefore="true" c:expression="${tally.of(voters.size())}" c:resultVariable="result"/>
        <endEvent id="counted"/>"#;
    process("poll", elements, "greeted>vote>count>counted")
}

pub const HEAD: &str = "models: ['*.bpmn']
users: {sam: [sales], eve: [stock]}
mocks: {shop.Pricing: {output: {total: 50}}, '${printer}': skip}
";

pub fn shop() -> Sandbox {
    Sandbox::new().file("order.bpmn", order()).file("shipping.bpmn", shipping()).file("poll.bpmn", poll())
}

/// Runs a suite of these scenarios; `top` holds further keys of the suite.
pub fn suite(top: &str, scenarios: &str) -> Outcome {
    shop().file("a.test.yaml", format!("{HEAD}{top}\nscenarios: [{scenarios}]")).run(&["test"])
}

/// Runs one scenario that starts an order and goes on with these steps.
pub fn ordered(steps: &str) -> Outcome {
    suite("", &format!("{{name: it, steps: [{{start: order, with: {{item: pen}}}}, {steps}]}}"))
}

/// The steps from `approve` to the start of the child.
pub const SHIPPING: &str = "{complete: approve, with: {approved: true}}, {complete: pick}";
