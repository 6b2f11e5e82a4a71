//! Work with files that must not hold up the window: loading textures, watching, dialogs and saving.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::{Result, anyhow, ensure};
use winit::window::Window;

use super::Waker;
use super::saving::Saving;
use crate::formats::Destination;
use crate::output::{Progress, Remarks};
use crate::textures::{Report, Textures, Watcher};
use crate::ui::{FileAction, Request};
use crate::world::settings::textures::TextureSettings;

pub(super) enum News {
    /// The textures have been read again.
    Textures(Report),
    /// A watched file has changed.
    Changed,
    Picked(Request),
    /// The system's file dialog was cancelled, or could not be shown.
    NothingPicked(FileAction, PathBuf),
    Saved(Result<Saved>),
    /// Why a file could not be shown in its folder.
    NotShown(String),
    /// Why checkpoints fail, or nothing once they work again.
    Checkpoint(Option<String>),
    /// A take of the recording has gone under another name.
    Take(String),
}

/// What to tell of a save that has ended.
pub(super) struct Saved {
    pub(super) message: String,
    /// The first file that was written, unless the save was cancelled.
    pub(super) file: Option<PathBuf>,
    pub(super) remarks: Remarks,
}

/// A way for other threads to bring news.
#[derive(Clone)]
struct Post {
    sender: Sender<(News, Option<Textures>)>,
    wake: Waker,
}

impl Post {
    fn send(&self, news: News, textures: Option<Textures>) {
        // Once the window has closed, nobody wants it.
        self.sender.send((news, textures)).ok();
        (self.wake)();
    }
}

pub(super) struct Files {
    pub(super) textures: Textures,
    pub(super) saving: Saving,
    post: Post,
    inbox: Receiver<(News, Option<Textures>)>,
    loader: Sender<TextureSettings>,
    watcher: Result<Watcher>,
}

impl Files {
    pub(super) fn new(wake: Waker) -> Self {
        let (sender, inbox) = mpsc::channel();
        let (post, textures) = (Post { sender, wake }, Textures::built_in());
        let changes = post.clone();
        Self {
            loader: start_loader(textures.clone(), post.clone()),
            watcher: Watcher::new(move || changes.send(News::Changed, None)),
            textures,
            post,
            inbox,
            saving: Saving::default(),
        }
    }

    pub(super) fn next_news(&mut self) -> Option<News> {
        let (news, textures) = self.inbox.try_recv().ok()?;
        if let Some(textures) = textures {
            self.textures = textures;
        }
        Some(news)
    }

    pub(super) fn load_textures(&self, settings: &TextureSettings) {
        self.loader.send(settings.clone()).ok();
    }

    /// Watches the files behind the textures, `preset`, and the files of the `models`.
    pub(super) fn watch(&mut self, preset: Option<&Path>, models: &[PathBuf]) -> Result<()> {
        let mut paths = self.textures.watched_paths();
        paths.extend(preset.map(Path::to_owned).into_iter().chain(models.iter().cloned()));
        match &mut self.watcher {
            Ok(watcher) => watcher.watch(&paths),
            Err(error) => ensure!(paths.is_empty(), "{error:#}"),
        }
        Ok(())
    }

    /// Shows the system's file dialog over `window`, starting at `near`.
    pub(super) fn browse(&self, action: FileAction, near: PathBuf, window: &Window) {
        let start = std::path::absolute(&near).unwrap_or_default();
        let mut dialog = rfd::AsyncFileDialog::new().set_title(action.title()).set_parent(window);
        if let Some(folder) = start.parent() {
            dialog = dialog.set_directory(folder);
        }
        for filter in action.filters(&near) {
            dialog = dialog.add_filter(filter.name, filter.extensions);
        }
        // macOS wants the dialog made on the main thread, but it may be awaited anywhere.
        let picked: std::pin::Pin<Box<dyn Future<Output = Option<rfd::FileHandle>> + Send>> = match action.writes() {
            true => Box::pin(dialog.set_file_name(start.file_name().unwrap_or_default().to_string_lossy()).save_file()),
            false => Box::pin(dialog.pick_file()),
        };
        let post = self.post.clone();
        std::thread::spawn(move || {
            let news = match pollster::block_on(picked) {
                Some(file) => News::Picked(Request::Run(action, file.path().to_owned())),
                None => News::NothingPicked(action, near),
            };
            post.send(news, None);
        });
    }

    /// Opens the system's file manager at `file`, whose path is absolute.
    pub(super) fn show_in_folder(&self, file: PathBuf) {
        let post = self.post.clone();
        std::thread::spawn(move || {
            #[cfg(any(windows, target_os = "macos"))]
            let shown = opener::reveal(&file);
            #[cfg(not(any(windows, target_os = "macos")))]
            let shown = opener::open(file.parent().unwrap_or(&file));
            if let Err(error) = shown {
                let failure = format!("cannot show {} in its folder: {:#}", file.display(), anyhow!(error));
                post.send(News::NotShown(failure), None);
            }
        });
    }

    /// Where the autosave brings its news.
    pub(super) fn reporter(&self) -> Box<dyn Fn(News) + Send> {
        let post = self.post.clone();
        Box::new(move |news| post.send(news, None))
    }

    /// Runs `work` on a thread of its own. It gives whatever the user should be told besides its success.
    pub(super) fn save<R: Into<Remarks>>(
        &self,
        destination: Destination,
        work: impl FnOnce(&Path, Progress) -> Result<R> + Send + 'static,
    ) {
        let (saving, post) = (self.saving.clone(), self.post.clone());
        saving.begin();
        std::thread::spawn(move || {
            let path = &destination.path;
            let progress = |share| saving.advance(share).inspect(|()| (post.wake)());
            let result = catch_unwind(AssertUnwindSafe(|| work(path, &progress)))
                .unwrap_or_else(|_| Err(anyhow!("cannot write {}: an internal error", path.display())));
            let news = match (result, saving.is_cancelled()) {
                (Err(_), true) => {
                    let message = format!("Cancelled; {} is untouched", destination.first().display());
                    Ok(Saved { message, file: None, remarks: Remarks::default() })
                }
                (result, _) => result.map(|remarks| Saved {
                    message: format!("Saved {}", destination.describe()),
                    file: Some(destination.first()),
                    remarks: remarks.into(),
                }),
            };
            // Whoever sees that the save has ended finds its news waiting.
            post.sender.send((News::Saved(news), None)).ok();
            saving.end();
            (post.wake)();
        });
    }
}

/// Loads textures in the order asked, skipping what a later request has outdated.
fn start_loader(mut textures: Textures, post: Post) -> Sender<TextureSettings> {
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        while let Ok(first) = requests.recv() {
            let report = textures.load(&requests.try_iter().last().unwrap_or(first));
            post.send(News::Textures(report), Some(textures.clone()));
        }
    });
    sender
}
