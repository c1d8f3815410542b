//! What the cursor is on.

use td_eval::facts::{NameFact, Role, Target, ValueFact};
use td_eval::hir::{Span, StmtKind};
use td_eval::{Evaluation, File, Interrupted, Link, Location, Op, Record, RecordId, Site, UnitId, View};
use td_syntax::preprocess::{self, Directive};
use td_syntax::{SyntaxKind, SyntaxNode, SyntaxToken, TextRange, TextSize};

use crate::Analysis;
use crate::source::statement_at;

#[derive(Clone, Debug)]
pub enum Subject {
    /// A name that evaluation has resolved.
    Name(Site, Role, Target),
    /// The name or keyword of a `def`, `defm`, `foreach` or `if`. The site is the whole statement.
    Maker(Site),
    /// The field of an outer `let`.
    OuterLet(Site),
    /// A piece of the name in a `!cast` to a record, with the whole cast.
    Cast(UnitId, ValueFact),
    /// A `$name`, in a dag or in a string.
    Operand(Site, String),
    Include(Option<File>),
    Macro(String),
    Operator(Op, Site),
    Number(i64),
    /// A bracket or a `#`, with the expression that it belongs to.
    Expression(Site),
}

impl Analysis<'_> {
    /// The subject at `offset`, and its range. Only the statements up to it are evaluated.
    pub fn subject(&mut self, file: File, offset: TextSize) -> Result<Option<(Subject, TextRange)>, Interrupted> {
        let Some(token) = self.token_at(file, offset) else { return Ok(None) };
        self.session.run_through(self.db, file, token.text_range().start())?;
        let inner: Option<(Subject, TextRange)> = match token.kind() {
            SyntaxKind::Directive => macro_in(&token),
            SyntaxKind::String | SyntaxKind::Code => self.operand_in(file, &token, offset),
            _ => None,
        };
        Ok(inner.or_else(|| Some((self.token_subject(file, &token)?, token.text_range()))))
    }

    fn operand_in(&self, file: File, token: &SyntaxToken, offset: TextSize) -> Option<(Subject, TextRange)> {
        let start: TextSize = token.text_range().start();
        let (range, name): (TextRange, &str) =
            operands_in(token.text()).find(|(range, _)| (*range + start).contains_inclusive(offset))?;
        Some((
            Subject::Operand(self.session.site_of(Location { file, range: token.text_range() })?, name.to_owned()),
            range + start,
        ))
    }

    fn token_subject(&self, file: File, token: &SyntaxToken) -> Option<Subject> {
        let site_of = |range: TextRange| -> Option<Site> { self.session.site_of(Location { file, range }) };
        let (parent, site): (SyntaxNode, Site) = (token.parent()?, site_of(token.text_range())?);
        if let Some(include) = token.parent_ancestors().take(2).find(|node| node.kind() == SyntaxKind::Include) {
            let includes: &[td_eval::Include] = &self.session.walk().inclusion_of(file)?.includes;
            return Some(Subject::Include(
                includes.iter().find(|found| found.range.start() == include.text_range().start())?.file,
            ));
        }
        if let Some(&NameFact { role, target, .. }) =
            self.session.facts(site.unit).name_at(site.span.start).filter(|_| token.kind() == SyntaxKind::Ident)
        {
            return Some(Subject::Name(site, role, target));
        }
        match token.kind() {
            SyntaxKind::DagName => Some(Subject::Operand(site, token.text()[1..].to_owned())),
            SyntaxKind::Bang => Some(Subject::Operator(Op::named(&token.text()[1..])?, site_of(parent.text_range())?)),
            SyntaxKind::Int | SyntaxKind::BinaryInt => td_syntax::literal::integer(token.text()).map(Subject::Number),
            SyntaxKind::Ident if parent.parent()?.kind() == SyntaxKind::LetItem && parent.prev_sibling().is_none() => {
                Some(Subject::OuterLet(site))
            }
            SyntaxKind::Ident | SyntaxKind::String => {
                self.cast_around(file, token).or_else(|| maker_at(self.session, site))
            }
            kind if kind.is_keyword() => maker_at(self.session, site),
            _ => parent.kind().is_value().then(|| site_of(parent.text_range()).map(Subject::Expression))?,
        }
    }

    fn cast_around(&self, file: File, token: &SyntaxToken) -> Option<Subject> {
        let operations = token.parent_ancestors().filter(|node| node.kind() == SyntaxKind::Operation);
        operations
            .filter_map(|operation| self.session.site_of(Location { file, range: operation.text_range() }))
            .find_map(|site| {
                let fact: &ValueFact = self.session.facts(site.unit).value_at(site.span)?;
                is_record_cast(self.session, site.unit, fact).then_some(Subject::Cast(site.unit, *fact))
            })
    }
}

/// Whether the expression looks a record up by its name.
pub fn is_record_cast(session: &Evaluation, unit: UnitId, fact: &ValueFact) -> bool {
    let found: bool = match session.val(fact.value).view() {
        View::Def(_) => true,
        View::Operation(Op::Cast, &[name]) => session.val(name).ty() == td_eval::Type::STRING,
        _ => false,
    };
    found
        && session.source(Site { unit, span: Span::token(fact.span.start) }) == "!cast"
        && session.source(Site { unit, span: fact.span }).ends_with(')')
}

fn macro_in(token: &SyntaxToken) -> Option<(Subject, TextRange)> {
    let directive: Directive =
        preprocess::directive_at(token.text(), 0).filter(|directive| !directive.operand.is_empty())?;
    Some((Subject::Macro(token.text()[directive.operand].to_owned()), directive.operand + token.text_range().start()))
}

/// The `$name`s and `${name:modifier}`s in a string, each with the range of the name alone.
pub fn operands_in(text: &str) -> impl Iterator<Item = (TextRange, &str)> {
    let names = td_isa::operands::names_in(text).filter(|(_, name)| preprocess::is_macro_name(name));
    names.map(|(start, name)| (TextRange::at(TextSize::new(start as u32), TextSize::of(name)), name))
}

/// The statement that makes records, if `site` is its keyword or in its name.
pub fn maker_at(session: &Evaluation, site: Site) -> Option<Subject> {
    let (unit, stmt) = statement_at(session, site)?;
    let in_name: bool = match &stmt.kind {
        StmtKind::Def(def) | StmtKind::Defm(def) => def.name.as_ref().is_some_and(|name| name.span.contains(site.span)),
        StmtKind::Foreach(_) | StmtKind::If(_) => false,
        _ => return None,
    };
    (in_name || site.span.start == stmt.span.start).then(|| Subject::Maker(unit.site(stmt.span)))
}

/// The records that come from a statement: those that it makes itself or through any `defm`.
pub fn records_made_by(session: &Evaluation, statement: Site) -> Vec<RecordId> {
    let comes_from = |record: &Record| -> bool {
        let mut links = record.origin().links().filter(|link| link.link != Link::Inherited);
        record.kind() != td_eval::RecordKind::Instance
            && links.any(|link| link.site.unit == statement.unit && statement.span.contains(link.site.span))
    };
    match session.template_of(statement.unit) {
        None if session.records_of(statement.unit).next().is_some() => {
            session.records_of(statement.unit).filter(comes_from).map(|record| record.id).collect()
        }
        _ => session.records().filter(comes_from).map(|record| record.id).collect(),
    }
}
