//! `tpbench schema`: the JSON Schemas of the files that users read and write.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};
use tpbench_datasets::{Error, Results, TargetFile};
use tpbench_gate::{Decision, Policy};

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The kind of file
    kind: Kind,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// A run's results.json
    Results,
    /// A gate's policy
    Policy,
    /// A target file
    Target,
    /// What `gate --json` prints
    Decision,
}

pub fn main(args: Args) -> Result<(), Error> {
    output::print_json(&match args.kind {
        Kind::Results => schema::<Results>(),
        Kind::Policy => schema::<Policy>(),
        Kind::Target => target(),
        Kind::Decision => schema::<Decision>(),
    })
}

/// Draft 7 is the latest that editors of TOML understand.
fn schema<T: JsonSchema>() -> Schema {
    let generator = SchemaSettings::draft07().into_generator();
    generator.into_root_schema_for::<T>()
}

/// A file with `extends` inherits the keys that any other file needs.
fn target() -> Schema {
    let mut schema = schema::<TargetFile>();
    let required = schema.remove("required").unwrap_or(Value::Array(vec![]));
    let either = json!([{ "required": ["extends"] }, { "required": required }]);
    schema.insert("anyOf".to_owned(), either);
    if let Some(description) = schema.pointer_mut("/properties/extends/description") {
        *description = "A built-in target. This file then holds only what differs.".into();
    }
    schema
}
