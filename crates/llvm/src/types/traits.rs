//! What sort a value type is of, by its fields or else by its name.

use td_eval::Record;
use td_sema::Fields;

/// What sort a value type is of.
pub(super) struct Traits<'a> {
    pub is_integer: bool,
    pub is_float: bool,
    pub is_scalable: bool,
    pub elements: Option<(Record<'a>, u32)>,
}

impl<'a> Traits<'a> {
    pub fn of(def: Record<'a>) -> Traits<'a> {
        if def.get("isInteger").is_none() {
            return Traits::by_name(def);
        }
        let count = def
            .number("nElem")
            .and_then(|count| u32::try_from(count).ok());
        Traits {
            is_integer: def.flag("isInteger"),
            is_float: def.flag("isFP"),
            // `NF` counts the vectors of a tuple, and those are scalable.
            is_scalable: def.flag("isScalable") || def.flag("NF"),
            elements: def
                .record_in("ElementType")
                .filter(|_| def.flag("isVector"))
                .zip(count),
        }
    }

    /// Before LLVM 17, only a name such as `nxv4f32` tells.
    fn by_name(def: Record<'a>) -> Traits<'a> {
        let name = def.name();
        let after_prefix = name
            .strip_prefix("nxv")
            .or_else(|| name.strip_prefix('v'))
            .unwrap_or_default();
        let (count, element) = after_prefix.split_at(
            after_prefix
                .find(|c: char| !c.is_ascii_digit())
                .unwrap_or(0),
        );
        let elements = def.eval().record(element).zip(count.parse().ok());
        let scalar = if elements.is_some() { element } else { &name };
        let is = |prefix: &str| {
            scalar
                .strip_prefix(prefix)
                .is_some_and(|bits| bits.parse::<u32>().is_ok())
        };
        Traits {
            is_integer: is("i"),
            is_float: is("f") || is("bf") || is("ppcf"),
            is_scalable: name.starts_with("nxv"),
            elements,
        }
    }
}
