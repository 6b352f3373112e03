//! A user's header, read for one target.
//!
//! ```
//! use layoutsmith::abi::Catalog;
//! use layoutsmith::header::Header;
//!
//! let abi = Catalog::built_in().target("i686-gcc")?.abi();
//! let header = Header::parse("sample.h", b"struct sample { char tag; double value; };", &abi)?;
//! let sample = header.find("struct sample").expect("it is defined");
//! assert_eq!(header.layouts().predict(&header.unit, sample)?.size.bytes(), 12);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod alike;
mod error;
mod measurer;
#[cfg(feature = "harness")]
mod preprocess;
mod select;
mod source;

pub use error::ReadError;
#[cfg(feature = "harness")]
pub use preprocess::LoadError;
pub use source::Source;

use rustc_hash::FxHashSet;

use crate::abi::Abi;
use crate::ctype::{Location, Subject, Type, Unit};
use crate::model::{LayoutError, Layouts};
use crate::syntax::{self, Conventions, Initialiser, Stage, SyntaxError};
use measurer::ModelMeasurer;

/// The declarations of one translation unit, as one target sees them.
#[derive(Clone, Debug)]
pub struct Header {
    /// Its declarations. Constant expressions in them have the values that `abi` gives.
    pub unit: Unit,
    /// The ABI that it was read for.
    pub abi: Abi,
    /// Each `_Static_assert` that is false, or that cannot be evaluated.
    pub failed_assertions: Vec<ReadError>,
    /// The flags that the compiler needed for it, beyond its own.
    pub compiler_flags: Vec<&'static str>,
    /// For each of the unit's files, whether it is the main file, or a name that `#line` gave that.
    own_files: Vec<bool>,
    /// The types whose sizes or alignments its constant expressions used, unless they used a member's alignment.
    measured: Option<FxHashSet<Type>>,
    /// Whether they used an enum constant whose type depends on `enum_constants_widen`.
    widening_matters: bool,
}

impl Header {
    /// Reads a text with no compiler. It must be preprocessed (named `*.i`, or starting with a line marker), or else
    /// use no macro outside `#pragma pack` and no directive but `#pragma` and `#define`.
    pub fn parse(name: &str, text: &[u8], abi: &Abi) -> Result<Self, ReadError> {
        let text = source::checked(name, text)?;
        Self::from_text(name, text, source::stage(name, text), abi, |error, unit| ReadError::in_text(error, unit, text))
    }

    fn from_text(
        name: &str,
        text: &[u8],
        stage: Stage,
        abi: &Abi,
        mut explain: impl FnMut(SyntaxError, &Unit) -> ReadError,
    ) -> Result<Self, ReadError> {
        let mut measurer = ModelMeasurer::new(abi);
        let parsed = syntax::parse(name, text, stage, &Conventions::of(abi), &mut measurer);
        let mut explain = |error| explain(error, &parsed.unit);
        if let Some(error) = parsed.error {
            return Err(explain(*error));
        }
        Ok(Self {
            failed_assertions: parsed.failed_assertions.into_iter().map(explain).collect(),
            unit: parsed.unit,
            abi: abi.clone(),
            compiler_flags: Vec::new(),
            own_files: parsed.own_files,
            measured: measurer.measured,
            widening_matters: parsed.widening_matters,
        })
    }

    /// The name of its main file.
    pub fn name(&self) -> &str {
        &self.unit.files[0]
    }

    /// Lays out all its types.
    pub fn layouts(&self) -> Layouts<'_> {
        Layouts::of(&self.unit, &self.abi)
    }

    /// A location as `file:line`.
    pub fn place(&self, location: Location) -> String {
        format!("{}:{}", self.unit.files[location.file as usize], location.line)
    }

    /// Says where and why a record has no layout.
    pub fn unmodelled(&self, subject: Subject, error: &LayoutError) -> String {
        let place = self.place(error.location().unwrap_or(self.unit[subject.record].location));
        format!("{place}: `{}` cannot be laid out: {error}", subject.name(&self.unit))
    }

    /// Reads an initialiser, which may use the header's types and enum constants.
    pub(crate) fn initialiser(&self, text: &str) -> Result<Initialiser, ReadError> {
        let (text, mut measurer) = (text.as_bytes(), ModelMeasurer::new(&self.abi));
        syntax::parse_initialiser(text, &self.unit, &Conventions::of(&self.abi), &mut measurer)
            .map_err(|error| ReadError::in_file(*error, "<initialiser>", text))
    }
}
