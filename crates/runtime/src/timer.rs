//! When timers fall due: dates, durations, ISO 8601 cycles and cron expressions.

use crate::{Context, Expr, Reading, Step, content, exception, to_text};
use croner::Cron;
use croner::parser::{CronParser, Seconds, Year};
use runthrough_core::{Dialect, Period, Time, Value};
use runthrough_source::xml::{self, Node};
use std::sync::Arc;

#[derive(Debug, Clone)]
pub struct Timer {
    kind: TimerKind,
    expression: Expr,
    /// The schedule, where the model spells it out.
    fixed: Option<Schedule>,
    /// Flowable repeats no later than this.
    until: Option<Expr>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimerKind {
    Date,
    Duration,
    Cycle,
    /// A case's timer, whose text shows what it is.
    Any,
}

#[derive(Debug, Clone)]
enum Schedule {
    At(Time),
    After(Period),
    Every { start: Option<Time>, period: Period, times: Option<u32>, end: Option<Time> },
    Cron(Arc<Cron>),
}

/// The turns that a repeating timer has before it.
#[derive(Debug, Clone)]
pub struct Cycle {
    schedule: Schedule,
    /// Counting the pending one.
    left: Option<u32>,
    until: Option<Time>,
}

impl Timer {
    /// Reads a `timerEventDefinition`.
    pub fn read(reading: &mut Reading<'_>, definition: Node<'_, '_>) -> Option<Timer> {
        let kinds =
            [("timeDate", TimerKind::Date), ("timeCycle", TimerKind::Cycle), ("timeDuration", TimerKind::Duration)];
        let present = kinds.into_iter().filter_map(|(name, kind)| Some((xml::child(definition, name)?, kind)));
        // Camunda takes the first that is there, even if it is empty.
        let strict = reading.dialect == Dialect::Camunda7;
        let Some((element, kind)) = present.into_iter().find(|(element, _)| strict || content(*element).is_some())
        else {
            reading.refuse(definition, "the timer has no date, duration or cycle", "give it one of them");
            return None;
        };
        let mut timer = Timer::new(reading, element, kind, &content(element).unwrap_or_default());
        timer.until = reading.vendor_expression(element, "endDate").filter(|_| reading.dialect == Dialect::Flowable);
        if let Some(calendar) = reading.attribute(definition, "businessCalendarName") {
            let problem = format!("the business calendar `{calendar}` is Java code");
            timer.expression = reading.unsupported(definition, problem, "run this scenario on a live engine");
            timer.fixed = None;
        }
        Some(timer)
    }

    pub fn new(reading: &mut Reading<'_>, element: Node<'_, '_>, kind: TimerKind, text: &str) -> Timer {
        let expression = reading.expression(element, text);
        let fixed = expression.literal().and_then(|text| {
            let schedule = Schedule::parse(text, kind);
            if schedule.is_none() {
                let remedy = "write a date (2030-01-07T09:00:00Z), a duration (PT2H) or a cycle (R3/PT1H, or cron)";
                let finding = reading.diagnostic(element, &format!("the timer's `{text}` does not parse"), remedy);
                // A timer that starts a process is scheduled by the deployment.
                let starts_process = element.ancestors().nth(2).is_some_and(|event| {
                    event.has_tag_name("startEvent") && event.parent().is_some_and(|it| it.has_tag_name("process"))
                });
                let is_refused = starts_process && reading.dialect != Dialect::Camunda8;
                if is_refused { &mut reading.diagnostics } else { &mut reading.findings }.push(finding);
            }
            schedule
        });
        let has_year = matches!(fixed, Some(Schedule::Cron(_))) && text.split_whitespace().count() == 7;
        if has_year && reading.dialect == Dialect::Camunda7 {
            let problem = "Camunda 7.24 refuses a cron expression with a year, which earlier versions take";
            reading.warn(element, problem, "drop the seventh field before you upgrade");
        }
        Timer { kind, expression, fixed, until: None }
    }

    /// When the timer is first due, and, if it `repeats`, how it goes on.
    pub fn start(&self, repeats: bool, context: &mut dyn Context) -> Step<(Time, Option<Arc<Cycle>>)> {
        let now = context.now();
        let schedule = match &self.fixed {
            Some(schedule) => schedule.clone(),
            None => Schedule::of(&self.expression.evaluate(context)?, self.kind)?,
        };
        let mut cycle = Cycle { schedule, left: None, until: None };
        let due = match &mut cycle.schedule {
            Schedule::At(time) => return Ok((*time, None)),
            Schedule::After(period) => now.plus(*period),
            Schedule::Every { start, period, times, end } => {
                let start = *start.get_or_insert(now);
                let last = times.and_then(|times| start.plus(scaled(*period, times.into())?));
                // Camunda 7 counts periods from the start; the others count how often the timer fired.
                match context.dialect() {
                    Dialect::Camunda7 => cycle.until = last.or(*end),
                    _ => (cycle.left, cycle.until) = (*times, *end),
                }
                match (cycle.after(now), last) {
                    (Some(_), Some(last)) if last < now && context.dialect() != Dialect::Camunda7 => Some(now),
                    (due, _) => due,
                }
            }
            Schedule::Cron(_) => cycle.after(now),
        };
        let Some(due) = due else {
            return exception(format!("Due date could not be determined for timer {}", self.expression.source));
        };
        if let Some(until) = &self.until {
            cycle.until = Some(date_of(&until.evaluate(context)?, now)?);
        }
        let repeats = repeats && !matches!(cycle.schedule, Schedule::After(_)) && self.kind != TimerKind::Duration;
        Ok((due, repeats.then(|| Arc::new(cycle))))
    }
}

impl Cycle {
    /// The turn after the one that fires now.
    pub fn next(&self, now: Time) -> Option<(Time, Arc<Cycle>)> {
        let left = match self.left {
            Some(0 | 1) => return None,
            left => left.map(|left| left - 1),
        };
        Some((self.after(now)?, Arc::new(Cycle { left, ..self.clone() })))
    }

    /// The same for Flowable's cases, which add no more periods to the start than one above the
    /// turns that are left. So the later turns of a counted cycle all come at once.
    pub fn next_hurried(&self, now: Time) -> Option<(Time, Arc<Cycle>)> {
        let (due, next) = self.next(now)?;
        let (Schedule::Every { start: Some(start), period, .. }, Some(left)) = (&self.schedule, next.left) else {
            return Some((due, next));
        };
        let latest = scaled(*period, i64::from(left) + 1).and_then(|periods| start.plus(periods));
        Some((latest.map_or(due, |latest| due.min(latest.max(now))), next))
    }

    /// What tells two cycles of one timer apart, given when the pending turn is due.
    pub(crate) fn turns_left(&self, due: Time) -> (Option<u32>, Option<i64>) {
        (self.left, self.until.map(|until| until.0 - due.0))
    }

    fn after(&self, now: Time) -> Option<Time> {
        let due = match &self.schedule {
            Schedule::Every { start, period, .. } => {
                let start = start.unwrap_or(now);
                // No month is longer, so this many periods have passed at least.
                let longest = i64::from(period.months) * 31 * 86_400_000 + period.millis;
                if longest <= 0 {
                    return Some(now);
                }
                let passed = ((now.0 - start.0) / longest).max(0);
                (passed..).map_while(|turn| start.plus(scaled(*period, turn)?)).find(|due| *due > now)?
            }
            Schedule::Cron(cron) => Time::from_civil(cron.find_next_occurrence(&now.civil()?, false).ok()?)?,
            Schedule::At(_) | Schedule::After(_) => return None,
        };
        self.until.is_none_or(|until| due <= until).then_some(due)
    }
}

fn scaled(period: Period, times: i64) -> Option<Period> {
    let months = i32::try_from(i64::from(period.months).checked_mul(times)?).ok()?;
    Some(Period { months, millis: period.millis.checked_mul(times)? })
}

impl Schedule {
    fn of(value: &Value, kind: TimerKind) -> Step<Schedule> {
        if let Value::Date(time) = value.plain() {
            return Ok(Schedule::At(*time));
        }
        let text = to_text(value.plain());
        let kind = if matches!(value, Value::Text(_)) { kind } else { TimerKind::Any };
        let schedule = Schedule::parse(&text, kind);
        schedule.map_or_else(|| exception(format!("the timer has no valid date, duration or cycle: {value}")), Ok)
    }

    fn parse(text: &str, kind: TimerKind) -> Option<Schedule> {
        let text = text.trim();
        let parts: Vec<&str> = text.split('/').collect();
        match (kind, &parts[..]) {
            (TimerKind::Date, _) => iso_period(text).map(Schedule::After).or_else(|| instant(text).map(Schedule::At)),
            (_, [repeat, interval @ ..]) if repeat.starts_with('R') => {
                let times = if *repeat == "R" { None } else { Some(repeat[1..].parse().ok()?) };
                let (start, period, end) = interval_of(interval)?;
                Some(Schedule::Every { start, period, times, end })
            }
            (TimerKind::Cycle, _) => cron(text),
            (TimerKind::Duration, _) => match interval_of(&parts)? {
                (_, _, Some(end)) => Some(Schedule::At(end)),
                (Some(start), period, None) => start.plus(period).map(Schedule::At),
                (None, period, None) => Some(Schedule::After(period)),
            },
            (TimerKind::Any, _) => Schedule::parse(text, TimerKind::Date).or_else(|| cron(text)),
        }
    }
}

/// The start, the period and the end of an ISO 8601 interval.
fn interval_of(parts: &[&str]) -> Option<(Option<Time>, Period, Option<Time>)> {
    match *parts {
        [period] => Some((None, iso_period(period)?, None)),
        [period, end] if period.starts_with('P') => Some((None, iso_period(period)?, Some(instant(end)?))),
        [start, period] if period.starts_with('P') => Some((Some(instant(start)?), iso_period(period)?, None)),
        [start, end] => {
            let (start, end) = (instant(start)?, instant(end)?);
            Some((Some(start), Period::millis(end.0 - start.0), None))
        }
        [start, period, end] => Some((Some(instant(start)?), iso_period(period)?, Some(instant(end)?))),
        _ => None,
    }
}

/// Engines take only ISO 8601 in capitals, not the other spellings that suites may use.
fn iso_period(text: &str) -> Option<Period> {
    let is_iso = text.trim_start_matches('-').starts_with('P') && !text.contains(char::is_lowercase);
    text.parse().ok().filter(|_| is_iso)
}

/// FEEL writes a zone after `@`, where ISO 8601 has brackets.
fn instant(text: &str) -> Option<Time> {
    match text.split_once('@') {
        Some((local, zone)) => Some(format!("{local}[{zone}]").parse::<jiff::ZonedDateTime>().ok()?.timestamp().into()),
        None => text.parse().ok(),
    }
}

/// Quartz's syntax, which begins with the seconds.
fn cron(text: &str) -> Option<Schedule> {
    let parser = CronParser::builder().seconds(Seconds::Required).year(Year::Optional);
    let parser = parser.alternative_weekdays(true).sloppy_ranges(true).build();
    parser.parse(text).ok().map(|cron| Schedule::Cron(Arc::new(cron)))
}

/// A due date: a date, or a duration from now.
pub(crate) fn date_of(value: &Value, now: Time) -> Step<Time> {
    let time = match Schedule::of(value, TimerKind::Date) {
        Ok(Schedule::At(time)) => Some(time),
        Ok(Schedule::After(period)) => now.plus(period),
        _ => None,
    };
    time.map_or_else(|| exception(format!("couldn't resolve the due date {value}")), Ok)
}

/// How often a job with this retry cycle runs before it becomes an incident.
pub fn attempts(cycle: &str) -> Option<u32> {
    let cycle = cycle.trim();
    match cycle.strip_prefix('R').and_then(|rest| rest.split_once('/')) {
        Some((times, _)) => times.parse().ok(),
        None if cycle.contains(',') => Some(cycle.split(',').count() as u32 + 1),
        None => iso_period(cycle).map(|_| 1),
    }
}
