//! `let Inst{7-5} = a; let Inst{5-3} = b;`

use td_eval::hir::{Assignment, Member};
use td_eval::{Evaluation, Unit};
use td_isa::{BitRange, FLAGS_FIELD};
use td_project::Level;

use super::scope::{bits_of, target_of};
use super::{Finding, Findings, Lint, Scope};
use crate::Analysis;
use crate::source::members;

/// How many earlier ranges of a body each one is compared with.
const COMPARED: usize = 256;

pub(super) const LINT: Lint = Lint {
    code: "overlapping-bits",
    level: Level::Warning,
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

struct Range<'a> {
    field: &'a str,
    item: &'a Assignment,
    bits: Vec<u32>,
}

fn check(a: &mut Analysis, scope: &Scope) -> Findings {
    let mut findings: Vec<Finding> = Vec::new();
    scope.each_statement(a.session, |unit, stmt| {
        let ranges: Vec<Range> = members(stmt).iter().filter_map(|member| range(a.session, unit, member)).collect();
        for (position, later) in ranges.iter().enumerate() {
            let mut earlier = ranges[..position].iter().rev().take(COMPARED).filter(|it| it.field == later.field);
            findings.extend(earlier.find_map(|earlier| overlap(unit, earlier, later)));
        }
    })?;
    Ok(findings)
}

fn range<'a>(session: &Evaluation, unit: &'a Unit, member: &'a Member) -> Option<Range<'a>> {
    let Member::Let(item) = member else { return None };
    let bits: Vec<u32> = bits_of(session, unit, item).filter(|bits| !bits.is_empty())?;
    Some(Range { field: unit.statement.word(item.field?), item, bits })
}

fn overlap(unit: &Unit, earlier: &Range, later: &Range) -> Option<Finding> {
    if earlier.bits.last() < later.bits.first() || later.bits.last() < earlier.bits.first() {
        return None;
    }
    let shared: Vec<u32> =
        later.bits.iter().rev().copied().filter(|bit| earlier.bits.binary_search(bit).is_ok()).collect();
    let crosses: bool = shared.len() < earlier.bits.len().min(later.bits.len());
    if shared.is_empty() || !(crosses || later.field == FLAGS_FIELD) {
        return None;
    }
    let runs = shared.chunk_by(|high, low| *high == low + 1).filter_map(BitRange::of_written);
    let bits: String = runs.map(|run| run.to_string()).collect::<Vec<String>>().join(", ");
    let bits: String = format!("bit{} {bits}", if shared.len() > 1 { "s" } else { "" });
    let [first, second]: [&str; 2] = [earlier, later].map(|range| unit.statement.text(target_of(range.item)));
    let message: String = format!("`{second}` overwrites {bits} of `{first}`");
    let finding: Finding = Finding::new(unit.locate(target_of(later.item)), message);
    Some(finding.related(unit.locate(target_of(earlier.item)), format!("this loses {bits}")))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::lints::testing::{check, check_silent};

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
