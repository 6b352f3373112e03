//! `caller.c` and `callee.c`: two files that show a wrong call with nothing but the compilers.

use std::fmt::Write;

use super::{Calls, Readings, Ready, WrongCall, code, prototype, source};
use crate::ctype::Unit;
use crate::source::probe::program;
use crate::source::toolchain::{CommandLine, Failure, Timeout};
use crate::syntax::print;

/// The two ends of a wrong call. Linked together, they make a program that fails.
#[derive(Clone, Debug)]
pub struct Reproducer {
    /// The text of `caller.c`, which has `main`.
    pub caller: String,
    /// The text of `callee.c`.
    pub callee: String,
    /// The shell commands that build the program and run it, one a line.
    pub commands: String,
}

impl Calls {
    /// The files that show `wrong`, if they do so when they are built by their commands and run.
    pub fn reproducer(&self, readings: Readings, wrong: &WrongCall) -> Result<Option<Reproducer>, Failure> {
        let (_, ready) = self.prepare(&[readings], Timeout::Full).map_err(|batch| batch.failure)?;
        let Some(case) = ready.first() else { return Ok(None) };
        let (pairing, linker) = (wrong.pairing(), self.linker.prober.compiler());
        let bare = self.linker.target.start_code().map(|_| "-DLS_FREESTANDING");
        let caller = self.linker.compiler(&self.sides[pairing.caller], wrong.is_optimized)?.with_flags(bare);
        let callee = self.linker.compiler(&self.sides[pairing.callee], wrong.is_optimized)?;
        let commands = [
            caller.command().with(["-w", "-c", "caller.c"]),
            callee.command().with(["-w", "-c", "callee.c"]),
            linker.command().with(["caller.o", "callee.o"]).with(self.linker.flags()?.words()).with(["-o", "call"]),
            linker.runner().cloned().unwrap_or_default().with(["./call"]),
        ];
        let reproducer = Reproducer {
            caller: self.caller_file(case, pairing.caller),
            callee: callee_file(case, pairing.callee),
            commands: commands.iter().map(CommandLine::to_string).collect::<Vec<_>>().join("\n") + "\n",
        };
        let objects = [caller.compile(reproducer.caller.as_bytes())?, callee.compile(reproducer.callee.as_bytes())?];
        let (_, failure) =
            linker.link(&[&objects[0], &objects[1]], &self.linker.flags()?, |program| program.run(&[]))?;
        Ok(failure.map(|_| reproducer))
    }

    /// The side whose compiler fails on the code of `case`, if one does, and a file on which it does.
    pub fn failing_code(&self, case: &Unit) -> Option<(usize, String)> {
        let (_, ready) = self.prepare(&[[case; 2]], Timeout::Short).ok().filter(|(_, ready)| !ready.is_empty())?;
        let mut builds =
            [false, true].into_iter().flat_map(|level| (0..self.sides.len()).map(move |side| (side, level)));
        builds.find_map(|(side, is_optimized)| {
            let compiler = self.linker.compiler(&self.sides[side].limited(Timeout::Short, 1), is_optimized).ok()?;
            let text = source(&ready, side).0;
            compiler.compile(text.as_bytes()).err().filter(|failure| !failure.ends_the_run())?;
            let command = compiler.command().to_string().replace("*/", "* /");
            Some((side, format!("/* Compile this with: {command} -c */\n\n{text}")))
        })
    }

    fn caller_file(&self, case: &Ready, side: usize) -> String {
        let code = case.code(side, "");
        let mut text = opening("It exits with 1, or crashes, if a value arrives wrong.", case, side);
        // As in the probe. A direct call may leave a value in the very register where the callee wrongly looks for it.
        let _ = writeln!(text, "__typeof__({0}) *ls_callee = {0};\n", code.callee_name());
        code.caller("ls_callee", &mut text);
        // The support is whole in the file, and `-D` turns it on.
        let support = program::support(&self.linker.target.with_c_library());
        let size = case.frame.size();
        let _ = writeln!(text, "\n{support}\n{}", code::attempt(size.max(1)));
        let _ = writeln!(text, "static unsigned char ls_table[] __attribute__((aligned(8))) = {{");
        for line in case.frame.table().into_iter().flat_map(|row| row.chunks(16)) {
            let _ =
                writeln!(text, "   {}", line.iter().fold(String::new(), |list, byte| list + &format!(" {byte:#04x},")));
        }
        let _ =
            writeln!(text, "}};\n\nint main(void) {{\n    return ls_attempt(ls_caller, ls_table, {size}) != 0;\n}}");
        if let Some(start) = self.linker.target.start_code() {
            let entry = "void ls_start(void) { ls_call(LS_EXIT, main(), 0, 0); }";
            let _ = writeln!(text, "\n#ifdef LS_FREESTANDING\n{start}{entry}\n#endif");
        }
        text
    }
}

fn callee_file(case: &Ready, side: usize) -> String {
    let mut text = opening("It stores what it gets.", case, side);
    case.code(side, "").callee(&mut text);
    text
}

/// What both files start with.
fn opening(purpose: &str, case: &Ready, side: usize) -> String {
    let unit = case.readings[side];
    let reset = if unit.pragmas().next().is_some() { "#pragma pack()\n" } else { "" };
    let preamble = code::preamble(std::iter::once(prototype(unit)));
    format!("/* {purpose} The commands that build it are in messages.txt. */\n{preamble}\n{}{reset}\n", print(unit))
}
