//! `wobblebox params`: the list of parameters, as Markdown or JSON.

use std::io::Write;

use anyhow::Result;
use serde_json::{Value, json};

use crate::settings::lookup;
use crate::settings::schema::{Field, Kind};
use crate::world::settings::SCHEMA;
use crate::world::settings::Settings;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Print a JSON array in place of Markdown tables
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let (defaults, mut out) = (Settings::default().values(), std::io::stdout().lock());
    if arguments.json {
        let list: Vec<Value> =
            SCHEMA.parameters().iter().map(|field| as_json(field, lookup(&defaults, &field.key))).collect();
        return Ok(writeln!(out, "{}", serde_json::to_string_pretty(&list)?)?);
    }
    writeln!(
        out,
        "# Parameters\n\nThis page is the output of `wobblebox params`. A scene may start from other values than these defaults."
    )?;
    let section = |field: &Field| field.key.split_once('.').map_or("general", |(section, _)| section).to_owned();
    for fields in SCHEMA.parameters().chunk_by(|a, b| section(a) == section(b)) {
        writeln!(out, "\n## {}\n\n| Key | Default | Values | Meaning |\n|---|---|---|---|", section(&fields[0]))?;
        for field in fields {
            let default = lookup(&defaults, &field.key).map_or("none".to_owned(), |value| format!("`{value}`"));
            writeln!(out, "| `{}` | {default} | {} | {} |", field.key, field.accepted(), field.help)?;
        }
    }
    Ok(())
}

fn as_json(field: &Field, default: Option<&toml::Value>) -> Value {
    let mut entry = json!({ "key": field.key, "default": default, "help": field.help });
    match &field.kind {
        Kind::Number { min, max, whole } => {
            let bound = |bound: f64| if *whole { json!(bound as i64) } else { json!(bound) };
            (entry["min"], entry["max"], entry["unit"]) = (bound(*min), bound(*max), json!(field.unit));
        }
        Kind::Choice(choices) => entry["choices"] = choices.iter().map(|choice| choice.name.as_str()).collect(),
        _ => {}
    }
    entry
}
