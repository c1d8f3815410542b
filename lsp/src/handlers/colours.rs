//! Semantic tokens.

use td_eval::File;
use td_ide::completion::NameKind;
use td_ide::highlighting::{self, Coloured, KeptColours};
use td_syntax::{TextRange, TextSize};
use tower_lsp_server::gen_lsp_types as lsp;

use crate::documents::Kept;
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

/// How many numbers a token is sent as.
const NUMBERS: usize = 5;

/// The place in [`TYPES`]. Inactive text is shown as a comment.
fn token_type(kind: Option<NameKind>) -> u32 {
    match kind {
        None => 0,
        Some(NameKind::Class) => 1,
        Some(NameKind::Multiclass) => 2,
        Some(NameKind::Record) => 3,
        Some(NameKind::Field) => 4,
        Some(NameKind::Argument) => 5,
        Some(NameKind::Type) => 7,
        Some(NameKind::Keyword) => 8,
        Some(NameKind::Operator) => 9,
        Some(NameKind::Text) => 10,
        Some(_) => 6,
    }
}

pub fn full(
    state: &State,
    params: lsp::SemanticTokensParams,
) -> Answer<Option<lsp::SemanticTokens>> {
    let file = state.file(&params.text_document.uri);
    Ok(Some(state.with_kept(file, |kept| {
        renew(state, file, kept);
        all_sent(kept)
    })))
}

/// The one stretch of tokens that has changed since the client last asked.
pub fn delta(
    state: &State,
    params: lsp::SemanticTokensDeltaParams,
) -> Answer<Option<lsp::SemanticTokensDeltaResponse>> {
    let file = state.file(&params.text_document.uri);
    Ok(Some(state.with_kept(file, |kept| {
        let (old_id, old) = renew(state, file, kept);
        if old_id == 0 || params.previous_result_id != old_id.to_string() {
            return all_sent(kept).into();
        }
        let (id, new) = &kept.sent;
        let start = old
            .iter()
            .zip(new)
            .take_while(|(own, other)| own == other)
            .count();
        let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
        let end = ends.take_while(|(own, other)| own == other).count();
        let numbers = |token: &lsp::SemanticToken| -> [u32; NUMBERS] {
            [
                token.delta_line,
                token.delta_start,
                token.length,
                token.token_type,
                token.token_modifiers_bitset,
            ]
        };
        let edit = lsp::SemanticTokensEdit {
            start: (NUMBERS * start) as u32,
            delete_count: (NUMBERS * (old.len() - start - end)) as u32,
            data: Some(
                new[start..new.len() - end]
                    .iter()
                    .flat_map(numbers)
                    .collect(),
            ),
        };
        lsp::SemanticTokensDelta {
            result_id: Some(id.to_string()),
            edits: vec![edit],
        }
        .into()
    })))
}

/// Notes the file's colours as sent, and returns those before.
fn renew(state: &State, file: File, kept: &mut Kept) -> (u64, Vec<lsp::SemanticToken>) {
    let data = tokens(state, file, None, &mut kept.colours);
    let id = kept.sent.0 + 1;
    std::mem::replace(&mut kept.sent, (id, data))
}

fn all_sent(kept: &Kept) -> lsp::SemanticTokens {
    lsp::SemanticTokens {
        result_id: Some(kept.sent.0.to_string()),
        data: kept.sent.1.clone(),
    }
}

pub fn range(
    state: &State,
    params: lsp::SemanticTokensRangeParams,
) -> Answer<Option<lsp::SemanticTokens>> {
    let file = state.file(&params.text_document.uri);
    let data = tokens(state, file, Some(params.range), &mut KeptColours::default());
    Ok(Some(lsp::SemanticTokens {
        result_id: None,
        data,
    }))
}

fn tokens(
    state: &State,
    file: File,
    range: Option<lsp::Range>,
    kept: &mut KeptColours,
) -> Vec<lsp::SemanticToken> {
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
    } in highlighting::colours(&state.workspace.view(file), file, range, kept)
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
    data
}
