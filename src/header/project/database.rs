//! Reads a compilation database, in the format that Clang defines.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::command::{Invocation, Language};
use super::shown;
use crate::compare::Numbering;
use crate::header::SourceFile;
use crate::input;
use crate::source::toolchain::CommandLine;

/// The most MiB of a database.
const SIZE_LIMIT: u64 = 512;

const HOW_TO_MAKE: &str = "CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and Meson and Zephyr always do; \
    for Make, run `bear -- make` after `make clean`";

/// Why a database is of no use.
#[derive(Debug, thiserror::Error)]
pub enum DatabaseError {
    #[error("cannot read {0}: {1}\n  help: {HOW_TO_MAKE}")]
    Unreadable(String, std::io::Error),
    #[error("{0} is no compilation database: {1}\n  help: {HOW_TO_MAKE}")]
    Damaged(String, serde_json::Error),
    #[error("{database}: the entry for {file}: {problem}")]
    Entry { database: String, file: String, problem: String },
    #[error("{0} compiles no C file{1}\n  help: {HOW_TO_MAKE}")]
    Empty(String, String),
}

#[derive(Deserialize)]
#[serde(expecting = "an entry with `directory`, `file`, and `command` or `arguments`")]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    command: Option<String>,
    arguments: Option<Vec<String>>,
}

/// The C files of a build, and how each is compiled.
#[derive(Debug)]
pub struct Build {
    /// The distinct compilers, each with the flags that are not for its preprocessor.
    pub(super) compilers: Vec<CommandLine>,
    /// The distinct commands.
    pub(super) commands: Vec<Command>,
    /// Sorted by file, since the order of a database depends on which compiler finished first.
    pub(super) units: Vec<Unit>,
    /// What was left out of it.
    pub notes: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Command {
    /// An index into [`Build::compilers`].
    pub compiler: usize,
    pub preprocessor_flags: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Unit {
    pub file: SourceFile,
    /// An index into [`Build::commands`].
    pub command: usize,
}

impl Build {
    /// Reads the database at `path`, or the one in that folder. `compiler` replaces the program of every command.
    pub fn read(path: &Path, compiler: Option<&CommandLine>) -> Result<Self, DatabaseError> {
        let is_folder = path.is_dir() || !path.exists() && path.extension().is_none();
        let path = if is_folder { path.join("compile_commands.json") } else { path.to_owned() };
        let name = path.display().to_string();
        let unreadable = |error| DatabaseError::Unreadable(name.clone(), error);
        let text = input::decode(input::read_file(&path, SIZE_LIMIT).map_err(unreadable)?);
        let folder = path::absolute(path.with_file_name(".")).map_err(unreadable)?;
        Self::parse(name, text, &folder, compiler)
    }

    /// Reads the `text` of the database that is called `name`, and is in `folder`.
    pub fn parse(
        name: String,
        text: Vec<u8>,
        folder: &Path,
        compiler: Option<&CommandLine>,
    ) -> Result<Self, DatabaseError> {
        let mut entries: Vec<Entry> =
            serde_json::from_slice(&text).map_err(|error| DatabaseError::Damaged(name.clone(), error))?;
        drop(text);
        entries.sort_by_cached_key(|entry| entry.directory.join(&entry.file));

        let (mut compilers, mut commands) = (Numbering::default(), Numbering::default());
        let (mut units, mut seen, hints) = (Vec::new(), HashSet::new(), Arc::default());
        let (mut skipped, mut refused) = (BTreeMap::<Language, usize>::new(), BTreeSet::new());
        for Entry { directory, file, command, arguments } in entries {
            let at_fault =
                |problem| DatabaseError::Entry { database: name.clone(), file: file.display().to_string(), problem };
            let words = match (arguments, command) {
                (Some(words), _) => words,
                (_, Some(text)) => CommandLine::parse(&text).map_err(|it| at_fault(it.to_string()))?.words().to_vec(),
                _ => return Err(at_fault("it has neither `command` nor `arguments`".to_owned())),
            };
            let directory = folder.join(directory);
            let source = directory.join(&file);
            let invocation = Invocation::new(words, &directory, &source).map_err(at_fault)?;
            if invocation.language != Language::C {
                *skipped.entry(invocation.language).or_default() += 1;
                continue;
            }
            let (compiler, preprocessor_flags) =
                invocation.command(compiler, &mut refused).map_err(at_fault)?.without_preprocessor_flags();
            let compiler = compilers.number(compiler.words().to_vec());
            let command = commands.number(Command { compiler, preprocessor_flags });
            if seen.insert((source.clone(), command)) {
                units.push(Unit { file: SourceFile::of_unit(shown(&source), source, Arc::clone(&hints)), command });
            }
        }

        let skipped =
            Vec::from_iter(skipped.iter().map(|(language, count)| format!("{count} in {language}"))).join(", ");
        if units.is_empty() {
            return Err(DatabaseError::Empty(
                name,
                if skipped.is_empty() { skipped } else { format!(", only {skipped}") },
            ));
        }
        let skipped = (!skipped.is_empty()).then(|| format!("{name}: files that are not C were skipped: {skipped}"));
        let refused = refused.iter().map(|flag| {
            format!("{name}: `{flag}` was left out, since it loads other code\n  help: if it changes layouts, give it with --cflags")
        });
        Ok(Self {
            compilers: compilers.into_values().into_iter().map(CommandLine::from_iter).collect(),
            commands: commands.into_values(),
            units,
            notes: skipped.into_iter().chain(refused).collect(),
        })
    }

    /// The commonest command among the units that have the commonest compiler.
    pub(super) fn usual_command(&self) -> &Command {
        let (mut of_compiler, mut of_command) = (vec![0; self.compilers.len()], vec![0; self.commands.len()]);
        for unit in &self.units {
            of_command[unit.command] += 1;
            of_compiler[self.commands[unit.command].compiler] += 1;
        }
        let counted = self.commands.iter().zip(of_command).rev();
        counted.max_by_key(|&(command, count)| (of_compiler[command.compiler], count)).expect("it has a unit").0
    }

    /// The compiler that most units have, and the flags for its preprocessor that most of those have.
    pub fn usual(&self) -> (&CommandLine, &[String]) {
        let command = self.usual_command();
        (&self.compilers[command.compiler], &command.preprocessor_flags)
    }
}
