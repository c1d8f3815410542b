//! What kind of thing was typed, and whether more of it is to come.

use td_syntax::{SyntaxKind, Token, preprocess};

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

/// The lines of an input that is not yet whole. It remembers its open brackets, so that a long block is
/// not read again for each of its lines.
#[derive(Default)]
pub struct PendingInput {
    text: String,
    /// How much of the text `awaited` holds for.
    followed: usize,
    awaited: Vec<SyntaxKind>,
}

impl PendingInput {
    /// Adds a line with its end, and says whether the input [`is_complete`] with that.
    pub fn push(&mut self, line: &str) -> bool {
        self.text += line;
        if matches!(classify(&self.text), Input::Command(..)) {
            return true;
        }
        match follow_brackets(&self.text[self.followed..], self.awaited.clone()) {
            Brackets::Awaiting(awaited) => {
                self.awaited = awaited;
                self.followed = self.text.len();
                self.awaited.is_empty() && is_complete(&self.text)
            }
            Brackets::InFreeText => false,
            Brackets::Wrong => is_complete(&self.text),
        }
    }

    /// Whether it ends inside a comment or a code block, where the next line may hold anything.
    pub fn ends_in_free_text(&self) -> bool {
        let rest = &self.text[self.followed..];
        matches!(
            follow_brackets(rest, self.awaited.clone()),
            Brackets::InFreeText
        )
    }

    /// Gives its text, and starts afresh.
    pub fn take(&mut self) -> String {
        std::mem::take(self).text
    }
}

/// The inputs in a pasted text. Statements that follow one another are one input, and the last may be unfinished.
pub fn split(text: &str) -> Vec<String> {
    let mut inputs = Vec::<String>::new();
    let mut pending = PendingInput::default();
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        if pending.push(line) || lines.peek().is_none() {
            let piece = pending.take();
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
    match follow_brackets(text, Vec::new()) {
        Brackets::Awaiting(awaited) => !awaited.is_empty() || preprocess::ends_in_region(text),
        Brackets::InFreeText => true,
        Brackets::Wrong => false,
    }
}

/// How a text leaves its brackets.
enum Brackets {
    /// These closing ones are still to come, the innermost last.
    Awaiting(Vec<SyntaxKind>),
    /// It ends inside a comment or a code block.
    InFreeText,
    /// One closes nothing, or a token is invalid.
    Wrong,
}

/// Goes on through `text`, before which these closing brackets were `awaited`.
fn follow_brackets(text: &str, mut awaited: Vec<SyntaxKind>) -> Brackets {
    for Token { kind, range } in significant(text) {
        match kind {
            SyntaxKind::RParen | SyntaxKind::RSquare | SyntaxKind::RBrace
                if awaited.pop() != Some(kind) =>
            {
                return Brackets::Wrong;
            }
            SyntaxKind::Invalid if opens_free_text(&text[range]) => return Brackets::InFreeText,
            SyntaxKind::Invalid => return Brackets::Wrong,
            _ => awaited.extend(closer(kind)),
        }
    }
    Brackets::Awaiting(awaited)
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
    use super::{PendingInput, is_complete};

    #[test]
    fn line_by_line_it_is_judged_as_a_whole() {
        for text in [
            "let x = 1 in {\ndef A : B<(a\nb), [1]>;\n}\n",
            "def A {\ncode c = [{ (\n} }];\n/* }\n*/ }\n",
            "def A {\nint x = (1;\n}\n",
            "#ifdef A\ndef B {\n}\n#endif\n",
            "else {\n}\n",
            ":show (\n",
        ] {
            let mut pending = PendingInput::default();
            for line in text.split_inclusive('\n') {
                assert_eq!(pending.push(line), is_complete(&pending.text), "{text}");
            }
        }
    }

    #[test]
    fn waits_only_while_more_could_help() {
        let unfinished = [
            "#ifndef A\n#define A\n",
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
