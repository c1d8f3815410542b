//! Values and signatures, short enough to read.

use td_eval::{Evaluation, Param, Record, RecordKind, Run, Signature, Val, View};

use crate::source::one_line;

/// How long a value in a hover may be.
pub const VALUE_WIDTH: usize = 100;

/// A value on one line: `bits` in runs and with their number, an instance as it was written.
pub fn value(session: &Evaluation, val: Val) -> String {
    let text: String = match val.view() {
        View::Bits => bits(session, val),
        View::Def(record) if record.kind() == RecordKind::Instance => {
            format!("{} /* {} */", record.name(), as_written(record).replace("*/", "* /"))
        }
        _ => with_instances(val).unwrap_or_else(|| format!("{val:.VALUE_WIDTH$}")),
    };
    let flat: String =
        if val.value.is_open() || !text.contains(['\n', '\r', '\t']) { text } else { flattened(&text, val) };
    closed(if flat.len() > VALUE_WIDTH + 3 {
        format!("{}…", &flat[..flat.floor_char_boundary(VALUE_WIDTH)])
    } else {
        flat
    })
}

/// Ends a string or a code block that was cut, which an editor would otherwise colour on and on.
fn closed(text: String) -> String {
    let in_code: bool = text.rfind("[{") > text.rfind("}]");
    let in_string: bool = text.replace("\\\"", "").matches('"').count() % 2 == 1;
    match text.ends_with('…') {
        true if in_code => text + " }]",
        true if in_string => text + "\"",
        _ => text,
    }
}

fn as_written(instance: Record) -> String {
    let (session, site): (&Evaluation, td_eval::Site) = (instance.session(), instance.origin().site);
    let call = session.facts(site.unit).calls.iter().find(|call| call.span.start == site.span.start);
    one_line(session.source(td_eval::Site { span: call.map_or(site.span, |call| call.span), ..site }), 60)
}

/// A list or a dag that holds instances, with their classes in place of their numbers.
fn with_instances(val: Val) -> Option<String> {
    let class = |val: Val| -> Option<String> {
        let instance: Record = val.as_record().filter(|record| record.kind() == RecordKind::Instance)?;
        Some(format!("{}<…>", instance.session().text(*instance.parents().first()?)))
    };
    let shown = |val: Val| -> String { class(val).unwrap_or_else(|| format!("{val:.VALUE_WIDTH$}")) };
    let most: usize = VALUE_WIDTH / 2;
    val.children().take(2 * most).find_map(class)?;
    Some(match val.as_dag() {
        Some(dag) => {
            let args = dag
                .args()
                .take(most)
                .map(|(arg, name)| shown(arg) + &name.map(|name| format!(":${name}")).unwrap_or_default());
            format!("({} {})", shown(dag.operator()), args.collect::<Vec<String>>().join(", "))
        }
        None if val.items().len() > 0 => {
            format!("[{}]", val.items().take(most).map(shown).collect::<Vec<String>>().join(", "))
        }
        None => return None,
    })
}

fn flattened(text: &str, val: Val) -> String {
    match val.view() {
        View::String { is_code: true, .. } => text.split_whitespace().collect::<Vec<&str>>().join(" "),
        _ => text.replace('\n', "\\n").replace('\r', "\\r").replace('\t', "\\t"),
    }
}

fn bits(session: &Evaluation, val: Val) -> String {
    let runs: Vec<Run> = val.runs().rev().collect();
    let digits = |run: &Run| -> String {
        if let Run::Known { bits, len } = *run {
            format!("{bits:0width$b}", width = len as usize)
        } else {
            String::new()
        }
    };
    let width: u32 = runs.iter().map(|run| run.width()).sum();
    match (val.as_int(), &runs[..]) {
        (Some(number), _) if (1..=16).contains(&width) => return format!("0b{} ({number})", digits(&runs[0])),
        (Some(number), _) if (17..=64).contains(&width) => return format!("{number:#x} ({})", number as u64),
        (_, [Run::Unset { .. }]) => return "?".to_owned(),
        _ => {}
    }
    let stretches = runs.chunk_by(|high, low| matches!((high, low), (Run::Known { .. }, Run::Known { .. })));
    let parts = stretches.map(|stretch| match stretch[0] {
        Run::Known { .. } => format!("0b{}", stretch.iter().map(digits).collect::<String>()),
        Run::Unset { len: 1 } => "?".to_owned(),
        Run::Unset { len } => format!("? × {len}"),
        Run::Slice { base, start, len: 1 } => format!("{:.40}{{{start}}}", session.val(base)),
        Run::Slice { base, start, len } => format!("{:.40}{{{}-{start}}}", session.val(base), start + len - 1),
        Run::Single(bit) => format!("{:.40}", session.val(bit)),
    });
    format!("{{ {} }}", parts.collect::<Vec<String>>().join(", "))
}

/// `type name = default`, with the default as it is written.
pub fn param(session: &Evaluation, param: &Param) -> String {
    let written = session.unit(param.site.unit).and_then(|unit| {
        let declarations: &[td_eval::hir::Declaration] = match &unit.statement.stmt.kind {
            td_eval::hir::StmtKind::Class(class) => &class.params,
            td_eval::hir::StmtKind::Multiclass(multiclass) => &multiclass.params,
            _ => &[],
        };
        let default: &td_eval::hir::Expr =
            declarations.iter().find(|declared| declared.name == Some(param.site.span))?.value.as_ref()?;
        Some(format!(" = {}", one_line(unit.statement.text(default.span), 40)))
    });
    format!("{} {}{}", session.type_name(param.ty), session.text(param.name), written.unwrap_or_default())
}

/// `class C<int a, ...>`, with one argument a line if it is long.
pub fn signature(session: &Evaluation, signature: &Signature) -> String {
    let head: String =
        format!("{} {}", if signature.is_multiclass { "multiclass" } else { "class" }, session.text(signature.name));
    let params: Vec<String> = signature.params.iter().map(|each| param(session, each)).collect();
    match params.iter().map(String::len).sum::<usize>() {
        0 => head,
        length if length + head.len() < 70 => format!("{head}<{}>", params.join(", ")),
        _ => format!("{head}<\n    {}>", params.join(",\n    ")),
    }
}

/// `1 record`, `1,204 records`.
pub fn counted(number: usize, noun: &str) -> String {
    let ending: &str = if number == 1 {
        ""
    } else if noun.ends_with('s') {
        "es"
    } else {
        "s"
    };
    format!("{} {noun}{ending}", crate::explore::grouped(number))
}

/// Items in lines of a readable length, and how many more there are than `most`.
pub fn wrapped(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more: Option<String> = items.len().checked_sub(most + 1).map(|more| format!("… {} more", more + 1));
    let mut lines: Vec<String> = Vec::new();
    for item in items.take(most).chain(more) {
        match lines.last_mut().filter(|line| line.len() + item.len() < 76) {
            Some(line) => *line += &format!(", {item}"),
            None => lines.push(item),
        }
    }
    lines.join(",\n")
}
