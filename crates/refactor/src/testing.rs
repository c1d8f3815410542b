//! Running an action on a piece of source. `‸` is the cursor, and a selection runs from it to `»`.

use expect_test::Expect;
use td_checks::Latest;
use td_eval::Location;
use td_fixture::{Fixture, unindented};

use crate::{Action, ActionKind};

/// The actions at the cursor, once the lints have run.
pub(crate) fn listed(fixture: &Fixture, wanted: impl Fn(ActionKind) -> bool) -> Vec<Action> {
    let analysis = fixture.analysis();
    let found = fixture.project.find_root(&fixture.db, fixture.file).found;
    let findings = Latest::new(
        &analysis.view(),
        td_checks::lint_all(&analysis, found, &[fixture.file]).unwrap_or_default(),
    );
    let cursor = Location {
        file: fixture.file,
        range: fixture.range,
    };
    crate::list(&analysis, &findings, cursor, wanted)
        .into_iter()
        .map(|(_, action)| action)
        .collect()
}

/// The edited files and the note, or the reason for a refusal.
fn outcome(title: &str, source: &str) -> String {
    let fixture = Fixture::new(source);
    let all = listed(&fixture, |_| true);
    let titles: Vec<_> = all.iter().map(|action| &action.title).collect();
    let action = all
        .iter()
        .find(|action| action.title == title)
        .unwrap_or_else(|| panic!("only {titles:?}"));
    let plan = match &action.plan {
        Ok(plan) => plan,
        Err(reason) => return format!("withheld: {reason}"),
    };
    if let Err(reason) = plan.prove(&fixture.analysis(), &|_, _, _| {}) {
        return format!("refused: {reason}");
    }
    let edited = |file| {
        let mut text = plan.edit.applied(&fixture.db, file).unwrap();
        if let Some(name) = plan.new_name(file) {
            text.insert(name.start().into(), '‸');
        }
        let name = fixture.db.path(file).file_name().unwrap().display();
        if file == fixture.file {
            text
        } else {
            format!("//- {name}\n{text}")
        }
    };
    let mut files: Vec<_> = plan.edit.files().collect();
    files.sort_by_key(|&file| file != fixture.file);
    files
        .into_iter()
        .map(edited)
        .chain(plan.note.clone())
        .collect()
}

/// Also holds the action to the same result with Windows line ends.
pub(crate) fn check(title: &str, source: &str, expected: Expect) {
    let source = unindented(source);
    let result = outcome(title, &source);
    expected.assert_eq(&result);
    let windows = |text: &str| {
        let line = |line: &str| {
            if line.starts_with("//- ") {
                line.to_owned()
            } else {
                line.replace('\n', "\r\n")
            }
        };
        text.split_inclusive('\n').map(line).collect::<String>()
    };
    // A note is a message, whatever the files' lines end in.
    let (files, note) = result.split_at(result.find("The C++ now").unwrap_or(result.len()));
    assert_eq!(outcome(title, &windows(&source)), windows(files) + note);
}

pub(crate) fn check_not_offered(start_of_title: &str, source: &str) {
    let all = listed(&Fixture::new(&unindented(source)), |_| true);
    assert_eq!(
        all.iter()
            .map(|action| &action.title)
            .find(|title| title.starts_with(start_of_title)),
        None
    );
}
