//! Explains an op, a type, an attribute, an interface, an enum, a pass, a trait or a constraint.

use td_eval::Record;
use td_mlir::about::{self, About};
use td_mlir::duties::{has_default, signature};
use td_mlir::format::FORMAT_FIELD;
use td_mlir::{Entity, OdsMember};
use td_sema::display::label_within;
use td_sema::words::joined;
use td_sema::{Fields, OrderedSet};
use td_syntax::text::{one_line, shortened};

use crate::doc::{Block, table};

/// The most rows of one table, and the longest condition, in bytes.
const MOST_ROWS: usize = 80;
const LONGEST_CONDITION: usize = 1500;
/// A longer list goes on in further rows.
const LIST_WIDTH: usize = 90;
/// A wider constraint would push the getters out of sight.
const CONSTRAINT_WIDTH: usize = 60;

const LINES_ABOVE_TABLE: usize = 4;

type Rows = Vec<Vec<String>>;

/// What a record is to MLIR. It is empty for any other.
pub fn explanation(record: Record) -> Vec<Block> {
    let Some(about) = About::of(record) else {
        return Vec::new();
    };
    let mut names = Vec::new();
    let mut rows = Rows::new();
    let mut facts = Rows::new();
    match about {
        About::Entity(entity) => {
            names = vec![entity.ir_name().unwrap_or_default(), entity.cpp_name()];
            rows = entity.members().iter().map(member_row).collect();
            facts = entity_facts(entity);
        }
        About::Interface(cpp_name) => {
            names = vec!["interface".to_owned(), cpp_name];
            rows = td_mlir::methods_of(record)
                .into_iter()
                .map(method_row)
                .collect();
        }
        About::Enum(cpp_name) => {
            names = vec!["enum".to_owned(), cpp_name];
            for case in about::cases(record) {
                rows.push(vec![
                    case.symbol.into_owned(),
                    case.value.to_string(),
                    format!("\"{}\"", case.text),
                ]);
            }
        }
        About::Pass(flag) => {
            names = vec![format!("--{flag}")];
            for option in about::options(record) {
                rows.push(vec![
                    option.argument.into_owned(),
                    one_line(&option.declaration, LIST_WIDTH),
                    shortened(&option.description, LONGEST_CONDITION),
                ]);
            }
        }
        About::TraitList => {
            facts = listed(
                "traits",
                td_mlir::traits_in(record)
                    .into_iter()
                    .map(about::trait_label),
                ", ",
            );
        }
        About::Constraint {
            condition,
            cpp_type,
        } => {
            if let Some(name) = cpp_type {
                facts.push(vec!["in C++".to_owned(), one_line(&name, LIST_WIDTH)]);
            }
            let condition = one_line(&condition, LONGEST_CONDITION);
            facts.extend(listed(
                "holds if",
                condition.split(' ').map(str::to_owned),
                " ",
            ));
        }
        About::Dialect { name, namespace } => {
            names = vec![format!("dialect {name}"), namespace.into_owned()]
        }
    }
    // An enum's own texts are mostly made from its cases, which have their rows.
    let repeats_rows = |text: &str| {
        td_mlir::is_enum(record)
            && rows
                .iter()
                .all(|row| text.contains(&row[0]) || text.contains(&row[1]))
    };
    let summary = Some(shortened(&about::summary(record), LONGEST_CONDITION))
        .filter(|summary| !repeats_rows(summary));
    let headline: Vec<_> = names
        .into_iter()
        .chain(summary)
        .filter(|part| !part.trim().is_empty())
        .collect();
    let mut blocks = vec![Block::Fixed(headline.join("   "))];
    let described = about::description(record);
    if !repeats_rows(&described) {
        blocks.push(description(record));
    }
    // A long description would push the table out of the box.
    let position = if described.trim().lines().count() > LINES_ABOVE_TABLE {
        1
    } else {
        blocks.len()
    };
    blocks.insert(position, Block::Fixed(two_tables(rows, facts)));
    blocks
}

/// The `description` of a record, without the indentation that its code block has.
pub(super) fn description(record: Record) -> Block {
    let text = about::description(record);
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let least = text
        .lines()
        .skip(1)
        .filter(|line| !line.trim().is_empty())
        .map(indent)
        .min()
        .unwrap_or(0);
    let lines: Vec<_> = text
        .lines()
        .map(|line| &line[indent(line).min(least)..])
        .collect();
    Block::Markdown(lines.join("\n").trim().to_owned())
}

/// Rows of several columns above rows of two, which share only the first.
fn two_tables(mut rows: Rows, facts: Rows) -> String {
    let more = rows.len().saturating_sub(MOST_ROWS);
    rows.truncate(MOST_ROWS);
    if more > 0 {
        rows.push(vec![String::new(), format!("and {more} more")]);
    }
    rows.extend(facts);
    table(&rows)
}

/// Items after a heading, in as many rows as they need.
fn listed(heading: &str, items: impl IntoIterator<Item = String>, between: &str) -> Rows {
    let mut rows = Rows::new();
    // An item that is too long for a row of its own goes on after one of its commas.
    let parts = |item: String| -> Vec<String> {
        if item.len() < LIST_WIDTH {
            return vec![item];
        }
        let ending = &between[..between.trim_end().len()];
        item.split_inclusive(", ")
            .map(|part| part.trim_end().trim_end_matches(ending).to_owned())
            .collect()
    };
    for item in items.into_iter().flat_map(parts) {
        match rows.last_mut().map(|row| &mut row[1]) {
            Some(line) if line.len() + item.len() < LIST_WIDTH => {
                *line += &format!("{between}{item}")
            }
            Some(line) => {
                *line += between.trim_end();
                rows.push(vec![String::new(), item]);
            }
            None => rows.push(vec![heading.to_owned(), item]),
        }
    }
    rows
}

/// `operand  lhs  Calc_FixedType  getLhs()`
pub(super) fn member_row(member: &OdsMember) -> Vec<String> {
    let constraint = member.value.as_str().map_or_else(
        || label_within(member.value, CONSTRAINT_WIDTH),
        |cpp_type| cpp_type.into_owned(),
    );
    let getters = joined(member.getters().iter().map(|getter| format!("{getter}()")));
    vec![
        member.kind.noun().to_owned(),
        member.name.to_string(),
        constraint,
        getters,
    ]
}

fn entity_facts(entity: Entity) -> Rows {
    let record = entity.record;
    let traits: OrderedSet<_> = about::listed_traits(entity).collect();
    let mut facts = listed("traits", traits, ", ");
    let format = record.text(FORMAT_FIELD);
    if !format.trim().is_empty() {
        let words = entity
            .ir_name()
            .into_iter()
            .chain(format.split_whitespace().map(str::to_owned));
        facts.extend(listed("syntax", words, " "));
    }
    if let Some(held) = about::enum_in(entity) {
        facts.extend(listed(
            "cases",
            about::cases(held).map(|case| case.text.into_owned()),
            ", ",
        ));
    }
    // The functions of a `custom` directive may be MLIR's own.
    let (methods, functions): (Vec<_>, Vec<_>) =
        entity.duties().into_iter().partition(|duty| duty.is_method);
    facts.extend(listed(
        "calls",
        functions.into_iter().map(|duty| duty.name + "()"),
        ", ",
    ));
    facts.extend(listed(
        "you write",
        methods.into_iter().map(|duty| duty.signature + ";"),
        " ",
    ));
    facts
}

/// `method  unsigned getCost(unsigned lanes)  has a default`
pub(super) fn method_row(method: Record) -> Vec<String> {
    let remark = if has_default(method) {
        "has a default"
    } else {
        ""
    };
    vec![
        "method".to_owned(),
        one_line(&signature(method), LONGEST_CONDITION),
        remark.to_owned(),
    ]
}
