//! The `$name`s of dags and strings.

use std::ops::Range;

use td_eval::Location;
use td_syntax::text::is_word;
use td_syntax::{TextRange, TextSize, preprocess};

use crate::{Call, Code, DagPart, Expression, Statement};

/// A stretch of a text in which `$name`s stand for operands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TextPiece<'a> {
    /// Text without `$` and `\`.
    Text,
    /// `$$`, or `\` and the character after it, if there is one.
    Escape,
    /// `$name`, `${name}` or `${name:modifier}`.
    Operand {
        /// The offset of the name.
        start: usize,
        /// It may be empty.
        name: &'a str,
        /// What follows a colon inside the braces.
        modifier: Option<&'a str>,
        /// It lacks the brace that should end it.
        is_open: bool,
    },
}

/// Cuts a text into its pieces, each with its bytes.
pub fn pieces(text: &str) -> impl Iterator<Item = (Range<usize>, TextPiece<'_>)> {
    let word = |start: usize| {
        let rest = &text[start..];
        &rest[..rest.len() - rest.trim_start_matches(is_word).len()]
    };
    let mut next = 0;
    std::iter::from_fn(move || {
        let from = next;
        let rest = Some(&text[from..]).filter(|rest| !rest.is_empty())?;
        if rest.starts_with('\\') || rest.starts_with("$$") {
            next += rest.chars().take(2).map(char::len_utf8).sum::<usize>();
            return Some((from..next, TextPiece::Escape));
        }
        if !rest.starts_with('$') {
            next += rest.find(['$', '\\']).unwrap_or(rest.len());
            return Some((from..next, TextPiece::Text));
        }
        let is_braced = rest.starts_with("${");
        let start = from + 1 + usize::from(is_braced);
        let name = word(start);
        next = start + name.len();
        let modifier = (is_braced && text[next..].starts_with(':')).then(|| word(next + 1));
        next += modifier.map_or(0, |modifier| 1 + modifier.len());
        let is_closed = is_braced && text[next..].starts_with('}');
        next += usize::from(is_closed);
        let is_open = is_braced && !is_closed;
        Some((
            from..next,
            TextPiece::Operand {
                start,
                name,
                modifier,
                is_open,
            },
        ))
    })
}

/// Each `$name` and `${name:modifier}` of a text, with the offset of the name alone. `$$` and `\$` are none.
pub fn names_in(text: &str) -> Vec<(usize, &str)> {
    let mut names = Vec::new();
    for (_, piece) in pieces(text) {
        if let TextPiece::Operand { start, name, .. } = piece
            && !name.is_empty()
        {
            names.push((start, name));
        }
    }
    names
}

/// The operands that a token names, be it a `$name`, a string or a code block. Each place is without the `$`.
pub fn in_token<'a>(token: Code<'a>) -> impl Iterator<Item = (Location, &'a str)> {
    let names = names_in(token.text())
        .into_iter()
        .filter(|(_, name)| preprocess::is_macro_name(name));
    names.map(move |(start, name)| {
        let range = TextRange::at(
            token.range().start() + TextSize::new(start as u32),
            TextSize::of(name),
        );
        (
            Location {
                file: token.unit.file,
                range,
            },
            name,
        )
    })
}

/// Where a string or a code block first has a word as a whole. A `$name` is preferred, and then all of a string.
pub fn word_in(token: Code, word: &str) -> Option<Location> {
    let text = Some(token.text()).filter(|text| text.starts_with('"') || text.starts_with("[{"))?;
    if let Some((place, _)) = in_token(token).find(|&(_, name)| name == word) {
        return Some(place);
    }
    // Prose, such as the summary of a trait, does not name anything.
    let is_name = text
        .trim_matches('"')
        .split([',', ':'])
        .map(str::trim)
        .all(|part| part.is_empty() || preprocess::is_macro_name(part));

    let (start, _) = text.match_indices(word).find(|&(start, _)| {
        is_name
            && !text[..start].ends_with(is_word)
            && !text[start + word.len()..].starts_with(is_word)
    })?;
    Some(Location {
        file: token.unit.file,
        range: TextRange::at(
            token.range().start() + TextSize::new(start as u32),
            TextSize::of(word),
        ),
    })
}

/// The dag and its part that a token is the `$name` of.
pub fn dag_part_named_by(token: Code<'_>) -> Option<(Expression<'_>, DagPart<'_>)> {
    token
        .expressions_around()
        .find_map(|dag| Some((dag, dag.dag_parts().find(|part| part.name == Some(token))?)))
}

/// Whether a string without a `$` is the name of an operand, as in `AllTypesMatch<["lhs", "rhs"]>`:
/// the class that it is given to, or one that it uses, pastes something after a `$`.
pub fn is_pasted_as_name(string: Code) -> bool {
    let eval = string.eval;
    let innermost = Call::around(string)
        .filter(|call| call.heir.is_none())
        .last();
    let mut pending: Vec<_> = innermost.and_then(Call::callee).into_iter().collect();
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some(callee) = pending.pop() {
        let Some(statement) =
            Statement::around(eval, callee.site).filter(|_| seen.insert(callee.site))
        else {
            continue;
        };
        if statement
            .code
            .words()
            .any(|word| ["$\"", "${\"", "$}]"].iter().any(|end| word.ends_with(end)))
        {
            return true;
        }
        pending.extend(statement.calls().filter_map(Call::callee));
    }
    false
}
