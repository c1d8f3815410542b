//! Types and modes as a message names them.

use super::{Mode, TargetTypes, TypeSet, Types};

/// How many types of a set are named.
const TYPES_SHOWN: usize = 6;

impl TargetTypes {
    /// "`i32`", "`i32` or `f32`", or "`i8`, `i16` … or 12 more".
    pub fn show_set(&self, set: TypeSet) -> String {
        let mut names: Vec<_> = set
            .iter()
            .map(|ty| format!("`{}`", self[ty].name))
            .collect();
        if names.len() > TYPES_SHOWN {
            let hidden = names.drain(TYPES_SHOWN - 1..).count();
            names.push(format!("{hidden} more"));
        }
        match names.split_last() {
            None => "no type".to_owned(),
            Some((only, [])) => only.clone(),
            Some((last, others)) => format!("{} or {last}", others.join(", ")),
        }
    }

    /// "`i32`", or "`i64` in `RV64`, else `i32`". Modes without a type are left out.
    pub fn show_types(&self, types: &Types) -> String {
        let default = types.in_mode(Mode::DEFAULT);
        let mut parts = Vec::new();
        for (mode, set) in types.sets() {
            if set != default && !set.is_empty() {
                parts.push(format!(
                    "{} in {}",
                    self.show_set(set),
                    self.show_mode(mode)
                ));
            }
        }
        let is_missing_somewhere = types.sets().any(|(_, set)| set.is_empty());
        match (parts.is_empty(), default.is_empty()) {
            (true, false) if is_missing_somewhere => {
                format!(
                    "{} in {}",
                    self.show_set(default),
                    self.show_mode(Mode::DEFAULT)
                )
            }
            (true, _) => self.show_set(default),
            (false, true) => parts.join(", "),
            (false, false) => format!("{}, else {}", parts.join(", "), self.show_set(default)),
        }
    }

    /// "`RV64`", or "the default mode".
    pub fn show_mode(&self, mode: Mode) -> String {
        if mode == Mode::DEFAULT {
            "the default mode".to_owned()
        } else {
            format!("`{}`", self[mode].name)
        }
    }
}
