//! `def ADD : RType<9>;` where that is `bits<3>`.

use td_project::Level;
use td_sema::{Analysis, OrderedMap};

use crate::{Finding, Lint, LintScope, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "lost-number",
    level: Level::Warning,
    stage: Stage::Advice,
    summary: "a number that is too wide, where the language lets it pass",
    details: "A value that does not fit is an error, unless it ends up only in a `field`, as an instruction's `Inst` \
              often is, or nowhere. The encoder then writes zeros for all its bits.",
    example: "class Format<bits<3> opcode> { field bits<8> Inst; let Inst{2-0} = opcode; }
def ADD : Format<9>;",
    check,
};

fn check(analysis: &Analysis, scope: &LintScope) -> Vec<Finding> {
    let snapshot = &analysis.snapshot;
    let mut by_place = OrderedMap::default();
    for (site, message) in snapshot.misfits() {
        if let Some(place) = snapshot
            .locate(site)
            .filter(|place| scope.holds(place.file))
        {
            by_place.entry(place).or_insert(message);
        }
    }
    let finding = |(place, message)| Finding::new(place, format!("{message}, so it is lost"));
    by_place.into_iter().map(finding).collect()
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check, check_silent};

    #[test]
    fn points_at_the_number() {
        check(
            &LINT,
            LINT.example,
            expect![[r#"
            main.td:3: def ADD : Format<«9»>;
              warning: 9 needs 4 bits, but `opcode` is `bits<3>`, so it is lost
        "#]],
        );
    }

    #[test]
    fn a_range_is_not_called_the_whole_field() {
        check(
            &LINT,
            "def A { field bits<8> Inst; let Inst{2-0} = 9; }",
            expect![[r#"
                main.td:2: def A { field bits<8> Inst; let Inst{2-0} = «9»; }
                  warning: 9 needs 4 bits, but this range of `Inst` is `bits<3>`, so it is lost
            "#]],
        );
    }

    #[test]
    fn the_largest_and_a_negative_number_fit() {
        for number in ["7", "-4"] {
            check_silent(&LINT, &LINT.example.replace('9', number));
        }
    }
}
