//! A part of a record that a problem points at, and where that is written.

use std::borrow::Cow;

use td_eval::{DefId, How, Location, Record};
use td_syntax::{TextRange, TextSize};

use crate::origin::{Step, origin};

/// A part of a record.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spot {
    /// The record, unless it is the one that has the problem.
    pub def: Option<DefId>,
    /// The field. If it is empty, the spot is the record's name.
    pub field: Cow<'static, str>,
    /// The way to a part of the field's value.
    pub path: Vec<Step>,
    /// What is meant of that part.
    pub aspect: Aspect,
    /// A word in one of the strings that are written in that part.
    pub word: Option<Box<str>>,
}

/// What a [`Spot`] covers of a part of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aspect {
    /// The value, with the `$name` beside it.
    Whole,
    /// The value alone, where it comes from.
    Value,
    /// The letters of the `$name` beside it.
    Name,
    /// This many bytes of a string, from the offset at the end of the path.
    Text(usize),
    /// The field's name in its declaration.
    Declaration,
}

/// Where a [`Spot`] is written.
#[derive(Clone, Copy)]
pub struct Placed {
    /// The place.
    pub location: Location,
    /// Where a variable or an argument stands for it, or else the same place.
    pub in_place: Location,
    /// If not, the part is computed, and this is the innermost expression that is known to give it.
    pub is_exact: bool,
}

impl Spot {
    /// The record's own name.
    pub fn heading() -> Spot {
        Spot::field("")
    }

    /// The value of a field.
    pub fn field(field: impl Into<Cow<'static, str>>) -> Spot {
        Spot {
            def: None,
            field: field.into(),
            path: Vec::new(),
            aspect: Aspect::Whole,
            word: None,
        }
    }

    /// Some bytes of a string field.
    pub fn text(field: &'static str, bytes: std::ops::Range<usize>) -> Spot {
        Spot::field(field).bytes(bytes)
    }

    /// Some bytes of it, which is a string.
    pub fn bytes(self, bytes: std::ops::Range<usize>) -> Spot {
        self.then(Step::Offset(bytes.start))
            .only(Aspect::Text(bytes.len()))
    }

    /// The name of any record.
    pub fn name_of(record: Record) -> Spot {
        Spot::heading().of(record.def_id())
    }

    /// A part of it.
    pub fn then(mut self, step: Step) -> Spot {
        self.path.push(step);
        self
    }

    /// A word in a string that is written in it, such as an argument of a class.
    pub fn naming(self, word: &str) -> Spot {
        Spot {
            word: Some(word.into()),
            ..self
        }
    }

    /// Another aspect of it.
    pub fn only(self, aspect: Aspect) -> Spot {
        Spot { aspect, ..self }
    }

    /// The same spot of another record, unless it is of another already.
    pub fn of(self, def: DefId) -> Spot {
        Spot {
            def: self.def.or(Some(def)),
            ..self
        }
    }

    /// The record that it is in, for a problem of `own`.
    pub fn record<'a>(&self, own: Record<'a>) -> Option<Record<'a>> {
        self.def.map_or(Some(own), |def| own.eval().def(def))
    }

    /// Where it is written, for a problem of `own`.
    pub fn place(&self, own: Record) -> Option<Placed> {
        let record = self.record(own)?;
        let eval = record.eval();
        let exact = |location: Location| Placed {
            location,
            in_place: location,
            is_exact: true,
        };
        if self.field.is_empty() {
            return Some(exact(crate::declarations::outermost(record)?.location()));
        }
        let field = eval.name(&self.field)?;
        if self.aspect == Aspect::Declaration {
            let history = record.history(field);
            let declared = history.iter().rfind(|step| step.how == How::Declaration)?;
            return Some(exact(eval.locate(declared.name)?));
        }
        let written = origin(record, field, &self.path)?;
        let roughly = Placed {
            location: written.place,
            in_place: written.in_place,
            is_exact: false,
        };
        if let Some(word) = &self.word {
            let mut strings = written
                .source
                .contributors()
                .into_iter()
                .flat_map(|source| source.expr.code.tokens());
            return Some(
                strings
                    .find_map(|token| crate::operands::word_in(token, word))
                    .map_or(roughly, exact),
            );
        }
        if !written.is_exact {
            return Some(roughly);
        }
        Some(match (self.aspect, written.name) {
            (Aspect::Name, Some(name)) => exact(name.letters()),
            (Aspect::Name, None) => roughly,
            (Aspect::Whole, Some(name)) => exact(Location {
                range: written.in_place.range.cover(name.range()),
                ..name.location()
            }),
            (Aspect::Text(length), _) => {
                // A text that is pasted together is written nowhere as a whole.
                let range =
                    TextRange::at(written.place.range.start(), TextSize::new(length as u32));
                if written.place.range.contains_range(range) {
                    exact(Location {
                        range,
                        ..written.place
                    })
                } else {
                    roughly
                }
            }
            _ => Placed {
                is_exact: true,
                ..roughly
            },
        })
    }
}
