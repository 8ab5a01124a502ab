//! The framing that both protocols share: a `Content-Length` header, a blank line, and JSON.
//!
//! The protocol crates have readers too, but those allocate whatever length they are told, and lose
//! their place after a bad header.

use serde_json::Value;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver};

/// Room for the largest source file that the compiler takes, however it is escaped.
const MAX_MESSAGE_BYTES: u64 = 8 * pegasus_qcc::MAX_FILE_BYTES as u64;
const MAX_HEADER_BYTES: u64 = 1 << 16;
const LENGTH: &str = "content-length:";

/// A message, or what is wrong with it.
pub(crate) type Incoming = Result<Value, String>;

/// Reads messages on a thread of their own, which calls `on_arrival` after each and at the end.
pub(crate) fn listen(
    input: impl Read + Send + 'static,
    on_arrival: impl Fn() + Send + 'static,
) -> Receiver<Incoming> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = BufReader::new(input);
        while read(&mut input).is_some_and(|message| sender.send(message).is_ok()) {
            on_arrival();
        }
        drop(sender);
        on_arrival();
    });
    receiver
}

/// Gives nothing at the end of the input. Whatever comes before a length is passed over.
fn read(input: &mut impl BufRead) -> Option<Incoming> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, number)) = line.rsplit_once(LENGTH) {
            length = number.trim().parse().ok().filter(|&length| length <= MAX_MESSAGE_BYTES);
            if length.is_none() {
                return Some(Err(format!("Content-Length must be 0 to {MAX_MESSAGE_BYTES}")));
            }
        } else if let (Some(length), "") = (length, line.trim()) {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body).ok()?;
            return Some(
                serde_json::from_slice(&body).map_err(|cause| format!("bad JSON: {cause}")),
            );
        }
    }
}

pub(crate) fn write(output: &mut dyn Write, message: &Value) -> io::Result<()> {
    let body = message.to_string();
    output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    output.flush()
}

#[test]
fn reading_goes_on_after_any_bad_message() {
    let bad: [&[u8]; 5] = [
        b"Content-Length: 3\r\n\r\n{x}",
        b"Content-Length: 2\r\n\r\n\xff\xfe",
        b"Content-Length: 99999999999999\r\n\r\n{}",
        b"Content-Length: -1\r\n\r\n{}",
        b"Content-Length: 1\r\n\r\n{\"cut\": 1}",
    ];
    for bad in bad {
        let stream = [bad, b"junk\r\n\r\ncontent-length: 2\nContent-Type: x\n\n[]"].concat();
        let mut stream = &stream[..];
        assert!(read(&mut stream).unwrap().is_err());
        assert_eq!(read(&mut stream), Some(Ok(serde_json::json!([]))));
        assert_eq!(read(&mut stream), None);
    }
}
