//! Runs of simulations, for the terminal.

use crate::{Colour, Painter};
use runthrough_scenario::{counted, listed, shortened};
use runthrough_sim::{Heading, RunSummary, Spread, Verification, spell_duration};
use runthrough_store::Verdict;
use serde_json::Value as Json;

const QUEUES: usize = 5;

type Row = Vec<String>;

impl Painter {
    pub fn run_summary(&self, summary: &RunSummary) -> Vec<String> {
        let heading = &summary.heading;
        let mut lines = vec![self.paint(Colour::Bold, format!("Run {}: {}", heading.run, heading.name))];
        let (duration, elapsed) = (spell_duration(heading.duration), spell_duration(heading.elapsed));
        self.labelled(
            "run",
            [format!("{duration} on {}, seed {}, stream {}", heading.engine, heading.seed, heading.stream)],
            &mut lines,
        );
        let commits = [("system", &heading.system_commit), ("tests", &heading.tests_commit)];
        let commits: Vec<_> =
            commits.iter().filter_map(|(of, id)| Some(format!("{of} {:.12}", id.as_ref()?))).collect();
        self.labelled("commits", (!commits.is_empty()).then(|| commits.join(", ")), &mut lines);
        if heading.shards_finished < heading.shards {
            let waiting =
                format!("{} of {} finished", heading.shards_finished, counted(heading.shards as usize, "shard"));
            self.labelled("so far", [heading.fault.clone().unwrap_or(waiting)], &mut lines);
            lines.push(self.paint(Colour::Yellow, "\nunfinished: it is still running or broke off, and has no grade"));
            return lines;
        }
        let statuses = summary
            .action_counts
            .iter()
            .filter(|(_, count)| **count > 0)
            .map(|(status, count)| format!("{count} {status}"));
        let (actions, instances) =
            (counted(heading.actions as usize, "action"), counted(heading.instances as usize, "instance"));
        let incidents = counted(summary.incidents as usize, "incident");
        let statuses = if heading.actions == 0 { String::new() } else { format!(" ({})", listed(statuses, 3)) };
        self.labelled("did", [format!("{actions}{statuses}, {instances}, {incidents}, in {elapsed}")], &mut lines);
        for (label, spread) in [("latency", summary.latency), ("lag", summary.lag)] {
            let spelt = |spread| {
                ["p50", "p90", "p99", "max"]
                    .iter()
                    .zip(percentiles(Some(spread)))
                    .map(|(name, time)| format!("{name} {time}"))
            };
            self.labelled(label, spread.map(|spread| listed(spelt(spread), 4)), &mut lines);
        }
        self.workload(summary, &mut lines);
        lines.extend(self.verifications(&summary.validations));
        if summary.trend.len() > 1 {
            let trend = summary.trend.iter().map(|run| format!("{}: {}", run.run, grade(run)));
            lines.push(format!("\n{} {}", self.paint(Colour::Faint, "trend"), self.plain(listed(trend, 10))));
        }
        lines.push(format!("\n{}", self.verdict(heading)));
        lines
    }

    /// The tables of models, queues and pools.
    fn workload(&self, summary: &RunSummary, lines: &mut Vec<String>) {
        let models = summary.models.iter().map(|model| {
            let counts = [
                model.model.clone(),
                model.started.to_string(),
                model.ended.to_string(),
                format!("{:.1}", model.ended_per_day),
            ];
            let outcomes = listed(model.outcomes.iter().map(|(outcome, count)| format!("{outcome} {count}")), 4);
            counts.into_iter().chain(percentiles(model.cycle_time)).chain([outcomes]).collect()
        });
        self.table(
            &["model", "started", "ended", "a day", "cycle p50", "p90", "p99", "max", "outcomes"],
            models,
            lines,
        );
        let queues = summary.queues.iter().filter(|queue| queue.longest > 0).take(QUEUES).map(|queue| {
            let counts = [queue.longest, queue.remaining].map(|count| count.to_string());
            [queue.activity.clone(), queue.pool.clone()]
                .into_iter()
                .chain(counts)
                .chain([time(queue.mean_wait)])
                .collect()
        });
        self.table(&["queue", "pool", "longest", "at the end", "mean wait"], queues, lines);
        let pools = summary.pools.iter().map(|pool| {
            let workers = pool.workers.map_or("unlimited".to_owned(), |workers| workers.to_string());
            vec![pool.pool.clone(), workers, format!("{:.1}", pool.busy), percent(pool.load.map(|load| load * 100.0))]
        });
        self.table(&["pool", "workers", "busy", "load"], pools, lines);
    }

    pub fn verdict(&self, heading: &Heading) -> String {
        let colour = match heading.status {
            Verdict::Passed => Colour::Green,
            Verdict::Failed => Colour::Red,
            Verdict::Unfinished => return self.paint(Colour::Yellow, "unfinished: it was never validated"),
        };
        let detail =
            heading.grade.map_or("there is nothing to grade".to_owned(), |_| format!("grade {}", grade(heading)));
        self.paint(colour, format!("{}: {detail}", status(heading)))
    }

    pub fn verifications(&self, validations: &[Verification]) -> Vec<String> {
        let mut lines: Vec<_> = validations.first().map(|_| String::new()).into_iter().collect();
        for validation in validations {
            let colour = if validation.status == "passed" { Colour::Green } else { Colour::Red };
            let value = Some(&validation.value).filter(|value| !value.is_null() && **value != 0).map(cell);
            let remark = validation.message.clone().or(value).map(|remark| format!(": {remark}")).unwrap_or_default();
            let status = self.paint(colour, format!("{:6}", validation.status));
            lines.push(format!("{status} {}{}", self.plain(&validation.name), self.plain(shortened(&remark, 500))));
            let (columns, mut sample) = (validation.columns.iter().map(cell).collect::<Vec<_>>(), Vec::new());
            let rows = validation.rows.iter().map(|row| row.as_array().into_iter().flatten().map(cell).collect());
            self.table(&columns.iter().map(String::as_str).collect::<Vec<_>>(), rows, &mut sample);
            lines.extend(sample.iter().skip(1).map(|line| format!("       {line}")));
        }
        lines
    }

    pub fn run_list(&self, runs: &[Heading]) -> Vec<String> {
        let row = |run: &Heading| {
            let commit = format!("{:.7}", run.system_commit.as_deref().unwrap_or("-"));
            let (grade, instances) = (percent(run.grade), run.instances.to_string());
            vec![
                run.run.clone(),
                run.created.clone(),
                status(run).to_owned(),
                grade,
                instances,
                commit,
                run.name.clone(),
            ]
        };
        let mut lines = Vec::new();
        self.table(
            &["run", "created", "status", "grade", "instances", "system", "name"],
            runs.iter().map(row),
            &mut lines,
        );
        if runs.is_empty() { vec!["the store has no runs".to_owned()] } else { lines.split_off(1) }
    }

    /// Two runs side by side, with a mark where they differ.
    pub fn comparison(&self, runs: [&RunSummary; 2]) -> Vec<String> {
        let figures = runs.map(figures);
        let mut labels: Vec<_> = figures[0].iter().map(|(label, _)| label).collect();
        labels.extend(
            figures[1].iter().map(|(label, _)| label).filter(|label| figures[0].iter().all(|it| it.0 != **label)),
        );
        let row = |label: &String| {
            let [one, other] =
                figures.each_ref().map(|all| all.iter().find(|it| it.0 == *label).map_or("-", |it| &it.1));
            [if one == other { "" } else { "*" }, label, one, other].map(String::from).to_vec()
        };
        let mut lines = Vec::new();
        self.table(&["", "run", &runs[0].heading.run, &runs[1].heading.run], labels.into_iter().map(row), &mut lines);
        lines.split_off(1)
    }

    /// After an empty line; nothing if there are no rows.
    fn table(&self, header: &[&str], rows: impl Iterator<Item = Row>, lines: &mut Vec<String>) {
        let clean = |row: Row| row.iter().map(|text| shortened(&self.plain(text).replace('\n', " "), 100)).collect();
        let rows: Vec<Row> =
            [header.iter().map(ToString::to_string).collect()].into_iter().chain(rows).map(clean).collect();
        let width =
            |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|text| text.chars().count()).max();
        let widths: Vec<_> = (0..header.len()).filter_map(width).collect();
        for (position, row) in rows.iter().enumerate().filter(|_| rows.len() > 1) {
            let line: String = row.iter().zip(&widths).map(|(text, width)| format!("{text:width$}  ")).collect();
            match position {
                0 => lines.extend([String::new(), self.paint(Colour::Faint, line.trim_end())]),
                _ => lines.push(line.trim_end().to_owned()),
            }
        }
    }
}

fn figures(summary: &RunSummary) -> Vec<(String, String)> {
    let (heading, mut figures) = (&summary.heading, Vec::new());
    let mut add = |label: &str, value: &dyn ToString| figures.push((label.to_owned(), value.to_string()));
    add("name", &heading.name);
    add("status", &status(heading));
    add("grade", &percent(heading.grade));
    add("engine", &heading.engine);
    add("duration", &spell_duration(heading.duration));
    add("seed", &heading.seed);
    add("stream", &heading.stream);
    add("system commit", &format!("{:.12}", heading.system_commit.as_deref().unwrap_or("-")));
    add("tests commit", &format!("{:.12}", heading.tests_commit.as_deref().unwrap_or("-")));
    summary.action_counts.iter().for_each(|(status, count)| add(&format!("actions {status}"), count));
    add("incidents", &summary.incidents);
    for (label, spread) in [("latency p90", summary.latency), ("lag p90", summary.lag)] {
        spread.iter().for_each(|spread| add(label, &spell_duration(spread.p90)));
    }
    for model in &summary.models {
        let (key, [p50, p90, ..]) = (&model.model, percentiles(model.cycle_time));
        add(&format!("{key}: started"), &model.started);
        add(&format!("{key}: ended"), &model.ended);
        model.outcomes.iter().for_each(|(outcome, count)| add(&format!("{key}: ended at {outcome}"), count));
        add(&format!("{key}: cycle p50"), &p50);
        add(&format!("{key}: cycle p90"), &p90);
    }
    for queue in &summary.queues {
        add(&format!("{} for {}: longest queue", queue.activity, queue.pool), &queue.longest);
        add(&format!("{} for {}: mean wait", queue.activity, queue.pool), &time(queue.mean_wait));
    }
    for pool in &summary.pools {
        let load = pool.workers.map(|workers| format!(" of {workers}")).unwrap_or_default();
        add(&format!("{}: busy", pool.pool), &format!("{:.1}{load}", pool.busy));
    }
    for validation in &summary.validations {
        let value = Some(&validation.value).filter(|value| !value.is_null()).map(|value| format!(" ({})", cell(value)));
        add(&format!("validation {}", validation.name), &format!("{}{}", validation.status, value.unwrap_or_default()));
    }
    figures
}

fn status(heading: &Heading) -> &'static str {
    match heading.status {
        Verdict::Passed => "passed",
        Verdict::Failed => "failed",
        Verdict::Unfinished => "unfinished",
    }
}

fn grade(heading: &Heading) -> String {
    heading.grade.map_or(status(heading).to_owned(), |grade| percent(Some(grade)))
}

/// Rounded down, so that only the whole is 100.
fn percent(share: Option<f64>) -> String {
    share.map_or("-".to_owned(), |share| format!("{}%", share.floor()))
}

fn time(millis: Option<f64>) -> String {
    millis.map_or("-".to_owned(), |millis| spell_duration(millis as i64))
}

fn percentiles(spread: Option<Spread>) -> [String; 4] {
    spread.map_or_else(|| ["-"; 4].map(String::from), |it| [it.p50, it.p90, it.p99, it.max].map(spell_duration))
}

fn cell(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
