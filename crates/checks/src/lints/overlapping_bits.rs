//! `let Inst{7-5} = a; let Inst{5-3} = b;`

use td_eval::AssignedBits;
use td_llvm::flags::FLAGS_FIELD;
use td_project::Level;
use td_sema::{Analysis, Member};

use crate::{Finding, Lint, LintScope, Stage};

/// How many earlier ranges of a body each one is compared with.
const MOST_COMPARED: usize = 256;

pub(crate) const LINT: Lint = Lint {
    code: "overlapping-bits",
    level: Level::Warning,
    stage: Stage::Advice,
    summary: "two ranges in one body that cross; in `TSFlags`, any overlap",
    details: "The later `let` silently takes the shared bits. Filling a hole in an earlier, wider range is an idiom, and \
              is reported only in `TSFlags`. A range that a later one covers is an `overridden-let`.",
    example: "class Format<bits<3> op> {
  bits<8> Inst = 0;
  let Inst{7-5} = 0b101;
  let Inst{5-3} = op;
}",
    check,
};

fn check(analysis: &Analysis, scope: &LintScope) -> Vec<Finding> {
    let mut findings = Vec::new();
    for statement in scope.statements(&analysis.snapshot) {
        let ranges: Vec<_> = statement
            .members()
            .filter(|member| !member.bits.written().is_empty())
            .collect();
        for (position, later) in ranges.iter().enumerate() {
            let nearest = ranges[..position].iter().rev().take(MOST_COMPARED);
            let mut earlier = nearest.filter(|earlier| earlier.field() == later.field());
            findings.extend(earlier.find_map(|earlier| overlap(earlier, later)));
        }
    }
    findings
}

fn overlap(earlier: &Member, later: &Member) -> Option<Finding> {
    let shared = earlier.bits.shared_with(&later.bits);
    let crosses = shared.len() < earlier.bits.written().len().min(later.bits.written().len());
    if shared.is_empty() || !(crosses || later.field() == FLAGS_FIELD) {
        return None;
    }
    let noun = if shared.len() > 1 { "bits" } else { "bit" };
    let bits = format!("{noun} {}", AssignedBits::Known(shared));
    let message = format!(
        "`{}` overwrites {bits} of `{}`",
        later.destination().text(),
        earlier.destination().text()
    );
    let mut finding = Finding::new(later.destination().location(), message);
    finding.relate(
        earlier.destination().location(),
        format!("this loses {bits}"),
    );
    Some(finding)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check, check_silent};

    #[test]
    fn ranges_that_cross() {
        check(
            &LINT,
            LINT.example,
            expect![[r#"
            main.td:5: let «Inst{5-3}» = op;
              warning: `Inst{5-3}` overwrites bit 5 of `Inst{7-5}`
              this loses bit 5: main.td:4: let «Inst{7-5}» = 0b101;
        "#]],
        );
    }

    #[test]
    fn any_overlap_in_the_flags() {
        check(
            &LINT,
            r#"class A : Instruction { let TSFlags{3-0} = 1; let TSFlags{2} = 1; let TSFlags{4} = 1; }"#,
            expect![[r#"
                main.td:2: class A : Instruction { let TSFlags{3-0} = 1; let «TSFlags{2}» = 1; let TSFlags{4} = 1; }
                  warning: `TSFlags{2}` overwrites bit 2 of `TSFlags{3-0}`
                  this loses bit 2: main.td:2: class A : Instruction { let «TSFlags{3-0}» = 1; let TSFlags{2} = 1; let TSFlags{4} = 1; }
            "#]],
        );
    }

    #[test]
    fn filling_a_hole_is_an_idiom() {
        check_silent(
            &LINT,
            r#"class A<bits<8> base> { bits<4> reg; bits<8> Inst; let Inst{7...0} = base; let Inst{3...0} = reg; }"#,
        );
    }
}
