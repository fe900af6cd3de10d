//! What `--html` gives the page of a run.

use super::{Site, tickets};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value as Json;

/// The first message of this type.
fn message(site: &Site, kind: &str) -> Json {
    site.run("runs show --html run.html").exits(0);
    let page = site.files.read("run.html");
    let packed = page.split_once(r#"id="messages">"#).unwrap().1.split_once('<').unwrap().0;
    let packed = BASE64_STANDARD.decode(packed).unwrap();
    let messages = serde_json::Deserializer::from_reader(flate2::read::DeflateDecoder::new(&packed[..]));
    messages.into_iter::<Json>().map(Result::unwrap).find(|message| message["type"] == kind).unwrap()
}

#[test]
fn the_chart_of_a_queue_counts_the_tasks_that_nobody_took() {
    let site = Site::simulated(&tickets("1h", "arrivals: {count: 10}", "count: 1", "25m"));
    let run = message(&site, "simulation");
    let ends = |chart: &str| {
        let values = run[chart][0]["values"].as_array().unwrap();
        [values[0].as_f64().unwrap(), values[values.len() - 1].as_f64().unwrap()]
    };
    assert_eq!([ends("queues"), ends("busy")], [[9.0, 7.0], [1.0, 1.0]]);
}

#[test]
fn an_on_part_is_drawn_even_if_its_edge_is_missing_or_has_no_waypoints() {
    let shape = |id: &str, x: u32| {
        format!(r#"<d:CMMNShape cmmnElementRef="{id}"><d:Bounds x="{x}" y="0" width="80" height="60"/></d:CMMNShape>"#)
    };
    let shapes = [("plan", 0), ("a", 100), ("b", 300), ("entry", 200)].map(|(id, x)| shape(id, x)).concat();
    for edge in ["", r#"<d:CMMNEdge cmmnElementRef="a" targetCMMNElementRef="entry"/>"#] {
        let site = Site::new(
            "{models: [c.cmmn], dialect: flowable, duration: 1h,
              agents: {one: {arrivals: {count: 1}, states: {first: {steps: [{start: c}]}}}}}",
        );
        let case = format!(
            r#"<definitions xmlns="http://www.omg.org/spec/CMMN/20151109/MODEL" targetNamespace="urn:tests"
                            xmlns:d="http://www.omg.org/spec/CMMN/20151109/CMMNDI">
               <case id="c"><casePlanModel id="plan">
                 <planItem id="a" definitionRef="first"/>
                 <planItem id="b" definitionRef="second"><entryCriterion id="entry" sentryRef="s"/></planItem>
                 <sentry id="s">
                   <planItemOnPart id="after" sourceRef="a"><standardEvent>complete</standardEvent></planItemOnPart>
                 </sentry>
                 <humanTask id="first"/><humanTask id="second"/>
               </casePlanModel></case>
               <d:CMMNDI><d:CMMNDiagram>{shapes}{edge}</d:CMMNDiagram></d:CMMNDI></definitions>"#
        );
        site.files.write("c.cmmn", case);
        site.run("simulate a.sim.yaml").exits(0);
        let model = message(&site, "model");
        assert_eq!(model["sheets"][0]["svg"].as_str().unwrap().matches(r#"data-id="after""#).count(), 1);
    }
}
