//! Places in a pass that it can go back to, so that an edit costs nothing for the statements before it.

use std::sync::Arc;

use super::Evaluation;
use super::pass::{Pass, keys};
use crate::evaluator::Context;
use crate::machine::MachineMark;
use crate::{Database, File, FileStep, Inclusion, Lowered, UnitId, Walk};

/// How many statements lie between two waypoints at least. A waypoint holds a little for each inclusion, so
/// with many of those, they lie further apart. Tests go back even in small files.
const SPACING: usize = if cfg!(debug_assertions) { 3 } else { 256 };

/// The state of a pass between two statements.
#[derive(Clone)]
pub(super) struct Waypoint {
    pub pass: Pass,
    machine: MachineMark,
    units: usize,
}

/// The state of a finished pass, before a file is appended. It is far cheaper than a waypoint.
pub(super) struct End {
    machine: MachineMark,
    inclusions: usize,
    units: usize,
    waypoints: usize,
    context: Context,
    outers: Vec<UnitId>,
    work: u64,
    exhausted: bool,
}

/// How much of an inclusion is as it was.
enum Unchanged {
    Whole,
    /// This many of its first steps, which are now the first of these.
    Start(usize, Arc<Lowered>),
    Nothing,
}

impl Evaluation {
    pub(super) fn set_waypoint_if_due(&mut self) {
        let units = self.units.order.len();
        let spacing = SPACING.max(self.walk.inclusions.len() / 2 + self.pass.context.size());
        if self.m.cells.tracking
            && units >= self.waypoints.last().map_or(0, |last| last.units) + spacing
        {
            self.waypoints.push(Arc::new(Waypoint {
                pass: self.pass.clone(),
                machine: self.m.mark(),
                units,
            }));
        }
    }

    pub(super) fn end(&mut self) -> End {
        self.end_scratch();
        End {
            machine: self.m.mark(),
            inclusions: self.walk.inclusions.len(),
            units: self.units.order.len(),
            waypoints: self.waypoints.len(),
            context: self.pass.context.clone(),
            outers: self.pass.outers.clone(),
            work: self.pass.work,
            exhausted: self.pass.exhausted,
        }
    }

    /// Takes back the one file that has been appended since `end`.
    pub(super) fn take_back(&mut self, file: File, end: End) {
        let inclusions = end.inclusions;
        Arc::make_mut(&mut self.walk).take_back(file, inclusions);
        self.next_generation();
        self.m.rewind(&end.machine);
        self.units.rewind(end.units, inclusions);
        self.waypoints.truncate(end.waypoints);
        let pass = &mut self.pass;
        pass.next_top = self.walk.tops.len() + 1;
        pass.lowered
            .pop_if(|(inclusion, _)| *inclusion == inclusions);
        pass.progress.truncate(inclusions);
        pass.file_keys.truncate(inclusions);
        pass.callers.take();
        pass.context = end.context;
        pass.outers = end.outers;
        pass.work = end.work;
        pass.exhausted = end.exhausted;
    }

    /// Goes back to the last waypoint that `is_good`, or else to the start.
    pub(super) fn rewind_to_last(&mut self, is_good: impl Fn(&Waypoint) -> bool) {
        self.waypoints
            .truncate(self.waypoints.partition_point(|waypoint| is_good(waypoint)));
        let Some(waypoint) = self.waypoints.last().cloned() else {
            return self.restart();
        };
        let inclusions = self.walk.inclusions.len();
        self.next_generation();
        self.m.rewind(&waypoint.machine);
        self.units.rewind(waypoint.units, inclusions);
        self.pass = waypoint.pass.clone();
        self.pass.evaluated = 0;
        self.pass.progress.resize(inclusions, 0);
        self.pass.file_keys.resize(inclusions, 0);
    }

    /// Goes back as far as the walk differs from `old`, which the pass has followed so far.
    pub(super) fn rewind_from(&mut self, db: &Database, old: &Walk) {
        let mut changed = Vec::new();
        for (inclusion, lowered) in self.pass.lowered.clone() {
            match self.likeness(db, inclusion, &old.inclusions[inclusion], &lowered) {
                Unchanged::Whole => {}
                Unchanged::Start(steps, lowered) => {
                    changed.push((inclusion, Some((steps, lowered))))
                }
                Unchanged::Nothing => {
                    changed.push((inclusion, None));
                    break;
                }
            }
        }
        let same_tops = old
            .tops
            .iter()
            .zip(&self.walk.tops)
            .take_while(|(own, other)| own == other)
            .count();
        self.rewind_to_last(|Waypoint { pass, .. }| {
            let is_before = |(inclusion, start): &(usize, Option<(usize, _)>)| {
                let frame = pass
                    .frames
                    .iter()
                    .find(|frame| frame.inclusion == *inclusion);
                match (frame, start) {
                    (Some(frame), Some((steps, _))) => frame.next <= *steps,
                    (Some(_), None) => false,
                    (None, _) => pass
                        .progress
                        .get(*inclusion)
                        .is_none_or(|&offset| offset == 0),
                }
            };
            pass.next_top <= same_tops && changed.iter().all(is_before)
        });
        for (inclusion, (old, new)) in old.inclusions.iter().zip(&self.walk.inclusions).enumerate()
        {
            if old.variant.file != new.variant.file {
                self.units.set_file(inclusion, new.variant.file);
            }
        }
        for (inclusion, start) in changed {
            if let Some((_, lowered)) = start {
                self.pass.replace_lowered(inclusion, &lowered);
                for waypoint in &mut self.waypoints {
                    if waypoint
                        .pass
                        .frames
                        .iter()
                        .any(|frame| frame.inclusion == inclusion)
                    {
                        Arc::make_mut(waypoint)
                            .pass
                            .replace_lowered(inclusion, &lowered);
                    }
                }
            }
        }
    }

    fn likeness(
        &mut self,
        db: &Database,
        inclusion: usize,
        old: &Inclusion,
        steps: &Lowered,
    ) -> Unchanged {
        let walk = self.walk.clone();
        // A fork of the database has other ids for the same files.
        let is_same_reading = |new: &&Inclusion| {
            keys(db, new).0 == self.pass.file_keys[inclusion]
                && new.variant.answers == old.variant.answers
        };
        let Some(new) = walk.inclusions.get(inclusion).filter(is_same_reading) else {
            return Unchanged::Nothing;
        };
        let pairs = old.includes.iter().zip(&new.includes);
        let same_includes = pairs
            .take_while(|(own, other)| (own.range, own.inclusion) == (other.range, other.inclusion))
            .count();
        let other_include = [old, new]
            .into_iter()
            .filter_map(|read| Some(read.includes.get(same_includes)?.range.start()))
            .min();
        if Arc::ptr_eq(&new.text, &old.text) && other_include.is_none() {
            return Unchanged::Whole;
        }
        let lowered = self.lowered(db, inclusion);
        let is_same = |pair: &(&FileStep, &FileStep)| match pair {
            (FileStep::Close, FileStep::Close) => true,
            (FileStep::Run(offset, own), FileStep::Run(other_offset, other)) => {
                offset == other_offset
                    && Arc::ptr_eq(own, other)
                    && other_include.is_none_or(|start| offset + own.text_len() <= start)
            }
            _ => false,
        };
        let same = steps
            .steps
            .iter()
            .zip(&lowered.steps)
            .take_while(is_same)
            .count();
        if same == 0 {
            Unchanged::Nothing
        } else {
            Unchanged::Start(same, lowered)
        }
    }
}

impl Pass {
    fn replace_lowered(&mut self, inclusion: usize, lowered: &Arc<Lowered>) {
        let frames = self
            .frames
            .iter_mut()
            .map(|frame| (frame.inclusion, &mut frame.lowered));
        let entered = self.lowered.iter_mut().map(|(own, steps)| (*own, steps));
        for (_, steps) in frames.chain(entered).filter(|(own, _)| *own == inclusion) {
            *steps = lowered.clone();
        }
    }
}
