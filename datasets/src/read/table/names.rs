//! What the name of a column says about it.

use crate::read::numbers::{is_one_of, number};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Input,
    Output,
    /// The time at which the row was measured.
    Clock,
    Count,
    /// A histogram's heights as fractions.
    Share,
    /// The number of the row.
    Index,
    Group,
}
use Role::*;

/// In order of precedence, so that a `cycle count` is an output. The first two leave no doubt.
const WORDS: [(Role, &str); 10] = [
    (Input, "input,inputs,secret,secrets,symbol,symbols"),
    (Output, "output,outputs"),
    (Clock, "timestamp,stamp,date,datetime,epoch"),
    (Output, "out,time,times,timing,cycle,cycles,tick,ticks"),
    (
        Output,
        "latency,duration,delay,elapsed,runtime,measurement,result,ns,us,ms",
    ),
    (Input, "in,sec,label,class,sent,sender"),
    (
        Index,
        "index,idx,unnamed,id,i,no,row,trial,iteration,iterations,iter,iters,seq",
    ),
    (
        Count,
        "count,counts,n,freq,frequency,occurrences,weight,samples",
    ),
    (
        Share,
        "probability,prob,share,fraction,proportion,percent,percentage,density",
    ),
    (
        Group,
        "bench,benchname,benchmark,group,test,scenario,run,core,cpu,set,line,probe",
    ),
];

/// `in` counts only alone, because of `time in cycles`.
fn find(table: &[(Role, &str)], name: &str) -> Option<Role> {
    let words = name.split(|c: char| !c.is_alphabetic());
    let words = words.filter(|word| word.len() == name.len() || !word.eq_ignore_ascii_case("in"));
    let is_named = |entry: &&(Role, &str)| words.clone().any(|word| is_one_of(entry.1, word));
    table.iter().find(is_named).map(|entry| entry.0)
}

/// The role that a name states outright.
pub(super) fn stated(name: &str) -> Option<Role> {
    find(&WORDS[..2], name)
}

/// The role that a name states or suggests.
pub(super) fn role(name: &str) -> Option<Role> {
    find(&WORDS, name).or(is_one_of("sample,#", name).then_some(Index))
}

/// The place in a vector that a name such as `output_3` gives.
pub(super) fn vector_index(name: &str) -> Option<usize> {
    name.to_lowercase().strip_prefix("output_")?.parse().ok()
}

pub(super) fn is_unit(name: &str) -> bool {
    name.starts_with(['(', '[']) || is_one_of(",-,s,ns,us,µs,μs,ms,cycles,ticks", name)
}

/// A damaged sample, such as `nan nan`, must not pass for a header.
pub(super) fn is_name(field: &str) -> bool {
    field.parse::<f64>().is_err() && number(field).is_none()
}
