//! From the problems that statements found to what the user is told: each mistake once, where it
//! can be mended.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Evaluation;
use super::scratch::syntax_diagnostic;
use crate::machine::problem::{ErrorDetail, ErrorFrame, EvalProblem, EvalProblems, Misfit};
use crate::machine::symbols::{Declared, NameTable};
use crate::{
    ClassId, Diagnostic, DiagnosticKind, File, Link, Name, Origin, Severity, Site, Unknown, Value,
    spelling,
};

/// Up to this many places with one cause are each told. More, and the cause is at fault.
const SEPARATE: usize = 5;
/// How many unknown names get a search for a similar one.
const SUGGESTIONS: usize = 30;
/// How many lost names can excuse an unknown one.
const MOST_GAPS: usize = 2000;
/// How many related places a diagnostic lists.
const MOST_RELATED: usize = 16;
/// How many places with the same number are weighed as the cause of one that does not fit.
const MOST_MISFITS: usize = 1000;

/// What several problems can have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SharedCause {
    /// Something in a class or multiclass, which fails for each of them.
    Site(Site),
    /// One unknown name, in one file.
    Name(Value, File),
}

struct PlacedProblem<'a> {
    problem: &'a EvalProblem,
    site: Site,
    cause: SharedCause,
    misfit: Option<Misfit>,
}

/// How much a pass had taken in at some time.
#[derive(Clone, Copy, Default)]
pub(super) struct PassExtent {
    walk_diagnostics: usize,
    files: usize,
    units: usize,
}

/// The search for a similar name that has been made for each unknown one, by the name and where it was looked for.
type Suggestions = FxHashMap<(Value, u32), Option<Value>>;

impl Evaluation {
    pub(super) fn extent(&self) -> PassExtent {
        PassExtent {
            walk_diagnostics: self.walk.diagnostics.len(),
            files: self.pass.lowered.len(),
            units: self.units.order.len(),
        }
    }

    pub(super) fn all_diagnostics(&self) -> Vec<Diagnostic> {
        self.diagnostics_after(PassExtent::default())
    }

    /// Everything to report for what was taken in after `before`: by file for syntax, then in order.
    pub(super) fn diagnostics_after(&self, before: PassExtent) -> Vec<Diagnostic> {
        let mut all = self.walk.diagnostics[before.walk_diagnostics..].to_vec();
        for (inclusion, lowered) in &self.pass.lowered[before.files..] {
            let file = self.walk.inclusions[*inclusion].variant.file;
            all.extend(
                lowered
                    .errors
                    .iter()
                    .map(|error| syntax_diagnostic(file, error)),
            );
        }
        all.extend(self.describe(&self.problems_from(before.units).collect::<Vec<_>>()));
        let mut seen = FxHashSet::default();
        all.retain(|diagnostic| {
            diagnostic.severity == Severity::Note
                || seen.insert((diagnostic.location, diagnostic.message.clone()))
        });
        all
    }

    fn problems_from(&self, first_unit: usize) -> impl Iterator<Item = &EvalProblems> {
        self.units.order[first_unit..].iter().filter_map(|id| {
            self.units.slots[id.index()]
                .memo
                .as_ref()?
                .problems
                .as_deref()
        })
    }

    /// Each number that is too wide for where it is put, with a message. In a root without errors, it went into a
    /// `field`, or was not used, and the language let it pass.
    pub fn misfits(&self) -> Vec<(Site, String)> {
        let all = self.problems_from(0).flat_map(|problems| &problems.misfits);
        all.map(|&misfit| (misfit.site, self.misfit_message(misfit)))
            .collect()
    }

    /// Whether a name is used and not defined, be it written or computed.
    pub fn lacks_names(&self) -> bool {
        self.problems_from(0)
            .flat_map(|problems| &problems.list)
            .any(|problem| matches!(problem.about, ErrorDetail::Unknown(..)))
    }

    /// How many different names are written and not defined. Many suggest a part of some other root.
    pub fn unknown_names(&self) -> usize {
        let written = |problem: &EvalProblem| {
            let ErrorDetail::Unknown(_, name) = problem.about else {
                return None;
            };
            (self.source(problem.site) == self.text(Name(name))).then_some(name)
        };
        self.problems_from(0)
            .flat_map(|problems| &problems.list)
            .filter_map(written)
            .collect::<FxHashSet<Value>>()
            .len()
    }

    pub(super) fn describe(&self, problems: &[&EvalProblems]) -> Vec<Diagnostic> {
        if problems.iter().all(|problems| problems.list.is_empty()) {
            return Vec::new();
        }
        let misfits: Vec<_> = self
            .problems_from(0)
            .flat_map(|problems| &problems.misfits)
            .collect();
        let placed: Vec<_> = self
            .without_echoes(problems)
            .into_iter()
            .filter_map(|problem| self.place_problem(problem, &misfits))
            .collect();

        let mut groups: FxHashMap<(SharedCause, &str), Vec<Site>> = FxHashMap::default();
        let mut sites = FxHashSet::default();
        let mut is_first = |placed: &PlacedProblem<'_>, code: &'static str| {
            sites.insert((placed.cause, code, placed.site))
        };
        let placed: Vec<_> = placed
            .into_iter()
            .filter(|placed| {
                placed.problem.severity == Severity::Note || is_first(placed, placed.problem.code)
            })
            .collect();
        for placed in placed
            .iter()
            .filter(|placed| placed.problem.severity != Severity::Note)
        {
            groups
                .entry((placed.cause, placed.problem.code))
                .or_default()
                .push(placed.site);
        }
        let mut suggestions = Suggestions::default();
        let describe = |placed: &PlacedProblem| {
            let group = groups
                .get(&(placed.cause, placed.problem.code))
                .map_or(&[][..], Vec::as_slice);
            let uses = Some(group).filter(|group| group.len() > SEPARATE);
            uses.is_none_or(|uses| uses[0] == placed.site)
                .then(|| self.diagnostic(placed, uses, &mut suggestions))?
        };
        placed.iter().filter_map(describe).collect()
    }

    /// Leaves out the unknown names that an earlier error may have kept from being defined.
    fn without_echoes<'a>(&self, statements: &[&'a EvalProblems]) -> Vec<&'a EvalProblem> {
        let mut includes = self
            .walk
            .inclusions
            .iter()
            .flat_map(|inclusion| &inclusion.includes);
        let lacks_a_file = includes.any(|include| include.inclusion.is_none());
        let mut gaps: FxHashSet<&[Value]> = FxHashSet::default();
        let mut kept = Vec::new();
        for statement in statements {
            let echoes = |problem: &EvalProblem| {
                let ErrorDetail::Unknown(_, name) = problem.about else {
                    return false;
                };
                lacks_a_file || gaps.iter().any(|pieces| self.holds_pieces(name, pieces))
            };
            kept.extend(statement.list.iter().filter(|problem| !echoes(problem)));
            gaps.extend(
                statement
                    .gaps
                    .iter()
                    .map(Vec::as_slice)
                    .take(MOST_GAPS.saturating_sub(gaps.len())),
            );
        }
        kept
    }

    fn holds_pieces(&self, name: Value, pieces: &[Value]) -> bool {
        let after = |rest: &'_ [u8], piece: Value| {
            Some(
                memchr::memmem::find(rest, self.m.store.bytes(piece))?
                    + self.m.store.bytes(piece).len(),
            )
        };
        pieces
            .iter()
            .try_fold(self.m.store.bytes(name), |rest, &piece| {
                Some(&rest[after(rest, piece)?..])
            })
            .is_some()
    }

    fn place_problem<'a>(
        &self,
        problem: &'a EvalProblem,
        misfits: &[&Misfit],
    ) -> Option<PlacedProblem<'a>> {
        let origin = problem.trail.iter().rev().find_map(|frame| {
            if let ErrorFrame::Record(origin) = frame {
                Some(&**origin)
            } else {
                None
            }
        });
        let mut placed = PlacedProblem {
            problem,
            site: problem.site,
            cause: SharedCause::Site(problem.site),
            misfit: None,
        };
        let cause = match problem.about {
            ErrorDetail::Check(site) => Some(site),
            _ => self.failing_assignment(&problem.trail),
        };
        if let ErrorDetail::Stuck(stuck) = problem.about
            && let Some(misfit) = self.misfit_for(stuck, origin, cause, misfits)
        {
            return Some(PlacedProblem {
                site: misfit.site,
                cause: SharedCause::Site(misfit.site),
                misfit: Some(misfit),
                ..placed
            });
        }
        match (cause, problem.about) {
            // What fails in a def's own body is shown there, not at the def's name.
            (Some(cause), _)
                if problem.severity == Severity::Note || self.is_direct(cause, problem, origin) =>
            {
                placed.site = cause;
                placed.cause = SharedCause::Site(cause);
            }
            (Some(cause), _) => placed.cause = SharedCause::Site(cause),
            (None, ErrorDetail::Unknown(_, name)) => {
                placed.cause = SharedCause::Name(name, self.unit(problem.site.unit)?.file)
            }
            (None, ErrorDetail::Def(_)) => {
                placed.cause = SharedCause::Site(origin.map_or(problem.site, Origin::def_site))
            }
            (None, _) => {}
        }
        Some(placed)
    }

    fn is_direct(&self, cause: Site, problem: &EvalProblem, origin: Option<&Origin>) -> bool {
        let through_a_template =
            |frame: &ErrorFrame| matches!(frame, ErrorFrame::Class(_) | ErrorFrame::Instance(..));
        cause.unit == problem.site.unit
            && origin.is_none_or(|origin| origin.link == Link::Def)
            && !problem.trail.iter().any(through_a_template)
    }

    /// The value that was last given to the field that failed.
    fn failing_assignment(&self, trail: &[ErrorFrame]) -> Option<Site> {
        let [ErrorFrame::Field(field), holder, ..] = trail else {
            return None;
        };
        let history = match holder {
            ErrorFrame::Class(class) | ErrorFrame::Instance(class, _) => {
                self.class_history(ClassId(*class), Name(*field))
            }
            ErrorFrame::Record(origin) => self.origin_history(origin, Name(*field), None),
            ErrorFrame::Field(_) => return None,
        };
        let whole = history
            .iter()
            .rev()
            .filter(|assigned| assigned.wins)
            .filter_map(|assigned| assigned.value);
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
        let number = self.m.misfit_in(stuck)?;
        let same = misfits
            .iter()
            .filter(|misfit| misfit.number == number && misfit.ty == self.m.store.type_of(stuck));
        let in_origin = |misfit: &Misfit| {
            origin.into_iter().flat_map(Origin::links).any(|link| {
                let innermost = self
                    .unit(link.site.unit)
                    .and_then(|unit| unit.statement.stmt.around(link.site.span).last());
                link.site.unit == misfit.site.unit
                    && innermost.is_some_and(|stmt| stmt.span.contains(misfit.site.span))
            })
        };
        let in_a_class = |misfit: &Misfit| {
            self.template_of(misfit.site.unit)
                .is_some_and(|template| !template.is_multiclass)
        };
        let ranked = same.take(MOST_MISFITS).filter_map(|misfit| {
            Some((
                [
                    Some(misfit.site) == cause,
                    in_origin(misfit),
                    in_a_class(misfit),
                ]
                .iter()
                .position(|&holds| holds)?,
                **misfit,
            ))
        });
        ranked
            .min_by_key(|&(rank, _)| rank)
            .map(|(_, misfit)| misfit)
    }

    /// The diagnostic for one problem, or for all `uses` that have its cause.
    fn diagnostic(
        &self,
        placed: &PlacedProblem,
        uses: Option<&[Site]>,
        suggestions: &mut Suggestions,
    ) -> Option<Diagnostic> {
        let problem = placed.problem;
        let site = match placed.cause {
            SharedCause::Site(cause) if uses.is_some() => cause,
            _ => placed.site,
        };
        let mut diagnostic = Diagnostic::new(
            problem.severity,
            problem.code,
            self.locate(site)?,
            &problem.message,
        );
        let mut related = Vec::new();
        match placed.misfit {
            Some(misfit) => self.explain_misfit(misfit, &mut diagnostic),
            None => self.explain(problem, &mut diagnostic, &mut related, suggestions),
        }
        match (placed.cause, uses) {
            (SharedCause::Site(_), Some(uses)) => {
                diagnostic.message += &format!(" (for {} uses)", uses.len());
                related.extend(
                    uses.iter()
                        .take(SEPARATE)
                        .map(|&used| (used, "used here".to_owned())),
                );
            }
            (SharedCause::Name(..), Some(uses)) => {
                diagnostic.message += &format!(" (used {} times in this file)", uses.len());
                related.extend(
                    uses[1..]
                        .iter()
                        .take(SEPARATE)
                        .map(|&used| (used, "also used here".to_owned())),
                );
                if let DiagnosticKind::Unknown(unknown) = &mut diagnostic.kind {
                    unknown.is_repeated = true;
                }
            }
            (SharedCause::Site(cause), None) => {
                related.push((cause, "this is what fails".to_owned()))
            }
            (SharedCause::Name(..), None) => {}
        }
        for frame in &problem.trail {
            self.trace(frame, &mut related);
        }
        let mut seen = FxHashSet::from_iter([site]);
        related.retain(|&(site, _)| seen.insert(site));
        let located = related
            .into_iter()
            .filter_map(|(site, label)| Some((self.locate(site)?, label)));
        diagnostic.related = located.take(MOST_RELATED).collect();
        Some(diagnostic)
    }

    fn misfit_message(&self, misfit: Misfit) -> String {
        let name = self.m.store.text(misfit.name);
        let holder = if name.is_empty() {
            "an element in braces".to_owned()
        } else if misfit.is_for_range {
            format!("this range of `{name}`")
        } else {
            format!("`{name}`")
        };
        self.m.misfit_message(misfit.number, &holder, misfit.ty)
    }

    fn explain_misfit(&self, misfit: Misfit, diagnostic: &mut Diagnostic) {
        diagnostic.message = self.misfit_message(misfit);
        diagnostic.code = "does-not-fit";
        diagnostic.kind = DiagnosticKind::DoesNotFit {
            number: misfit.number,
            name: self.m.store.text(misfit.name).into_owned(),
            width: self.width_of(misfit.ty).unwrap_or(1),
        };
    }

    fn trace(&self, frame: &ErrorFrame, related: &mut Vec<(Site, String)>) {
        match frame {
            ErrorFrame::Instance(class, site) => related.push((
                *site,
                format!("in this instance of `{}`", self.text(Name(*class))),
            )),
            ErrorFrame::Record(origin) => {
                let label = |link: &Origin| {
                    if link.link == Link::Def {
                        "in this def".to_owned()
                    } else {
                        format!("through this use of `{}`", self.source(link.site))
                    }
                };
                related.extend(
                    origin
                        .outwards()
                        .take(MOST_RELATED)
                        .map(|link| (link.site, label(link))),
                );
            }
            ErrorFrame::Field(_) | ErrorFrame::Class(_) => {}
        }
    }

    /// Gives the diagnostic its kind, and adds what can only be known once the pass has gone
    /// further: the other party, or a similar name.
    fn explain(
        &self,
        problem: &EvalProblem,
        diagnostic: &mut Diagnostic,
        related: &mut Vec<(Site, String)>,
        suggestions: &mut Suggestions,
    ) {
        let mut written = self.source(problem.site).to_owned();
        match problem.about {
            ErrorDetail::Def(def) => {
                if let Some(record) = self.val(def).as_record() {
                    related.push((record.origin().site, "defined here".to_owned()));
                    written = record.name().into_owned();
                }
            }
            ErrorDetail::Declared(table, name) => {
                related.extend(
                    self.declaration(table, name)
                        .map(|site| (site, "declared here".to_owned())),
                );
            }
            _ => {}
        }
        diagnostic.kind = match problem.code {
            "duplicate-name" | "duplicate-def" => DiagnosticKind::AlreadyDefined(written.clone()),
            "missing-argument" => DiagnosticKind::MissingArgument,
            "newer-syntax" => DiagnosticKind::NewerSyntax,
            _ => DiagnosticKind::Other,
        };
        let (ErrorDetail::Unknown(_, name)
        | ErrorDetail::Field(_, name)
        | ErrorDetail::Misspelt(name, _)) = problem.about
        else {
            return;
        };
        let mut unknown = Unknown {
            name: self.m.store.text(name).into_owned(),
            plain_message: diagnostic.message.clone(),
            ..Unknown::default()
        };
        unknown.is_computed =
            matches!(problem.about, ErrorDetail::Unknown(..)) && written != unknown.name;
        if let ErrorDetail::Unknown(table, _) = problem.about
            && let Some(later) = self.declaration(table, name)
        {
            diagnostic.message +=
                "; its definition comes later, and must come before its first use";
            related.push((later, "defined here".to_owned()));
            unknown.defined_later = self.locate(later);
        } else if let ErrorDetail::Misspelt(_, meant) = problem.about {
            unknown.meant = meant.map(|meant| self.m.store.text(meant).into_owned());
        } else if let Some(similar) = self.similar_name(problem.about, suggestions) {
            let meant = self.m.store.text(similar).into_owned();
            diagnostic.message += &format!("; did you mean `{meant}`?");
            unknown.meant = Some(meant);
        }
        diagnostic.kind = DiagnosticKind::Unknown(unknown);
    }

    fn similar_name(&self, about: ErrorDetail, suggestions: &mut Suggestions) -> Option<Value> {
        let (name, scope, candidates): (Value, u32, &mut dyn Iterator<Item = Value>) = match about {
            ErrorDetail::Unknown(table, name) => {
                (name, u32::MAX - table as u32, &mut self.names_in(table))
            }
            ErrorDetail::Field(shape, name) => (
                name,
                shape.0,
                &mut self.m.shapes[shape]
                    .layout
                    .fields
                    .iter()
                    .map(|field| field.name),
            ),
            _ => return None,
        };
        if suggestions.len() >= SUGGESTIONS {
            return *suggestions.get(&(name, scope))?;
        }
        let spelled = candidates.map(|candidate| (self.m.store.bytes(candidate), candidate));
        *suggestions
            .entry((name, scope))
            .or_insert_with(|| spelling::closest(&self.m.store.text(name), spelled))
    }

    fn declaration(&self, table: NameTable, name: Value) -> Option<Site> {
        let def = || {
            self.record(&self.text(Name(name)))
                .filter(|_| table == NameTable::Global)
                .map(|record| record.origin().site)
        };
        self.m.peek(table, name).map(Declared::site).or_else(def)
    }

    fn names_in(&self, table: NameTable) -> impl Iterator<Item = Value> {
        let declared = self
            .m
            .declared
            .iter()
            .map(Declared::key)
            .filter(move |key| key.0 == table)
            .map(|key| key.1);
        let defs = self
            .m
            .records
            .order
            .iter()
            .take_while(move |_| table == NameTable::Global)
            .map(|&id| self.m.records[id].name);
        declared.chain(defs.filter(|name| name.is_string()))
    }
}
