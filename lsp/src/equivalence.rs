//! After any sequence of edits, opens, closes, saves and changes on disk, a server says what a fresh one would.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fastrand::Rng;
use serde_json::{Value, json};
use td_eval::{Database, Disk, MemoryDisk, Poll};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::client::{Outbox, Outgoing};
use crate::documents;
use crate::state::State;

const TOP: &str = if cfg!(windows) {
    r"C:\top\c++"
} else {
    "/top/c++"
};
const SOURCES: [&str; 12] = [
    "r0.td",
    "r1.td",
    "r2.td",
    "r3.td",
    "r4.td",
    "r5.td",
    "part.td",
    "sub/part.td",
    "sub/base.td",
    "a/v.td",
    "b/v.td",
    "all.inc",
];
const INCLUDED: [&str; 7] = [
    "part.td",
    "sub/part.td",
    "base.td",
    "inc/v.td",
    "all.inc",
    "r1.td",
    "../part.td",
];

struct Server {
    state: State,
    outgoing: UnboundedReceiver<Outgoing>,
    /// What an editor shows, which takes all spellings of a URI for one.
    shown: BTreeMap<PathBuf, Value>,
}

fn path(name: &str) -> PathBuf {
    Path::new(TOP).join(name)
}

/// As VS Code spells it, which is not as the server does.
fn uri(name: &str) -> String {
    format!("file://{TOP}/{name}").replace('+', "%2B")
}

impl Server {
    fn start(disk: &Arc<MemoryDisk>) -> Server {
        let (sender, outgoing) = unbounded_channel();
        let mut state = State::new(
            Database::new(disk.clone()),
            Arc::default(),
            Outbox::new(sender),
        );
        state.workspace.set_folders(&[TOP.into()]);
        Server {
            state,
            outgoing,
            shown: BTreeMap::new(),
        }
    }

    fn open(&mut self, name: &str, text: &str) {
        let document =
            json!({"uri": uri(name), "languageId": "tablegen", "version": 1, "text": text});
        documents::open(
            &mut self.state,
            serde_json::from_value(json!({"textDocument": document})).unwrap(),
        );
    }

    fn edit(&mut self, name: &str, text: &str) {
        let change = json!({"textDocument": {"uri": uri(name), "version": 2}, "contentChanges": [{"text": text}]});
        documents::change(&mut self.state, serde_json::from_value(change).unwrap());
    }

    fn close(&mut self, name: &str) {
        documents::close(
            &mut self.state,
            serde_json::from_value(json!({"textDocument": {"uri": uri(name)}})).unwrap(),
        );
    }

    /// Does at most this many pieces of background work.
    fn work(&mut self, steps: usize) {
        for _ in 0..steps {
            if self.state.background.is_linting() {
                self.state
                    .queue
                    .next(std::time::Duration::from_secs(60))
                    .unwrap()(&mut self.state);
            } else if !self.state.background.is_settled() {
                self.state.work_in_background();
            }
        }
        while let Ok(message) = self.outgoing.try_recv() {
            if let Outgoing::Diagnostics(params) = message {
                self.shown.insert(
                    params.uri.to_file_path().unwrap(),
                    json!(params.diagnostics),
                );
            }
        }
        self.shown
            .retain(|_, diagnostics| *diagnostics != json!([]));
    }

    /// The diagnostics of all files, and the references of each class that an open file names.
    fn answers(&mut self, open: &[(&str, String)]) -> String {
        self.state.poll(Poll::Quick);
        self.work(100);
        assert!(self.state.background.is_settled());
        let mut said = format!("{:#}\n", json!(self.shown));
        for (name, text) in open {
            let file = self.state.workspace.db().file(&path(name));
            for (at, _) in text.match_indices(" C") {
                let offset = (at as u32 + 1).into();
                let (found, _) = td_ide::references::references(
                    &mut self.state.workspace.analysis(file),
                    file,
                    offset,
                    &|_, _, _| {},
                );
                let db = self.state.workspace.db();
                let places: Vec<_> = found
                    .iter()
                    .map(|it| (db.path(it.place.file), it.place.range))
                    .collect();
                said += &format!("{name} {at}: {places:?}\n");
            }
        }
        said
    }
}

fn source(rng: &mut Rng) -> String {
    let line = |rng: &mut Rng| match rng.usize(..9) {
        0..=2 => format!("include \"{}\"\n", INCLUDED[rng.usize(..INCLUDED.len())]),
        3..=5 => format!("class C{} {{ int N = 0; }}\n", rng.usize(..4)),
        6 => format!("def : C{};\n", rng.usize(..4)),
        7 => format!("#ifdef X\ndef : C{};\n#endif\n", rng.usize(..4)),
        _ => format!("def d{} {{ int N = 1; int N = 2; }}\n", rng.usize(..40)),
    };
    (0..rng.usize(..4)).map(|_| line(rng)).collect()
}

fn change_disk(rng: &mut Rng, disk: &MemoryDisk, open: &[(&str, String)]) {
    let name = SOURCES[rng.usize(..SOURCES.len())];
    match rng.usize(..12) {
        0 => disk.link(path("inc"), if rng.bool() { "a" } else { "b" }),
        1 => {
            let flag = if rng.bool() { "-DX" } else { "" };
            disk.put(
                path("CMakeLists.txt"),
                format!("set(LLVM_TARGET_DEFINITIONS {name})\ntablegen(LLVM a.inc {flag})\n"),
            );
        }
        2 => {
            let settings = [
                "defines = [\"X\"]",
                "include-dirs = [\"b\"]",
                "[[root]]\npath = \"r2.td\"",
                "[lints]\nunused-class = \"off\"",
            ];
            disk.put(path("tablegen.toml"), settings[rng.usize(..settings.len())]);
        }
        3 => disk.remove(&path(
            ["CMakeLists.txt", "tablegen.toml", "inc"][rng.usize(..3)],
        )),
        // Only a running server can tell an open file that was deleted from one that was never saved.
        4 | 5 if open.iter().all(|(other, _)| *other != name) => disk.remove(&path(name)),
        _ => disk.put(path(name), source(rng)),
    }
}

#[test]
fn a_running_server_equals_a_fresh_one() {
    let rounds = td_fixture::rounds(25);
    for seed in 0..rounds {
        let mut rng = Rng::with_seed(seed);
        let disk = Arc::new(MemoryDisk::default());
        for name in SOURCES {
            disk.put(path(name), source(&mut rng));
        }
        let mut running = Server::start(&disk);
        let mut open = Vec::new();
        for step in 0..48 {
            let name = SOURCES[rng.usize(..SOURCES.len())];
            match (
                open.iter().position(|(other, _)| *other == name),
                rng.usize(..8),
            ) {
                (_, 0 | 1) => change_disk(&mut rng, &disk, &open),
                (None, _) => {
                    let text =
                        String::from_utf8(disk.read(&path(name)).unwrap_or_default()).unwrap();
                    running.open(name, &text);
                    open.push((name, text));
                }
                (Some(index), 2 | 3) => running.close(open.remove(index).0),
                (Some(index), 4) => disk.put(path(name), open[index].1.as_str()),
                (Some(index), _) => {
                    open[index].1 = source(&mut rng);
                    running.edit(name, &open[index].1);
                }
            }
            running.work(rng.usize(..4));
            if step % 6 == 5 {
                let mut fresh = Server::start(&disk);
                for (name, text) in &open {
                    fresh.open(name, text);
                }
                let expected = fresh.answers(&open);
                let actual = running.answers(&open);
                assert!(
                    actual == expected,
                    "seed {seed}, step {step}, open {open:?}\nrunning: {actual}\nfresh: {expected}"
                );
            }
        }
    }
}
