//! The one way to declare parameters.
//!
//! Sliders, tooltips, validation, `--set`, `params` and the reference page all derive from the declaration:
//!
//! | In the declaration | Becomes |
//! |---|---|
//! | The doc comment | The help and the tooltip |
//! | `title = ".."` | The label |
//! | `range(min, max)`, or `inner(range(..))` on an array | The slider's ends and the accepted values |
//! | `length(max = ..)` | The longest accepted list |
//! | `extend("unit" = "..")` | The unit |
//! | `extend("log" = true)` | A logarithmic slider |
//! | `extend("group" = "..")` | A heading within the part's section of the panel |
//! | `= value` | The default |

/// Declares a struct of parameters, with each default beside its field.
macro_rules! parameters {
    (
        $(#[$attribute:meta])*
        struct $name:ident {
            $($(#[$field_attribute:meta])* $field:ident: $kind:ty = $default:expr,)*
        }
    ) => {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        $(#[$attribute])*
        pub(crate) struct $name {
            $($(#[$field_attribute])* pub(crate) $field: $kind,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    };
}

/// Declares the choices of one parameter. Presets spell them in snake case.
macro_rules! choices {
    ($(#[$attribute:meta])* enum $name:ident { $($(#[$choice_attribute:meta])* $choice:ident,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "snake_case")]
        $(#[$attribute])*
        pub(crate) enum $name {
            $($(#[$choice_attribute])* $choice,)*
        }
    };
}

/// Declares the root settings. Each field is converted to and from TOML alone, so that an edit costs only what it
/// touches. The fields `script` and `saved` are no parameters, and are left out of the values.
macro_rules! sections {
    ($(#[$attribute:meta])* struct $name:ident { $($(#[$field_attribute:meta])* $field:ident: $kind:ty,)* }) => {
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        $(#[$attribute])*
        pub(crate) struct $name {
            $($(#[$field_attribute])* pub(crate) $field: $kind,)*
        }

        impl $name {
            /// Sets the value at a dotted key, both of which have been checked against the schema.
            fn assign(&mut self, key: &str, value: toml::Value) -> Result<(), $crate::settings::SettingsError> {
                let (section, rest) = key.split_once('.').map_or((key, None), |(section, rest)| (section, Some(rest)));
                match section {
                    $(stringify!($field) => $crate::settings::assign_within(&mut self.$field, rest, value),)*
                    _ => $crate::settings::refuse!("unknown key `{key}`"),
                }
            }

            /// Brings up to date the `values` that were taken from `old`.
            pub(crate) fn refresh_values(&self, old: Option<&Self>, values: &mut toml::Table) {
                $(if !matches!(stringify!($field), "script" | "saved") && old.is_none_or(|old| old.$field != self.$field) {
                    values.insert(stringify!($field).to_owned(), $crate::settings::to_value(&self.$field));
                })*
            }
        }
    };
}
