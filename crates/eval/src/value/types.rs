//! Interned types.

use rustc_hash::FxHashMap;

use super::{Store, Value};

/// An interned type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type(pub(crate) u32);

impl Type {
    /// The type of `?`, and of what failed.
    pub const NONE: Type = Type(0);
    /// `bit`.
    pub const BIT: Type = Type(1);
    /// `int`.
    pub const INT: Type = Type(2);
    /// `string`.
    pub const STRING: Type = Type(3);
    /// `dag`.
    pub const DAG: Type = Type(4);
    /// A record of any class.
    pub const RECORD: Type = Type(5);

    pub(crate) fn some(self) -> Option<Type> {
        (self != Type::NONE).then_some(self)
    }

    /// A type as an operand, as in `!isa<T>`.
    pub(crate) fn as_operand(self) -> Value {
        Value::small(self.0)
    }

    pub(crate) fn of_operand(operand: Value) -> Type {
        Type(operand.index() as u32)
    }
}

/// What a type is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind {
    /// The type of `?`, and of what has failed.
    None,
    /// `bit`.
    Bit,
    /// `int`.
    Int,
    /// `string` or `code`.
    String,
    /// `dag`.
    Dag,
    /// `bits` of this width.
    Bits(u32),
    /// A list of this type.
    List(Type),
    /// A record of some classes.
    Record,
}

#[derive(Clone)]
struct TypeEntry {
    kind: TypeKind,
    list: Type,
    /// A record type's classes by name, in the order of their names.
    classes: Box<[Value]>,
}

#[derive(Clone)]
pub(super) struct TypeTable {
    entries: Vec<TypeEntry>,
    bits: Vec<Type>,
    records: FxHashMap<Box<[Value]>, Type>,
}

impl TypeTable {
    pub(super) fn new() -> TypeTable {
        let mut types = TypeTable {
            entries: Vec::new(),
            bits: Vec::new(),
            records: FxHashMap::default(),
        };
        for kind in [
            TypeKind::None,
            TypeKind::Bit,
            TypeKind::Int,
            TypeKind::String,
            TypeKind::Dag,
            TypeKind::Record,
        ] {
            types.add(kind, Box::default());
        }
        types.records.insert(Box::default(), Type::RECORD);
        types
    }

    fn add(&mut self, kind: TypeKind, classes: Box<[Value]>) -> Type {
        self.entries.push(TypeEntry {
            kind,
            list: Type::NONE,
            classes,
        });
        Type(self.entries.len() as u32 - 1)
    }
}

impl Store {
    #[inline]
    pub(crate) fn type_kind(&self, ty: Type) -> TypeKind {
        self.types.entries[ty.0 as usize].kind
    }

    #[inline]
    pub(crate) fn element_type(&self, ty: Type) -> Option<Type> {
        if let TypeKind::List(element) = self.type_kind(ty) {
            Some(element)
        } else {
            None
        }
    }

    #[inline]
    pub(crate) fn width(&self, ty: Type) -> Option<u32> {
        if let TypeKind::Bits(width) = self.type_kind(ty) {
            Some(width)
        } else {
            None
        }
    }

    #[inline]
    pub(crate) fn is_record_type(&self, ty: Type) -> bool {
        self.type_kind(ty) == TypeKind::Record
    }

    #[inline]
    pub(crate) fn classes(&self, ty: Type) -> &[Value] {
        &self.types.entries[ty.0 as usize].classes
    }

    #[inline]
    pub(crate) fn bits_type(&mut self, width: u32) -> Type {
        while self.types.bits.len() <= width as usize {
            let next = self
                .types
                .add(TypeKind::Bits(self.types.bits.len() as u32), Box::default());
            self.types.bits.push(next);
        }
        self.types.bits[width as usize]
    }

    #[inline]
    pub(crate) fn list_type(&mut self, element: Type) -> Type {
        if self.types.entries[element.0 as usize].list == Type::NONE {
            self.types.entries[element.0 as usize].list =
                self.types.add(TypeKind::List(element), Box::default());
        }
        self.types.entries[element.0 as usize].list
    }

    pub(crate) fn record_type(&mut self, classes: &mut [Value]) -> Type {
        classes.sort_by(|&left, &right| self.bytes(left).cmp(self.bytes(right)));
        self.types
            .records
            .get(&*classes)
            .copied()
            .unwrap_or_else(|| {
                let ty = self.types.add(TypeKind::Record, (*classes).into());
                self.types.records.insert((*classes).into(), ty);
                ty
            })
    }

    /// A type's name for a message: "an `int`", "a `string`".
    pub(crate) fn a_type(&self, ty: Type) -> String {
        let name = self.type_name(ty).replace("<error>", "?");
        match ty {
            Type::RECORD => "a record of no class".to_owned(),
            _ if name.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']) => {
                format!("an `{name}`")
            }
            _ => format!("a `{name}`"),
        }
    }

    pub(crate) fn type_name(&self, ty: Type) -> String {
        match self.type_kind(ty) {
            TypeKind::None => "?".to_owned(),
            TypeKind::Bit => "bit".to_owned(),
            TypeKind::Int => "int".to_owned(),
            TypeKind::String => "string".to_owned(),
            TypeKind::Dag => "dag".to_owned(),
            TypeKind::Bits(width) => format!("bits<{width}>"),
            TypeKind::List(_) => {
                let levels: Vec<_> =
                    std::iter::successors(Some(ty), |&outer| self.element_type(outer)).collect();
                let depth = levels.len() - 1;
                format!(
                    "{}{}{}",
                    "list<".repeat(depth),
                    self.type_name(levels[depth]),
                    ">".repeat(depth)
                )
            }
            TypeKind::Record => match self.classes(ty) {
                [class] => self.text(*class).into_owned(),
                classes => {
                    format!(
                        "{{{}}}",
                        classes
                            .iter()
                            .map(|&class| self.text(class))
                            .collect::<Vec<_>>()
                            .join(", ")
                    )
                }
            },
        }
    }
}
