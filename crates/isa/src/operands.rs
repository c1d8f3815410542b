//! Where an instruction names its operands, and whether LLVM's generators would find them.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Dag, Evaluation, Interrupted, Record, RecordId, Run, Val, Value, View};

use crate::registers::wrappers::classes_by_mode;

pub const OPERAND_LISTS: [&str; 2] = ["OutOperandList", "InOperandList"];

/// A field of an instruction that refers to operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    AsmString,
    Constraints,
    DisableEncoding,
    Pattern,
    Encoding,
}

impl Place {
    pub fn field(self) -> &'static str {
        match self {
            Place::AsmString => "AsmString",
            Place::Constraints => "Constraints",
            Place::DisableEncoding => "DisableEncoding",
            Place::Pattern => "Pattern",
            Place::Encoding => "Inst",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Slip {
    /// Without the `$`.
    pub name: String,
    pub fault: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    /// No operand has the name.
    Unknown,
    /// The pattern gives it another class than this one of [`OPERAND_LISTS`] does.
    Mismatch { list: &'static str, declared: Value, used: Value },
    /// The pattern gives it a type that its register class does not hold.
    Type { list: &'static str, declared: Value, used: Value },
}

/// What one place holds, over all instructions.
#[derive(Default)]
pub struct Review {
    /// The instructions in which a generator reads it.
    pub checked: Vec<RecordId>,
    pub slips: Vec<(RecordId, Slip)>,
}

pub struct Operand<'a> {
    pub name: Cow<'a, str>,
    class: Value,
    list: &'static str,
    /// It names a part, as `$base` in `(mem $base, $offset):$addr`.
    is_part: bool,
}

/// The outs, then the ins.
pub fn operands_of(record: Record<'_>) -> Vec<Operand<'_>> {
    let mut operands: Vec<Operand> = Vec::new();
    for list in OPERAND_LISTS {
        for (class, name) in record.get(list).and_then(Val::as_dag).into_iter().flat_map(Dag::args) {
            let whole: Value = class.as_dag().map_or(class, Dag::operator).value;
            operands.extend(name.map(|name| Operand { name, class: whole, list, is_part: false }));
            let parts = class.as_dag().into_iter().flat_map(Dag::args).filter_map(|(_, name)| name);
            operands.extend(parts.map(|name| Operand { name, class: whole, list, is_part: true }));
        }
    }
    operands
}

/// Instructions that have the same values are looked at once.
pub fn review(session: &Evaluation, place: Place) -> Result<Review, Interrupted> {
    let mut review: Review = Review::default();
    let [Some(outs), Some(ins), Some(field)] =
        [OPERAND_LISTS[0], OPERAND_LISTS[1], place.field()].map(|name| session.name(name))
    else {
        return Ok(review);
    };
    let mut sound: FxHashSet<[Value; 3]> = FxHashSet::default();
    let mut reader: Reader = Reader { place, leaves: FxHashMap::default() };
    for record in session.derived_from("Instruction") {
        session.check_interrupt()?;
        let [Some(outs), Some(ins), Some(value)] = [outs, ins, field].map(|name| Some(record.field(name)?.1)) else {
            continue;
        };
        if is_blank(value) || (place == Place::Encoding && !is_encoded(record)) {
            continue;
        }
        let key: [Value; 3] = [outs.value, ins.value, value.value];
        let known: Option<Vec<Slip>> = sound.contains(&key).then(Vec::new);
        let Some(slips) = known.or_else(|| reader.slips(record, value)) else { continue };
        sound.extend(slips.is_empty().then_some(key));
        review.checked.push(record.id);
        review.slips.extend(slips.into_iter().map(|slip| (record.id, slip)));
    }
    Ok(review)
}

fn is_blank(value: Val) -> bool {
    matches!(value.view(), View::Unset | View::List([]) | View::String { bytes: [], .. })
}

fn is_set(record: Record, field: &str) -> bool {
    record.get(field).and_then(Val::as_int) == Some(1)
}

/// Whether the encoder gives a field without a namesake the next operand, as it did up to LLVM 15.
pub fn encodes_by_position(session: &Evaluation, llvm_version: Option<u32>) -> bool {
    llvm_version.is_some_and(|version| version <= 15)
        || session.derived_from("InstrInfo").any(|info| is_set(info, "useDeprecatedPositionallyEncodedOperands"))
}

/// Where the class of all instructions is declared.
pub fn instruction_class(session: &Evaluation) -> Option<td_eval::Location> {
    session.locate(session.class("Instruction")?.signature.site)
}

/// Whether the encoder reads the instruction's own `Inst`.
fn is_encoded(record: Record) -> bool {
    !is_set(record, "isPseudo")
        && record.get("Namespace").and_then(Val::as_str).is_none_or(|space| space != "TargetOpcode")
        && record.get("EncodingInfos").and_then(Val::as_record).is_none()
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
    fn of(def: Record) -> Leaf {
        match &*def.name() {
            "null_frag" => Leaf::Null,
            "srcvalue" => Leaf::Ignored,
            _ if def.is_a("ValueType") => Leaf::Type,
            _ if ["SDNode", "PatFrags", "ComplexPattern"].iter().any(|class| def.is_a(class)) => Leaf::Free,
            _ => Leaf::Class,
        }
    }
}

/// A name, with the def that it is given to.
type Use<'a> = (Cow<'a, str>, Option<(Leaf, Val<'a>)>);

struct Reader {
    place: Place,
    leaves: FxHashMap<Value, Leaf>,
}

impl Reader {
    /// None if no generator reads the value.
    fn slips(&mut self, record: Record, value: Val) -> Option<Vec<Slip>> {
        let text: Cow<str> = value.as_str().unwrap_or_default();
        let uses: Vec<Use> = match self.place {
            Place::Pattern => self.pattern_uses(value)?,
            Place::Encoding => encoded_fields(record, value).map(|name| (name, None)).collect(),
            _ => names_in(&text).map(|(_, name)| (name.into(), None)).collect(),
        };
        let sees_parts: bool = !matches!(self.place, Place::AsmString | Place::Pattern);
        let operands: Vec<Operand> = operands_of(record);
        let mut slips: Vec<Slip> = Vec::new();
        for (name, class) in uses {
            let fault: Fault = match (operands.iter().find(|it| it.name == name && (sees_parts || !it.is_part)), class)
            {
                (None, _) => Fault::Unknown,
                (Some(&Operand { class: declared, list, .. }), Some((leaf, used))) => match leaf {
                    Leaf::Class if used.value != declared => Fault::Mismatch { list, declared, used: used.value },
                    Leaf::Type if lacks_type(record.session().val(declared), used) == Some(true) => {
                        Fault::Type { list, declared, used: used.value }
                    }
                    _ => continue,
                },
                _ => continue,
            };
            let slip: Slip = Slip { name: name.into_owned(), fault };
            slips.extend((!slips.contains(&slip)).then_some(slip));
        }
        Some(slips)
    }

    fn leaf(&mut self, value: Val) -> Leaf {
        *self.leaves.entry(value.value).or_insert_with(|| value.as_record().map_or(Leaf::Free, Leaf::of))
    }

    fn pattern_uses<'a>(&mut self, patterns: Val<'a>) -> Option<Vec<Use<'a>>> {
        let mut pending: Vec<(Val, Option<Cow<str>>)> = patterns.items().map(|pattern| (pattern, None)).collect();
        // A dag may share its parts, and so be exponentially larger than its source.
        let mut seen: FxHashSet<Value> = FxHashSet::default();
        let mut uses: Vec<Use> = Vec::new();
        while let Some((value, name)) = pending.pop() {
            let dag: Option<Dag> = value.as_dag();
            match (self.leaf(dag.map_or(value, Dag::operator)), dag) {
                (Leaf::Null, _) => return None,
                (Leaf::Ignored, _) => {}
                (Leaf::Type, Some(cast)) if name.is_some() && cast.args().len() == 1 => {
                    pending.extend(cast.args().map(|(inner, own)| (inner, own.or(name.clone()))))
                }
                (leaf, None) => uses.extend(name.map(|name| (name, Some((leaf, value))))),
                (_, Some(dag)) => {
                    uses.extend(name.map(|name| (name, None)));
                    pending.extend(seen.insert(value.value).then(|| dag.args().rev()).into_iter().flatten());
                }
            }
        }
        Some(uses)
    }
}

/// None unless `class` is of registers. A type without a size stands for several, as `iPTR` does.
fn lacks_type(class: Val, ty: Val) -> Option<bool> {
    let identity = |ty: Val| -> Option<Value> {
        let ty: Record = ty.as_record().filter(|ty| ty.get("Size").and_then(Val::as_int) > Some(0))?;
        Some(ty.get("Value").or_else(|| ty.get("LLVMName"))?.value)
    };
    let (class, wanted): (Record, Value) = (class.as_record()?, identity(ty)?);
    let registers: Record = class.get("RegClass").and_then(Val::as_record).unwrap_or(class);
    let mut classes: Vec<Record> = classes_by_mode(registers).into_iter().map(|(_, class)| class).collect();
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

/// The fields that bits of `inst` are still taken from. One declared with `field` needs no operand.
fn encoded_fields<'a>(record: Record<'a>, inst: Val<'a>) -> impl Iterator<Item = Cow<'a, str>> {
    let session: &Evaluation = record.session();
    inst.runs().filter_map(move |run| {
        let (Run::Slice { base, .. } | Run::Single(base)) = run else { return None };
        let whole: Value = if let View::VarBit(whole, _) = session.val(base).view() { whole } else { base };
        let View::Var(name) = session.val(whole).view() else { return None };
        (!record.field(name)?.0.loose).then(|| session.text(name))
    })
}

/// Each `$name` and `${name:modifier}` of an asm string or a constraint, with the offset of its name.
pub fn names_in(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next: usize = 0;
    let candidates = std::iter::from_fn(move || {
        let at: usize = next + text.as_bytes().get(next..)?.iter().position(|byte| b"$\\".contains(byte))?;
        if text[at..].starts_with('\\') || text[at..].starts_with("$$") {
            next = at + 2;
            return Some((at, ""));
        }
        let start: usize = at + if text[at..].starts_with("${") { 2 } else { 1 };
        next = start + text[start..].bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        Some((start, &text[start..next]))
    });
    candidates.filter(|(_, name)| !name.is_empty())
}

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_and_special_forms_name_no_operand() {
        let names: Vec<_> = super::names_in(r"ld$$x \$y ${:comment} $a, ${b:lo}{$c.d|é}\é $").map(|it| it.1).collect();
        assert_eq!(names, ["a", "b", "c"]);
    }
}
