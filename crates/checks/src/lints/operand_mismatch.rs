//! `(ins GPR:$a)` with `tGPR:$a` in the pattern.

use td_llvm::operands::{Fault, Place};
use td_project::Level;
use td_sema::Analysis;
use td_sema::origin::Step;

use crate::blame::{Blamed, Mention, blame};
use crate::{Finding, Lint, Scope};

pub(crate) const LINT: Lint = Lint {
    code: "operand-mismatch",
    level: Level::Warning,
    summary: "an operand whose class in the pattern disagrees with `ins` or `outs`",
    details: "`-gen-dag-isel` refuses such an instruction. As there, the classes must be the same: a subclass does not \
              do. A value type must be one that the operand's register class holds. A node, a fragment and a complex \
              pattern fit any operand, types are not inferred through them, and a pattern with \
              `null_frag` in it is not read. The fixes change either side to the other.",
    example: "def NEG : Instruction {
  let OutOperandList = (outs GPR:$dst);
  let InOperandList = (ins GPR:$src);
  let Pattern = [(set GPR:$dst, (ineg LowGPR:$src))];
}",
    check,
};

fn check(analysis: &Analysis, _: &Scope) -> Vec<Finding> {
    let all = blame(analysis, Place::Pattern, |error| {
        error.fault != Fault::Unknown
    });
    all.iter()
        .filter_map(|blamed| describe(analysis, blamed))
        .collect()
}

fn describe(analysis: &Analysis, blamed: &Blamed) -> Option<Finding> {
    let (Fault::Class(mismatch) | Fault::Type(mismatch)) = blamed.error.fault else {
        return None;
    };
    let is_type = matches!(blamed.error.fault, Fault::Type(_));
    let name = &blamed.error.name;
    let [declared, used] =
        [mismatch.declared, mismatch.used].map(|class| analysis.snapshot.val(class).to_string());
    let declaration = Mention::of(
        blamed.records[0],
        mismatch.list.field(),
        &[Step::Argument(mismatch.position)],
        name,
    );
    let list = mismatch.list.operator();
    // A class that an argument supplies cannot be changed where the operand is written.
    let spelled = |mention: Option<Mention>, class: &str| {
        mention?
            .class
            .filter(|&place| analysis.text_at(place) == class && blamed.is_near(place))
    };
    let lack = if is_type {
        ", and that class does not hold the type"
    } else {
        ""
    };
    let message = format!(
        "`${name}` is `{used}` in the pattern of {}, but `{declared}` in its `{list}`{lack}",
        blamed.subject()
    );
    let mut finding = Finding::new(blamed.location, message);
    finding.relate(
        declaration.map(Mention::whole),
        format!("`${name}` is declared as `{declared}` here"),
    );
    blamed.add_uses(&mut finding);
    finding.add_fix(
        format!("Change `${name}` to `{declared}` in the pattern"),
        spelled(blamed.mention, &used),
        &declared,
    );
    if !is_type {
        finding.add_fix(
            format!("Change `${name}` to `{used}` in `{list}`"),
            spelled(declaration, &declared),
            &used,
        );
    }
    Some(finding)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check, check_silent};

    #[test]
    fn offers_to_change_either_side() {
        check(
            &LINT,
            LINT.example,
            expect![[r#"
            main.td:5: let Pattern = [(set GPR:$dst, (ineg «LowGPR:$src»))];
              warning: `$src` is `LowGPR` in the pattern of `NEG`, but `GPR` in its `ins`
              `$src` is declared as `GPR` here: main.td:4: let InOperandList = (ins «GPR:$src»);
              in `NEG`: main.td:2: def «NEG» : Instruction {
              Change `$src` to `GPR` in the pattern => let Pattern = [(set GPR:$dst, (ineg GPR:$src))];
              Change `$src` to `LowGPR` in `ins` => let InOperandList = (ins LowGPR:$src);
        "#]],
        );
    }

    #[test]
    fn a_template_is_reported_once() {
        check(
            &LINT,
            r#"
            multiclass Unary<RegisterClass rc> {
              def r : Op<(outs GPR:$d), (ins rc:$s), "", [(set LowGPR:$d, (ineg (i32 rc:$s)))]>;
            }
            defm A : Unary<GPR>;
            defm B : Unary<LowGPR>;
            "#,
            expect![[r#"
                main.td:3: def r : Op<(outs GPR:$d), (ins rc:$s), "", [(set «LowGPR:$d», (ineg (i32 rc:$s)))]>;
                  warning: `$d` is `LowGPR` in the pattern of `Ar` (and 1 more), but `GPR` in its `outs`
                  `$d` is declared as `GPR` here: main.td:3: def r : Op<(outs «GPR:$d»), (ins rc:$s), "", [(set LowGPR:$d, (ineg (i32 rc:$s)))]>;
                  in `Ar`: main.td:5: defm A : «Unary»<GPR>;
                  in `Br`: main.td:6: defm B : «Unary»<LowGPR>;
                  Change `$d` to `GPR` in the pattern => def r : Op<(outs GPR:$d), (ins rc:$s), "", [(set GPR:$d, (ineg (i32 rc:$s)))]>;
                  Change `$d` to `LowGPR` in `outs` => def r : Op<(outs LowGPR:$d), (ins rc:$s), "", [(set LowGPR:$d, (ineg (i32 rc:$s)))]>;
            "#]],
        );
    }

    #[test]
    fn one_wrong_use_of_a_sound_template_is_reported_at_the_use() {
        check(
            &LINT,
            r#"
            class Neg<RegisterClass rc> : Op<(outs), (ins rc:$s), "", [(ineg GPR:$s)]>;
            def Good : Neg<GPR>;
            def Bad : Neg<LowGPR>;
            "#,
            expect![[r#"
                main.td:4: def «Bad» : Neg<LowGPR>;
                  warning: `$s` is `GPR` in the pattern of `Bad`, but `LowGPR` in its `ins`
                  `$s` is declared as `LowGPR` here: main.td:2: class Neg<RegisterClass rc> : Op<(outs), (ins «rc:$s»), "", [(ineg GPR:$s)]>;
                  the name is written here: main.td:2: class Neg<RegisterClass rc> : Op<(outs), (ins rc:$s), "", [(ineg «GPR:$s»)]>;
            "#]],
        );
    }

    #[test]
    fn a_type_that_the_class_does_not_hold() {
        check(
            &LINT,
            r#"def A : Op<(outs), (ins GPR:$a), "", [(ineg i64:$a)]>;"#,
            expect![[r#"
            main.td:2: def A : Op<(outs), (ins GPR:$a), "", [(ineg «i64:$a»)]>;
              warning: `$a` is `i64` in the pattern of `A`, but `GPR` in its `ins`, and that class does not hold the type
              `$a` is declared as `GPR` here: main.td:2: def A : Op<(outs), (ins «GPR:$a»), "", [(ineg i64:$a)]>;
              in `A`: main.td:2: def «A» : Op<(outs), (ins GPR:$a), "", [(ineg i64:$a)]>;
              Change `$a` to `GPR` in the pattern => def A : Op<(outs), (ins GPR:$a), "", [(ineg GPR:$a)]>;
        "#]],
        );
    }

    #[test]
    fn a_pattern_that_is_handed_down_is_reported_where_it_is_written() {
        let source = r#"
            multiclass Pair<dag low> {
              def lo : Op<(outs), (ins GPR:$a), "", [low]>;
              def hi : Op<(outs), (ins GPR:$a), "", [(ineg GPR:$a)]>;
            }
            multiclass Logic { defm i : Pair<(ineg LowGPR:$a)>; }
            defm AND : Logic;
            defm OR : Logic;"#;
        check(
            &LINT,
            source,
            expect![[r#"
            main.td:6: multiclass Logic { defm i : Pair<(ineg «LowGPR:$a»)>; }
              warning: `$a` is `LowGPR` in the pattern of `ANDilo` (and 1 more), but `GPR` in its `ins`
              `$a` is declared as `GPR` here: main.td:3: def lo : Op<(outs), (ins «GPR:$a»), "", [low]>;
              in `ANDilo`: main.td:7: defm AND : «Logic»;
              in `ORilo`: main.td:8: defm OR : «Logic»;
              Change `$a` to `GPR` in the pattern => multiclass Logic { defm i : Pair<(ineg GPR:$a)>; }
        "#]],
        );
    }

    #[test]
    fn types_nodes_complex_patterns_and_null_frag_fit() {
        check_silent(
            &LINT,
            r#"
            def A : Op<(outs GPR:$d), (ins GPR:$a, GPR:$b), "", [(set i32:$d, (ineg imm:$a, addr:$b))]>;
            def B : Op<(outs), (ins GPR:$a), "", [(null_frag LowGPR:$a)]>;
            "#,
        );
    }
}
