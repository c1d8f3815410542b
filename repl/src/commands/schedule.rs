//! `:sched` and `:features`: what a processor makes of an instruction, and what it has.

use serde_json::json;
use td_ide::backend::{CaseTiming, FeatureRow, ModelTiming, feature_rows, processors_with};
use td_ide::doc::table;
use td_ide::render::wrapped;
use td_llvm::features::{FEATURE, PROCESSOR, typed_name};
use td_llvm::instruction::Instruction;
use td_llvm::sched::{MODEL, Schedule, WRITE};
use td_sema::words::counted;

use super::{Command, required};
use crate::names;
use crate::prompt::Prompt;
use crate::reply::{Failure, Outcome, Reply};

pub const SCHED: Command = Command {
    usage: ":sched NAME [CPU]",
    help: "the latency, micro-ops and units of an instruction or a write, and what decided them",
    example: ":sched MAC toy-fast",
    run: sched,
};

pub const FEATURES: Command = Command {
    usage: ":features CPU|FEATURE",
    help: "a processor's features and what implied each, or who has a feature and what it enables",
    example: ":features toy-fast",
    run: features,
};

fn sched(prompt: &mut Prompt, arguments: &str) -> Outcome {
    let (name, cpu) = match arguments.split_whitespace().collect::<Vec<_>>()[..] {
        [name] => (name, None),
        [name, cpu] => (name, Some(cpu)),
        _ => return Err(Failure::Usage),
    };
    let analysis = prompt.analysis();
    let record = prompt.record(name)?;
    if Instruction::of(record).is_none() && !record.is_a(WRITE) {
        return Err(format!("`{name}` is neither an instruction nor a `{WRITE}`").into());
    }
    let Some(cpu) = cpu else {
        let all = ModelTiming::all(&analysis, record);
        let row =
            |timing: &ModelTiming| [timing.cells(), vec![timing.decided_by.place.label()]].concat();
        let rows: Vec<_> = [[ModelTiming::titles(), vec!["decided at".to_owned()]].concat()]
            .into_iter()
            .chain(all.iter().map(row))
            .collect();
        let text = if all.is_empty() {
            format!("no scheduling model says anything of `{name}`")
        } else {
            table(&rows)
        };
        return Ok(Reply::text(text)
            .whole()
            .with_json(json!({ "models": all })));
    };
    let schedule = analysis.snapshot.derived::<Schedule>();
    let named = names::typed(&analysis.snapshot, &[PROCESSOR, MODEL], cpu, "processor")?[0];
    let model = schedule
        .model_of(named.id)
        .filter(|model| model.has_timings())
        .ok_or_else(|| format!("`{cpu}` has no scheduling model"))?;
    let timing = ModelTiming::of(&analysis, model, record).ok_or_else(|| {
        format!(
            "`{}`, the model of `{cpu}`, says nothing of `{name}`",
            analysis.snapshot.by_id(model.record).name()
        )
    })?;
    let decider = &timing.decided_by;
    let mut lines = vec![format!(
        "{} in {}, decided by {} at {}",
        record.name(),
        timing.model,
        decider.record,
        decider.place.label()
    )];
    for case in &timing.variants {
        lines.push(case_text(
            &format!("if {}: ", case.when.join(" and ")),
            case,
        ));
    }
    if timing.is_cut {
        lines.push("(there are more cases)".to_owned());
    }
    lines.push(case_text(
        if timing.variants.is_empty() {
            ""
        } else {
            "otherwise: "
        },
        &timing.usual,
    ));
    Ok(Reply::text(lines.join("\n")).with_json(timing))
}

/// A case's cost, and below that the way to it.
fn case_text(lead: &str, case: &CaseTiming) -> String {
    let units = case.units_text();
    let cost = match case.latency.zip(case.micro_ops) {
        Some((latency, micro_ops)) => {
            let plural = if micro_ops == 1 { "" } else { "s" };
            format!(
                "latency {latency}, {micro_ops} micro-op{plural}, {}",
                if units.is_empty() {
                    "no unit".to_owned()
                } else {
                    format!("on {units}")
                }
            )
        }
        None => units,
    };
    let steps: Vec<_> = case
        .steps
        .iter()
        .map(|step| {
            vec![
                format!("{}{}", "  ".repeat(step.depth + 1), step.record),
                step.place.label(),
            ]
        })
        .collect();
    format!("{lead}{cost}\n{}", table(&steps))
        .trim_end()
        .to_owned()
}

fn features(prompt: &mut Prompt, name: &str) -> Outcome {
    let analysis = prompt.analysis();
    // As in `-mattr`, a `+` asks for the feature, where a processor has the same name.
    let (classes, name) = required(name)?
        .strip_prefix('+')
        .map_or((&[PROCESSOR, FEATURE][..], name), |name| (&[FEATURE], name));
    let found = names::typed(&analysis.snapshot, classes, name, "processor or feature")?;
    let record = found[0];
    let rows = feature_rows(&analysis, record);
    let cells = |row: &FeatureRow| {
        let implied = row.implied_by.as_ref().map(|by| format!("implied by {by}"));
        let notes: Vec<_> = implied
            .into_iter()
            .chain(row.is_tuning.then(|| "for tuning".to_owned()))
            .collect();
        vec![
            format!("  {}", row.name),
            row.record.clone(),
            notes.join(", "),
        ]
    };
    let closure = table(&rows.iter().map(cells).collect::<Vec<_>>());
    let own = typed_name(record);
    if record.is_a(PROCESSOR) {
        let also = if found.iter().any(|other| other.is_a(FEATURE)) {
            format!("; `:features +{own}` is the feature of that name")
        } else {
            String::new()
        };
        let text = format!(
            "{own} has {}{also}\n{closure}",
            counted(rows.len(), "feature")
        );
        return Ok(Reply::text(text.trim_end())
            .whole()
            .with_json(json!({ "cpu": own, "features": rows })));
    }
    let cpus = processors_with(&analysis, record);
    let enabled = td_llvm::features::enabled_by(&analysis.snapshot, record);
    let instructions: Vec<_> = enabled.iter().map(|own| own.name().into_owned()).collect();
    let mut parts = vec![
        format!(
            "{own} ({}) implies {}",
            record.name(),
            counted(rows.len(), "feature")
        ),
        closure,
    ];
    for (verb, noun, names) in [
        ("is in", "processor", &cpus),
        ("enables", "instruction", &instructions),
    ] {
        parts.push(format!("{verb} {}", counted(names.len(), noun)));
        parts.extend(
            wrapped(names.iter().cloned(), usize::MAX)
                .lines()
                .map(|line| format!("  {line}")),
        );
    }
    parts.retain(|part| !part.is_empty());
    let json = json!({ "feature": own, "record": record.name(), "features": rows, "cpus": cpus, "instructions": instructions });
    Ok(Reply::text(parts.join("\n")).with_json(json))
}
