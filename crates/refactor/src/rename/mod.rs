//! Rename. It edits every place that the search for uses finds, and each root that those touch is
//! then evaluated and compared.

mod operands;
mod verdict;

use td_checks::GENERATORS;
use td_eval::File;
use td_sema::usages::{Doubt, Found, NoSymbol, Search, Symbol, SymbolKind};
use td_sema::{Analysis, Edit, Progress, place_label};
use td_syntax::TextSize;

use crate::Refused;
use crate::proof::in_touched_roots;

/// A symbol and its new name.
struct Rename<'r> {
    symbol: &'r Symbol,
    new: &'r str,
}

/// What a rename at the cursor would be about, or why there is nothing to rename.
pub fn prepare(analysis: &mut Analysis, file: File, offset: TextSize) -> Result<Found, Refused> {
    let nothing = "there is no class, multiclass, def, field, variable or operand here";
    let reason = match Symbol::spelled_at(analysis, file, offset) {
        Ok(found) if td_project::is_installed(analysis.db, found.symbol.seed.file) => &format!(
            "it is defined in {}, which belongs to an installed LLVM",
            analysis.db.path(found.symbol.seed.file).display()
        ),
        // The build may define a macro too.
        Ok(found) if found.symbol.kind == SymbolKind::Macro => nothing,
        Ok(found) => return Ok(found),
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

/// The proved edit that gives the symbol at the cursor a new name.
pub fn rename(
    analysis: &mut Analysis,
    file: File,
    offset: TextSize,
    new: &str,
    progress: Progress,
) -> Result<Edit, Refused> {
    let symbol = &prepare(analysis, file, offset)?.symbol;
    let mut new = new.trim();
    if symbol.kind == SymbolKind::Member {
        new = new.strip_prefix('$').unwrap_or(new);
    }
    if new == symbol.name {
        return Ok(Edit::default());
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
    let edit = Edit::replacing(usages.places(symbol), new);
    let passed = Edit::replacing(usages.passed, new);
    in_touched_roots(analysis, &edit, progress, |root| {
        verdict::records_are_free(root, &rename, &usages.records)?;
        verdict::judge(root, &rename, &edit, &passed)
    })?;
    Ok(edit)
}

impl Rename<'_> {
    fn is_well_formed(&self) -> Result<(), Refused> {
        let is_word = !self.new.is_empty()
            && self
                .new
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || c == '_');
        // A keyword can follow a `$`, and a number can end a pasted name. Evaluation judges those.
        if td_syntax::is_identifier(self.new)
            || (is_word && matches!(self.symbol.kind, SymbolKind::Member | SymbolKind::Piece))
        {
            return Ok(());
        }
        Err(Refused(format!(
            "`{}` is not a name: use letters, digits and `_`, and no keyword",
            self.new
        )))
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
