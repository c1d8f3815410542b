//! Standard input, message by message. tower-lsp-server ends the connection at the first message
//! that it cannot decode, so it is given only those that it can.

use std::io::{self, BufRead, Read};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, ReadBuf};
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tower_lsp_server::jsonrpc::{Request, Response};

pub struct MessageInput {
    messages: UnboundedReceiver<Vec<u8>>,
    current: io::Cursor<Vec<u8>>,
}

impl MessageInput {
    /// Reads on a thread of its own, which calls `at_end` when the input is closed.
    pub fn start(at_end: impl FnOnce() + Send + 'static) -> io::Result<MessageInput> {
        let (sender, messages) = mpsc::unbounded_channel();
        std::thread::Builder::new()
            .name("input".to_owned())
            .spawn(move || {
                let bodies = std::iter::from_fn(|| next_body(&mut io::stdin().lock()))
                    .filter_map(|body| decodable(&body));
                let _ = bodies
                    .map(|body| {
                        format!("Content-Length: {}\r\n\r\n{body}", body.len()).into_bytes()
                    })
                    .try_for_each(|framed| sender.send(framed));
                drop(sender);
                at_end();
            })?;
        Ok(MessageInput {
            messages,
            current: io::Cursor::default(),
        })
    }
}

impl AsyncRead for MessageInput {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        if self.current.fill_buf()?.is_empty() {
            self.current =
                io::Cursor::new(ready!(self.messages.poll_recv(context)).unwrap_or_default());
        }
        Pin::new(&mut self.current).poll_read(context, buffer)
    }
}

fn next_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    let length = input
        .by_ref()
        .split(b'\n')
        .map_while(Result::ok)
        .find_map(|line| {
            let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
            length = line
                .split_once("content-length:")
                .and_then(|(_, number)| number.trim().parse().ok())
                .or(length);
            length.filter(|_| line.trim().is_empty())
        })?;
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok().map(|_| body)
}

fn decodable(body: &[u8]) -> Option<String> {
    let body = without_lone_surrogates(&String::from_utf8_lossy(body));
    match serde_json::from_str::<Request>(&body)
        .err()
        .filter(|_| serde_json::from_str::<Response>(&body).is_err())
    {
        Some(error) => {
            tracing::warn!("ignoring a message that is not JSON-RPC: {error}");
            None
        }
        None => Some(body),
    }
}

/// JavaScript writes half of a surrogate pair as `\ud83d`, which is no character. U+FFFD is as wide.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |escape: &str| u16::from_str_radix(escape.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut out = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(at) = rest.find('\\') {
        let escape = &rest[at..];
        let (length, is_lone) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, false),
            (Some(0xd800..0xe000), _) => (6, true),
            _ => (escape.ceil_char_boundary(2), false),
        };
        out.extend([
            &rest[..at],
            if is_lone {
                "\\ufffd"
            } else {
                &escape[..length]
            },
        ]);
        rest = &escape[length..];
    }
    out + rest
}
