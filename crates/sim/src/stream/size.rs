//! Estimates how much the agents would do, so that an absurd simulation is refused before it starts.

use super::generate::rate_at;
use crate::model::{Agents, Pace, Simulation};
use runthrough_core::limits::Limit;
use runthrough_source::Diagnostic;

pub(super) static ACTIONS: Limit = Limit::new("RUNTHROUGH_MAX_ACTIONS", 50_000_000);

impl Simulation {
    pub fn check_size(&self) -> Result<(), Diagnostic> {
        let mut total = 0.0;
        for kind in &self.agents {
            let agents = arrivals(kind, self.duration);
            total += if agents > 0.0 { agents * moves(kind, kind.hours.open_until(self.duration) as f64) } else { 0.0 };
            total = f64::max(total, dropped(kind, self.duration));
            if total > ACTIONS.get() as f64 {
                return Err(too_large(kind, Some(total)));
            }
        }
        Ok(())
    }
}

pub(super) fn too_large(kind: &Agents, estimate: Option<f64>) -> Diagnostic {
    let (name, limit) = (&kind.name, ACTIONS.get());
    match estimate {
        Some(estimate) if estimate.is_infinite() => kind
            .place
            .error(format!("`{name}` would act without end while no time passes"))
            .remedy("give the loop of its states a `delay` or a way out, and its arrivals a gap or a `count`"),
        _ => {
            let about = estimate.map(|estimate| format!("about {estimate:.1e} actions, ")).unwrap_or_default();
            let error = kind.place.error(format!("with `{name}` there would be {about}more than the limit of {limit}"));
            error.remedy(format!("lower the rate or the duration, or, {}", ACTIONS.how_to_raise()))
        }
    }
}

fn arrivals(kind: &Agents, duration: i64) -> f64 {
    let open = |time: i64| kind.hours.open_until(time.min(duration)) as f64;
    let uncapped = match &kind.pace {
        Pace::AllAtOnce => f64::INFINITY,
        Pace::Every(gap) => 1.0 + open(duration).max(1.0) / gap.mean(),
        Pace::Rate(points) => {
            let times: Vec<_> =
                [0].into_iter().chain(points.iter().map(|it| it.0.min(duration))).chain([duration]).collect();
            times
                .windows(2)
                .map(|piece| (open(piece[1]) - open(piece[0])) * rate_at(points, piece[0].midpoint(piece[1])))
                .sum()
        }
    };
    kind.count.map_or(uncapped, |count| uncapped.min(count as f64))
}

/// How many arrivals a ramp draws only to drop them. Neither a `count` nor an early end makes a steep one cheap.
fn dropped(kind: &Agents, duration: i64) -> f64 {
    let Pace::Rate(points) = &kind.pace else { return 0.0 };
    let of_piece = |piece: &[(i64, f64)]| {
        let (from, to) = (piece[0].0.min(duration), piece[1].0.min(duration));
        let open = kind.hours.open_until(to) - kind.hours.open_until(from);
        open as f64 * (piece[0].1.max(piece[1].1) - rate_at(points, from.midpoint(to)))
    };
    points.windows(2).map(of_piece).sum()
}

/// How many steps one agent takes, by following the chances of its states for some rounds and going on from there.
fn moves(kind: &Agents, open: f64) -> f64 {
    const ROUNDS: usize = 2000;
    let mut chances = vec![0.0; kind.states.len()];
    chances[0] = 1.0;
    let (mut moves, mut elapsed, mut halfway) = (0.0, 0.0, (0.0, 0.0, 1.0));
    for round in 0..ROUNDS {
        let alive: f64 = chances.iter().sum();
        if alive < 1e-12 || elapsed > open {
            return moves;
        }
        if round == ROUNDS / 2 {
            halfway = (moves, elapsed, alive);
        }
        let mut next = vec![0.0; chances.len()];
        for (state, chance) in kind.states.iter().zip(chances).filter(|(_, chance)| *chance > 0.0) {
            let weights: f64 = state.next.iter().map(|transition| transition.weight).sum();
            moves += chance * state.deeds.len().max(state.next.len().min(1)).max(usize::from(round == 0)) as f64;
            for transition in &state.next {
                next[transition.to] += chance * transition.weight / weights;
                elapsed += chance / alive * transition.weight / weights * transition.delay.mean();
            }
        }
        chances = next;
    }
    // Each further half as many rounds is like the last, until the time is up or the agents have left.
    let staying = chances.iter().sum::<f64>() / halfway.2;
    let until_they_leave = if staying < 1.0 - 1e-9 { staying / (1.0 - staying) } else { f64::INFINITY };
    moves + (moves - halfway.0) * until_they_leave.min((open - elapsed).max(0.0) / (elapsed - halfway.1))
}
