//! Go to definition.

use td_eval::facts::{FieldOwner, Target, Template, ValueFact};
use td_eval::hir::{Member, Span, Stmt, StmtKind};
use td_eval::{Class, Evaluation, File, Interrupted, Link, Location, Record, Site, Unit, UnitId, Value};
use td_syntax::{TextRange, TextSize};

use crate::Analysis;
use crate::source::{members, name_site, statement_at};
use crate::subject::Subject;

/// How many of the records that a `!cast` finds are looked at.
const CAST_TARGETS: usize = 2000;
/// How many places an answer lists.
const PLACES: usize = 50;

/// Where the thing at `offset` is defined. For a record, its `def` and then each `defm` outwards.
pub fn definition(a: &mut Analysis, file: File, offset: TextSize) -> Result<Vec<Location>, Interrupted> {
    let Some((subject, _)) = a.subject(file, offset)? else { return Ok(Vec::new()) };
    if needs_what_follows(a.session, &subject) {
        a.session.run(a.db)?;
    }
    let sites: Vec<Site> = match subject {
        Subject::Include(included) => {
            return Ok(included.map(|file| Location { file, range: TextRange::default() }).into_iter().collect());
        }
        Subject::Macro(name) => return Ok(a.session.walk().macros.get(&name).copied().flatten().into_iter().collect()),
        Subject::Name(_, _, target) => declarations(a.session, target),
        Subject::Maker(statement) => vec![own_name(a.session, statement)],
        Subject::OuterLet(site) => {
            outer_let_targets(a.session, site).into_iter().flat_map(|target| declarations(a.session, target)).collect()
        }
        Subject::Cast(unit, fact) => cast_chains(a.session, unit, fact),
        Subject::Operand(site, name) => operand_declarations(a.session, site, &name),
        Subject::Operator(..) | Subject::Number(_) | Subject::Expression(_) => Vec::new(),
    };
    let mut places: Vec<Location> = Vec::new();
    for place in sites.into_iter().filter_map(|site| a.session.locate(site)) {
        places.extend((places.len() < PLACES && !places.contains(&place)).then_some(place));
    }
    Ok(places)
}

/// The path in each include of a file, and the file that it finds.
pub fn include_links(a: &Analysis, file: File) -> Vec<(TextRange, File)> {
    let walk: std::sync::Arc<td_eval::Walk> = a.db.walk(a.session.root());
    let link = |inclusion: &td_eval::Inclusion, include: &td_eval::Include| -> Option<(TextRange, File)> {
        let quote: usize = inclusion.text.as_str()[include.range].find('"')?;
        Some((TextRange::new(include.range.start() + TextSize::new(quote as u32), include.range.end()), include.file?))
    };
    walk.inclusion_of(file)
        .into_iter()
        .flat_map(|inclusion| inclusion.includes.iter().filter_map(move |include| link(inclusion, include)))
        .collect()
}

/// Most names are settled by the statements before them. A forward declaration is not.
fn needs_what_follows(session: &Evaluation, subject: &Subject) -> bool {
    let is_empty = |class: Class| -> bool {
        class.signature.params.is_empty() && class.ancestors().is_empty() && session.class_fields(class).len() == 0
    };
    match *subject {
        Subject::Name(_, _, Target::Class(name)) => session.class_named(name).is_none_or(is_empty),
        Subject::Name(_, _, Target::Global(name)) => session.global(name).is_none(),
        Subject::OuterLet(_) | Subject::Cast(..) | Subject::Operand(..) => true,
        _ => false,
    }
}

/// The name of a def or defm, or else the statement's keyword.
pub fn own_name(session: &Evaluation, statement: Site) -> Site {
    let name: Option<Span> = statement_at(session, statement).and_then(|(_, stmt)| match &stmt.kind {
        StmtKind::Def(def) | StmtKind::Defm(def) => def.name.as_ref().map(|name| name.span),
        _ => None,
    });
    Site { span: name.unwrap_or(Span::token(statement.span.start)), ..statement }
}

/// The name of a record's `def`, then that of each `defm` outwards.
pub fn chain(record: Record) -> Vec<Site> {
    let links = record.origin().links().filter(|link| link.link != Link::Inherited);
    let mut sites: Vec<Site> = links.map(|link| name_site(record.session(), link.site)).collect();
    sites.reverse();
    sites
}

pub fn declarations(session: &Evaluation, target: Target) -> Vec<Site> {
    match target {
        Target::Def(def) => session.val(def).as_record().map(chain).unwrap_or_default(),
        _ => declaration(session, target).into_iter().collect(),
    }
}

/// The name in the one declaration of a target. For a record, that of its `def`.
pub fn declaration(session: &Evaluation, target: Target) -> Option<Site> {
    let of_template = |name: Value, is_multiclass: bool| -> Option<Site> {
        Some(session.signature(Template { name, is_multiclass })?.site)
    };
    match target {
        Target::Def(def) => Some(name_site(session, session.val(def).as_record()?.origin().def_site())),
        Target::OwnDef(site) | Target::Local(site) => Some(site),
        Target::Class(name) => of_template(name, false),
        Target::Multiclass(name) => of_template(name, true),
        Target::Global(name) => session.global(name).map(|global| global.site),
        Target::Alias(name) => session.aliases().find(|(alias, _)| alias.name == name).map(|(alias, _)| alias.site),
        Target::Param(template, name) => {
            let signature: &td_eval::Signature = session.signature(template)?;
            Some(signature.params.iter().find(|param| param.name == name).map_or(signature.site, |param| param.site))
        }
        Target::Field(FieldOwner::Class(class), name) => field_in(session, of_template(class, false)?, name),
        Target::Field(FieldOwner::Body(site), name) => field_in(session, site, name),
        Target::Field(FieldOwner::Def(def), name) => {
            field_in(session, session.val(def).as_record()?.origin().def_site(), name)
        }
    }
}

fn field_in(session: &Evaluation, holder: Site, name: Value) -> Option<Site> {
    let (unit, stmt): (&Unit, &Stmt) = statement_at(session, holder)?;
    let mut declared =
        members(stmt).iter().filter_map(|member| if let Member::Field(field) = member { field.name } else { None });
    declared.find(|&span| unit.statement.word(span) == session.text(name)).map(|span| unit.site(span))
}

/// The fields that an outer `let` sets. If it reaches no record, every class's field of that name.
pub fn outer_let_targets(session: &Evaluation, site: Site) -> Vec<Target> {
    let mut targets: Vec<Target> = Vec::new();
    let inside = session
        .units()
        .skip_while(|unit| unit.id != site.unit)
        .take_while(|unit| unit.id == site.unit || unit.outer.is_some());
    for &(_, target) in inside.flat_map(|unit| &session.facts(unit.id).outer_lets).filter(|(own, _)| *own == site) {
        targets.extend((!targets.contains(&target)).then_some(target));
    }
    if let Some(name) = session.name(session.source(site)).filter(|_| targets.is_empty()) {
        let declares = |class: &Class| -> bool {
            session.class_field(*class, name).is_some_and(|(field, _)| field.owner == Some(class.signature.name))
        };
        targets.extend(
            session
                .classes()
                .filter(declares)
                .map(|class| Target::Field(FieldOwner::Class(class.signature.name), name)),
        );
    }
    targets
}

/// The defs that a cast finds over all instantiations. With a single one, its whole chain.
fn cast_chains(session: &mut td_eval::Snapshot, unit: UnitId, fact: ValueFact) -> Vec<Site> {
    let taken: td_eval::Taken = session.values_taken(unit, fact, CAST_TARGETS);
    let chains: Vec<Vec<Site>> =
        taken.values.iter().filter_map(|&(value, _)| session.val(value).as_record()).map(chain).collect();
    chains.iter().flat_map(|chain| chain.iter().take(if chains.len() == 1 { usize::MAX } else { 1 })).copied().collect()
}

/// Where a `$name` first stands in a dag: in this statement, or else in its parents or its users.
fn operand_declarations(session: &Evaluation, site: Site, name: &str) -> Vec<Site> {
    let Some((unit, stmt)) = statement_at(session, site) else { return Vec::new() };
    let own: Site = unit.site(stmt.span);
    let search = |next: &dyn Fn(Site) -> Vec<Site>| -> Vec<Site> {
        let levels = std::iter::successors(Some(vec![own]), |level: &Vec<Site>| {
            Some(level.iter().flat_map(|&site| next(site)).take(200).collect())
        });
        let found = |level: Vec<Site>| -> Vec<Site> {
            level.into_iter().filter_map(|statement| operand_in(session, statement, name)).collect()
        };
        levels.take(8).map(found).find(|sites| !sites.is_empty()).unwrap_or_default()
    };
    let inherited: Vec<Site> = search(&|statement| parents_of(session, statement));
    if inherited.is_empty() { search(&|statement| users_of(session, statement)) } else { inherited }
}

/// An operand list stands before the patterns that use it, unless a `let` sets it.
fn operand_in(session: &Evaluation, statement: Site, name: &str) -> Option<Site> {
    let unit: &Unit = session.unit(statement.unit)?;
    let word = |token: u32| -> &str { unit.statement.word(Span::token(token)) };
    let in_list = |token: u32| -> bool {
        (statement.span.start..token)
            .rfind(|&before| word(before) == "(")
            .is_some_and(|open| ["ins", "outs"].contains(&word(open + 1)))
    };
    let mentions =
        (statement.span.start..statement.span.end).filter(|&token| word(token).strip_prefix('$') == Some(name));
    mentions.min_by_key(|&token| !in_list(token)).map(|token| unit.site(Span::token(token)))
}

fn whole_statement(session: &Evaluation, site: Site) -> Option<Site> {
    statement_at(session, site).map(|(unit, stmt)| unit.site(stmt.span))
}

fn parents_of(session: &Evaluation, statement: Site) -> Vec<Site> {
    let calls = session.facts(statement.unit).calls.iter().filter(|call| statement.span.contains(call.span));
    calls.filter_map(|call| whole_statement(session, session.signature(call.callee)?.site)).collect()
}

fn users_of(session: &Evaluation, statement: Site) -> Vec<Site> {
    let calls = session.template_of(statement.unit).into_iter().flat_map(|template| session.calls_of(template));
    calls.filter_map(|(unit, call)| whole_statement(session, Site { unit, span: call.span })).collect()
}
