//! Colour for TableGen, by its tokens.

use td_syntax::{SyntaxKind, TextSize, Token};

const PLAIN: &str = "\x1b[0m";

pub fn is_wanted() -> bool {
    crate::report::colourful() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

fn tint(kind: SyntaxKind) -> Option<&'static str> {
    match kind {
        SyntaxKind::Int | SyntaxKind::BinaryInt | SyntaxKind::TrueKw | SyntaxKind::FalseKw => {
            Some("\x1b[33m")
        }
        SyntaxKind::String | SyntaxKind::Code => Some("\x1b[32m"),
        SyntaxKind::Bang => Some("\x1b[34m"),
        _ if kind.is_type_keyword() => Some("\x1b[36m"),
        _ if kind.is_keyword() || kind == SyntaxKind::Directive => Some("\x1b[35m"),
        _ => kind.is_comment().then_some("\x1b[2m"),
    }
}

/// `text` in colour, with the tokens that start at `marked` standing out.
pub fn source(text: &str, marked: &[TextSize]) -> String {
    let painted = |Token { kind, range }: Token| match marked
        .contains(&range.start())
        .then_some("\x1b[1;4m")
        .or(tint(kind))
    {
        Some(tint) => format!("{tint}{}{PLAIN}", &text[range]),
        None => text[range].to_owned(),
    };
    td_syntax::tokens(text).map(painted).collect()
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
