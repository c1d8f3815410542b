//! `MnemonicAlias` and `TokenAlias`: other spellings of one word.

use rustc_hash::FxHashMap;
use td_eval::{Evaluation, Record};
use td_sema::Fields;
use td_sema::origin::Step;
use td_sema::problem::Spot;

use crate::{Problem, Report, Rule, generators};

fn problem(spot: Spot, message: String) -> Problem {
    Problem::new(Rule::InstructionAlias, generators::PARSER, spot, message)
}

/// Adds what the parser refuses in them.
pub(super) fn check(eval: &Evaluation, report: &mut Report) {
    let mut unconditional = FxHashMap::<_, Record>::default();
    for alias in eval.derived_from("MnemonicAlias") {
        let from = alias.text("FromMnemonic").to_lowercase();
        let to = alias.text("ToMnemonic");
        let mut problems = Vec::new();
        for (index, predicate) in alias.records_in("Predicates").enumerate() {
            if !predicate.flag("AssemblerMatcherPredicate")
                || predicate.text("CondString").is_empty()
            {
                let message = format!(
                    "a mnemonic alias can only test an `AssemblerPredicate`, and `{}` is none",
                    predicate.label()
                );
                problems.push(problem(
                    Spot::field("Predicates").then(Step::Item(index)),
                    message,
                ));
            }
        }
        if alias.items("Predicates").next().is_some() {
            if to == from {
                problems.push(circular("ToMnemonic", &from));
            }
        } else if let Some(other) =
            unconditional.insert((alias.text("AsmVariantName"), from.clone()), alias)
            && other.text("ToMnemonic") != to
        {
            let message = format!(
                "`{from}` is an alias of `{}` already, and no predicate tells the two apart",
                other.text("ToMnemonic")
            );
            problems.push(
                problem(Spot::field("FromMnemonic"), message)
                    .because(Spot::name_of(other), "the other alias"),
            );
        }
        report.add(alias.id, &problems);
    }
    for alias in eval.derived_from("TokenAlias") {
        let from = alias.text("FromToken");
        report.checked.push(alias.id);
        if from == alias.text("ToToken") {
            report.problems.push((alias.id, circular("ToToken", &from)));
        }
    }
}

fn circular(field: &'static str, word: &str) -> Problem {
    problem(
        Spot::field(field),
        format!("`{word}` is made an alias of itself"),
    )
}
