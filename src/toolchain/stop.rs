//! The signal that ends a run early.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

/// Tells every child and worker that shares it to stop: at an interrupt, or at a deadline.
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<State>);

#[derive(Debug, Default)]
struct State {
    interrupted: AtomicBool,
    deadline: Mutex<Option<Instant>>,
}

impl Stop {
    /// Stops now, as at SIGINT.
    pub fn interrupt(&self) {
        self.0.interrupted.store(true, Ordering::Relaxed);
    }

    /// Stops at `deadline`, in place of any earlier one. With none, only an interrupt stops.
    pub fn at(&self, deadline: Option<Instant>) {
        *self.deadline() = deadline;
    }

    fn deadline(&self) -> MutexGuard<'_, Option<Instant>> {
        self.0.deadline.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether [`Stop::interrupt`] was called.
    pub fn interrupted(&self) -> bool {
        self.0.interrupted.load(Ordering::Relaxed)
    }

    /// Whether it is time to stop, for either reason.
    pub fn requested(&self) -> bool {
        self.interrupted() || self.deadline().is_some_and(|deadline| Instant::now() >= deadline)
    }
}
