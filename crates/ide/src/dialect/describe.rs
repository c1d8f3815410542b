//! Explains an op, a type, an attribute, an interface, an enum, a pass, a trait or a constraint.

use td_eval::{Record, Val};
use td_mlir::duties::{has_default, signature};
use td_mlir::format::FORMAT_FIELD;
use td_mlir::{Entity, INTERFACE, Member, PASS, Sort, predicate, qualified};
use td_sema::display::label_within;
use td_sema::words::joined;
use td_sema::{Fields, OrderedSet};
use td_syntax::text::one_line;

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
    let text = |field: &str| record.text(field).into_owned();
    let in_namespace = |field: &str| qualified(&text("cppNamespace"), &text(field));
    let (names, rows, facts): (_, Rows, _) = if let Some(entity) = Entity::of(record) {
        let names = vec![entity.ir_name().unwrap_or_default(), entity.cpp_name()];
        (
            names,
            entity.members().iter().map(member_row).collect(),
            entity_facts(entity),
        )
    } else if record.is_a(INTERFACE) && record.get("cppInterfaceName").is_some() {
        (
            vec!["interface".to_owned(), in_namespace("cppInterfaceName")],
            method_rows(record),
            Rows::new(),
        )
    } else if td_mlir::is_enum(record) {
        (
            vec!["enum".to_owned(), in_namespace("className")],
            case_rows(record),
            Rows::new(),
        )
    } else if record.is_a(PASS) {
        (
            vec![format!("--{}", text("argument"))],
            option_rows(record),
            Rows::new(),
        )
    } else if record.is_a("TraitList") {
        (
            Vec::new(),
            Rows::new(),
            listed(
                "traits",
                td_mlir::traits_in(record).into_iter().map(trait_label),
                ", ",
            ),
        )
    } else if let Some(condition) = predicate::condition(record) {
        let cpp_type = ["returnType", "cppType", "cppClassName"]
            .into_iter()
            .map(text)
            .find(|name| !name.is_empty());
        let mut facts = Rows::from_iter(
            cpp_type.map(|name| vec!["in C++".to_owned(), one_line(&name, LIST_WIDTH)]),
        );
        facts.extend(listed(
            "holds if",
            one_line(&condition, LONGEST_CONDITION)
                .split(' ')
                .map(str::to_owned),
            " ",
        ));
        (Vec::new(), Rows::new(), facts)
    } else if record.is_a("Dialect") && record.get("cppNamespace").is_some() {
        (
            vec![format!("dialect {}", text("name")), text("cppNamespace")],
            Rows::new(),
            Rows::new(),
        )
    } else {
        return Vec::new();
    };
    // An enum's own texts are mostly made from its cases, which have their rows.
    let repeats_rows = |text: &str| {
        td_mlir::is_enum(record)
            && rows
                .iter()
                .all(|row| text.contains(&row[0]) || text.contains(&row[1]))
    };
    let summary = Some(one_line(&text("summary"), LONGEST_CONDITION))
        .filter(|summary| !repeats_rows(summary));
    let headline: Vec<_> = names
        .into_iter()
        .chain(summary)
        .filter(|part| !part.trim().is_empty())
        .collect();
    let mut blocks = vec![Block::Fixed(headline.join("   "))];
    let described = text("description");
    blocks.extend((!repeats_rows(&described)).then(|| description(record)));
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
    let text = record.text("description");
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
pub(super) fn member_row(member: &Member) -> Vec<String> {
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

/// `AllTypesMatch<lhs, rhs>`, or `Pure` with what that stands for.
fn trait_label(own: Record) -> String {
    if own.is_instance() && own.label() == "NativeOpTrait" {
        return own.text("trait").into_owned();
    }
    let width = if own.is_a("PredTrait") {
        LIST_WIDTH
    } else {
        LONGEST_CONDITION
    };
    let text = label_within(own.as_val(), width).replace(['"', '[', ']'], "");
    if !own.is_a("TraitList") {
        return text;
    }
    format!(
        "{text} ({})",
        joined(td_mlir::traits_in(own).into_iter().map(trait_label))
    )
}

fn entity_facts(entity: Entity) -> Rows {
    let record = entity.record;
    let traits: OrderedSet<_> = record.records_in("traits").map(trait_label).collect();
    let mut facts = listed("traits", traits, ", ");
    let format = record.text(FORMAT_FIELD);
    if !format.trim().is_empty() {
        let words = entity
            .ir_name()
            .into_iter()
            .chain(format.split_whitespace().map(str::to_owned));
        facts.extend(listed("syntax", words, " "));
    }
    if entity.sort != Sort::Op
        && let Some(cases) = record.record_in("enum")
    {
        facts.extend(listed(
            "cases",
            cases
                .records_in("enumerants")
                .map(|case| case.text("str").into_owned()),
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

fn method_rows(interface: Record) -> Rows {
    td_mlir::methods_of(interface)
        .into_iter()
        .map(method_row)
        .collect()
}

fn case_rows(record: Record) -> Rows {
    let row = |case: Record| {
        vec![
            case.text("symbol").into_owned(),
            case.get("value")
                .and_then(Val::as_int)
                .unwrap_or(0)
                .to_string(),
            format!("\"{}\"", case.text("str")),
        ]
    };
    record.records_in("enumerants").map(row).collect()
}

fn option_rows(pass: Record) -> Rows {
    let row = |option: Record| {
        let default = Some(option.text("defaultValue"))
            .filter(|default| !default.is_empty())
            .map_or(String::new(), |default| format!(" = {default}"));
        let declared = format!(
            "{} {}{default}",
            option.text("type"),
            option.text("cppName")
        );
        vec![
            option.text("argument").into_owned(),
            one_line(&declared, LIST_WIDTH),
            one_line(&option.text("description"), LONGEST_CONDITION),
        ]
    };
    pass.records_in("options").map(row).collect()
}
