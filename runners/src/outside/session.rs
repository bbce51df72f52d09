//! One job on an outside port: its commands, its hand-over and its console.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, mem};

use super::settings::{JOB, Settings, Step};
use crate::board::{Context, Deferral, Dialogue, Hook, Line, Link, check_interrupt};
use crate::records::Watchdog;
use crate::tail::Tail;
use crate::{Console, Error, Heard};

/// The user's commands, and what each of them is told.
pub(super) struct Commands {
    pub settings: Settings,
    image: PathBuf,
    env: BTreeMap<String, String>,
}

/// Leads a job with the sum that `ports/outside/export.c` checks.
fn summed(job: &str) -> String {
    let bytes = job.bytes().filter(|&byte| byte > b' ');
    let sum = bytes.fold(0x811c_9dc5_u32, |sum, byte| {
        (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    format!("sum={sum} {job}")
}

fn with_job(arguments: &[String], job: &str) -> Vec<String> {
    arguments.iter().map(|a| a.replace(JOB, job)).collect()
}

impl Step {
    fn lines(&self, job: &str) -> Vec<String> {
        let Some(most) = self.line_bytes else {
            return vec![self.line.replace(JOB, job)];
        };
        let mut lines = Vec::<String>::new();
        for word in job.split(' ') {
            match lines.last_mut() {
                Some(line) if line.len() + 1 + word.len() < most => *line += &format!(" {word}"),
                _ => lines.push(word.to_owned()),
            }
        }
        lines.push(String::new());
        lines
    }
}

impl Commands {
    pub fn new(settings: &Settings) -> Self {
        let mut env = settings.env.clone();
        env.insert("PWD".to_owned(), settings.directory.display().to_string());
        Self {
            image: (settings.directory).join(settings.image.clone().unwrap_or_default()),
            settings: settings.clone(),
            env,
        }
    }

    fn context(&self) -> Context<'_> {
        Context {
            image: &self.image,
            env: &self.env,
        }
    }

    fn run(&self, name: &str, hook: Option<&Hook>, job: &str) -> Result<(), String> {
        let hook = hook.map(|hook| Hook {
            run: with_job(&hook.run, job),
            ..hook.clone()
        });
        // A `stop` runs to its end, because an interrupt may be what called for it.
        self.context().run(name, hook.as_ref(), || match name {
            "stop" => Ok(()),
            _ => check_interrupt().map_err(|error| error.to_string()),
        })
    }

    pub fn build(&self) -> Result<(), Error> {
        let _deferral = Deferral::begin();
        let built = self.run("build", self.settings.build.as_ref(), "");
        built.map_err(|why| {
            let folder = self.settings.directory.display();
            Error::target(why, format!("run it yourself in {folder}"))
        })
    }

    /// A start that fails gives a console that has stopped, so that it may be tried again.
    pub fn start(&self, job: &str, stall_seconds: u32) -> Result<Session<'_>, Error> {
        let job = summed(job);
        if let Some(file) = &self.settings.job_file {
            let path = self.settings.directory.join(file);
            fs::write(&path, &job).map_err(|error| {
                Error::usage(
                    format!("cannot write the job to {}: {error}", path.display()),
                    "check `job_file` in the target file",
                )
            })?;
        }
        let mut session = Session {
            commands: self,
            job,
            link: Err(String::new()),
            unheard: Vec::new(),
            tail: Tail::default(),
            watchdog: Watchdog::new(stall_seconds),
            _deferral: Deferral::begin(),
        };
        session.link = session.open();
        Ok(session)
    }
}

pub(super) struct Session<'a> {
    commands: &'a Commands,
    job: String,
    /// Or why there is none.
    link: Result<Link, String>,
    /// What came during the dialogue.
    unheard: Vec<u8>,
    tail: Tail,
    watchdog: Watchdog,
    _deferral: Deferral,
}

impl Session<'_> {
    fn open(&mut self) -> Result<Link, String> {
        let (commands, job) = (self.commands, &self.job);
        let settings = &commands.settings;
        commands.run("prepare", settings.prepare.as_ref(), job)?;
        let line = match &settings.console {
            Line::Command(arguments) => Line::Command(with_job(arguments, job)),
            line => line.clone(),
        };
        let mut link = Link::open(&line, commands.context())?;
        commands.run("start", settings.start.as_ref(), job)?;
        let mut dialogue = Dialogue {
            link: &mut link,
            transcript: &mut self.unheard,
            unread: Vec::new(),
            patience: Duration::from_secs(self.watchdog.seconds.into()),
        };
        for step in &settings.dialogue {
            for line in step.lines(job) {
                dialogue.expect(&format!("the prompt {:?}", step.expect), &step.expect)?;
                dialogue.link.write((line + "\n").as_bytes())?;
            }
        }
        Ok(link)
    }

    fn hear(&mut self) -> Result<Vec<u8>, String> {
        if !self.unheard.is_empty() {
            self.watchdog.note(Instant::now(), &self.unheard);
            return Ok(mem::take(&mut self.unheard));
        }
        let link = self.link.as_mut().map_err(|why| why.clone())?;
        loop {
            if self.watchdog.has_expired() {
                return Err(format!("no record came for {} s", self.watchdog.seconds));
            }
            let since = Instant::now();
            let bytes = link.read()?;
            self.watchdog.note(since, &bytes);
            if !bytes.is_empty() {
                return Ok(bytes);
            }
        }
    }
}

impl Console for Session<'_> {
    fn proceed(&mut self) {
        self.watchdog.reset();
        if let (true, Ok(link)) = (self.commands.settings.paced, &self.link) {
            // If it has died, `listen` says how.
            let _ = link.write(b"\n");
        }
    }

    fn listen(&mut self) -> Result<Heard, Error> {
        let heard = self.hear().map_or_else(Heard::Stopped, Heard::Bytes);
        check_interrupt()?;
        Ok(self.tail.watch(heard))
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.link = Err(String::new());
        let stop = self.commands.settings.stop.as_ref();
        if let Err(why) = self.commands.run("stop", stop, &self.job) {
            eprintln!("warning: {why}");
        }
    }
}
