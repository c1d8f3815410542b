//! The `$name`s of dags and strings.

use td_eval::Location;
use td_syntax::{TextRange, TextSize, preprocess};

use crate::{Code, DagPart, Expression};

/// Each `$name` and `${name:modifier}` of a text, with the offset of the name alone. `$$` and `\$` are none.
pub fn names_in(text: &str) -> Vec<(usize, &str)> {
    let mut names = Vec::new();
    let mut next = 0;
    while let Some(found) = text
        .as_bytes()
        .get(next..)
        .and_then(|rest| rest.iter().position(|byte| b"$\\".contains(byte)))
    {
        let rest = &text[next + found..];
        if rest.starts_with('\\') || rest.starts_with("$$") {
            next += found + 2;
            continue;
        }
        let start = next + found + if rest.starts_with("${") { 2 } else { 1 };
        next = start
            + text[start..]
                .bytes()
                .take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
                .count();
        if next > start {
            names.push((start, &text[start..next]));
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

/// The dag and its part that a token is the `$name` of.
pub fn dag_part_named_by(token: Code<'_>) -> Option<(Expression<'_>, DagPart<'_>)> {
    token
        .expressions_around()
        .find_map(|dag| Some((dag, dag.dag_parts().find(|part| part.name == Some(token))?)))
}
