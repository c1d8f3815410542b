//! `"neg $dst, $scr"` in an instruction that has `$src`.

use td_eval::Location;
use td_isa::operands::{Fault, Place};
use td_project::Level;

use super::blame::{self, Blamed};
use super::{Finding, Findings, Lint, Scope};
use crate::Analysis;

pub(super) const LINT: Lint = Lint {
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

fn check(a: &mut Analysis, _: &Scope) -> Findings {
    let mut findings: Vec<Finding> = Vec::new();
    for place in [Place::AsmString, Place::Constraints, Place::DisableEncoding, Place::Pattern] {
        let describe = |blamed: &Blamed| -> Option<Finding> { Some(describe(place, blamed)) };
        findings.extend(blame::report(a, place, |slip| slip.fault == Fault::Unknown, describe)?);
    }
    Ok(findings)
}

fn describe(place: Place, blamed: &Blamed) -> Finding {
    let meant: Option<String> = blamed.meant();
    let advice: String = meant.as_ref().map_or_else(|| blamed.operands(), |meant| format!("did you mean `${meant}`?"));
    let (field, name, subject): (&str, &str, String) = (place.field(), &blamed.slip.name, blamed.subject());
    let message: String = format!("`{field}` names `${name}`, which is no operand of {subject}; {advice}");
    let written: Option<Location> = blamed.mention.map(|mention| mention.name).filter(|&name| blamed.is_near(name));
    let finding: Finding = blamed.with_uses(Finding::new(blamed.location, message));
    meant.into_iter().fold(finding, |finding, meant| finding.fix(format!("Change to `${meant}`"), written, meant))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::lints::testing::{check, check_silent};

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
}
