//! Hover: what a name is, and what it becomes.

mod fields;
mod records;
mod templates;
mod values;

use td_eval::facts::Target;
use td_eval::{File, Interrupted, Location, Site};
use td_syntax::{TextRange, TextSize};

use crate::doc::{Block, Doc, Inline, code, text};
use crate::source::doc_comment;
use crate::subject::Subject;
use crate::{Analysis, definition};

pub fn hover(a: &mut Analysis, file: File, offset: TextSize) -> Result<Option<(TextRange, Doc)>, Interrupted> {
    if a.token_at(file, offset)
        .is_none_or(|token| token.kind().is_trivia() && token.kind() != td_syntax::SyntaxKind::Directive)
    {
        return Ok(None);
    }
    a.session.run(a.db)?;
    let Some((subject, range)) = a.subject(file, offset)? else { return Ok(None) };
    let mut doc: Doc = Doc::default();
    match subject {
        Subject::Name(site, _, target) => name(a, &mut doc, site, target),
        Subject::Maker(statement) => records::maker(a, &mut doc, statement),
        Subject::OuterLet(site) => definition::outer_let_targets(a.session, site)
            .first()
            .into_iter()
            .for_each(|&target| fields::field(a, &mut doc, site, target)),
        Subject::Cast(unit, fact) => values::expression(a, &mut doc, Site { unit, span: fact.span }),
        Subject::Expression(site) => values::expression(a, &mut doc, site),
        Subject::Operator(op, site) => values::operator(a, &mut doc, op, site),
        Subject::Number(number) => values::number(&mut doc, number),
        Subject::Operand(..) => {
            let places: Vec<Location> = definition::definition(a, file, offset)?;
            values::operand(a, &mut doc, places.first().copied());
        }
        Subject::Include(included) => {
            doc.push(Block::Lines(included.iter().map(|&file| vec![code(a.db.path(file).to_string_lossy())]).collect()))
        }
        Subject::Macro(name) => doc.push(Block::Lines(vec![match a.session.walk().macros.get(&name) {
            Some(Some(place)) => vec![code(name), text(" is defined at "), Inline::Place(*place)],
            Some(None) => vec![code(name), text(" is defined by the settings")],
            None => vec![code(name), text(" is not defined in this root")],
        }])),
    }
    a.session.check_interrupt()?;
    Ok((!doc.0.is_empty()).then_some((range, doc)))
}

fn name(a: &mut Analysis, doc: &mut Doc, site: Site, target: Target) {
    match target {
        Target::Def(def) => a
            .session
            .val(def)
            .as_record()
            .map(|record| record.id)
            .into_iter()
            .for_each(|id| records::record(a, doc, id)),
        Target::OwnDef(own) => {
            if let Some(Subject::Maker(statement)) = crate::subject::maker_at(a.session, own) {
                records::maker(a, doc, statement);
            }
        }
        Target::Class(name) => templates::class(a, doc, name),
        Target::Multiclass(name) => templates::multiclass(a, doc, name),
        Target::Field(..) => fields::field(a, doc, site, target),
        Target::Global(_) | Target::Alias(_) | Target::Local(_) | Target::Param(..) => {
            values::variable(a, doc, site, target)
        }
    }
}

fn comment(a: &Analysis, site: Site) -> Block {
    Block::Comment(a.session.locate(site).map(|place| doc_comment(a.db, place)).unwrap_or_default())
}

fn place(a: &Analysis, site: Site) -> Inline {
    a.session.locate(site).map_or(text(""), Inline::Place)
}
