//! Between byte offsets and LSP's positions, and between our data and LSP's.

use std::sync::Arc;

use ropey::Rope;
use td_eval::{Database, Db, Diagnostic, File, Location, Severity, Text};
use td_ide::completion::NameKind;
use td_ide::doc::Doc;
use td_syntax::{TextRange, TextSize};
use tower_lsp_server::gen_lsp_types as lsp;

use crate::capabilities::ColumnEncoding;
use crate::state::State;

/// The characters of a line that stand before a column.
pub fn before_column(
    line: impl Iterator<Item = char>,
    column: u32,
    encoding: ColumnEncoding,
) -> impl Iterator<Item = char> {
    let mut passed = 0;
    line.take_while(move |&c| {
        passed += encoding.width(c);
        c != '\n' && c != '\r' && passed <= column as usize
    })
}

/// Past this many bytes into a line, a column is looked up and no longer counted.
const LONGEST_COUNTED: usize = 512;

#[salsa::tracked(no_eq, returns(ref))]
fn rope(db: &dyn Db, file: File) -> Rope {
    Rope::from(db.database().text(file).as_str())
}

/// The positions in one version of one file.
pub struct Positions<'a> {
    pub text: Arc<Text>,
    /// The file that has this text, if one does.
    file: Option<(&'a Database, File)>,
    encoding: ColumnEncoding,
}

impl Positions<'_> {
    pub fn offset(&self, position: lsp::Position) -> TextSize {
        let line = self.text.line(position.line);
        line.start()
            + before_column(
                self.text.as_str()[line].chars(),
                position.character,
                self.encoding,
            )
            .map(TextSize::of)
            .sum::<TextSize>()
    }

    pub fn text_range(&self, range: lsp::Range) -> TextRange {
        TextRange::empty(self.offset(range.start)).cover_offset(self.offset(range.end))
    }

    pub fn position(&self, offset: TextSize) -> lsp::Position {
        let offset = self.text.as_str().floor_char_boundary(offset.into());
        let line = self.text.line_of(TextSize::new(offset as u32));
        let range = self.text.line(line);
        lsp::Position {
            line,
            character: self.width_between(range.start().into(), offset.min(range.end().into())),
        }
    }

    fn width_between(&self, start: usize, end: usize) -> u32 {
        let Some((db, file)) = self.file.filter(|_| end - start > LONGEST_COUNTED) else {
            return self.width(&self.text.as_str()[start..end]);
        };
        let part = rope(db, file).byte_slice(start..end);
        let width = match self.encoding {
            ColumnEncoding::Utf8 => part.len_bytes(),
            ColumnEncoding::Utf16 => part.len_utf16_cu(),
            ColumnEncoding::Utf32 => part.len_chars(),
        };
        width as u32
    }

    pub fn width(&self, text: &str) -> u32 {
        (if text.is_ascii() {
            text.len()
        } else {
            text.chars().map(|c| self.encoding.width(c)).sum()
        }) as u32
    }

    pub fn edits(&self, replacements: &[td_syntax::Replacement]) -> Vec<lsp::TextEdit> {
        let convert = |each: &td_syntax::Replacement| lsp::TextEdit {
            range: self.range(each.range),
            new_text: each.text.clone(),
        };
        replacements.iter().map(convert).collect()
    }

    pub fn range(&self, range: TextRange) -> lsp::Range {
        lsp::Range {
            start: self.position(range.start()),
            end: self.position(range.end()),
        }
    }
}

impl State {
    pub fn positions(&self, file: File) -> Positions<'_> {
        let db = self.workspace.db();
        Positions {
            file: Some((db, file)),
            ..self.positions_in(db.text(file))
        }
    }

    pub fn positions_in(&self, text: Arc<Text>) -> Positions<'_> {
        Positions {
            text,
            file: None,
            encoding: self.client.encoding,
        }
    }

    pub fn cursor(&self, at: &lsp::TextDocumentPositionParams) -> (File, TextSize) {
        let file = self.file(&at.text_document.uri);
        (file, self.positions(file).offset(at.position))
    }

    pub fn location(&self, place: Location) -> Option<lsp::Location> {
        Some(lsp::Location {
            uri: self.uri(place.file)?,
            range: self.positions(place.file).range(place.range),
        })
    }

    /// `formats` is the capability that lists what the client can show here.
    pub fn markup(&self, doc: &Doc, formats: &str) -> lsp::MarkupContent {
        if !self.client.lists(formats, "markdown") {
            return lsp::MarkupContent {
                kind: lsp::MarkupKind::PlainText,
                value: doc.plain(self.workspace.db()),
            };
        }
        let link = |place: Location| {
            self.location(place)
                .filter(|found| found.uri.scheme() == "file")
                .map(|found| format!("{}#L{}", found.uri, found.range.start.line + 1))
        };
        lsp::MarkupContent {
            kind: lsp::MarkupKind::Markdown,
            value: doc.markdown(self.workspace.db(), &link),
        }
    }

    pub fn diagnostic(&self, diagnostic: &Diagnostic) -> lsp::Diagnostic {
        let related = |(place, label): &(Location, String)| {
            Some(lsp::DiagnosticRelatedInformation {
                location: self.location(*place)?,
                message: label.clone(),
            })
        };
        let has_related = !diagnostic.related.is_empty()
            && self
                .client
                .has("/textDocument/publishDiagnostics/relatedInformation");
        let is_faded = diagnostic.kind == td_eval::DiagnosticKind::Unused
            && self
                .client
                .lists("/textDocument/publishDiagnostics/tagSupport/valueSet", 1);
        lsp::Diagnostic {
            range: self
                .positions(diagnostic.location.file)
                .range(diagnostic.location.range),
            severity: Some(match diagnostic.severity {
                Severity::Error => lsp::DiagnosticSeverity::Error,
                Severity::Warning => lsp::DiagnosticSeverity::Warning,
                Severity::Note => lsp::DiagnosticSeverity::Information,
                Severity::Hint => lsp::DiagnosticSeverity::Hint,
            }),
            code: Some(lsp::Code::String(diagnostic.code.to_owned())),
            source: Some("tdlsp".to_owned()),
            message: lsp::Message::String(diagnostic.message.clone()),
            tags: is_faded.then(|| vec![lsp::DiagnosticTag::Unnecessary]),
            related_information: has_related
                .then(|| diagnostic.related.iter().filter_map(related).collect()),
            ..lsp::Diagnostic::default()
        }
    }
}

/// Only kinds that every client knows.
pub fn symbol_kind(kind: NameKind) -> lsp::SymbolKind {
    match kind {
        NameKind::Class => lsp::SymbolKind::Class,
        NameKind::Multiclass => lsp::SymbolKind::Function,
        NameKind::Record => lsp::SymbolKind::Constant,
        NameKind::Field => lsp::SymbolKind::Field,
        NameKind::Type => lsp::SymbolKind::Interface,
        _ => lsp::SymbolKind::Variable,
    }
}
