//! The hover of a record, and of a statement that makes several.

use td_eval::{ClassId, Field, Link, Record, RecordKind, TypeKind, Val, View};
use td_llvm::instruction::Instruction;
use td_sema::declarations::{chain, heading_of, makers};
use td_sema::words::counted;
use td_sema::{Analysis, Call, Statement};

use super::{comment, place};
use crate::doc::{Block, Doc, Line, code, text};
use crate::{backend, dialect, render};

/// How many fields a hover lists, and how many of a record's it looks at.
const MOST_FIELDS: usize = 20;
const MOST_FIELDS_RANKED: usize = 2000;
/// With up to this many fields, they come before what is derived from them.
const FEW_FIELDS: usize = 4;
/// How many of a statement's records are listed, if they have names and if they have none.
const MOST_NAMES: usize = 60;
const MOST_ANONYMOUS: usize = 10;
/// How many of the defms that a record comes through are listed.
const MOST_DEFMS: usize = 12;
/// A longer header is broken before its parents.
const HEADER_WIDTH: usize = 80;
/// A parent that is longer than a line of the box is shown without its arguments.
const LONGEST_PARENT: usize = 96;
/// How many of an instruction's fields are listed beside its summary.
const MOST_SETTINGS: usize = 8;

pub(crate) fn record(analysis: &Analysis, doc: &mut Doc, record: Record) {
    let chain = chain(record);
    let explanation = dialect::explanation(record);
    let is_explained = !explanation.is_empty();
    let instruction = Instruction::of(record);
    // An instruction's operands are in its summary, and a pattern is shown with its types.
    let tells_dags = instruction.is_some() || !backend::pattern_blocks(analysis, record).is_empty();
    // An op's first line says what it is. A constraint has none, and its parent says more.
    if !is_explained || dialect::aliases(record).is_empty() {
        doc.push(Block::Source(header(record, tells_dags)));
    }
    doc.extend(explanation);
    if let Some(instruction) = instruction {
        let texts = [
            backend::instruction_summary(analysis, instruction),
            settings(instruction),
        ];
        doc.push(Block::Fixed(texts.join("\n").trim_matches('\n').to_owned()));
    }
    let mut comments = chain.iter().rev().map(|&name| analysis.documentation(name));
    doc.extend(
        comments
            .find(|comment| !comment.is_empty())
            .map(Block::Comment),
    );
    if is_explained || instruction.is_some() {
        return doc.push(Block::Lines(origin(record)));
    }
    let (values, shown) = values(record, tells_dags);
    let mut blocks = backend::record_blocks(analysis, record);
    blocks.insert(if shown <= FEW_FIELDS { 0 } else { blocks.len() }, values);
    blocks.insert(
        if chain.len() > 1 { 0 } else { blocks.len() },
        Block::Lines(origin(record)),
    );
    doc.extend(blocks);
}

/// `def NAME : Parent<...>`, with the arguments where they are this record's own.
fn header(record: Record, tells_dags: bool) -> String {
    let eval = record.eval();
    let parents: Vec<_> = match Statement::around(eval, record.origin().site) {
        Some(def) if def.is_def() && def.is_top_level() && !record.is_instance() => {
            let has_dag = |call: Call| call.arguments().any(|own| own.value.dag_parts().len() > 0);
            def.parents()
                .map(|call| parent(call, tells_dags && has_dag(call)))
                .collect()
        }
        _ => {
            let names = record
                .parents()
                .iter()
                .map(|&parent| eval.text(parent.name()).into_owned());
            names
                .filter(|name| td_syntax::is_identifier(name))
                .collect()
        }
    };
    if !td_diff::is_anonymous(record) {
        return with_parents(format!("def {}", record.name()), &parents);
    }
    let what = if record.is_instance() {
        td_diff::identity(record)
    } else {
        with_parents("def".to_owned(), &parents)
    };
    format!("{what}  // {}", record.name())
}

/// The parents of a statement as they are written, without arguments that are long.
pub(super) fn parents(statement: Statement) -> Vec<String> {
    statement
        .parents()
        .map(|call| parent(call, false))
        .collect()
}

fn parent(call: Call, is_told: bool) -> String {
    let whole = call.code.one_line(LONGEST_PARENT);
    if is_told || whole.ends_with('…') {
        format!("{}<…>", call.name().text())
    } else {
        whole
    }
}

pub(super) fn with_parents(head: String, parents: &[String]) -> String {
    let last_line = head.lines().next_back().map_or(0, str::len);
    if parents.is_empty() {
        head
    } else if last_line + parents.iter().map(String::len).sum::<usize>() < HEADER_WIDTH {
        format!("{head} : {}", parents.join(", "))
    } else {
        format!(
            "{head}\n  : {}",
            render::wrapped(parents.iter().cloned(), usize::MAX).replace('\n', "\n    ")
        )
    }
}

/// The def, then each defm outwards.
fn origin(record: Record) -> Vec<Line> {
    let mut lines = Vec::new();
    for link in makers(record).take(MOST_DEFMS) {
        let Some(name) = heading_of(record.eval(), link) else {
            continue;
        };
        let written = name.one_line(40);
        let mut line = match link.link {
            _ if record.is_instance() => vec![text("first used as "), code(written)],
            Link::Def if record.origin().links().count() == 1 => {
                return vec![vec![text("defined at "), place(name)]];
            }
            Link::Def => vec![
                text("from "),
                code(if written == "def" {
                    written
                } else {
                    format!("def {written}")
                }),
            ],
            _ => {
                let name = if written == "defm" { "" } else { &written };
                vec![
                    text("through "),
                    code(format!("defm {name} : {}", record.eval().source(link.site))),
                ]
            }
        };
        line.extend([text(" at "), place(name)]);
        lines.push(line);
    }
    lines
}

/// How far from the def a field gets its value, or `None` if it has its declaration's default.
fn distance(record: Record, field: Field, val: Val) -> Option<usize> {
    let in_class =
        |class: ClassId| Some(record.eval().class_named(class)?.field(field.name)?.1.value);
    let history = record.history(field.name);
    let depth = history
        .iter()
        .filter(|step| step.wins)
        .map(|step| step.through.len())
        .min()
        .unwrap_or(0);
    if depth > 0 && field.owner.and_then(in_class) == Some(val.value) {
        return None;
    }
    // What the def's own arguments decide is as near as what its parent sets.
    let is_from_arguments = record
        .parents()
        .iter()
        .filter_map(|&parent| in_class(parent))
        .any(|inherited| inherited != val.value);
    Some(if is_from_arguments {
        depth.min(1)
    } else {
        depth * 2
    })
}

/// Whether a value is zero, empty or unset.
fn says_nothing(val: Val) -> bool {
    match val.view() {
        View::List(_) => val.items().len() == 0,
        View::Dag(dag) => dag.args().len() == 0,
        View::Unset => true,
        _ => val.as_int() == Some(0) || val.as_str().is_some_and(|text| text.is_empty()),
    }
}

/// The fields that are worth showing, those set nearest first. Of a small record that is all, and otherwise those that
/// are set to something, or by the def itself.
fn ranked<'a>(record: Record<'a>) -> Vec<(Option<usize>, Field, Val<'a>)> {
    let total = record.fields().len();
    let all = record
        .fields()
        .take(MOST_FIELDS_RANKED)
        .map(|(field, val)| (distance(record, field, val), field, val));
    let is_shown = |&(distance, _, val): &(Option<usize>, Field, Val)| {
        total <= FEW_FIELDS || distance == Some(0) || (distance.is_some() && !says_nothing(val))
    };
    let mut ranked: Vec<_> = all.filter(is_shown).collect();
    ranked.sort_by_key(|&(distance, ..)| distance.unwrap_or(usize::MAX));
    ranked
}

/// An instruction's other fields, filled into lines. A flag that is set is just its name.
fn settings(instruction: Instruction) -> String {
    let eval = instruction.0.eval();
    let mut fields = ranked(instruction.0);
    fields.retain(|&(_, field, val)| {
        !says_nothing(val) && !backend::is_in_summary(instruction, &eval.text(field.name))
    });
    let setting = |(_, field, val): (_, Field, Val)| match (eval.text(field.name), val.as_int()) {
        (name, Some(1)) if eval.type_kind(field.ty) == TypeKind::Bit => name.into_owned(),
        (name, Some(number)) if number > 9 && matches!(val.view(), View::Bits) => {
            format!("{name} = {number:#x}")
        }
        (name, Some(number)) => format!("{name} = {number}"),
        (name, None) => format!("{name} = {}", render::value(val)),
    };
    render::wrapped(fields.into_iter().map(setting), MOST_SETTINGS)
}

/// The fields, those set nearest first, and how many are shown.
fn values(record: Record, tells_dags: bool) -> (Block, usize) {
    let total = record.fields().len();
    let mut ranked = ranked(record);
    // A class's members have a line of their own.
    let lists_members = record.is_a("RegisterClass");
    ranked.retain(|(_, field, _)| !lists_members || record.eval().text(field.name) != "MemberList");
    let is_dag = |val: Val| val.as_dag().is_some();
    let before = ranked.len();
    ranked.retain(|&(_, _, val)| !(tells_dags && (is_dag(val) || val.items().any(is_dag))));
    let total = total - (before - ranked.len());
    let mut lines = Vec::new();
    for &(_, field, val) in ranked.iter().take(MOST_FIELDS) {
        let anonymous = val.as_record().filter(|&own| td_diff::is_anonymous(own));
        let number = anonymous.map_or(String::new(), |own| format!("  // {}", own.name()));
        lines.push(format!(
            "{} = {}{number}",
            record.eval().text(field.name),
            render::value(val)
        ));
    }
    let shown = lines.len();
    match (ranked.len() - shown, total - ranked.len()) {
        (0, 0) => {}
        (0, defaults) => lines.push(format!(
            "// and {} empty or at the default",
            counted(defaults, "field")
        )),
        (set, defaults) => lines.push(format!(
            "// not shown: {set} set, {defaults} empty or at the default"
        )),
    }
    (Block::Source(lines.join("\n")), shown)
}

/// The record of a `def` that is in no template and makes just one.
pub(super) fn only_record(statement: Statement<'_>) -> Option<Record<'_>> {
    let is_plain = statement.is_def() && statement.template().is_none();
    let [only] = is_plain.then(|| statement.records())?[..] else {
        return None;
    };
    Some(only)
}

/// Describes a `def`, `defm`, `foreach` or `if` by the records that it makes.
pub(super) fn statement(analysis: &Analysis, doc: &mut Doc, statement: Statement) {
    if let Some(only) = only_record(statement) {
        return record(analysis, doc, only);
    }
    let made = statement.records();
    let head = if statement.syntax.as_def().is_some() {
        let name = statement
            .record_name()
            .map(|name| format!(" {}", name.code.one_line(60)))
            .unwrap_or_default();
        with_parents(
            format!("{}{name}", statement.keyword()),
            &parents(statement),
        )
    } else {
        statement.header().one_line(90)
    };
    doc.push(Block::Source(head.trim_end_matches([' ', '{']).to_owned()));
    doc.push(comment(analysis, statement.code));
    let (named, anonymous): (Vec<Record>, Vec<Record>) = made
        .iter()
        .partition(|record| record.kind() == RecordKind::Named);
    let mut summary = format!("makes {}", counted(made.len(), "record"));
    if !named.is_empty() && !anonymous.is_empty() {
        summary += &format!(", {} of them anonymous", anonymous.len());
    }
    doc.push(Block::Lines(vec![vec![text(summary)]]));
    let (listed, most) = if named.is_empty() {
        (anonymous, MOST_ANONYMOUS)
    } else {
        (named, MOST_NAMES)
    };
    doc.push(Block::Fixed(render::wrapped(
        listed.iter().copied().map(td_diff::called),
        most,
    )));
}
