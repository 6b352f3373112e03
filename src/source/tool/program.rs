//! An adapter that is a program of its own, and speaks the protocol on its standard streams.

use std::fs;
use std::sync::OnceLock;

use super::Adapter;
use super::case::Case;
use super::reply::{self, Greeting, PROTOCOL, Reply};
use super::reproducer::Check;
use crate::source::BatchFailure;
use crate::source::toolchain::{CommandLine, Failure, Launcher};

/// The names and texts of a built-in adapter's files. The first is its program's last argument.
pub type Files = &'static [(&'static str, &'static str)];
pub type Reproducer = fn(&CommandLine, &Case, &[Check]) -> String;

pub struct Program {
    command: CommandLine,
    files: Files,
    reproducer: Reproducer,
    /// The first line of its first run.
    greeting: OnceLock<Greeting>,
}

impl Program {
    /// A script that is built in, and that `interpreter` runs.
    pub fn script(interpreter: CommandLine, files: Files, reproducer: Reproducer) -> Self {
        Self { command: interpreter, files, reproducer, greeting: OnceLock::new() }
    }

    /// The user's own. Its language is not known, so its reproducer is the line that it is to read.
    pub fn given(command: CommandLine) -> Self {
        Self::script(command, &[], |_, case, _| {
            let mut line = Vec::new();
            case.write(&mut line);
            String::from_utf8_lossy(&line).into_owned()
        })
    }
}

impl Adapter for Program {
    fn greeting(&self) -> Greeting {
        self.greeting.get().cloned().unwrap_or_default()
    }

    fn ask(&self, cases: &[Case], launcher: &Launcher) -> Result<Vec<Reply>, BatchFailure> {
        let mut input = Vec::new();
        cases.iter().for_each(|case| case.write(&mut input));
        let output = launcher.in_scratch(|scratch| {
            self.files.iter().try_for_each(|(name, text)| fs::write(scratch.path(name), text))?;
            let script = self.files.first().map(|(name, _)| scratch.path(name));
            scratch.feed(&self.command, script.as_deref().as_slice(), &input)
        })?;
        let mut lines = reply::lines(&output);
        let first = lines.next().ok_or_else(|| Failure::Unusable("it wrote nothing".into()))?;
        let greeting: Greeting = reply::parse(first, "the first line of the protocol")?;
        if greeting.protocol != PROTOCOL {
            let spoken = greeting.protocol;
            return Err(Failure::Unusable(format!("it speaks protocol {spoken}, and this release {PROTOCOL}")).into());
        }
        let is_first_run = self.greeting.set(greeting).is_ok();
        let replies = reply::parse_replies(lines)?;
        if is_first_run && let Some(line) = reply::lines(&output).nth(1) {
            reply::check_keys(line)?;
        }
        Ok(replies)
    }

    fn reproducer(&self, case: &Case, checks: &[Check]) -> String {
        (self.reproducer)(&self.command, case, checks)
    }
}
