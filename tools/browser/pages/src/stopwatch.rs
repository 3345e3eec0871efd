//! Times a task, and how long it keeps the page's main thread from other work.

use gloo_timers::callback::Interval;
use gloo_timers::future::TimeoutFuture;
use std::cell::RefCell;
use std::rc::Rc;
use web_time::Instant;

/// Browsers run a repeating timer no more often than this.
const TICK_MILLISECONDS: u32 = 4;

/// Awaits the task, and reports its figures under `name`. A timer runs beside it whenever the main thread is free.
pub async fn time<T>(name: &str, task: impl Future<Output = T>) -> T {
    // What ran before must not count as part of the task's first turn.
    TimeoutFuture::new(0).await;
    let start = Instant::now();
    let ticks = Rc::new(RefCell::new(vec![start]));
    let timer = Interval::new(TICK_MILLISECONDS, {
        let ticks = ticks.clone();
        move || ticks.borrow_mut().push(Instant::now())
    });
    let result = task.await;
    drop(timer);

    let mut ticks = ticks.take();
    let turns = ticks.len() - 1;
    ticks.push(Instant::now());
    let held = ticks.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or_default().as_millis();
    let total = start.elapsed().as_millis();
    crate::say(&format!("{name}: {total} ms, main thread held for at most {held} ms, {turns} turns for a timer"));
    result
}
