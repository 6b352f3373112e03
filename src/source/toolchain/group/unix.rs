//! The children of one scratch folder, as a process group.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::{fs, io};

use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

/// Waits for its input to close, which happens however we die, and then kills its process group and clears up.
const SENTINEL: &str = r#"read -r _; trap '' TERM; kill 0; rm -rf -- "$1"; kill -9 0"#;

/// Processes that end with it, or with us. In the second case, their folder is removed too.
#[derive(Debug)]
pub struct Group {
    sentinel: Child,
}

impl Group {
    pub fn new(folder: &Path) -> io::Result<Self> {
        // Children crash as a matter of course, and must leave no core file. They inherit our limit.
        getrlimit(Resource::RLIMIT_CORE).and_then(|(_, hard)| setrlimit(Resource::RLIMIT_CORE, 0, hard))?;
        let mut sentinel = Command::new("/bin/sh");
        sentinel.args(["-c", SENTINEL, "sh"]).arg(folder).process_group(0);
        Ok(Self { sentinel: sentinel.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()? })
    }

    /// Starts a child in the group, and gives the function that waits for it.
    pub fn spawn(&self, mut command: Command) -> io::Result<impl FnOnce() -> io::Result<ExitStatus>> {
        let mut child = command.process_group(self.id()).spawn()?;
        Ok(move || child.wait())
    }

    pub fn kill(&self) {
        // The only error is that the group is gone already.
        let _ = killpg(Pid::from_raw(self.id()), Signal::SIGKILL);
    }

    /// How many MiB its processes hold together, as Linux tells in `/proc`. On other systems it is 0.
    ///
    /// A limit on address space would be simpler, but sanitizers and many runtimes reserve far more than they use.
    pub fn memory(&self) -> u64 {
        let kib = |status: String| {
            let number = |key| status.split_once(key)?.1.split_whitespace().next()?.parse::<u64>().ok();
            number("\nRssAnon:").filter(|_| number("\nNSpgid:") == Some(self.sentinel.id().into()))
        };
        let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
        processes.filter_map(|process| kib(fs::read_to_string(process.path().join("status")).ok()?)).sum::<u64>() / 1024
    }

    fn id(&self) -> i32 {
        self.sentinel.id().cast_signed()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
        let _ = self.sentinel.wait();
    }
}

/// Whether a child died of a signal. A driver or a shell turns that into an exit code above 128.
pub fn is_crash(status: ExitStatus) -> bool {
    status.code().is_none_or(|code| code > 128)
}
