//! Work with files that must not hold up the window: loading textures, watching, dialogs and saving.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

use anyhow::{Result, ensure};

use super::Waker;
use crate::output::pictures::Progress;
use crate::textures::{Report, Textures, Watcher};
use crate::ui::{FileAction, Request};
use crate::world::settings::textures::TextureSettings;

pub(super) enum News {
    /// The textures have been read again.
    Textures(Report),
    /// A watched file has changed.
    Changed,
    Picked(Request, crate::render::Gpu),
    /// What to tell of a save that has ended.
    Saved(Result<String>),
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

#[derive(Default)]
struct SaveState {
    /// The bits of the share that is done.
    progress: AtomicU32,
    is_cancelled: AtomicBool,
    has_ended: AtomicBool,
}

pub(super) struct Files {
    pub(super) textures: Textures,
    post: Post,
    inbox: Receiver<(News, Option<Textures>)>,
    loader: Sender<TextureSettings>,
    watcher: Result<Watcher>,
    save: Option<(Arc<SaveState>, JoinHandle<()>)>,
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
            save: None,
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

    /// Watches the files behind the textures, and `preset`.
    pub(super) fn watch(&mut self, preset: Option<&Path>) -> Result<()> {
        let mut paths = self.textures.watched_paths();
        paths.extend(preset.map(Path::to_owned));
        match &mut self.watcher {
            Ok(watcher) => watcher.watch(&paths),
            Err(error) => ensure!(paths.is_empty(), "{error:#}"),
        }
        Ok(())
    }

    /// Shows the system's file dialog, starting at `near`.
    pub(super) fn browse(&self, action: FileAction, near: &Path, gpu: &crate::render::Gpu) {
        let near = std::path::absolute(near).unwrap_or_default();
        let mut dialog = rfd::AsyncFileDialog::new().set_title(action.title());
        if let Some(folder) = near.parent() {
            dialog = dialog.set_directory(folder);
        }
        // macOS wants the dialog made on the main thread, but it may be awaited anywhere.
        let picked: std::pin::Pin<Box<dyn Future<Output = Option<rfd::FileHandle>> + Send>> = match action.writes() {
            true => Box::pin(dialog.set_file_name(near.file_name().unwrap_or_default().to_string_lossy()).save_file()),
            false => Box::pin(dialog.pick_file()),
        };
        let (post, gpu) = (self.post.clone(), gpu.clone());
        std::thread::spawn(move || {
            if let Some(file) = pollster::block_on(picked) {
                post.send(News::Picked(Request::Run(action, file.path().to_owned()), gpu), None);
            }
        });
    }

    /// Runs `work` on a thread of its own.
    pub(super) fn save(&mut self, path: PathBuf, work: impl FnOnce(&Path, Progress) -> Result<()> + Send + 'static) {
        let (state, post) = (Arc::new(SaveState::default()), self.post.clone());
        let shared = Arc::clone(&state);
        let thread = std::thread::spawn(move || {
            let result = work(&path, &|share| {
                shared.progress.store(share.to_bits(), Relaxed);
                (post.wake)();
                ensure!(!shared.is_cancelled.load(Relaxed), "cancelled");
                Ok(())
            });
            shared.has_ended.store(true, Relaxed);
            let message = match result {
                Err(_) if shared.is_cancelled.load(Relaxed) => {
                    Ok(format!("Cancelled; {} is untouched", path.display()))
                }
                result => result.map(|()| format!("Saved {}", std::path::absolute(&path).unwrap_or(path).display())),
            };
            post.send(News::Saved(message), None);
        });
        self.save = Some((state, thread));
    }

    /// The share that is done of the file being saved.
    pub(super) fn saving(&self) -> Option<f32> {
        let (state, _) = self.save.as_ref().filter(|(state, _)| !state.has_ended.load(Relaxed))?;
        Some(f32::from_bits(state.progress.load(Relaxed)))
    }

    pub(super) fn cancel_saving(&self) {
        self.save.iter().for_each(|(state, _)| state.is_cancelled.store(true, Relaxed));
    }

    /// Cancels, and waits until the unfinished file has been cleared away.
    pub(super) fn stop_saving(&mut self) {
        self.cancel_saving();
        self.save.take().map(|(_, thread)| thread.join());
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
