//! Key bindings.
//!
//! Most go by a key's place on the keyboard, so WASD is the same four keys on every layout. Quit, undo and redo go by
//! the letter on the key, as they do in every other program. Ctrl is also the sprint key, so the two can clash: on
//! AZERTY the keys for forward and left bear Z and Q.
//!
//! macOS keeps Ctrl with an arrow or with Space for itself, and F11 too. So Option also sprints there, and fullscreen
//! has the system's usual shortcut, Ctrl+Cmd+F.

#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use winit::event::KeyEvent;
use winit::keyboard::{KeyCode, ModifiersState, PhysicalKey};

use crate::ui::Request;
use crate::world::script::{Action, Control, Entry};
use crate::world::settings::scenes;

/// The modifier of shortcuts.
const COMMAND: ModifiersState = if cfg!(target_os = "macos") { ModifiersState::SUPER } else { ModifiersState::CONTROL };
/// A key that is down for longer than this, or for long enough to repeat, was held and not tapped.
const LONGEST_TAP: Duration = Duration::from_secs(1);
/// The letters of other scripts than Latin begin here.
const FIRST_GREEK: char = '\u{370}';

fn control(key: KeyCode) -> Option<Control> {
    Some(match key {
        KeyCode::KeyW | KeyCode::ArrowUp => Control::Forward,
        KeyCode::KeyS | KeyCode::ArrowDown => Control::Back,
        KeyCode::KeyA | KeyCode::ArrowLeft => Control::Left,
        KeyCode::KeyD | KeyCode::ArrowRight => Control::Right,
        KeyCode::Space => Control::Jump,
        KeyCode::ControlLeft | KeyCode::ControlRight => Control::Sprint,
        KeyCode::AltLeft | KeyCode::AltRight if cfg!(target_os = "macos") => Control::Sprint,
        KeyCode::ShiftLeft | KeyCode::ShiftRight => Control::Sneak,
        _ => return None,
    })
}

/// Ctrl or Shift alone is no movement: it may be the start of a shortcut.
fn moves(key: KeyCode) -> bool {
    control(key).is_some_and(|control| !matches!(control, Control::Sprint | Control::Sneak))
}

fn request(key: KeyCode, modifiers: ModifiersState) -> Option<Request> {
    use KeyCode::{
        Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9, F3, F4, F5, F6, F7, F8, F9, F10,
    };
    const SLOTS: [KeyCode; 10] = [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9, Digit0];
    const SCENES: [KeyCode; 8] = [F3, F4, F5, F6, F7, F8, F9, F10];
    Some(match key {
        KeyCode::KeyB => Request::TogglePicker,
        KeyCode::KeyC => Request::SwapControl,
        KeyCode::KeyE => Request::NextTool(1),
        KeyCode::KeyQ => Request::NextTool(-1),
        KeyCode::KeyF if modifiers.control_key() && modifiers.super_key() => Request::ToggleFullscreen,
        KeyCode::KeyF => Request::Act(Entry::action(Action::Fix)),
        KeyCode::KeyH => Request::ToggleHelp,
        KeyCode::KeyI => Request::ToggleInspector,
        KeyCode::KeyM => Request::Act(Entry::action(Action::Merge)),
        KeyCode::KeyN => Request::Spawn,
        KeyCode::KeyX => Request::Act(Entry::action(Action::Split)),
        KeyCode::KeyP => Request::TogglePause,
        KeyCode::KeyR => Request::Reset,
        KeyCode::Period => Request::Step,
        KeyCode::Comma => Request::ToggleSlowMotion,
        KeyCode::F1 => Request::ToggleInterface,
        KeyCode::F2 => Request::Screenshot,
        KeyCode::F11 => Request::ToggleFullscreen,
        _ if let Some(slot) = SLOTS.iter().position(|&own| own == key) => Request::Slot(slot),
        // Alt+F4 closes the window.
        _ => Request::Scene(scenes::names().nth(SCENES.iter().position(|&own| own == key && !modifiers.alt_key())?)?),
    })
}

/// A key going down or up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Keystroke {
    place: KeyCode,
    /// What the layout has on the key, in lower case.
    letter: Option<char>,
    is_down: bool,
    is_repeat: bool,
}

impl Keystroke {
    pub(super) fn of(event: &KeyEvent) -> Option<Self> {
        let PhysicalKey::Code(place) = event.physical_key else { return None };
        let letter = event.logical_key.to_text().and_then(|text| text.to_ascii_lowercase().parse().ok());
        Some(Self { place, letter, is_down: event.state.is_pressed(), is_repeat: event.repeat })
    }

    /// A layout with no Latin letters, such as the Russian one, takes them from the US layout.
    fn bears(&self, letter: char, us_place: KeyCode) -> bool {
        let is_other_script = |own: char| own >= FIRST_GREEK && own.is_alphabetic();
        self.letter.is_some_and(|own| own == letter || (is_other_script(own) && self.place == us_place))
    }
}

/// What decides the meaning of a key, besides the other keys.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Situation {
    pub(super) is_typing: bool,
    /// A dialog is open.
    pub(super) is_asking: bool,
    pub(super) can_sprint: bool,
    /// There are strokes or steps of building to undo or to redo.
    pub(super) has_strokes: bool,
    /// The keys have taken over from the script.
    pub(super) has_taken_over: bool,
}

/// What a key does.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Reaction {
    /// The controls now held, if they have changed.
    pub(super) held: Option<Vec<Control>>,
    pub(super) request: Option<Request>,
    /// Whether the panel should see the key too. It gets none of ours unless something is being typed: otherwise Tab
    /// would hand it the keyboard, and Space would press its buttons.
    pub(super) is_for_panel: bool,
}

#[derive(Default)]
pub(super) struct Keyboard {
    pub(super) modifiers: ModifiersState,
    /// The keys of the controls that are down.
    held: Vec<KeyCode>,
    /// A movement key has been down since Ctrl was pressed.
    is_sprinting: bool,
    /// When Ctrl+Q was pressed, on a layout where it also starts a sprint. It quits if it proves to be a tap.
    possible_quit: Option<(KeyCode, Instant)>,
}

impl Keyboard {
    pub(super) fn react(&mut self, key: Keystroke, situation: Situation) -> Reaction {
        let possible_quit = self.possible_quit.take_if(|(place, _)| key.is_down || key.place == *place);
        if !key.is_down {
            let is_tap = possible_quit.is_some_and(|(_, pressed)| pressed.elapsed() < LONGEST_TAP);
            let held = self.change(key, situation);
            return Reaction { held, request: is_tap.then_some(Request::Quit), is_for_panel: true };
        }
        let for_panel = Reaction { is_for_panel: true, ..Reaction::default() };
        if situation.is_typing {
            return for_panel;
        }
        // AltGr is Ctrl and Alt on Windows.
        let is_shortcut = self.modifiers.contains(COMMAND) && !self.modifiers.alt_key() && !self.is_sprinting;
        let starts_sprint =
            situation.can_sprint && !situation.is_asking && self.modifiers.control_key() && moves(key.place);
        if is_shortcut && key.bears('q', KeyCode::KeyQ) && !key.is_repeat {
            if !starts_sprint {
                return Reaction { request: Some(Request::Quit), ..Reaction::default() };
            }
            self.possible_quit = Some((key.place, Instant::now()));
        }
        // The panel reads undo and redo from egui, so those keys go to it.
        let is_undo_or_redo = is_shortcut && (key.bears('z', KeyCode::KeyZ) || key.bears('y', KeyCode::KeyY));
        if situation.is_asking || (is_undo_or_redo && (situation.has_strokes || !starts_sprint)) {
            return for_panel;
        }
        let request = request(key.place, self.modifiers);
        Reaction {
            held: self.change(key, situation),
            is_for_panel: request.is_none() && control(key.place).is_none() && key.place != KeyCode::Tab,
            request: request.filter(|request| !key.is_repeat || *request == Request::Step),
        }
    }

    /// Gives the controls now held, if the key changes anything. Only a movement takes over from a script.
    fn change(&mut self, Keystroke { place, is_down, .. }: Keystroke, situation: Situation) -> Option<Vec<Control>> {
        if control(place).is_none() || self.held.contains(&place) == is_down {
            return None;
        }
        self.held.retain(|&held| held != place);
        self.held.extend(is_down.then_some(place));
        let controls: Vec<Control> = self.held.iter().copied().filter_map(control).collect();
        self.is_sprinting =
            controls.contains(&Control::Sprint) && (self.is_sprinting || self.held.iter().copied().any(moves));
        (situation.has_taken_over || (is_down && moves(place))).then_some(controls)
    }

    /// Lets go of every key, and says whether any was down.
    pub(super) fn release_all(&mut self) -> bool {
        (self.is_sprinting, self.possible_quit) = (false, None);
        !std::mem::take(&mut self.held).is_empty()
    }
}
