//! Joins the summaries of shards into that of the whole run.

use std::collections::BTreeMap;

use super::{Finding, Shard, Summary, TargetSummary};

/// Why summaries are not the shards of one run. Each holds the names of two of them.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum MergeError {
    /// Two hold the same cases.
    #[error("shard {2} is doubled: {0} and {1} both hold it\n  help: leave one of them out")]
    Doubled(String, String, Shard),
    /// Two were run differently, in this way.
    #[error(
        "{0} and {1} are not shards of one run: {2}\n  help: give every shard the same options, apart from --shard"
    )]
    Unrelated(String, String, String),
}

/// A run that was not split is its only shard.
fn shard_of(summary: &Summary) -> Shard {
    summary.shard.unwrap_or(Shard { index: 0, count: 1 })
}

/// What the shards of a run have in common, each in a phrase.
fn settings(summary: &Summary) -> [String; 4] {
    let option = |name: &str, value: Option<u64>| value.map_or(format!("no {name}"), |value| format!("{name} {value}"));
    [
        option("seed", summary.seed),
        format!("{} shards", shard_of(summary).count),
        option("--count", summary.count),
        summary.generator.clone(),
    ]
}

/// Joins named summaries. If a shard is missing or unfinished, the result is not complete, and its notes say why.
pub fn merge(mut shards: Vec<(String, Summary)>) -> Result<Summary, MergeError> {
    shards.sort_by_key(|(_, summary)| shard_of(summary).index);
    let pairs = || shards.iter().zip(shards.iter().skip(1));
    for ((a_name, a), (b_name, b)) in pairs() {
        if let Some((a, b)) = settings(a).into_iter().zip(settings(b)).find(|(a, b)| a != b) {
            return Err(MergeError::Unrelated(a_name.clone(), b_name.clone(), format!("one has {a}, the other {b}")));
        }
    }
    if let Some(((a_name, a), (b_name, _))) = pairs().find(|((_, a), (_, b))| shard_of(a) == shard_of(b)) {
        return Err(MergeError::Doubled(a_name.clone(), b_name.clone(), shard_of(a)));
    }
    let Some((_, first)) = shards.first() else { return Ok(Summary::new(None, None)) };
    let mut whole = Summary { count: first.count, ..Summary::new(first.seed, None) };
    whole.notes = gaps(&shards, shard_of(first).count);
    whole.complete = whole.notes.is_empty();

    let mut findings = BTreeMap::new();
    for (_, shard) in shards {
        shard.targets.into_iter().for_each(|target| add_target(&mut whole, target));
        shard.findings.into_iter().for_each(|finding| add_finding(&mut findings, finding));
        add_distinct(&mut whole.stale, shard.stale);
        add_distinct(&mut whole.notes, shard.notes);
        whole.replayed.extend(shard.replayed);
    }
    whole.findings = findings.into_values().collect();
    whole.sort();
    Ok(whole)
}

/// What keeps these shards, which are in order, from covering all the cases.
fn gaps(shards: &[(String, Summary)], count: u64) -> Vec<String> {
    let mut gaps = Vec::new();
    let mut next = 0;
    for index in shards.iter().map(|(_, summary)| shard_of(summary).index).chain([count]) {
        match index.saturating_sub(next) {
            0 => {}
            1 => gaps.push(format!("shard {next}/{count} is missing")),
            _ => gaps.push(format!("shards {next}/{count} to {}/{count} are missing", index - 1)),
        }
        next = index.saturating_add(1);
    }
    let tested = || shards.iter().flat_map(|(_, summary)| &summary.targets);
    for (name, summary) in shards {
        let lacked = tested().find(|&target| !summary.targets.iter().any(|own| same_comparison(own, target)));
        if !summary.complete {
            gaps.push(format!("shard {} in {name} did not finish", shard_of(summary)));
        } else if let Some(TargetSummary { target, .. }) = lacked {
            gaps.push(format!("shard {} in {name} did not test {target} as the others did", shard_of(summary)));
        }
    }
    gaps
}

fn same_comparison(a: &TargetSummary, b: &TargetSummary) -> bool {
    a.target == b.target && a.against == b.against
}

fn add_target(whole: &mut Summary, part: TargetSummary) {
    let Some(sum) = whole.targets.iter_mut().find(|sum| same_comparison(sum, &part)) else {
        return whole.targets.push(part);
    };
    if (&sum.compiler, &sum.probe) != (&part.compiler, &part.probe) {
        let tool = |target: &TargetSummary| format!("{} with the {} probe", target.compiler, target.probe);
        let note = format!("{}: some shards used {}, and others {}", part.target, tool(sum), tool(&part));
        add_distinct(&mut whole.notes, vec![note]);
    }
    let add = |sum: &mut u64, more| *sum = sum.saturating_add(more);
    add(&mut sum.cases, part.cases);
    add(&mut sum.records, part.records);
    add(&mut sum.mismatches, part.mismatches);
    add(&mut sum.failures, part.failures);
    sum.seconds += part.seconds;
    part.rules.into_iter().for_each(|(rule, count)| add(sum.rules.entry(rule).or_default(), count));
}

/// Of the shards that met one cause, the one that met it first has the evidence that a single run would keep.
fn add_finding(findings: &mut BTreeMap<String, Finding>, mut finding: Finding) {
    if let Some(other) = findings.remove(&finding.id) {
        let (count, known) = (finding.count.saturating_add(other.count), finding.known && other.known);
        finding = Finding { count, known, ..std::cmp::min_by_key(other, finding, |finding| finding.evidence.index) };
    }
    findings.insert(finding.id.clone(), finding);
}

fn add_distinct<T: PartialEq>(all: &mut Vec<T>, mut more: Vec<T>) {
    more.retain(|item| !all.contains(item));
    all.append(&mut more);
}
