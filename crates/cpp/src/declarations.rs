//! What a text declares itself: variables, parameters, aliases, classes and enumerators, and the namespaces that it uses.

use rustc_hash::FxHashMap;

use crate::scopes::{BlockKind, QualifiedName, is_defined};
use crate::source::{CppSource, FARTHEST, Token};

/// The words that stand before an expression, and so are not the type of a declaration.
const NO_TYPES: [&str; 24] = [
    "return",
    "case",
    "else",
    "new",
    "delete",
    "goto",
    "throw",
    "do",
    "sizeof",
    "define",
    "ifdef",
    "ifndef",
    "undef",
    "operator",
    "friend",
    "public",
    "private",
    "protected",
    "virtual",
    "struct",
    "class",
    "typename",
    "using",
    "namespace",
];

/// How many tokens back the type of a variable in a list may be.
const MOST_DECLARED: usize = 40;

/// The tokens that declare something.
#[derive(Default)]
pub(crate) struct Declarations<'t> {
    /// For each name, its tokens in order.
    by_name: FxHashMap<&'t str, Vec<u32>>,
    /// The last word of each `using namespace`.
    directives: Vec<u32>,
}

/// What a name is declared as.
pub(crate) enum DeclaredAs<'s, 't> {
    /// A variable, a parameter or a function, with the last token of its type.
    Typed(Token<'s, 't>),
    /// Another name for the type or the namespace that ends at this token.
    Alias(Token<'s, 't>),
    /// The name in `using a::b;`.
    Import,
    Class,
    /// A `typename` of a template.
    Generic,
    /// An enumerator, or a part of `auto [a, b]`.
    Other,
}

impl<'s, 't> DeclaredAs<'s, 't> {
    /// None if the word only uses a name.
    pub fn of(word: Token<'s, 't>) -> Option<DeclaredAs<'s, 't>> {
        let previous = word.previous()?;
        let next = word.next()?;
        let is_in_list = |keyword: Token| {
            keyword
                .previous()
                .is_some_and(|mark| mark.is_any(&["<", ","]))
        };
        match (previous.text(), next.text()) {
            ("typename" | "class", "," | ">" | "=") if is_in_list(previous) => {
                Some(DeclaredAs::Generic)
            }
            ("class" | "struct" | "union" | "enum", ";" | "{" | ":" | "final") => {
                Some(DeclaredAs::Class)
            }
            ("using" | "namespace", "=") => Some(DeclaredAs::Alias(last_before(next, &[";"])?)),
            ("::", ";") => {
                let lead = QualifiedName::ending_at(word)?.lead()?;
                lead.is("using").then_some(DeclaredAs::Import)
            }
            (",", "," | ";" | "=") if let Some(first) = first_declarator(word) => Some(first),
            ("{" | "," | "[", "," | "=" | "}" | "]") => {
                let list = word.parent()?;
                let is_binding = list.is("[") && list.head().take(2).any(|token| token.is("auto"));
                let is_enum = list.is("{") && list.head().any(|token| token.is("enum"));
                (is_binding || is_enum).then_some(DeclaredAs::Other)
            }
            (_, "=" | ";" | "," | ")" | "(" | "{" | ":" | "[") => typed(word, next),
            _ => None,
        }
    }
}

/// The last token after `start` and before one of some marks or the end of the brackets.
pub(crate) fn last_before<'s, 't>(start: Token<'s, 't>, ends: &[&str]) -> Option<Token<'s, 't>> {
    let last = start
        .following()
        .take(FARTHEST)
        .take_while(|token| !token.is_any(ends))
        .last()?;
    Some(last.partner().unwrap_or(last))
}

/// The declaration of `a`, for the `c` of `Type a, b = 1, c;`.
fn first_declarator<'s, 't>(word: Token<'s, 't>) -> Option<DeclaredAs<'s, 't>> {
    if word.parent().is_some_and(|block| {
        !block.is("{")
            || block
                .previous()
                .is_some_and(|mark| mark.is_any(&["=", ",", "(", "]"]))
    }) {
        return None;
    }
    let ends_declarator = |token: &Token| token.next().is_some_and(|next| next.is_any(&[",", "="]));
    let first = word
        .head()
        .take(MOST_DECLARED)
        .filter(|token| token.is_word() && ends_declarator(token))
        .last()?;
    typed(first, first.next()?)
}

/// The declaration of a word that follows a type.
fn typed<'s, 't>(word: Token<'s, 't>, next: Token<'s, 't>) -> Option<DeclaredAs<'s, 't>> {
    let end = word
        .preceding()
        .take(FARTHEST)
        .find(|token| !token.is_any(&["*", "&", "&&", "const"]))?;
    if !(end.is_word() || end.is(">")) || end.is_any(&NO_TYPES) {
        return None;
    }
    let lead = QualifiedName::ending_at(end)?.lead();
    if lead.is_some_and(|lead| lead.is("typedef")) {
        return Some(DeclaredAs::Alias(end));
    }
    if word.previous() != Some(end) {
        // `a & b` is an expression, unless it starts a statement or a parameter.
        let starts = lead.is_none_or(|lead| {
            lead.is_any(&[";", "{", "}", "(", ",", ":"])
                || (lead.is_word() && !lead.is_any(&NO_TYPES))
        });
        let is_parameter = || {
            word.parent().is_some_and(|list| {
                is_defined(list)
                    && !list
                        .previous()
                        .is_some_and(|name| name.is_any(&["if", "while", "switch"]))
            })
        };
        if !starts || (next.is_any(&[",", ")"]) && !is_parameter()) {
            return None;
        }
    }
    Some(DeclaredAs::Typed(end))
}

impl<'t> CppSource<'t> {
    fn declarations(&self) -> &Declarations<'t> {
        self.declarations.get_or_init(|| {
            let mut found = Declarations::default();
            for word in self.tokens().filter(|token| token.is_word()) {
                if word.is("namespace") && word.after("using").is_some() {
                    found
                        .directives
                        .extend(last_before(word, &[";"]).map(|last| last.index));
                } else if DeclaredAs::of(word).is_some() {
                    found
                        .by_name
                        .entry(word.text())
                        .or_default()
                        .push(word.index);
                }
            }
            found
        })
    }
}

impl<'s, 't> Token<'s, 't> {
    /// The word that declares what `name` means at this token, if this text has it.
    pub fn declaration_of(self, name: &str) -> Option<Token<'s, 't>> {
        let all = self.source.declarations().by_name.get(name)?;
        let (earlier, later) = all.split_at(all.partition_point(|&index| index <= self.index));
        let tokens = |index: &u32| self.source.token(*index);
        // A method sees the members that are declared after it.
        let is_member = |word: &Token| {
            word.parent().is_some_and(|body| {
                body.is("{")
                    && self.is_inside(body)
                    && matches!(BlockKind::of(body), BlockKind::Class(_))
            })
        };
        let nearest = earlier
            .iter()
            .rev()
            .take(FARTHEST)
            .filter_map(tokens)
            .find(|&word| self.sees(word));
        nearest.or_else(|| {
            later
                .iter()
                .take(FARTHEST)
                .filter_map(tokens)
                .find(is_member)
        })
    }

    /// The namespaces whose names a `using namespace` brings to this token.
    pub fn used_namespaces(self) -> Vec<QualifiedName<'s, 't>> {
        let directives = self.source.declarations().directives.iter();
        let earlier = directives
            .take_while(|&&index| index < self.index)
            .filter_map(|&index| self.source.token(index));
        earlier
            .filter(|&last| self.sees(last))
            .filter_map(QualifiedName::ending_at)
            .collect()
    }

    fn is_inside(self, bracket: Token) -> bool {
        bracket.index < self.index && bracket.partner().is_none_or(|end| self.index < end.index)
    }

    /// Whether what an earlier `word` declares is in scope here.
    fn sees(self, word: Token) -> bool {
        let mut scope = word.parent();
        // Parameters, conditions and the arguments of a template last until the end of their statement.
        let mut in_head = matches!(DeclaredAs::of(word), Some(DeclaredAs::Generic)).then_some(word);
        while let Some(bracket) = scope.filter(|&bracket| !self.is_inside(bracket)) {
            match bracket.text() {
                "(" if in_head.is_none() => in_head = Some(bracket),
                "[" => {}
                "{" if matches!(
                    BlockKind::of(bracket),
                    BlockKind::Enum | BlockKind::Namespace(_)
                ) && is_open_to(bracket) => {}
                _ => return false,
            }
            scope = bracket.parent();
        }
        let Some(start) = in_head else { return true };
        let ends_statement = |token: &Token| {
            token.is_any(&[";", "{"])
                && !self.is_inside_or_before(*token)
                && !token.following().next().is_some_and(|next| next.is("else"))
        };
        !start
            .following()
            .take(FARTHEST)
            .take_while(|token| token.index < self.index)
            .any(|token| ends_statement(&token))
    }

    fn is_inside_or_before(self, token: Token) -> bool {
        self.index <= token.partner().unwrap_or(token).index
    }
}

/// Whether the names in a plain enum or a namespace without a name are seen outside it.
fn is_open_to(brace: Token) -> bool {
    match BlockKind::of(brace) {
        BlockKind::Namespace(words) => words.is_empty(),
        _ => !brace.head().any(|token| token.is_any(&["class", "struct"])),
    }
}
