//! An `InstrMapping` that leads from one instruction to two.

use td_llvm::Rule;
use td_llvm::tables::TableProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "instruction-mapping",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "an `InstrMapping` with an unknown field, or with two answers",
    details: "Every def of its class needs the fields of its rows and columns, and each column a value for each of \
              those. No two instructions may agree in a row and a column.",
    example: "class Related<string base, string form> { string Base = base; string Form = form; }
def ToShort : InstrMapping {
  let FilterClass = \"Related\";
  let RowFields = [\"Base\"];
  let ColFields = [\"Form\"];
  let KeyCol = [\"long\"];
  let ValueCols = [[\"short\"]];
}
def NEG : Op<(outs), (ins)>, Related<\"neg\", \"long\">;
def NEGs : Op<(outs), (ins)>, Related<\"neg\", \"short\">;
def NOTs : Op<(outs), (ins)>, Related<\"neg\", \"short\">;",
    check: |analysis, _| super::in_part::<TableProblems>(analysis, Rule::InstructionMapping),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn fields_and_columns() {
        check_target(
            &LINT,
            r#"class Related { string Base = ""; }
def A : Op<(outs), (ins)>, Related;
let FilterClass = "Related", KeyCol = ["a"] in {
  def B : InstrMapping { let RowFields = ["Bsae"]; }
  def C : InstrMapping { let ColFields = ["Base"]; let ValueCols = [["a", "b"]]; }
}"#,
            expect![[r#"
    main.td:5: def B : InstrMapping { let RowFields = ["«Bsae»"]; }
      error: `A` is a row of `B`, but has no field `Bsae`; did you mean `Base`?
      the row: main.td:3: def «A» : Op<(outs), (ins)>, Related;
      Change to `Base` => def B : InstrMapping { let RowFields = ["Base"]; }
    main.td:6: def C : InstrMapping { let ColFields = ["Base"]; let ValueCols = [«["a", "b"]»]; }
      error: this column has 2 values, but `ColFields` has 1 field
      its fields: main.td:6: def C : InstrMapping { let ColFields = «["Base"]»; let ValueCols = [["a", "b"]]; }
"#]],
        );
    }

    #[test]
    fn one_answer() {
        check_target_silent(
            r#"class Related<string base, string form> { string Base = base; string Form = form; }
def ToShort : InstrMapping {
  let FilterClass = "Related";
  let RowFields = ["Base"];
  let ColFields = ["Form"];
  let KeyCol = ["long"];
  let ValueCols = [["short"]];
}
def NEG : Op<(outs), (ins)>, Related<"neg", "long">;
def NEGs : Op<(outs), (ins)>, Related<"neg", "short">;
"#,
        );
    }
}
