//! Limits how many cases are minimized, so that those which fit no known cause cannot stall the run.

/// Grants the first few requests, and then only those whose number is a square.
#[derive(Clone)]
pub(super) struct Budget {
    free: u64,
    requests: u64,
}

impl Budget {
    pub fn new(free: u64) -> Self {
        Self { free, requests: 0 }
    }

    /// Counts a request, and says whether it is granted.
    pub fn request(&mut self) -> bool {
        self.requests += 1;
        self.requests <= self.free || self.requests.isqrt().pow(2) == self.requests
    }
}
