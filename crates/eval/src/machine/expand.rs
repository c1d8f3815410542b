//! The bodies of multiclasses, loops and `if`s, and their expansion.

use std::sync::Arc;

use super::Machine;
use super::problem::ErrorFrame;
use super::records::{Draft, Link, Origin, PendingCheck};
use super::resolve::{Bindings, Current, Resolver};
use crate::Site;
use crate::operators::Op;
use crate::value::{Value, mask};

/// Something in a body that waits for arguments or a loop's variable.
#[derive(Clone, Debug, Hash)]
pub(crate) enum BodyEntry {
    Record(Draft),
    Loop(Loop),
    Check(PendingCheck),
    /// An error lost defs whose names would have held this value.
    Gap(Value),
}

/// A `foreach`. An `if` is a loop without a variable over no element or one.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Loop {
    pub site: Site,
    pub variable: Value,
    pub list: Value,
    pub entries: Vec<BodyEntry>,
}

impl BodyEntry {
    /// Whether it is a `dump`, or a loop with one in it.
    pub(crate) fn holds_dump(&self) -> bool {
        match self {
            BodyEntry::Check(check) => check.condition == Value::NONE,
            BodyEntry::Loop(inner) => {
                crate::deeper(|| inner.entries.iter().any(BodyEntry::holds_dump))
            }
            _ => false,
        }
    }

    /// Visits its drafts, in loops too.
    pub(crate) fn drafts(&mut self, visit: &mut dyn FnMut(&mut Draft)) {
        match self {
            BodyEntry::Record(draft) => visit(draft),
            BodyEntry::Loop(inner) => crate::deeper(|| {
                for entry in &mut inner.entries {
                    entry.drafts(visit);
                }
            }),
            _ => {}
        }
    }
}

pub(crate) struct ExpandState<'a> {
    pub bindings: Bindings,
    /// The `defm` or multiclass parent that asks for it.
    pub through: Option<(Site, Link)>,
    /// Nothing around it will give further values, so that every loop must run now.
    pub is_final: bool,
    /// Where the results go. Without it, each def is finished as soon as it is made.
    pub results: Option<&'a mut Vec<BodyEntry>>,
}

impl Machine {
    /// Carries out an entry that stands in no loop or multiclass.
    pub(crate) fn commit(&mut self, entry: BodyEntry) {
        match entry {
            BodyEntry::Record(draft) => self.add_def(draft),
            BodyEntry::Loop(inner) => self.expand_loop(
                &inner,
                &mut ExpandState {
                    bindings: Bindings::default(),
                    through: None,
                    is_final: true,
                    results: None,
                },
            ),
            BodyEntry::Check(check) => self.run_check(check),
            BodyEntry::Gap(name) => self.note_gap(name),
        }
    }

    fn emit(&mut self, entry: BodyEntry, x: &mut ExpandState) {
        match &mut x.results {
            Some(results) => results.push(entry),
            None => self.commit(entry),
        }
    }

    pub(crate) fn expand(&mut self, entries: &[BodyEntry], x: &mut ExpandState) {
        for entry in entries {
            if !self.store.spend(8) {
                return;
            }
            match entry {
                BodyEntry::Record(prototype) => {
                    let draft = self.expand_draft(prototype, x);
                    if draft.name == Value::POISON && prototype.name != Value::POISON {
                        self.emit(BodyEntry::Gap(prototype.name), x);
                    }
                    self.emit(BodyEntry::Record(draft), x);
                }
                BodyEntry::Loop(inner) => crate::deeper(|| self.expand_loop(inner, x)),
                &BodyEntry::Check(PendingCheck {
                    site,
                    condition,
                    message,
                }) => {
                    let condition = self.put_in(condition, x);
                    let message = self.put_in(message, x);
                    self.emit(
                        BodyEntry::Check(PendingCheck {
                            site,
                            condition,
                            message,
                        }),
                        x,
                    );
                }
                &BodyEntry::Gap(name) => {
                    let name = self.put_in(name, x);
                    self.emit(BodyEntry::Gap(name), x);
                }
            }
        }
    }

    /// Runs one substitution. What it worked out serves the next one too, unless that might differ.
    fn sharing<T>(
        &mut self,
        current: Current,
        x: &mut ExpandState,
        work: impl FnOnce(&mut Machine, &mut Resolver) -> T,
    ) -> T {
        let unsettled = self.unsettled;
        let result = {
            let mut resolver = self.resolver(&mut x.bindings, current);
            work(self, &mut resolver)
        };
        if self.unsettled != unsettled {
            x.bindings.forget();
        }
        result
    }

    fn put_in(&mut self, value: Value, x: &mut ExpandState) -> Value {
        self.sharing(Current::NONE, x, |machine, r| machine.resolve(value, r))
    }

    fn expand_draft(&mut self, prototype: &Draft, x: &mut ExpandState) -> Draft {
        let mut draft = prototype.clone();
        self.store
            .spend(100 + draft.values.len() + 4 * draft.checks.len());
        if let Some((site, link)) = x.through {
            draft.origin = Arc::new(Origin {
                site,
                link,
                inner: Some(draft.origin),
            });
        }
        let problems = self.problems.len();
        self.place = draft.origin.site;
        self.sharing(self.current(&draft), x, |machine, r| {
            machine.resolve_draft(&mut draft, r)
        });
        self.blame(problems, || ErrorFrame::Record(draft.origin.clone()));
        draft
    }

    pub(crate) fn expand_loop(&mut self, inner: &Loop, x: &mut ExpandState) {
        let through = x.through;
        self.place = through.map_or(inner.site, |(site, _)| site);
        let list = self.loop_list(inner, x);
        match self.store.as_list(list).map(<[Value]>::to_vec) {
            Some(elements) => {
                x.through = through.map(|(site, link)| {
                    (
                        site,
                        if link == Link::Defm {
                            Link::UnlistedDefm
                        } else {
                            link
                        },
                    )
                });
                self.unroll(inner, &elements, x);
                x.through = through;
            }
            None if x.is_final || list == Value::POISON => self.give_up(inner, list, x),
            None => {
                let mut entries = Vec::new();
                let through = through.map(|(site, link)| {
                    (
                        site,
                        if link == Link::Defm {
                            Link::UnlistedDefm
                        } else {
                            link
                        },
                    )
                });
                let mut waiting = ExpandState {
                    bindings: std::mem::take(&mut x.bindings),
                    through,
                    is_final: false,
                    results: Some(&mut entries),
                };
                self.expand(&inner.entries, &mut waiting);
                x.bindings = waiting.bindings;
                self.emit(
                    BodyEntry::Loop(Loop {
                        site: inner.site,
                        variable: inner.variable,
                        list,
                        entries,
                    }),
                    x,
                );
            }
        }
    }

    fn loop_list(&mut self, inner: &Loop, x: &mut ExpandState) -> Value {
        let list = self.put_in(inner.list, x);
        match self.store.operands_of(list, Op::If) {
            Some(&[condition, then, otherwise]) if x.is_final => {
                let condition = self.settle(condition, &mut x.bindings);
                x.bindings.forget();
                self.apply(
                    Op::If,
                    self.store.type_of(list),
                    &[condition, then, otherwise],
                    Current::NONE,
                    false,
                )
            }
            _ => list,
        }
    }

    fn unroll(&mut self, inner: &Loop, elements: &[Value], x: &mut ExpandState) {
        let Some(variable) = inner.variable.some() else {
            for _ in elements {
                self.expand(&inner.entries, x);
            }
            return;
        };
        let outer = x.bindings.unset(variable);
        for &element in elements {
            if !self.store.spend(8) {
                break;
            }
            x.bindings.set(variable, mask::plain(variable), element);
            self.expand(&inner.entries, x);
        }
        x.bindings.unset(variable);
        if let Some(value) = outer {
            x.bindings.push(variable, mask::plain(variable), value);
        }
    }

    /// Leaves gaps for the defs of a loop that cannot run.
    #[cold]
    fn give_up(&mut self, inner: &Loop, list: Value, x: &mut ExpandState) {
        if list != Value::POISON {
            let message = match self
                .store
                .operands_of(list, Op::If)
                .filter(|_| inner.variable == Value::NONE)
            {
                Some(operands) => format!(
                    "the condition of an `if` must be a known bit or number, but it is `{}`",
                    self.show(operands[0])
                ),
                None => format!(
                    "a `foreach` needs a known list, but it has `{}`",
                    self.show(list)
                ),
            };
            self.fail_about(
                "unresolved",
                message,
                super::problem::ErrorDetail::Check(inner.site),
            );
        }
        let mut gaps = Vec::new();
        let mut rest: Vec<_> = inner.entries.iter().collect();
        while let Some(entry) = rest.pop() {
            match entry {
                BodyEntry::Record(Draft { name, .. }) | BodyEntry::Gap(name) => {
                    gaps.push(BodyEntry::Gap(*name))
                }
                BodyEntry::Loop(nested) => rest.extend(&nested.entries),
                BodyEntry::Check(_) => {}
            }
        }
        self.expand(&gaps, x);
    }
}
