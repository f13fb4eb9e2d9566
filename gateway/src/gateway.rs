//! What the tasks of the socket loop share. Other threads have only a [`Handle`](crate::Handle).

use std::sync::{Arc, Mutex, MutexGuard};

use gavel_proto::Timestamp;
use gavel_store::{Store, members::PollResult};
use tokio::sync::watch;

use crate::hub::{Hub, ReadyQueue, Wakeups};

pub struct Gateway {
    /// One thread runs every task, so nobody ever waits for this lock; it is here because tasks must be `Send`.
    hub: Mutex<Hub>,
    pub ready: Arc<ReadyQueue>,
    pub wakeups: Arc<Wakeups>,
    pub store: Store,
    /// The latest poll whose changes to sales have all been applied.
    pub applied: watch::Sender<Arc<PollResult>>,
    pub is_stopping: watch::Sender<bool>,
}

impl Gateway {
    pub fn new(hub: Hub, store: Store) -> Self {
        let (ready, wakeups) = (hub.ready.clone(), hub.wakeups.clone());
        Self {
            hub: Mutex::new(hub),
            ready,
            wakeups,
            store,
            applied: watch::Sender::default(),
            is_stopping: watch::Sender::new(false),
        }
    }

    /// For the hub's own task, and for reading.
    pub fn hub(&self) -> MutexGuard<'_, Hub> {
        self.hub.lock().expect("a panic ends the process")
    }

    /// Changes the hub from another task, and wakes it to act on that.
    pub fn with_hub<T>(&self, change: impl FnOnce(&mut Hub) -> T) -> T {
        let mut hub = self.hub();
        hub.read_clock();
        self.ready.notify.notify_one();
        change(&mut hub)
    }

    pub fn now(&self) -> Timestamp {
        self.hub().clock.now()
    }
}
