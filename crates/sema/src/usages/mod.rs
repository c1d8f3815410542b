//! The one search for the uses of a symbol, behind references, highlights, rename and "unused".
//!
//! Every root says which places must be spelled alike. The uses of a symbol are all the places that
//! are tied to its seed, in any root.

mod declared;
mod elsewhere;
mod generated;
mod generators;
mod lookup;
mod operands;
mod records;
mod symbol;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::facts::Role;
use td_eval::{Location, Root, Variant};
use td_project::CutShort;
use td_syntax::{TextRange, preprocess};

pub use declared::{is_used, statements_naming};
pub use elsewhere::spelled_elsewhere;
pub use generated::{Affixes, CppForm, CppName, CppScope};
pub use generators::{Generators, Mention};
pub use lookup::Lookup;
pub use symbol::{NoSymbol, SpelledSymbol, Symbol, SymbolKind};

use crate::{Analysis, OrderedSet, Progress, in_roots};

/// One use of a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    /// The letters of the name, or the whole `!cast` that computes it.
    pub place: Location,
    /// What it does with the symbol.
    pub role: Role,
    /// The name is not written here, so a rename has nothing to edit.
    pub is_computed: bool,
}

/// What the roots that were searched have found.
#[derive(Default)]
pub struct Usages {
    /// Places that can only change together. Each spells the name.
    groups: Vec<Vec<Location>>,
    /// The places that do more than read.
    roles: FxHashMap<Location, Role>,
    /// The look-ups that find a record of the symbol.
    lookups: Vec<Location>,
    /// A place, and a use of it that cannot be followed.
    lost: Vec<(Location, Location)>,
    /// For each token that spells one of the names, whether some root has understood it.
    understood: FxHashMap<Location, bool>,
    /// Strings that reach a look-up from afar, and so may be used for something else as well.
    pub passed: Vec<Location>,
    /// The records whose names hold the symbol, each with the part that it is.
    pub records: BTreeMap<String, TextRange>,
    /// The names that C++ has for what a place spells.
    cpp_names: Vec<(Location, CppName)>,
    /// Why some roots may not have been searched.
    pub cut_short: Option<CutShort>,
}

/// A token that may be a use, and why that cannot be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// An `#ifdef` switches it off in every root, or its statement has an error.
    NotUnderstood(Location),
    /// It is in text that only a generator reads.
    InText(Location),
}

/// A search for one symbol.
#[derive(Clone, Copy)]
pub struct Search<'s> {
    /// What is searched for.
    pub symbol: &'s Symbol,
    /// Whose uses count beside those of the language.
    pub generators: &'s [&'s dyn Generators],
    /// A cursor, if an answer is needed after every key. Then only the look-ups of its file are
    /// followed, and a `$name` only through its statement.
    pub near: Option<Location>,
}

impl Search<'_> {
    /// The uses in one root.
    pub fn in_root(self, analysis: &mut Analysis) -> Usages {
        self.survey(analysis, &[self.symbol.seed])
    }

    /// The uses in every root. Each file that has one may bring in more roots, and those more files.
    pub fn everywhere(self, analysis: &mut Analysis, progress: Progress) -> Usages {
        let Analysis { db, project, .. } = *analysis;
        let mut all = self.in_root(analysis);
        if self.symbol.kind == SymbolKind::Macro {
            return all;
        }
        elsewhere::note_tokens(analysis, self.symbol, &mut all);
        let mut searched_roots = FxHashSet::from_iter([analysis.snapshot.root().clone()]);
        let mut read: FxHashSet<_> = analysis
            .snapshot
            .walk()
            .inclusions
            .iter()
            .map(|read| read.variant.clone())
            .collect();
        let mut files_with_uses = FxHashSet::default();
        loop {
            let places = all.places(self.symbol);
            let new_files: Vec<_> = places
                .iter()
                .map(|place| place.file)
                .filter(|&file| files_with_uses.insert(file))
                .collect();
            let mut including = project.roots_of(db, &new_files);
            including
                .roots
                .retain(|choice| self.adds_a_use(analysis, &choice.root, &mut read));
            // Another root may switch on what these switch off.
            let unexplained: OrderedSet<_> = all
                .not_understood(self.symbol, &places)
                .map(|place| place.file)
                .collect();
            let others = project.roots_of(db, &Vec::from_iter(unexplained));
            all.cut_short = all.cut_short.or(including.cut_short).or(others.cut_short);
            let choices = including.roots.into_iter().chain(others.roots);
            let roots: Vec<_> = choices
                .map(|choice| choice.root)
                .filter(|root| searched_roots.insert(root.clone()))
                .collect();
            if roots.is_empty() {
                return all;
            }
            let search_root = |db: &td_eval::Database, root: &Root| {
                let mut analysis = Analysis::of(db, project, root);
                let mut found = self.survey(&mut analysis, &places);
                elsewhere::note_tokens(&analysis, self.symbol, &mut found);
                found
            };
            for found in in_roots(db, &roots, progress, search_root) {
                all.add(found);
            }
        }
    }

    /// Whether a root reads text that may hold a use, and that is not among what has been `read`. If so, it is from now on.
    fn adds_a_use(self, analysis: &Analysis, root: &Root, read: &mut FxHashSet<Variant>) -> bool {
        let name = self.symbol.name.as_str();
        let may_be_computed =
            matches!(self.symbol.kind, SymbolKind::Record | SymbolKind::Statement);
        let walk = analysis.db.walk(root);
        let adds_a_use = walk
            .inclusions
            .iter()
            .filter(|inclusion| !read.contains(&inclusion.variant))
            .any(|inclusion| {
                let text = inclusion.text.as_str();
                may_be_computed
                    || (text.contains(name)
                        && analysis
                            .db
                            .regions(&inclusion.variant)
                            .active_parts(text)
                            .any(|part| part.contains(name)))
            });
        if adds_a_use {
            read.extend(
                walk.inclusions
                    .iter()
                    .map(|inclusion| inclusion.variant.clone()),
            );
        }
        adds_a_use
    }

    /// What one root says, given the places that are known to be uses.
    fn survey(self, analysis: &mut Analysis, known: &[Location]) -> Usages {
        let mut found = Usages::default();
        match self.symbol.kind {
            SymbolKind::Piece | SymbolKind::Record | SymbolKind::Statement => {
                records::survey(self, &mut analysis.snapshot, known, &mut found)
            }
            SymbolKind::Macro => self.survey_macro(analysis, &mut found),
            SymbolKind::Member => {
                declared::survey(self, &analysis.snapshot, &mut found);
                operands::survey(self, &analysis.snapshot, &mut found);
            }
            _ => declared::survey(self, &analysis.snapshot, &mut found),
        }
        found
    }

    fn survey_macro(self, analysis: &Analysis, found: &mut Usages) {
        let mut group = vec![self.symbol.seed];
        for inclusion in &analysis.snapshot.walk().inclusions {
            let text = inclusion.text.as_str();
            for directive in preprocess::directives(text)
                .filter(|directive| text[directive.operand] == self.symbol.name)
            {
                let place = Location {
                    file: inclusion.variant.file,
                    range: directive.operand,
                };
                if directive.kind == preprocess::DirectiveKind::Define {
                    found.roles.insert(place, Role::Declares);
                }
                group.push(place);
            }
        }
        found.groups.push(group);
    }
}

impl Usages {
    /// Every place that spells the symbol: what a rename edits.
    pub fn places(&self, symbol: &Symbol) -> Vec<Location> {
        let mut groups_of: FxHashMap<Location, Vec<usize>> = FxHashMap::default();
        for (index, group) in self.groups.iter().enumerate() {
            for &place in group {
                groups_of.entry(place).or_default().push(index);
            }
        }
        let mut places = OrderedSet::from_iter([symbol.seed]);
        let mut taken = FxHashSet::default();
        let mut next = 0;
        while let Some(place) = places.get_index(next) {
            for group in groups_of.remove(place).unwrap_or_default() {
                if taken.insert(group) {
                    places.extend(&self.groups[group]);
                }
            }
            next += 1;
        }
        places.into_iter().collect()
    }

    /// Those places, and the look-ups that find the symbol without spelling it. They are in no order.
    pub fn all(&self, symbol: &Symbol) -> Vec<Usage> {
        let role = |place| self.roles.get(&place).copied().unwrap_or(Role::Reads);
        let places = self.places(symbol);
        let spells = |lookup: &Location| {
            places
                .iter()
                .any(|place| place.file == lookup.file && lookup.range.contains_range(place.range))
        };
        let computed: OrderedSet<_> = self
            .lookups
            .iter()
            .filter(|lookup| !spells(lookup))
            .collect();
        let written = places.iter().map(|&place| Usage {
            place,
            role: role(place),
            is_computed: false,
        });
        written
            .chain(computed.into_iter().map(|&place| Usage {
                place,
                role: Role::Reads,
                is_computed: true,
            }))
            .collect()
    }

    /// The names that C++ has for the symbol, each once. Only a search that is not near a cursor tells.
    pub fn cpp_names(&self, symbol: &Symbol) -> Vec<CppName> {
        let places: FxHashSet<_> = self.places(symbol).into_iter().collect();
        let mut seen = FxHashSet::default();
        let tied = self
            .cpp_names
            .iter()
            .filter(|(place, name)| places.contains(place) && seen.insert(name.key()));
        tied.map(|(_, name)| name.clone()).collect()
    }

    /// The tokens that may be uses too. Only a search of every root tells.
    pub fn doubts(&self, symbol: &Symbol) -> Vec<Doubt> {
        let places = self.places(symbol);
        let tied: FxHashSet<_> = places.iter().collect();
        let in_text = self
            .lost
            .iter()
            .filter(|(place, _)| tied.contains(place))
            .map(|&(_, lost)| Doubt::InText(lost));
        self.not_understood(symbol, &places)
            .map(Doubt::NotUnderstood)
            .chain(in_text)
            .collect()
    }

    fn not_understood<'u>(
        &'u self,
        symbol: &Symbol,
        places: &[Location],
    ) -> impl Iterator<Item = Location> + use<'u> {
        let known: FxHashSet<_> = self.groups.iter().flatten().copied().collect();
        // The tokens are plain words, and an operand that is no field is never spelled as one.
        let is_operand = symbol.kind == SymbolKind::Member
            && places
                .iter()
                .all(|place| !self.understood.contains_key(place));
        let unknown = self
            .understood
            .iter()
            .filter(move |&(place, &is_understood)| {
                !is_understood && !is_operand && !known.contains(place)
            });
        unknown.map(|(&place, _)| place)
    }

    fn add(&mut self, other: Usages) {
        self.groups.extend(other.groups);
        self.roles.extend(other.roles);
        self.lookups.extend(other.lookups);
        self.lost.extend(other.lost);
        self.passed.extend(other.passed);
        self.cpp_names.extend(other.cpp_names);
        self.records.extend(other.records);
        for (place, is_understood) in other.understood {
            *self.understood.entry(place).or_default() |= is_understood;
        }
    }
}
