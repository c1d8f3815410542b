//! A target's value types and hardware modes, and which types its registers hold.

mod set;
mod traits;
mod words;

use rustc_hash::FxHashMap;
use td_eval::{DefId, Derived, Record, Snapshot, Value};
use td_sema::Fields;

use crate::registers::{Registers, wrappers};
use crate::values::by_mode;
pub use set::{MOST_TYPES, Mode, Modes, Mvt, TypeSet, Types};
use traits::Traits;

/// The class of all value types.
pub const VALUE_TYPE: &str = "ValueType";
/// The class of whatever has one object for each of some modes.
const BY_MODE: &str = "HwModeSelect";
/// The def of the mode that holds when no other does.
pub(crate) const DEFAULT_MODE: &str = "DefaultMode";

/// What is known of one value type.
#[derive(Clone, Debug, Hash)]
pub struct TypeInfo {
    /// The name of its first def.
    pub name: String,
    /// Its size in bits, or the least if it is scalable. None for a type like `iPTR`.
    pub size: Option<u32>,
    /// Its size is a multiple that only the processor knows.
    pub is_scalable: bool,
    /// For a vector, the type and the number of its elements.
    pub elements: Option<(Mvt, u32)>,
}

/// A hardware mode.
#[derive(Clone, Debug, Hash)]
pub struct ModeInfo {
    /// The name of its def.
    pub name: String,
    /// What a processor must satisfy to be in it.
    pub predicates: Vec<DefId>,
}

/// The types of each sort.
#[derive(Clone, Debug, Default, Hash)]
pub struct Sorts {
    /// Integers and vectors of them.
    pub integer: TypeSet,
    /// Floating-point numbers and vectors of them.
    pub float: TypeSet,
    /// Vectors.
    pub vector: TypeSet,
    /// All but vectors.
    pub scalar: TypeSet,
    /// What some register class holds, in some mode.
    pub legal: TypeSet,
    /// What a pointer can be.
    pub pointer: TypeSet,
    /// `iPTR`, which stands for whichever integer a pointer is.
    pub integer_pointer: TypeSet,
    /// `OtherVT`, the type of what is no value.
    pub other: TypeSet,
    /// `untyped`.
    pub untyped: TypeSet,
    /// `i32`, the type of an index or a class that is given as an operand.
    pub id: TypeSet,
}

/// What every pattern of a root is judged against.
#[derive(Default)]
pub struct TargetTypes {
    types: Vec<TypeInfo>,
    /// The types by what tells them apart: two defs may be one type.
    by_identity: FxHashMap<Value, Mvt>,
    modes: Vec<ModeInfo>,
    by_mode_def: FxHashMap<DefId, Mode>,
    /// The types of each sort.
    pub sorts: Sorts,
    /// Each type that stands for one of several, with those.
    wildcards: Vec<(TypeSet, TypeSet)>,
    /// Each overloaded type, such as `iAny`, with the types that it may be.
    overloads: Vec<(Mvt, TypeSet)>,
    /// The value types that depend on the mode, by name.
    pub named_by_mode: Vec<(String, Types)>,
    registers: FxHashMap<DefId, Types>,
    /// The root is a whole target, with LLVM's own classes. Stand-ins may say too little to infer types.
    pub is_complete: bool,
    /// The major version of LLVM.
    pub version: u32,
    /// It differs if any of the above does.
    pub digest: u64,
}

impl std::ops::Index<Mvt> for TargetTypes {
    type Output = TypeInfo;

    fn index(&self, ty: Mvt) -> &TypeInfo {
        &self.types[usize::from(ty.0)]
    }
}

impl std::ops::Index<Mode> for TargetTypes {
    type Output = ModeInfo;

    fn index(&self, mode: Mode) -> &ModeInfo {
        &self.modes[usize::from(mode.0)]
    }
}

/// LLVM numbered its types up to version 21, and has named them since.
fn identity(ty: Record) -> Value {
    let field = ty.get("Value").or_else(|| ty.get("LLVMName"));
    field.map_or(ty.def_id().value(), |field| field.value)
}

impl Derived for TargetTypes {
    fn derive(snapshot: &Snapshot) -> TargetTypes {
        let mut machine = TargetTypes {
            version: snapshot.root().llvm_version,
            ..TargetTypes::default()
        };
        let has_room = machine.add_modes(snapshot) & machine.add_types(snapshot);
        machine.is_complete = has_room
            && snapshot.class("SDTypeProfile").is_some()
            && crate::target(snapshot).is_some();
        let in_registers = machine.add_registers(snapshot);
        machine.add_overloads(snapshot);
        for ty in snapshot.derived_from(VALUE_TYPE) {
            if ty.is_a(BY_MODE) && ty.name_value().is_some() {
                machine
                    .named_by_mode
                    .push((ty.name().into_owned(), machine.value_type(ty)));
            }
        }
        let TargetTypes {
            types,
            modes,
            sorts,
            named_by_mode,
            is_complete,
            version,
            ..
        } = &machine;
        machine.digest = td_eval::digest(&(
            types,
            modes,
            sorts,
            named_by_mode,
            is_complete,
            version,
            in_registers,
        ));
        machine
    }
}

impl TargetTypes {
    /// Says whether there was room for all of them.
    fn add_modes(&mut self, snapshot: &Snapshot) -> bool {
        self.modes.push(ModeInfo {
            name: DEFAULT_MODE.to_owned(),
            predicates: Vec::new(),
        });
        for mode in snapshot.derived_from("HwMode") {
            if mode.name() == DEFAULT_MODE {
                self.by_mode_def.insert(mode.def_id(), Mode::DEFAULT);
                continue;
            }
            if self.modes.len() == Mode::MOST {
                return false;
            }
            self.by_mode_def
                .insert(mode.def_id(), Mode(self.modes.len() as u8));
            let predicates = mode.records_in("Predicates").map(Record::def_id).collect();
            self.modes.push(ModeInfo {
                name: mode.name().into_owned(),
                predicates,
            });
        }
        true
    }

    /// Says whether there was room for all of them.
    fn add_types(&mut self, snapshot: &Snapshot) -> bool {
        for def in snapshot.derived_from(VALUE_TYPE) {
            if def.is_a(BY_MODE)
                || def.is_instance()
                || self.by_identity.contains_key(&identity(def))
            {
                continue;
            }
            if self.types.len() == MOST_TYPES {
                return false;
            }
            let ty = Mvt(self.types.len() as u16);
            self.by_identity.insert(identity(def), ty);
            let name = def.name();
            let traits = Traits::of(def);
            let elements = traits
                .elements
                .and_then(|(element, count)| Some((self.simple(element)?, count)));
            for (belongs, sort) in [
                (traits.is_integer, &mut self.sorts.integer),
                (traits.is_float, &mut self.sorts.float),
                (elements.is_some(), &mut self.sorts.vector),
                (elements.is_none(), &mut self.sorts.scalar),
            ] {
                if belongs {
                    sort.insert(ty);
                }
            }
            self.types.push(TypeInfo {
                name: name.into_owned(),
                size: def
                    .number("Size")
                    .and_then(|size| u32::try_from(size).ok())
                    .filter(|&size| size > 0),
                is_scalable: traits.is_scalable,
                elements,
            });
        }
        self.sorts.integer_pointer = self.named("iPTR");
        self.sorts.other = self.named("OtherVT");
        self.sorts.untyped = self.named("untyped");
        self.sorts.id = self.named("i32");
        true
    }

    /// Notes the types of each register and the legal ones. Returns a digest of the former.
    fn add_registers(&mut self, snapshot: &Snapshot) -> u64 {
        let registers = snapshot.derived::<Registers>();
        let mut held = td_sema::OrderedMap::<DefId, Vec<Types>>::default();
        for class in snapshot.derived_from("RegisterClass") {
            let types = self.class_types(class);
            for (_, set) in types.sets() {
                self.sorts.legal = self.sorts.legal | set;
            }
            let members = registers
                .members(class.id)
                .and_then(|members| members.as_ref().ok());
            for &member in members.into_iter().flatten() {
                let def = registers[member].record;
                if registers.register(def) == Some(member) {
                    let known = held.entry(snapshot.by_id(def).def_id()).or_default();
                    if !known.contains(&types) {
                        known.push(types.clone());
                    }
                }
            }
        }
        let all: Vec<_> = held
            .iter()
            .map(|(&def, types)| (def, Types::union(types.iter())))
            .collect();
        self.registers = all.iter().cloned().collect();
        td_eval::digest(&all)
    }

    fn add_overloads(&mut self, snapshot: &Snapshot) {
        let Sorts {
            integer,
            float,
            vector,
            scalar,
            legal,
            integer_pointer,
            ..
        } = self.sorts;
        let capabilities = snapshot
            .derived_from("VTCheriCapability")
            .filter_map(|def| self.simple(def))
            .collect();
        self.wildcards = vec![
            (integer_pointer, integer & scalar),
            (self.named("cPTR"), capabilities),
        ];
        self.sorts.pointer = integer_pointer;
        if legal.overlaps(capabilities) {
            self.sorts.pointer = integer_pointer | self.named("cPTR");
        }
        for (name, types) in [
            ("iAny", legal & integer),
            ("fAny", legal & float),
            ("vAny", legal & vector),
            ("Any", legal),
            ("pAny", self.sorts.pointer),
            ("iPTRAny", self.sorts.pointer),
        ] {
            if let Some(overloaded) = self.named(name).single() {
                self.overloads.push((overloaded, types));
            }
        }
    }

    fn named(&self, name: &str) -> TypeSet {
        let place = self.types.iter().position(|info| info.name == name);
        place.map(|place| Mvt(place as u16)).into_iter().collect()
    }

    fn simple(&self, def: Record) -> Option<Mvt> {
        self.by_identity.get(&identity(def)).copied()
    }

    /// The modes that `choice` names, each with its object.
    fn choices<'a>(&self, choice: Record<'a>) -> impl Iterator<Item = (Mode, Record<'a>)> {
        by_mode(choice)
            .filter_map(|(mode, object)| Some((*self.by_mode_def.get(&mode.def_id())?, object)))
    }

    /// What a def of `ValueType` stands for. An overloaded type stands for all that it may be.
    pub fn value_type(&self, def: Record) -> Types {
        let set = |def: Record| {
            let ty = self.simple(def);
            let overload = self
                .overloads
                .iter()
                .find(|&&(overloaded, _)| Some(overloaded) == ty);
            overload.map_or_else(|| ty.into_iter().collect(), |&(_, types)| types)
        };
        if def.is_a(BY_MODE) {
            Types::by_mode(self.choices(def).map(|(mode, ty)| (mode, set(ty))))
        } else {
            Types::plain(set(def))
        }
    }

    /// The types of a register class, of an operand that wraps one, or of a class for each mode.
    pub fn class_types(&self, operand: Record) -> Types {
        let held = |class: Record| {
            let types: Vec<_> = class
                .records_in("RegTypes")
                .map(|ty| self.value_type(ty))
                .collect();
            Types::union(types.iter())
        };
        let class = wrappers::register_class(operand).unwrap_or(operand);
        if class.is_a(BY_MODE) {
            Types::by_mode(
                self.choices(class)
                    .map(|(mode, class)| (mode, held(class).in_mode(mode))),
            )
        } else {
            held(class)
        }
    }

    /// The types of all the classes that hold a register. None if no class does.
    pub fn register_types(&self, register: DefId) -> Option<&Types> {
        self.registers.get(&register)
    }

    /// The types that both sets allow.
    ///
    /// `iPTR` is whichever integer a pointer is. Against one integer it becomes that integer, and
    /// against several it stays `iPTR`.
    pub fn meet(&self, left: TypeSet, right: TypeSet) -> TypeSet {
        let mut both = left & right;
        if left == right {
            return both;
        }
        for &(wildcard, members) in &self.wildcards {
            let unmatched = match (left.overlaps(wildcard), right.overlaps(wildcard)) {
                (true, false) => (right & members) - left,
                (false, true) => (left & members) - right,
                _ => continue,
            };
            both = both
                | if unmatched.is_open() {
                    wildcard
                } else {
                    unmatched
                };
        }
        both
    }

    /// All the hardware modes, the default first.
    pub fn modes(&self) -> impl Iterator<Item = Mode> + use<> {
        (0..self.modes.len()).map(|place| Mode(place as u8))
    }
}
