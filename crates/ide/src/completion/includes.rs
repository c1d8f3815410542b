//! The names of the files that a root does not include yet.

use td_eval::{Evaluation, File};
use td_sema::declarations::declared_names;
use td_sema::{RootView, includes};
use td_syntax::SyntaxKind;

use super::ranking::{OfferDetail, Offers, Tier};
use super::{Completions, NameKind};

/// A shorter word is in nearly every file.
const SHORTEST: usize = 3;

/// Offers the classes and defs that begin with the word, from the public folders and, in a dialect, from beside the file.
pub(super) fn offer(
    view: &RootView,
    eval: &Evaluation,
    offers: &mut Offers,
    file: File,
    typed: &str,
    wants_value: bool,
) {
    if typed.len() < SHORTEST {
        // The list must be asked for again when the word is longer, which VS Code does not do for an empty one.
        offers.leave_open();
        if typed.is_empty() || !offers.is_empty() {
            return;
        }
    }
    // A file that includes nothing is offered the classes that could start it, but not all of LLVM's defs.
    let wants_value = wants_value && view.walk().inclusions.len() > 1;
    let is_dialect = crate::dialect::is_dialect(view);
    for other in includes::includable(view, file)
        .iter()
        .filter(|other| other.is_public || (other.is_beside && is_dialect))
    {
        for declared in declared_names(view.db, other.file, typed) {
            let kind = match declared.kind {
                SyntaxKind::Class if eval.class(&declared.name).is_none() => NameKind::Class,
                SyntaxKind::Def if wants_value && eval.record(&declared.name).is_none() => {
                    NameKind::Record
                }
                _ => continue,
            };
            offers.add(
                &declared.name,
                Tier::Elsewhere,
                kind,
                OfferDetail::Include(other.written.clone()),
            );
        }
    }
}

/// Works out the edit of each offer that needs an `include`.
pub(super) fn add_edits(view: &RootView, file: File, completions: &mut Completions) {
    for (path, edit) in completions
        .items
        .iter_mut()
        .filter_map(|item| item.include.as_mut())
    {
        includes::add(view, file, path, edit);
    }
}
