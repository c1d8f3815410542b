//! Semantic tokens.

use td_ide::completion::Kind;
use td_ide::highlighting::{self, Coloured};
use td_syntax::{TextRange, TextSize};
use tower_lsp_server::gen_lsp_types as lsp;

use crate::state::{Answer, State};

pub const TYPES: [&str; 11] = [
    "comment",
    "class",
    "function",
    "enumMember",
    "property",
    "parameter",
    "variable",
    "type",
    "keyword",
    "operator",
    "string",
];
pub const MODIFIERS: [&str; 1] = ["declaration"];

/// The place in [`TYPES`]. Inactive text is shown as a comment.
fn token_type(kind: Option<Kind>) -> u32 {
    match kind {
        None => 0,
        Some(Kind::Class) => 1,
        Some(Kind::Multiclass) => 2,
        Some(Kind::Record) => 3,
        Some(Kind::Field) => 4,
        Some(Kind::Argument) => 5,
        Some(Kind::Type) => 7,
        Some(Kind::Keyword) => 8,
        Some(Kind::Operator) => 9,
        Some(Kind::Text) => 10,
        Some(_) => 6,
    }
}

pub fn full(
    state: &State,
    params: lsp::SemanticTokensParams,
) -> Answer<Option<lsp::SemanticTokens>> {
    tokens(state, &params.text_document.uri, None)
}

pub fn range(
    state: &State,
    params: lsp::SemanticTokensRangeParams,
) -> Answer<Option<lsp::SemanticTokens>> {
    tokens(state, &params.text_document.uri, Some(params.range))
}

fn tokens(
    state: &State,
    uri: &lsp::Uri,
    range: Option<lsp::Range>,
) -> Answer<Option<lsp::SemanticTokens>> {
    let file = state.file(uri);
    let positions = state.positions(file);
    let range = range.map_or(
        TextRange::up_to(TextSize::of(positions.text.as_str())),
        |range| positions.text_range(range),
    );
    let mut data = Vec::new();
    let mut last = lsp::Position::default();
    for Coloured {
        range,
        kind,
        declares,
    } in highlighting::colours(&state.workspace.view(file), file, range)
    {
        // Not every client takes a token that spans lines.
        let lines = positions.text.line_of(range.start())..=positions.text.line_of(range.end());
        for part in lines
            .filter_map(|line| positions.text.line(line).intersect(range))
            .filter(|part| !part.is_empty())
        {
            let start = positions.position(part.start());
            data.push(lsp::SemanticToken {
                delta_line: start.line - last.line,
                delta_start: start.character
                    - if start.line == last.line {
                        last.character
                    } else {
                        0
                    },
                length: positions.width(&positions.text.as_str()[part]),
                token_type: token_type(kind),
                token_modifiers_bitset: declares.into(),
            });
            last = start;
        }
    }
    Ok(Some(lsp::SemanticTokens {
        result_id: None,
        data,
    }))
}
