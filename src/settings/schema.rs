//! The parameters as data, read from their declarations.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

/// The shape of a whole preset, and its parameters.
pub(crate) struct Schema {
    pub(super) root: Kind,
    parameters: Vec<Field>,
}

impl Schema {
    /// Reads the declarations of the root settings `T`.
    pub(crate) fn of<T: JsonSchema>() -> Self {
        let generator = SchemaSettings::default().with(|settings| settings.inline_subschemas = true).into_generator();
        let (root, mut parameters) = (read_kind(generator.into_root_schema_for::<T>().as_value()), Vec::new());
        collect_leaves(&root, "", &mut parameters);
        parameters.retain(|field| field.key != "script");
        Self { root, parameters }
    }

    /// Every parameter, in the order of declaration.
    pub(crate) fn parameters(&self) -> &[Field] {
        &self.parameters
    }

    pub(crate) fn parameter(&self, key: &str) -> Option<&Field> {
        self.parameters.iter().find(|field| field.key == key)
    }
}

/// What a value may be.
#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Number {
        min: f64,
        max: f64,
        whole: bool,
    },
    Toggle,
    Choice(Vec<Choice>),
    Text,
    /// Numbers as text of any length, which whoever unpacks them checks.
    Packed,
    List {
        item: Box<Kind>,
        least: usize,
        most: usize,
    },
    Table(Vec<Field>),
    /// A table from parameter keys to their values.
    Edits,
}

#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub(crate) name: String,
    /// What the panel calls it.
    pub(crate) label: String,
    pub(crate) help: String,
}

/// A named value. In [`Schema::parameters`] the name is the whole dotted key.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub(crate) key: String,
    pub(crate) label: String,
    pub(crate) help: String,
    pub(crate) unit: String,
    pub(crate) group: String,
    pub(crate) logarithmic: bool,
    pub(crate) colour: bool,
    pub(crate) required: bool,
    pub(crate) kind: Kind,
}

impl Field {
    /// The values that it takes, in brief.
    pub(crate) fn accepted(&self) -> String {
        let span = |min: f64, max: f64| format!("{min} to {max} {}", self.unit).trim_end().to_owned();
        match &self.kind {
            Kind::Number { min, max, .. } => span(*min, *max),
            Kind::Choice(choices) => super::check::list(choices.iter().map(|choice| choice.name.as_str())),
            Kind::List { item, most, .. } => match **item {
                Kind::Number { min, max, .. } => format!("{most} numbers, each {}", span(min, max)),
                _ => super::check::describe(&self.kind),
            },
            other => super::check::describe(other),
        }
    }
}

/// `name` within the table at `prefix`, as a dotted key.
pub(super) fn join(prefix: &str, name: &str) -> String {
    if prefix.is_empty() { name.to_owned() } else { format!("{prefix}.{name}") }
}

fn collect_leaves(kind: &Kind, prefix: &str, leaves: &mut Vec<Field>) {
    let Kind::Table(fields) = kind else { return };
    for field in fields {
        let key = join(prefix, &field.key);
        match field.kind {
            Kind::Table(_) => {
                let first = leaves.len();
                collect_leaves(&field.kind, &key, leaves);
                let ungrouped = leaves[first..].iter_mut().filter(|leaf| leaf.group.is_empty());
                ungrouped.for_each(|leaf| leaf.group.clone_from(&field.group));
            }
            _ => leaves.push(Field { key, ..field.clone() }),
        }
    }
}

fn read_kind(schema: &Value) -> Kind {
    // An optional value is described as its type or null.
    if let Some(present) = schema["anyOf"].get(0) {
        return read_kind(present);
    }
    let choices = read_choices(schema);
    if !choices.is_empty() {
        return Kind::Choice(choices);
    }
    let bound = |name: &str, otherwise: f64| schema[name].as_f64().unwrap_or(otherwise);
    let limit = |name: &str, otherwise: f64| {
        if schema[name].is_f64() { shortest(bound(name, 0.0)) } else { bound(name, otherwise) }
    };
    match schema["type"].get(0).unwrap_or(&schema["type"]).as_str() {
        Some(number @ ("number" | "integer")) => Kind::Number {
            min: limit("minimum", f64::MIN),
            max: limit("maximum", f64::MAX),
            whole: number == "integer",
        },
        Some("boolean") => Kind::Toggle,
        Some("string") if schema["contentEncoding"].is_string() => Kind::Packed,
        Some("string") => Kind::Text,
        Some("array") => Kind::List {
            item: Box::new(read_kind(&schema["items"])),
            least: bound("minItems", 0.0) as usize,
            most: bound("maxItems", f64::MAX) as usize,
        },
        _ => match schema["properties"].as_object() {
            Some(fields) => Kind::Table(fields.iter().map(|(name, field)| read_field(name, field, schema)).collect()),
            None => Kind::Edits,
        },
    }
}

fn read_choices(schema: &Value) -> Vec<Choice> {
    let each = |name: &str| schema[name].as_array().into_iter().flatten();
    let names = each("enum").chain([&schema["const"]]).filter_map(Value::as_str);
    let own = names.map(|name| Choice { name: name.to_owned(), label: name.replace('_', " "), help: String::new() });
    let documented = each("oneOf").flat_map(|option| {
        read_choices(option).into_iter().map(|choice| Choice {
            label: option["title"].as_str().map_or(choice.label, str::to_owned),
            help: text(option, "description"),
            name: choice.name,
        })
    });
    own.chain(documented).collect()
}

fn read_field(name: &str, schema: &Value, parent: &Value) -> Field {
    Field {
        key: name.to_owned(),
        label: text(schema, "title"),
        help: text(schema, "description"),
        unit: text(schema, "unit"),
        group: text(schema, "group"),
        logarithmic: schema["log"] == true,
        colour: schema["colour"] == true,
        required: parent["required"].as_array().is_some_and(|names| names.iter().any(|required| required == name)),
        kind: read_kind(schema),
    }
}

/// An attribute's text, without the line breaks of the doc comment that it came from.
fn text(schema: &Value, name: &str) -> String {
    schema[name].as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Undoes the widening of `f32`, which turns 0.1 into 0.10000000149.
pub(super) fn shortest(number: f64) -> f64 {
    (number as f32).to_string().parse().unwrap_or(number)
}
