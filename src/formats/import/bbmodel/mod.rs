//! Blockbench's own projects, of every version. Groups become bones, in the order of the outliner.

mod animation;
mod element;

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, anyhow, ensure};
use glam::{Vec2, Vec3};
use image::RgbaImage;
use serde::Deserialize;
use serde_json::Value;

use self::element::Element;
use super::cube::{Texture, uv_size};
use super::draft::{Draft, Space};
use super::files::{Files, embedded};
use super::json::{self, Number, Switch, Triple};
use crate::limits::excerpt;
use crate::model::LocalTransform;

/// The major and minor numbers of the file's format.
type Version = (u32, u32);

/// Before this, a group's Z rotation had the other sign.
const GROUP_SIGN_VERSION: Version = (3, 2);
const DEFAULT_UV_SIZE: Vec2 = Vec2::splat(16.0);
/// The kinds of project in which every face shows the one texture, whether it names it or not.
const SINGLE_TEXTURE_FORMATS: [&str; 8] = [
    "bedrock",
    "bedrock_old",
    "modded_entity",
    "optifine_entity",
    "optifine_part",
    "skin",
    "geckolib_model",
    "animated_entity_model",
];
/// The other kinds in which a texture has no UV size of its own.
const BLOCK_FORMATS: [&str; 2] = ["java_block", "bedrock_block"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Project {
    meta: Meta,
    resolution: Resolution,
    #[serde(alias = "cubes")]
    elements: Vec<Element>,
    groups: Vec<Group>,
    textures: Vec<TextureEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Meta {
    #[serde(alias = "format")]
    format_version: Value,
    model_format: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resolution {
    width: Option<Number>,
    height: Option<Number>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Group {
    uuid: String,
    name: String,
    origin: Triple,
    rotation: Triple,
    visibility: Option<Switch>,
    export: Option<Switch>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TextureEntry {
    uuid: String,
    name: String,
    source: Option<String>,
    relative_path: Option<String>,
    path: Option<String>,
    uv_width: Option<Number>,
    uv_height: Option<Number>,
}

/// Where the outliner puts an element.
#[derive(Clone, Copy, Default)]
struct Place {
    bone: Option<usize>,
    is_hidden: bool,
}

pub(super) fn read(root: &Value, files: &mut Files) -> Result<Draft> {
    let project: Project = json::typed(root)?;
    let mut draft = Draft::new(Space::Entity);
    let mut outliner = Outliner::new(&project);
    outliner.walk(&root["outliner"], Place::default(), &mut draft)?;
    let textures = Textures::read(&project, files, &mut draft)?;
    for element in &project.elements {
        let place = outliner.places.get(element.uuid.as_str()).copied().unwrap_or_default();
        if !place.is_hidden && !is_hidden(element.visibility, element.export) {
            let added = element.add_to(&mut draft, place.bone, &textures, files);
            added.with_context(|| format!("the element `{}`", excerpt(&element.name)))?;
        }
    }
    for entry in root["animations"].as_array().into_iter().flatten() {
        match animation::read(entry, project.meta.version(), &outliner.bones, &mut draft) {
            Ok(animation) => draft.add_animation(animation),
            Err(error) => files.warn(format!("the animation {} is left out: {error:#}", excerpt(&entry["name"]))),
        }
    }
    Ok(draft)
}

/// A project that can take another animation.
pub(in crate::formats) struct OpenProject {
    pub(in crate::formats) root: Value,
    /// One for each of the model's bones.
    pub(in crate::formats) groups: Vec<GroupName>,
    pub(in crate::formats) has_bedrock_signs: bool,
}

pub(in crate::formats) struct GroupName {
    pub(in crate::formats) uuid: String,
    pub(in crate::formats) name: String,
}

pub(super) fn open(mut root: Value) -> Result<OpenProject> {
    let (project, mut draft): (Project, _) = (json::typed(&root)?, Draft::new(Space::Entity));
    let mut outliner = Outliner::new(&project);
    outliner.walk(&root["outliner"], Place::default(), &mut draft)?;
    let mut groups: Vec<GroupName> =
        draft.bones().iter().map(|bone| GroupName { uuid: String::new(), name: bone.name.clone() }).collect();
    outliner.bones.into_iter().for_each(|(uuid, bone)| groups[bone].uuid = uuid);
    ensure!(
        root.is_object() && groups.iter().all(|group| !group.uuid.is_empty()),
        "a group has no UUID of its own; save it again in Blockbench"
    );
    // Blockbench shows no animations in a project of a block.
    if BLOCK_FORMATS.contains(&project.meta.model_format.as_str()) {
        root["meta"]["model_format"] = "free".into();
    }
    Ok(OpenProject { has_bedrock_signs: project.meta.version() < animation::KEYFRAME_SIGN_VERSION, root, groups })
}

fn is_hidden(visibility: Option<Switch>, export: Option<Switch>) -> bool {
    [visibility, export].contains(&Some(Switch(false)))
}

impl Meta {
    /// A file that does not say is taken for the newest.
    fn version(&self) -> Version {
        let text = self.format_version.to_string();
        let mut parts = text.trim_matches('"').split('.').map(|part| part.trim().parse().ok());
        (parts.next().flatten().unwrap_or(u32::MAX), parts.next().flatten().unwrap_or(0))
    }
}

/// The tree of groups and elements.
struct Outliner<'a> {
    version: Version,
    /// The groups that are described apart from the tree, as they are from version 5.0. All keys are UUIDs.
    groups: HashMap<&'a str, &'a Group>,
    places: HashMap<&'a str, Place>,
    bones: HashMap<String, usize>,
}

impl<'a> Outliner<'a> {
    fn new(project: &'a Project) -> Self {
        let groups = project.groups.iter().map(|group| (group.uuid.as_str(), group)).collect();
        Self { version: project.meta.version(), groups, places: HashMap::new(), bones: HashMap::new() }
    }

    /// The JSON parser has limited the depth.
    fn walk(&mut self, nodes: &'a Value, place: Place, draft: &mut Draft) -> Result<()> {
        for node in nodes.as_array().into_iter().flatten() {
            let uuid = node.as_str().or(node["uuid"].as_str()).unwrap_or_default();
            self.places.insert(uuid, place);
            let inner = match self.groups.get(uuid) {
                Some(&group) => self.add_group(group, place, draft)?,
                None if node.get("name").is_some() => {
                    self.add_group(&json::typed(node).context("a group in the outliner")?, place, draft)?
                }
                None => place,
            };
            self.walk(&node["children"], inner, draft)?;
        }
        Ok(())
    }

    fn add_group(&mut self, group: &Group, parent: Place, draft: &mut Draft) -> Result<Place> {
        let signs = if self.version < GROUP_SIGN_VERSION { Vec3::new(1.0, 1.0, -1.0) } else { Vec3::ONE };
        let local = LocalTransform::Euler { pivot: group.origin.0, degrees: group.rotation.0 * signs };
        let bone = draft.add_bone(&group.name, parent.bone, local)?;
        self.bones.insert(group.uuid.clone(), bone);
        Ok(Place { bone: Some(bone), is_hidden: parent.is_hidden || is_hidden(group.visibility, group.export) })
    }
}

struct Textures {
    listed: Vec<Texture>,
    by_uuid: BTreeMap<String, Texture>,
    /// For a face that names none.
    default: Texture,
}

impl Textures {
    fn read(project: &Project, files: &mut Files, draft: &mut Draft) -> Result<Self> {
        let format = project.meta.model_format.as_str();
        let is_single = SINGLE_TEXTURE_FORMATS.contains(&format);
        let shared_size = uv_size(project.resolution.width, project.resolution.height).unwrap_or(DEFAULT_UV_SIZE);
        let mut listed = Vec::new();
        for entry in &project.textures {
            let own_size = uv_size(entry.uv_width, entry.uv_height);
            let size = own_size.filter(|_| !is_single && !BLOCK_FORMATS.contains(&format)).unwrap_or(shared_size);
            let image = entry.image(files);
            listed.push(Texture::add(files.or_chosen(image).as_deref(), size, draft)?);
        }
        let default = match listed.first() {
            Some(&first) if is_single => first,
            Some(_) => Texture::PLAIN,
            None => Texture::add(files.or_chosen(Err(anyhow!("the project has none"))).as_deref(), shared_size, draft)?,
        };
        let by_uuid = project.textures.iter().map(|entry| entry.uuid.clone()).zip(listed.iter().copied()).collect();
        Ok(Self { listed, by_uuid, default })
    }

    /// The texture that a face names by its index or its UUID. A null removes the face.
    fn of(&self, reference: &Value) -> Option<Texture> {
        let by_uuid = reference.as_str().and_then(|uuid| self.by_uuid.get(uuid));
        let named = by_uuid.or_else(|| self.listed.get(json::number(reference).filter(|&at| at >= 0.0)? as usize));
        (!reference.is_null()).then(|| named.copied().unwrap_or(self.default))
    }
}

impl TextureEntry {
    fn image(&self, files: &mut Files) -> Result<RgbaImage> {
        if let Some(bytes) = self.source.as_deref().and_then(embedded) {
            return bytes.and_then(|bytes| files.decode_picture("", &bytes)).with_context(|| excerpt(&self.name));
        }
        let paths = [&self.relative_path, &self.path];
        let name = paths.into_iter().flatten().find(|path| !path.is_empty()).unwrap_or(&self.name);
        let folder = files.folder().to_owned();
        // Older versions count a relative path from the file itself, as if that were a folder.
        let path = match name.strip_prefix("../").map(|rest| files.find_named(&folder, rest)) {
            Some(Ok(path)) => path,
            _ => files.find_named(&folder, name)?,
        };
        files.read_picture(&path)
    }
}
