//! The defs that one `defm` makes, and their text as a multiclass and as that `defm`.

use td_eval::Unit;
use td_eval::facts::Target;
use td_sema::{Call, Code, Definition, Member, Reach, order};
use td_syntax::{FileLayout, TextEdit, TextRange};

use super::LONGEST_ARGUMENT;
use super::arguments::{MulticlassArgument, VaryingValue, slots};
use crate::actions::is_in_dialect;
use crate::request::Request;

/// Neighbouring defs whose names begin with one stem.
pub(super) struct Family<'r, 'a> {
    pub stem: &'a str,
    pub defs: &'r [Definition<'a>],
    pub slots: Vec<VaryingValue<'a>>,
}

/// The tokens of a def after its name.
fn after_name<'a>(def: &Definition<'a>) -> impl Iterator<Item = Code<'a>> {
    let name_end = def.statement.heading().span.end;
    def.code()
        .tokens()
        .skip_while(move |token| token.span.start < name_end)
}

impl<'r, 'a> Family<'r, 'a> {
    /// None if the defs are no neighbours, or a `defm` of them would mean something else.
    pub fn of(
        request: &Request,
        defs: &'r [Definition<'a>],
        stem: &'a str,
    ) -> Option<Family<'r, 'a>> {
        // A `let` around a `defm` beats the defs' bodies, where around the defs it lost to them.
        let outer = defs[0].statement.outer_lets();
        let is_beaten = |member: &Member| outer.iter().any(|item| item.overlaps(member));
        if !request.are_adjacent(defs) || defs.iter().flat_map(|def| &def.members).any(is_beaten) {
            return None;
        }
        let all = defs
            .iter()
            .enumerate()
            .flat_map(|(index, def)| slots(def, index));
        // The `defm` cannot be given one of the records that it makes.
        let slots = all
            .filter(|slot| order::can_stand_above(slot.value, defs[0].code().unit))
            .collect();
        Some(Family { stem, defs, slots })
    }

    fn suffixes(&self) -> impl Iterator<Item = &'a str> {
        self.defs
            .iter()
            .map(|def| &def.statement.heading().text()[self.stem.len()..])
    }

    fn range(&self) -> TextRange {
        self.defs[0]
            .code()
            .range()
            .cover(self.defs[self.defs.len() - 1].code().range())
    }

    /// Its range, with the comment after its last def.
    fn replaced_range(&self, layout: &FileLayout) -> TextRange {
        self.range()
            .cover_offset(layout.with_comments(self.range()).end())
    }

    /// The families of the file that one multiclass can make together with this one, which is among them.
    pub fn relatives(&self, request: &'r Request<'a>) -> Vec<Family<'r, 'a>> {
        let relative = |defs: &'r [Definition<'a>]| {
            let stem = defs[0]
                .plain_name()?
                .strip_suffix(self.suffixes().next()?)?;
            let has_suffix = |(def, suffix): (&Definition, &str)| {
                def.plain_name().and_then(|name| name.strip_prefix(stem)) == Some(suffix)
            };
            let is_alike = td_syntax::is_identifier(stem)
                && request.are_read_together(&defs[0], &self.defs[0])
                && defs.iter().zip(self.suffixes()).all(has_suffix);
            if is_alike {
                Family::of(request, defs, stem)
            } else {
                None
            }
        };
        let form = self.form();
        let mut found: Vec<_> = request
            .defs()
            .windows(self.defs.len())
            .filter_map(relative)
            .filter(|other| other.form() == form)
            .collect();
        found.dedup_by(|next, last| next.range().start() < last.range().end());
        found
    }

    /// Its words without the names, and with an empty word in place of each slot.
    fn form(&self) -> Vec<&'a str> {
        let mut words = Vec::new();
        for (index, def) in self.defs.iter().enumerate() {
            let own: Vec<_> = self.slots.iter().filter(|slot| slot.def == index).collect();
            for token in after_name(def) {
                match own.iter().find(|slot| slot.value.contains(token)) {
                    Some(slot) if slot.value.first() == token => words.push(""),
                    Some(_) => {}
                    None => words.push(token.text()),
                }
            }
        }
        words
    }

    /// Whether what stays in its defs, once the arguments are taken out, is known above `place`.
    pub fn can_be_the_body(&self, arguments: &[MulticlassArgument], place: &Unit) -> bool {
        let taken: Vec<_> = arguments
            .iter()
            .flat_map(|argument| &argument.slots)
            .map(|&slot| self.slots[slot].value)
            .collect();
        self.defs.iter().all(|def| {
            after_name(def)
                .filter(|&token| !taken.iter().any(|value| value.contains(token)))
                .all(|token| {
                    let is_private = def.code().reach_of(token) == Reach::Scope
                        || matches!(token.target(), Some(Target::OwnDef(_)));
                    !is_private && order::can_stand_above(token, place)
                })
        })
    }

    /// Whether its arguments are short, and no comment on one of its defs would come to stand for other families.
    /// A dialect spells each name out, since C++ and its manual do.
    pub fn reads_as_a_defm(&self, layout: &FileLayout, arguments: &[MulticlassArgument]) -> bool {
        let is_short = |argument: &MulticlassArgument| {
            self.slots[argument.slots[0]].value.text().len() <= LONGEST_ARGUMENT
        };
        let has_comment = |def: &Definition| !layout.comments_of(def.code().range())[0].is_empty();
        arguments.iter().all(is_short)
            && !self.defs[1..].iter().any(has_comment)
            && !is_in_dialect(&self.defs[0])
    }

    /// The text of the new multiclass.
    pub fn multiclass(
        &self,
        layout: &FileLayout,
        name: &str,
        arguments: &[MulticlassArgument],
    ) -> Option<String> {
        let mut inside = TextEdit::default();
        for (def, suffix) in self.defs.iter().zip(self.suffixes()) {
            let is_bare = td_syntax::is_identifier(suffix)
                && suffix != "NAME"
                && arguments.iter().all(|argument| argument.name != suffix);
            inside.replace(
                def.statement.heading().range(),
                if is_bare {
                    suffix.to_owned()
                } else {
                    format!("\"{suffix}\"")
                },
            );
        }
        let mut params = Vec::new();
        for argument in arguments {
            params.push(format!(
                "{} {}",
                self.slots[argument.slots[0]].ty, argument.name
            ));
            for &slot in &argument.slots {
                inside.replace(self.slots[slot].value.range(), &argument.name);
            }
        }
        let header = format!("multiclass {}", Call::spell(name, &params));
        let range = self.replaced_range(layout);
        let eol = layout.eol;
        let step = layout.step();
        let body = layout.shifted(
            &inside.apply_within(layout.text(), range)?,
            layout.indent(range.start()),
            step,
        );
        Some(format!("{header} {{{eol}{step}{body}{eol}}}"))
    }

    /// Replaces its defs with a `defm`.
    pub fn rewrite(
        &self,
        layout: &FileLayout,
        edit: &mut TextEdit,
        name: &str,
        arguments: &[MulticlassArgument],
        multiclass: &str,
    ) {
        let values: Vec<_> = arguments
            .iter()
            .map(|argument| self.slots[argument.slots[0]].value.text())
            .collect();
        let text = format!("defm {} : {};", self.stem, Call::spell(name, &values));
        let range = self.replaced_range(layout);
        layout.keep_comments(edit, range, &format!("{multiclass}{text}"), range.start());
        edit.replace(range, text);
    }
}
