//! The real prompt, through a pseudo-terminal.

use std::fs::File;
use std::io::Write;
use std::os::fd::AsFd;
use std::process::Child;

use pty_process::blocking::{Command, Pty};

use crate::{Feed, Folder, TDREPL, TOY};

/// What the line editor sends when it starts to read a line.
const READING: &str = "\x1b[?2004h";

struct Terminal {
    pty: Pty,
    screen: Feed,
    child: Child,
}

impl Terminal {
    fn start(folder: &Folder, args: &[&str], colour: bool) -> Terminal {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(40, 120)).unwrap();
        let command = Command::new(TDREPL)
            .args(args)
            .current_dir(folder.path(""))
            .env("TERM", "xterm");
        let command = command
            .env("NO_COLOR", if colour { "" } else { "1" })
            .env("TDREPL_HISTORY", folder.path("history"));
        let child = command.spawn(pts).unwrap();
        let screen = Feed::of(File::from(pty.as_fd().try_clone_to_owned().unwrap()));
        let mut terminal = Terminal { pty, screen, child };
        terminal.screen.until(READING);
        terminal
    }

    fn press(&mut self, keys: &str) {
        self.pty.write_all(keys.as_bytes()).unwrap();
    }

    /// Types keys that end an input, and gives what is shown before the next prompt.
    #[track_caller]
    fn enter(&mut self, keys: &str) -> String {
        self.press(keys);
        self.screen.until(READING).replace('\r', "")
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[track_caller]
fn assert_shows(screen: &str, wanted: &str) {
    assert!(screen.contains(wanted), "{wanted:?} is not in {screen:?}");
}

#[test]
fn an_input_goes_on_until_it_is_whole_and_history_lasts() {
    let folder = Folder::new();
    let mut first = Terminal::start(&folder, &[], false);
    assert_shows(
        &first.enter("def A {\rint x = !mul(6, 7);\r}\r"),
        "  int x = 42;\n",
    );
    assert_shows(&first.enter("def B {\r\r\r"), "never closed");
    first.press("\x04");
    assert!(first.child.wait().unwrap().success());
    let mut second = Terminal::start(&folder, &[], false);
    assert_shows(&second.enter("\x12!mul\r"), "  int x = 42;\n");
}

#[test]
fn what_is_typed_ahead_is_kept() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, &[], false);
    assert_shows(&terminal.enter("!mul(6, 7)\r!mul(11,"), "42\n");
    assert_shows(&terminal.enter(" 101)\r"), "1111\n");
}

#[test]
fn a_paste_may_hold_several_inputs() {
    let folder = Folder::new();
    let screen = Terminal::start(&folder, &[], false)
        .enter("\x1b[200~defvar a = 400;\ndefvar b = 56;\n!add(a, b)\n:type a\x1b[201~\r");
    assert_shows(&screen, "456\nint\n");
}

#[test]
fn tab_completes_commands_names_fields_and_paths() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, &[], false);
    assert_shows(
        &terminal.enter(":loa\t examples/toy/ToyInstr\t\r"),
        "so that root is loaded",
    );
    assert_shows(
        &terminal.enter("READC\t.AsmS\t\r"),
        "\"readctl $rd, $rs\"\n",
    );
}

#[test]
fn ctrl_c_stops_an_evaluation_and_keeps_the_rest() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, &[], false);
    terminal.enter("defvar kept = 777;\r");
    terminal.enter("def Abandoned {\r\x03");
    let slow = "foreach i = 0...999 in foreach j = 0...999 in assert !foldl(1, !range(20), a, b, !add(a, b, i, j)), \"\";";
    terminal.press(&format!("{}\r", slow.repeat(20)));
    terminal.screen.until("(Ctrl-C stops)");
    assert_shows(&terminal.enter("\x03"), "interrupted");
    assert_shows(&terminal.enter("!add(kept, 1)\r"), "778\n");
}

#[test]
fn a_long_result_is_cut_short_until_all_is_asked_for() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, &[], false);
    let short = terminal.enter("foreach i = 1...100 in def R#i { int x = i; }\r");
    assert!(
        short.contains("100 records") && short.contains(":all") && !short.contains("R100"),
        "{short}"
    );
    assert_shows(&terminal.enter(":all\r"), "def R100 {\n  int x = 100;");
}

#[test]
fn a_watch_prints_without_a_key_and_keeps_the_line() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, &[TOY], false);
    assert_shows(&terminal.enter(":watch MOVE.Size\r"), "MOVE.Size = 2\n");
    terminal.press("!add(500");
    terminal.screen.until("500");
    folder.edit(
        "examples/toy/ToyFormats.td",
        "let Size = 2;",
        "let Size = 6;",
    );
    terminal.screen.until("MOVE.Size = 6");
    assert_shows(&terminal.enter(", MOVE.Size)\r"), "506\n");
}

#[test]
fn colour_and_brackets_unless_no_color_is_set() {
    let folder = Folder::new();
    let coloured = Terminal::start(&folder, &[], true).enter("[1]\r");
    assert_shows(
        &coloured,
        "\x1b[1m\x1b[4m[\x1b[0m\x1b[33m1\x1b[0m\x1b[1m\x1b[4m]",
    );
    assert_shows(&coloured, "\n[\x1b[33m1\x1b[0m]\n");
    assert!(
        !Terminal::start(&folder, &[], false)
            .enter("[1, nope]\r")
            .contains("\x1b[0m")
    );
}
