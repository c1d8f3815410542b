//! What kind of thing was typed, and whether more of it is to come.

use td_syntax::{SyntaxKind, TextSize, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input<'a> {
    Blank,
    /// A command's name without the colon, and its arguments.
    Command(&'a str, &'a str),
    Statements,
    /// The `else` of an `if` that was complete without it.
    Else,
    Value,
}

fn significant(text: &str) -> impl Iterator<Item = Token> {
    td_syntax::tokens(text)
        .filter(|token| !token.kind.is_trivia() || token.kind == SyntaxKind::Directive)
}

pub fn classify(text: &str) -> Input<'_> {
    if let Some(command) = text.trim().strip_prefix(':') {
        let end = command
            .find(|c: char| !c.is_ascii_alphanumeric() && c != '-')
            .unwrap_or(command.len());
        return Input::Command(&command[..end], command[end..].trim());
    }
    match significant(text).next().map(|token| token.kind) {
        None => Input::Blank,
        Some(SyntaxKind::ElseKw) => Input::Else,
        Some(kind) if kind.starts_statement() || kind == SyntaxKind::Directive => Input::Statements,
        Some(_) => Input::Value,
    }
}

/// Whether another line could not help: the text is whole, or wrong already.
pub fn is_complete(text: &str) -> bool {
    match classify(text) {
        Input::Blank | Input::Command(..) => true,
        Input::Value => !is_open(text),
        Input::Statements => !is_open(text) && !stops_short(text),
        Input::Else => is_complete(&format!("if 1 then {{}} {text}")),
    }
}

/// The inputs in a pasted text. Statements that follow one another are one input, and the last may be unfinished.
pub fn split(text: &str) -> Vec<String> {
    let mut inputs: Vec<String> = Vec::new();
    let mut pending = String::new();
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        pending += line;
        if lines.peek().is_none() || is_complete(&pending) {
            let piece = std::mem::take(&mut pending);
            match (inputs.last_mut(), classify(&piece)) {
                (Some(last), Input::Statements | Input::Else | Input::Blank)
                    if classify(last) == Input::Statements =>
                {
                    *last += &piece
                }
                _ => inputs.push(piece),
            }
        }
    }
    inputs
}

/// The bracket that closes `kind`.
pub fn closer(kind: SyntaxKind) -> Option<SyntaxKind> {
    match kind {
        SyntaxKind::LParen => Some(SyntaxKind::RParen),
        SyntaxKind::LSquare => Some(SyntaxKind::RSquare),
        SyntaxKind::LBrace => Some(SyntaxKind::RBrace),
        _ => None,
    }
}

/// Whether a bracket, a comment, a code block or an `#ifdef` is still open.
fn is_open(text: &str) -> bool {
    let mut awaited = Vec::new();
    for Token { kind, range } in significant(text) {
        let word = &text[range];
        match kind {
            SyntaxKind::RParen | SyntaxKind::RSquare | SyntaxKind::RBrace
                if awaited.pop() != Some(kind) =>
            {
                return false;
            }
            SyntaxKind::Invalid => return opens_free_text(word),

            _ => awaited.extend(closer(kind)),
        }
    }
    !awaited.is_empty()
        || !td_syntax::preprocess::conditions_at(
            text,
            &Vec::from_iter(td_syntax::preprocess::directives(text)),
            TextSize::of(text),
        )
        .is_empty()
}

/// Whether `text` ends inside a comment or a code block, where the next line may hold anything.
pub fn ends_in_free_text(text: &str) -> bool {
    significant(text)
        .last()
        .is_some_and(|last| last.kind == SyntaxKind::Invalid && opens_free_text(&text[last.range]))
}

/// Whether an invalid token is a comment or a code block that lacks its end.
fn opens_free_text(token: &str) -> bool {
    token.starts_with("/*") || token.starts_with("[{")
}

/// Whether all that is wrong with some statements is at their very end.
fn stops_short(text: &str) -> bool {
    let Some(last) = significant(text)
        .last()
        .filter(|last| last.kind != SyntaxKind::Semi)
    else {
        return false;
    };
    let errors = td_syntax::parse_flat(text, &[]).1;
    let end = last.range.end();
    !errors.is_empty() && errors.iter().all(|error| error.range.end() >= end)
}

#[cfg(test)]
mod tests {
    use super::is_complete;

    #[test]
    fn waits_only_while_more_could_help() {
        let unfinished = [
            "def A {",
            "def A",
            "def A : B<1,",
            "class C<int n>",
            "let x = {1, 0}",
            "let x = 1 in",
            "!add(1,",
            "[{ a",
            "/* a",
            "foreach i = [1] in",
            "#ifdef A\ndef B;",
            "def A { code c = [{ }; ",
            "if 1 then",
            "else",
        ];
        for text in unfinished {
            assert!(!is_complete(text), "{text}");
        }
        let finished = [
            "def A;",
            "def A {}",
            "def A { int x = (1; }",
            "include \"a.td\"",
            "1",
            ":show (",
            "// {",
            "\"{\"",
            "def : ;",
            "#define A",
            "\"open",
            ")",
            "else def B;",
        ];
        for text in finished {
            assert!(is_complete(text), "{text}");
        }
    }
}
