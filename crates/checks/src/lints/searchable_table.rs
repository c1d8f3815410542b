//! `let Fields = ["Nmae"];`

use td_llvm::Rule;
use td_llvm::tables::TableProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "searchable-table",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "what `-gen-searchable-tables` refuses in a table, an index or an enum",
    details: "The class must exist and have defs. Each row needs a value in every field: a string, bits, an \
              instruction, an intrinsic, or a member of the enum that `TypeOf_` names. Keys are among the fields, \
              and a primary key is no string.",
    example:
        "class Port<string label, bits<8> number> { string Label = label; bits<8> Number = number; }
def : Port<\"timer\", 1>;
def Ports : GenericTable {
  let FilterClass = \"Port\";
  let Fields = [\"Label\", \"Numbr\"];
}",
    check: |analysis, _| super::in_part::<TableProblems>(analysis, Rule::SearchableTable),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn rows_fields_and_keys() {
        check_target(
            &LINT,
            r#"class Port<string label, bits<8> number> { string Label = label; bits<8> Number = number; }
def : Port<"timer", 1>;
def : Port<"fan", ?>;
class Timer { int Ticks = 0; Register Reg = R0; }
def : Timer;
class Empty;
def A : GenericEnum { let FilterClass = "Prot"; }
def B : GenericTable { let FilterClass = "Empty"; let Fields = []; }
def C : GenericTable { let FilterClass = "Timer"; let Fields = ["Ticks", "Reg"]; }
def D : GenericTable { let FilterClass = "Port"; let Fields = ["Label", "Number"]; let PrimaryKey = ["Label"]; let PrimaryKeyName = "find"; }
def E : SearchIndex { let Table = D; let Key = ["Lable"]; }"#,
            expect![[r#"
    main.td:4: def : Port<"fan", «?»>;
      error: `Number` has no value, and `D` needs one in every row
      `D` reads it: main.td:11: def D : GenericTable { let FilterClass = "Port"; let Fields = ["Label", «"Number"»]; let PrimaryKey = ["Label"]; let PrimaryKeyName = "find"; }
    main.td:8: def A : GenericEnum { let FilterClass = "«Prot»"; }
      error: there is no class `Prot`; did you mean `Port`?
      Change to `Port` => def A : GenericEnum { let FilterClass = "Port"; }
    main.td:9: def B : GenericTable { let FilterClass = «"Empty"»; let Fields = []; }
      error: `B` has no rows: no def of `Empty` is in it
    main.td:10: def C : GenericTable { let FilterClass = "Timer"; let Fields = [«"Ticks"», "Reg"]; }
      error: a table cannot hold `Ticks`, which is of type `int`; declare it as `bits<n>`
      the field: main.td:5: class Timer { int «Ticks» = 0; Register Reg = R0; }
    main.td:10: def C : GenericTable { let FilterClass = "Timer"; let Fields = ["Ticks", «"Reg"»]; }
      error: a table cannot hold `Reg`, which is of type `Register`; name its enum in `string TypeOf_Reg`
      the field: main.td:5: class Timer { int Ticks = 0; Register «Reg» = R0; }
    main.td:11: def D : GenericTable { let FilterClass = "Port"; let Fields = ["Label", "Number"]; let PrimaryKey = [«"Label"»]; let PrimaryKeyName = "find"; }
      error: `Label` is a string, which only a `SearchIndex` can look up
    main.td:12: def E : SearchIndex { let Table = D; let Key = ["«Lable»"]; }
      error: `Lable` is not among the `Fields` of `D`; did you mean `Label`?
      its fields: main.td:11: def D : GenericTable { let FilterClass = "Port"; let Fields = «["Label", "Number"]»; let PrimaryKey = ["Label"]; let PrimaryKeyName = "find"; }
      Change to `Label` => def E : SearchIndex { let Table = D; let Key = ["Label"]; }
"#]],
        );
    }

    #[test]
    fn enums_and_instructions() {
        check_target_silent(
            r#"class Port<string label, bits<8> number> { string Label = label; bits<8> Number = number; }
def : Port<"timer", 1>;
def Kind : GenericEnum { let FilterClass = "Port"; let NameField = "Label"; }
def Fan : Port<"fan", 2>;
class Use { Instruction Opcode = ADD; Port Where = Fan; }
def : Use;
def Uses : GenericTable { let FilterClass = "Use"; let Fields = ["Opcode", "Where"]; string TypeOf_Where = "Kind"; }"#,
        );
    }
}
