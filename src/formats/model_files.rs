//! Keeps a shelf of models and of the build up to date with their files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::{read_build, read_model};
use crate::characters::slime::SlimeSettings;
use crate::limits::{brief, excerpt};
use crate::model::{Shelf, Source};
use crate::settings::list;
use crate::textures::Report;

/// What tells that a file has changed: its length and its time, or nothing while it is missing.
type Stamp = Option<(u64, SystemTime)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// The last attempt to read one model, or the build.
struct Reading {
    files: Vec<(PathBuf, Stamp)>,
    report: Report,
}

impl Reading {
    fn is_current(&self) -> bool {
        self.files.iter().all(|(path, known)| stamp(path) == *known)
    }
}

fn failure(error: &anyhow::Error) -> Report {
    Report { errors: vec![brief(&format!("{error:#}")).into_owned()], warnings: Vec::new() }
}

#[derive(Default)]
pub(crate) struct ModelFiles {
    /// A model whose file has become unreadable stays as it last was.
    pub(crate) shelf: Shelf,
    readings: BTreeMap<Source, Reading>,
    /// There is none while the scene has no build.
    build: Option<Reading>,
}

impl ModelFiles {
    /// Reads each of the models that has not been read, or whose files have changed. Returns those that it has shelved.
    pub(crate) fn refresh<'a>(&mut self, sources: &'a BTreeSet<Source>) -> Vec<&'a Source> {
        let due: Vec<&Source> = sources
            .iter()
            .filter(|own| own.needs_reading() && !self.readings.get(own).is_some_and(Reading::is_current))
            .collect();
        due.into_iter().filter(|source| self.read(source)).collect()
    }

    /// The same for the scene's build, whose path may be empty. Returns whether it has shelved one.
    pub(crate) fn refresh_build(&mut self, path: &str) -> bool {
        self.build.take_if(|reading| reading.files[0].0 != Path::new(path) || !reading.is_current());
        if self.build.is_some() || path.is_empty() {
            return false;
        }
        let files = vec![(PathBuf::from(path), stamp(Path::new(path)))];
        let outcome = read_build(Path::new(path)).map(|build| self.shelf.set_build(path, build));
        self.build = Some(Reading { files, report: outcome.as_ref().err().map(failure).unwrap_or_default() });
        outcome.is_ok()
    }

    fn read(&mut self, source: &Source) -> bool {
        let texture = (!source.texture.is_empty()).then(|| Path::new(&source.texture));
        // These are stamped first, so that a save in the middle of the reading is not missed.
        let named = Source::is_path(&source.model).then(|| Path::new(&source.model)).into_iter().chain(texture);
        let mut files: Vec<(PathBuf, Stamp)> = named.map(|path| (path.to_owned(), stamp(path))).collect();
        let (report, others) = match read_model(&source.model, texture) {
            Ok(import) => {
                self.shelf.insert(source.clone(), Arc::new(import.model));
                (Report { warnings: import.warnings, errors: Vec::new() }, import.paths)
            }
            Err(error) => {
                let earlier = self.readings.remove(source).into_iter().flat_map(|reading| reading.files);
                (failure(&error), earlier.map(|file| file.0).collect())
            }
        };
        for path in others {
            if files.iter().all(|(known, _)| *known != path) {
                files.push((path.clone(), stamp(&path)));
            }
        }
        let is_read = report.errors.is_empty();
        self.readings.insert(source.clone(), Reading { files, report });
        is_read
    }

    fn readings_of(&self, sources: &BTreeSet<Source>) -> impl Iterator<Item = &Reading> {
        sources.iter().filter_map(|source| self.readings.get(source)).chain(&self.build)
    }

    /// The files that some models and the build were read from, and those that were looked for.
    pub(crate) fn paths(&self, sources: &BTreeSet<Source>) -> Vec<PathBuf> {
        self.readings_of(sources).flat_map(|reading| &reading.files).map(|(path, _)| path.clone()).collect()
    }

    /// What is wrong with some models, and with what the `settings` ask of the driven slime's.
    pub(crate) fn report(&self, sources: &BTreeSet<Source>, settings: &SlimeSettings) -> Report {
        let mut report = Report::default();
        for own in self.readings_of(sources).map(|reading| &reading.report) {
            report.errors.extend_from_slice(&own.errors);
            report.warnings.extend_from_slice(&own.warnings);
        }
        self.check_names(settings, &mut report);
        report
    }

    fn check_names(&self, settings: &SlimeSettings, report: &mut Report) {
        let source = settings.source();
        let Some(model) = self.shelf.get(&source) else { return };
        let has = |names: Vec<&str>| {
            if names.is_empty() { "none".to_owned() } else { brief(&list(names.into_iter())).into_owned() }
        };
        match model.animation(&settings.animation) {
            Some(own) => report
                .warnings
                .extend(own.skipped.iter().map(|fault| format!("The animation {}: {fault}", excerpt(&own.name)))),
            None if settings.animation.is_empty() => {}
            None => report.errors.push(format!(
                "`slime.animation` is {:?}, and the model has {}",
                excerpt(&settings.animation),
                has(model.animations.iter().map(|own| own.name.as_str()).collect())
            )),
        }
        // An artist may have renamed one since, which is no reason to refuse the rest.
        if let Some(lost) = settings.bones.iter().find(|own| model.bones.iter().all(|bone| bone.name != own.name)) {
            let bones = has(model.bones.iter().map(|bone| bone.name.as_str()).collect());
            report.warnings.push(format!("`slime.bones` names {:?}, and the model has {bones}", excerpt(&lost.name)));
        }
    }
}
