//! Bits and values in less room than llvm-tblgen gives them. The dumps keep the evaluator's printer.

use td_eval::{BitRange, ClassId, Evaluation, Name, Record, Run, TypeKind, Val, View};
use td_syntax::text::{one_line, shortened, squeezed};

use crate::Fields;
use crate::words::joined;

/// How long a label may be, and a text inside one.
const LONGEST_LABEL: usize = 200;
const LONGEST_ARGUMENT: usize = 60;
/// The same for a value that is to be shown whole.
const LONGEST_VALUE: usize = 4000;
/// How deep the parts of a label may nest.
const DEEPEST_LABEL: usize = 8;

/// How many bytes of a variable are shown where room is short.
pub const VARIABLE_WIDTH: usize = 40;

/// How runs of bits are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// In full: `{ 0b01, ????, rd{3-0} }`.
    Exact,
    /// For a hover, where long parts are cut: `{ 0b01, ? × 4, rd{3-0} }`.
    Brief,
    /// For a box of a diagram or a table, whose width is shown beside it: `01`, `????`, `rd`.
    Boxed,
}

/// As llvm-tblgen prints it, but `bits` as `0b101` or `{ 0b01, rd{3-0} }`, and a class used as a value by its arguments.
pub fn compact(val: Val) -> String {
    match val.view() {
        View::Bits => bit_runs(val.eval(), &val.runs().collect::<Vec<_>>(), Style::Exact),
        _ if has_instance(val) => label_within(val, LONGEST_VALUE),
        _ => val.to_string(),
    }
}

/// Writes runs, which are given from the lowest bit up, from the highest down.
pub fn bit_runs(eval: &Evaluation, runs: &[Run], style: Style) -> String {
    let continues = |low: &Run, high: &Run| match (*low, *high) {
        (
            Run::Slice { base, start, len },
            Run::Slice {
                base: other,
                start: next,
                ..
            },
        ) => base == other && start + len == next,
        (Run::Known { .. }, Run::Known { .. }) | (Run::Unset { .. }, Run::Unset { .. }) => true,
        _ => false,
    };
    let pieces: Vec<_> = runs
        .chunk_by(continues)
        .rev()
        .map(|stretch| piece(eval, stretch, style))
        .collect();
    match (style, &pieces[..]) {
        (Style::Boxed, _) => pieces.join(" "),
        (Style::Exact, [only]) => only.clone(),
        _ => format!("{{ {} }}", pieces.join(", ")),
    }
}

/// Writes runs that are all known, all unset, or one slice.
fn piece(eval: &Evaluation, stretch: &[Run], style: Style) -> String {
    let width: u32 = stretch.iter().map(|run| run.width()).sum();
    let variable = |value| match style {
        Style::Exact => eval.val(value).to_string(),
        _ => format!("{:.VARIABLE_WIDTH$}", eval.val(value)),
    };
    match stretch[0] {
        Run::Known { .. } if style == Style::Boxed || (style == Style::Exact && width == 1) => {
            digits(stretch)
        }
        Run::Known { .. } => format!("0b{}", digits(stretch)),
        Run::Unset { .. } if style == Style::Brief && width > 1 => format!("? × {width}"),
        Run::Unset { .. } => "?".repeat(width as usize),
        Run::Slice { base, .. }
            if style == Style::Boxed
                && eval.type_kind(eval.val(base).ty()) == TypeKind::Bits(width) =>
        {
            variable(base)
        }
        Run::Slice { base, start, .. } => {
            format!("{}{{{}}}", variable(base), BitRange { low: start, width })
        }
        Run::Single(bit) => variable(bit),
    }
}

/// The binary digits of known runs, the highest first.
fn digits(runs: &[Run]) -> String {
    let mut digits = String::new();
    for run in runs.iter().rev() {
        if let Run::Known { bits, len } = *run {
            digits += &format!("{bits:00$b}", len as usize);
        }
    }
    digits
}

/// A number of this many bits: `0b011010 (26)`, or `0x1001a (65562)` if it is wide.
pub fn bit_pattern(number: u64, width: u32) -> String {
    if width <= 16 {
        format!("0b{number:00$b} ({number})", width as usize)
    } else {
        format!("{number:#x} ({number})")
    }
}

/// The number of a `bits` value that is all known, in decimal if it has up to 128 bits, and in
/// hexadecimal if it is 10 or more.
pub fn number(val: Val) -> Option<(Option<u128>, Option<String>)> {
    let runs: Vec<_> = val.runs().collect();
    if runs.is_empty() || !runs.iter().all(|run| matches!(run, Run::Known { .. })) {
        return None;
    }
    let binary = digits(&runs);
    let nibbles = binary
        .as_bytes()
        .rchunks(4)
        .rev()
        .map(|nibble| nibble.iter().fold(0, |sum, digit| sum * 2 + (digit - b'0')));
    let hex: String = nibbles.map(|nibble| format!("{nibble:x}")).collect();
    let decimal = u128::from_str_radix(&hex, 16).ok();
    let is_digit = decimal.is_some_and(|number| number < 10);
    Some((
        decimal,
        (!is_digit).then(|| format!("0x{}", hex.trim_start_matches('0'))),
    ))
}

/// That number in one form: a digit, or else in hexadecimal.
pub fn short_number(val: Val) -> Option<String> {
    let (decimal, hex) = number(val)?;
    hex.or(decimal.map(|decimal| decimal.to_string()))
}

/// Whether a value is, or holds, a class used as a value.
pub fn has_instance(val: Val) -> bool {
    val.is_concrete()
        && val
            .descendants()
            .any(|part| part.as_record().is_some_and(Record::is_instance))
}

/// A dag with just `$name` for each leaf that has one. `inner` gives what to show instead of a part, and a leaf
/// that `is_telling` picks keeps its value.
pub fn outline<'a>(
    val: Val<'a>,
    inner: &dyn Fn(Val<'a>) -> Option<Val<'a>>,
    is_telling: fn(Val) -> bool,
) -> String {
    fn write<'a>(
        val: Val<'a>,
        inner: &dyn Fn(Val<'a>) -> Option<Val<'a>>,
        is_telling: fn(Val) -> bool,
        text: &mut String,
    ) {
        let val = std::iter::successors(Some(val), |&val| inner(val))
            .last()
            .unwrap_or(val);
        let Some(dag) = val.as_dag().filter(|_| text.len() < LONGEST_LABEL) else {
            return *text += &label_within(val, LONGEST_ARGUMENT);
        };
        *text += &format!("({}", label_within(dag.operator(), LONGEST_ARGUMENT));
        for (index, (part, name)) in dag.args().enumerate().take(LONGEST_LABEL) {
            *text += if index == 0 { " " } else { ", " };
            match name.filter(|_| part.as_dag().is_none()) {
                Some(name) if is_telling(part) => {
                    *text += &format!("{}:${name}", label_within(part, LONGEST_ARGUMENT))
                }
                Some(name) => *text += &format!("${name}"),
                None => write(part, inner, is_telling, text),
            }
        }
        *text += ")";
    }
    let mut text = String::new();
    write(val, inner, is_telling, &mut text);
    text
}

/// A value for a reader, with each class that is used as a value by its arguments: `Variadic<I32>`.
pub fn label(val: Val) -> String {
    label_within(val, LONGEST_LABEL)
}

/// The same, with `…` for as many of the innermost parts as it takes to fit into `width` bytes.
pub fn label_within(val: Val, width: usize) -> String {
    one_line(&deepest_label(val, width, false), width)
}

/// The same without the quotes of strings and the brackets of lists: `AllTypesMatch<lhs, rhs>`.
pub fn bare_label(val: Val, width: usize) -> String {
    shortened(&squeezed(&deepest_label(val, width, true)), width)
}

fn deepest_label(val: Val, width: usize, is_bare: bool) -> String {
    let mut text = String::new();
    for depth in (1..=DEEPEST_LABEL).rev() {
        text.clear();
        write_label(val, &mut text, width, depth, is_bare);
        if text.len() <= width {
            break;
        }
    }
    text
}

fn write_label(val: Val, text: &mut String, width: usize, depth: usize, is_bare: bool) {
    let longest_part = LONGEST_ARGUMENT.max(width / 4);
    let mut write_all =
        |open: &str, parts: &mut dyn Iterator<Item = (String, Val, String)>, close: &str| {
            *text += open;
            for (index, (before, part, after)) in parts.enumerate() {
                if text.len() > width || depth == 0 {
                    *text += "…";
                    break;
                }
                *text += if index > 0 { ", " } else { "" };
                *text += &before;
                write_label(part, text, width, depth - 1, is_bare);
                *text += &after;
            }
            *text += close;
        };
    match val.view() {
        View::Def(record) if record.is_instance() => {
            let named = |name: Option<Name>| {
                name.map_or(String::new(), |name| {
                    format!("{} = ", record.eval().text(name))
                })
            };
            write_all(
                &format!("{}<", record.label()),
                &mut record
                    .arguments()
                    .into_iter()
                    .map(|(name, part)| (named(name), part, String::new())),
                ">",
            );
        }
        View::List(_) => {
            let [open, close] = if is_bare { ["", ""] } else { ["[", "]"] };
            write_all(
                open,
                &mut val.items().map(|item| (String::new(), item, String::new())),
                close,
            );
        }
        _ if is_bare && let Some(string) = val.as_str() => {
            *text += &shortened(&string, longest_part)
        }
        View::Dag(dag) => {
            let operator = dag.operator().as_record().map_or_else(
                || format!("{:.VARIABLE_WIDTH$}", dag.operator()),
                |def| def.label().into_owned(),
            );
            let open = format!("({operator}{}", if dag.args().len() > 0 { " " } else { "" });
            write_all(
                &open,
                &mut dag.args().map(|(part, name)| {
                    (
                        String::new(),
                        part,
                        name.map_or(String::new(), |name| format!(":${name}")),
                    )
                }),
                ")",
            );
        }
        _ => match number(val) {
            Some((Some(decimal), _)) => *text += &decimal.to_string(),
            Some((None, Some(hex))) => *text += &hex,
            _ => *text += &format!("{val:.longest_part$}"),
        },
    }
}

/// `A, B`, for a list of parents.
pub fn class_names(eval: &Evaluation, classes: &[ClassId]) -> String {
    joined(classes.iter().map(|&class| eval.text(class.name())))
}
