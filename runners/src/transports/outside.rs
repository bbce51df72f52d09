//! One job on an outside port: its commands, its hand-over and its console.

use std::fs;

use tpbench_datasets::{DialogueStep, Error, Hook, JOB, OutsideTable};

use super::console::{Console, ConsoleEvent, Fault, Started};
use super::dialogue::Dialogue;
use super::hook::Context;
use super::link::Link;
use super::signals::{Deferral, check_signals};
use super::stream::{Stream, Wire};

/// The user's commands, and what each of them is told.
pub struct Commands {
    pub settings: OutsideTable,
    context: Context,
}

/// Leads a job with the sum that `ports/outside/export.c` checks.
fn summed(job: &str) -> String {
    let bytes = job.bytes().filter(|&byte| byte > b' ');
    let sum = bytes.fold(0x811c_9dc5_u32, |sum, byte| {
        (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    format!("sum={sum} {job}")
}

fn lines(step: &DialogueStep, job: &str) -> Vec<String> {
    let Some(most) = step.line_bytes else {
        return vec![step.line.replace(JOB, job)];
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

impl Commands {
    pub fn new(settings: &OutsideTable) -> Self {
        let mut env = settings.env.clone();
        env.insert("PWD".to_owned(), settings.directory.display().to_string());
        let image = (settings.directory).join(settings.image.clone().unwrap_or_default());
        Self {
            settings: settings.clone(),
            context: Context { image, env },
        }
    }

    fn run(&self, name: &str, hook: &Option<Hook>, job: &str) -> Result<(), Fault> {
        let hook = (hook.as_ref()).map(|hook| hook.map(|word| word.replace(JOB, job)));
        // A `stop` runs to its end, because an interrupt may be what called for it.
        self.context.run(name, hook.as_ref(), || match name {
            "stop" => Ok(()),
            _ => check_signals(),
        })
    }

    pub fn build(&self) -> Result<(), Error> {
        let _deferral = Deferral::begin();
        let built = self.run("build", &self.settings.build, "");
        built.map_err(|why| {
            let folder = self.settings.directory.display();
            Error::target(why, format!("run it yourself in {folder}"))
        })
    }

    /// A start that fails gives a console that has stopped, so that it may be tried again.
    pub fn start(&self, job: &str, stall_seconds: u32) -> Started<'_> {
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
        let (deferral, mut transcript) = (Deferral::begin(), Vec::new());
        let link = self.open(&job, stall_seconds, &mut transcript);
        let mut stream = Stream::new(link, stall_seconds);
        (stream.unread, stream.is_paced) = (transcript, self.settings.paced);
        Ok(Box::new(OutsideJob {
            commands: self,
            job,
            stream,
            _deferral: deferral,
        }))
    }

    fn open(&self, job: &str, stall_seconds: u32, transcript: &mut Vec<u8>) -> Result<Link, Fault> {
        let settings = &self.settings;
        self.run("prepare", &settings.prepare, job)?;
        let console = settings.console.map(|word| word.replace(JOB, job));
        let mut link = Link::open(&console, &self.context)?;
        self.run("start", &settings.start, job)?;
        let mut dialogue = Dialogue::new(&mut link, transcript, stall_seconds);
        for step in &settings.dialogue {
            for line in lines(step, job) {
                dialogue.expect(&format!("the prompt {:?}", step.expect), &step.expect)?;
                dialogue.link.write((line + "\n").as_bytes())?;
            }
        }
        Ok(link)
    }
}

struct OutsideJob<'a> {
    commands: &'a Commands,
    job: String,
    stream: Stream<Link>,
    _deferral: Deferral,
}

impl Console for OutsideJob<'_> {
    fn proceed(&mut self) {
        self.stream.proceed();
    }

    fn listen(&mut self) -> Result<ConsoleEvent, Error> {
        self.stream.listen()
    }
}

impl Drop for OutsideJob<'_> {
    fn drop(&mut self) {
        // The console closes first.
        self.stream.wire = Err(String::new());
        let commands = self.commands;
        if let Err(why) = commands.run("stop", &commands.settings.stop, &self.job) {
            eprintln!("warning: {why}");
        }
    }
}
