//! A target's registers, the tuples made of them, and the sets that name them.

mod classes;
mod composition;
mod lanes;
mod order;
mod problems;
pub mod wrappers;

use rustc_hash::FxHashMap;
use td_eval::{Evaluation, Record, RecordId, Val};
use td_sema::Fields;

pub use crate::sets::is_set_expression;
use crate::sets::{self, Universe};
use crate::types::DEFAULT_MODE;
use crate::values::by_mode;
pub use classes::RegisterClass;
pub use composition::IndexBits;
pub use lanes::{Index, LANE_BUDGET, LaneFamily, LaneMask, Lanes, LanesOfRoot};
pub use problems::RegisterProblems;

/// The registers in order, or what is wrong with the expression.
pub type Set = sets::Set<Reg>;

const CLASS: &str = "RegisterClass";
const MEMBERS_FIELD: &str = "MemberList";
/// The classes whose defs stand for a set, each with the field that holds it.
const SET_FIELDS: [(&str, &str); 2] = [(CLASS, MEMBERS_FIELD), ("CalleeSavedRegs", "SaveList")];
const TUPLES: &str = "RegisterTuples";
/// Tuples of tuples double the length of their names.
const LONGEST_NAME: usize = 1 << 14;

/// A place in [`Registers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(usize);

/// A register, written or made by a tuple.
#[derive(Clone, Debug)]
pub struct Register {
    /// Its name.
    pub name: String,
    /// Its def, or the `RegisterTuples` that makes it.
    pub record: RecordId,
    /// Its direct sub-registers, each with the def of its index.
    pub parts: Vec<(RecordId, Reg)>,
    /// Its parts make up all of it.
    covered: bool,
    artificial: bool,
    position: i64,
}

/// The registers of a root, with their sets and classes.
#[derive(Default)]
pub struct Registers {
    list: Vec<Register>,
    by_record: FxHashMap<RecordId, Reg>,
    sets: FxHashMap<RecordId, Set>,
    /// Those whose members could be worked out, in the order of their defs.
    pub classes: Vec<RegisterClass>,
}

impl std::ops::Index<Reg> for Registers {
    type Output = Register;

    fn index(&self, reg: Reg) -> &Register {
        &self.list[reg.0]
    }
}

/// Whether [`Registers`] has anything to say of the record.
pub fn is_register_or_set(record: Record) -> bool {
    !wrappers::classes_by_mode(record).is_empty()
        || record.is_a(REGISTER)
        || record.is_a(TUPLES)
        || SET_FIELDS.iter().any(|(class, _)| record.is_a(class))
}

/// The class of all registers.
pub const REGISTER: &str = "Register";
/// The class of all sub-register indices.
pub const SUB_REGISTER_INDEX: &str = "SubRegIndex";

/// Whether the record is a sub-register index.
pub fn is_index(record: Record) -> bool {
    record.is_a(SUB_REGISTER_INDEX)
}

impl td_eval::Derived for Registers {
    fn derive(eval: &td_eval::Snapshot) -> Registers {
        let mut registers = Registers::default();
        registers.add_defs(eval);
        for record in [TUPLES, SET_FIELDS[0].0, SET_FIELDS[1].0]
            .into_iter()
            .flat_map(|class| eval.derived_from(class))
        {
            td_eval::checkpoint();
            _ = registers.expand(record, 0);
        }
        let class = |record: Record| {
            Some(RegisterClass::new(
                record,
                registers.sets.get(&record.id)?.as_ref().ok()?,
            ))
        };
        registers.classes = eval
            .derived_from("RegisterClass")
            .filter_map(class)
            .collect();
        registers
    }
}

impl Registers {
    /// The register that a def is.
    pub fn register(&self, record: RecordId) -> Option<Reg> {
        self.by_record.get(&record).copied()
    }

    /// The members of a register class, of tuples, or of a list of callee-saved registers.
    pub fn members(&self, record: RecordId) -> Option<&Set> {
        self.sets.get(&record)
    }

    /// The members of a set expression.
    pub fn evaluate(&self, value: Val) -> Set {
        sets::evaluate(
            &mut Expanding(|record: Record, _| {
                self.known(record).unwrap_or_else(|| no_set(record))
            }),
            value,
            0,
        )
    }

    /// The number that encodes a register. A tuple has that of its first part.
    pub fn number(&self, eval: &Evaluation, reg: Reg) -> u64 {
        let own = |reg: Reg| eval.by_id(self[reg].record).number("HWEncoding");
        own(reg)
            .or_else(|| own(self[reg].parts.first()?.1))
            .unwrap_or(0) as u64
    }

    /// The names of a register, that in assembly first. There is at least one.
    pub fn spellings(&self, eval: &Evaluation, reg: Reg) -> Vec<String> {
        let def = eval.by_id(self[reg].record);
        let names = def
            .get("AsmName")
            .into_iter()
            .chain(def.items("AltNames"))
            .filter_map(Val::as_str);
        names
            .filter(|name| !name.is_empty())
            .map(String::from)
            .chain([self[reg].name.clone()])
            .collect()
    }

    /// The registers that have `reg` as a direct part.
    pub fn holders_of(&self, reg: Reg) -> impl Iterator<Item = Reg> {
        (0..self.list.len())
            .map(Reg)
            .filter(move |&outer| self[outer].parts.iter().any(|part| part.1 == reg))
    }

    fn add_defs(&mut self, eval: &Evaluation) {
        let defs: Vec<_> = eval.derived_from(REGISTER).collect();
        self.by_record = defs
            .iter()
            .enumerate()
            .map(|(place, def)| (def.id, Reg(place)))
            .collect();
        let register = |def: &Record| {
            let parts = def
                .records_in("SubRegIndices")
                .zip(def.records_in("SubRegs"));
            Register {
                name: def.name().into_owned(),
                record: def.id,
                parts: parts
                    .filter_map(|(index, part)| Some((index.id, self.register(part.id)?)))
                    .collect(),
                covered: def.number("CoveredBySubRegs") == Some(1),
                artificial: def.number("isArtificial") == Some(1),
                position: def.number("PositionOrder").unwrap_or(0),
            }
        };
        self.list = defs.iter().map(register).collect();
    }

    fn known(&self, record: Record) -> Option<Set> {
        self.register(record.id)
            .map(|reg| Ok(vec![reg]))
            .or_else(|| self.members(record.id).cloned())
    }

    fn expand(&mut self, record: Record, depth: usize) -> Set {
        if let Some(known) = self.known(record) {
            return known;
        }
        let field = SET_FIELDS
            .iter()
            .find(|(class, _)| record.is_a(class))
            .map(|set| set.1);
        if field.is_none() && !record.is_a(TUPLES) {
            return no_set(record);
        }
        self.sets.insert(
            record.id,
            Err(format!("`{}` is a member of itself", record.name())),
        );
        let set = match field {
            Some(field) => record
                .get(field)
                .map_or_else(|| no_set(record), |value| self.set(value, depth)),
            None => self.add_tuples(record, depth),
        };
        self.sets.insert(record.id, set.clone());
        set
    }

    fn set(&mut self, value: Val, depth: usize) -> Set {
        sets::evaluate(
            &mut Expanding(|inner: Record, depth| self.expand(inner, depth)),
            value,
            depth + 1,
        )
    }

    fn add_tuples(&mut self, record: Record, depth: usize) -> Set {
        let indices: Vec<_> = record
            .records_in("SubRegIndices")
            .map(|index| index.id)
            .collect();
        let lists = record.get("SubRegs").into_iter().flat_map(Val::items);
        let columns = lists
            .map(|list| self.set(list, depth))
            .collect::<Result<Vec<_>, _>>()?;
        if columns.len() != indices.len() || columns.len() < 2 {
            return Err(format!(
                "`{}` needs two or more indices, and a set for each",
                record.name()
            ));
        }
        let parts = |row: usize| -> Vec<(RecordId, Reg)> {
            indices
                .iter()
                .zip(&columns)
                .map(|(&index, column)| (index, column[row]))
                .collect()
        };
        (0..columns.iter().map(Vec::len).min().unwrap_or(0))
            .map(|row| self.add_tuple(record, parts(row)))
            .collect()
    }

    fn add_tuple(&mut self, record: Record, parts: Vec<(RecordId, Reg)>) -> Result<Reg, String> {
        let name = parts
            .iter()
            .map(|part| self[part.1].name.as_str())
            .collect::<Vec<_>>()
            .join("_");
        if name.len() > LONGEST_NAME {
            return Err(format!(
                "the tuples of `{}` have names of over {LONGEST_NAME} bytes",
                record.name()
            ));
        }
        let Register {
            artificial,
            position,
            ..
        } = self[parts[0].1];
        self.list.push(Register {
            name,
            record: record.id,
            parts,
            covered: true,
            artificial,
            position,
        });
        Ok(Reg(self.list.len() - 1))
    }
}

/// Registers as the members of sets, with a function that gives those of a def.
struct Expanding<F>(F);

impl<F: FnMut(Record, usize) -> Set> Universe for Expanding<F> {
    type Member = Reg;
    const MEMBER: &str = "a register";

    fn expand(&mut self, def: Record, depth: usize) -> Set {
        self.0(def, depth)
    }
}

fn no_set(record: Record) -> Set {
    Err(format!(
        "`{}` is not a register or a set of them",
        record.name()
    ))
}

/// What a field that depends on the hardware mode holds in the default one.
fn in_default_mode<'a>(record: Record<'a>, field: &str) -> Option<Record<'a>> {
    let (_, object) =
        by_mode(record.record_in(field)?).find(|(mode, _)| mode.name() == DEFAULT_MODE)?;
    Some(object)
}

/// The field that lists the members of a register class. None for any other record.
pub fn members_field(record: Record) -> Option<&'static str> {
    record.is_a(CLASS).then_some(MEMBERS_FIELD)
}
