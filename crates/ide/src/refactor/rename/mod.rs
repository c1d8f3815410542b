//! Rename. Every root says which places must be spelled alike; all that are tied to the cursor
//! change together, and each root that they touch is then evaluated and compared.

mod cursor;
mod declared;
mod operands;
mod records;
mod sameness;
mod spelling;
mod verdict;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::hir::StmtKind;
use td_eval::{File, Interrupted, Location, Root, Severity, Site, Text, Unit, UnitId};
use td_syntax::{SyntaxKind, TextSize};

pub use cursor::{Renamable, prepare};

use super::edit::Edit;
use super::proof::{Refused, in_touched_roots};
use crate::doc::place_label;
use crate::{Analysis, Progress, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Class,
    Multiclass,
    Type,
    Global,
    Param,
    Local,
    /// A field or a `$name`. An instruction's encoding ties the two by their names.
    Member,
    /// A piece of the name of a def or defm.
    Record,
}

struct Rename<'a> {
    kind: Kind,
    old: &'a str,
    new: &'a str,
    seed: Location,
}

/// What the roots have found. Every place in `groups` spells the old name.
#[derive(Default)]
struct Survey {
    /// Places that can only change together.
    groups: Vec<Vec<Location>>,
    /// A place, and a use of it that cannot be followed.
    lost: Vec<(Location, Location)>,
    /// Strings that reach a look-up from afar, and so may be used for something else as well.
    passed: Vec<Location>,
    /// The whole names that change.
    words: FxHashSet<String>,
    /// For each token that is such a name, whether some root has understood it.
    understood: FxHashMap<Location, bool>,
}

pub fn rename(
    workspace: &mut Workspace,
    file: File,
    offset: TextSize,
    new: &str,
    progress: Progress,
) -> Result<Edit, Refused> {
    let Renamable { name, kind, seed, .. } = prepare(&mut workspace.analysis(file), file, offset)?;
    let new: &str = new.trim();
    let rename: Rename =
        Rename { kind, old: &name, new: new.strip_prefix('$').filter(|_| kind == Kind::Member).unwrap_or(new), seed };
    if rename.new == rename.old {
        return Ok(Edit::default());
    }
    rename.is_well_formed()?;
    let survey: Survey = rename.survey_all(workspace, file, progress)?;
    let places: Vec<Location> = survey.tied_to(seed);
    survey.misses_nothing(workspace.db(), &rename, &places)?;
    let (edit, passed): (Edit, Edit) = (rename.edit(&places), rename.edit(&survey.passed));
    in_touched_roots(workspace, file, &edit, progress, |a| verdict::judge(a, &rename, &edit, &passed))?;
    Ok(edit)
}

impl Rename<'_> {
    fn is_well_formed(&self) -> Result<(), Refused> {
        let is_word: bool = !self.new.is_empty() && self.new.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        // A keyword can follow a `$`, and a number can end a pasted name. Evaluation judges those.
        if td_syntax::is_identifier(self.new) || (is_word && matches!(self.kind, Kind::Member | Kind::Record)) {
            return Ok(());
        }
        Err(Refused::Because(format!("`{}` is not a name: use letters, digits and `_`, and no keyword", self.new)))
    }

    fn edit(&self, places: &[Location]) -> Edit {
        let mut edit: Edit = Edit::default();
        places.iter().for_each(|&place| edit.replace(place, self.new));
        edit
    }

    /// An argument or a variable is seen only in its own statement, but for a `defvar` in an outer `let`.
    fn can_reach(&self, a: &Analysis, place: Location) -> bool {
        let holds = |home: &Unit| -> bool {
            home.range().contains_range(place.range) || matches!(home.statement.stmt.kind, StmtKind::Defvar(_))
        };
        !matches!(self.kind, Kind::Param | Kind::Local)
            || (place.file == self.seed.file
                && a.session.unit_at(place.file, self.seed.range.start()).is_some_and(holds))
    }

    /// Each file that is to change may bring in more roots, and those more files.
    fn survey_all(&self, workspace: &mut Workspace, file: File, progress: Progress) -> Result<Survey, Refused> {
        let mut all: Survey = self.survey(&mut workspace.analysis(file), &[self.seed])?;
        let mut done = FxHashSet::from_iter([workspace.choice(file).root]);
        let mut homes: FxHashSet<File> = FxHashSet::default();
        loop {
            let places: Vec<Location> = all.tied_to(self.seed);
            let new_homes: Vec<File> =
                places.iter().map(|place| place.file).filter(|&home| homes.insert(home)).collect();
            let mut choices = workspace.other_roots_with(file, &new_homes, Some(self.old))?.complete()?;
            // Another root may switch on what these switch off.
            let unexplained: FxHashSet<File> = all.strangers(self, &places).map(|place| place.file).collect();
            choices.extend(workspace.roots_of(&Vec::from_iter(unexplained))?.complete()?);
            let roots: Vec<Root> =
                choices.into_iter().map(|choice| choice.root).filter(|root| done.insert(root.clone())).collect();
            if roots.is_empty() {
                return Ok(all);
            }
            let survey = |a: &mut Analysis| -> Result<Result<Survey, Refused>, Interrupted> {
                match self.survey(a, &places) {
                    Err(Refused::Interrupted) => Err(Interrupted),
                    other => Ok(other),
                }
            };
            workspace
                .in_roots(&roots, progress, survey)?
                .into_iter()
                .try_for_each(|more| more.map(|more| all.add(more)))?;
        }
    }

    fn survey(&self, a: &mut Analysis, seeds: &[Location]) -> Result<Survey, Refused> {
        a.session.run(a.db)?;
        let mut found: Survey = Survey::default();
        if self.kind == Kind::Record {
            records::survey(a, self, seeds, &mut found)?;
        } else {
            declared::is_free(a, self)?;
            declared::uses(a.session, self.old, &mut found);
            declared::mentions(a, self, &mut found);
            found.words.insert(self.old.to_owned());
        }
        if self.kind == Kind::Member {
            declared::merged_fields(a.session, self.old, &mut found);
            operands::survey(a.session, self.old, &mut found)?;
        }
        found.note_tokens(a, self);
        Ok(found)
    }
}

impl Survey {
    fn add(&mut self, other: Survey) {
        self.groups.extend(other.groups);
        self.lost.extend(other.lost);
        self.passed.extend(other.passed);
        other.understood.into_iter().for_each(|(place, is)| *self.understood.entry(place).or_default() |= is);
    }

    fn tied_to(&self, seed: Location) -> Vec<Location> {
        let mut groups_of: FxHashMap<Location, Vec<usize>> = FxHashMap::default();
        for (index, group) in self.groups.iter().enumerate() {
            group.iter().for_each(|&place| groups_of.entry(place).or_default().push(index));
        }
        let (mut places, mut taken): (Vec<Location>, Vec<bool>) = (vec![seed], vec![false; self.groups.len()]);
        let mut next: usize = 0;
        while let Some(place) = places.get(next) {
            for index in groups_of.remove(place).unwrap_or_default() {
                places.extend(if std::mem::replace(&mut taken[index], true) { &[][..] } else { &self.groups[index] });
            }
            next += 1;
        }
        let mut seen: FxHashSet<Location> = FxHashSet::default();
        places.into_iter().filter(|&place| seen.insert(place)).collect()
    }

    /// A token is not understood if an `#ifdef` hides it, or an error in its statement left it without a meaning.
    fn note_tokens(&mut self, a: &Analysis, rename: &Rename) {
        let errors = a.session.diagnostics().to_vec().into_iter().filter(|found| found.severity == Severity::Error);
        let unit_at =
            |place: Location| -> Option<UnitId> { Some(a.session.unit_at(place.file, place.range.start())?.id) };
        let broken: FxHashSet<UnitId> = errors.filter_map(|error| unit_at(error.location)).collect();
        let has_meaning = |site: Site| -> bool {
            !broken.contains(&site.unit) || a.session.facts(site.unit).name_at(site.span.start).is_some()
        };
        let files: FxHashSet<File> = a.session.walk().inclusions.iter().map(|own| own.variant.file).collect();
        for (file, text) in files.into_iter().map(|file| -> (File, Arc<Text>) { (file, a.db.text(file)) }) {
            let tokens = text.as_str().contains(rename.old).then(|| td_syntax::tokens(text.as_str()));
            for token in tokens.into_iter().flatten().filter(|token| token.kind == SyntaxKind::Ident) {
                let place: Location = Location { file, range: token.range };
                if self.words.contains(&text.as_str()[token.range]) && rename.can_reach(a, place) {
                    self.understood.insert(place, spelling::token_of(a.session, place).is_some_and(has_meaning));
                }
            }
        }
    }

    /// The tokens that may be uses, though no root can tell.
    fn strangers<'a>(&'a self, rename: &Rename, places: &[Location]) -> impl Iterator<Item = Location> + 'a {
        let known: FxHashSet<Location> = self.groups.iter().flatten().copied().collect();
        let is_operand: bool =
            rename.kind == Kind::Member && places.iter().all(|place| !self.understood.contains_key(place));
        let unknown = self.understood.iter().filter(move |&(place, &is)| !is && !is_operand && !known.contains(place));
        unknown.map(|(&place, _)| place)
    }

    fn misses_nothing(&self, db: &td_eval::Database, rename: &Rename, places: &[Location]) -> Result<(), Refused> {
        let refuse = |place: Location, why: &str| -> Result<(), Refused> {
            Err(Refused::Because(format!(
                "the use of `{}` at {} cannot be followed: {why}",
                rename.old,
                place_label(db, place)
            )))
        };
        if let Some(place) =
            self.strangers(rename, places).min_by_key(|place| (db.path(place.file), place.range.start()))
        {
            return refuse(place, "an `#ifdef` switches it off in every root, or its statement has an error");
        }
        match self.lost.iter().find(|(place, _)| places.contains(place)) {
            Some(&(_, place)) => refuse(place, "it is in text that only a back end reads"),
            None => Ok(()),
        }
    }
}
