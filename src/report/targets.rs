//! Which targets can be tested on this machine.

use serde::Serialize;

use crate::abi::Target;
use crate::probe::{Method, Prober};
use crate::toolchain::ToolError;

/// Whether one target can be tested, and how.
#[derive(Clone, Debug, Serialize)]
pub struct Status {
    target: String,
    usable: bool,
    command: Option<String>,
    compiler: Option<String>,
    probe: Option<String>,
    /// Why it has that probe, or why it is not usable.
    reason: String,
    /// The Debian packages that would make it usable, or let it run its probes.
    install: Option<String>,
}

impl Status {
    /// The status of `target`, from an attempt to make its prober.
    pub fn new(target: &Target, attempt: Result<Prober, ToolError>) -> Self {
        let prober = attempt.as_ref().ok();
        let (reason, install) = match &attempt {
            Ok(prober) => {
                let could_run = prober.method() == Method::Object && target.runner().is_some();
                (prober.reason().to_owned(), target.run_package().filter(|_| could_run))
            }
            Err(ToolError::Missing { program, .. }) => (format!("`{program}` was not found"), target.package()),
            Err(error) => (error.to_string().lines().next().unwrap_or_default().to_owned(), target.package()),
        };
        Self {
            target: target.name().to_owned(),
            usable: prober.is_some(),
            command: prober
                .map(|prober| prober.compiler().command().to_string())
                .or(target.command().map(str::to_owned)),
            compiler: prober.map(|prober| prober.compiler().identity().to_string()),
            probe: prober.map(|prober| prober.method().to_string()),
            reason,
            install: install.map(str::to_owned),
        }
    }
}

/// One line a target.
pub fn table(statuses: &[Status]) -> String {
    let rows = statuses.iter().map(|status| {
        let install = status.install.as_ref().map(|packages| format!("; apt install {packages}")).unwrap_or_default();
        let or_dash = |cell: &Option<String>| cell.clone().unwrap_or_else(|| "-".to_owned());
        let usable = if status.usable { "yes" } else { "no" };
        [
            status.target.clone(),
            usable.to_owned(),
            or_dash(&status.compiler),
            or_dash(&status.probe),
            format!("{}{install}", status.reason),
        ]
    });
    let rows: Vec<_> =
        std::iter::once(["target", "usable", "compiler", "probe", "note"].map(str::to_owned)).chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let [first, second, third, fourth] = [0, 1, 2, 3].map(width);
    rows.iter()
        .map(|[a, b, c, d, note]| format!("{a:first$}  {b:second$}  {c:third$}  {d:fourth$}  {note}\n"))
        .collect()
}
