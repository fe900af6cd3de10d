//! Lets agents arrive and walk through their states. Only those that have more to do are in memory.

use super::Due;
use super::size::{ACTIONS, too_large};
use crate::model::{Agents, Deed, Pace, Simulation};
use runthrough_core::{Dice, Distribution, Given, Name};
use runthrough_scenario::Action;
use runthrough_store::Stored;
use std::collections::BTreeMap;

struct Agent {
    kind: usize,
    number: u64,
    state: usize,
    dice: Dice,
    user: Option<Name>,
}

impl Deed {
    /// The arguments for one time. Each variable is drawn apart from the others.
    pub(crate) fn draw(&self, seed: u64, serials: &mut Option<u64>) -> Vec<(Name, Given)> {
        let draw = |argument: &(Name, Given)| match argument {
            (key, Given::Map(data)) => (key.clone(), Given::Map(Given::draw_all(data, seed, serials))),
            _ => Given::draw_all(std::slice::from_ref(argument), !seed, serials).remove(0),
        };
        self.arguments.iter().map(draw).collect()
    }
}

pub(super) fn actions(simulation: &Simulation, emit: &mut dyn FnMut(Due) -> Stored) -> Stored {
    let seeds = simulation.agents.iter().map(|kind| Dice::mix_name(simulation.seed.cast_unsigned(), &kind.name));
    let mut arrivals: Vec<_> = simulation
        .agents
        .iter()
        .zip(seeds)
        .map(|(kind, seed)| Arrivals::new(kind, seed, simulation.duration))
        .collect();
    let mut walker = Walker { simulation, moves: 0 };
    let (mut waiting, mut agents, mut serials) = (BTreeMap::<(i64, u64), Agent>::new(), 0, Some(0));
    loop {
        let (kind, source) = (0..).zip(&mut arrivals).min_by_key(|(_, it)| it.next).expect("a simulation has agents");
        let earlier = waiting.first_entry().filter(|entry| entry.key().0 <= source.next);
        let Some(((time, index), mut agent)) = earlier.map(|entry| entry.remove_entry()) else {
            if source.next >= simulation.duration {
                return Ok(());
            }
            let dice = Dice::new(Dice::mix(source.seed, source.arrived));
            let mut agent = Agent { kind, number: source.arrived, state: 0, dice, user: None };
            waiting.extend(walker.walk(&mut agent, source.next, false)?.map(|time| ((time, agents), agent)));
            agents += 1;
            source.advance(simulation.duration);
            continue;
        };
        let mut due = Vec::new();
        for position in simulation.agents[agent.kind].states[agent.state].deeds.clone() {
            let deed = &simulation.deeds[position];
            if let Action::User(user) = &deed.step.action {
                agent.user = Some(user.clone());
                continue;
            }
            let mut arguments = deed.draw(agent.dice.roll(), &mut serials);
            let user = agent.user.clone().filter(|_| arguments.iter().all(|(key, _)| key != "as"));
            arguments.extend(user.map(|user| (Name::new_static("as"), Given::Value(user.into()))));
            due.push(Due { time, agent: index, number: agent.number, deed: position, is_last: false, arguments });
        }
        let next = walker.walk(&mut agent, time, true)?;
        due.iter_mut().rev().take(1).for_each(|last| last.is_last = next.is_none());
        due.into_iter().try_for_each(&mut *emit)?;
        waiting.extend(next.map(|time| ((time, index), agent)));
    }
}

struct Walker<'s> {
    simulation: &'s Simulation,
    moves: u64,
}

impl Walker<'_> {
    /// Takes the agent to the next state that has steps, and says when it gets there; `None` if it does no more.
    fn walk(&mut self, agent: &mut Agent, mut time: i64, mut leaves: bool) -> Stored<Option<i64>> {
        let kind = &self.simulation.agents[agent.kind];
        while time < self.simulation.duration {
            let state = &kind.states[agent.state];
            if !leaves {
                // The estimate was within the limit, so only a wild miss is stopped here.
                self.moves += state.deeds.len().max(1) as u64;
                if self.moves / 2 > ACTIONS.get() {
                    return Err(too_large(kind, None));
                }
                if !state.deeds.is_empty() {
                    return Ok(Some(time));
                }
            }
            if state.next.is_empty() {
                break;
            }
            let transition = &state.next[agent.dice.choose(state.next.iter().map(|it| it.weight))];
            time = kind.hours.after(time, transition.delay.millis(&mut agent.dice));
            (agent.state, leaves) = (transition.to, false);
        }
        Ok(None)
    }
}

struct Arrivals<'s> {
    kind: &'s Agents,
    seed: u64,
    dice: Dice,
    /// With the one that comes next.
    arrived: u64,
    /// The open time before the next arrival.
    open: f64,
    next: i64,
}

impl Arrivals<'_> {
    fn new(kind: &Agents, seed: u64, duration: i64) -> Arrivals<'_> {
        let mut arrivals = Arrivals { kind, seed, dice: Dice::new(seed), arrived: 0, open: 0.0, next: 0 };
        arrivals.advance(duration);
        arrivals
    }

    fn advance(&mut self, duration: i64) {
        self.arrived += 1;
        self.open = match &self.kind.pace {
            _ if self.kind.count.is_some_and(|count| self.arrived > count) => f64::INFINITY,
            Pace::Every(gap) if self.arrived > 1 => self.open + gap.draw(&mut self.dice),
            Pace::Every(_) | Pace::AllAtOnce => 0.0,
            Pace::Rate(points) => self.poisson(points, duration),
        };
        self.next = self.kind.hours.instant(self.open as i64);
    }

    /// Thinning: candidates come at the highest rate of the ramp's piece, and some are dropped.
    fn poisson(&mut self, points: &[(i64, f64)], duration: i64) -> f64 {
        let (hours, mut open) = (&self.kind.hours, self.open);
        loop {
            let time = hours.instant(open as i64);
            if time >= duration {
                return f64::INFINITY;
            }
            let passed = points.partition_point(|(start, _)| *start <= time);
            let (from, to) = (points[passed.saturating_sub(1)], points.get(passed));
            let highest = to.map_or(from.1, |to| from.1.max(to.1));
            let piece_end = to.map_or(f64::INFINITY, |to| hours.open_until(to.0) as f64);
            open += if highest > 0.0 {
                Distribution::Exponential { mean: 1.0 }.draw(&mut self.dice) / highest
            } else {
                f64::INFINITY
            };
            if open >= piece_end {
                open = piece_end;
            } else if self.dice.fraction() * highest < rate_at(points, hours.instant(open as i64)) {
                return open;
            }
        }
    }
}

/// The first rate holds before the first point, and the last after the last.
pub(super) fn rate_at(points: &[(i64, f64)], time: i64) -> f64 {
    let passed = points.partition_point(|(start, _)| *start <= time);
    match (points[passed.saturating_sub(1)], points.get(passed).filter(|_| passed > 0)) {
        (from, Some(to)) => from.1 + (to.1 - from.1) * (time - from.0) as f64 / (to.0 - from.0) as f64,
        (only, None) => only.1,
    }
}
