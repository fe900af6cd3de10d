//! A live engine cannot draw, so there a pool of unlimited workers plays the mocks that have generators.

use crate::calendar::Hours;
use crate::model::{Deed, Duty, Pool, Simulation};
use runthrough_core::{Answer, Catalog, CodeKind, Delay, Given, Mocks, Name, NodeId, Reply, Turn};
use runthrough_scenario::{Action, Place, Ref, Step};
use runthrough_store::Stored;
use std::sync::Arc;

pub(super) fn for_live_engine(simulation: &Simulation, catalog: &Catalog) -> Stored<(Mocks, Vec<Pool>)> {
    let (mut mocks, mut pools) = ((*simulation.script.mocks).clone(), simulation.pools.clone());
    let place = |key: &Name| {
        let written = simulation.script.mock_keys.iter().find(|written| written.key == *key);
        written.map_or(&simulation.agents[0].place, |written| &written.place).clone()
    };
    let refusal = |key: &Name| {
        let remedy = "there only an activity's own mock with a single answer can draw; give fixed values";
        place(key).error(format!("a live engine cannot draw the values of `{key}`")).remedy(remedy)
    };
    if let Some((key, _)) = mocks.beans.iter().find(|(_, turns)| turns.iter().any(|turn| turn.result.is_generated())) {
        return Err(refusal(key));
    }
    let keys: Vec<_> = mocks.tasks.keys().cloned().collect();
    for (key, turns) in mocks.tasks.iter_mut().filter(|(_, turns)| turns.iter().any(Turn::is_generated)) {
        let code = catalog.iter().flat_map(|(model, outline)| outline.code.iter().map(move |code| (model, code)));
        let code = code.filter(|(_, code)| code.keys.iter().find(|own| keys.contains(own)) == Some(key));
        let nodes =
            code.map(|(model, it)| Some(NodeId { model, index: it.node.filter(|_| it.kind == CodeKind::Activity)? }));
        let duty = nodes.collect::<Option<Vec<_>>>().and_then(|nodes| duty(key, turns, nodes, place(key)));
        let (duties, hours) = (vec![duty.ok_or_else(|| refusal(key))?], Arc::new(Hours::always()));
        pools.push(Pool { name: format!("mock {key}").into(), place: place(key), count: None, hours, duties });
        *turns = vec![Turn::from(Reply::Wait)];
    }
    Ok((mocks, pools))
}

fn duty(key: &Name, turns: &[Turn], nodes: Vec<NodeId>, place: Place) -> Option<Duty> {
    let ([turn], false) = (turns, nodes.is_empty()) else { return None };
    let (answer, data) = match &turn.reply {
        _ if !turn.when.is_empty() || turn.after.is_some_and(|after| after.months != 0) => return None,
        Reply::Output(output) => (Answer::Complete, output.clone()),
        Reply::Throw { code, with } => (Answer::Throw { code: code.clone(), reason: None }, with.clone()),
        Reply::Fail(reason) => (Answer::Fail { reason: reason.clone() }, Vec::new()),
        Reply::Wait => return None,
    };
    let step = Step::new(place.clone(), Action::Work(Ref { text: key.clone(), place, ids: nodes.into() }, answer));
    let arguments = if data.is_empty() { Vec::new() } else { vec![(Name::new_static("with"), Given::Map(data))] };
    let takes = turn.delay.clone().unwrap_or(Delay::Fixed(turn.after.map_or(0, |after| after.millis)));
    Some(Duty { deed: Deed { owner: key.clone(), step, arguments }, takes, weight: 1.0 })
}
