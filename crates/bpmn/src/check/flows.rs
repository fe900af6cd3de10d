//! Faults of sequence flows.

use crate::model::Process;
use crate::read::Reader;
use runthrough_core::Dialect;

pub fn check(reader: &mut Reader<'_, '_, '_>, process: &Process, index: usize) {
    let (flow, element) = (&process.flows[index], reader.flow_elements[index]);
    let (source, target) = (process.node(flow.source), process.node(flow.target));
    let (problem, remedy) = if source.parent != target.parent {
        ("it crosses the border of a sub-process", "end it at the sub-process")
    } else if process.dialect == Dialect::Flowable {
        return;
    } else if source.is_for_compensation || target.is_for_compensation {
        ("a compensation handler cannot have sequence flows", "connect the handler by an association only")
    } else if source.is_event_sub_process() || target.is_event_sub_process() {
        ("an event sub-process cannot have sequence flows", "remove the flow")
    } else if source.asynchronous.after && !element.has_attribute("id") {
        ("a flow from an activity with asyncAfter has no id", "give the flow an id")
    } else {
        return;
    };
    reader.reading.refuse(element, problem, remedy);
}
