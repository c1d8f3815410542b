//! The elements of an assembly format. The parser goes on after an error, and knows nothing of what is printed.

use std::ops::Range;

use super::lexer::{DIRECTIVES, Token, TokenKind, tokens};

/// How deep elements may nest.
const DEEPEST: usize = 64;

/// One element, with those inside it.
#[derive(Clone, Debug)]
pub struct Element<'t> {
    /// What it is.
    pub form: Form<'t>,
    /// Its first token.
    pub head: Range<usize>,
    /// The `^` after it.
    pub caret: Option<Range<usize>>,
}

/// The sorts of element.
#[derive(Clone, Debug)]
pub enum Form<'t> {
    /// Without its backticks.
    Literal(&'t str),
    /// C++, as an argument of `custom`.
    String,
    /// Without its `$`.
    Variable(&'t str),
    /// A word such as `attr-dict` or `type`, with its arguments.
    Directive(&'t str, Vec<Element<'t>>),
    /// `custom<Name>(…)`, with the bytes of the name, which are none while that is missing.
    Custom(Range<usize>, Vec<Element<'t>>),
    /// `(…)?`, or with its other branch `(…):(…)?`.
    Group(Vec<Element<'t>>, Vec<Element<'t>>),
    /// `oilist(…|…)`. Each clause begins with its keyword.
    Clauses(Vec<Vec<Element<'t>>>),
}

/// A mistake in the syntax.
pub struct Mistake {
    /// Where it is.
    pub range: Range<usize>,
    /// What is wrong.
    pub message: String,
    /// What should be written there instead.
    pub meant: Option<String>,
}

/// A parsed format.
pub struct Format<'t> {
    /// What was parsed.
    pub text: &'t str,
    /// Those at the top.
    pub elements: Vec<Element<'t>>,
    /// In the order of the text.
    pub mistakes: Vec<Mistake>,
    /// All its tokens, also those that are in no element.
    pub(super) tokens: Vec<Token>,
}

struct FormatParser<'t> {
    text: &'t str,
    tokens: Vec<Token>,
    next: usize,
    depth: usize,
    mistakes: Vec<Mistake>,
}

impl<'t> Format<'t> {
    /// Parses any text.
    pub fn parse(text: &'t str) -> Format<'t> {
        let mut parser = FormatParser {
            text,
            tokens: tokens(text),
            next: 0,
            depth: 0,
            mistakes: Vec::new(),
        };
        let elements = parser.elements("");
        Format {
            text,
            elements,
            mistakes: parser.mistakes,
            tokens: parser.tokens,
        }
    }

    /// Whether it has the variable of this name anywhere.
    pub(super) fn names(&self, name: &str) -> bool {
        self.tokens.iter().any(|token| {
            token.kind == TokenKind::Variable
                && &self.text[token.range.start + 1..token.range.end] == name
        })
    }
}

impl<'t> Element<'t> {
    /// The elements right inside it.
    pub fn children(&self) -> Vec<&Element<'t>> {
        match &self.form {
            Form::Directive(_, arguments) | Form::Custom(_, arguments) => {
                arguments.iter().collect()
            }
            Form::Group(then, otherwise) => then.iter().chain(otherwise).collect(),
            Form::Clauses(clauses) => clauses.iter().flatten().collect(),
            _ => Vec::new(),
        }
    }

    /// It and all inside it.
    pub fn descendants(&self) -> Vec<&Element<'t>> {
        [self]
            .into_iter()
            .chain(self.children().into_iter().flat_map(Element::descendants))
            .collect()
    }

    /// What is inside any `qualified`, which changes only how that is printed.
    pub fn plain(&self) -> &Element<'t> {
        match &self.form {
            Form::Directive("qualified", inner) => inner.first().map_or(self, Element::plain),
            _ => self,
        }
    }

    /// Whether it is a literal that only spaces the output.
    pub fn is_blank(&self) -> bool {
        matches!(self.form, Form::Literal("" | " " | "\\n"))
    }
}

impl<'t> FormatParser<'t> {
    fn peek(&self) -> Option<TokenKind> {
        Some(self.tokens.get(self.next)?.kind)
    }

    /// The bytes of the token before the next. It is only asked for inside an element, whose first token has been taken.
    fn last_taken(&self) -> Range<usize> {
        self.tokens[self.next - 1].range.clone()
    }

    fn eat(&mut self, mark: char) -> Option<Range<usize>> {
        let token = self
            .tokens
            .get(self.next)
            .filter(|token| token.kind == TokenKind::Mark(mark))?;
        self.next += 1;
        Some(token.range.clone())
    }

    /// Notes a mistake, unless it only follows from one at the same token or the one before.
    fn mistake(&mut self, range: Range<usize>, message: impl Into<String>, meant: Option<String>) {
        let before = self.tokens[..self
            .tokens
            .partition_point(|token| token.range.start < range.start)]
            .last();
        if self
            .mistakes
            .last()
            .is_none_or(|last| last.range.end < before.map_or(0, |token| token.range.end))
        {
            self.mistakes.push(Mistake {
                range,
                message: message.into(),
                meant,
            });
        }
    }

    /// Takes a mark that must come next. If it does not, that is shown at the token before.
    fn expect(&mut self, mark: char, purpose: &str) -> bool {
        let is_there = self.eat(mark).is_some();
        if !is_there {
            self.mistake(
                self.last_taken(),
                format!("a `{mark}` must follow here, {purpose}"),
                None,
            );
        }
        is_there
    }

    /// Elements up to one of some marks, or the end.
    fn elements(&mut self, ends: &str) -> Vec<Element<'t>> {
        let mut elements = Vec::new();
        while self
            .peek()
            .is_some_and(|kind| !matches!(kind, TokenKind::Mark(mark) if ends.contains(mark)))
        {
            elements.extend(self.element());
        }
        elements
    }

    /// Takes at least one token.
    fn element(&mut self) -> Option<Element<'t>> {
        let Token { kind, range: head } = self.tokens.get(self.next)?.clone();
        let word = &self.text[head.clone()];
        self.next += 1;
        if self.depth == DEEPEST {
            self.mistakes.push(Mistake {
                range: head,
                message: format!("this is nested more than {DEEPEST} deep"),
                meant: None,
            });
            self.next = self.tokens.len();
            return None;
        }
        self.depth += 1;
        let form = match kind {
            TokenKind::Literal => Some(Form::Literal(&word[1..word.len() - 1])),
            TokenKind::String => Some(Form::String),
            TokenKind::Variable => Some(Form::Variable(&word[1..])),
            TokenKind::Directive => Some(self.directive(word)),
            TokenKind::Mark('(') => Some(self.group()),
            _ => self.stray(kind, head.clone()),
        };
        self.depth -= 1;
        Some(Element {
            form: form?,
            head,
            caret: self.eat('^'),
        })
    }

    /// Reports a token that begins no element. A misspelt directive is read as the one that was meant.
    fn stray(&mut self, kind: TokenKind, range: Range<usize>) -> Option<Form<'t>> {
        let word = &self.text[range.clone()];
        let near = td_eval::spelling::closest(
            word,
            DIRECTIVES
                .into_iter()
                .map(|known| (known.as_bytes(), known)),
        )
        .filter(|_| kind == TokenKind::Word);
        let (message, meant) = match (near, word) {
            (Some(near), _) => (
                format!("there is no directive `{word}`; did you mean `{near}`?"),
                Some(near.to_owned()),
            ),
            (_, "`" | "\"") => (format!("this {word} is never closed"), None),
            (_, "$") => ("a name must follow this `$`".to_owned(), None),
            (_, "^") => (
                "a `^` follows the element that anchors an optional group".to_owned(),
                None,
            ),
            _ => (
                format!("`{word}` is no directive; to print it, put it between backticks"),
                Some(format!("`{word}`")),
            ),
        };
        self.mistake(range, message, meant);
        near.map(|near| self.directive(near))
    }

    fn directive(&mut self, name: &'t str) -> Form<'t> {
        match name {
            "custom" => {
                self.expect('<', "before the name of the custom directive");
                let own = self
                    .tokens
                    .get(self.next)
                    .filter(|token| token.kind == TokenKind::Word)
                    .map(|token| token.range.clone());
                self.next += usize::from(own.is_some());
                if own.is_none() {
                    self.mistake(
                        self.last_taken(),
                        "the name of the custom directive must follow here",
                        None,
                    );
                }
                if !self.expect(
                    '>',
                    "after the name of the custom directive, which is one word",
                ) {
                    self.skip_to_arguments();
                }
                Form::Custom(own.unwrap_or_default(), self.arguments(name, 1..usize::MAX))
            }
            "oilist" => {
                let mut clauses = Vec::new();
                if self.expect('(', "before the clauses of `oilist`") {
                    clauses.push(self.elements("|)"));
                    while self.eat('|').is_some() {
                        clauses.push(self.elements("|)"));
                    }
                    self.expect(')', "to close `oilist`");
                }
                Form::Clauses(clauses)
            }
            "type" | "ref" | "qualified" => Form::Directive(name, self.arguments(name, 1..2)),
            "functional-type" => Form::Directive(name, self.arguments(name, 2..3)),
            "struct" => Form::Directive(name, self.arguments(name, 1..usize::MAX)),
            _ => Form::Directive(name, Vec::new()),
        }
    }

    /// Passes over what is left of a name such as `ns::Name>`.
    fn skip_to_arguments(&mut self) {
        while matches!(self.peek(), Some(kind) if !matches!(kind, TokenKind::Mark('(') | TokenKind::Variable | TokenKind::Literal))
        {
            self.next += 1;
        }
    }

    fn arguments(&mut self, name: &str, counts: Range<usize>) -> Vec<Element<'t>> {
        let mut arguments = Vec::new();
        if !self.expect('(', &format!("before the arguments of `{name}`")) {
            return arguments;
        }
        let open = self.last_taken();
        let mistakes = self.mistakes.len();
        while self.peek().is_some_and(|kind| kind != TokenKind::Mark(')')) {
            arguments.extend(self.element());
            match (self.eat(','), self.peek()) {
                (Some(comma), None | Some(TokenKind::Mark(')'))) => {
                    self.mistake(comma, "an argument must follow this `,`", None)
                }
                (None, Some(TokenKind::Variable | TokenKind::String)) if counts.end > 2 => {
                    _ = self.expect(',', "between two arguments")
                }
                (None, _) => break,
                _ => {}
            }
        }
        self.expect(')', &format!("to close `{name}`"));
        if !counts.contains(&arguments.len()) && self.mistakes.len() == mistakes {
            let at_least = if counts.len() > 1 { "at least " } else { "" };
            self.mistake(
                open,
                format!(
                    "`{name}` takes {at_least}{}, and is given {}",
                    td_sema::words::counted(counts.start, "argument"),
                    arguments.len()
                ),
                None,
            );
        }
        arguments
    }

    fn group(&mut self) -> Form<'t> {
        let then = self.branch();
        let mut otherwise = Vec::new();
        if self.tokens[self.next - 1].kind != TokenKind::Mark(')') {
            return Form::Group(then, otherwise);
        }
        if self.eat(':').is_some() && self.expect('(', "to open the other branch") {
            otherwise = self.branch();
        }
        self.expect(
            '?',
            "to end the optional group; a bracket that is printed stands between backticks",
        );
        Form::Group(then, otherwise)
    }

    fn branch(&mut self) -> Vec<Element<'t>> {
        let open = self.last_taken();
        let elements = self.elements(")");
        if self.eat(')').is_none() {
            self.mistake(open, "this `(` is never closed", None);
        } else if elements.is_empty() {
            self.mistake(open, "this group is empty", None);
        }
        elements
    }
}
