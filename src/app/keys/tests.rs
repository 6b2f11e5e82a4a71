use super::*;

/// A key's place, and its letter.
type Key = (KeyCode, char);

const CTRL: Key = (KeyCode::ControlLeft, ' ');
const US_W: Key = (KeyCode::KeyW, 'w');
const US_Q: Key = (KeyCode::KeyQ, 'q');
const AZERTY_A: Key = (KeyCode::KeyQ, 'a');
const AZERTY_Q: Key = (KeyCode::KeyA, 'q');
const AZERTY_Z: Key = (KeyCode::KeyW, 'z');

const PLAYER: Situation =
    Situation { is_typing: false, is_asking: false, can_sprint: true, has_strokes: false, has_taken_over: false };
const SLIME: Situation = Situation { can_sprint: false, ..PLAYER };

#[derive(Clone, Copy)]
enum Event {
    Down(Key),
    Repeat(Key),
    Up(Key),
}
use Event::{Down, Repeat, Up};

/// The reactions to `events`. Ctrl stands for the modifier of shortcuts too.
fn play(situation: Situation, events: &[Event]) -> Vec<Reaction> {
    let mut keyboard = Keyboard::default();
    let react = |&event: &Event| {
        let (Down(key) | Repeat(key) | Up(key)) = event;
        let (is_down, is_repeat) = (!matches!(event, Up(_)), matches!(event, Repeat(_)));
        if key == CTRL {
            keyboard.modifiers.set(ModifiersState::CONTROL | COMMAND, is_down);
        }
        keyboard.react(Keystroke { place: key.0, letter: Some(key.1), is_down, is_repeat }, situation)
    };
    events.iter().map(react).collect()
}

fn quits(situation: Situation, events: &[Event]) -> bool {
    play(situation, events).iter().any(|reaction| reaction.request == Some(Request::Quit))
}

#[test]
fn quit_goes_by_the_letter_and_never_fires_while_typing() {
    let (dvorak_q, dvorak_quote, russian) = ((KeyCode::KeyX, 'q'), (KeyCode::KeyQ, '\''), (KeyCode::KeyQ, 'й'));
    let keys =
        [(US_Q, true), (AZERTY_Q, true), (dvorak_q, true), (russian, true), (AZERTY_A, false), (dvorak_quote, false)];
    for (key, is_quit) in keys {
        for situation in [SLIME, PLAYER, Situation { is_asking: true, ..PLAYER }] {
            for tap in [[Down(CTRL), Down(key), Up(key), Up(CTRL)], [Down(CTRL), Down(key), Up(CTRL), Up(key)]] {
                assert_eq!(quits(situation, &tap), is_quit, "{key:?} in {situation:?}");
                assert!(!quits(Situation { is_typing: true, ..situation }, &tap));
            }
            assert!(!quits(situation, &[Down(key), Up(key)]));
        }
    }
}

#[test]
fn quit_never_fires_while_sprinting() {
    let sprints: [&[Event]; 6] = [
        &[Down(CTRL), Down(US_W), Down(US_Q), Up(US_Q)],
        &[Down(US_W), Down(CTRL), Down(US_Q), Up(US_Q)],
        &[Down(CTRL), Down(US_W), Up(US_W), Down(US_Q), Up(US_Q)],
        &[Down(CTRL), Down(AZERTY_Z), Down(AZERTY_Q), Up(AZERTY_Q)],
        &[Down(CTRL), Down(AZERTY_Q), Repeat(AZERTY_Q), Up(AZERTY_Q)],
        &[Down(CTRL), Down(AZERTY_Q), Down(AZERTY_Z), Up(AZERTY_Q)],
    ];
    sprints.iter().enumerate().for_each(|(index, events)| assert!(!quits(PLAYER, events), "sprint {index}"));
    assert!(quits(PLAYER, &[Down(CTRL), Down(US_W), Up(US_W), Up(CTRL), Down(CTRL), Down(US_Q)]));
}

#[test]
fn undo_does_not_walk_and_a_sprint_does_not_undo() {
    let last = |situation, events: &[Event]| play(situation, events).pop().unwrap();
    let (undo, sculptor) = ([Down(CTRL), Down(AZERTY_Z)], Situation { has_strokes: true, ..PLAYER });
    for situation in [SLIME, sculptor] {
        assert_eq!(last(situation, &undo), Reaction { is_for_panel: true, ..Reaction::default() });
    }
    assert_eq!(last(PLAYER, &undo).held, Some(vec![Control::Sprint, Control::Forward]));
    assert!(!last(sculptor, &[Down(AZERTY_Z), Down(CTRL), Repeat(AZERTY_Z)]).is_for_panel);
}

#[test]
fn the_fullscreen_shortcut_of_a_mac_does_not_fix_the_slime() {
    let press = |modifiers| {
        let key = Keystroke { place: KeyCode::KeyF, letter: Some('f'), is_down: true, is_repeat: false };
        Keyboard { modifiers, ..Keyboard::default() }.react(key, SLIME).request
    };
    assert_eq!(press(ModifiersState::CONTROL | ModifiersState::SUPER), Some(Request::ToggleFullscreen));
    assert_eq!(press(ModifiersState::CONTROL), Some(Request::Act(Entry::action(Action::Fix))));
}
