//! Adding an argument to a call, as one replacement for a fix.

use td_eval::Location;
use td_sema::Call;
use td_syntax::TextEdit;

/// Whether an unnamed argument at the end of a call would be the callee's at `position`.
pub(crate) fn is_next(call: Call, position: usize) -> bool {
    call.arguments().len() == position && call.positional().count() == position
}

/// The place and the text that add an argument at the end of a call.
pub(crate) fn append(call: Call, argument: String) -> Option<(Location, String)> {
    let mut edit = TextEdit::default();
    call.append(&mut edit, &[argument]);
    let insertion = edit.replacements().first()?;
    let place = Location {
        range: insertion.range,
        ..call.code.location()
    };
    Some((place, insertion.text.clone()))
}
