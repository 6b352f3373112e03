//! A target: a compiler command, how to run what it makes, and its ABI for each version and set of flags.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::Deserialize;

use super::file::{Changes, Entry};
use super::{Abi, Change};

/// The kind of compiler, as its predefined macros tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// GCC.
    Gcc,
    /// Clang.
    Clang,
    /// Any other.
    Other,
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Gcc => "gcc",
            Self::Clang => "clang",
            Self::Other => "cc",
        })
    }
}

/// A compiler's version: major, minor and patch. It parses from `14`, `14.1` or `14.1.2`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Version(pub [u32; 3]);

impl FromStr for Version {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let mut numbers = [0; 3];
        for (number, part) in numbers.iter_mut().zip(text.splitn(3, '.')) {
            *number = part.parse().map_err(|_| format!("`{text}` is not a version such as 14 or 14.1"))?;
        }
        Ok(Self(numbers))
    }
}

impl TryFrom<String> for Version {
    type Error = String;
    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}

/// A target of a [`Catalog`](super::Catalog), with all that it inherits.
#[derive(Clone, Debug)]
pub struct Target {
    pub(super) name: String,
    /// Its entry and those that it extends, the most basic first.
    pub(super) layers: Vec<Arc<Entry>>,
    pub(super) built_in_command: Option<String>,
}

impl Target {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn inherited<'a>(&'a self, key: impl Fn(&'a Entry) -> &'a Option<String>) -> Option<&'a str> {
        self.layers.iter().rev().find_map(|layer| key(layer).as_deref())
    }

    /// The kind of compiler whose versions the description speaks of.
    pub fn family(&self) -> Family {
        self.layers.iter().rev().find_map(|layer| layer.family).unwrap_or(Family::Other)
    }

    /// The compiler and its arguments, as a shell would split them.
    pub fn command(&self) -> Option<&str> {
        self.inherited(|entry| &entry.cc)
    }

    /// The command that the description was written for, if it is a built-in one's and a targets file replaced it.
    pub fn described_command(&self) -> Option<&str> {
        self.built_in_command.as_deref().or(self.command())
    }

    /// Whether it has a built-in description, or one adapted from that for the same command.
    #[cfg(feature = "cli")]
    pub(crate) fn has_built_in_command(&self) -> bool {
        self.built_in_command.is_some()
    }

    /// The Rust triple whose `CC_<triple>` can name the compiler. It belongs to the entry that gives the command.
    pub fn triple(&self) -> Option<&str> {
        self.layers.iter().rev().find(|layer| layer.cc.is_some() || layer.triple.is_some())?.triple.as_deref()
    }

    /// The command that runs its programs: empty if they run natively, and none if they cannot be run.
    pub fn runner(&self) -> Option<&str> {
        self.inherited(|entry| &entry.run).filter(|&runner| runner != "none")
    }

    /// The arguments that linking needs.
    pub fn link_flags(&self) -> &str {
        self.inherited(|entry| &entry.link).unwrap_or_default()
    }

    /// C text that starts a program and writes its output without a C library, if the target needs none.
    pub fn start_code(&self) -> Option<&str> {
        self.inherited(|entry| &entry.start).filter(|code| !code.is_empty())
    }

    /// The Debian packages that have its compiler.
    pub fn package(&self) -> Option<&str> {
        self.inherited(|entry| &entry.package).filter(|packages| !packages.is_empty())
    }

    /// The Debian packages that linking and running need.
    pub fn run_package(&self) -> Option<&str> {
        self.inherited(|entry| &entry.run_package)
    }

    /// Its ABI under the newest compiler described, with the flags in its own command.
    pub fn abi(&self) -> Abi {
        let flags: Vec<_> = self.command().unwrap_or_default().split_whitespace().collect();
        self.abi_for(None, &flags)
    }

    /// Its ABI under this version of the compiler, or the newest described, given these arguments.
    pub fn abi_for(&self, version: Option<Version>, arguments: &[impl AsRef<str>]) -> Abi {
        let mut abi = Abi::default();
        for layer in &self.layers {
            let older = layer.before.iter().rev().filter(|(limit, _)| version.is_some_and(|version| version < **limit));
            let tables = std::iter::once(&layer.rules).chain(older.map(|(_, changes)| changes));
            tables.flat_map(|changes| &changes.0).for_each(|change| change.apply(&mut abi));
        }
        abi.with(arguments.iter().filter_map(|argument| self.flag(argument.as_ref())).flatten())
    }

    /// The versions at which the description changes, oldest first.
    pub fn version_limits(&self) -> Vec<Version> {
        let mut limits: Vec<_> = self.layers.iter().flat_map(|layer| layer.before.keys().copied()).collect();
        limits.sort();
        limits.dedup();
        limits
    }

    /// What a compiler flag changes, if the description follows it. A key that ends in `*` matches any ending.
    pub fn flag(&self, flag: &str) -> Option<&[Change]> {
        let matches = |key: &str| key.strip_suffix('*').map_or(key == flag, |start| flag.starts_with(start));
        let longest_match = |(key, _): &(&String, &Changes)| key.trim_end_matches('*').len();
        let tables = self.layers.iter().flat_map(|layer| &layer.flags);
        tables.filter(|(key, _)| matches(key)).max_by_key(longest_match).map(|(_, changes)| changes.0.as_slice())
    }

    /// Predefined macros, each with the flag that a compiler which has it behaves as if it had. The last counts most.
    pub fn implied_flags(&self) -> impl Iterator<Item = (&str, &str)> {
        self.layers.iter().flat_map(|layer| &layer.implied).map(|(name, flag)| (name.as_str(), flag.as_str()))
    }

    /// The flags that the description follows.
    pub fn flags(&self) -> Vec<&str> {
        let mut flags: Vec<_> = self.layers.iter().flat_map(|layer| layer.flags.keys().map(String::as_str)).collect();
        flags.sort_unstable();
        flags.dedup();
        flags
    }
}
