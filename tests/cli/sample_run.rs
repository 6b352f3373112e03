//! Made-up results, for the tests of what is done with results. `merge` publishes them with no compiler.

use layoutsmith::ctype::NamedLayout;
use layoutsmith::results::{Evidence, Finding, FindingKind, Summary, TargetSummary};
use serde_json::json;

use crate::fixture::Sandbox;

fn layout(offset: u64) -> NamedLayout {
    let members = json!([
        {"name": "a", "bit_offset": 0, "bit_size": 3, "bit_field": true},
        {"name": "b", "bit_offset": offset * 8, "bit_size": 64, "bit_field": false},
    ]);
    let layout =
        json!({"name": "struct s", "size": offset + 8, "align": offset, "member_align": offset, "members": members});
    serde_json::from_value(layout).unwrap()
}

/// A mismatch that `parameter` explains, first met at case `index`.
pub fn finding(parameter: &str, index: u64) -> Finding {
    let evidence = Evidence {
        parameter: Some(parameter.into()),
        source: "struct s { char a : 3; double b; };\n".into(),
        repro: "int main(void) { return 1; }\n".into(),
        expected: vec![layout(4)],
        observed: vec![layout(8)],
        compiler: "gcc 12.2.0".into(),
        command: "gcc -m32".into(),
        probe: "run".into(),
        seed: Some(7),
        index: Some(index),
        repeat: format!("layoutsmith fuzz -t i686-gcc --seed 7 --case {index}"),
        ..Evidence::default()
    };
    Finding::new(FindingKind::Mismatch, "i686-gcc", format!("as if {parameter}"), evidence)
}

/// A finished shard of seed 7, with 100 cases.
pub fn summary(shard: &str, findings: &[Finding]) -> Summary {
    let target = TargetSummary {
        target: "i686-gcc".into(),
        compiler: "gcc 12.2.0".into(),
        probe: "run".into(),
        probe_reason: "natively".into(),
        cases: 100,
        records: 150,
        mismatches: findings.len() as u64,
        rules: [("natural".into(), 400), ("zero-width".into(), 0)].into(),
        ..TargetSummary::default()
    };
    let start = Summary::new(Some(7), Some(shard.parse().unwrap()));
    Summary { complete: true, targets: vec![target], findings: findings.to_vec(), ..start }
}

impl Sandbox {
    /// Makes `folder` look like the output folder of a run.
    pub fn store(&self, folder: &str, summary: &Summary) {
        self.write(&format!("{folder}/report.json"), summary.to_json());
    }

    /// Stores a whole run with these findings in `run`.
    pub fn with_run(findings: &[Finding]) -> Self {
        let sandbox = Self::new();
        sandbox.store("run", &summary("0/1", findings));
        sandbox
    }
}
