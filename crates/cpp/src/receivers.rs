//! The class that a method is called on, as far as its function spells that out.

use crate::declarations::{DeclaredAs, last_before};
use crate::scopes::{QualifiedName, Surroundings};
use crate::source::Token;

/// The function templates that give a `T`, or a range of them, when they are called as `name<T>(…)`.
const GIVE_THEIR_ARGUMENT: [&str; 19] = [
    "cast",
    "dyn_cast",
    "cast_or_null",
    "dyn_cast_or_null",
    "cast_if_present",
    "dyn_cast_if_present",
    "static_cast",
    "create",
    "replaceOpWithNewOp",
    "getDefiningOp",
    "getParentOfType",
    "getOps",
    "lookup",
    "lookupSymbol",
    "lookupNearestSymbolFrom",
    "getAttrOfType",
    "getAttr",
    "getType",
    "Case",
];
/// The static methods that give an object of their class.
const FACTORIES: [&str; 3] = ["create", "get", "getChecked"];
/// How many variables and aliases one type is followed through.
const MOST_STEPS: usize = 8;

/// The type of an expression.
pub(crate) enum Receiver<'s, 't> {
    /// A class, as it is written at a token.
    Class(Vec<&'t str>, Token<'s, 't>),
    /// The class that a generator puts this C++ into.
    Outer,
    /// An argument of a template.
    Generic,
    /// It is no method: the function that calls it is in no class.
    Nothing,
    Unknown,
}

/// Works out receivers.
#[derive(Clone, Copy)]
pub(crate) struct Inference<'v> {
    /// What the names of classes end in that offer the methods of another, as `AddOpAdaptor` does for `AddOp`.
    pub views: &'v [&'v str],
}

impl Inference<'_> {
    /// What the member that a word names belongs to.
    pub fn receiver<'s, 't>(self, word: Token<'s, 't>) -> Receiver<'s, 't> {
        let Some(mark) = word
            .previous()
            .filter(|mark| mark.is_any(&[".", "->", "::"]))
        else {
            return this(word);
        };
        match mark.previous() {
            Some(last) if mark.is("::") => self.of_type(last, false, 0),
            Some(last) => self.of_expression(last, mark.is("->"), 0),
            None => Receiver::Unknown,
        }
    }

    /// `is_pointer` says that the value may be in a wrapper, as in `optional<T>`.
    fn of_expression<'s, 't>(
        self,
        last: Token<'s, 't>,
        is_pointer: bool,
        steps: usize,
    ) -> Receiver<'s, 't> {
        if steps > MOST_STEPS {
            return Receiver::Unknown;
        }
        if last.is(")") {
            return self.of_call(last, steps).unwrap_or(Receiver::Unknown);
        }
        if last.is("this") {
            return this(last);
        }
        if !last.is_word() || !last.stands_alone() {
            return Receiver::Unknown;
        }
        let Some(declared) = last.declaration_of(last.text()) else {
            return Receiver::Unknown;
        };
        match DeclaredAs::of(declared) {
            Some(DeclaredAs::Typed(written)) if written.is("auto") => {
                let is_deref = last.after("*").is_some();
                self.of_auto(declared, is_pointer || is_deref, steps + 1)
                    .unwrap_or(Receiver::Unknown)
            }
            Some(DeclaredAs::Typed(written)) => self.of_type(written, is_pointer, steps + 1),
            _ => Receiver::Unknown,
        }
    }

    fn of_call<'s, 't>(self, close: Token<'s, 't>, steps: usize) -> Option<Receiver<'s, 't>> {
        let end = close.partner()?.previous()?;
        let Some(callee) = QualifiedName::ending_at(end)
            .filter(|path| !crate::is_keyword(path.last()) || end.is(">"))
        else {
            let inner = close.previous()?;
            return Some(self.of_expression(inner, inner.after("*").is_some(), steps + 1));
        };
        if end.is(">") {
            let argument =
                only_argument(end).filter(|_| GIVE_THEIR_ARGUMENT.contains(&callee.last()))?;
            return Some(self.of_type(argument, false, steps + 1));
        }
        if FACTORIES.contains(&callee.last()) {
            return Some(self.of_type(end.after("::")?.previous()?, false, steps + 1));
        }
        let is_constructor = callee.last().starts_with(|c: char| c.is_ascii_uppercase())
            && !callee.lead()?.is_any(&[".", "->"]);
        is_constructor.then(|| self.of_type(end, false, steps + 1))
    }

    /// The type of a variable from its initializer, or that of a lambda's parameter from the `Case<T>` around it.
    fn of_auto<'s, 't>(
        self,
        variable: Token<'s, 't>,
        is_pointer: bool,
        steps: usize,
    ) -> Option<Receiver<'s, 't>> {
        let mark = variable.next()?;
        if mark.is_any(&["=", ":"]) {
            let last = last_before(mark, &[";"])?;
            let is_choice = mark
                .following()
                .take_while(|token| token.index < last.index)
                .any(|token| token.is("?"));
            return (!is_choice).then(|| self.of_expression(last, is_pointer, steps));
        }
        let call = variable.parent()?.parent()?;
        call.after(">")?.angle_start()?.after("Case")?;
        self.of_call(call.partner()?, steps)
    }

    fn of_type<'s, 't>(
        self,
        last: Token<'s, 't>,
        is_pointer: bool,
        steps: usize,
    ) -> Receiver<'s, 't> {
        let Some(path) = QualifiedName::ending_at(last).filter(|_| steps <= MOST_STEPS) else {
            return Receiver::Unknown;
        };
        let view = self
            .views
            .iter()
            .find_map(|view| path.last().strip_suffix(view));
        if view.is_none() && is_pointer && last.is(">") {
            return only_argument(last).map_or(Receiver::Unknown, |inner| {
                self.of_type(inner, false, steps + 1)
            });
        }
        match path
            .first
            .declaration_of(path.first.text())
            .and_then(DeclaredAs::of)
        {
            Some(DeclaredAs::Generic) => return Receiver::Generic,
            Some(DeclaredAs::Alias(meant)) if path.words.len() == 1 => {
                return self.of_type(meant, is_pointer, steps + 1);
            }
            _ if path.first.is("$cppClass") => return Receiver::Outer,
            _ if path.first.text().starts_with('$') || path.first.is_any(&["auto", "decltype"]) => {
                return Receiver::Unknown;
            }
            _ => {}
        }
        let mut words = path.words.clone();
        match view {
            None => {}
            // `OpAdaptor` is a member of the pattern, and not the adaptor of a class `Op`.
            Some("" | "Op") if words.len() == 1 => return self.viewed(path.first, steps),
            Some("") => _ = words.pop(),
            Some(class) => {
                words.pop();
                words.push(class);
            }
        }
        Receiver::Class(words, path.first)
    }

    /// The class that a view without a qualifier is of: that of the first parameter, or else of the method.
    fn viewed<'s, 't>(self, view: Token<'s, 't>, steps: usize) -> Receiver<'s, 't> {
        let first = Surroundings::of(view).parameters.and_then(Token::next);
        let name = first.and_then(|first| last_before(first, &[","]));
        let is_before_it =
            |name: &Token<'s, 't>| name.before(",").and_then(Token::next) == Some(view);
        match name.filter(is_before_it).and_then(DeclaredAs::of) {
            Some(DeclaredAs::Typed(written)) => self.of_type(written, false, steps + 1),
            _ if first == Some(view) => this(view),
            _ => Receiver::Unknown,
        }
    }
}

/// The class whose method a token is in.
fn this<'s, 't>(token: Token<'s, 't>) -> Receiver<'s, 't> {
    match Surroundings::of(token).class {
        Some((words, _)) if words.first() == Some(&"$cppClass") => Receiver::Outer,
        Some((words, at)) => Receiver::Class(words, at),
        None => Receiver::Nothing,
    }
}

/// The last token of the one argument in `<…>`, given its `>`.
fn only_argument<'s, 't>(close: Token<'s, 't>) -> Option<Token<'s, 't>> {
    let open = close.angle_start()?;
    let last = close.preceding().find(|token| !token.is_any(&["*", "&"]))?;
    let lead = QualifiedName::ending_at(last)?.lead()?;
    (lead == open || lead.is_any(&["const", "typename"])).then_some(last)
}
