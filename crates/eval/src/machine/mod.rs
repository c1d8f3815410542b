//! Substitution and the tables that it reads: everything that happens after the source is read.
//!
//! As in llvm-tblgen, a class holds partly evaluated values, inheriting puts arguments into them,
//! and finishing a def puts its fields into each other. Anonymous records are numbered in the
//! order in which that happens, so the order is part of the result.

pub(crate) mod cells;
pub(crate) mod convert;
pub(crate) mod defs_by_class;
pub(crate) mod expand;
mod finish;
mod inherit;
mod instances;
pub(crate) mod numbering;
pub(crate) mod print;
pub(crate) mod problem;
pub(crate) mod records;
pub(crate) mod resolve;
pub(crate) mod shapes;
mod subtyping;
pub(crate) mod symbols;

use rustc_hash::FxHashMap;

use crate::Site;
use crate::language::LanguageVersion;
use crate::value::{Store, Type, Value};
pub(crate) use convert::fits;
pub(crate) use inherit::Let;

#[derive(Clone)]
pub(crate) struct Machine {
    pub store: Store,
    pub cells: cells::Cells,
    pub shapes: shapes::Shapes,
    pub records: records::Records,
    pub numbering: numbering::Numbering,
    /// The classes, multiclasses, globals and type aliases of this pass, in order.
    pub declared: Vec<symbols::Declared>,
    symbol_cells: FxHashMap<Value, u32>,
    lineages: subtyping::Lineages,
    /// The element type of each open defset, and where its site and first record are.
    pub defsets: Vec<(Type, Site, usize)>,
    pub problems: problem::EvalProblems,
    /// The piece of source that is being evaluated.
    pub place: Site,
    /// The parent of whatever lost part of its definition to an error. It excuses every use.
    pub broken: Value,
    /// The name `NAME`.
    pub own_name: Value,
    pub patterns: crate::operators::Patterns,
    pub instances: defs_by_class::DefsByClass,
    last_stamp: u32,
    /// Counts the folds whose result may differ for the next record under the same arguments.
    pub unsettled: u32,
    recursion: u32,
    /// The call at which the limit of recursion was last met.
    pub(crate) endless_call: Option<crate::Site>,
    nesting: u32,
}

/// How far the tables had been filled between two statements.
#[derive(Clone)]
pub(crate) struct MachineMark {
    writes: usize,
    records: usize,
    declared: usize,
    numbering: numbering::NumberingMark,
    defsets: Vec<(Type, Site, usize)>,
}

impl Machine {
    pub(crate) fn new(tracking: bool, language: LanguageVersion, source_bytes: usize) -> Machine {
        let mut store = Store::new(source_bytes);
        store.language = language;
        Machine {
            broken: store.name("<error>"),
            own_name: store.name("NAME"),
            store,
            cells: cells::Cells::new(tracking, source_bytes / 4),
            shapes: shapes::Shapes::new(),
            records: records::Records::with_capacity(source_bytes / 16),
            numbering: numbering::Numbering::default(),
            declared: Vec::new(),
            symbol_cells: FxHashMap::default(),
            lineages: subtyping::Lineages::default(),
            defsets: Vec::new(),
            problems: problem::EvalProblems::default(),
            place: Site::default(),
            patterns: crate::operators::Patterns::default(),
            instances: defs_by_class::DefsByClass::default(),
            last_stamp: 0,
            unsettled: 0,
            recursion: 0,
            endless_call: None,
            nesting: 0,
        }
    }

    pub(crate) fn mark(&self) -> MachineMark {
        MachineMark {
            writes: self.cells.writes(),
            records: self.records.order.len(),
            declared: self.declared.len(),
            numbering: self.numbering.mark(),
            defsets: self.defsets.clone(),
        }
    }

    /// Takes back all that this pass has done since a mark.
    pub(crate) fn rewind(&mut self, mark: &MachineMark) {
        self.cells.rewind(mark.writes);
        self.records.order.truncate(mark.records);
        self.declared.truncate(mark.declared);
        self.numbering.rewind(mark.numbering);
        self.defsets.clone_from(&mark.defsets);
        self.instances.truncate(mark.records);
        self.forget_lineages();
    }

    /// Empties the tables for a new pass. Values, shapes and cells keep their ids.
    pub(crate) fn restart(&mut self) {
        self.cells.clear();
        self.records.order.clear();
        self.numbering.restart();
        self.declared.clear();
        self.defsets.clear();
        self.instances.truncate(0);
        self.forget_lineages();
    }
}
