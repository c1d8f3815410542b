//! The names that LLVM's generators look up themselves, and that the language sees as mere text.

use rustc_hash::FxHashMap;
use td_eval::facts::Target;
use td_eval::{Derived, Holder, Location, Name, Record, RecordId, Snapshot, Val};
use td_sema::declarations::field_target;
use td_sema::usages::{Affixes, CppName, Generators, Lookup, Mention, statements_naming};
use td_sema::{Expression, OrderedSet, Statement};
use td_syntax::{TextRange, TextSize};

use crate::cpp;
use crate::instruction::INSTRUCTION;
use crate::registers::is_register_or_set;
use crate::tables::FILTER;

/// The set operator whose first argument is a format for the names of registers.
const SEQUENCE: &str = "sequence";
/// Where that format takes its number.
const SEQUENCE_NUMBER: &str = "%u";
/// What stands before the name of a text that one of Clang's diagnostics takes in.
const SUBSTITUTION: &str = "%sub{";
/// The classes of tables, each with its fields that name fields of the rows.
const TABLES: [(&str, &[&str]); 4] = [
    ("InstrMapping", &["RowFields", "ColFields"]),
    (
        "GenericTable",
        &["Fields", "PrimaryKey", "FilterClassField"],
    ),
    ("GenericEnum", &["NameField", "ValueField"]),
    ("SearchIndex", &["Key"]),
];

/// LLVM's generators, for the search for uses.
pub struct Llvm;

/// For each name that a table has in a string, the tables and their fields that have it.
struct TableStrings(FxHashMap<String, Vec<(RecordId, &'static str)>>);

impl Derived for TableStrings {
    fn derive(snapshot: &Snapshot) -> TableStrings {
        let mut strings: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut add = |table: Record, field: &'static str| {
            for text in table
                .get(field)
                .into_iter()
                .flat_map(|val| val.items().chain([val]))
                .filter_map(Val::as_str)
            {
                strings
                    .entry(text.into_owned())
                    .or_default()
                    .push((table.id, field));
            }
        };
        if let Some(filter) = snapshot.name(FILTER) {
            for table in snapshot
                .records()
                .filter(|record| record.field(filter).is_some())
            {
                add(table, FILTER);
            }
        }
        for (class, fields) in TABLES {
            for table in snapshot.derived_from(class) {
                for field in fields {
                    add(table, field);
                }
            }
        }
        TableStrings(strings)
    }
}

impl Generators for Llvm {
    fn mentions<'a>(&self, snapshot: &'a Snapshot, name: &str) -> Vec<Mention<'a>> {
        let strings = snapshot.derived::<TableStrings>();
        let mention = |&(table, field): &(RecordId, &str)| {
            let record = snapshot.by_id(table);
            let targets = if field == FILTER {
                vec![Target::Class(snapshot.class(name)?.id())]
            } else {
                let class = record
                    .get("Table")
                    .and_then(Val::as_record)
                    .unwrap_or(record)
                    .get(FILTER)?
                    .as_str()?;
                let name = snapshot.name(name)?;
                let fields = snapshot
                    .derived_from(&class)
                    .filter_map(|row| field_target(Holder::Record(row), name));
                fields.collect::<OrderedSet<_>>().into_iter().collect()
            };
            Some(Mention {
                record,
                field: snapshot.name(field)?,
                targets,
            })
        };
        strings
            .0
            .get(name)
            .into_iter()
            .flatten()
            .filter_map(mention)
            .collect()
    }

    fn lookups(&self, snapshot: &Snapshot) -> Vec<Lookup> {
        let Some(operator) = snapshot
            .record(SEQUENCE)
            .map(|def| Target::Def(def.def_id()))
        else {
            return Vec::new();
        };
        let statements = statements_naming(snapshot, operator)
            .into_iter()
            .flat_map(Statement::descendants);
        let mut lookups = Vec::new();
        for dag in statements
            .flat_map(Statement::expressions)
            .flat_map(Expression::descendants)
        {
            let mut parts = dag.dag_parts().map(|part| part.value);
            if parts
                .next()
                .is_some_and(|first| first.variable() == Some(operator))
                && let Some(format) = parts.next()
            {
                lookups.push(Lookup::by_format(
                    dag,
                    format,
                    SEQUENCE_NUMBER,
                    is_register_or_set,
                ));
            }
        }
        lookups
    }

    fn selectors(&self, snapshot: &Snapshot, is_sought: &dyn Fn(Record) -> bool) -> Vec<Location> {
        let regexes = crate::sched::regexes_matching(snapshot, |id| is_sought(snapshot.by_id(id)));
        regexes
            .into_iter()
            .filter_map(|(record, spot)| Some(spot.place(record)?.in_place))
            .collect()
    }

    fn quotations(&self, record: Record) -> Vec<Location> {
        if !record.is_a("TextSubstitution") {
            return Vec::new();
        }
        let eval = record.eval();
        let quoted = format!("{SUBSTITUTION}{}}}", record.name());
        let mut places = Vec::new();
        for code in eval.units().map(|unit| Statement::of(eval, unit).code) {
            for (start, _) in code.text().match_indices(&quoted) {
                let start =
                    code.range().start() + TextSize::new((start + SUBSTITUTION.len()) as u32);
                places.push(Location {
                    range: TextRange::at(start, TextSize::of(&*record.name())),
                    ..code.location()
                });
            }
        }
        places
    }

    fn asks_for(&self, snapshot: &Snapshot, target: Target) -> bool {
        cpp::is_asked_for(snapshot, target)
    }

    fn cpp_names(&self, record: Record) -> Vec<CppName> {
        [cpp::generated(record), cpp::expected(record)].concat()
    }

    fn cpp_names_of_operand(&self, record: Record, name: &str) -> Vec<CppName> {
        Vec::from_iter(cpp::of_operand(record, name))
    }

    fn affixes(&self) -> Vec<Affixes> {
        cpp::affixes()
    }

    fn records_with_cpp_stems<'a>(
        &self,
        snapshot: &'a Snapshot,
        stems: &[&str],
    ) -> Vec<Record<'a>> {
        cpp::records_with_stems(snapshot, stems)
    }

    fn fills_from_operand(&self, record: Record, field: Name) -> bool {
        record
            .field(field)
            .is_some_and(|(field, _)| record.eval().width_of(field.ty).is_some())
            && record.is_a(INSTRUCTION)
    }
}
