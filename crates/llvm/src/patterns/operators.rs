//! What the operator of a dag takes, for signature help and completion. This needs no finished
//! root, and no types.

use td_eval::{Class, Record, RecordId, Type};
use td_sema::Fields;

use super::fragment::params_of;
use super::meaning::is_class;
use crate::instruction::{INSTRUCTION, Instruction, Operand, OperandList};
use crate::registers::{REGISTER, SUB_REGISTER_INDEX};
use crate::types::VALUE_TYPE;

/// The built-in instructions whose last operand is declared as a number, each with what it takes there.
const LAST_OPERANDS: [(&str, &str); 4] = [
    ("EXTRACT_SUBREG", SUB_REGISTER_INDEX),
    ("INSERT_SUBREG", SUB_REGISTER_INDEX),
    ("SUBREG_TO_REG", SUB_REGISTER_INDEX),
    ("COPY_TO_REGCLASS", "RegisterClass"),
];

/// How many results and operands of a node or a complex pattern are listed.
const MOST_PLACES: i64 = u8::MAX as i64;

/// The operands of an instruction, a node, a fragment or an intrinsic.
pub struct Operands {
    /// What it gives, as in `GPR:$rd`.
    pub results: Vec<String>,
    /// What it takes.
    pub operands: Vec<Parameter>,
    /// More can follow.
    pub is_variadic: bool,
}

/// One operand of an operator.
pub struct Parameter {
    /// `GPR:$rs1`, `$lhs` or `integer`.
    pub label: String,
    /// The def that suits it best.
    pub class: Option<RecordId>,
    /// The class whose defs suit it best, where it takes no value but a condition, an index or the like.
    pub kind: Option<&'static str>,
}

/// What a place in a pattern is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PatternPlace {
    /// The operator of a dag that is matched.
    InputOperator,
    /// The operator of a dag that is made.
    ResultOperator,
    /// An operand that is matched.
    InputLeaf,
    /// An operand that is made.
    ResultLeaf,
}

impl PatternPlace {
    const INPUT: [PatternPlace; 2] = [PatternPlace::InputLeaf, PatternPlace::InputOperator];
    const RESULT: [PatternPlace; 2] = [PatternPlace::ResultLeaf, PatternPlace::ResultOperator];

    /// Whether a def can stand there. The answer is the same for all defs of one shape.
    pub fn takes(self, def: Record) -> bool {
        let classes: &[&str] = match self {
            PatternPlace::InputOperator => &[
                "SDNode",
                "PatFrags",
                "Intrinsic",
                "ComplexPattern",
                VALUE_TYPE,
            ],
            PatternPlace::ResultOperator => &[INSTRUCTION, "SDNodeXForm", "OutPatFrag", VALUE_TYPE],
            PatternPlace::InputLeaf => &[
                "ComplexPattern",
                "CondCode",
                REGISTER,
                VALUE_TYPE,
                "PatLeaf",
                "ImmLeaf",
            ],
            PatternPlace::ResultLeaf => &[
                "ComplexPattern",
                "Operand",
                REGISTER,
                SUB_REGISTER_INDEX,
                VALUE_TYPE,
                "PatLeaf",
                "ImmLeaf",
            ],
        };
        let is_leaf = matches!(self, PatternPlace::InputLeaf | PatternPlace::ResultLeaf);
        classes.iter().any(|class| def.is_a(class)) || (is_leaf && is_class(def))
    }

    /// The place of an operand of this operator, and that of the operator of a dag there. None for a cast, or what is no operator.
    pub fn below(operator: Record) -> Option<[PatternPlace; 2]> {
        if operator.is_a(VALUE_TYPE) {
            None
        } else if PatternPlace::ResultOperator.takes(operator) {
            Some(PatternPlace::RESULT)
        } else {
            (PatternPlace::InputOperator.takes(operator) || operator.label() == super::SET)
                .then_some(PatternPlace::INPUT)
        }
    }

    /// The same for a dag that is an argument of a class: a `Pat` takes its input and then its
    /// result, and an instruction has its own patterns in a list.
    pub fn in_argument(
        class: Class,
        position: usize,
        is_in_list: bool,
    ) -> Option<[PatternPlace; 2]> {
        let derives_from = |name: &str| is_or_derives_from(class, name);
        let is_first_dag = class
            .signature
            .params
            .iter()
            .take(position)
            .all(|param| param.ty != Type::DAG);
        if super::PAT_CLASSES.into_iter().any(derives_from) {
            return Some(if is_first_dag {
                PatternPlace::INPUT
            } else {
                PatternPlace::RESULT
            });
        }
        ((derives_from(INSTRUCTION) && is_in_list) || (derives_from("PatFrags") && !is_first_dag))
            .then_some(PatternPlace::INPUT)
    }
}

fn is_or_derives_from(class: Class, name: &str) -> bool {
    let base = class.eval().class(name);
    base.is_some_and(|base| class.is_or_derives_from(base.id()))
}

impl Operands {
    /// Those of an instruction in an argument of `class`, if that is no pattern and so lists the outputs too.
    pub fn in_assembly(class: Class, operator: Record) -> Option<Operands> {
        let constraints = crate::operands::Constraints::of(Instruction::of(operator)?);
        let is_a = |name: &str| is_or_derives_from(class, name);
        let listed = if is_a("InstAlias") || is_a("CompressPat") {
            constraints.untied()
        } else if is_a("PseudoInstExpansion") {
            constraints.operands.iter().collect()
        } else {
            return None;
        };
        let parameter = |operand: &Operand| Parameter {
            label: operand.label(),
            class: operand.class().as_record().map(|class| class.id),
            kind: None,
        };
        Some(Operands {
            results: Vec::new(),
            operands: listed.into_iter().map(parameter).collect(),
            is_variadic: false,
        })
    }

    /// None for a def that is no such operator.
    pub fn of(operator: Record) -> Option<Operands> {
        let plain = |label: String| Parameter {
            label,
            class: None,
            kind: None,
        };
        if operator.is_a("ComplexPattern") {
            let parts = (1..=operator.number("NumOperands")?.min(MOST_PLACES))
                .map(|part| plain(format!("part {part}")));
            let results =
                Vec::from_iter(operator.record_in("Ty").map(|ty| ty.label().into_owned()));
            return Some(Operands {
                results,
                operands: parts.collect(),
                is_variadic: false,
            });
        }
        if let Some(instruction) = Instruction::of(operator) {
            return Some(of_instruction(instruction));
        }
        if operator.is_a("PatFrags") {
            let names = params_of(operator)
                .into_iter()
                .map(|name| plain(format!("${}", operator.eval().text(name))));
            return Some(Operands {
                results: Vec::new(),
                operands: names.collect(),
                is_variadic: false,
            });
        }
        if operator.is_a("Intrinsic") {
            let typed = |ty: Record| match ty.record_in("VT").filter(|_| !ty.is_a("LLVMMatchType"))
            {
                Some(simple) => Parameter {
                    label: simple.label().into_owned(),
                    class: Some(simple.id).filter(|_| !ty.flag("isAny")),
                    kind: None,
                },
                None => plain(format!(
                    "like overloaded type {}",
                    ty.number("Number").unwrap_or(0)
                )),
            };
            let results = operator
                .records_in("RetTypes")
                .map(|ty| typed(ty).label)
                .collect();
            return Some(Operands {
                results,
                operands: operator.records_in("ParamTypes").map(typed).collect(),
                is_variadic: false,
            });
        }
        of_profile(operator.record_in("TypeProfile")?)
    }
}

fn of_instruction(instruction: Instruction) -> Operands {
    let mut all = Operands {
        results: Vec::new(),
        operands: Vec::new(),
        is_variadic: false,
    };
    let operands = instruction.operands();
    let constraints = crate::operands::Constraints::of(instruction);
    let optional = operands
        .iter()
        .rev()
        .take_while(|operand| operand.has_default() || operand.is_variadic())
        .count();
    for (index, operand) in operands.iter().enumerate() {
        let class = operand.class().as_record();
        let name = operand.name.as_deref().unwrap_or_default();
        let mut label = operand.label();
        if let Some(out) = constraints.tied_to(name) {
            label += &format!(" = {}", out.dollar_name());
        }
        if operand.is_variadic() {
            all.is_variadic = true;
        } else if operand.has_default()
            && (operand.list == OperandList::Outs || index < operands.len() - optional)
        {
            continue;
        } else if operand.list == OperandList::Outs {
            all.results.push(label);
        } else {
            let kind = LAST_OPERANDS
                .iter()
                .find(|(own, _)| index + 1 == operands.len() && *own == instruction.0.label())
                .map(|&(_, kind)| kind);
            let label = if operand.has_default() {
                format!("[{label}]")
            } else {
                label
            };
            all.operands.push(Parameter {
                label,
                class: class.map(|class| class.id).filter(|_| kind.is_none()),
                kind,
            });
        }
    }
    all
}

/// Each place is called by what the rules say of it, or of one that must have the same type.
fn of_profile(profile: Record) -> Option<Operands> {
    let results = i64::from(u8::try_from(profile.number("NumResults")?).ok()?);
    let rules: Vec<_> = profile.records_in("Constraints").collect();
    let last_ruled = rules
        .iter()
        .flat_map(|rule| [rule.number("OperandNum"), rule.number("OtherOperandNum")])
        .flatten()
        .max();
    let count = profile.number("NumOperands").filter(|&count| count >= 0);
    let places = count
        .map_or(
            last_ruled.map_or(0, |last| last.saturating_add(1)),
            |count| results.saturating_add(count),
        )
        .clamp(results, MOST_PLACES);
    // The lowest place that each must have the type of.
    let mut first: Vec<_> = (0..places).collect();
    for rule in rules.iter().filter(|rule| rule.is_a("SDTCisSameAs")) {
        let ends = ["OperandNum", "OtherOperandNum"].map(|field| {
            first
                .get(usize::try_from(rule.number(field)?).ok()?)
                .copied()
        });
        if let [Some(left), Some(right)] = ends {
            for place in first.iter_mut().filter(|place| **place == left.max(right)) {
                *place = left.min(right);
            }
        }
    }
    let mut shared = first.clone();
    shared.retain(|&group| first.iter().filter(|&&other| other == group).count() > 1);
    shared.sort_unstable();
    shared.dedup();
    let parameter = |&group: &i64| {
        let about = || {
            rules.iter().filter(|rule| {
                rule.number("OperandNum")
                    .and_then(|place| first.get(usize::try_from(place).ok()?))
                    == Some(&group)
            })
        };
        if let Some(ty) = about()
            .filter(|rule| rule.is_a("SDTCisVT"))
            .find_map(|rule| rule.record_in("VT"))
        {
            // What is no value is the name of a type, or else most often a condition.
            let names_type = about().any(|rule| rule.is_a("SDTCisVTSmallerThanOp"));
            let kind = (ty.label() == "OtherVT").then_some(if names_type {
                VALUE_TYPE
            } else {
                "CondCode"
            });
            return Parameter {
                label: ty.label().into_owned(),
                class: Some(ty.id).filter(|_| kind.is_none()),
                kind,
            };
        }
        let sorts = [
            ("SDTCisPtrTy", "pointer"),
            ("SDTCisInt", "integer"),
            ("SDTCisFP", "float"),
            ("SDTCisVec", "vector"),
        ];
        let mut words: Vec<_> = sorts
            .into_iter()
            .filter(|(class, _)| about().any(|rule| rule.is_a(class)))
            .map(|(_, word)| word)
            .collect();
        words.extend(
            shared
                .iter()
                .position(|&own| own == group)
                .and_then(|index| ["T", "U", "V", "W"].get(index)),
        );
        Parameter {
            label: if words.is_empty() {
                "any".to_owned()
            } else {
                words.join(" ")
            },
            class: None,
            kind: None,
        }
    };
    let (results, operands) = first.split_at(results as usize);
    Some(Operands {
        results: results.iter().map(|group| parameter(group).label).collect(),
        operands: operands.iter().map(parameter).collect(),
        is_variadic: count.is_none(),
    })
}
