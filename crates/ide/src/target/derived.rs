//! What `td-isa` works out for a whole root, on first use, and kept for as long as it holds.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{File, Interrupted, Text};
use td_isa::cpp::{self, Constant, Header};
use td_isa::flow::Flows;
use td_isa::pairing::Flags;
use td_isa::registers::{Lanes, Registers};

use crate::Analysis;

/// How many headers in a row may be parsed because the one before uses their constants.
const LONGEST_CHAIN: usize = 3;

type Texts = Vec<(File, Arc<Text>)>;
type Reading = (Arc<Text>, Arc<Header>);

/// The flags of this pass, with the headers' texts that they were paired with.
#[derive(Default)]
struct Paired(Mutex<Option<(Texts, Arc<Flags>)>>);

/// Each header as it was last parsed.
#[derive(Default)]
struct Parsed(Mutex<FxHashMap<File, Reading>>);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn flows(a: &Analysis) -> Result<Arc<Flows>, Interrupted> {
    a.cache.per_pass(a.session, || Flows::of(a.session))
}

pub fn registers(a: &Analysis) -> Result<Arc<Registers>, Interrupted> {
    a.cache.per_pass(a.session, || Registers::of(a.session))
}

/// The inner error says what is wrong with the registers.
pub fn lanes(a: &Analysis) -> Result<Arc<Result<Lanes, String>>, Interrupted> {
    a.cache.per_pass(a.session, || Lanes::of(a.session, &*registers(a)?))
}

/// The ranges of `TSFlags` and their values, paired with the headers as the database has them now.
pub fn flags(a: &Analysis) -> Result<Arc<Flags>, Interrupted> {
    let unpaired: Arc<Flags> = a.cache.per_pass(a.session, || Flags::of(a.session))?;
    if unpaired.ranges.is_empty() {
        return Ok(unpaired);
    }
    let files: Vec<File> = a.project.headers(a.db, a.db.file(&a.session.root().path));
    let texts: Texts = files.into_iter().filter_map(|file| Some((file, file.content(a.db).clone().ok()?))).collect();
    let paired: Arc<Paired> = a.cache.per_pass(a.session, || Ok(Paired::default()))?;
    let mut last: MutexGuard<_> = lock(&paired.0);
    if let Some((_, flags)) = last.as_ref().filter(|(known, _)| *known == texts) {
        return Ok(flags.clone());
    }
    let mut flags: Flags = Flags::clone(&unpaired);
    flags.pair(a.session, &constants(a, &texts, &unpaired)?)?;
    Ok(last.insert((texts, Arc::new(flags))).1.clone())
}

/// The constants of the headers that may matter to the flags.
fn constants(a: &Analysis, texts: &Texts, flags: &Flags) -> Result<Vec<Constant>, Interrupted> {
    let may_matter = flags.header_filter(a.session);
    let (mut wanted, mut rest): (Texts, Texts) = partition(a, texts.clone(), |text| may_matter(text.as_str()))?;
    let mut headers: Vec<(File, Arc<Header>)> = Vec::new();
    for _ in 0..LONGEST_CHAIN {
        for (file, text) in wanted {
            a.session.check_interrupt()?;
            headers.push((file, parsed(a, file, text)));
        }
        let missing: FxHashSet<&str> = cpp::missing_names(&borrowed(&headers));
        let supplies = |text: &Text| -> bool { cpp::defined_names(text.as_str()).any(|name| missing.contains(name)) };
        (wanted, rest) = partition(a, rest, |text| !missing.is_empty() && supplies(text))?;
    }
    Ok(cpp::constants(&borrowed(&headers)))
}

/// Those that pass the test, and the others. Reading all headers takes longer than an edit may wait.
fn partition(a: &Analysis, texts: Texts, test: impl Fn(&Text) -> bool) -> Result<(Texts, Texts), Interrupted> {
    let parts: (Texts, Texts) =
        texts.into_iter().partition(|(_, text)| a.session.check_interrupt().is_ok() && test(text));
    a.session.check_interrupt().map(|()| parts)
}

fn borrowed(headers: &[(File, Arc<Header>)]) -> Vec<(File, &Header)> {
    headers.iter().map(|(file, header)| (*file, &**header)).collect()
}

fn parsed(a: &Analysis, file: File, text: Arc<Text>) -> Arc<Header> {
    let cache: Arc<Parsed> = a.cache.lasting();
    let mut known: MutexGuard<_> = lock(&cache.0);
    if known.get(&file).is_none_or(|(old, _)| *old != text) {
        known.insert(file, (text.clone(), Arc::new(Header::parse(text.as_str()))));
    }
    known[&file].1.clone()
}
