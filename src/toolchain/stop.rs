//! The signal that ends a run early.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

/// Tells every child and worker that shares it to stop: at an interrupt, or at a deadline.
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<State>);

#[derive(Debug, Default)]
struct State {
    interrupted: AtomicBool,
    deadline: OnceLock<Instant>,
}

impl Stop {
    /// Stops now, as at SIGINT.
    pub fn interrupt(&self) {
        self.0.interrupted.store(true, Ordering::Relaxed);
    }

    /// Stops at `deadline`, unless one is set already.
    pub fn at(&self, deadline: Instant) {
        self.0.deadline.get_or_init(|| deadline);
    }

    /// Whether [`Stop::interrupt`] was called.
    pub fn interrupted(&self) -> bool {
        self.0.interrupted.load(Ordering::Relaxed)
    }

    /// Whether it is time to stop, for either reason.
    pub fn requested(&self) -> bool {
        self.interrupted() || self.0.deadline.get().is_some_and(|&deadline| Instant::now() >= deadline)
    }
}
