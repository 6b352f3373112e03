//! Would the fuzzer notice if a rule were wrong? Changes each parameter, and counts the cases until one shows it.

use rayon::prelude::*;

use super::why_inert;
use crate::abi::{Abi, Change, Parameter};
use crate::fit::Sample;
use crate::generate::{Dialect, generate};
use crate::model::Layouts;
use crate::rig::Rig;

/// How soon one change shows.
#[derive(Clone, Debug)]
pub struct Exposure {
    /// The change.
    pub change: Change,
    /// How many cases it took, if any exposed it.
    pub cases: Option<u64>,
}

/// How soon each change shows on one target.
pub struct Sensitivity {
    pub target: String,
    /// One that no case exposed has the reason why none can, if there is one.
    pub exposures: Vec<(Exposure, Option<&'static str>)>,
}

impl Sensitivity {
    pub fn of(rig: &Rig, seed: u64, limit: u64) -> Self {
        let explain = |exposure: Exposure| match exposure.cases {
            Some(_) => (exposure, None),
            None => {
                let reason = why_inert(&rig.abi, &exposure.change, &rig.dialect);
                (exposure, reason)
            }
        };
        let exposures = exposures(&rig.abi, &rig.dialect, seed, limit).into_iter().map(explain).collect();
        Self { target: rig.name().to_owned(), exposures }
    }

    /// Whether a change went unseen for no known reason.
    pub fn misses_any(&self) -> bool {
        self.exposures.iter().any(|(exposure, inert)| exposure.cases.is_none() && inert.is_none())
    }
}

/// For each of the least changes of each parameter, how many of the first `limit` cases of `seed` expose it.
pub fn exposures(abi: &Abi, dialect: &Dialect, seed: u64, limit: u64) -> Vec<Exposure> {
    let mut layouts = Layouts::new(abi);
    let predicted = |unit| {
        layouts.restart(&unit);
        let predicted = layouts.predict_all(&unit).ok();
        (unit, predicted)
    };
    let cases: Vec<_> = (0..limit).map(|index| generate(seed, index, dialect)).map(predicted).collect();
    let changes: Vec<_> = Parameter::all().iter().flat_map(|parameter| parameter.neighbours(abi)).collect();
    let expose = |change: Change| {
        let changed = abi.with([&change]);
        let mut layouts = Layouts::new(&changed);
        let first = cases.iter().position(|(unit, predicted)| {
            predicted
                .as_ref()
                .is_some_and(|observed| !Sample { unit, observed, byte_order: abi.byte_order }.agrees(&mut layouts))
        });
        Exposure { change, cases: first.map(|index| index as u64 + 1) }
    };
    changes.into_par_iter().map(expose).collect()
}
