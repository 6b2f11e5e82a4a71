//! Key bindings. They go by a key's place on the keyboard, so WASD is the same four keys on every layout.

use winit::keyboard::KeyCode;

use crate::ui::Request;
use crate::world::script::{Action, Control, Entry};
use crate::world::settings::scenes;

pub(super) fn control(key: KeyCode) -> Option<Control> {
    Some(match key {
        KeyCode::KeyW | KeyCode::ArrowUp => Control::Forward,
        KeyCode::KeyS | KeyCode::ArrowDown => Control::Back,
        KeyCode::KeyA | KeyCode::ArrowLeft => Control::Left,
        KeyCode::KeyD | KeyCode::ArrowRight => Control::Right,
        KeyCode::Space => Control::Jump,
        KeyCode::ControlLeft | KeyCode::ControlRight => Control::Sprint,
        KeyCode::ShiftLeft | KeyCode::ShiftRight => Control::Sneak,
        _ => return None,
    })
}

/// What a key asks for, with or without Ctrl (or Command) held.
pub(super) fn request(key: KeyCode, with_command: bool) -> Option<Request> {
    const DIGITS: [KeyCode; 6] =
        [KeyCode::Digit1, KeyCode::Digit2, KeyCode::Digit3, KeyCode::Digit4, KeyCode::Digit5, KeyCode::Digit6];
    Some(match key {
        KeyCode::KeyQ if with_command => Request::Quit,
        KeyCode::KeyC => Request::SwapControl,
        KeyCode::KeyF => Request::Act(Entry::action(Action::Fix)),
        KeyCode::KeyH => Request::ToggleHelp,
        KeyCode::KeyI => Request::ToggleInspector,
        KeyCode::KeyP => Request::TogglePause,
        KeyCode::KeyR => Request::Reset,
        KeyCode::Period => Request::Step,
        KeyCode::Comma => Request::ToggleSlowMotion,
        KeyCode::F1 => Request::ToggleInterface,
        KeyCode::F2 => Request::Screenshot,
        KeyCode::F11 => Request::ToggleFullscreen,
        _ => Request::Scene(scenes::names().nth(DIGITS.iter().position(|&digit| digit == key)?)?),
    })
}

/// The movement keys that are down.
#[derive(Default)]
pub(super) struct HeldKeys(Vec<KeyCode>);

impl HeldKeys {
    /// Gives the controls now held, if the key changes anything. Ctrl or Shift alone is no movement: it may be the
    /// start of a shortcut, and must not take over from a script.
    pub(super) fn change(&mut self, key: KeyCode, is_down: bool, has_taken_over: bool) -> Option<Vec<Control>> {
        let moves = !matches!(control(key)?, Control::Sprint | Control::Sneak);
        if self.0.contains(&key) == is_down {
            return None;
        }
        self.0.retain(|&held| held != key);
        self.0.extend(is_down.then_some(key));
        (has_taken_over || (moves && is_down)).then(|| self.0.iter().copied().filter_map(control).collect())
    }

    /// Lets go of every key, and says whether any was down.
    pub(super) fn release_all(&mut self) -> bool {
        !std::mem::take(&mut self.0).is_empty()
    }
}
