//! Parts a log into boots, and a boot into jobs.

use std::collections::BTreeMap;
use std::ops::Range;

use tpbench_datasets::Error;

use super::description::Description;
use super::lines::{Body, Line};
use crate::records::lines::contains;
use crate::records::record::MARK;

/// One boot of one image. Records of two boots have the same tags, and must never meet.
pub struct Boot {
    pub image: u32,
    place: usize,
    span: Range<usize>,
    /// Where in the log each job's mark stands.
    marks: BTreeMap<usize, usize>,
}

impl Boot {
    /// How many jobs began, the end counting as one.
    pub fn reach(&self) -> usize {
        self.marks.len()
    }

    /// The part of the log that holds a job's records, and its neighbours' where marks were lost.
    pub fn span_of(&self, job: usize) -> Range<usize> {
        let before = self.marks.range(..=job).next_back();
        let after = self.marks.range(job + 1..).next();
        let start = before.map_or(self.span.start, |mark| *mark.1);
        start..after.map_or(self.span.end, |mark| *mark.1).max(start)
    }
}

pub struct Boots {
    /// Never empty.
    pub boots: Vec<Boot>,
    /// Each image's count of parts, and those that some copy of its description gave.
    parts: BTreeMap<u32, (usize, BTreeMap<usize, Vec<u8>>)>,
}

impl Boots {
    pub fn of(log: &[u8]) -> Result<Self, Error> {
        let (mut boots, mut parts) = (Vec::<Boot>::new(), BTreeMap::new());
        let mut at = 0;
        for text in log.split_inclusive(|&byte| byte == b'\n') {
            for Line { image, place, body } in Line::find(text) {
                let goes_on = |boot: &Boot| boot.image == image && boot.place <= place;
                let mut boot = boots.pop_if(|boot| goes_on(boot)).unwrap_or_else(|| {
                    if let Some(earlier) = boots.last_mut() {
                        earlier.span.end = at;
                    }
                    Boot {
                        image,
                        place,
                        span: at..log.len(),
                        marks: BTreeMap::new(),
                    }
                });
                boot.place = place;
                match body {
                    Body::Job(number) => drop(boot.marks.entry(number).or_insert(at)),
                    Body::Part { index, of, bytes } => {
                        let (_, known) = parts.entry(image).or_insert((of, BTreeMap::new()));
                        known.insert(index, bytes);
                    }
                }
                boots.push(boot);
            }
            at += text.len();
        }
        match boots.is_empty() {
            true => Err(not_an_images_log(log)),
            false => Ok(Self { boots, parts }),
        }
    }

    /// The index of the boot that the user named, or else of the last that came furthest.
    pub fn choose(&self, named: Option<usize>) -> Result<usize, Error> {
        let count = self.boots.len();
        let help = format!("choose one with --boot, from 1 to {count} in the log's order");
        match named {
            Some(number) if (1..=count).contains(&number) => Ok(number - 1),
            Some(number) => Err(Error::usage(format!("the log has no boot {number}"), help)),
            None => {
                let furthest = (0..count).max_by_key(|&index| self.boots[index].reach());
                let furthest = furthest.unwrap_or(0);
                let image = self.boots[furthest].image;
                match self.boots.iter().all(|boot| boot.image == image) {
                    true => Ok(furthest),
                    false => Err(Error::usage(
                        format!("the log holds {count} boots, of different images"),
                        help,
                    )),
                }
            }
        }
    }

    pub fn description(&self, image: u32) -> Result<Description, Error> {
        let damaged = |how: String| {
            Error::usage(
                format!("the image's description in the log is damaged: {how}"),
                "the image prints it first and last; capture the whole boot again, raw and \
                 without wrapping lines",
            )
        };
        let Some((of, known)) = self.parts.get(&image) else {
            return Err(damaged("none of its lines is there".to_owned()));
        };
        if known.len() < *of {
            let lost = of - known.len();
            return Err(damaged(format!("no copy has {lost} of its {of} lines")));
        }
        let json: Vec<_> = known.values().flatten().copied().collect();
        if crc32fast::hash(&json) != image {
            return Err(damaged("its checksum is wrong".to_owned()));
        }
        serde_json::from_slice(&json).map_err(|error| {
            Error::usage(
                format!("cannot read the image's description: {error}"),
                "import with the release of tpbench that wrote the image",
            )
        })
    }
}

fn not_an_images_log(log: &[u8]) -> Error {
    match contains(log, MARK) {
        true => Error::usage(
            "the log holds records, but no intact line of an image's description",
            "import reads the console of an image from `tpbench image`, captured raw from its \
             start; the console.log of a run is not one",
        ),
        false => Error::usage(
            "the log holds no tpbench records",
            "boot an image from `tpbench image`, and capture the board's console at 115200 baud as \
             plain text; unpack a compressed log first",
        ),
    }
}
