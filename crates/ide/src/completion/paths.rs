//! The path of an include.

use td_syntax::{TextRange, TextSize};

use super::ranking::{OfferDetail, Offers, Tier};
use super::{Completions, NameKind};
use td_sema::RootView;

/// The files and folders that can follow, if the line so far is `include "...`.
pub(super) fn complete(view: &RootView, before: &str, after: &str) -> Option<Completions> {
    let line = before.rsplit(['\n', '\r']).next()?.trim_start();
    let path = line
        .strip_prefix("include")?
        .trim_start()
        .strip_prefix('"')
        .filter(|path| !path.contains('"'))?;
    let (folder, typed) = path.rsplit_once('/').unwrap_or(("", path));
    // Not every editor closes a string as it is opened.
    let is_closed = after.lines().next().is_some_and(|rest| rest.contains('"'));
    let mut offers = Offers::new(typed);
    for entry in view.project.includable(view.db, &view.root, folder) {
        if entry.ends_with('/') {
            offers.add(&entry, Tier::Possible, NameKind::Folder, OfferDetail::None);
        } else {
            let label = if is_closed { entry } else { entry + "\"" };
            offers.add(&label, Tier::Fitting, NameKind::File, OfferDetail::None);
        }
    }
    Some(offers.finish(
        None,
        TextRange::new(
            TextSize::of(before) - TextSize::of(typed),
            TextSize::of(before),
        ),
    ))
}
