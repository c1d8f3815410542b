//! Sub-register indices that need more lanes than a lane mask has.

use std::sync::Arc;

use td_eval::{Evaluation, Location, Record, RecordId};
use td_isa::registers::{Family, Index, LANE_BUDGET, Lanes};
use td_project::Level;

use super::{Finding, Findings, Lint, Scope};
use crate::render::counted;
use crate::source::name_site;
use crate::{Analysis, target};

/// How many families of indices are pointed at.
const FAMILIES: usize = 5;

pub(super) const LINT: Lint = Lint {
    code: "lane-budget",
    level: Level::Warning,
    summary: "more than 64 lanes, at the sub-register index that ran out",
    details: "Each index without smaller parts spends one bit of LLVM's lane mask, and tuples multiply them; \
              `-gen-register-info` fails at the 65th. The related places are the indices that spend most, and `:lanes` \
              at the prompt lists them all.",
    example: "foreach i = 0...64 in
def lane#i : SubRegIndex<8>;",
    check,
};

fn check(a: &mut Analysis, scope: &Scope) -> Findings {
    let is_shown = |index: Record| -> bool { place(a.session, index.id).is_some_and(|place| scope.holds(place.file)) };
    if !a.session.derived_from("SubRegIndex").any(is_shown) {
        return Ok(Vec::new());
    }
    let lanes: Arc<Result<Lanes, String>> = target::lanes(a)?;
    Ok(lanes.iter().filter_map(|lanes| describe(a.session, lanes)).collect())
}

fn place(session: &Evaluation, def: RecordId) -> Option<Location> {
    session.locate(name_site(session, session.by_id(def).origin().site))
}

fn describe(session: &Evaluation, lanes: &Lanes) -> Option<Finding> {
    let last: &Index = lanes.ran_out_at()?;
    let message: String = format!(
        "no lane is left for `{}`: the sub-register indices need {} lanes, and a lane mask has {LANE_BUDGET}",
        last.name, lanes.used
    );
    let point = |finding: Finding, family: &Family| -> Finding {
        let others: String = format!(" and {} like it", family.heads.len() - 1);
        let others: &str = if family.heads.len() > 1 { &others } else { "" };
        let label: String = format!("{} for `{}`{others}", counted(family.spenders.len(), "lane"), family.heads[0]);
        finding.related(lanes.indices[family.spenders[0]].def.and_then(|def| place(session, def)), label)
    };
    Some(lanes.families().iter().take(FAMILIES).fold(Finding::new(place(session, last.def?)?, message), point))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::lints::testing::{check, check_silent};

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
        check_silent(&LINT, r#"foreach i = 0...63 in def lane#i : SubRegIndex<8>;"#);
    }
}
