//! What the cursor is on.

use td_eval::facts::{Role, Target};
use td_eval::hir::StmtKind;
use td_eval::{Evaluation, File, Op};
use td_syntax::{SyntaxKind, SyntaxToken, TextRange, TextSize, preprocess};

use crate::usages::Lookup;
use crate::{Code, Expression, Statement, operands};

/// The thing at a cursor.
#[derive(Clone)]
pub enum Subject<'a> {
    /// A name that evaluation has resolved.
    Name(Code<'a>, Role, Target),
    /// The name or keyword of a `def`, `defm`, `foreach` or `if`.
    DefiningStatement(Statement<'a>),
    /// The field of an outer `let`.
    OuterLet(Code<'a>),
    /// A piece of the name in this `!cast` to a record.
    Cast(Expression<'a>),
    /// A `$name` in this token, which may be a string.
    Operand(Code<'a>, &'a str),
    /// An `include`, with the file that it finds.
    Include(Option<File>),
    /// The name in a directive.
    Macro(String),
    /// The name of this operation.
    Operator(Op, Expression<'a>),
    /// An integer literal.
    Number(i64),
    /// A bracket or a `#` of this expression.
    Expression(Expression<'a>),
}

impl<'a> Subject<'a> {
    /// The subject at `offset` in a token of `file`, and its range. The pass must have come that far.
    pub fn at(
        eval: &'a Evaluation,
        file: File,
        token: &SyntaxToken,
        offset: TextSize,
    ) -> Option<(Subject<'a>, TextRange)> {
        let range = token.text_range();
        if token.kind() == SyntaxKind::Directive {
            let name = preprocess::directive_at(token.text(), 0)?.operand;
            return (!name.is_empty()).then(|| {
                (
                    Subject::Macro(token.text()[name].to_owned()),
                    name + range.start(),
                )
            });
        }
        let code = Code::token_at(eval, file, range.start())?;
        if matches!(token.kind(), SyntaxKind::String | SyntaxKind::Code)
            && let Some((place, name)) =
                operands::in_token(code).find(|(place, _)| place.range.contains_inclusive(offset))
        {
            return Some((Subject::Operand(code, name), place.range));
        }
        if let Some(def) = Subject::tested_def(code) {
            return Some((def, code.letters().range));
        }
        let subject = Subject::of_token(code, token.kind());
        let word = code.text().trim_matches('"');
        if subject.is_none()
            && token.kind() == SyntaxKind::String
            && preprocess::is_macro_name(word)
            && operands::is_pasted_as_name(code)
        {
            return Some((Subject::Operand(code, word), code.letters().range));
        }
        Some((subject?, range))
    }

    /// The def whose whole name is the string of an `!exists`.
    fn tested_def(string: Code<'a>) -> Option<Subject<'a>> {
        let name = string.text().strip_prefix('"')?.strip_suffix('"')?;
        string
            .expressions_around()
            .last()?
            .parent()
            .filter(|outer| outer.op() == Some(Op::Exists))?;
        Some(Subject::Name(
            string,
            Role::Reads,
            Target::Def(string.eval.record(name)?.def_id()),
        ))
    }

    fn of_token(token: Code<'a>, kind: SyntaxKind) -> Option<Subject<'a>> {
        let statement = token.statement();
        if matches!(statement.syntax.kind, StmtKind::Include) {
            let mut includes = token
                .eval
                .walk()
                .inclusion_of(token.unit.file)?
                .includes
                .iter();
            return Some(Subject::Include(
                includes
                    .find(|include| include.range.start() == statement.code.range().start())?
                    .file,
            ));
        }
        if kind == SyntaxKind::Ident {
            if let Some(fact) = token.fact() {
                return Some(Subject::Name(token, fact.role, fact.target));
            }
            if statement
                .syntax
                .let_items()
                .iter()
                .any(|item| item.field == Some(token.span))
            {
                return Some(Subject::OuterLet(token));
            }
        }
        let innermost = token.expressions_around().last();
        match kind {
            SyntaxKind::DagName => Some(Subject::Operand(token, &token.text()[1..])),
            SyntaxKind::Bang => Some(Subject::Operator(innermost?.op()?, innermost?)),
            SyntaxKind::Int | SyntaxKind::BinaryInt => {
                td_syntax::literal::integer(token.text()).map(Subject::Number)
            }
            SyntaxKind::Ident | SyntaxKind::String => {
                let casts = token
                    .expressions_around()
                    .filter(|&expr| expr.op() == Some(Op::Cast) && Lookup::of(expr).is_some());
                casts
                    .last()
                    .map(Subject::Cast)
                    .or_else(|| Subject::defining_statement(token))
            }
            kind if kind.is_keyword() => Subject::defining_statement(token),
            _ => innermost.map(Subject::Expression),
        }
    }

    /// The statement that makes records, if `token` is its keyword or in its name.
    fn defining_statement(token: Code<'a>) -> Option<Subject<'a>> {
        let statement = token.statement();
        let makes_records = matches!(
            statement.syntax.kind,
            StmtKind::Def(_) | StmtKind::Defm(_) | StmtKind::Foreach(_) | StmtKind::If(_)
        );
        let is_heading = token == statement.code.first() || statement.heading().contains(token);
        (makes_records && is_heading).then_some(Subject::DefiningStatement(statement))
    }
}
