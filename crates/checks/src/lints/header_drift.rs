//! `let TSFlags{20} = IsLoad;` beside `IsLoad = 1 << 19` in a header.

use td_eval::{Evaluation, Location};
use td_llvm::flags::{Flags, FlagsRange, FlagsValue, PairedConstant};
use td_project::Level;
use td_sema::declarations::outermost;
use td_sema::{Analysis, Code};

use crate::finding::LONGEST_QUOTE;
use crate::{Finding, Lint, LintScope, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "header-drift",
    level: Level::Warning,
    stage: Stage::Advice,
    summary: "a `TSFlags` range, flag or value that disagrees with its C++ constant",
    details: "The constants are looked for in the headers under the root's folder, and in those that `headers` in \
              `tablegen.toml` adds. They are paired as hover shows them: by name, where the layout around them agrees. \
              A range that has moved is reported once, and not again for each of its values. A mask may cover \
              whole ranges next to its own.",
    example: "class ToyInst : Instruction {
  bit IsLoad = 0;
  bit IsStore = 0;
  let TSFlags{0} = IsLoad;
  let TSFlags{2} = IsStore;
}
//- ToyBaseInfo.h
namespace ToyII {
enum { IsLoad = 1 << 0, IsStore = 1 << 1 };
}",
    check,
};

fn check(analysis: &Analysis, scope: &LintScope) -> Vec<Finding> {
    let eval = &*analysis.snapshot;
    let is_in_scope = |range: &FlagsRange| {
        scope.holds_site(eval, range.site)
            || range
                .values
                .iter()
                .any(|value| scope.holds_site(eval, eval.by_id(value.record).origin().site))
    };
    // Most files have no part in the flags, and for them no header is read.
    if !analysis
        .snapshot
        .derived::<Flags>()
        .ranges
        .iter()
        .any(is_in_scope)
    {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for range in Flags::paired(analysis)
        .ranges
        .iter()
        .filter(|range| !range.is_variant)
    {
        findings.extend(of_range(eval, range));
        findings.extend(
            range
                .values
                .iter()
                .filter_map(|value| of_value(eval, range, value)),
        );
    }
    findings
}

fn of_range(eval: &Evaluation, range: &FlagsRange) -> Option<Finding> {
    let pairs: Vec<_> = range
        .constants
        .iter()
        .filter(|pair| !pair.agrees())
        .collect();
    if pairs.is_empty() {
        return None;
    }
    let subject = format!(
        "`{}` is in `TSFlags{{{}}}`",
        Code::at(eval, range.value_site)?.one_line(LONGEST_QUOTE),
        range.bits
    );
    Some(describe(eval.locate(range.site)?, &subject, &pairs))
}

fn of_value(eval: &Evaluation, range: &FlagsRange, value: &FlagsValue) -> Option<Finding> {
    if !value.has_drifted() {
        return None;
    }
    let record = eval.by_id(value.record);
    let subject = format!(
        "`{}` puts {} into `TSFlags{{{}}}`",
        record.name(),
        value.number,
        range.bits
    );
    let mut finding = describe(
        outermost(record)?.location(),
        &subject,
        &[value.constant.as_ref()?],
    );
    finding.relate(eval.locate(range.site), "the range is set here");
    Some(finding)
}

fn describe(place: Location, subject: &str, pairs: &[&PairedConstant]) -> Finding {
    let told: Vec<_> = pairs
        .iter()
        .map(|pair| {
            format!(
                "`{}` where this needs `{}`",
                pair.constant,
                pair.expected_text()
            )
        })
        .collect();
    let mut finding = Finding::new(
        place,
        format!("{subject}, but C++ has {}", told.join(", and ")),
    );
    for pair in pairs {
        finding.relate(pair.constant.location, format!("`{}`", pair.constant));
    }
    finding
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::check;

    #[test]
    fn a_flag_that_moved() {
        check(
            &LINT,
            LINT.example,
            expect![[r#"
            main.td:6: «let TSFlags{2} = IsStore;»
              warning: `IsStore` is in `TSFlags{2}`, but C++ has `ToyII::IsStore = 1 << 1` where this needs `1 << 2`
              `ToyII::IsStore = 1 << 1`: ToyBaseInfo.h:2: enum { IsLoad = 1 << 0, «IsStore» = 1 << 1 };
        "#]],
        );
    }

    #[test]
    fn a_value_that_changed() {
        check(
            &LINT,
            r#"
            class Domain<bits<2> v> { bits<2> Value = v; }
            def IntDomain : Domain<0>;
            def FloatDomain : Domain<1>;
            def VectorDomain : Domain<3>;
            class Base<Domain d> : Instruction { Domain D = d; let TSFlags{5-4} = D.Value; }
            //- Info.h
            namespace II { enum {
              DomainShift = 4,
              DomainMask = 3 << DomainShift,
              DomainInt = 0 << DomainShift,
              DomainFloat = 1 << DomainShift,
              DomainVector = 2 << DomainShift,
            }; }
            "#,
            expect![[r#"
                main.td:5: def «VectorDomain» : Domain<3>;
                  warning: `VectorDomain` puts 3 into `TSFlags{5-4}`, but C++ has `II::DomainVector = 2 << 4` where this needs `3 << 4`
                  `II::DomainVector = 2 << 4`: Info.h:6: «DomainVector» = 2 << DomainShift,
                  the range is set here: main.td:6: class Base<Domain d> : Instruction { Domain D = d; «let TSFlags{5-4} = D.Value;» }
            "#]],
        );
    }

    #[test]
    fn a_range_that_was_turned_round() {
        check(
            &LINT,
            r#"
            class Domain<bits<2> v> { bits<2> Value = v; }
            def IntDomain : Domain<0>;
            def FloatDomain : Domain<1>;
            def VectorDomain : Domain<3>;
            class Base<Domain d> : Instruction { Domain D = d; let TSFlags{4-5} = D.Value; }
            //- Info.h
            namespace II { enum {
              DomainShift = 4,
              DomainInt = 0 << DomainShift,
              DomainFloat = 1 << DomainShift,
              DomainVector = 3 << DomainShift,
            }; }
            "#,
            expect![[r#"
                main.td:4: def «FloatDomain» : Domain<1>;
                  warning: `FloatDomain` puts 2 into `TSFlags{5-4}`, but C++ has `II::DomainFloat = 1 << 4` where this needs `2 << 4`
                  `II::DomainFloat = 1 << 4`: Info.h:4: «DomainFloat» = 1 << DomainShift,
                  the range is set here: main.td:6: class Base<Domain d> : Instruction { Domain D = d; «let TSFlags{4-5} = D.Value;» }
            "#]],
        );
    }

    #[test]
    fn a_mask_may_span_adjacent_fields() {
        let source = |mask: u8| {
            format!(
                "class I : Instruction {{ bits<2> Kind = 0; bits<2> Size = 0; let TSFlags{{2-1}} = Kind; let TSFlags{{4-3}} = Size; }}
                //- I.h
                enum {{ KindShift = 1, KindMask = {mask} << KindShift, SizeShift = 3, SizeMask = 3 << SizeShift }};"
            )
        };
        assert_eq!(crate::testing::report(&LINT, &source(15)), "");
        assert!(crate::testing::report(&LINT, &source(7)).contains("KindMask"));
    }
}
