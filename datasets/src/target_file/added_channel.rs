//! The text of a target file that adds one channel of two symbols to another.

use toml::{Table, Value};

use super::file::TargetFile;

pub struct AddedChannel<'a> {
    pub name: &'a str,
    pub about: &'a str,
    /// Its C, or else that lies beside the target file as `NAME.c`.
    pub source: Option<&'a str>,
    pub slice_us: Option<u64>,
    /// A built-in channel whose baseline it shares, and whose effect the same scenarios remove.
    pub like: Option<&'a str>,
}

fn list_in<'a>(table: &'a mut Table, key: &str) -> impl Iterator<Item = &'a mut Table> + use<'a> {
    let list = table.get_mut(key).and_then(Value::as_array_mut);
    list.into_iter().flatten().filter_map(Value::as_table_mut)
}

fn push(table: &mut Table, key: &str, value: Value) {
    if let Value::Array(list) = table.entry(key).or_insert(Value::Array(Vec::new())) {
        list.push(value);
    }
}

impl TargetFile {
    /// If it `extends` this file, which must then be built in, it holds only what it adds.
    pub fn with_channel(&self, added: &AddedChannel, extends: bool) -> String {
        let (name, mut file) = (added.name, self.text.parse::<Table>().unwrap_or_default());
        let mut changed = Vec::new();
        for scenario in list_in(&mut file, "scenario") {
            let mut removed = scenario
                .get("removes")
                .and_then(Value::as_array)
                .into_iter()
                .flatten();
            if removed.any(|one| one.as_str() == added.like) {
                push(scenario, "removes", name.into());
                changed.push(Value::from(scenario.clone()));
            }
        }
        if extends {
            file = Table::from_iter([("extends".to_owned(), self.name.clone().into())]);
            changed
                .into_iter()
                .for_each(|scenario| push(&mut file, "scenario", scenario));
        }
        // Their text is in the file, wherever that now lies.
        list_in(&mut file, "own_channel").for_each(|own| drop(own.remove("files")));

        let about = added.about;
        let mut own = toml::toml! { name = name
        about = about
        symbols = 2 };
        let c_file = format!("{name}.c");
        match added.source {
            Some(text) => own.insert(
                "text".to_owned(),
                Table::from_iter([(c_file, text.into())]).into(),
            ),
            None => own.insert("files".to_owned(), vec![c_file].into()),
        };
        push(&mut file, "own_channel", own.into());

        let baseline = added
            .like
            .and_then(|like| self.channels.get(like)?.baseline.clone());
        let slice_us = added.slice_us.map(|slice_us| Value::from(slice_us as i64));
        let keys = [
            ("baseline", baseline.map(Value::from)),
            ("slice_us", slice_us),
        ];
        let tuning: Table = keys
            .into_iter()
            .filter_map(|(key, value)| Some((key.to_owned(), value?)))
            .collect();
        if let Value::Table(channels) = file.entry("channel").or_insert(Table::new().into()) {
            channels.insert(name.to_owned(), tuning.into());
        }
        file.to_string()
    }
}
