//! Questions that hold the keyboard until they are answered.

use std::path::{Path, PathBuf};

use egui::Ui;

use super::controls::unquoted;
use super::{Request, Status, subject_name, theme};
use crate::formats::{Destination, MeshExport, PartName, PictureFormat};
use crate::world::settings::Settings;
use crate::world::settings::textures::Slot;

/// The system's file dialog does not tell a cancel from a failure, so this has to be true of both.
const NOTHING_CHOSEN: &str = match cfg!(target_os = "linux") {
    true => "No file was chosen. If no dialog appeared, type the path here, or install zenity or a desktop portal.",
    false => "No file was chosen.",
};

/// Something to be done with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileAction {
    OpenPreset,
    OpenTexture(Slot),
    /// With an empty path, it closes the one that is open.
    OpenBuild,
    OpenModel,
    OpenModelTexture,
    OpenVolume,
    SaveVolume,
    SavePreset,
    SavePicture,
    /// An animation, which in a PNG is a numbered file for each frame.
    SaveFrames,
    SaveMesh(MeshExport),
    /// What happened just before the user asked.
    SaveClip(Clip),
    /// Moves the recovery file that is on offer.
    Recover,
}

/// What the last few seconds are saved as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clip {
    Pictures,
    Model,
}

impl Clip {
    pub(crate) const EXPORT: MeshExport = MeshExport { part: None, is_animated: true, is_in_place: false };

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Pictures => "gif",
            Self::Model => "glb",
        }
    }
}

impl FileAction {
    pub(crate) fn writes(self) -> bool {
        !matches!(
            self,
            Self::OpenPreset
                | Self::OpenTexture(_)
                | Self::OpenBuild
                | Self::OpenModel
                | Self::OpenModelTexture
                | Self::OpenVolume
        )
    }

    /// The files that it reads or writes, when it is given `path`.
    pub(crate) fn destination(self, path: &Path, settings: &Settings) -> Destination {
        match self {
            Self::SaveFrames | Self::SaveClip(Clip::Pictures) => PictureFormat::destination(path, true, settings),
            Self::SaveMesh(export) => export.destination(path, settings),
            Self::SaveClip(Clip::Model) => Clip::EXPORT.destination(path, settings),
            _ => path.to_owned().into(),
        }
    }

    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::OpenPreset => "Open a saved world or a preset",
            Self::OpenTexture(Slot::Pack) => "Open a zip, a jar, an mcpack, or a folder's pack.mcmeta",
            Self::OpenTexture(_) => "Open a texture",
            Self::OpenBuild => "Open a build",
            Self::OpenModel => "Open a model, to turn into jelly",
            Self::OpenModelTexture => "Open the model's texture",
            Self::OpenVolume => "Open a volume (.nrrd or .nhdr)",
            Self::SaveVolume => "Save the volume",
            Self::SavePreset => "Save the world",
            Self::SavePicture => "Save a picture or an animation",
            Self::SaveFrames => "Save a picture of each frame",
            Self::SaveMesh(MeshExport { part: Some(PartName::Liquid), .. }) => "Export the liquid",
            Self::SaveMesh(MeshExport { is_animated: true, .. }) => "Export a model in motion",
            Self::SaveMesh(MeshExport { part: Some(PartName::Blocks), .. }) => "Export the blocks",
            Self::SaveMesh(_) => "Export a model",
            Self::SaveClip(Clip::Pictures) => "Save the last few seconds as an animation",
            Self::SaveClip(Clip::Model) => "Save the last few seconds as a model",
            Self::Recover => "Save the recovered work",
        }
    }
}

/// What the user has made, and is asked about before it is dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Work {
    Sculpting,
    Building,
}

pub(super) enum Dialog {
    /// Asks for a path. It can be typed, since not every desktop has a file dialog.
    File { action: FileAction, path: String, is_new: bool, has_browsed: bool },
    /// Dropped files, each with the slots that it would fit.
    Slots(Vec<(PathBuf, Vec<Slot>)>),
    /// A request that would drop unsaved work.
    Unsaved(Work, Request),
}

impl Dialog {
    pub(super) fn file(action: FileAction, path: String) -> Self {
        Self::File { action, path, is_new: true, has_browsed: false }
    }

    /// Asks where to save, and suggests an unused name in the user's own folder.
    pub(super) fn save(action: FileAction, stem: &str, extension: &str, settings: &Settings) -> Self {
        Self::file(action, action.suggested_path(stem, extension, settings).display().to_string())
    }

    /// Gives the dialog back for as long as it stays open.
    pub(super) fn show(mut self, ui: &Ui, status: &Status, requests: &mut Vec<Request>) -> Option<Self> {
        let mut next = None;
        let modal = egui::Modal::new(egui::Id::unique("dialog")).show(ui, |ui| {
            ui.set_width(380.0);
            match &mut self {
                Self::File { action, path, is_new, has_browsed } => {
                    ui.heading(action.title());
                    if *has_browsed {
                        ui.colored_label(theme::WARNING, NOTHING_CHOSEN);
                    }
                    ask_for_path(ui, status, *action, path, std::mem::take(is_new), requests)
                }
                Self::Unsaved(work, request) => ask_to_drop(ui, status, *work, request, &mut next, requests),
                Self::Slots(waiting) => ask_for_slot(ui, waiting, requests),
            }
        });
        (!modal.inner && !modal.should_close()).then_some(self).or(next)
    }
}

/// Returns whether it was answered.
fn ask_for_path(
    ui: &mut Ui,
    status: &Status,
    action: FileAction,
    text: &mut String,
    is_new: bool,
    requests: &mut Vec<Request>,
) -> bool {
    let field = ui
        .add(egui::TextEdit::singleline(text).hint_text("The file's path").desired_width(f32::INFINITY))
        .accessible_name("Path");
    if is_new {
        // Every prompt shares this field, whose cursor and undo history would otherwise be those of the last one.
        egui::text_edit::TextEditState::default().store(ui.ctx(), field.id);
        field.request_focus();
    }
    let path = PathBuf::from(unquoted(text));
    let destination = action.destination(&path, status.settings);
    ui.weak(destination.describe());
    if matches!(action, FileAction::SavePicture | FileAction::SaveClip(Clip::Pictures))
        && warn_of_format(ui, status, &path)
    {
        *text = path.with_extension("apng").display().to_string();
    }
    let replaces = action.writes() && destination.files().any(|file| file.is_file());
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

/// Asks whether to go on with `request`. Returns whether it was answered, which may open the `next` dialog.
fn ask_to_drop(
    ui: &mut Ui,
    status: &Status,
    work: Work,
    request: &Request,
    next: &mut Option<Dialog>,
    requests: &mut Vec<Request>,
) -> bool {
    ui.heading(if work == Work::Sculpting {
        "Your sculpting is not saved"
    } else {
        "What you have built is not saved"
    });
    ui.label(if *request == Request::Quit { "Closing the window drops it." } else { "Going on drops it." });
    let answer = ui.horizontal(|ui| {
        let save = ui.add(egui::Button::new("Save…").selected(true)).clicked();
        let (discard, cancel) = (ui.button("Discard").clicked(), ui.button("Cancel").clicked());
        requests.extend(discard.then(|| Request::DropSculpting(Box::new(request.clone()))));
        *next = save.then(|| match work {
            Work::Sculpting => super::volume::save_dialog(status),
            Work::Building => {
                Dialog::save(FileAction::SavePreset, subject_name(status.settings), "toml", status.settings)
            }
        });
        save || discard || cancel
    });
    answer.inner
}

/// Says what a picture would lose in the format that `path` names. Returns whether the user chose an APNG instead.
fn warn_of_format(ui: &mut Ui, status: &Status, path: &Path) -> bool {
    let warnings = PictureFormat::of(path).map(|format| format.warnings(status.settings)).unwrap_or_default();
    if warnings.is_empty() {
        return false;
    }
    ui.colored_label(theme::WARNING, warnings.join("\n"));
    ui.button("Make it an APNG").clicked()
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
