//! What a generator would say of a record, in terms of values.
//!
//! A [`Problem`] holds no place in the source, so it stays good while statements move. Its
//! [`Spot`]s are looked up with [`crate::origin::origin`] when it is shown.

mod spot;

use td_eval::{DefId, RecordId};

pub use spot::{Aspect, Placed, Spot};

/// Something that is wrong with a record. `Rule` tells the kinds of problem apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem<Rule> {
    /// Its kind.
    pub rule: Rule,
    /// The generators that stop at it, as in `gen-emitter`. If there are none, the build passes.
    pub refused_by: &'static [&'static str],
    /// It is often meant, and so only worth a hint.
    pub is_minor: bool,
    /// What the user is told.
    pub message: String,
    /// The name that it is about, which tells it from the like problems of other records.
    pub name: Option<String>,
    /// What is written before that name: `$` for an operand.
    pub sigil: &'static str,
    /// Where it is, with what to say there if it is shown elsewhere.
    pub spot: (Spot, String),
    /// The other places that have a part in it, each with its label.
    pub causes: Vec<(Spot, String)>,
    /// The edits that would mend it, each on its own.
    pub mends: Vec<Mend>,
}

/// What checking some records has found.
pub struct Report<Rule> {
    /// The records that a generator reads for it.
    pub checked: Vec<RecordId>,
    /// What is wrong in them.
    pub problems: Vec<(RecordId, Problem<Rule>)>,
}

impl<Rule> Default for Report<Rule> {
    fn default() -> Report<Rule> {
        Report {
            checked: Vec::new(),
            problems: Vec::new(),
        }
    }
}

impl<Rule: Clone> Report<Rule> {
    /// Notes that a record has been checked, and what is wrong in it.
    pub fn add(&mut self, record: RecordId, problems: &[Problem<Rule>]) {
        self.checked.push(record);
        self.problems
            .extend(problems.iter().map(|problem| (record, problem.clone())));
    }
}

/// An edit that would mend a problem.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mend {
    /// Its entry in the editor's menu.
    pub title: String,
    /// What it changes.
    pub spot: Spot,
    /// How.
    pub change: TextChange,
}

/// What a [`Mend`] does to the text at its spot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TextChange {
    /// Puts the second text in the place of the first, if that is what is written.
    Replace(String, String),
    /// Puts one text before it, and one after.
    Wrap(String, String),
    /// Adds a def to the list of this class that the statement gives its parent, and includes the def's file if need be.
    AddArgument(&'static str, String),
}

impl<Rule> Problem<Rule> {
    /// A problem with one place.
    pub fn new(
        rule: Rule,
        refused_by: &'static [&'static str],
        spot: Spot,
        message: impl Into<String>,
    ) -> Problem<Rule> {
        Problem {
            rule,
            refused_by,
            message: message.into(),
            is_minor: false,
            name: None,
            sigil: "$",
            spot: (spot, "it is written here".to_owned()),
            causes: Vec::new(),
            mends: Vec::new(),
        }
    }

    /// Says which def, class or field it is about.
    pub fn about_word(self, name: &str) -> Problem<Rule> {
        Problem {
            sigil: "",
            ..self.about(name)
        }
    }

    /// Says which operand it is about.
    pub fn about(mut self, name: &str) -> Problem<Rule> {
        self.name = Some(name.to_owned());
        self.spot.1 = "the name is written here".to_owned();
        self
    }

    /// Adds a place that has a part in it.
    pub fn because(mut self, spot: Spot, label: impl Into<String>) -> Problem<Rule> {
        self.causes.push((spot, label.into()));
        self
    }

    /// The problem as another record has it: its spots stay in this one, which is `def`.
    pub fn of(mut self, def: DefId) -> Problem<Rule> {
        let causes = self.causes.iter_mut().map(|(spot, _)| spot);
        for spot in causes
            .chain(self.mends.iter_mut().map(|mend| &mut mend.spot))
            .chain([&mut self.spot.0])
        {
            spot.def.get_or_insert(def);
        }
        self
    }

    /// Adds a fix.
    pub fn mended_by(mut self, title: String, spot: Spot, change: TextChange) -> Problem<Rule> {
        self.mends.push(Mend {
            title,
            spot,
            change,
        });
        self
    }

    /// Ends the message with the name among `known` that its name is a misspelling of, and adds
    /// that fix at `letters`. If there is none, the message ends with `otherwise`.
    pub fn suggesting<'a>(
        mut self,
        letters: Spot,
        known: impl Iterator<Item = &'a str>,
        otherwise: &str,
    ) -> Problem<Rule> {
        let name = self.name.clone().unwrap_or_default();
        let Some(meant) =
            td_eval::spelling::closest(&name, known.map(|known| (known.as_bytes(), known)))
        else {
            self.message += otherwise;
            return self;
        };
        self.meaning(letters, meant)
    }

    /// Ends the message with the name that its name is meant to be, and adds that fix at `letters`.
    pub fn meaning(mut self, letters: Spot, meant: &str) -> Problem<Rule> {
        let name = self.name.clone().unwrap_or_default();
        let shown = format!("`{}{meant}`", self.sigil);
        self.message += &format!("; did you mean {shown}?");
        self.mended_by(
            format!("Change to {shown}"),
            letters,
            TextChange::Replace(name, meant.to_owned()),
        )
    }
}
