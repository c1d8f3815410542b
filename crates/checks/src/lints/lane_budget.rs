//! Sub-register indices that need more lanes than a lane mask has.

use td_eval::Evaluation;
use td_llvm::generators;
use td_llvm::registers::{Index, LANE_BUDGET, Lanes, LanesOfRoot, SUB_REGISTER_INDEX};
use td_project::Level;
use td_sema::Analysis;
use td_sema::declarations::outermost;
use td_sema::words::counted;

use crate::{Finding, Lint, LintScope, Stage, build};

/// How many families of indices are pointed at.
const FAMILIES_SHOWN: usize = 5;

pub(crate) const LINT: Lint = Lint {
    code: "lane-budget",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "more than 64 lanes, at the sub-register index that ran out",
    details: "Each index without smaller parts spends one bit of LLVM's lane mask, and tuples multiply them; \
              `-gen-register-info` fails at the 65th. The related places are the indices that spend most, and `:lanes` \
              at the prompt lists them all.",
    example: "foreach i = 0...64 in
def lane#i : SubRegIndex<8>;",
    check,
};

fn check(analysis: &Analysis, scope: &LintScope) -> Vec<Finding> {
    let snapshot = &analysis.snapshot;
    let is_refused = build::runs_any(analysis, generators::REGISTERS);
    if !is_refused
        && !snapshot
            .derived_from(SUB_REGISTER_INDEX)
            .any(|index| scope.holds_site(snapshot, index.origin().site))
    {
        return Vec::new();
    }
    if !LanesOfRoot::run_out(snapshot) {
        return Vec::new();
    }
    if let Ok(lanes) = &snapshot.derived::<LanesOfRoot>().0
        && let Some(finding) = describe(snapshot, lanes)
    {
        return vec![Finding {
            is_refused,
            ..finding
        }];
    }
    Vec::new()
}

fn describe(eval: &Evaluation, lanes: &Lanes) -> Option<Finding> {
    let place = |index: &Index| Some(outermost(eval.by_id(index.def?))?.location());
    let last = lanes.ran_out_at()?;
    let message = format!(
        "no lane is left for `{}`: the sub-register indices need {} lanes, and a lane mask has {LANE_BUDGET}",
        last.name, lanes.used
    );
    let mut finding = Finding::new(place(last)?, message);
    for family in lanes.families().iter().take(FAMILIES_SHOWN) {
        let mut label = format!(
            "{} for `{}`",
            counted(family.spenders.len(), "lane"),
            family.heads[0]
        );
        if family.heads.len() > 1 {
            label += &format!(" and {} like it", family.heads.len() - 1);
        }
        finding.relate(place(&lanes.indices[family.spenders[0]]), label);
    }
    Some(finding)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check, check_silent};

    #[test]
    fn at_the_index_that_ran_out() {
        check(
            &LINT,
            LINT.example,
            expect![[r#"
            main.td:3: def «lane#i» : SubRegIndex<8>;
              warning: no lane is left for `lane64`: the sub-register indices need 65 lanes, and a lane mask has 64
        "#]],
        );
    }

    #[test]
    fn all_the_lanes_may_be_used() {
        check_silent(
            &LINT,
            r#"foreach i = 0...63 in def lane#i : SubRegIndex<8>;"#,
        );
    }
}
