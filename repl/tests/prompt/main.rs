//! The prompt and the diff, driven through the program itself.

mod commands;
mod diff;
mod manual;
mod redefinition;
mod review;
mod scripts;
mod swap;
mod target;
#[cfg(unix)]
mod terminal;

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const TDREPL: &str = env!("CARGO_BIN_EXE_tdrepl");
const TOY: &str = "examples/toy/Toy.td";

/// A folder to work in, with a copy of the example target.
struct Folder(tempfile::TempDir);

struct Ran {
    out: String,
    err: String,
    status: i32,
}

fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

impl Folder {
    fn new() -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        for (name, text) in td_fixture::texts_in("examples/toy") {
            folder.write(&format!("examples/toy/{name}"), &text);
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// In one step, so that a program that is watching never sees half of it.
    fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path("being-written"), text).unwrap();
        std::fs::rename(self.path("being-written"), self.path(name)).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} lacks {old}");
        self.write(name, &text.replace(old, new));
    }

    fn git(&self, args: &[&str]) {
        td_fixture::git(self.0.path(), args);
    }

    fn commit(&self) {
        td_fixture::commit(self.0.path());
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(TDREPL);
        command
            .args(args)
            .current_dir(self.0.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    fn run(&self, args: &[&str], input: &str) -> Ran {
        let mut child = self.command(args).spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            out: text(output.stdout),
            err: text(output.stderr),
            status: output.status.code().unwrap(),
        }
    }

    /// Standard output and standard error together, in the order in which they were written.
    fn transcript(&self, args: &[&str], input: &str) -> String {
        let (mut reader, writer) = std::io::pipe().unwrap();
        let mut child = self
            .command(args)
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let mut text = String::new();
        reader.read_to_string(&mut text).unwrap();
        child.wait().unwrap();
        text.replace('\\', "/")
    }
}

/// What a running program has printed, read on another thread so that waiting for it can give up.
struct Feed {
    chunks: std::sync::mpsc::Receiver<Vec<u8>>,
    unread: Vec<u8>,
}

impl Feed {
    fn of(mut source: impl Read + Send + 'static) -> Feed {
        let (sender, chunks) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = source.read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        Feed {
            chunks,
            unread: Vec::new(),
        }
    }

    /// Everything up to the end of `wanted`.
    #[track_caller]
    fn until(&mut self, wanted: &str) -> String {
        loop {
            if let Some(start) = self
                .unread
                .windows(wanted.len())
                .position(|window| window == wanted.as_bytes())
            {
                return String::from_utf8_lossy(
                    &self
                        .unread
                        .drain(..start + wanted.len())
                        .collect::<Vec<_>>(),
                )
                .into_owned();
            }
            match self.chunks.recv_timeout(std::time::Duration::from_secs(30)) {
                Ok(chunk) => self.unread.extend(chunk),
                Err(_) => panic!(
                    "{wanted:?} never came after {:?}",
                    String::from_utf8_lossy(&self.unread)
                ),
            }
        }
    }
}
