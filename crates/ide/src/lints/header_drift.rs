//! `let TSFlags{20} = IsLoad;` beside `IsLoad = 1 << 19` in a header.

use std::sync::Arc;

use td_eval::{Evaluation, Location, Record, Site};
use td_isa::pairing::{Flags, FlagsRange, FlagsValue, Pair};
use td_project::Level;

use super::{Finding, Findings, Lint, Scope};
use crate::source::{name_site, one_line};
use crate::{Analysis, target};

pub(super) const LINT: Lint = Lint {
    code: "header-drift",
    level: Level::Warning,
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

fn check(a: &mut Analysis, scope: &Scope) -> Findings {
    let session: &Evaluation = a.session;
    let is_shown = |site: Site| -> bool { session.unit(site.unit).is_some_and(|unit| scope.holds(unit.file)) };
    let concerns = |range: &FlagsRange| -> bool {
        is_shown(range.site) || range.values.iter().any(|value| is_shown(session.by_id(value.record).origin().site))
    };
    // Most files have no part in the flags, and for them no header is read.
    let unpaired: Arc<Flags> = a.cache.per_pass(session, || Flags::of(session))?;
    let flags: Arc<Flags> = if unpaired.ranges.iter().any(concerns) { target::flags(a)? } else { Arc::default() };
    let ranges = flags.ranges.iter().filter(|range| !range.is_variant);
    let values =
        ranges.clone().flat_map(|range| range.values.iter().filter_map(move |it| of_value(session, range, it)));
    Ok(ranges.filter_map(|range| of_range(session, range)).chain(values).collect())
}

fn of_range(session: &Evaluation, range: &FlagsRange) -> Option<Finding> {
    let pairs: Vec<&Pair> = range.constants.iter().filter(|pair| !pair.agrees()).collect();
    let source: String = one_line(session.source(range.value_site), 40);
    let subject: String = format!("`{source}` is in `TSFlags{{{}}}`", range.bits);
    (!pairs.is_empty()).then(|| Some(finding(session.locate(range.site)?, subject, &pairs)))?
}

fn of_value(session: &Evaluation, range: &FlagsRange, value: &FlagsValue) -> Option<Finding> {
    let pair: &Pair = value.constant.as_ref().filter(|_| value.has_drifted())?;
    let record: Record = session.by_id(value.record);
    let subject: String = format!("`{}` puts {} into `TSFlags{{{}}}`", record.name(), value.number, range.bits);
    let finding: Finding = finding(session.locate(name_site(session, record.origin().site))?, subject, &[pair]);
    Some(finding.related(session.locate(range.site), "the range is set here"))
}

fn finding(place: Location, subject: String, pairs: &[&Pair]) -> Finding {
    let told = |pair: &&Pair| -> String { format!("`{}` where this needs `{}`", pair.constant, pair.expected_text()) };
    let told: Vec<String> = pairs.iter().map(told).collect();
    let finding: Finding = Finding::new(place, format!("{subject}, but C++ has {}", told.join(", and ")));
    pairs.iter().fold(finding, |finding, pair| finding.related(pair.constant.location, format!("`{}`", pair.constant)))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::lints::testing::check;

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
        assert_eq!(crate::lints::testing::report(&LINT, &source(15)), "");
        assert!(crate::lints::testing::report(&LINT, &source(7)).contains("KindMask"));
    }
}
