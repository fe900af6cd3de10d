//! The two ways in which time passes and orders reach an engine.

use super::Stage;
use super::conductor::Conductor;
use super::desk::Desk;
use super::orders::{News, Order};
use crate::calendar::NEVER;
use runthrough_store::{Finish, Stored};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

/// How often an idle lane looks at what a live engine has done by itself.
const POLL: Duration = Duration::from_secs(1);

pub(super) trait Lanes {
    fn send(&mut self, lane: u64, order: Order) -> Stored;

    /// Whether [`wait`](Self::wait) is known to have something to tell.
    fn has_news(&self) -> bool;

    /// Lets time pass up to `until` at most, less if there is news, and gives the time.
    fn wait(&mut self, until: i64, news: &mut Vec<(u64, News)>) -> Stored<i64>;
}

pub(super) fn in_virtual_time(stage: &Stage<'_>, conductor: Conductor<'_, '_, '_>) -> Stored<Finish> {
    let mut lane = Virtual { desk: stage.open(0)?, now: 0 };
    conductor.conduct(&mut lane)?;
    lane.desk.close()
}

struct Virtual<'s> {
    desk: Desk<'s>,
    now: i64,
}

impl Lanes for Virtual<'_> {
    fn send(&mut self, _: u64, order: Order) -> Stored {
        self.desk.carry_out(order, self.now)
    }

    fn has_news(&self) -> bool {
        !self.desk.news.is_empty()
    }

    /// As in a suite's `wait`, timers fire before anything else that is due with them.
    fn wait(&mut self, until: i64, news: &mut Vec<(u64, News)>) -> Stored<i64> {
        while !self.has_news() {
            let due = self.desk.next_due().filter(|due| *due <= until);
            self.now = self.now.max(due.unwrap_or(until));
            match due {
                Some(_) => self.desk.carry_out(Order::Tick, self.now)?,
                None => break,
            }
        }
        news.extend(self.desk.news.drain(..).map(|news| (0, news)));
        Ok(self.now)
    }
}

#[derive(Clone, Copy)]
struct RealClock {
    began: Instant,
    speed: f64,
}

impl RealClock {
    fn now(self) -> i64 {
        (self.began.elapsed().as_secs_f64() * 1000.0 * self.speed).min(NEVER as f64) as i64
    }

    /// The real time that is left until then, if that is less than `most`.
    fn until(self, time: i64, most: Duration) -> Duration {
        Duration::from_secs_f64(((time - self.now()).max(0) as f64 / self.speed / 1000.0).min(most.as_secs_f64()))
    }
}

struct Real {
    clock: RealClock,
    orders: Vec<Sender<Order>>,
    reports: Receiver<Stored<(u64, Vec<News>)>>,
    now: i64,
}

pub(super) fn in_real_time(stage: &Stage<'_>, conductor: Conductor<'_, '_, '_>, speed: f64) -> Stored<Finish> {
    let (clock, is_broken) = (&OnceLock::<RealClock>::new(), &AtomicBool::new(false));
    let (report, reports) = channel();
    std::thread::scope(|scope| {
        let (mut orders, mut threads) = (Vec::new(), Vec::new());
        for lane in 0..stage.lanes {
            let ((sender, inbox), report) = (channel(), report.clone());
            orders.push(sender);
            let work = move || {
                let served = serve(stage, lane, &inbox, &report, (clock, is_broken));
                served.inspect_err(|error| _ = report.send(Err(error.clone())))
            };
            let thread = std::thread::Builder::new().stack_size(64 << 20).spawn_scoped(scope, work);
            threads.push(thread.map_err(|error| stage.error(format!("cannot start a thread: {error}"))));
        }
        // The clock starts when every lane has its engine.
        let ready = reports.iter().take(threads.iter().flatten().count()).try_for_each(|report| report.map(drop));
        let ready = threads.iter().try_for_each(|thread| thread.as_ref().map(drop).map_err(Clone::clone)).and(ready);
        let clock = *clock.get_or_init(|| RealClock { began: Instant::now(), speed });
        let mut lanes = Real { clock, orders, reports, now: 0 };
        let conducted = ready.and_then(|()| conductor.conduct(&mut lanes));
        is_broken.store(conducted.is_err(), Ordering::Relaxed);
        drop(lanes);
        let finishes =
            threads.into_iter().flatten().map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        let finishes: Vec<_> = finishes.collect();
        conducted?;
        finishes.into_iter().try_fold(Finish::default(), |sum, finish| {
            let Finish { ended, actions, instances, .. } = finish?;
            Ok(Finish {
                ended: ended.max(sum.ended),
                actions: actions + sum.actions,
                instances: instances + sum.instances,
                ..sum
            })
        })
    })
}

/// Works off a lane's orders, however late they become.
fn serve(
    stage: &Stage<'_>,
    lane: u64,
    inbox: &Receiver<Order>,
    report: &Sender<Stored<(u64, Vec<News>)>>,
    (clock, is_broken): (&OnceLock<RealClock>, &AtomicBool),
) -> Stored<Finish> {
    let mut desk = stage.open(lane)?;
    // Once the conductor has stopped listening, news is of no use.
    _ = report.send(Ok((lane, Vec::new())));
    let clock = *clock.wait();
    while !is_broken.load(Ordering::Relaxed) {
        let patience = desk.next_due().map_or(POLL, |due| clock.until(due, POLL));
        let order = match inbox.recv_timeout(patience) {
            Ok(order) => Some(order),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => {
                return desk.carry_out(Order::Tick, clock.now()).and_then(|()| desk.close());
            }
        };
        let now = clock.now();
        if order.is_none() || desk.next_due().is_some_and(|due| due <= now) {
            desk.carry_out(Order::Tick, now)?;
        }
        order.map_or(Ok(()), |order| desk.carry_out(order, now))?;
        if !desk.news.is_empty() {
            _ = report.send(Ok((lane, std::mem::take(&mut desk.news))));
        }
    }
    desk.close()
}

impl Lanes for Real {
    /// A lane that has stopped has reported why.
    fn send(&mut self, lane: u64, order: Order) -> Stored {
        _ = self.orders[lane as usize].send(order);
        Ok(())
    }

    fn has_news(&self) -> bool {
        false
    }

    fn wait(&mut self, until: i64, news: &mut Vec<(u64, News)>) -> Stored<i64> {
        if let Ok(report) = self.reports.recv_timeout(self.clock.until(until, POLL)) {
            let (lane, told) = report?;
            news.extend(told.into_iter().map(|news| (lane, news)));
        }
        self.now = self.now.max(self.clock.now().min(until));
        Ok(self.now)
    }
}
