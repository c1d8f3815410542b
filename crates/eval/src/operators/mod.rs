//! The bang operators. Each is one [`Operator`]: its name, its documentation, how its operands
//! are checked, and how it folds. Hover and completion read the same table.

mod arithmetic;
mod choices;
mod comparisons;
mod dags;
mod iteration;
mod lists;
mod patterns;
mod records;
mod strings;

pub(crate) use patterns::Patterns;
pub use records::natural_order;

use crate::evaluator::{Evaluator, WrittenOperation};
use crate::machine::Machine;
use crate::machine::resolve::Current;
use crate::value::{Store, Type, Value, mask};

/// All that is known of one bang operator.
pub struct Operator {
    /// Without the `!`. Empty for what is written with brackets or dots.
    pub name: &'static str,
    /// How it is called, for hover and signature help.
    pub signature: &'static str,
    /// What it does, in a sentence or two.
    pub doc: &'static str,
    pub(crate) notation: Notation,
    /// Evaluates the operands as written, checks their types and applies the operator.
    pub(crate) check: fn(&mut Evaluator, &WrittenOperation) -> Value,
    /// The result, or `None` while the operands are not known well enough.
    fold: fn(&mut Machine, &OperatorCall) -> Option<Value>,
}

/// How an operation that has not folded is printed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Notation {
    Call,
    /// `!cast<T>(x)`, where `T` is its own type.
    ResultType,
    /// `!isa<T>(x)`, where `T` is its first operand.
    TypeOperand,
    /// The text between and after its two operands.
    Infix(&'static str, &'static str),
}

/// An operator applied to values.
pub(crate) struct OperatorCall<'a> {
    op: Op,
    ty: Type,
    operands: &'a [Value],
    current: Current,
    is_final: bool,
}

impl std::ops::Index<usize> for OperatorCall<'_> {
    type Output = Value;

    fn index(&self, position: usize) -> &Value {
        &self.operands[position]
    }
}

macro_rules! operators {
    ($($op:ident = $definition:path),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs, reason = "the table has the documentation of each")]
        pub enum Op { $($op),* }

        static TABLE: &[(Op, Operator)] = &[$((Op::$op, $definition)),*];
    };
}

operators! {
    If = choices::IF, Cond = choices::COND, Switch = choices::SWITCH,
    Cast = records::CAST, Isa = records::ISA, Exists = records::EXISTS, Instances = records::INSTANCES,
    Initialized = records::INITIALIZED, Repr = records::REPR,
    Eq = comparisons::EQ, Ne = comparisons::NE, Lt = comparisons::LT, Le = comparisons::LE, Gt = comparisons::GT,
    Ge = comparisons::GE,
    StrConcat = strings::STRCONCAT, Interleave = strings::INTERLEAVE, Subst = strings::SUBST, Substr = strings::SUBSTR,
    Find = strings::FIND, ToLower = strings::TOLOWER, ToUpper = strings::TOUPPER, Match = patterns::MATCH,
    Add = arithmetic::ADD, Sub = arithmetic::SUB, Mul = arithmetic::MUL, Div = arithmetic::DIV, And = arithmetic::AND,
    Or = arithmetic::OR, Xor = arithmetic::XOR, Not = arithmetic::NOT, Shl = arithmetic::SHL, Sra = arithmetic::SRA,
    Srl = arithmetic::SRL, LogTwo = arithmetic::LOGTWO,
    ListConcat = lists::LISTCONCAT, ListSplat = lists::LISTSPLAT, ListRemove = lists::LISTREMOVE,
    ListFlatten = lists::LISTFLATTEN, Head = lists::HEAD, Tail = lists::TAIL, Size = lists::SIZE, Empty = lists::EMPTY,
    Range = lists::RANGE, Element = lists::ELEMENT, Slice = lists::SLICE, Through = lists::THROUGH,
    Foreach = iteration::FOREACH, Filter = iteration::FILTER, Foldl = iteration::FOLDL, Sort = iteration::SORT,
    Con = dags::CON, Dag = dags::DAG, GetDagOp = dags::GETDAGOP, SetDagOp = dags::SETDAGOP,
    GetDagOpName = dags::GETDAGOPNAME, SetDagOpName = dags::SETDAGOPNAME, GetDagArg = dags::GETDAGARG,
    SetDagArg = dags::SETDAGARG, GetDagName = dags::GETDAGNAME, SetDagName = dags::SETDAGNAME,
}

/// Operators that LLVM 22 removed, each with the one that took its place.
pub(crate) const REMOVED: &[(&str, Op)] = &[("getop", Op::GetDagOp), ("setop", Op::SetDagOp)];

impl Op {
    /// The operators that have a name.
    pub fn all() -> impl Iterator<Item = Op> {
        TABLE
            .iter()
            .filter(|(_, operator)| !operator.name.is_empty())
            .map(|&(op, _)| op)
    }

    /// The first LLVM that has it, or 0 for one that LLVM 17 has.
    pub(crate) fn first_version(self) -> u32 {
        match self {
            Op::Repr => 18,
            Op::Initialized | Op::ListFlatten => 20,
            Op::Instances | Op::Match => 21,
            Op::GetDagOpName | Op::SetDagOpName => 22,
            Op::Sort | Op::Switch => 23,
            _ => 0,
        }
    }

    /// The operator of this name, without the `!`.
    pub fn named(name: &str) -> Option<Op> {
        Op::all().find(|op| op.info().name == name)
    }

    /// Its entry in the table.
    #[inline]
    pub fn info(self) -> &'static Operator {
        &TABLE[self as usize].1
    }

    /// Which operands are the names of variables. They are bound in the last operand.
    #[inline]
    pub fn bound_positions(self) -> std::ops::Range<usize> {
        match self {
            Op::Foreach | Op::Filter | Op::Sort => 0..1,
            Op::Foldl => 2..4,
            _ => 0..0,
        }
    }

    #[inline]
    pub(crate) fn bound_variables(self, operands: &[Value]) -> &[Value] {
        &operands[self.bound_positions()]
    }

    /// The result of an `!and` or `!or` that its left operand decides.
    #[inline]
    pub(crate) fn short_circuit(self, store: &Store, left: Value) -> Option<i64> {
        store
            .as_number(left)
            .filter(|&left| matches!((self, left), (Op::And, 0) | (Op::Or, -1)))
    }

    /// What an operation that has not folded adds to the masks of its operands.
    pub(crate) fn own_mask(self, store: &Store, ty: Type, operands: &[Value]) -> u32 {
        match self {
            Op::Cond => 0,
            Op::And | Op::Or if self.short_circuit(store, operands[0]).is_some() => {
                mask::SYMBOLIC | mask::UNSTABLE
            }
            Op::Cast if operands[0].is_string() && store.is_record_type(ty) => {
                mask::SYMBOLIC | mask::PENDING
            }
            Op::Exists | Op::Instances if operands[1].is_string() => mask::SYMBOLIC | mask::PENDING,
            _ => mask::SYMBOLIC,
        }
    }

    /// Whether, unfolded, it counts as a template argument's default. `None` if its operands decide.
    pub(crate) fn completeness(self) -> Option<bool> {
        match self {
            Op::Foldl | Op::Isa | Op::Exists | Op::Instances => Some(false),
            Op::Cond
            | Op::If
            | Op::Subst
            | Op::Foreach
            | Op::Filter
            | Op::Sort
            | Op::Dag
            | Op::Range => None,
            Op::Substr | Op::Find | Op::SetDagArg | Op::SetDagName => None,
            _ => Some(true),
        }
    }
}

impl Machine {
    /// Folds an operation, or keeps it for later.
    #[inline]
    pub(crate) fn apply(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Value],
        current: Current,
        is_final: bool,
    ) -> Value {
        if operands.contains(&Value::POISON) {
            return Value::POISON;
        }
        (op.info().fold)(
            self,
            &OperatorCall {
                op,
                ty,
                operands,
                current,
                is_final,
            },
        )
        .unwrap_or_else(|| self.store.operation(op, ty, operands))
    }
}

/// An operator that prints as a plain call.
const fn operator(
    signature: &'static str,
    doc: &'static str,
    check: fn(&mut Evaluator, &WrittenOperation) -> Value,
    fold: fn(&mut Machine, &OperatorCall) -> Option<Value>,
) -> Operator {
    let mut end = 1;
    while signature.as_bytes()[0] == b'!' && signature.as_bytes()[end].is_ascii_lowercase() {
        end += 1;
    }
    Operator {
        name: signature.split_at(end).0.split_at(1).1,
        signature,
        doc,
        notation: Notation::Call,
        check,
        fold,
    }
}

impl Operator {
    const fn printed(self, notation: Notation) -> Operator {
        Operator { notation, ..self }
    }
}
