//! Which existing classes give what a def spells out. The lint `repeated-class` reports them, and
//! the refactoring "Use class" puts one in.

mod candidates;
mod shape;

use std::ops::Range;

use td_eval::hir::StmtKind;
use td_eval::{AssignedBits, Class, ClassId, Location, Unit};
use td_syntax::preprocess::{self, Sections};
use td_syntax::text::are_akin;

pub use candidates::Finder;
use shape::{ClassShape, Filling, Fillings, ShapePattern, ShapeWord};

use crate::declarations::{default_of, movable_default};
use crate::{Analysis, Call, Definition, Member, MemberKind, Reach, order};

/// How one def can be written with one class.
pub struct Fit<'d, 'a> {
    /// The def.
    pub def: &'d Definition<'a>,
    /// The class.
    pub class: Class<'a>,
    /// The places of the def's parents that the class stands for.
    pub parents: Range<usize>,
    /// What the class is to be given, without the defaults at the end.
    pub arguments: Vec<String>,
    /// The members of the def that the class gives.
    pub covered: Vec<&'d Member<'a>>,
    /// How many of those have a value that the class spells, and does not just hand on, and how many of these have a string.
    fixed_lines: usize,
    fixed_strings: usize,
}

/// Whether a `let` of the class, which a def lacks, gives what the def's `parents` give anyway.
fn is_given_by_parents(
    class: Class,
    parents: &[Call],
    member: &Member,
    pattern: &ShapePattern,
) -> bool {
    let Some((field, inherited)) = Definition::inherited(parents, member.field()) else {
        return false;
    };
    let given = match pattern[..] {
        [ShapeWord::Hole(hole)] => Some(class.signature.params[hole].default),
        _ => class.field(field.name).map(|(_, val)| val.value),
    };
    member.kind == MemberKind::Let
        && member.bits == AssignedBits::Whole
        && given == Some(inherited.value)
        && inherited.is_concrete()
}

/// How many of a class's defs are asked whether their names are like that of a def, and one in how many must be.
const USERS_ASKED: usize = 200;
const SHARE_OF_KIN: usize = 3;

impl<'d, 'a> Fit<'d, 'a> {
    fn of(
        def: &'d Definition<'a>,
        class: Class<'a>,
        parents: Range<usize>,
        shape: &ClassShape<'a>,
    ) -> Option<Fit<'d, 'a>> {
        let is_spelled =
            |(member, _): &(Member, _)| def.members.iter().any(|own| own.sets_same_place(member));
        let mut declarations = shape
            .members
            .iter()
            .filter(|(member, _)| member.kind == MemberKind::Declaration);
        let only_joins_parents = parents.len() > 1 && shape.members.is_empty();
        if !declarations.all(is_spelled)
            || !(only_joins_parents || shape.members.iter().any(is_spelled))
        {
            return None;
        }
        let mut fit = Fit {
            def,
            class,
            parents,
            arguments: Vec::new(),
            covered: Vec::new(),
            fixed_lines: 0,
            fixed_strings: 0,
        };
        let mut fillings = Fillings {
            class,
            values: vec![None; class.signature.params.len()],
        };
        if !fit.match_parents(shape, &mut fillings) || !fit.match_members(shape, &mut fillings) {
            return None;
        }
        fit.arguments = arguments(class, &fillings)?;
        (fit.covered.len() + fit.parents.len() > 1).then_some(fit)
    }

    fn match_parents(&self, shape: &ClassShape<'a>, fillings: &mut Fillings<'a>) -> bool {
        for (call, (parent, patterns)) in self.def.parents[self.parents.clone()]
            .iter()
            .zip(&shape.parents)
        {
            for (position, (given, pattern)) in call.given().into_iter().zip(patterns).enumerate() {
                let default = || movable_default(parent.eval(), parent.signature, position);
                let matches = match (pattern, given) {
                    (Some(pattern), given) => given
                        .or_else(default)
                        .is_some_and(|value| fillings.fit(pattern, value)),
                    (None, Some(given)) => {
                        default().is_some_and(|default| Filling::Code(given.code).is(default.code))
                    }
                    (None, None) => true,
                };
                if !matches {
                    return false;
                }
            }
        }
        true
    }

    fn match_members(&mut self, shape: &ClassShape<'a>, fillings: &mut Fillings<'a>) -> bool {
        let def = self.def;
        let (replaced, later) = def.parents.split_at(self.parents.end);
        let is_in_class = |own: &Member| {
            shape
                .members
                .iter()
                .any(|(member, _)| member.sets_same_place(own))
                && Definition::inherited(later, own.field()).is_none()
        };
        let leading = def.leading(&def.statement.outer_lets(), is_in_class);
        for (member, pattern) in &shape.members {
            let own = leading.iter().find(|own| own.sets_same_place(member));
            let matches = match (own.map(|own| own.value), pattern) {
                (Some(Some(value)), Some(pattern)) => fillings.fit(pattern, value),
                (Some(value), pattern) => value.is_none() && pattern.is_none(),
                (None, Some(pattern)) => {
                    is_given_by_parents(self.class, replaced, member, pattern)
                        && match pattern[..] {
                            [ShapeWord::Hole(hole)] => {
                                default_of(self.class.eval(), self.class.signature, hole)
                                    .is_some_and(|default| fillings.fit(pattern, default))
                            }
                            _ => true,
                        }
                }
                (None, None) => false,
            };
            if !matches {
                return false;
            }
            // Unrelated instructions have their operands in the same bits.
            let places_operand = |member: &Member| {
                member.bits != td_eval::AssignedBits::Whole
                    && member
                        .value
                        .is_some_and(|value| value.code.reach() == Reach::Fields)
            };
            if let (Some(_), Some(words)) = (own.filter(|&member| !places_operand(member)), pattern)
            {
                let is_string = |word: &ShapeWord| matches!(word, ShapeWord::Text(text) if text.starts_with('"') || text.starts_with("[{"));
                self.fixed_lines += usize::from(!matches!(words[..], [ShapeWord::Hole(_)]));
                self.fixed_strings += usize::from(words.iter().any(is_string));
            }
            self.covered.extend(own);
        }
        true
    }

    /// Whether the class is evidently meant for such a def, and does not just happen to have some of its lines.
    pub fn is_evident(&self, analysis: &Analysis) -> bool {
        let name = self.def.statement.heading().text();
        let class = self.class.name();
        let all = analysis.snapshot.derived::<Users>();
        let users = all.0.get(&self.class.id()).map_or(&[][..], Vec::as_slice);
        let kin = users
            .iter()
            .filter(|&&user| are_akin(name, &analysis.snapshot.by_id(user).name()))
            .count();
        let spells_class = |member: &&Member| {
            member
                .value
                .is_some_and(|value| value.code.text().trim_matches('"') == class)
        };
        let is_of_the_family = (kin > 0 && SHARE_OF_KIN * kin >= users.len())
            || are_akin(name, &class)
            || self.covered.iter().any(spells_class);
        let shared = self.fixed_lines + self.parents.len() - 1;
        match self.fixed_strings {
            0 if is_of_the_family => shared > 1 || self.parents.len() > 1,
            1 if is_of_the_family => true,
            0 | 1 => users.is_empty() && shared > 1,
            _ => true,
        }
    }

    /// The classes that the def would come to derive from.
    pub fn gained(&self) -> impl Iterator<Item = Class<'a>> {
        let is_new = |&id: &ClassId| {
            self.def
                .parents
                .iter()
                .filter_map(|call| call.class())
                .all(|own| !own.is_or_derives_from(id))
        };
        let all = self
            .class
            .ancestors()
            .iter()
            .copied()
            .chain([self.class.id()]);
        all.filter(is_new)
            .filter_map(|id| self.class.eval().class_named(id))
    }

    /// Whether the class gives no def its meaning yet, so that nothing speaks against it.
    pub fn is_class_unused(&self) -> bool {
        self.class
            .eval()
            .derived_from(&self.class.name())
            .next()
            .is_none()
    }

    /// Whether the class can be put in: it is there wherever the def is, and it changes no meaning.
    pub fn is_usable(&self, analysis: &Analysis, sections: &Sections) -> bool {
        let Some(class) = self.class.eval().locate(self.class.signature.site) else {
            return false;
        };
        let def = self.def.code().location();
        let folder = |place: Location| analysis.db.path(place.file).parent();
        // A class of another folder that only joins parents exists for its name, which may mean something to a generator.
        let is_harmless = !self.covered.is_empty() || folder(class) == folder(def);
        is_harmless
            && self.classes_to_move(sections).is_some()
            && is_there_for(analysis, class, def)
    }

    /// The classes that must move up for the def to see this one. None if that is not safe.
    /// `sections` are those of the def's file.
    pub fn classes_to_move(&self, sections: &Sections) -> Option<Vec<&'a Unit>> {
        let code = self.def.code();
        let class = self.class.signature.site.unit;
        if code.eval.is_before(class, code.unit.id) {
            return Some(Vec::new());
        }
        let place = order::outermost_in_file(code);
        let is_movable = |unit: &&Unit| {
            matches!(unit.statement.stmt.kind, StmtKind::Class(_))
                && unit.file == place.file
                && sections.are_together(unit.offset, place.offset)
        };
        order::statements_to_move(code.eval, class, place)
            .filter(|moved| moved.iter().all(is_movable))
    }
}

#[salsa::tracked(no_eq, returns(deref))]
fn directives_in(db: &dyn td_eval::Db, file: td_eval::File) -> Vec<preprocess::Directive> {
    preprocess::directives(db.database().text(file).as_str()).collect()
}

/// The first defs of each class.
struct Users(rustc_hash::FxHashMap<ClassId, Vec<td_eval::RecordId>>);

impl td_eval::Derived for Users {
    fn derive(snapshot: &td_eval::Snapshot) -> Users {
        let mut by_class = rustc_hash::FxHashMap::<_, Vec<_>>::default();
        let mut counts = rustc_hash::FxHashMap::<usize, usize>::default();
        for record in snapshot.records() {
            // After that many of one shape, each of its classes has enough.
            let count = counts.entry(record.shape_id()).or_default();
            *count += 1;
            if *count > USERS_ASKED {
                continue;
            }
            for class in record.ancestors() {
                let users = by_class.entry(class).or_default();
                if users.len() < USERS_ASKED && users.last() != Some(&record.id) {
                    users.push(record.id);
                }
            }
        }
        Users(by_class)
    }
}

/// Whether each `#ifdef` around the class is around the def as well.
fn is_there_for(analysis: &Analysis, class: Location, def: Location) -> bool {
    let conditions = |place: Location| {
        let db = analysis.db;
        preprocess::conditions_at(
            db.text(place.file).as_str(),
            directives_in(db, place.file),
            place.range.start(),
        )
    };
    let own = conditions(class);
    own.is_empty() || (class.file == def.file && conditions(def).starts_with(&own))
}

/// The text of each argument, without the defaults at the end.
fn arguments(class: Class, fillings: &Fillings) -> Option<Vec<String>> {
    let fillings = &fillings.values;
    let is_default = |position: usize| {
        !class.signature.params[position].required
            && fillings[position].as_ref().is_none_or(|filling| {
                movable_default(class.eval(), class.signature, position)
                    .is_some_and(|default| filling.is(default.code))
            })
    };
    let count = (0..fillings.len())
        .rfind(|&position| !is_default(position))
        .map_or(0, |last| last + 1);
    let text = |position: usize| match &fillings[position] {
        Some(filling) => Some(filling.labelled_text().to_owned()),
        None => movable_default(class.eval(), class.signature, position)
            .map(|default| default.code.text().to_owned()),
    };
    (0..count).map(text).collect()
}
