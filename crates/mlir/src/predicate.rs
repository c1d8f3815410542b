//! The C++ that a predicate stands for.

use td_eval::Record;
use td_sema::Fields;

/// The longest condition that is worked out, in bytes, and how deep predicates may nest.
const LONGEST: usize = 64 << 10;
const DEEPEST: usize = 100;

/// The condition of a constraint or a trait. None if it has none, or one that is too long.
pub fn condition(holder: Record) -> Option<String> {
    let mut room = LONGEST;
    text_of(holder.record_in("predicate")?, &[], &mut room, 0)
}

/// `substitutions` are those of the `SubstLeaves` around it, the outermost first.
fn text_of(
    predicate: Record,
    substitutions: &[Record],
    room: &mut usize,
    depth: usize,
) -> Option<String> {
    let filled = |field: &str, room: &mut usize| {
        let mut text = predicate.text(field).into_owned();
        for substitution in substitutions.iter().rev() {
            let pattern = substitution.text("pattern");
            if !pattern.is_empty() && text.len() <= *room {
                text = text.replace(&*pattern, &substitution.text("replacement"));
            }
        }
        *room = room.checked_sub(text.len() + 1)?;
        Some(text)
    };
    let Some(kind) = predicate.record_in("kind").filter(|_| depth < DEEPEST) else {
        return filled("predExpr", room).filter(|text| !text.is_empty());
    };
    let kind = kind.label();
    let kind = kind.trim_start_matches("PredCombiner");
    let inner = [
        substitutions,
        (kind == "SubstLeaves").then_some(predicate).as_slice(),
    ]
    .concat();
    *room = room.checked_sub(1)?;
    let parts: Vec<_> = predicate
        .records_in("children")
        .map(|child| text_of(child, &inner, room, depth + 1))
        .collect::<Option<_>>()?;
    Some(match (kind, &parts[..]) {
        ("And", []) => "true".to_owned(),
        ("Or", []) => "false".to_owned(),
        ("Not", [only]) => format!("!{only}"),
        ("Concat", [only]) => format!(
            "({}{only}{})",
            filled("prefix", room)?,
            filled("suffix", room)?
        ),
        (_, [only]) => only.clone(),
        ("Or", _) => format!("({})", parts.join(" || ")),
        _ => format!("({})", parts.join(" && ")),
    })
}
