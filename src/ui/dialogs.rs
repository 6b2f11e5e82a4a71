//! Questions and messages.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{Color32, RichText, Ui};

use super::controls::unquoted;
use super::{Request, theme};
use crate::formats::PartName;
use crate::world::settings::textures::Slot;

const NOTICE_LIFE: Duration = Duration::from_secs(6);
const MOST_NOTICES: usize = 4;

/// Something to be done with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileAction {
    OpenPreset,
    OpenTexture(Slot),
    OpenVolume,
    SaveVolume,
    SavePreset,
    SavePicture,
    SaveMesh(Option<PartName>),
}

impl FileAction {
    pub(crate) fn writes(self) -> bool {
        !matches!(self, Self::OpenPreset | Self::OpenTexture(_) | Self::OpenVolume)
    }

    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::OpenPreset => "Open a preset",
            Self::OpenTexture(Slot::Pack) => "Open a zip, a jar, an mcpack, or a folder's pack.mcmeta",
            Self::OpenTexture(_) => "Open a texture",
            Self::OpenVolume => "Open a volume (.nrrd or .nhdr)",
            Self::SaveVolume => "Save the volume",
            Self::SavePreset => "Save the preset",
            Self::SavePicture => "Save a picture or an animation",
            Self::SaveMesh(_) => "Export a mesh",
        }
    }
}

pub(super) enum Dialog {
    /// Asks for a path. It can be typed, since not every desktop has a file dialog.
    File { action: FileAction, path: String, warnings: Vec<&'static str>, is_new: bool },
    /// Dropped files, each with the slots that it would fit.
    Slots(Vec<(PathBuf, Vec<Slot>)>),
    /// A request that would drop unsaved sculpting.
    Unsaved(Request),
}

impl Dialog {
    pub(super) fn file(action: FileAction, path: String, warnings: Vec<&'static str>) -> Self {
        Self::File { action, path, warnings, is_new: true }
    }

    /// Gives the dialog back for as long as it stays open.
    pub(super) fn show(mut self, ui: &Ui, requests: &mut Vec<Request>) -> Option<Self> {
        let mut next = None;
        let modal = egui::Modal::new(egui::Id::unique("dialog")).show(ui, |ui| {
            ui.set_width(380.0);
            match &mut self {
                Self::File { action, path, warnings, is_new } => {
                    ask_for_path(ui, *action, path, warnings, std::mem::take(is_new), requests)
                }
                Self::Unsaved(request) => super::volume::ask_to_drop(ui, request, &mut next, requests),
                Self::Slots(waiting) => ask_for_slot(ui, waiting, requests),
            }
        });
        (!modal.inner && !modal.should_close()).then_some(self).or(next)
    }
}

/// Returns whether it was answered.
fn ask_for_path(
    ui: &mut Ui,
    action: FileAction,
    text: &mut String,
    warnings: &[&str],
    is_new: bool,
    requests: &mut Vec<Request>,
) -> bool {
    ui.heading(action.title());
    let field = ui
        .add(egui::TextEdit::singleline(text).hint_text("The file's path").desired_width(f32::INFINITY))
        .accessible_name("Path");
    if is_new {
        field.request_focus();
    }
    let path = PathBuf::from(unquoted(text));
    ui.weak(std::path::absolute(&path).unwrap_or_default().display().to_string());
    let is_gif = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gif"));
    if is_gif && !warnings.is_empty() {
        ui.colored_label(theme::WARNING, warnings.join("\n"));
        if ui.button("Make it an APNG").clicked() {
            *text = path.with_extension("apng").display().to_string();
        }
    }
    let replaces = action.writes() && path.is_file();
    if replaces {
        ui.colored_label(theme::WARNING, "There is a file of this name already.");
    }
    let verb = if replaces {
        "Replace"
    } else if action.writes() {
        "Save"
    } else {
        "Open"
    };
    let entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
    ui.horizontal(|ui| {
        let go = ui.add_enabled(path != Path::new(""), egui::Button::new(verb).selected(true));
        let (browse, cancel) = (ui.button("Browse…").clicked(), ui.button("Cancel").clicked());
        let is_confirmed = go.clicked() || (entered && go.enabled());
        requests.extend(
            is_confirmed.then(|| Request::Run(action, path.clone())).or(browse.then(|| Request::Browse(action, path))),
        );
        is_confirmed || browse || cancel
    })
    .inner
}

/// Returns whether every file has had its answer.
fn ask_for_slot(ui: &mut Ui, waiting: &mut Vec<(PathBuf, Vec<Slot>)>, requests: &mut Vec<Request>) -> bool {
    let Some((path, slots)) = waiting.first() else { return true };
    ui.heading(format!("What is {}?", path.file_name().unwrap_or_default().display()));
    ui.label("Its size fits more than one thing.");
    let answer = ui.horizontal(|ui| {
        let chosen = slots.iter().filter(|slot| ui.button(format!("{slot:?}")).clicked()).last();
        requests.extend(chosen.map(|&slot| Request::Run(FileAction::OpenTexture(slot), path.clone())));
        ui.button("Cancel").clicked() || chosen.is_some()
    });
    if answer.inner {
        waiting.remove(0);
    }
    waiting.is_empty()
}

struct Notice {
    /// A newer notice on the same topic replaces it.
    topic: &'static str,
    text: String,
    colour: Color32,
    /// An error stays until it is dismissed or replaced.
    expiry: Option<Instant>,
}

/// Messages at the top of the scene.
#[derive(Default)]
pub(crate) struct Notices(Vec<Notice>);

impl Notices {
    pub(crate) fn clear(&mut self, topic: &str) {
        self.0.retain(|notice| notice.topic != topic);
    }

    pub(crate) fn inform(&mut self, topic: &'static str, text: String) {
        self.post(Notice { topic, text, colour: Color32::WHITE, expiry: Some(Instant::now() + NOTICE_LIFE) });
    }

    pub(crate) fn warn(&mut self, topic: &'static str, text: String) {
        log::warn!("{text}");
        self.post(Notice { topic, text, colour: theme::WARNING, expiry: Some(Instant::now() + 2 * NOTICE_LIFE) });
    }

    pub(crate) fn fail(&mut self, topic: &'static str, text: String) {
        log::error!("{text}");
        self.post(Notice { topic, text, colour: theme::ERROR, expiry: None });
    }

    fn post(&mut self, notice: Notice) {
        self.clear(notice.topic);
        self.0.push(notice);
        self.0.drain(..self.0.len().saturating_sub(MOST_NOTICES));
    }

    pub(super) fn show(&mut self, ui: &Ui, free: egui::Rect) {
        let now = Instant::now();
        self.0.retain(|notice| notice.expiry.is_none_or(|expiry| expiry > now));
        if let Some(soonest) = self.0.iter().filter_map(|notice| notice.expiry).min() {
            ui.request_repaint_after(soonest - now);
        }
        if self.0.is_empty() {
            return;
        }
        egui::Area::new(egui::Id::unique("notices")).fixed_pos(free.left_top() + egui::vec2(10.0, 10.0)).show(
            ui,
            |ui| {
                ui.set_max_width((free.width() - 20.0).clamp(100.0, 640.0));
                self.0.retain(|notice| {
                    let card = theme::card().show(ui, |ui| {
                        ui.horizontal_top(|ui| {
                            let is_dismissed = ui.small_button("×").on_hover_text("Dismiss").clicked();
                            ui.add(egui::Label::new(RichText::new(&notice.text).color(notice.colour)).wrap());
                            is_dismissed
                        })
                    });
                    !card.inner.inner
                });
            },
        );
    }
}
