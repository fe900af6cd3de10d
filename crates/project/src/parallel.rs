//! Work on several threads whose results come in order.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, mpsc};
use std::thread;

/// Readers and interpreters recurse as deep as their limits allow.
pub const STACK_BYTES: usize = 64 << 20;

/// A thread can take a gibibyte before a limit stops its work, so under `ulimit -v` there is one for each.
static MOST_THREADS: LazyLock<usize> = LazyLock::new(|| {
    let limits = std::fs::read_to_string("/proc/self/limits").unwrap_or_default();
    let cap = limits.lines().find_map(|line| line.strip_prefix("Max address space")?.split_whitespace().next());
    cap.and_then(|bytes| bytes.parse::<usize>().ok()).map_or(usize::MAX, |bytes| bytes >> 30)
});

/// Hands the result of `work` for each of `0..count` to `take`, in that order. An error of `take` stops all.
pub fn in_order<T: Send, E>(
    jobs: usize,
    count: usize,
    work: impl Fn(usize) -> T + Sync,
    mut take: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let next = AtomicUsize::new(0);
    let claim = || Some(next.fetch_add(1, Relaxed)).filter(|index| *index < count);
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for _ in 1..jobs.min(count).min(*MOST_THREADS) {
            let (sender, work, claim) = (sender.clone(), &work, &claim);
            let helper = move || while claim().is_some_and(|index| sender.send((index, work(index))).is_ok()) {};
            // If the system has no more threads to give, this one does their share.
            if thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, helper).is_err() {
                break;
            }
        }
        drop(sender);
        let mut done = BTreeMap::new();
        for due in 0..count {
            let result = loop {
                done.extend(receiver.try_iter());
                if let Some(result) = done.remove(&due) {
                    break result;
                }
                match claim() {
                    Some(index) => _ = done.insert(index, work(index)),
                    None => done.extend([receiver.recv().expect("a helper thread has panicked")]),
                }
            };
            take(result).inspect_err(|_| next.store(count, Relaxed))?;
        }
        Ok(())
    })
}

pub fn map<A: Send, B: Send>(jobs: usize, items: impl IntoIterator<Item = A>, work: impl Fn(A) -> B + Sync) -> Vec<B> {
    let items: Vec<_> = items.into_iter().map(|item| Mutex::new(Some(item))).collect();
    let item = |index: usize| items[index].lock().ok().and_then(|mut item| item.take()).expect("each is taken once");
    let mut results = Vec::with_capacity(items.len());
    let keep = |result| {
        results.push(result);
        Ok::<_, Infallible>(())
    };
    let Ok(()) = in_order(jobs, items.len(), |index| work(item(index)), keep);
    results
}

/// Does the work on a thread with a stack of [`STACK_BYTES`].
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread
            .expect("the system gives one more thread")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
