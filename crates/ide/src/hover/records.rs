//! The hover of a record, and of a statement that makes several.

use td_eval::{Link, Record, RecordKind};
use td_llvm::instruction::Instruction;
use td_sema::declarations::{chain, defining_links, heading_of};
use td_sema::words::counted;
use td_sema::{Analysis, Call, Statement};

use super::ranking::{FEW_FIELDS, settings, values};
use super::{comment, place};
use crate::doc::{Block, Doc, Line, code, text};
use crate::{backend, dialect, render};

/// How many of a statement's records are listed, if they have names and if they have none.
const MOST_NAMES: usize = 60;
const MOST_ANONYMOUS: usize = 10;
/// How many of the defms that a record comes through are listed.
const MOST_DEFMS: usize = 12;
/// A longer header is broken before its parents.
const HEADER_WIDTH: usize = 80;
/// A parent that is longer than a line of the box is shown without its arguments.
const LONGEST_PARENT: usize = 96;
/// How much is shown of the name of a def or defm, and of the head of a loop or an `if`.
const LONGEST_NAME: usize = 60;
const LONGEST_HEAD: usize = 90;

pub(crate) fn record(analysis: &Analysis, doc: &mut Doc, record: Record) {
    let chain = chain(record);
    let explanation = dialect::explanation(record);
    let is_explained = !explanation.is_empty();
    let instruction = Instruction::of(record);
    // An instruction's operands are in its summary, and a pattern is shown with its types.
    let pattern = if instruction.is_some() {
        Vec::new()
    } else {
        backend::pattern_blocks(analysis, record)
    };
    let tells_dags = instruction.is_some() || !pattern.is_empty();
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
    let mut blocks = backend::record_blocks(analysis, record, pattern);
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
    if !record.is_anonymous() {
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
    if is_told || whole.len() > LONGEST_PARENT {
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
    for link in defining_links(record).take(MOST_DEFMS) {
        let Some(name) = heading_of(record.eval(), link) else {
            continue;
        };
        let written = name.one_line(render::PART_WIDTH);
        let is_named = name.statement().record_name().is_some();
        let mut line = match link.link {
            _ if record.is_instance() => vec![text("first used as "), code(written)],
            Link::Def if record.origin().links().count() == 1 => {
                return vec![vec![text("defined at "), place(name)]];
            }
            Link::Def => vec![
                text("from "),
                code(if is_named {
                    format!("def {written}")
                } else {
                    written
                }),
            ],
            _ => {
                let name = if is_named { &written } else { "" };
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

/// The record of a `def` that is in no template and makes just one.
pub(super) fn only_record(statement: Statement<'_>) -> Option<Record<'_>> {
    let is_plain = statement.is_def() && statement.template().is_none();
    if !is_plain {
        return None;
    }
    let [only] = statement.records()[..] else {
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
            .map(|name| format!(" {}", name.code.one_line(LONGEST_NAME)))
            .unwrap_or_default();
        with_parents(
            format!("{}{name}", statement.keyword()),
            &parents(statement),
        )
    } else {
        statement.header().one_line(LONGEST_HEAD)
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
