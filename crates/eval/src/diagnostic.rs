//! What is reported about the source: a message for the user, and a kind for programs.

use rustc_hash::FxHashMap;

use crate::Location;

/// How much a diagnostic matters, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    /// The build would fail.
    Error,
    /// It builds, but is probably not what was meant.
    Warning,
    /// The output of a `dump`.
    Note,
    /// It could be written better.
    Hint,
}

/// One thing to tell the user about one place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// The name by which the user looks it up or turns it off.
    pub code: &'static str,
    /// What a program may rely on. No program reads the message.
    pub kind: DiagnosticKind,
    /// What is wrong and what to do, in the user's terms.
    pub message: String,
    /// Where it can be mended.
    pub location: Location,
    /// Other places that have a part in it, each with a label.
    pub related: Vec<(Location, String)>,
}

/// What a diagnostic is about, as far as some feature needs to know.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum DiagnosticKind {
    /// Nothing acts on it.
    #[default]
    Other,
    /// The text cannot be read as TableGen, whatever root it is in.
    Malformed,
    /// An `include` finds no file under this path.
    MissingInclude(String),
    /// A name, field or operator does not exist.
    Unknown(Unknown),
    /// Something of this name exists already.
    AlreadyDefined(String),
    /// A call lacks an argument that has no default.
    MissingArgument,
    /// A number is too large for the argument or field that it is given to.
    DoesNotFit {
        /// The number as it is written.
        number: i64,
        /// The argument or field.
        name: String,
        /// How many bits that has.
        width: u32,
    },
    /// The root's LLVM does not have this syntax yet.
    NewerSyntax,
    /// Nothing uses what is declared here.
    Unused,
    /// A def spells out what a class gives.
    RepeatsClass,
}

/// A name that does not exist where it is used.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Unknown {
    /// The name. An operator's starts with its `!`.
    pub name: String,
    /// The name that was probably meant.
    pub meant: Option<String>,
    /// The message without that guess, for whoever knows a better one.
    pub plain_message: String,
    /// Its definition, if that comes after the use.
    pub defined_later: Option<Location>,
    /// A `!cast` has worked it out, so it may not be written anywhere.
    pub is_computed: bool,
    /// The one diagnostic stands for all the uses in its file.
    pub is_repeated: bool,
}

impl Diagnostic {
    /// A diagnostic of no special kind, without related places.
    pub fn new(
        severity: Severity,
        code: &'static str,
        location: Location,
        message: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic {
            severity,
            code,
            kind: DiagnosticKind::Other,
            message: message.into(),
            location,
            related: Vec::new(),
        }
    }

    /// The same with a kind.
    pub fn of_kind(self, kind: DiagnosticKind) -> Diagnostic {
        Diagnostic { kind, ..self }
    }

    /// Whether the build would fail on it.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Whether it is what another version of the text had: of one code and file, and at one place or about the same.
    pub fn is_same_as(&self, other: &Diagnostic) -> bool {
        let is_about_the_same = match (&self.kind, &other.kind) {
            // The guess at what was meant may change.
            (DiagnosticKind::Unknown(own), DiagnosticKind::Unknown(other)) => {
                own.plain_message == other.plain_message
            }
            _ => self.message == other.message,
        };
        (self.code, self.location.file) == (other.code, other.location.file)
            && (self.location.range.start() == other.location.range.start() || is_about_the_same)
    }

    /// Those of `after` that are not among `before`, where each of those stands for one.
    pub fn new_among<'a>(
        before: impl DoubleEndedIterator<Item = &'a Diagnostic>,
        after: impl IntoIterator<Item = Diagnostic>,
    ) -> impl Iterator<Item = Diagnostic> {
        let mut known = FxHashMap::<_, Vec<_>>::default();
        for old in before.rev() {
            known
                .entry((old.location.file, old.code))
                .or_default()
                .push(old);
        }
        after.into_iter().filter(move |new| {
            let known = known.entry((new.location.file, new.code)).or_default();
            // Both lists are in one order, so the match is mostly the last.
            let Some(index) = known.iter().rposition(|old| old.is_same_as(new)) else {
                return true;
            };
            known.remove(index);
            false
        })
    }
}

impl std::fmt::Display for Severity {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
            Severity::Hint => "hint",
        })
    }
}
