//! The children of one scratch folder, each in a job object.

use std::any::Any;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, io};

use process_wrap::std::{CommandWrap, CreationFlags, JobObject, JobObjectChild, JobObjectHandle, KillOnDrop};

const DETACHED_PROCESS: u32 = 0x8;
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// Waits for its input to close, which happens however we die, and then removes the folder. That fails for as long as
/// a dying child has a file open, and `cmd` cannot sleep.
const SENTINEL: &str = "set /p line= & for /l %n in (1,1,2000) do @if exist FOLDER rmdir /s /q FOLDER";

/// Processes that end with it, or with us. Then their folder is removed too.
#[derive(Debug)]
pub struct Group {
    sentinel: Child,
    /// The job of the latest child. Windows ends its processes when the handle closes, however that comes about.
    job: Mutex<Option<JobObjectHandle>>,
}

impl Group {
    pub fn new(folder: &Path) -> io::Result<Self> {
        // Only the folder's own name, which we chose, is safe from the expansions of `cmd`.
        let (parent, name) = folder.parent().zip(folder.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
        let script = SENTINEL.replace("FOLDER", &name.to_string_lossy());
        let mut sentinel = Command::new(env::var_os("ComSpec").unwrap_or_else(|| "cmd.exe".into()));
        // With no console, it outlives the closing of ours.
        sentinel.args(["/d", "/c"]).raw_arg(script).current_dir(parent).creation_flags(DETACHED_PROCESS);
        let sentinel = sentinel.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(Self { sentinel, job: Mutex::default() })
    }

    /// Starts a child in the group, and gives the function that waits for it.
    pub fn spawn(&self, command: Command) -> io::Result<impl FnOnce() -> io::Result<ExitStatus>> {
        // Ctrl-C must not reach a compiler, which would seem to have crashed.
        let deaf = CreationFlags(CREATE_NEW_PROCESS_GROUP);
        let mut child = CommandWrap::from(command).wrap(deaf).wrap(KillOnDrop).wrap(JobObject).spawn()?;
        *self.job() = (&*child as &dyn Any).downcast_ref().map(JobObjectChild::job_handle).cloned();
        // The wrapper's own `wait` would also wait for any server that the child left running.
        Ok(move || child.inner_mut().wait())
    }

    pub fn kill(&self) {
        // The only error is that the processes are gone already.
        let _ = self.job().take().map(|job| job.terminate(1));
    }

    /// The memory of a job is not measured.
    pub fn memory(&self) -> u64 {
        0
    }

    fn job(&self) -> MutexGuard<'_, Option<JobObjectHandle>> {
        self.job.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
        let _ = self.sentinel.wait();
    }
}

/// Whether a child died of an exception, whose codes have the top bit set.
pub fn is_crash(status: ExitStatus) -> bool {
    status.code().is_none_or(i32::is_negative)
}
