//! `acme.fan` as the name of an enumerator.

use td_llvm::Rule;
use td_llvm::tables::TableProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "enumerator-name",
    level: Level::Warning,
    stage: Stage::Advice,
    summary: "an enumerator that is no C++ identifier, or is there twice",
    details: "The generator writes it out as it is, and the C++ compiler then refuses the generated file.",
    example:
        "class Port<string label, bits<8> number> { string Label = label; bits<8> Number = number; }
def : Port<\"timer\", 1>;
def : Port<\"acme.fan\", 2>;
def PortNumbers : GenericEnum {
  let FilterClass = \"Port\";
  let NameField = \"Label\";
}",
    check: |analysis, _| super::in_part::<TableProblems>(analysis, Rule::EnumeratorName),
};
