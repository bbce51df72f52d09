//! QEMU's machine protocol (QMP), which stops and continues a guest and names its threads.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use serde_json::{Value, json};

pub struct Monitor(BufReader<UnixStream>);

impl Monitor {
    pub fn new(stream: UnixStream, patience_seconds: u32) -> io::Result<Self> {
        stream.set_read_timeout(Some(Duration::from_secs(patience_seconds.into())))?;
        Ok(Self(BufReader::new(stream)))
    }

    /// Passes over the greeting and any events.
    pub fn ask(&mut self, command: &str) -> io::Result<Value> {
        let request = format!("{}\n", json!({ "execute": command }));
        self.0.get_ref().write_all(request.as_bytes())?;
        for line in (&mut self.0).lines() {
            let mut reply: Value = serde_json::from_str(&line?)?;
            if let Some(answer) = reply.get_mut("return") {
                return Ok(answer.take());
            }
            if let Some(refusal) = reply["error"]["desc"].as_str() {
                return Err(io::Error::other(refusal.to_owned()));
            }
        }
        Err(io::ErrorKind::UnexpectedEof.into())
    }

    /// The host's thread for each of the guest's CPUs, in their order.
    pub fn cpu_threads(&mut self) -> io::Result<Vec<i32>> {
        let cpus: Vec<Value> = serde_json::from_value(self.ask("query-cpus-fast")?)?;
        let thread = |mut cpu: Value| Ok(serde_json::from_value(cpu["thread-id"].take())?);
        cpus.into_iter().map(thread).collect()
    }
}
