//! Types the program into a logged-in shell, where there is no other way to copy it.

use std::io::Write;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use tpbench_datasets::sha256;

use super::agent::AGENT;
use super::line_wire::LineWire;

/// A line of base64 has 76 characters, far below any terminal's limit.
const LINE_BYTES: usize = 57;
/// A part takes 1.7 s at 115200 baud, and is sent again if its hash is wrong.
const PART_LINES: usize = 256;
const TRIES: usize = 5;
const KNOCK: Duration = Duration::from_millis(500);
const CTRL_C: &str = "\x03";
/// The status of a command that the shell did not find.
const NOT_FOUND: u32 = 127;

/// Every command stays under 256 characters, which is all that some line editors take.
pub struct Shell<'a> {
    wire: &'a mut LineWire,
    patience: Duration,
    commands: u32,
}

impl<'a> Shell<'a> {
    pub fn new(wire: &'a mut LineWire, patience: Duration) -> Self {
        Self {
            wire,
            patience,
            commands: 0,
        }
    }

    /// Leaves the agent starting from `path`.
    pub fn install(&mut self, program: &[u8], path: &str) -> Result<(), String> {
        self.wake()?;
        self.must(&format!("tp_f={path}"), "set a variable")?;
        let installed = self.upload(program);
        let tidy = "rm -f $tp_f.part $tp_f.text $tp_f.raw";
        self.wire.send(&match installed {
            // The agent removes itself, unless it cannot start.
            Ok(()) => format!("{tidy}; $tp_f {AGENT}; rm -f $tp_f; echo @tp''a gone"),
            Err(_) => format!("{CTRL_C}\n{tidy} $tp_f"),
        })?;
        installed
    }

    fn upload(&mut self, program: &[u8]) -> Result<(), String> {
        self.must("true >$tp_f.text", "write to its `directory`")?;
        self.must("echo | head -n 1 | sha256sum", "run `head` and `sha256sum`")?;
        let decode = match self.status("base64 -d </dev/null")? {
            0 => "base64 -d <$tp_f.text >$tp_f.raw",
            _ if self.status("uudecode </dev/null")? != NOT_FOUND => {
                "{ echo begin-base64 600 $tp_f.raw; cat $tp_f.text; echo ====; } | uudecode"
            }
            _ => return Err("the device has neither `base64` nor `uudecode`".to_owned()),
        };
        let (payload, unpack) = match self.status("gunzip </dev/null")? {
            NOT_FOUND => (program.to_vec(), "cat"),
            _ => (gzip(program), "gunzip"),
        };
        for part in payload.chunks(LINE_BYTES * PART_LINES) {
            self.append(part)?;
        }
        self.must(decode, "decode the program")?;
        let command = format!("{unpack} <$tp_f.raw >$tp_f && chmod 700 $tp_f");
        self.must(&command, "unpack the program")?;
        self.must(
            &has_hash("$tp_f", program),
            "keep an intact copy of the program",
        )
    }

    fn append(&mut self, part: &[u8]) -> Result<(), String> {
        let lines = part.chunks(LINE_BYTES).map(|line| STANDARD.encode(line));
        let lines: Vec<_> = lines.collect();
        let check = has_hash("$tp_f.part", (lines.join("\n") + "\n").as_bytes());
        let command = format!(
            "echo @tp''s more; head -n {} >$tp_f.part && {check}",
            lines.len()
        );
        for _ in 0..TRIES {
            let mark = self.type_in(&command)?;
            // Until then a line editor has the terminal, and would take the text for commands.
            let asked = |line: &str| line.ends_with("@tps more").then_some(());
            if self.wire.expect(self.patience, asked)?.is_some() {
                lines.iter().try_for_each(|line| self.wire.send(line))?;
                if self.outcome(&mark, self.patience)? == Some(0) {
                    return self.must("cat $tp_f.part >>$tp_f.text", "store the program");
                }
            }
            self.wake()?;
        }
        Err(format!("a part of the program was garbled {TRIES} times"))
    }

    /// Ctrl-C comes only once the shell has failed to answer.
    fn wake(&mut self) -> Result<(), String> {
        let deadline = Instant::now() + self.patience;
        self.wire.send("")?;
        let mut knock = KNOCK;
        while Instant::now() < deadline {
            let mark = self.type_in("true")?;
            if self.outcome(&mark, knock)?.is_some() {
                return Ok(());
            }
            self.wire.send(CTRL_C)?;
            knock += KNOCK;
        }
        Err("no shell answers on the console".to_owned())
    }

    /// Returns what will come before its status. The quotes keep the echo from matching.
    fn type_in(&mut self, command: &str) -> Result<String, String> {
        self.commands += 1;
        let number = self.commands;
        self.wire
            .send(&format!("{command}; echo @tp''s {number}=$?"))?;
        Ok(format!("@tps {number}="))
    }

    fn outcome(&mut self, mark: &str, patience: Duration) -> Result<Option<u32>, String> {
        let status = |line: &str| line.split_once(mark)?.1.parse().ok();
        self.wire.expect(patience, status)
    }

    fn status(&mut self, command: &str) -> Result<u32, String> {
        let mark = self.type_in(command)?;
        let status = self.outcome(&mark, self.patience)?;
        status.ok_or_else(|| "the device's shell stopped answering".to_owned())
    }

    fn must(&mut self, command: &str, purpose: &str) -> Result<(), String> {
        match self.status(command)? {
            0 => Ok(()),
            _ => Err(format!("the device cannot {purpose}")),
        }
    }
}

/// A command that succeeds if the file holds these bytes.
fn has_hash(file: &str, bytes: &[u8]) -> String {
    let hash = sha256(bytes);
    format!("case $(sha256sum <{file}) in {hash}*) true;; *) false;; esac")
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    let packed = encoder.write_all(bytes).and_then(|()| encoder.finish());
    packed.expect("writing to memory cannot fail")
}
