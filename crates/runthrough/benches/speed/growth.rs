//! How the time and memory of a run grow with ten times the input.

use crate::launch::{Folder, ORDER_MODEL, ORDER_SUITE};

type Workload = fn(u32) -> Folder;

pub fn report() {
    let workloads: [(&str, u32, Workload); 9] = [
        ("items of a parallel loop", 10_000, |items| looping(items, "")),
        ("items of a sequential loop", 10_000, |items| looping(items, "isSequential='true'")),
        ("items, each a job", 10_000, |items| looping(items, "x:asyncBefore='true'")),
        ("nodes in a row", 5_000, chain),
        ("parallel branches", 2_000, fan),
        ("variables", 10_000, variables),
        ("rows", 20_000, rows),
        ("suites", 300, |suites| many(suites, false)),
        ("suites, each with its model", 300, |suites| many(suites, true)),
    ];
    for (name, size, make) in workloads {
        let folders = [size, 10 * size].map(make);
        let [short, long] = folders.each_ref().map(|folder| folder.times(1, 5)[0] * 1e3);
        let [small, large] = folders.each_ref().map(Folder::peak_megabytes);
        print!(
            "{name:<28} {size:>6}: {short:>6.1} ms {small:>4.0} MB   ten times as many: {long:>6.1} ms {large:>4.0} MB"
        );
        println!("   {:>4.1} and {:>4.1} times", long / short, large / small);
    }
}

fn model(key: &str, content: &str) -> String {
    format!(
        "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL' xmlns:x='http://camunda.org/schema/1.0/bpmn'>\n\
         <process id='{key}' isExecutable='true'><startEvent id='n0'/>\n{content}</process></definitions>"
    )
}

fn flow(source: &str, target: &str) -> String {
    format!("<sequenceFlow id='{source}-{target}' sourceRef='{source}' targetRef='{target}'/>\n")
}

fn suite(file: &str, key: &str, data: &str) -> String {
    format!(
        "models: [{file}]\nscenarios:\n- name: it ends\n  steps:\n  - {{start: {key}, with: {{{data}}}}}\n  - expect: {{ended: true}}\n"
    )
}

fn single(content: &str, data: &str) -> Folder {
    Folder::new().with("p.bpmn", &model("p", content)).with("p.test.yaml", &suite("p.bpmn", "p", data))
}

fn looping(items: u32, attributes: &str) -> Folder {
    let task = format!(
        "<serviceTask id='n1' x:expression='${{item + 1}}' x:resultVariable='last'>\
         <multiInstanceLoopCharacteristics x:collection='items' x:elementVariable='item' {attributes}/></serviceTask>"
    );
    let items: Vec<_> = (0..items).map(|item| item.to_string()).collect();
    single(&(task + &flow("n0", "n1")), &format!("items: [{}]", items.join(",")))
}

fn chain(nodes: u32) -> Folder {
    let link = |node| format!("<task id='n{node}'/>{}", flow(&format!("n{}", node - 1), &format!("n{node}")));
    single(&(1..=nodes).map(link).collect::<String>(), "")
}

fn fan(branches: u32) -> Folder {
    let branch = |number| {
        format!("<task id='b{number}'/>{}{}", flow("fork", &format!("b{number}")), flow(&format!("b{number}"), "join"))
    };
    let gateways = format!("<parallelGateway id='fork'/><parallelGateway id='join'/>{}", flow("n0", "fork"));
    single(&(gateways + &(0..branches).map(branch).collect::<String>()), "")
}

fn variables(count: u32) -> Folder {
    single("", &(0..count).map(|number| format!("v{number}: {number}")).collect::<Vec<_>>().join(", "))
}

fn rows(count: u32) -> Folder {
    let folder = Folder::new().with("order.bpmn", ORDER_MODEL).with("order.test.yaml", ORDER_SUITE);
    folder.with_rows(count);
    folder
}

fn many(suites: u32, own_models: bool) -> Folder {
    (0..suites).fold(Folder::new(), |folder, number| {
        let key = format!("p{}", if own_models { number } else { 0 });
        let file = format!("{key}.bpmn");
        folder.with(&file, &model(&key, "")).with(&format!("s{number}.test.yaml"), &suite(&file, &key, ""))
    })
}
