//! Settings as a command that opens them.

use toml::Value;

use super::{SCHEMA, Settings};
use crate::settings::{Edits, SettingsError, shorten_decimals};

/// Whose rules of quoting a command follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shell {
    Posix,
    /// cmd.exe.
    Windows,
}

impl Shell {
    pub(crate) const NATIVE: Self = if cfg!(windows) { Self::Windows } else { Self::Posix };

    /// cmd.exe takes no longer line, and Linux no longer argument.
    fn longest_command(self) -> usize {
        match self {
            Self::Posix => 131_071,
            Self::Windows => 8191,
        }
    }

    /// Wherever it can be done, a word is quoted so that both shells read it alike.
    pub(crate) fn quote(self, word: &str) -> String {
        match self {
            _ if word.chars().all(|letter| letter.is_ascii_alphanumeric() || "=._-/:".contains(letter)) => word.into(),
            _ if !word.contains(['"', '\\', '$', '`', '!', '%']) => format!("\"{word}\""),
            Self::Posix => shlex::try_quote(word).unwrap_or_default().into_owned(),
            // Quotes do not keep cmd.exe from expanding %NAME%, and a caret works only outside them.
            Self::Windows => word.split('%').map(quote_for_windows).collect::<Vec<_>>().join("^%"),
        }
    }
}

/// A quote is doubled, and so are the backslashes that come just before one.
fn quote_for_windows(text: &str) -> String {
    let quoted = |part: &str| format!("\"{part}{}\"", &part[part.trim_end_matches('\\').len()..]);
    text.split('"').map(quoted).collect()
}

impl Settings {
    /// A command that opens these settings, without their saved things, from any folder.
    pub(crate) fn command_line(&self, shell: Shell) -> Result<String, SettingsError> {
        let mut settings = Self { saved: Default::default(), ..self.clone() };
        for file in settings.paths_mut() {
            *file = std::path::absolute(&file).map_or(file.clone(), |whole| whole.to_string_lossy().into_owned());
        }
        let mut command = format!("wobblebox {}", self.scene);
        for (key, value) in settings.edits_from_scene()? {
            let bare = value.as_str().filter(|text| SCHEMA.parse_value(&key, text) == value).map(str::to_owned);
            command += &format!(" --set {}", shell.quote(&format!("{key}={}", bare.unwrap_or_else(|| inline(&value)))));
        }
        let (length, longest) = (command.len(), shell.longest_command());
        if length > longest {
            refuse!("the command would be too long, at {length} characters, for a shell that takes {longest}");
        }
        Ok(command)
    }

    /// The edits that turn the built-in scene into these settings.
    fn edits_from_scene(&self) -> Result<Edits, SettingsError> {
        let scene = self.built_in();
        let mut edits = self.differences_from(&scene);
        if let Some(mut script) = Value::try_from(&self.script).ok().filter(|_| self.script != scene.script) {
            shorten_decimals(&mut script);
            edits.insert("script".to_owned(), script);
        }
        // An edit may change a second parameter, as a threshold turns its automatic choice off, unless both are given.
        loop {
            let (mut edited, count) = (scene.clone(), edits.len());
            edited.edit(&edits)?;
            edits.extend(self.differences_from(&edited));
            match edits.len() > count {
                true => {}
                false if edited == *self => return Ok(edits),
                false => refuse!("these settings cannot all be given with --set"),
            }
        }
    }
}

/// A value as short TOML. Its strings take single quotes, which need no escape within a shell's double ones.
fn inline(value: &Value) -> String {
    let join = |items: Vec<String>| items.join(",");
    let key = |key: &str| if key.contains('.') { format!("'{key}'") } else { key.to_owned() };
    match value {
        Value::String(text) if !text.contains('\'') => format!("'{text}'"),
        Value::Array(items) => format!("[{}]", join(items.iter().map(inline).collect())),
        Value::Table(table) => {
            format!(
                "{{{}}}",
                join(table.iter().map(|(name, value)| format!("{}={}", key(name), inline(value))).collect())
            )
        }
        _ => value.to_string(),
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    /// The arguments that a program gets from a line typed into cmd.exe, by Microsoft's documented rules.
    fn split_as_windows(line: &str) -> Vec<String> {
        // First the shell, which removes carets outside quotes.
        let (mut passed, mut is_quoted, mut letters) = (String::new(), false, line.chars());
        while let Some(letter) = letters.next() {
            assert!(letter != '%' && (is_quoted || !"&|<>()".contains(letter)), "cmd.exe acts on {letter} in {line}");
            is_quoted ^= letter == '"';
            passed.extend(if letter == '^' && !is_quoted { letters.next() } else { Some(letter) });
        }
        // Then the program's start-up code.
        let (mut words, mut word, mut backslashes) = (Vec::new(), String::new(), 0);
        let mut letters = passed.chars().chain([' ']).peekable();
        while let Some(letter) = letters.next() {
            if letter == '\\' {
                backslashes += 1;
                continue;
            }
            let run = std::mem::take(&mut backslashes);
            word += &"\\".repeat(if letter == '"' { run / 2 } else { run });
            match letter {
                '"' if run % 2 == 1 || (is_quoted && letters.next_if_eq(&'"').is_some()) => word.push('"'),
                '"' => is_quoted ^= true,
                ' ' if !is_quoted => words.push(std::mem::take(&mut word)),
                _ => word.push(letter),
            }
        }
        words
    }

    fn split(shell: Shell, line: &str) -> Vec<String> {
        if shell == Shell::Posix { shlex::split(line).unwrap() } else { split_as_windows(line) }
    }

    fn reopened(words: &[String]) -> Settings {
        let pairs = words[2..].chunks(2).map(|pair| pair[1].split_once('=').unwrap());
        let mut settings = Settings::scene(&words[1]).unwrap();
        settings.edit(&pairs.map(|(key, value)| (key.to_owned(), SCHEMA.parse_value(key, value))).collect()).unwrap();
        settings
    }

    #[test]
    fn a_command_gives_the_same_settings_in_both_shells() {
        let presets = [
            "tank = { threshold = 0.3, hold_fill = true, blobs = [{ position = [1, 1, 1], radius = 0.1 }] }",
            "volume = { threshold = 0.3, auto_threshold = true }\ninspector = { cell = [1, 2, 3], auto_cell = true }",
            "script = [{ tick = 3, set = { 'tank.mesher' = 'smooth' } }]\ntextures.tint = '#102030'",
        ];
        for preset in crate::world::settings::examples::ALL.iter().map(|example| example.preset).chain(presets) {
            let settings = Settings::parse(preset).unwrap();
            let line = settings.command_line(Shell::Posix).unwrap();
            assert_eq!(line, settings.command_line(Shell::Windows).unwrap());
            for shell in [Shell::Posix, Shell::Windows] {
                assert_eq!(reopened(&split(shell, &line)), settings, "{line}");
            }
        }
    }

    #[test]
    fn a_path_is_made_absolute() {
        let line = Settings::parse("textures.cape = 'my $cape.png'").unwrap().command_line(Shell::NATIVE).unwrap();
        let cape = reopened(&split(Shell::NATIVE, &line)).textures.cape;
        assert_eq!(cape, std::env::current_dir().unwrap().join("my $cape.png").to_str().unwrap());
    }

    #[test]
    fn a_command_that_is_too_long_is_refused() {
        let settings = |count| Settings::parse(&"[[script]]\ntick = 100\n".repeat(count)).unwrap();
        for (shell, fitting) in [(Shell::Windows, 700), (Shell::Posix, 11_000)] {
            assert!(settings(fitting).command_line(shell).is_ok());
            assert!(settings(fitting * 11 / 10).command_line(shell).unwrap_err().to_string().contains("too long"));
        }
    }

    proptest::proptest! {
        #[test]
        fn any_word_survives_its_quoting(word in r#"[aé "'\\%^&|$`!*;,()]{1,8}"#) {
            for shell in [Shell::Posix, Shell::Windows] {
                proptest::prop_assert_eq!(split(shell, &shell.quote(&word)), [word.as_str()]);
            }
        }
    }
}
