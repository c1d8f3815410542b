//! A run of a statement's tokens, which every typed node is.

use td_eval::facts::{NameFact, Role, Target};
use td_eval::hir::{ExprKind, Span, StmtKind};
use td_eval::{Evaluation, File, Location, Site, Unit};
use td_syntax::{TextRange, TextSize};

use super::{Expression, Statement};

/// Some tokens of one top-level statement. Two are equal if they are the same place.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    /// The evaluation that gives it its meaning.
    pub eval: &'a Evaluation,
    /// The top-level statement.
    pub unit: &'a Unit,
    /// Its tokens in that.
    pub span: Span,
}

/// How far a piece of code can be moved before one of its names loses its meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It names only global things.
    Anywhere,
    /// A template argument, `NAME`, or the variable of a loop or block: anywhere in its scope.
    Scope,
    /// A field: into any body that has it.
    Fields,
    /// The def's own name, or a `defvar` of its body.
    Body,
}

impl PartialEq for Code<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.site() == other.site()
    }
}

impl<'a> Code<'a> {
    /// The code at a site, if the pass has come to it.
    pub fn at(eval: &'a Evaluation, site: Site) -> Option<Code<'a>> {
        Some(Code {
            eval,
            unit: eval.unit(site.unit)?,
            span: site.span,
        })
    }

    /// The tokens that lie inside a place.
    pub fn inside(eval: &'a Evaluation, place: Location) -> Option<Code<'a>> {
        Code::at(eval, eval.site_of(place)?)
    }

    /// The token that holds the byte at `offset`.
    pub fn token_at(eval: &'a Evaluation, file: File, offset: TextSize) -> Option<Code<'a>> {
        let unit = eval.unit_at(file, offset)?;
        Some(Code {
            eval,
            unit,
            span: unit.statement.token_at(offset - unit.offset)?,
        })
    }

    /// Other tokens of the same statement.
    pub fn part(self, span: Span) -> Code<'a> {
        Code { span, ..self }
    }

    /// Its place, in terms that stay the same when the statement moves.
    pub fn site(self) -> Site {
        self.unit.site(self.span)
    }

    /// Its place in its file.
    pub fn location(self) -> Location {
        self.unit.locate(self.span)
    }

    /// Its range in its file.
    pub fn range(self) -> TextRange {
        self.location().range
    }

    /// Its source, with the comments and layout between the tokens.
    pub fn text(self) -> &'a str {
        self.unit.statement.text(self.span)
    }

    /// Its source on one line, cut to about `limit` bytes.
    pub fn one_line(self, limit: usize) -> String {
        td_syntax::text::one_line(self.text(), limit)
    }

    /// Whether all of `inner` is part of it.
    pub fn contains(self, inner: Code) -> bool {
        self.unit.id == inner.unit.id && self.span.contains(inner.span)
    }

    /// Its first token.
    pub fn first(self) -> Code<'a> {
        self.part(Span::token(self.span.start))
    }

    /// Its last token.
    pub fn last(self) -> Code<'a> {
        self.part(Span::token(self.span.end.saturating_sub(1)))
    }

    /// The token after it.
    pub fn next(self) -> Code<'a> {
        self.part(Span::token(self.span.end))
    }

    /// The token before it, or its own first one at the start of the statement.
    pub fn previous(self) -> Code<'a> {
        self.part(Span::token(self.span.start.saturating_sub(1)))
    }

    /// Each of its tokens.
    pub fn tokens(self) -> impl DoubleEndedIterator<Item = Code<'a>> + ExactSizeIterator + Clone {
        self.span.tokens().map(move |token| self.part(token))
    }

    /// The text of each token.
    pub fn words(self) -> impl Iterator<Item = &'a str> + Clone {
        self.tokens().map(Code::text)
    }

    /// Whether the tokens are the same, whatever the layout.
    pub fn reads_like(self, other: Code) -> bool {
        self.words().eq(other.words())
    }

    /// The letters of a name, which for a named argument or an operand may stand in quotes.
    pub fn letters(self) -> Location {
        let word = self.text();
        let letters = word
            .strip_prefix('$')
            .unwrap_or_else(|| word.trim_matches('"'));
        let start = self.range().start() + TextSize::new(word.starts_with(['"', '$']).into());
        Location {
            file: self.unit.file,
            range: TextRange::at(start, TextSize::of(letters)),
        }
    }

    /// Each token in it that evaluation has resolved.
    pub fn names(self) -> impl Iterator<Item = (Code<'a>, &'a NameFact)> {
        self.eval
            .facts(self.unit.id)
            .names_in(self.span)
            .iter()
            .map(move |fact| (self.part(Span::token(fact.token)), fact))
    }

    /// What evaluation found out about its first token.
    pub fn fact(self) -> Option<&'a NameFact> {
        self.eval.facts(self.unit.id).name_at(self.span.start)
    }

    /// What its first token refers to.
    pub fn target(self) -> Option<Target> {
        self.fact().map(|fact| fact.target)
    }

    /// The innermost statement around it.
    pub fn statement(self) -> Statement<'a> {
        let top = &self.unit.statement.stmt;
        Statement::new(self, top.around(self.span).last().unwrap_or(top))
    }

    /// The expressions that hold it, outermost first.
    pub fn expressions_around(self) -> impl Iterator<Item = Expression<'a>> {
        let holds = move |expr: &Expression| expr.code.span.contains(self.span);
        std::iter::successors(self.statement().expressions().find(holds), move |outer| {
            outer.children().find(holds)
        })
    }

    /// If it is the `field` of `record.field`, that whole expression.
    pub fn field_access(self) -> Option<Expression<'a>> {
        self.expressions_around().last().filter(
            |expr| matches!(expr.syntax.kind, ExprKind::Field(_, Some(name)) if name == self.span),
        )
    }

    /// How far it can be moved.
    pub fn reach(self) -> Reach {
        self.names()
            .map(|(name, _)| self.reach_of(name))
            .max()
            .unwrap_or(Reach::Anywhere)
    }

    /// How far one of its tokens lets it be moved.
    pub fn reach_of(self, token: Code) -> Reach {
        match token
            .fact()
            .filter(|fact| fact.role == Role::Reads)
            .map(|fact| fact.target)
        {
            Some(Target::Field(..)) if token.field_access().is_none() => Reach::Fields,
            Some(Target::Local(site)) => match Code::at(self.eval, site) {
                Some(declared) if self.contains(declared) => Reach::Anywhere,
                Some(declared)
                    if matches!(
                        declared.statement().syntax.kind,
                        StmtKind::Def(_) | StmtKind::Class(_)
                    ) =>
                {
                    Reach::Body
                }
                _ => Reach::Scope,
            },
            Some(Target::Param(..)) => Reach::Scope,
            Some(Target::OwnDef(_)) => Reach::Body,
            _ => Reach::Anywhere,
        }
    }

    /// Its source with the comment before it that labels an argument, as in `/*width=*/8`.
    pub fn labelled_text(self) -> &'a str {
        let before = self.previous();
        let both = self.part(before.span.through(self.span)).text();
        let wider = both
            .strip_prefix(before.text())
            .unwrap_or(both)
            .trim_start();
        if wider.starts_with("/*") && self.span.start > 0 {
            wider
        } else {
            self.text()
        }
    }

    /// Its source with some tokens written otherwise.
    pub fn rewritten<E>(
        self,
        mut instead: impl FnMut(Code<'a>) -> Result<Option<String>, E>,
    ) -> Result<String, E> {
        let mut edit = td_syntax::TextEdit::default();
        for token in self.tokens() {
            if let Some(text) = instead(token)? {
                edit.replace(token.range() - self.range().start(), text);
            }
        }
        let Some(text) = edit.apply(self.text()) else {
            unreachable!("its tokens lie inside it, and apart")
        };
        Ok(text)
    }
}
