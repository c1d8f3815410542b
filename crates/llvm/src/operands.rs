//! Where an instruction names its operands, and whether LLVM's generators would find them.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Dag, Name, Question, Record, RecordId, Run, Snapshot, Val, Value, View};
use td_sema::operands::names_in;
use td_sema::origin::Step;

use crate::instruction::{ENCODING_FIELD, INSTRUCTION, Instruction, OperandList};
use crate::registers::wrappers::classes_by_mode;

/// A field of an instruction that refers to operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// `"add $rd, $rs"`
    AsmString,
    /// `"$rd = $rs"`
    Constraints,
    /// `"$rs"`
    DisableEncoding,
    /// `[(set GPR:$rd, ...)]`
    Pattern,
    /// `Inst{4-0} = rd`
    Encoding,
}

impl Place {
    /// The name of the field.
    pub fn field(self) -> &'static str {
        match self {
            Place::AsmString => "AsmString",
            Place::Constraints => "Constraints",
            Place::DisableEncoding => "DisableEncoding",
            Place::Pattern => "Pattern",
            Place::Encoding => ENCODING_FIELD,
        }
    }
}

/// A use of an operand that a generator would refuse.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OperandError {
    /// Without the `$`.
    pub name: String,
    /// What is wrong with it.
    pub fault: Fault,
    /// Where the name is in the field's value.
    pub path: Vec<Step>,
}

/// What is wrong with a use of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    /// No operand has the name.
    Unknown,
    /// The pattern gives it another class than its list does.
    Class(Mismatch),
    /// The pattern gives it a type that its register class does not hold.
    Type(Mismatch),
}

/// An operand as its list has it, and as the pattern does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mismatch {
    /// The list.
    pub list: OperandList,
    /// The operand's place in it.
    pub position: usize,
    /// Its class there.
    pub declared: Value,
    /// Its class or type in the pattern.
    pub used: Value,
}

/// The outcome of checking one place of all instructions.
#[derive(Default)]
pub struct OperandCheck {
    /// The instructions in which a generator reads it.
    pub checked: Vec<RecordId>,
    /// What is wrong in them.
    pub errors: Vec<(RecordId, OperandError)>,
}

/// All that the errors of one instruction depend on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Inputs {
    place: Place,
    /// Both operand lists, and the value at the place.
    values: [Value; 3],
    /// The fields that an encoding takes bits from.
    encoded_fields: Vec<Name>,
}

impl Question for Inputs {
    /// None if no generator reads the value.
    type Answer = Option<Arc<[OperandError]>>;
}

impl OperandCheck {
    /// Checks one place. Instructions with the same values are looked at once, in this pass or an earlier one.
    pub fn of(snapshot: &Snapshot, place: Place) -> OperandCheck {
        let mut check = OperandCheck::default();
        let fields = [
            OperandList::Outs.field(),
            OperandList::Ins.field(),
            place.field(),
        ];
        let [Some(outs), Some(ins), Some(field)] = fields.map(|name| snapshot.name(name)) else {
            return check;
        };
        for record in snapshot.derived_from(INSTRUCTION) {
            td_eval::checkpoint();
            let [Some(outs), Some(ins), Some(value)] =
                [outs, ins, field].map(|name| Some(record.field(name)?.1))
            else {
                continue;
            };
            let instruction = Instruction(record);
            let is_blank = matches!(
                value.view(),
                View::Unset | View::List([]) | View::String { bytes: [], .. }
            );
            if is_blank || (place == Place::Encoding && !instruction.is_encoded()) {
                continue;
            }
            let encoded_fields = encoded_fields(record, value);
            // Each instruction has an encoding of its own, but most take their bits from the same fields.
            let read = if place == Place::Encoding {
                Value::NONE
            } else {
                value.value
            };
            let inputs = Inputs {
                place,
                values: [outs.value, ins.value, read],
                encoded_fields,
            };
            if let Some(errors) = snapshot.remember(inputs.clone(), || errors(instruction, &inputs))
            {
                check.checked.push(record.id);
                check
                    .errors
                    .extend(errors.iter().map(|error| (record.id, error.clone())));
            }
        }
        check
    }
}

/// What a def is to a pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Leaf {
    /// It switches the whole pattern off.
    Null,
    /// Its name is not an operand's.
    Ignored,
    /// A type. As an operator, it is a cast.
    Type,
    /// A node, a fragment or a complex pattern, which fits an operand of any class.
    Free,
    /// It must be the operand's own class.
    Class,
}

impl Leaf {
    fn of(value: Val) -> Leaf {
        let Some(def) = value.as_record() else {
            return Leaf::Free;
        };
        match def
            .name_value()
            .map(|name| value.eval().text(name))
            .as_deref()
        {
            Some("null_frag") => Leaf::Null,
            Some("srcvalue") => Leaf::Ignored,
            _ if def.is_a("ValueType") => Leaf::Type,
            _ if ["SDNode", "PatFrags", "ComplexPattern"]
                .iter()
                .any(|class| def.is_a(class)) =>
            {
                Leaf::Free
            }
            _ => Leaf::Class,
        }
    }
}

/// One mention of an operand.
struct Use<'a> {
    name: Cow<'a, str>,
    /// The def that a pattern gives it.
    given: Option<(Leaf, Val<'a>)>,
    path: Vec<Step>,
}

fn errors(instruction: Instruction, inputs: &Inputs) -> Option<Arc<[OperandError]>> {
    let eval = instruction.0.eval();
    let value = eval.val(inputs.values[2]);
    let text = value.as_str().unwrap_or_default();
    let uses = match inputs.place {
        Place::Pattern => pattern_uses(value)?,
        Place::Encoding => inputs
            .encoded_fields
            .iter()
            .map(|&name| Use {
                name: eval.text(name),
                given: None,
                path: Vec::new(),
            })
            .collect(),
        _ => names_in(&text)
            .into_iter()
            .map(|(start, name)| Use {
                name: name.into(),
                given: None,
                path: vec![Step::Offset(start)],
            })
            .collect(),
    };
    let sees_parts = !matches!(inputs.place, Place::AsmString | Place::Pattern);
    let operands = instruction.operands();
    let mut errors: Vec<OperandError> = Vec::new();
    for Use { name, given, path } in uses {
        let operand = operands.iter().find(|operand| {
            operand.name.as_ref() == Some(&name)
                || (sees_parts && operand.part_names().any(|part| part == name))
        });
        let fault = match (operand, given) {
            (None, _) => Fault::Unknown,
            (Some(operand), Some((leaf, used))) => {
                let declared = operand.class();
                let mismatch = Mismatch {
                    list: operand.list,
                    position: operand.position,
                    declared: declared.value,
                    used: used.value,
                };
                match leaf {
                    Leaf::Class if used.value != declared.value => Fault::Class(mismatch),
                    Leaf::Type if lacks_type(declared, used) == Some(true) => Fault::Type(mismatch),
                    _ => continue,
                }
            }
            (Some(_), None) => continue,
        };
        if errors
            .iter()
            .all(|known| known.name != name || known.fault != fault)
        {
            errors.push(OperandError {
                name: name.into_owned(),
                fault,
                path,
            });
        }
    }
    Some(errors.into())
}

/// The names in a list of patterns. None if one of them holds `null_frag`.
fn pattern_uses(patterns: Val<'_>) -> Option<Vec<Use<'_>>> {
    let mut pending: Vec<_> = patterns
        .items()
        .enumerate()
        .map(|(index, pattern)| (pattern, None, vec![Step::Item(index)]))
        .collect();
    // A dag may share its parts, and so be exponentially larger than its source.
    let mut seen = FxHashSet::default();
    let mut leaves = FxHashMap::default();
    let mut uses = Vec::new();
    while let Some((value, name, path)) = pending.pop() {
        let below = |index: usize| [&path[..], &[Step::Argument(index)]].concat();
        let dag = value.as_dag();
        let head = dag.map_or(value, Dag::operator);
        match (
            *leaves.entry(head.value).or_insert_with(|| Leaf::of(head)),
            dag,
            name,
        ) {
            (Leaf::Null, ..) => return None,
            (Leaf::Ignored, ..) => {}
            // The name of a cast belongs to what is cast.
            (Leaf::Type, Some(cast), Some(name)) if cast.args().len() == 1 => {
                for (inner, own) in cast.args() {
                    pending.push(if own.is_some() {
                        (inner, own, below(0))
                    } else {
                        (inner, Some(name.clone()), path.clone())
                    });
                }
            }
            (leaf, None, name) => uses.extend(name.map(|name| Use {
                name,
                given: Some((leaf, value)),
                path,
            })),
            (_, Some(dag), name) => {
                if seen.insert(value.value) {
                    pending.extend(
                        dag.args()
                            .enumerate()
                            .rev()
                            .map(|(index, (inner, own))| (inner, own, below(index))),
                    );
                }
                uses.extend(name.map(|name| Use {
                    name,
                    given: None,
                    path,
                }));
            }
        }
    }
    Some(uses)
}

/// None unless `class` is of registers. A type without a size stands for several, as `iPTR` does.
fn lacks_type(class: Val, ty: Val) -> Option<bool> {
    let identity = |ty: Val| {
        let ty = ty
            .as_record()
            .filter(|ty| ty.get("Size").and_then(Val::as_int) > Some(0))?;
        Some(ty.get("Value").or_else(|| ty.get("LLVMName"))?.value)
    };
    let class = class.as_record()?;
    let wanted = identity(ty)?;
    let registers = class
        .get("RegClass")
        .and_then(Val::as_record)
        .unwrap_or(class);
    let mut classes: Vec<_> = classes_by_mode(registers)
        .into_iter()
        .map(|(_, class)| class)
        .collect();
    if classes.is_empty() {
        classes.push(registers);
    }
    let mut lacks = true;
    for class in classes {
        for held in class.get("RegTypes")?.items() {
            lacks &= identity(held)? != wanted;
        }
    }
    Some(lacks)
}

/// The fields that bits of an encoding are still taken from. One declared with `field` needs no operand.
fn encoded_fields(record: Record, encoding: Val) -> Vec<Name> {
    let eval = record.eval();
    let mut names = Vec::new();
    for base in encoding.runs().filter_map(Run::base) {
        let whole = if let View::VarBit(whole, _) = eval.val(base).view() {
            whole
        } else {
            base
        };
        if let View::Var(name) = eval.val(whole).view()
            && record.field(name).is_some_and(|(field, _)| !field.loose)
            && !names.contains(&name)
        {
            names.push(name);
        }
    }
    names
}
