//! What a def means in a pattern. It is worked out once, and kept until the def changes.

use std::cell::Cell;
use std::ops::BitOr;
use std::sync::Arc;

use td_eval::{DefId, Question, Record, Snapshot, Val};
use td_sema::Fields;

use super::fragment::Fragment;
use super::instruction::InstructionInfo;
use super::profile::Profile;
use crate::instruction::INSTRUCTION;
use crate::registers::{REGISTER, SUB_REGISTER_INDEX};
use crate::types::{TargetTypes, Types, VALUE_TYPE};

/// A root, as its patterns are read in.
pub struct PatternContext<'a> {
    /// The records.
    pub snapshot: &'a Snapshot,
    /// The types and modes.
    pub machine: Arc<TargetTypes>,
    /// How many fragments are being read, one inside the other.
    pub(super) open_fragments: Cell<usize>,
}

/// A def as a pattern sees it.
pub struct Meaning {
    /// The def.
    pub def: DefId,
    /// Its name, or that of its class if it has none.
    pub name: String,
    /// What it is.
    pub role: PatternRole,
    /// It is a `RegisterOperand`.
    pub wraps_class: bool,
}

/// What a def is to a pattern. One that derives from several classes is the first that fits.
pub enum PatternRole {
    /// An `SDNode`.
    Node(NodeInfo),
    /// A `PatFrags`.
    Fragment(Box<Fragment>),
    /// An `Intrinsic`.
    Intrinsic(IntrinsicInfo),
    /// An `Instruction`.
    Instruction(InstructionInfo),
    /// A register class, or an operand that wraps one.
    Class(Types),
    /// A register, with the types of the classes that hold it.
    Register(Option<Types>),
    /// A `SubRegIndex`.
    Index,
    /// A `ValueType`.
    Type(Types),
    /// A `CondCode`.
    Condition,
    /// A `ComplexPattern`.
    Complex(ComplexInfo),
    /// An `SDNodeXForm`.
    Transform,
    /// A `PointerLikeRegClass`.
    PointerClass,
    /// An `Operand`, with its type and the number of its parts.
    Operand(Types, usize),
    /// A def that the generator knows by its name.
    Word(KnownDef),
    /// Nothing that a pattern can hold.
    Other,
}

/// The defs that the generator knows by their names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KnownDef {
    /// `set`
    Set,
    /// `implicit`
    Implicit,
    /// `null_frag`, which switches a whole pattern off.
    Null,
    /// `node`, which stands for an argument of a fragment.
    Node,
    /// `srcvalue`
    SourceValue,
    /// `immAllOnesV` or `immAllZerosV`
    Splat,
    /// `zero_reg` or `undef_tied_input`
    NoRegister,
}

/// What a node or an instruction does besides giving its results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// It may read memory.
    pub loads: bool,
    /// It may write memory.
    pub stores: bool,
    /// It does something else.
    pub has_side_effects: bool,
}

/// An `SDNode`.
pub struct NodeInfo {
    /// Its results, operands and rules.
    pub profile: Profile,
    /// What it does besides.
    pub effects: Effects,
    /// Its first two operands can change places.
    pub is_commutative: bool,
}

/// An `Intrinsic`.
pub struct IntrinsicInfo {
    /// The types of its results.
    pub results: Vec<Types>,
    /// The types of its operands.
    pub params: Vec<Types>,
    /// What it does besides.
    pub effects: Effects,
    /// Its first two operands can change places.
    pub is_commutative: bool,
}

/// A `ComplexPattern`.
pub struct ComplexInfo {
    /// The type of what it matches.
    pub types: Types,
    /// How many operands of an instruction it fills.
    pub parts: usize,
    /// What it adds to a pattern's complexity.
    pub complexity: i64,
    /// What the nodes that it matches do.
    pub effects: Effects,
    /// It lists the nodes that it can match at the top of a pattern.
    pub has_roots: bool,
}

impl BitOr for Effects {
    type Output = Effects;

    fn bitor(self, other: Effects) -> Effects {
        Effects {
            loads: self.loads || other.loads,
            stores: self.stores || other.stores,
            has_side_effects: self.has_side_effects || other.has_side_effects,
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct MeaningOf(DefId);

impl Question for MeaningOf {
    type Answer = Arc<Meaning>;
}

impl<'a> PatternContext<'a> {
    /// The context of a root.
    pub fn new(snapshot: &'a Snapshot) -> PatternContext<'a> {
        PatternContext {
            snapshot,
            machine: snapshot.derived::<TargetTypes>(),
            open_fragments: Cell::new(0),
        }
    }

    /// Remembers an answer for as long as the types and the records that it reads stay the same.
    pub(super) fn remember<Q: Question>(
        &self,
        question: Q,
        work_out: impl FnOnce() -> Q::Answer,
    ) -> Q::Answer {
        self.snapshot
            .remember_given(self.machine.digest, question, work_out)
    }

    /// What a def means.
    pub fn meaning(&self, def: DefId) -> Arc<Meaning> {
        self.remember(MeaningOf(def), || {
            let record = self.snapshot.def(def);
            Arc::new(Meaning {
                def,
                name: record.map(Fields::label).unwrap_or_default().into_owned(),
                role: record.map_or(PatternRole::Other, |record| self.role(record)),
                wraps_class: record.is_some_and(|record| record.is_a("RegisterOperand")),
            })
        })
    }

    /// The types in a field that holds a `ValueType`.
    pub(super) fn types_in(&self, record: Record, field: &str) -> Option<Types> {
        Some(self.machine.value_type(record.record_in(field)?))
    }

    fn role(&self, record: Record) -> PatternRole {
        let machine = &self.machine;
        if record.is_a("SDNode") {
            PatternRole::Node(self.node(record))
        } else if record.is_a("PatFrags") {
            PatternRole::Fragment(Box::new(td_eval::deeper(|| Fragment::of(self, record))))
        } else if record.is_a("Intrinsic") {
            PatternRole::Intrinsic(self.intrinsic(record))
        } else if record.is_a(INSTRUCTION) {
            PatternRole::Instruction(InstructionInfo::of(self, record))
        } else if is_class(record) {
            PatternRole::Class(machine.class_types(record))
        } else if record.is_a(REGISTER) {
            PatternRole::Register(machine.register_types(record.def_id()).cloned())
        } else if record.is_a(SUB_REGISTER_INDEX) {
            PatternRole::Index
        } else if record.is_a(VALUE_TYPE) {
            PatternRole::Type(machine.value_type(record))
        } else if record.is_a("CondCode") {
            PatternRole::Condition
        } else if record.is_a("ComplexPattern") {
            PatternRole::Complex(self.complex(record))
        } else if record.is_a("SDNodeXForm") {
            PatternRole::Transform
        } else if record.is_a("PointerLikeRegClass") {
            PatternRole::PointerClass
        } else if let Some(types) = self
            .types_in(record, "Type")
            .filter(|_| record.is_a("Operand"))
        {
            PatternRole::Operand(types, crate::instruction::parts_of(record).len().max(1))
        } else {
            word(&record.label()).map_or(PatternRole::Other, PatternRole::Word)
        }
    }

    fn node(&self, record: Record) -> NodeInfo {
        NodeInfo {
            profile: Profile::of(self, record),
            effects: listed_effects(record),
            is_commutative: lists(record, "Properties", "SDNPCommutative"),
        }
    }

    fn intrinsic(&self, record: Record) -> IntrinsicInfo {
        let mut results: Vec<_> = signature(record)
            .into_iter()
            .filter_map(|ty| self.types_in(ty, "VT"))
            .collect();
        let params = results.split_off(record.items("RetTypes").count().min(results.len()));
        let has = |property: &str| lists(record, "IntrProperties", property);
        let limits_memory = |property: Record| {
            let name = property.label();
            (name.starts_with("Intr") && name.contains("Mem"))
                || property.is_a("IntrRead")
                || property.is_a("IntrWrite")
        };
        let may_do_anything = !record.records_in("IntrProperties").any(limits_memory);
        let effects = Effects {
            loads: !has("IntrNoMem") && !has("IntrWriteMem"),
            stores: !has("IntrNoMem") && !has("IntrReadMem"),
            has_side_effects: may_do_anything || has("IntrHasSideEffects"),
        };
        IntrinsicInfo {
            results,
            params,
            effects: effects | listed_effects(record),
            is_commutative: has("Commutative"),
        }
    }

    fn complex(&self, record: Record) -> ComplexInfo {
        let parts = record.number("NumOperands").unwrap_or(1);
        let complexity = record.number("Complexity").filter(|&given| given != -1);
        ComplexInfo {
            types: self
                .types_in(record, "Ty")
                .unwrap_or_else(|| Types::plain(self.machine.sorts.legal)),
            parts: usize::try_from(parts).unwrap_or(0),
            complexity: complexity.unwrap_or(parts.saturating_mul(3)),
            effects: listed_effects(record),
            has_roots: record.items("RootNodes").next().is_some(),
        }
    }
}

/// The types of an intrinsic's results and operands. One that repeats an overloaded type is that type.
fn signature(intrinsic: Record<'_>) -> Vec<Record<'_>> {
    if let Some(info) = intrinsic.record_in("TypeInfo") {
        return info.records_in("Types").collect();
    }
    // Before LLVM 17 the generator worked this out itself.
    let written: Vec<_> = intrinsic
        .records_in("RetTypes")
        .chain(intrinsic.records_in("ParamTypes"))
        .collect();
    let overloaded: Vec<_> = written
        .iter()
        .copied()
        .filter(|ty| ty.flag("isAny"))
        .collect();
    let repeated = |ty: Record| {
        overloaded
            .get(usize::try_from(ty.number("Number")?).ok()?)
            .copied()
    };
    written
        .iter()
        .map(|&ty| repeated(ty).unwrap_or(ty))
        .collect()
}

/// Whether a def is a register class, or an operand that wraps one.
pub(super) fn is_class(record: Record) -> bool {
    ["RegisterClass", "RegisterOperand", "RegClassByHwMode"]
        .iter()
        .any(|class| record.is_a(class))
}

/// Whether `null_frag` stands anywhere in a dag, or in a list of them.
pub(super) fn is_switched_off(patterns: Val) -> bool {
    patterns
        .descendants()
        .filter_map(Val::as_record)
        .any(|def| word(&def.label()) == Some(KnownDef::Null))
}

fn word(name: &str) -> Option<KnownDef> {
    Some(match name {
        super::SET => KnownDef::Set,
        "implicit" => KnownDef::Implicit,
        "null_frag" => KnownDef::Null,
        "node" => KnownDef::Node,
        "srcvalue" => KnownDef::SourceValue,
        "immAllOnesV" | "immAllZerosV" => KnownDef::Splat,
        "zero_reg" | "undef_tied_input" => KnownDef::NoRegister,
        _ => return None,
    })
}

/// Whether a list in a record holds the def of this name.
fn lists(record: Record, field: &str, name: &str) -> bool {
    record.records_in(field).any(|item| item.label() == name)
}

fn listed_effects(record: Record) -> Effects {
    Effects {
        loads: lists(record, "Properties", "SDNPMayLoad"),
        stores: lists(record, "Properties", "SDNPMayStore"),
        has_side_effects: lists(record, "Properties", "SDNPSideEffect"),
    }
}

impl Meaning {
    /// What it is, as in "`GPR` is a register class".
    pub fn noun(&self) -> &'static str {
        match self.role {
            PatternRole::Node(_) => "a node",
            PatternRole::Fragment(_) => "a fragment",
            PatternRole::Intrinsic(_) => "an intrinsic",
            PatternRole::Instruction(_) => "an instruction",
            PatternRole::Class(_) | PatternRole::PointerClass => "a register class",
            PatternRole::Register(_) => "a register",
            PatternRole::Index => "a sub-register index",
            PatternRole::Type(_) => "a type",
            PatternRole::Condition => "a condition code",
            PatternRole::Complex(_) => "a complex pattern",
            PatternRole::Transform => "a transform",
            PatternRole::Operand(..) => "an operand of instructions",
            PatternRole::Word(_) | PatternRole::Other => "no node",
        }
    }

    /// What it tells a selector of, if it is an instruction.
    pub fn instruction(&self) -> Option<&InstructionInfo> {
        if let PatternRole::Instruction(info) = &self.role {
            Some(info)
        } else {
            None
        }
    }
}
