//! What an input gives back, as data that the terminal and the script layers both print.

use serde_json::{Value as Json, json};
use td_eval::{Database, Diagnostic, Interrupted};
use td_ide::terminal;

pub type Outcome = Result<Reply, Failure>;

/// An answer. Control characters in it are made harmless when it is printed.
#[derive(Clone, Default)]
pub struct Reply {
    pub text: String,
    /// What `--json` prints. Without it, that is `{"text": ...}`.
    pub json: Option<Json>,
    /// What a terminal shows if the text is long. Without it, that is the text's start.
    pub brief: Option<String>,
    /// The text is TableGen, and may be coloured as such.
    pub is_source: bool,
    /// It is never cut short.
    pub is_whole: bool,
}

impl Reply {
    pub fn text(text: impl Into<String>) -> Reply {
        Reply {
            text: text.into(),
            ..Reply::default()
        }
    }

    pub fn source(text: impl Into<String>) -> Reply {
        Reply {
            is_source: true,
            ..Reply::text(text)
        }
    }

    pub fn whole(self) -> Reply {
        Reply {
            is_whole: true,
            ..self
        }
    }

    pub fn into_json(self) -> Json {
        self.json.unwrap_or_else(|| json!({ "text": self.text }))
    }

    pub fn with_json(self, json: impl serde::Serialize) -> Reply {
        Reply {
            json: serde_json::to_value(json).ok(),
            ..self
        }
    }
}

/// Something for standard error. It is rendered at once, since a failed input's text is not kept.
pub struct Notice {
    /// Safe to print as it is.
    pub text: String,
    pub json: Json,
}

impl Notice {
    pub fn plain(severity: &str, message: &str) -> Notice {
        let label = if severity == "note" {
            String::new()
        } else {
            format!("{severity}: ")
        };
        let text = format!("{label}{}\n", terminal::printable(message));
        Notice {
            text,
            json: json!({ "severity": severity, "message": message }),
        }
    }

    pub fn located(db: &Database, diagnostic: &Diagnostic) -> Notice {
        let json = json!(td_ide::json::JsonDiagnostic::of(db, diagnostic));
        Notice {
            text: terminal::render(db, diagnostic, crate::report::colourful()),
            json,
        }
    }
}

/// Why an input was refused. A `String` or a `&str` converts to one.
pub enum Failure {
    Errors(Vec<Notice>),
    /// The command's arguments have the wrong form; its usage is shown.
    Usage,
    Interrupted,
}

impl Failure {
    pub fn located(db: &Database, diagnostics: &[Diagnostic]) -> Failure {
        Failure::Errors(
            diagnostics
                .iter()
                .map(|diagnostic| Notice::located(db, diagnostic))
                .collect(),
        )
    }

    pub fn notices(self) -> Vec<Notice> {
        match self {
            Failure::Errors(errors) => errors,
            Failure::Usage => vec![Notice::plain("error", "wrong arguments; see `:help`")],
            Failure::Interrupted => vec![Notice::plain(
                "error",
                "interrupted; what was entered before is kept",
            )],
        }
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure::from(message.as_str())
    }
}

impl From<&str> for Failure {
    fn from(message: &str) -> Failure {
        Failure::Errors(vec![Notice::plain("error", message)])
    }
}

impl From<Interrupted> for Failure {
    fn from(_: Interrupted) -> Failure {
        Failure::Interrupted
    }
}
