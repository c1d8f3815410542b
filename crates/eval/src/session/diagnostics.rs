//! From the problems that statements found to what the user is told: each mistake once, where it
//! can be mended.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Session;
use super::history::Assigned;
use super::scratch::syntax_diagnostic;
use crate::machine::problem::{About, Frame, Misfit, Problem, Problems};
use crate::machine::symbols::{Declared, Table};
use crate::{Diagnostic, File, Link, Location, Origin, Severity, Site, Value, spelling};

/// Up to this many places with one cause are each told. More, and the cause is at fault.
const SEPARATE: usize = 5;
/// How many unknown names get a search for a similar one.
const SUGGESTIONS: usize = 30;
/// How many lost names can excuse an unknown one.
const MOST_GAPS: usize = 2000;

/// What several problems can have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cause {
    /// Something in a class or multiclass, which fails for each of them.
    Site(Site),
    /// One unknown name, in one file.
    Name(Value, File),
}

struct Placed<'a> {
    problem: &'a Problem,
    site: Site,
    cause: Cause,
    misfit: Option<Misfit>,
}

impl Session {
    /// Everything to report for the statements taken so far: by file for syntax, then in order.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut all: Vec<Diagnostic> = self.walk.diagnostics.clone();
        for (inclusion, lowered) in &self.pass.lowered {
            all.extend(
                lowered
                    .errors
                    .iter()
                    .map(|error| syntax_diagnostic(self.walk.inclusions[*inclusion].variant.file, error)),
            );
        }
        all.extend(self.describe(&self.all_problems().collect::<Vec<&Problems>>()));
        let mut seen: FxHashSet<(Location, String)> = FxHashSet::default();
        all.retain(|diagnostic| {
            diagnostic.severity == Severity::Note || seen.insert((diagnostic.location, diagnostic.message.clone()))
        });
        all
    }

    fn all_problems(&self) -> impl Iterator<Item = &Problems> {
        self.units.order.iter().filter_map(|id| self.units.slots[id.index()].memo.as_ref()?.problems.as_deref())
    }

    /// Whether a name is used and not defined, be it written or computed.
    pub fn lacks_names(&self) -> bool {
        self.all_problems()
            .flat_map(|problems| &problems.list)
            .any(|problem| matches!(problem.about, About::Unknown(..)))
    }

    /// How many different names are written and not defined. Many suggest a part of some other root.
    pub fn unknown_names(&self) -> usize {
        let written = |problem: &Problem| -> Option<Value> {
            let About::Unknown(_, name) = problem.about else { return None };
            (self.source(problem.site) == self.text(name)).then_some(name)
        };
        self.all_problems().flat_map(|problems| &problems.list).filter_map(written).collect::<FxHashSet<Value>>().len()
    }

    /// The numbers that were written where they do not fit, whether or not that led to an error.
    pub fn misfits(&self) -> impl Iterator<Item = &Misfit> {
        self.all_problems().flat_map(|problems| &problems.misfits)
    }

    pub(super) fn describe(&self, problems: &[&Problems]) -> Vec<Diagnostic> {
        let misfits: Vec<&Misfit> = self.misfits().collect();
        let placed: Vec<Placed> = self
            .without_echoes(problems)
            .into_iter()
            .filter_map(|problem| self.place_problem(problem, &misfits))
            .collect();

        let mut groups: FxHashMap<(Cause, &str), Vec<Site>> = FxHashMap::default();
        let mut sites: FxHashSet<(Cause, &str, Site)> = FxHashSet::default();
        let mut is_first =
            |placed: &Placed<'_>, code: &'static str| -> bool { sites.insert((placed.cause, code, placed.site)) };
        let placed: Vec<Placed> = placed
            .into_iter()
            .filter(|placed| placed.problem.severity == Severity::Note || is_first(placed, placed.problem.code))
            .collect();
        for placed in placed.iter().filter(|placed| placed.problem.severity != Severity::Note) {
            groups.entry((placed.cause, placed.problem.code)).or_default().push(placed.site);
        }
        let mut hints: FxHashMap<(Value, u32), Option<Value>> = FxHashMap::default();
        let describe = |placed: &Placed| -> Option<Diagnostic> {
            let group: &[Site] = groups.get(&(placed.cause, placed.problem.code)).map_or(&[], Vec::as_slice);
            let crowd: Option<&[Site]> = Some(group).filter(|group| group.len() > SEPARATE);
            crowd.is_none_or(|crowd| crowd[0] == placed.site).then(|| self.diagnostic(placed, crowd, &mut hints))?
        };
        placed.iter().filter_map(describe).collect()
    }

    /// Leaves out the unknown names that an earlier error may have kept from being defined.
    fn without_echoes<'a>(&self, statements: &[&'a Problems]) -> Vec<&'a Problem> {
        let mut includes = self.walk.inclusions.iter().flat_map(|inclusion| &inclusion.includes);
        let lacks_a_file: bool = includes.any(|include| include.inclusion.is_none());
        let mut gaps: FxHashSet<&[Value]> = FxHashSet::default();
        let mut kept: Vec<&Problem> = Vec::new();
        for statement in statements {
            let echoes = |problem: &Problem| -> bool {
                let About::Unknown(_, name) = problem.about else { return false };
                lacks_a_file || gaps.iter().any(|pieces| self.holds_pieces(name, pieces))
            };
            kept.extend(statement.list.iter().filter(|problem| !echoes(problem)));
            gaps.extend(statement.gaps.iter().map(Vec::as_slice).take(MOST_GAPS.saturating_sub(gaps.len())));
        }
        kept
    }

    fn holds_pieces(&self, name: Value, pieces: &[Value]) -> bool {
        let after = |rest: &'_ [u8], piece: Value| -> Option<usize> {
            Some(memchr::memmem::find(rest, self.m.store.bytes(piece))? + self.m.store.bytes(piece).len())
        };
        pieces.iter().try_fold(self.m.store.bytes(name), |rest, &piece| Some(&rest[after(rest, piece)?..])).is_some()
    }

    fn place_problem<'a>(&self, problem: &'a Problem, misfits: &[&Misfit]) -> Option<Placed<'a>> {
        let origin: Option<&Origin> = problem
            .trail
            .iter()
            .rev()
            .find_map(|frame| if let Frame::Record(origin) = frame { Some(&**origin) } else { None });
        let mut placed: Placed = Placed { problem, site: problem.site, cause: Cause::Site(problem.site), misfit: None };
        let cause: Option<Site> = match problem.about {
            About::Check(site) => Some(site),
            _ => self.failing_assignment(&problem.trail),
        };
        if let About::Stuck(stuck) = problem.about
            && let Some(misfit) = self.misfit_for(stuck, origin, cause, misfits)
        {
            return Some(Placed { site: misfit.site, cause: Cause::Site(misfit.site), misfit: Some(misfit), ..placed });
        }
        match (cause, problem.about) {
            // What fails in a def's own body is shown there, not at the def's name.
            (Some(cause), _) if problem.severity == Severity::Note || self.is_direct(cause, problem, origin) => {
                (placed.site, placed.cause) = (cause, Cause::Site(cause))
            }
            (Some(cause), _) => placed.cause = Cause::Site(cause),
            (None, About::Unknown(_, name)) => placed.cause = Cause::Name(name, self.unit(problem.site.unit)?.file),
            (None, About::Def(_)) => placed.cause = Cause::Site(origin.map_or(problem.site, Origin::def_site)),
            (None, _) => {}
        }
        Some(placed)
    }

    fn is_direct(&self, cause: Site, problem: &Problem, origin: Option<&Origin>) -> bool {
        let through_a_template = |frame: &Frame| -> bool { matches!(frame, Frame::Class(_) | Frame::Instance(..)) };
        cause.unit == problem.site.unit
            && origin.is_none_or(|origin| origin.link == Link::Def)
            && !problem.trail.iter().any(through_a_template)
    }

    /// The value that was last given to the field that failed.
    fn failing_assignment(&self, trail: &[Frame]) -> Option<Site> {
        let [Frame::Field(field), holder, ..] = trail else { return None };
        let history: Vec<Assigned> = match holder {
            Frame::Class(class) | Frame::Instance(class, _) => self.class_history(*class, *field),
            Frame::Record(origin) => self.origin_history(origin, *field, None),
            Frame::Field(_) => return None,
        };
        let whole = history.iter().rev().filter(|assigned| assigned.wins).filter_map(|assigned| assigned.value);
        whole.min_by_key(|&value| {
            value.span.end - value.span.start == 1 && !td_syntax::is_identifier(self.source(value))
        })
    }

    /// The place where the number in a stuck `!cast` was written; the nearest, if there are several.
    fn misfit_for(
        &self,
        stuck: Value,
        origin: Option<&Origin>,
        cause: Option<Site>,
        misfits: &[&Misfit],
    ) -> Option<Misfit> {
        let number: i64 = self.m.misfit_in(stuck)?;
        let same = misfits.iter().filter(|misfit| misfit.number == number && misfit.ty == self.m.store.type_of(stuck));
        let in_origin = |misfit: &Misfit| -> bool {
            origin.into_iter().flat_map(Origin::links).any(|link| {
                let innermost =
                    self.unit(link.site.unit).and_then(|unit| unit.statement.stmt.around(link.site.span).last());
                link.site.unit == misfit.site.unit && innermost.is_some_and(|stmt| stmt.span.contains(misfit.site.span))
            })
        };
        let in_a_class = |misfit: &Misfit| -> bool {
            self.template_of(misfit.site.unit).is_some_and(|template| !template.is_multiclass)
        };
        let ranked = same.take(1000).filter_map(|misfit| {
            Some((
                [Some(misfit.site) == cause, in_origin(misfit), in_a_class(misfit)].iter().position(|&holds| holds)?,
                **misfit,
            ))
        });
        ranked.min_by_key(|&(rank, _)| rank).map(|(_, misfit)| misfit)
    }

    fn diagnostic(
        &self,
        placed: &Placed,
        crowd: Option<&[Site]>,
        hints: &mut FxHashMap<(Value, u32), Option<Value>>,
    ) -> Option<Diagnostic> {
        let Placed { problem, mut site, cause, misfit } = *placed;
        let mut message: String = match misfit {
            Some(misfit) => {
                let name: String = misfit
                    .name
                    .some()
                    .map_or("an element in braces".to_owned(), |name| format!("`{}`", self.text(name)));
                self.m.misfit_message(misfit.number, &name, misfit.ty)
            }
            None => problem.message.clone(),
        };
        let mut related: Vec<(Site, String)> = Vec::new();
        self.explain(problem.about, &mut message, &mut related, hints);
        match (cause, crowd) {
            (Cause::Site(cause), Some(crowd)) => {
                site = cause;
                message += &format!(" (for {} uses)", crowd.len());
                related.extend(crowd.iter().take(SEPARATE).map(|&used| (used, "used here".to_owned())));
            }
            (Cause::Name(..), Some(crowd)) => {
                message += &format!(" (used {} times in this file)", crowd.len());
                related.extend(crowd[1..].iter().take(SEPARATE).map(|&used| (used, "also used here".to_owned())));
            }
            (Cause::Site(cause), None) => related.push((cause, "this is what fails".to_owned())),
            (Cause::Name(..), None) => {}
        }
        problem.trail.iter().for_each(|frame| self.trace(frame, &mut related));
        let mut seen: FxHashSet<Site> = FxHashSet::from_iter([site]);
        let related = related
            .into_iter()
            .filter(|(site, _)| seen.insert(*site))
            .filter_map(|(site, label)| Some((self.locate(site)?, label)));
        let code: &str = if misfit.is_some() { "does-not-fit" } else { problem.code };
        Some(Diagnostic {
            severity: problem.severity,
            code,
            message,
            location: self.locate(site)?,
            related: related.take(16).collect(),
        })
    }

    fn trace(&self, frame: &Frame, related: &mut Vec<(Site, String)>) {
        match frame {
            Frame::Instance(class, site) => {
                related.push((*site, format!("in this instance of `{}`", self.text(*class))))
            }
            Frame::Record(origin) => {
                let label = |link: &Origin| -> String {
                    if link.link == Link::Def {
                        "in this def".to_owned()
                    } else {
                        format!("through this use of `{}`", self.source(link.site))
                    }
                };
                let links: Vec<&Origin> = origin.links().collect();
                related.extend(links.into_iter().rev().take(16).map(|link| (link.site, label(link))));
            }
            Frame::Field(_) | Frame::Class(_) => {}
        }
    }

    /// Adds what can only be known once the pass has gone further: the other party, or a similar name.
    fn explain(
        &self,
        about: About,
        message: &mut String,
        related: &mut Vec<(Site, String)>,
        hints: &mut FxHashMap<(Value, u32), Option<Value>>,
    ) {
        let room: bool = hints.len() < SUGGESTIONS;
        let mut hint = |name: Value, key: u32, search: &dyn Fn() -> Option<Value>| {
            let close: Option<Value> = if room {
                *hints.entry((name, key)).or_insert_with(search)
            } else {
                hints.get(&(name, key)).copied().flatten()
            };
            message.extend(close.map(|close| format!("; did you mean `{}`?", self.text(close))));
        };
        let closest = |name: Value, candidates: &mut dyn Iterator<Item = Value>| -> Option<Value> {
            spelling::closest(&self.text(name), candidates.map(|candidate| (self.m.store.bytes(candidate), candidate)))
        };
        match about {
            About::Unknown(table, name) => match self.declaration(table, name) {
                Some(later) => {
                    message.push_str("; its definition comes later, and must come before its first use");
                    related.push((later, "defined here".to_owned()));
                }
                None => hint(name, u32::MAX - table as u32, &|| closest(name, &mut self.names_in(table))),
            },
            About::Field(shape, name) => hint(name, shape.0, &|| {
                closest(name, &mut self.m.shapes[shape].layout.fields.iter().map(|field| field.name))
            }),
            About::Def(def) => related
                .extend(self.val(def).as_record().map(|record| (record.origin().site, "defined here".to_owned()))),
            About::Declared(table, name) => {
                related.extend(self.declaration(table, name).map(|site| (site, "declared here".to_owned())))
            }
            _ => {}
        }
    }

    fn declaration(&self, table: Table, name: Value) -> Option<Site> {
        let def = || -> Option<Site> {
            self.record(&self.text(name)).filter(|_| table == Table::Global).map(|record| record.origin().site)
        };
        self.m.peek(table, name).map(Declared::site).or_else(def)
    }

    fn names_in(&self, table: Table) -> impl Iterator<Item = Value> {
        let declared = self.m.declared.iter().map(Declared::key).filter(move |key| key.0 == table).map(|key| key.1);
        let defs =
            self.m.records.order.iter().take_while(move |_| table == Table::Global).map(|&id| self.m.records[id].name);
        declared.chain(defs.filter(|name| name.is_string()))
    }
}
