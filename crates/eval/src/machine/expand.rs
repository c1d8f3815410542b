//! The bodies of multiclasses, loops and `if`s, and their expansion.

use std::sync::Arc;

use super::Machine;
use super::problem::Frame;
use super::records::{Check, Draft, Link, Origin};
use super::resolve::{Bindings, Current, Resolver};
use crate::Site;
use crate::operators::Op;
use crate::value::{Value, mask};

/// Something in a body that waits for arguments or a loop's variable.
#[derive(Clone, Debug, Hash)]
pub(crate) enum Entry {
    Record(Draft),
    Loop(Loop),
    Check(Check),
    /// An error lost defs whose names would have held this value.
    Gap(Value),
}

/// A `foreach`. An `if` is a loop without a variable over no element or one.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Loop {
    pub site: Site,
    pub variable: Value,
    pub list: Value,
    pub entries: Vec<Entry>,
}

impl Entry {
    /// Whether it is a `dump`, or a loop with one in it.
    pub(crate) fn holds_dump(&self) -> bool {
        match self {
            Entry::Check(check) => check.condition == Value::NONE,
            Entry::Loop(inner) => crate::deeper(|| inner.entries.iter().any(Entry::holds_dump)),
            _ => false,
        }
    }

    /// Visits its drafts, in loops too.
    pub(crate) fn drafts(&mut self, visit: &mut dyn FnMut(&mut Draft)) {
        match self {
            Entry::Record(draft) => visit(draft),
            Entry::Loop(inner) => crate::deeper(|| {
                for entry in &mut inner.entries {
                    entry.drafts(visit);
                }
            }),
            _ => {}
        }
    }
}

pub(crate) struct Expansion<'a> {
    pub bindings: Bindings,
    /// The `defm` or multiclass parent that asks for it.
    pub through: Option<(Site, Link)>,
    /// Nothing around it will give further values, so that every loop must run now.
    pub is_final: bool,
    /// Where the results go. Without it, each def is finished as soon as it is made.
    pub results: Option<&'a mut Vec<Entry>>,
}

impl Machine {
    /// Carries out an entry that stands in no loop or multiclass.
    pub(crate) fn commit(&mut self, entry: Entry) {
        match entry {
            Entry::Record(draft) => self.add_def(draft),
            Entry::Loop(inner) => self.expand_loop(
                &inner,
                &mut Expansion {
                    bindings: Bindings::default(),
                    through: None,
                    is_final: true,
                    results: None,
                },
            ),
            Entry::Check(check) => self.run_check(check),
            Entry::Gap(name) => self.note_gap(name),
        }
    }

    fn emit(&mut self, entry: Entry, x: &mut Expansion) {
        match &mut x.results {
            Some(results) => results.push(entry),
            None => self.commit(entry),
        }
    }

    pub(crate) fn expand(&mut self, entries: &[Entry], x: &mut Expansion) {
        for entry in entries {
            if !self.store.spend(8) {
                return;
            }
            match entry {
                Entry::Record(prototype) => {
                    let draft = self.expand_draft(prototype, x);
                    if draft.name == Value::POISON && prototype.name != Value::POISON {
                        self.emit(Entry::Gap(prototype.name), x);
                    }
                    self.emit(Entry::Record(draft), x);
                }
                Entry::Loop(inner) => crate::deeper(|| self.expand_loop(inner, x)),
                &Entry::Check(Check {
                    site,
                    condition,
                    message,
                }) => {
                    let condition = self.put_in(condition, x);
                    let message = self.put_in(message, x);
                    self.emit(
                        Entry::Check(Check {
                            site,
                            condition,
                            message,
                        }),
                        x,
                    );
                }
                &Entry::Gap(name) => {
                    let name = self.put_in(name, x);
                    self.emit(Entry::Gap(name), x);
                }
            }
        }
    }

    /// Runs one substitution. What it worked out serves the next one too, unless that might differ.
    fn sharing<T>(
        &mut self,
        current: Current,
        x: &mut Expansion,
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

    fn put_in(&mut self, value: Value, x: &mut Expansion) -> Value {
        self.sharing(Current::NONE, x, |machine, r| machine.resolve(value, r))
    }

    fn expand_draft(&mut self, prototype: &Draft, x: &mut Expansion) -> Draft {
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
        self.blame(problems, || Frame::Record(draft.origin.clone()));
        draft
    }

    pub(crate) fn expand_loop(&mut self, inner: &Loop, x: &mut Expansion) {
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
                let mut waiting = Expansion {
                    bindings: std::mem::take(&mut x.bindings),
                    through,
                    is_final: false,
                    results: Some(&mut entries),
                };
                self.expand(&inner.entries, &mut waiting);
                x.bindings = waiting.bindings;
                self.emit(
                    Entry::Loop(Loop {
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

    fn loop_list(&mut self, inner: &Loop, x: &mut Expansion) -> Value {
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

    fn unroll(&mut self, inner: &Loop, elements: &[Value], x: &mut Expansion) {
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
    fn give_up(&mut self, inner: &Loop, list: Value, x: &mut Expansion) {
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
                super::problem::About::Check(inner.site),
            );
        }
        let mut gaps = Vec::new();
        let mut rest: Vec<_> = inner.entries.iter().collect();
        while let Some(entry) = rest.pop() {
            match entry {
                Entry::Record(Draft { name, .. }) | Entry::Gap(name) => {
                    gaps.push(Entry::Gap(*name))
                }
                Entry::Loop(nested) => rest.extend(&nested.entries),
                Entry::Check(_) => {}
            }
        }
        self.expand(&gaps, x);
    }
}
