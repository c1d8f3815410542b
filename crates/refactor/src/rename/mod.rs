//! Rename. It edits every place that the search for uses finds, and each root that those touch is
//! then evaluated and compared. What that shows to change in C++ is searched for there.

mod cpp;
mod operands;
mod verdict;

use std::collections::BTreeMap;

use td_checks::{Askers, GENERATORS};
use td_eval::facts::Target;
use td_eval::{File, Location};
use td_llvm::sched::Stuck;
use td_sema::usages::{Doubt, Generators, NoSymbol, Search, SpelledSymbol, Symbol, SymbolKind};
use td_sema::{Analysis, Code, Edit, OrderedSet, Progress, place_label};
use td_syntax::{TextRange, TextSize};

use crate::Refused;
use crate::proof::{Edited, in_touched_roots};

/// A symbol and its new name.
struct Rename<'r> {
    symbol: &'r Symbol,
    new: &'r str,
}

/// A proved rename.
#[derive(Debug, Default)]
pub struct Renamed {
    /// The edit of the `.td` files, and of the certain uses in C++.
    pub edit: Edit,
    /// The edit of the C++ that may be a use, for the user to decide on.
    pub possible: Edit,
    /// The C++ that may be a use, and that no replacement would mend.
    pub unfollowed: Vec<Location>,
    /// What could not be checked, or changes beyond the sources.
    pub note: Option<&'static str>,
}

/// What a rename at the cursor would be about, or why there is nothing to rename.
pub fn prepare(
    analysis: &mut Analysis,
    file: File,
    offset: TextSize,
) -> Result<SpelledSymbol, Refused> {
    let nothing = "there is no class, multiclass, def, field, variable or operand here";
    let reason = match Symbol::spelled_at(analysis, file, offset) {
        Ok(found) if td_project::is_installed(analysis.db, found.symbol.seed.file) => &format!(
            "it is defined in {}, which belongs to an installed LLVM",
            analysis.db.path(found.symbol.seed.file).display()
        ),
        // The build may define a macro too.
        Ok(found) if found.symbol.kind == SymbolKind::Macro => nothing,
        Ok(found) => {
            let found = without_index(analysis, found);
            return none_is_asked_for(analysis, &found.symbol, &[found.symbol.seed])
                .map(|()| found);
        }
        Err(NoSymbol::Nothing) => nothing,
        Err(NoSymbol::BuiltIn) => "`NAME` is built in; rename the def or defm that it stands for",
        Err(NoSymbol::Computed) => {
            "this part of the name is computed; rename a part that a def or defm spells"
        }
        Err(NoSymbol::PartOfCast) => {
            "this is not a whole piece of the name of any def or defm; rename at the def that it finds"
        }
    };
    Err(Refused(reason.to_owned()))
}

/// In a dialect, the `pair` of `$pair__1`.
fn without_index(analysis: &Analysis, mut found: SpelledSymbol) -> SpelledSymbol {
    if found.symbol.kind == SymbolKind::Member && td_mlir::has_dialects(&analysis.snapshot) {
        let stem = td_mlir::Mlir.operand_stem(&found.symbol.name).to_owned();
        let shortened = |range: TextRange| TextRange::at(range.start(), TextSize::of(&stem));
        found.range = shortened(found.range);
        found.symbol.seed.range = shortened(found.symbol.seed.range);
        found.symbol.name = stem;
    }
    found
}

/// Refuses a symbol if a generator asks for what one of its `places` declares.
fn none_is_asked_for(
    analysis: &Analysis,
    symbol: &Symbol,
    places: &[Location],
) -> Result<(), Refused> {
    let mut targets = OrderedSet::default();
    for token in places
        .iter()
        .filter_map(|place| Code::token_at(&analysis.snapshot, place.file, place.range.start()))
    {
        match symbol.kind {
            SymbolKind::Piece => targets.extend(
                token
                    .statement()
                    .records()
                    .into_iter()
                    .map(|record| Target::Def(record.def_id())),
            ),
            _ => targets.extend(token.target()),
        }
    }
    let askers = Askers::new(analysis);
    targets
        .into_iter()
        .find_map(|target| askers.reason(target))
        .map_or(Ok(()), |reason| Err(Refused(reason)))
}

/// The proved edit that gives the symbol at the cursor a new name.
pub fn rename(
    analysis: &mut Analysis,
    file: File,
    offset: TextSize,
    new: &str,
    progress: Progress,
) -> Result<Renamed, Refused> {
    let symbol = &prepare(analysis, file, offset)?.symbol;
    let mut new = new.trim();
    if symbol.kind == SymbolKind::Member {
        new = new.strip_prefix('$').unwrap_or(new);
    }
    if new == symbol.name {
        return Ok(Renamed::default());
    }
    let rename = Rename { symbol, new };
    rename.is_well_formed()?;
    verdict::is_free(analysis, &rename)?;
    let usages = Search {
        symbol,
        generators: GENERATORS,
        near: None,
    }
    .everywhere(analysis, progress);
    if let Some(cut_short) = usages.cut_short {
        return Err(cut_short.into());
    }
    rename.has_no_doubt(analysis, usages.doubts(symbol))?;
    let places = usages.places(symbol);
    if symbol.kind == SymbolKind::Member {
        none_is_asked_for(analysis, symbol, &places)?;
    }
    let mut records = BTreeMap::new();
    for (old, &part) in &usages.records {
        let mut name = old.clone();
        name.replace_range(std::ops::Range::<usize>::from(part), new);
        records.insert(old.clone(), name);
    }
    rename.makes_no_keyword(analysis, &places, &records)?;
    verdict::records_are_free(analysis, &records)?;
    let names = Edit::replacing(places, new);
    let with_regexes = rename.with_regexes(analysis, &names, &records)?;
    let passed = Edit::replacing(usages.passed, new);
    let edits = verdict::Edits {
        names: Edited::new(&names),
        passed: Edited::new(&passed),
        with_regexes: Edited::new(&with_regexes),
    };
    let verdicts = in_touched_roots(analysis, &with_regexes, progress, |root| {
        verdict::records_are_free(root, &records)?;
        verdict::judge(root, &rename, &edits)
    })?;
    let note = verdicts.iter().find_map(|(_, verdict)| verdict.note);
    let mut renamed = Renamed {
        edit: with_regexes.clone(),
        note: note.or_else(|| rename.note(analysis)),
        ..Renamed::default()
    };
    cpp::follow(
        analysis,
        &rename,
        verdicts
            .into_iter()
            .flat_map(|(_, verdict)| verdict.respelled)
            .collect(),
        &mut renamed,
    )?;
    // A string of C++ is still a value, which a `!cast` or a test could read.
    let in_tables = renamed
        .edit
        .only(|file| !td_project::is_cpp(analysis.db.path(file)));
    if in_tables != with_regexes {
        let edited = Edited::new(&in_tables);
        in_touched_roots(analysis, &in_tables, progress, |root| {
            edited.trial(root)?.adds_no_error(root, &in_tables, None)
        })?;
    }
    Ok(renamed)
}

fn is_keyword(word: &str) -> bool {
    td_syntax::KEYWORDS
        .iter()
        .any(|&(keyword, _)| keyword == word)
}

impl Rename<'_> {
    fn is_well_formed(&self) -> Result<(), Refused> {
        let is_word = !self.new.is_empty() && self.new.chars().all(td_syntax::text::is_word);
        // A keyword can follow a `$`, and a number can end a pasted name. Evaluation judges those.
        if td_syntax::is_identifier(self.new)
            || (is_word && matches!(self.symbol.kind, SymbolKind::Member | SymbolKind::Piece))
        {
            return Ok(());
        }
        let why = if is_keyword(self.new) {
            "a keyword of TableGen"
        } else {
            "not a name: use letters, digits and `_`"
        };
        Err(Refused(format!("`{}` is {why}", self.new)))
    }

    /// Refuses a keyword wherever it would stand as a word of its own.
    fn makes_no_keyword(
        &self,
        analysis: &Analysis,
        places: &[Location],
        records: &BTreeMap<String, String>,
    ) -> Result<(), Refused> {
        let is_word = |place: &Location| {
            Code::token_at(&analysis.snapshot, place.file, place.range.start())
                .is_some_and(|token| token.range() == place.range)
        };
        let own = places.iter().any(is_word).then_some(self.new);
        match own
            .into_iter()
            .chain(records.values().map(String::as_str))
            .find(|word| is_keyword(word))
        {
            Some(word) => Err(Refused(format!("`{word}` is a keyword of TableGen"))),
            None => Ok(()),
        }
    }

    /// Adds to an edit what keeps each `instregex` matching the same instructions.
    fn with_regexes(
        &self,
        analysis: &Analysis,
        edit: &Edit,
        records: &BTreeMap<String, String>,
    ) -> Result<Edit, Refused> {
        let renamed = td_llvm::sched::RenamedInstructions {
            old: &self.symbol.name,
            new: self.new,
            names: records,
        };
        let replacements =
            renamed
                .in_regexes(&analysis.snapshot)
                .map_err(|Stuck(place, reason)| {
                    let place =
                        place.map(|place| format!(" at {}", place_label(analysis.db, place)));
                    Refused(format!(
                        "in the `instregex`{}, {reason}",
                        place.unwrap_or_default()
                    ))
                })?;
        let mut edit = edit.clone();
        for (place, text) in OrderedSet::from_iter(replacements) {
            if edit
                .replacements(place.file)
                .iter()
                .all(|known| known.range != place.range)
            {
                edit.replace(place, text);
            }
        }
        Ok(edit)
    }

    /// What the user must be told, since it cannot be known.
    fn note(&self, analysis: &Analysis) -> Option<&'static str> {
        let is_field = || {
            Code::token_at(
                &analysis.snapshot,
                self.symbol.seed.file,
                self.symbol.seed.range.start(),
            )
            .and_then(Code::target)
            .is_some()
        };
        match self.symbol.kind {
            SymbolKind::Class | SymbolKind::Member
                if is_field() && Askers::new(analysis).is_unsure() =>
            {
                Some(
                    "This checkout lacks the source of its generators, so one of them may still ask for the old name.",
                )
            }
            _ => None,
        }
    }

    fn has_no_doubt(&self, analysis: &Analysis, doubts: Vec<Doubt>) -> Result<(), Refused> {
        let explained = doubts.into_iter().map(|doubt| match doubt {
            Doubt::NotUnderstood(place) => (
                place,
                "an `#ifdef` switches it off in every root, or its statement has an error",
            ),
            Doubt::InText(place) => (place, "it is in text that only a back end reads"),
        });
        let Some((place, why)) =
            explained.min_by_key(|(place, _)| (analysis.db.path(place.file), place.range.start()))
        else {
            return Ok(());
        };
        Err(Refused(format!(
            "the use of `{}` at {} cannot be followed: {why}",
            self.symbol.name,
            place_label(analysis.db, place)
        )))
    }
}
