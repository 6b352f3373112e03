//! The flags of a compiler command, each with its argument.

use std::path::Path;

use super::CommandLine;
use crate::abi::flag_matches;

/// The flags whose argument may be the next word. So is that of each `-X…`.
const WITH_ARGUMENT: &str = "-D -U -I -L -B -x -o -MF -MT -MQ -MJ -include --include -imacros --imacros -include-pch \
    -isystem -iquote -idirafter -isysroot --sysroot -target -arch -mllvm --param -aux-info --serialize-diagnostics \
    -wrapper -specs --specs -dumpdir -dumpbase -dumpbase-ext -load -plugin -add-plugin -index-store-path -dependency-file \
    -gen-cdb-fragment-path -header-include-file -serialize-diagnostic-file -ivfsoverlay -G -F -z -T -u -e \
    -framework -iframework -iprefix -iwithprefix -iwithprefixbefore -imultilib --config \
    /D /U /I /FI /external:I /imsvc";

/// The flags that make a compiler write more files, or make `-E` print something else.
const OF_A_BUILD: &str = "-M -MM -MD -MMD -MP -MG -MF* -MT* -MQ* -MJ* -Wp,-MD,* -Wp,-MMD,* --write-dependencies \
    --write-user-dependencies -save-temps* --save-temps* -aux-info* --serialize-diagnostics -ftime-trace* -P \
    -o* -S -emit-llvm -fsyntax-only \
    /P /EP /Zi /ZI /showIncludes";

const FORCED_INCLUDES: &str = "-include* --include --include=* -imacros* --imacros* /FI*";

/// The flags that define macros or lead to the user's headers, apart from `cl`'s own spellings.
const OF_THE_PREPROCESSOR: &str =
    "-D* -U* -I* -iquote* -isystem* -idirafter* -include* --include* -imacros* --imacros*";

/// Caches that start a server, which would outlive the scratch folder that it gets as its `TMPDIR`.
const CACHES: [&str; 2] = ["sccache", "cachepot"];

/// Whether `word` is one of a list of flags, in which a final `*` is any text.
pub(crate) fn is_among(list: &str, word: &str) -> bool {
    // A build has millions of words, so only the flags that share its first letter are tried.
    let Some(&letter) = word.as_bytes().get(1) else { return false };
    let starts =
        memchr::memchr_iter(letter, list.as_bytes()).filter(|&at| at == 1 || at > 1 && list.as_bytes()[at - 2] == b' ');
    starts.filter_map(|at| list[at - 1..].split(' ').next()).any(|pattern| flag_matches(pattern, word))
}

impl CommandLine {
    /// Its words, with each flag and its argument together.
    pub fn flags(&self) -> impl Iterator<Item = &[String]> {
        let mut rest = self.words();
        std::iter::from_fn(move || {
            let first = rest.first()?;
            // To `cl`, `-MT` chooses a library, and names no file.
            let is_library =
                first == "-MT" && rest.get(1).is_some_and(|next| next.starts_with('-') || !next.contains('.'));
            let has_argument =
                is_among(WITH_ARGUMENT, first) && !is_library || first.starts_with("-X") && first.len() > 2;
            rest.split_off(..rest.len().min(1 + usize::from(has_argument)))
        })
    }

    /// The flags that reach the compiler proper, without their arguments.
    pub fn compiler_flags(&self) -> impl Iterator<Item = &str> {
        self.flags().map(|flag| match flag {
            [passer, passed] if passer == "-Xclang" || passer == "-Xpreprocessor" => passed.as_str(),
            _ => flag[0].as_str(),
        })
    }

    /// This command without what only a build needs, and what would outlast a run.
    #[must_use]
    pub fn without_side_effects(&self) -> Self {
        let is_cache = Path::new(self.program()).file_stem().is_some_and(|name| CACHES.iter().any(|it| name == *it));
        let skipped = usize::from(is_cache && self.words().get(1).is_some_and(|word| !word.starts_with('-')));
        self.flags().skip(skipped).filter(|flag| !is_among(OF_A_BUILD, &flag[0])).flatten().collect()
    }

    /// This command without the flags that only its preprocessor needs, and those flags.
    pub fn without_preprocessor_flags(&self) -> (Self, Vec<String>) {
        let (taken, rest): (Vec<_>, Vec<_>) = self.flags().partition(|flag| is_among(OF_THE_PREPROCESSOR, &flag[0]));
        (rest.into_iter().flatten().collect(), taken.concat())
    }

    /// This command without the files that it includes before any input.
    pub(super) fn without_forced_includes(&self) -> Self {
        self.flags().filter(|flag| !is_among(FORCED_INCLUDES, &flag[0])).flatten().collect()
    }

    /// Whether it has a `-D` for this macro.
    pub(super) fn defines(&self, name: &str) -> bool {
        let mut definitions = self.flags().map(<[String]>::concat).filter(|flag| is_among("/D*", flag));
        definitions.any(|flag| flag[2..].split(['=', '#']).next() == Some(name))
    }
}
