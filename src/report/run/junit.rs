//! A run's report for CI servers: a suite for each target, and a test for each finding.

use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::finding;
use super::target_table::TargetTable;
use super::text::{details, legend};
use super::wording::{self, counted, printable};
use crate::run::results::{Summary, TargetSummary};
use crate::run::store::ReportFile;

pub const FILE: ReportFile = ReportFile {
    name: "junit.xml",
    signature: "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"layoutsmith\"",
    render,
};

fn render(summary: &Summary) -> String {
    let mut report = Report::new("layoutsmith");
    report.add_test_suite(run_suite(summary));
    let (TargetTable { headings, rows }, legend) = (TargetTable::of(summary), legend(summary, true));
    for (target, row) in summary.targets.iter().zip(rows) {
        let mut suite = target_suite(target, summary, &legend);
        suite.add_properties(headings.iter().copied().zip(row.iter().map(String::as_str)));
        report.add_test_suite(suite);
    }
    report.timestamp = summary.started.as_ref().and_then(|started| started.parse().ok());
    report.test_suites.iter_mut().for_each(|suite| suite.timestamp = report.timestamp);
    printable(&report.to_string().expect("a string takes all that is written to it"))
}

fn test(class: &str, name: String, status: TestCaseStatus) -> TestCase {
    let mut test = TestCase::new(name, status);
    test.set_classname(class);
    test
}

/// A run that stopped early or compared nothing must not look green.
fn run_suite(summary: &Summary) -> TestSuite {
    let status = summary.shortfall().map_or_else(TestCaseStatus::success, |shortfall| {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(shortfall).set_description(summary.notes.join("\n"));
        status
    });
    let mut suite = TestSuite::new("run");
    suite.add_property(("extent", wording::extent(summary).as_str()));
    let next_step = wording::next_step(summary).map(|(advice, command)| format!("{advice}\n  {command}"));
    let mut lines = [wording::warnings(summary), wording::notes(summary)].concat();
    lines.extend([wording::replay_tally(summary), wording::overlap(summary), next_step].into_iter().flatten());
    suite.set_system_out(format!("{}\n\n{}", lines.join("\n"), legend(summary, true)).trim_start());
    suite.add_test_case(test("run", "the run is complete".to_owned(), status));
    for stale in &summary.stale {
        let mut status = TestCaseStatus::skipped();
        status.set_message(format!("it no longer reproduces on {} ({})", stale.target, stale.reason));
        suite.add_test_case(test("run", format!("stale known finding {}", stale.id), status));
    }
    suite
}

/// A server shows each failure alone, so each has the `legend`.
fn target_suite(target: &TargetSummary, summary: &Summary, legend: &str) -> TestSuite {
    let name = wording::comparison(&target.target, target.tool.as_ref(), target.against.as_deref());
    let mut suite = TestSuite::new(&name);
    suite.set_time(Duration::try_from_secs_f64(target.seconds).unwrap_or_default());
    if target.records > 0 && !summary.new_findings().any(|finding| target.has(finding)) {
        suite.add_test_case(test(&name, "no new findings".to_owned(), TestCaseStatus::success()));
    }
    for finding in summary.findings.iter().filter(|finding| target.has(finding)) {
        let mut status = TestCaseStatus::skipped();
        let mut message = format!("{} ({})", finding::fault(finding), counted(finding.count, "case"));
        let mut description = details(finding);
        if let Some(reason) = &finding.reason {
            message += &format!("; accepted with the reason: {reason}");
        }
        if !finding.known {
            status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            description += &format!("  accept:   {}\n\n{legend}", finding::accept_command(finding, summary));
        }
        status.set_type(finding.kind.to_string()).set_message(message).set_description(description);
        suite.add_test_case(test(&name, format!("{} {}", finding.kind, finding.id), status));
    }
    suite
}
