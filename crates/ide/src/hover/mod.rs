//! Hover: what a name is, and what it becomes.

mod fields;
mod patterns;
mod ranking;
pub(crate) mod records;
mod regexes;
mod templates;
mod values;

use td_eval::facts::Target;
use td_eval::{File, Site};
use td_sema::declarations::outer_let_targets;
use td_sema::{Analysis, Code, RootView, Statement, Subject, token_at};
use td_syntax::{SyntaxKind, TextRange, TextSize};

use crate::definition;
use crate::dialect::names;
use crate::doc::{Block, Doc, Inline, Line, code, text};

/// What to show for the cursor, and the range that it is about.
pub fn hover(view: &RootView, file: File, offset: TextSize) -> Option<(TextRange, Doc)> {
    let token = token_at(&view.tree(file), offset)?;
    if token.kind().is_trivia() && token.kind() != SyntaxKind::Directive {
        return None;
    }
    let mut analysis = view.analysis();
    if let Some(doc) = regexes::at(&mut analysis, file, &token) {
        return Some((token.text_range(), doc));
    }
    if let Some((range, meaning)) =
        Code::token_at(&analysis.snapshot, file, token.text_range().start())
            .and_then(|string| names::of_word(string, offset))
    {
        let mut doc = Doc::default();
        doc.extend(meaning.blocks);
        return Some((range, doc));
    }
    let (subject, range) = Subject::at(&analysis.snapshot, file, &token, offset)?;
    let mut doc = Doc::default();
    // Working out the values that an expression takes needs the snapshot to itself, so that comes last.
    let mut evaluated = None;
    let mut footer = Vec::new();
    if let Some(code) = Code::token_at(&analysis.snapshot, file, token.text_range().start()) {
        doc.push(patterns::types_at(&analysis, code));
        // A statement of one record shows its pattern with that record.
        let shows_record = matches!(subject, Subject::DefiningStatement(statement) if records::only_record(statement).is_some());
        if stands_for_pattern(code, &subject) && !shows_record {
            doc.extend(patterns::of_statement(&analysis, code.statement()));
        }
        doc.push(Block::Rule);
    }
    match subject {
        Subject::Name(name, _, target) => {
            evaluated = of_name(&analysis, &mut doc, &mut footer, name, target)
        }
        Subject::DefiningStatement(statement) => records::statement(&analysis, &mut doc, statement),
        Subject::OuterLet(name) => {
            evaluated = fields::field(&analysis, &mut doc, name, *outer_let_targets(name).first()?)
        }
        Subject::Cast(expr) | Subject::Expression(expr) => {
            expr.fact()?;
            doc.push(Block::Source(
                expr.code.one_line(crate::render::VALUE_WIDTH),
            ));
            evaluated = Some(expr.code.site());
        }
        Subject::Operator(op, expr) => {
            doc.push(Block::Source(op.info().signature.to_owned()));
            doc.push(Block::Prose(op.info().doc));
            evaluated = Some(expr.code.site());
        }
        Subject::Number(0 | 1) => {}
        Subject::Number(number) => doc.push(Block::Source(format!(
            "{number} = {number:#x} = {number:#b}"
        ))),
        Subject::Operand(token, name) => {
            if let Some(meaning) = names::of_operand(token, name) {
                doc.extend(meaning.blocks);
            } else if let Some(&declared) =
                definition::operand_declarations(&analysis.snapshot, token, name).first()
            {
                values::operand(&mut doc, declared);
            }
        }
        Subject::Include(included) => doc.push(Block::Lines(vec![vec![code(
            view.db.path(included?).to_string_lossy(),
        )]])),
        Subject::Macro(name) => doc.push(Block::Lines(vec![of_macro(&analysis, name)])),
    }
    if let Some(site) = evaluated {
        values::taken(&mut analysis, &mut doc, site);
    }
    doc.push(Block::Lines(footer));
    (!doc.0.is_empty()).then_some((range, doc))
}

fn of_macro(analysis: &Analysis, name: String) -> Line {
    match analysis.snapshot.walk().macros.get(&name) {
        Some(Some(place)) => vec![code(name), text(" is defined at "), Inline::Place(*place)],
        Some(None) => vec![code(name), text(" is defined by the settings")],
        None => vec![code(name), text(" is not defined in this root")],
    }
}

/// Whether the cursor is on a pattern as a whole: a nameless `def` or its class, or `set`.
fn stands_for_pattern(token: Code, subject: &Subject) -> bool {
    let statement = token.statement();
    let is_nameless = statement.is_def() && statement.record_name().is_none();
    match subject {
        Subject::DefiningStatement(_) => is_nameless,
        Subject::Name(_, _, Target::Class(_)) => {
            is_nameless && statement.parents().any(|parent| parent.name() == token)
        }
        Subject::Name(_, _, Target::Def(_)) => token.text() == td_llvm::patterns::SET,
        _ => false,
    }
}

/// Describes a name, and returns the expression whose values are to follow.
fn of_name(
    analysis: &Analysis,
    doc: &mut Doc,
    footer: &mut Vec<Line>,
    name: Code,
    target: Target,
) -> Option<Site> {
    let eval = name.eval;
    match target {
        Target::Def(def) => records::record(analysis, doc, eval.def(def)?),
        Target::OwnDef(own) => records::statement(analysis, doc, Statement::around(eval, own)?),
        Target::Class(class) => templates::class(analysis, doc, eval.class_named(class)?),
        Target::Multiclass(_) => {
            templates::multiclass(analysis, doc, eval.multiclass(name.text())?)
        }
        Target::Field(..) => return fields::field(analysis, doc, name, target),
        Target::Global(_) | Target::Alias(_) | Target::Local(_) | Target::Param(..) => {
            return values::variable(analysis, doc, footer, name, target);
        }
    }
    None
}

fn comment(analysis: &Analysis, declared: Code) -> Block {
    Block::Comment(analysis.documentation(declared))
}

fn place(code: Code) -> Inline {
    Inline::Place(code.location())
}
