//! The places for HTTP connections. When all are taken, one that has been quiet gives way to the new one.

use std::{
    collections::VecDeque,
    sync::{
        Arc, Mutex, MutexGuard, Weak,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use gavel_runtime::metrics::Counter;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};
use tokio_util::sync::CancellationToken;

const LOOK_AGAIN: Duration = Duration::from_millis(20);

pub struct Places {
    most: usize,
    free: Arc<Semaphore>,
    /// The next to give way is in front.
    turns: Mutex<VecDeque<Weak<Place>>>,
    evicted: Counter,
}

#[derive(Default)]
pub struct Place {
    /// A request has begun or ended since its last turn, so it is spared once.
    was_used: AtomicBool,
    holds: AtomicUsize,
    /// Cancelled to close the connection, and once it has closed.
    pub closing: CancellationToken,
}

/// Keeps a connection from giving way.
pub struct Hold(Arc<Place>);

impl Places {
    pub fn new(most: usize, evicted: Counter) -> Self {
        Self { most, free: Arc::new(Semaphore::new(most)), turns: Mutex::default(), evicted }
    }

    /// Waits only for the evicted connection to close, or while every place is held.
    pub async fn take(&self) -> (Arc<Place>, OwnedSemaphorePermit) {
        loop {
            if self.free.available_permits() == 0 {
                self.evict_one();
            }
            if let Ok(Ok(permit)) = timeout(LOOK_AGAIN, self.free.clone().acquire_owned()).await {
                let (place, mut turns) = (Arc::new(Place::default()), self.turns());
                place.note_use();
                if turns.len() >= 2 * self.most {
                    turns.retain(|place| open(place).is_some());
                }
                turns.push_back(Arc::downgrade(&place));
                return (place, permit);
            }
        }
    }

    pub fn is_any_held(&self) -> bool {
        self.turns().iter().filter_map(open).any(|place| place.holds.load(Relaxed) > 0)
    }

    fn evict_one(&self) {
        let mut turns = self.turns();
        for _ in 0..2 * turns.len() {
            let Some(place) = turns.pop_front().as_ref().and_then(open) else { continue };
            if !place.was_used.swap(false, Relaxed) && place.holds.load(Relaxed) == 0 {
                self.evicted.inc();
                return place.closing.cancel();
            }
            turns.push_back(Arc::downgrade(&place));
        }
    }

    fn turns(&self) -> MutexGuard<'_, VecDeque<Weak<Place>>> {
        self.turns.lock().expect("a panic ends the process")
    }
}

impl Place {
    pub fn note_use(&self) {
        self.was_used.store(true, Relaxed);
    }

    pub fn hold(self: &Arc<Self>) -> Hold {
        self.holds.fetch_add(1, Relaxed);
        Hold(self.clone())
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.0.note_use();
        self.0.holds.fetch_sub(1, Relaxed);
    }
}

fn open(place: &Weak<Place>) -> Option<Arc<Place>> {
    place.upgrade().filter(|place| !place.closing.is_cancelled())
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn connect(places: &Places) -> Arc<Place> {
        let (place, permit) = places.take().await;
        let closing = place.closing.clone();
        tokio::spawn(async move {
            closing.cancelled().await;
            drop(permit);
        });
        place
    }

    #[tokio::test]
    async fn the_quietest_connection_gives_way_and_a_held_one_never_does() {
        let places = Places::new(4, Counter::default());
        let mut all = Vec::new();
        for _ in 0..4 {
            all.push(connect(&places).await);
        }
        let _hold = all[0].hold();
        all.push(connect(&places).await);
        all[2].note_use();
        all.push(connect(&places).await);
        let closed: Vec<bool> = all.iter().map(|place| place.closing.is_cancelled()).collect();
        assert_eq!(closed, [false, true, false, true, false, false]);
    }
}
