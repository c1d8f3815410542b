//! Colour for TableGen, by its tokens.

use anstyle::{AnsiColor, Style};
use td_syntax::{SyntaxKind, TextSize, Token};

fn style(kind: SyntaxKind) -> Style {
    match kind {
        SyntaxKind::Int | SyntaxKind::BinaryInt | SyntaxKind::TrueKw | SyntaxKind::FalseKw => {
            AnsiColor::Yellow.on_default()
        }
        SyntaxKind::String | SyntaxKind::Code => AnsiColor::Green.on_default(),
        SyntaxKind::Bang => AnsiColor::Blue.on_default(),
        _ if kind.is_type_keyword() => AnsiColor::Cyan.on_default(),
        _ if kind.is_keyword() || kind == SyntaxKind::Directive => AnsiColor::Magenta.on_default(),
        _ if kind.is_comment() => Style::new().dimmed(),
        _ => Style::new(),
    }
}

/// `text` in colour, with the tokens that start at `marked` standing out.
pub fn source(text: &str, marked: &[TextSize]) -> String {
    let mut painted = String::new();
    for Token { kind, range } in td_syntax::tokens(text) {
        let style = if marked.contains(&range.start()) {
            Style::new().bold().underline()
        } else {
            style(kind)
        };
        painted += &format!("{style}{}{style:#}", &text[range]);
    }
    painted
}

/// The bracket under or just before the cursor, and its partner.
pub fn bracket_pair(text: &str, cursor: usize) -> Option<[TextSize; 2]> {
    let mut open = Vec::new();
    let mut pairs = Vec::new();
    for Token { kind, range } in td_syntax::tokens(text) {
        let closer = crate::input::closer(kind)
            .or((kind == SyntaxKind::Less).then_some(SyntaxKind::Greater));
        pairs.extend(
            open.pop_if(|(awaited, _)| *awaited == kind)
                .map(|(_, start)| [start, range.start()]),
        );
        open.extend(closer.map(|closer| (closer, range.start())));
    }
    let at = |offset: usize| -> Option<[TextSize; 2]> {
        pairs
            .iter()
            .copied()
            .find(|pair| pair.map(usize::from).contains(&offset))
    };
    at(cursor).or_else(|| at(cursor.checked_sub(1)?))
}

#[cfg(test)]
mod tests {
    #[test]
    fn brackets_in_strings_have_no_partner() {
        let pair = |text, cursor| super::bracket_pair(text, cursor).map(|pair| pair.map(u32::from));
        assert_eq!(pair("(a \")\", [1])", 12), Some([0, 11]));
        assert_eq!(pair("(a \")\", [1])", 5), None);
        assert_eq!(pair("C<[1]>", 1), Some([1, 5]));
    }
}
