//! The outline, folds, selections and indentation.

use td_ide::structure::{self, FoldKind, OutlineItem};
use td_syntax::{SyntaxNode, TextRange};
use tower_lsp_server::gen_lsp_types as lsp;

use super::navigation::information;
use crate::convert::{Positions, symbol_kind};
use crate::state::{Answer, State};

/// How deep selections nest. A JSON reader takes only so many levels.
const MOST_SELECTIONS: usize = 60;
/// The most blanks for one step of indentation.
const WIDEST_STEP: u32 = 16;

fn tree<'a>(state: &'a State, uri: &lsp::Uri) -> (SyntaxNode, Positions<'a>) {
    let file = state.file(uri);
    (state.workspace.view(file).tree(file), state.positions(file))
}

pub fn outline(
    state: &State,
    params: lsp::DocumentSymbolParams,
) -> Answer<Option<lsp::DocumentSymbolResponse>> {
    let file = state.file(&params.text_document.uri);
    let positions = state.positions(file);
    let items = state.with_kept(file, |kept| {
        structure::outline(&state.workspace.view(file), file, &mut kept.items)
    });
    if state
        .client
        .has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport")
    {
        return Ok(Some(lsp::DocumentSymbolResponse::DocumentSymbolList(
            nested(items, &positions),
        )));
    }
    let mut flat = Vec::new();
    let mut rest: Vec<_> = items.into_iter().rev().map(|item| (item, None)).collect();
    while let Some((item, container)) = rest.pop() {
        rest.extend(
            item.children
                .into_iter()
                .rev()
                .map(|child| (child, Some(item.name.clone()))),
        );
        flat.push(information(
            item.name,
            item.kind,
            lsp::Location {
                uri: params.text_document.uri.clone(),
                range: positions.range(item.range),
            },
            container,
        ));
    }
    Ok(Some(lsp::DocumentSymbolResponse::SymbolInformationList(
        flat,
    )))
}

fn nested(items: Vec<OutlineItem>, positions: &Positions) -> Vec<lsp::DocumentSymbol> {
    #[expect(deprecated, reason = "the struct has the field all the same")]
    let symbol = |item: OutlineItem| -> lsp::DocumentSymbol {
        lsp::DocumentSymbol {
            name: item.name,
            detail: Some(item.detail).filter(|detail| !detail.is_empty()),
            kind: symbol_kind(item.kind),
            tags: None,
            deprecated: None,
            range: positions.range(item.range),
            selection_range: positions.range(item.name_range),
            children: (!item.children.is_empty()).then(|| nested(item.children, positions)),
        }
    };
    items.into_iter().map(symbol).collect()
}

pub fn folds(
    state: &State,
    params: lsp::FoldingRangeParams,
) -> Answer<Option<Vec<lsp::FoldingRange>>> {
    let (tree, positions) = tree(state, &params.text_document.uri);
    let fold = |(range, fold): (TextRange, FoldKind)| {
        // A closing bracket or directive on a line of its own stays in view.
        let last = positions.text.line_of(range.end());
        let closes = fold == FoldKind::Inactive
            || matches!(
                positions.text.as_str()[positions.text.line(last)]
                    .trim_start()
                    .as_bytes(),
                [b'}' | b']', ..]
            );
        let start_line = positions.text.line_of(range.start());
        let end_line = last.saturating_sub(closes.into());
        let kind = match fold {
            FoldKind::Code => None,
            FoldKind::Comment => Some(lsp::FoldingRangeKind::Comment),
            FoldKind::Includes => Some(lsp::FoldingRangeKind::Imports),
            FoldKind::Inactive => Some(lsp::FoldingRangeKind::Region),
        };
        (start_line < end_line).then(|| lsp::FoldingRange {
            start_line,
            end_line,
            kind,
            ..lsp::FoldingRange::default()
        })
    };
    let file = state.file(&params.text_document.uri);
    let mut folds: Vec<_> = state
        .with_kept(file, |kept| structure::folds(&tree, &mut kept.folds))
        .into_iter()
        .filter_map(fold)
        .collect();
    folds.dedup_by_key(|fold| fold.start_line);
    folds.truncate(
        state
            .client
            .get("/textDocument/foldingRange/rangeLimit")
            .as_u64()
            .map_or(usize::MAX, |limit| limit as usize),
    );
    Ok(Some(folds))
}

pub fn selections(
    state: &State,
    params: lsp::SelectionRangeParams,
) -> Answer<Option<Vec<lsp::SelectionRange>>> {
    let (tree, positions) = tree(state, &params.text_document.uri);
    let around = |position: lsp::Position| -> lsp::SelectionRange {
        let outermost_first = structure::selections(&tree, positions.offset(position))
            .into_iter()
            .take(MOST_SELECTIONS)
            .rev();
        let innermost = outermost_first.fold(None, |parent, range| {
            Some(lsp::SelectionRange {
                range: positions.range(range),
                parent: parent.map(Box::new),
            })
        });
        innermost.unwrap_or(lsp::SelectionRange {
            range: lsp::Range {
                start: position,
                end: position,
            },
            parent: None,
        })
    };
    Ok(Some(params.positions.into_iter().map(around).collect()))
}

/// Indents the line that Enter has made.
pub fn indent(
    state: &State,
    params: lsp::DocumentOnTypeFormattingParams,
) -> Answer<Option<Vec<lsp::TextEdit>>> {
    let file = state.file(&params.text_document.uri);
    let positions = state.positions(file);
    let step = if params.options.insert_spaces {
        " ".repeat(params.options.tab_size.min(WIDEST_STEP) as usize)
    } else {
        "\t".to_owned()
    };
    let view = state.workspace.view(file);
    let edit = view
        .layout(file)
        .indent_new_line(positions.offset(params.position), &step);
    Ok(Some(positions.edits(edit.replacements())))
}
