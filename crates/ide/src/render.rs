//! Values and signatures, short enough to read.

use td_eval::{Evaluation, Run, Signature, Val, View};
use td_sema::Call;
use td_sema::declarations::default_of;
use td_sema::display::{Style, bit_pattern, bit_runs, has_instance, label_within};
use td_syntax::text::shortened;

/// How long a value in a hover may be.
pub const VALUE_WIDTH: usize = 100;
/// How long a name or a default may be that shares its line with more.
pub(crate) const PART_WIDTH: usize = 40;
/// How long a line of a list may be.
const LINE_WIDTH: usize = 76;
/// A signature that is longer than this has one argument a line.
const SIGNATURE_WIDTH: usize = 70;

/// A value on one line: `bits` in runs and with their number, an anonymous record by what it is.
pub fn value(val: Val) -> String {
    let mut text = match val.view() {
        View::Bits => bits(val),
        _ if has_instance(val) => label_within(val, VALUE_WIDTH),
        View::Def(record) if record.name_value().is_none() => td_diff::identity(record),
        _ => format!("{val:.VALUE_WIDTH$}"),
    };
    if !val.value.is_open() && text.contains(['\n', '\r', '\t']) {
        text = match val.view() {
            View::String { is_code: true, .. } => td_syntax::text::one_line(&text, usize::MAX),
            _ => text
                .replace('\n', "\\n")
                .replace('\r', "\\r")
                .replace('\t', "\\t"),
        };
    }
    if text.len() > VALUE_WIDTH + '…'.len_utf8() {
        text = shortened(&text, VALUE_WIDTH);
    }
    closed(text)
}

/// Ends a string or a code block that was cut, which an editor would otherwise colour on and on.
fn closed(mut text: String) -> String {
    if !text.ends_with('…') {
        return text;
    }
    if text.rfind("[{") > text.rfind("}]") {
        text += " }]";
    } else if text.replace("\\\"", "").matches('"').count() % 2 == 1 {
        text += "\"";
    }
    text
}

fn bits(val: Val) -> String {
    let runs: Vec<_> = val.runs().collect();
    let width = runs.iter().map(|run| run.width()).sum();
    match (val.as_int(), &runs[..]) {
        (Some(number), _) if (1..=64).contains(&width) => bit_pattern(number as u64, width),
        (_, [Run::Unset { .. }]) => "?".to_owned(),
        _ => bit_runs(val.eval(), &runs, Style::Brief),
    }
}

/// `type name = default` for the argument at `position`, with the default as it is written.
pub fn param(eval: &Evaluation, signature: &Signature, position: usize) -> String {
    let param = &signature.params[position];
    let head = format!("{} {}", eval.type_name(param.ty), eval.text(param.name));
    match default_of(eval, signature, position) {
        Some(default) => format!("{head} = {}", default.code.one_line(PART_WIDTH)),
        None => head,
    }
}

/// `class C<int a, ...>`, with one argument a line if it is long.
pub fn signature(eval: &Evaluation, signature: &Signature) -> String {
    let keyword = if signature.is_multiclass {
        "multiclass"
    } else {
        "class"
    };
    let head = format!("{keyword} {}", eval.text(signature.name));
    let params: Vec<_> = (0..signature.params.len())
        .map(|position| param(eval, signature, position))
        .collect();
    if head.len() + params.iter().map(String::len).sum::<usize>() < SIGNATURE_WIDTH
        || params.is_empty()
    {
        return Call::spell(&head, &params);
    }
    format!("{head}<\n    {}>", params.join(",\n    "))
}

/// Items in lines of a readable length, and how many more there are than `most`.
pub fn wrapped(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = (items.len() > most).then(|| format!("… {} more", items.len() - most));
    let mut lines: Vec<String> = Vec::new();
    for item in items.take(most).chain(more) {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() < LINE_WIDTH => *line += &format!(", {item}"),
            _ => lines.push(item),
        }
    }
    lines.join(",\n")
}
