//! Adding an argument to a call, as one replacement for a fix.

use td_eval::Location;
use td_sema::Call;
use td_syntax::TextEdit;

/// The place and the text that give a value to the callee's argument at `position`.
pub(crate) fn append(call: Call, position: usize, value: String) -> Option<(Location, String)> {
    let mut edit = TextEdit::default();
    call.append(&mut edit, &call.spell_added(vec![(position, value)])?);
    let insertion = edit.replacements().first()?;
    let place = Location {
        range: insertion.range,
        ..call.code.location()
    };
    Some((place, insertion.text.clone()))
}
