//! The result of a run: the contents of `report.json`.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Finding;

/// What `fuzz`, `check`, `reduce`, `replay` or `merge` compared and found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The version of this format.
    pub format: u32,
    /// The seed, if cases were generated.
    pub seed: Option<u64>,
    /// The part of the cases that this run took, if it did not take all.
    pub shard: Option<Shard>,
    /// Whether the run reached its end.
    pub complete: bool,
    /// What was compared.
    pub targets: Vec<TargetSummary>,
    /// What differs.
    pub findings: Vec<Finding>,
}

impl Summary {
    /// The version of the format that this release writes.
    pub const FORMAT: u32 = 1;

    /// The summary of a run that has just begun.
    pub fn new(seed: Option<u64>, shard: Option<Shard>) -> Self {
        Self { format: Self::FORMAT, seed, shard, complete: false, targets: Vec::new(), findings: Vec::new() }
    }
}

/// What was compared on one target.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TargetSummary {
    /// The target's name.
    pub target: String,
    /// The target whose compiler it was compared with, or none for the model.
    pub against: Option<String>,
    /// The compiler's name and version.
    pub compiler: String,
    /// `object`, `run` or `stores`.
    pub probe: String,
    /// Why that probe was used, in a clause such as "under qemu-arm".
    pub probe_reason: String,
    /// How many cases were run.
    pub cases: u64,
    /// How many records were compared.
    pub records: u64,
    /// How many cases differed.
    pub mismatches: u64,
    /// How many cases could not be compared, because the compiler rejects, crashes on or hangs on what they hold.
    pub failures: u64,
    /// The seconds that workers spent on this target, added up.
    pub seconds: f64,
    /// How often each rule that the ABI has decided something. A rule that was never reached has 0.
    pub rules: BTreeMap<String, u64>,
}

/// One of `count` equal parts of a seed's cases. It parses from `K/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// Which part, from 0.
    pub index: u64,
    /// How many parts there are.
    pub count: u64,
}

impl FromStr for Shard {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard = numbers.map(|(index, count)| Self { index, count }).filter(|shard| shard.index < shard.count);
        shard.ok_or("a shard is K/N, with K from 0 to N-1")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
