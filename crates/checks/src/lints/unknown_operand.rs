//! `"neg $dst, $scr"` in an instruction that has `$src`.

use td_llvm::operands::{Fault, Place};
use td_project::Level;
use td_sema::Analysis;

use crate::blame::{Blamed, blame};
use crate::{Finding, Lint, Scope};

pub(crate) const LINT: Lint = Lint {
    code: "unknown-operand",
    level: Level::Warning,
    summary: "a `$name` in an asm string, a constraint or a pattern that the instruction lacks",
    details: "It reads `AsmString`, `Constraints`, `DisableEncoding` and `Pattern`. Only constraints can name the parts \
              of a complex operand. Where an operand has a similar name, the fix puts that in.",
    example: "def NEG : Instruction {
  let OutOperandList = (outs GPR:$dst);
  let InOperandList = (ins GPR:$source);
  let AsmString = \"neg $dst, $sorce\";
}",
    check,
};

fn check(analysis: &Analysis, _: &Scope) -> Vec<Finding> {
    let mut findings = Vec::new();
    for place in [
        Place::AsmString,
        Place::Constraints,
        Place::DisableEncoding,
        Place::Pattern,
    ] {
        for blamed in blame(analysis, place, |error| error.fault == Fault::Unknown) {
            findings.push(describe(place, &blamed));
        }
    }
    findings
}

fn describe(place: Place, blamed: &Blamed) -> Finding {
    let meant = blamed.meant();
    let advice = meant.as_ref().map_or_else(
        || blamed.operands(),
        |meant| format!("did you mean `${meant}`?"),
    );
    let name = &blamed.error.name;
    let message = format!(
        "`{}` names `${name}`, which is no operand of {}; {advice}",
        place.field(),
        blamed.subject()
    );
    let mut finding = Finding::new(blamed.location, message);
    blamed.add_uses(&mut finding);
    if let (Some(meant), Some(mention)) = (meant, blamed.mention)
        && blamed.is_near(mention.name)
    {
        finding.add_fix(format!("Change to `${meant}`"), mention.name, meant);
    }
    finding
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check, check_silent};

    #[test]
    fn suggests_a_similar_name() {
        check(
            &LINT,
            LINT.example,
            expect![[r#"
            main.td:5: let AsmString = "neg $dst, $«sorce»";
              warning: `AsmString` names `$sorce`, which is no operand of `NEG`; did you mean `$source`?
              in `NEG`: main.td:2: def «NEG» : Instruction {
              Change to `$source` => let AsmString = "neg $dst, $source";
        "#]],
        );
    }

    #[test]
    fn reads_constraints_and_patterns() {
        check(
            &LINT,
            r#"
            let Constraints = "$d = $tied, @earlyclobber $d" in {
              def A : Op<(outs GPR:$d), (ins GPR:$tied)>;
              def B : Op<(outs GPR:$d), (ins GPR:$s)>;
            }
            def C : Op<(outs), (ins), "", [(ineg GPR:$x)]>;
            "#,
            expect![[r#"
                main.td:4: def «B» : Op<(outs GPR:$d), (ins GPR:$s)>;
                  warning: `Constraints` names `$tied`, which is no operand of `B`; it has `$d`, `$s`
                  the name is written here: main.td:2: let Constraints = "$d = $«tied», @earlyclobber $d" in {
                main.td:6: def C : Op<(outs), (ins), "", [(ineg «GPR:$x»)]>;
                  warning: `Pattern` names `$x`, which is no operand of `C`; it has no operands
                  in `C`: main.td:6: def «C» : Op<(outs), (ins), "", [(ineg GPR:$x)]>;
            "#]],
        );
    }

    #[test]
    fn a_class_is_reported_once() {
        check(
            &LINT,
            r#"
            class Form<string name> : Op<(outs), (ins GPR:$a), name # " ${b:lo}">;
            foreach n = ["x", "y", "z"] in def I#n : Form<n>;
            "#,
            expect![[r#"
                main.td:2: class Form<string name> : Op<(outs), (ins GPR:$a), name # " ${«b»:lo}">;
                  warning: `AsmString` names `$b`, which is no operand of `Ix` (and 2 more); it has `$a`
                  in `Ix`: main.td:3: foreach n = ["x", "y", "z"] in def «I»#n : Form<n>;
            "#]],
        );
    }

    #[test]
    fn escapes_and_named_parts_are_fine() {
        check_silent(
            &LINT,
            r#"
            def A : Op<(outs GPR:$d), (ins (addr $base, $off):$m), "x $$1 ${:comment} ${m}{$d|}"> {
              let Constraints = "$d = $base, $d = $m.base";
            }
            "#,
        );
    }

    #[test]
    fn the_part_of_a_complex_operand_is_suggested() {
        let source = "def mem;\ndef LD : Op<(outs GPR:$dst), (ins (mem $base, $offset):$addr)> { let Constraints = \"$dst = $ofset\"; }";
        let report = crate::testing::report(&LINT, source);
        assert!(report.contains("did you mean `$offset`?"), "{report}");
    }
}
