//! Wavefront OBJ, with the colours and textures of its MTL files.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use glam::{Vec2, Vec3};
use tobj::{LoadError, LoadOptions, MTLLoadResult, Material, Mesh};

use super::draft::{Colouring, Draft, Space, corner};
use super::files::{Files, folder_of, text};
use super::limits::{MOST_TRIANGLES, check_count};
use super::pictures::{is_pixel_art, to_byte};
use super::polygon::triangulate;
use crate::limits::{check_memory, excerpt};
use crate::model::Corner;

/// The parser holds the text's numbers and faces in at most about this many times its length.
const PARSED_BYTES_PER_BYTE: usize = 4;
const MOST_MATERIALS: usize = 1 << 16;

pub(super) fn read(bytes: &[u8], files: &mut Files) -> Result<Draft> {
    check_memory(PARSED_BYTES_PER_BYTE * bytes.len(), "the model")?;
    let text = plain_lines(&text(bytes));
    ensure!(!text.contains('\0'), "it is not text, as an OBJ file is");
    let comment = text.lines().next().filter(|line| line.starts_with('#'));
    let mut draft = Draft::new(Space::of_mesh(comment.unwrap_or_default()));
    draft.reserve(count_triangles(&text)?)?;

    let libraries = RefCell::new(Libraries { files, folders: Vec::new(), pictures: BTreeMap::new() });
    let options = LoadOptions { single_index: true, ignore_points: true, ignore_lines: true, triangulate: false };
    let mut unread = text.as_bytes();
    let parsed = tobj::load_obj_buf(&mut unread, &options, |name| libraries.borrow_mut().load(name));
    let (objects, materials) = parsed.map_err(|error| describe(error, &text, unread))?;
    let (mut libraries, materials) = (libraries.into_inner(), materials.unwrap_or_default());
    for mesh in objects.iter().map(|object| &object.mesh) {
        let has_uvs = !mesh.texcoords.is_empty() && mesh.texcoords.len() / 2 == mesh.positions.len() / 3;
        let material = mesh.material_id.and_then(|index| Some((index, materials.get(index)?)));
        let surface = libraries.surface(material, has_uvs, &mut draft)?;
        add_mesh(mesh, &surface, &mut draft)?;
    }
    Ok(draft)
}

/// The text as the parser needs it: no comments after a statement, a space after each keyword, and continued lines
/// joined. Every line keeps its number.
fn plain_lines(text: &str) -> String {
    let (mut plain, mut joined) = (String::with_capacity(text.len()), 0);
    for line in text.lines().flat_map(|line| line.split('\r')).map(str::trim) {
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        // A name may hold a `#`.
        let is_numeric = ["v", "vt", "vn", "f", "Kd"].contains(&keyword);
        let rest = if is_numeric { rest.split('#').next().unwrap_or_default() } else { rest };
        match (keyword, rest.strip_suffix('\\')) {
            (_, Some(start)) if !keyword.starts_with('#') => {
                plain.extend([keyword, " ", start, " "]);
                joined += 1;
                continue;
            }
            // Lines have no surface, and the parser refuses a material with no name.
            ("l", _) => {}
            ("usemtl", _) if rest.is_empty() => {}
            _ => plain.extend([keyword, " ", rest]),
        }
        plain.extend(std::iter::repeat_n('\n', 1 + std::mem::take(&mut joined)));
    }
    plain
}

/// Also checks each index, since the parser's arithmetic overflows on one that is far out of range.
fn count_triangles(text: &str) -> Result<usize> {
    let mut totals = [0; 3];
    for line in text.lines() {
        let keyword = line.split_whitespace().next();
        if let Some(kind) = ["v", "vt", "vn"].iter().position(|name| Some(*name) == keyword) {
            totals[kind] += 1;
        }
    }
    let (mut seen, mut count) = ([0_i64; 3], 0);
    for (number, line) in (1..).zip(text.lines()) {
        let mut words = line.split_whitespace();
        match words.next() {
            Some("v") => seen[0] += 1,
            Some("vt") => seen[1] += 1,
            Some("vn") => seen[2] += 1,
            Some("f") => {
                // The parser ignores the indices of a kind that the file has none of.
                let is_known = |(kind, index): (usize, &str)| {
                    let is_listed = |index: i64| index != 0 && (-seen[kind]..=totals[kind]).contains(&index);
                    kind > 0 && (index.is_empty() || totals[kind] == 0) || index.parse().is_ok_and(is_listed)
                };
                let is_sound = words.clone().all(|word| word.splitn(3, '/').enumerate().all(is_known));
                ensure!(is_sound, "line {number} names a vertex that the file does not have: {}", excerpt(line.trim()));
                count += words.count().saturating_sub(2).max(1);
                check_count(count, MOST_TRIANGLES, "triangles")?;
            }
            _ => {}
        }
    }
    Ok(count)
}

/// The parser stops after the line at fault, so what it has not read tells which that is.
fn describe(error: LoadError, text: &str, unread: &[u8]) -> anyhow::Error {
    let read = text.get(..text.len() - unread.len()).unwrap_or_default();
    let line = excerpt(read.lines().last().unwrap_or_default().trim());
    match error {
        LoadError::FaceColorOutOfBounds => anyhow!("only some of its vertices have colours"),
        _ => anyhow!("line {} cannot be read ({error}): {line}", read.lines().count()),
    }
}

/// The crate's own reader gives up at any statement that it cannot read, and panics on a short colour. Only three
/// statements matter here. `known_count` materials have been read from other files.
fn read_materials(text: &str, known_count: usize) -> Result<Vec<Material>> {
    let mut materials = Vec::<Material>::new();
    for (number, line) in (1..).zip(plain_lines(text).lines()) {
        match (line.split_once(' ').map(|(keyword, rest)| (keyword, rest.trim())), materials.last_mut()) {
            (Some(("newmtl", name)), _) => {
                check_count(known_count + materials.len() + 1, MOST_MATERIALS, "materials")?;
                materials.push(Material { name: name.to_owned(), ..Material::default() });
            }
            (Some(("map_Kd", map)), Some(material)) => material.diffuse_texture = Some(map.to_owned()),
            (Some(("Kd", words)), Some(material)) => {
                let numbers: Result<Vec<f32>, _> = words.split_whitespace().map(str::parse).collect();
                material.diffuse = Some(match numbers.as_deref() {
                    Ok(&[grey]) => [grey; 3],
                    Ok(&[red, green, blue, ..]) => [red, green, blue],
                    _ => bail!("line {number} is not a colour: {}", excerpt(line)),
                });
            }
            _ => {}
        }
    }
    Ok(materials)
}

/// How a mesh is coloured.
struct Surface {
    colouring: Colouring,
    uv_scale: Vec2,
    uv_offset: Vec2,
}

/// The MTL files of a model, and their textures.
struct Libraries<'a> {
    files: &'a mut Files,
    /// For each material, the folder of its MTL file.
    folders: Vec<PathBuf>,
    /// By folder and name. The chosen texture has no key, and one that cannot be read has no value.
    pictures: BTreeMap<Option<(PathBuf, String)>, Option<Colouring>>,
}

impl Libraries<'_> {
    fn load(&mut self, name: &Path) -> MTLLoadResult {
        self.try_load(&name.to_string_lossy()).unwrap_or_else(|error| {
            self.files.warn(format!("a plain colour stands in for its materials: {error:#}"));
            Err(LoadError::OpenFileFailed)
        })
    }

    fn try_load(&mut self, name: &str) -> Result<MTLLoadResult> {
        let folder = self.files.folder().to_owned();
        // People rename both files, and the name inside stays as it was.
        let path = self.files.find_named(&folder, name);
        let path = path.or_else(|error| self.files.find([self.files.model().with_extension("mtl")]).ok_or(error))?;
        let bytes = self.files.read(&path).with_context(|| path.display().to_string())?;
        let materials =
            read_materials(&text(&bytes), self.folders.len()).with_context(|| path.display().to_string())?;
        let names = materials.iter().enumerate().map(|(index, material)| (material.name.clone(), index)).collect();
        self.folders.extend(materials.iter().map(|_| folder_of(&path).to_owned()));
        Ok(Ok((materials, names)))
    }

    /// A texture replaces the material's colour, since programs write an arbitrary one beside it.
    fn surface(&mut self, material: Option<(usize, &Material)>, has_uvs: bool, draft: &mut Draft) -> Result<Surface> {
        let colour = material.and_then(|(_, own)| own.diffuse).map(|colour| Colouring::plain(colour.map(to_byte)));
        let mut surface =
            Surface { colouring: colour.unwrap_or(Colouring::PLAIN), uv_scale: Vec2::ONE, uv_offset: Vec2::ZERO };
        if has_uvs {
            let map = material.and_then(|(index, own)| Some((index, own.diffuse_texture.as_deref()?)));
            let key = map.map(|(index, map)| (self.folders[index].clone(), surface.take_options(map).to_owned()));
            surface.colouring = self.picture(key, draft)?.unwrap_or(surface.colouring);
        }
        Ok(surface)
    }

    fn picture(&mut self, key: Option<(PathBuf, String)>, draft: &mut Draft) -> Result<Option<Colouring>> {
        if let Some(&known) = self.pictures.get(&key) {
            return Ok(known);
        }
        let image = match &key {
            Some((folder, name)) => {
                let own = self.files.find_named(folder, name).and_then(|path| self.files.read_picture(&path));
                self.files.or_chosen(own)
            }
            None => self.files.chosen_texture(),
        };
        let colouring = image.map(|image| draft.add_picture(&image, is_pixel_art(&image))).transpose()?;
        self.pictures.insert(key, colouring);
        Ok(colouring)
    }
}

impl Surface {
    /// Applies the options that a `map_Kd` starts with, and returns the file's name, which may hold spaces.
    fn take_options<'a>(&mut self, mut map: &'a str) -> &'a str {
        let split = |text: &'a str| text.split_once(char::is_whitespace).map(|(word, rest)| (word, rest.trim_start()));
        while let Some((option, rest)) = split(map).filter(|(word, _)| word.starts_with('-')) {
            map = rest;
            let mut numbers = Vec::new();
            while let Some((word, rest)) = split(map).filter(|(word, _)| is_option_value(word)) {
                numbers.extend(word.parse::<f32>());
                map = rest;
            }
            let pair = |absent: f32| Vec2::from([0, 1].map(|axis| numbers.get(axis).copied().unwrap_or(absent)));
            match option {
                "-s" => self.uv_scale = pair(1.0),
                "-o" => self.uv_offset = pair(0.0),
                _ => {}
            }
        }
        map
    }
}

fn is_option_value(word: &str) -> bool {
    word.parse::<f32>().is_ok() || ["on", "off"].contains(&word)
}

fn add_mesh(mesh: &Mesh, surface: &Surface, draft: &mut Draft) -> Result<()> {
    let (positions, uvs) = (mesh.positions.as_chunks::<3>().0, mesh.texcoords.as_chunks::<2>().0);
    // Where only some faces give normals, the parser's list no longer lines up with the vertices.
    let normals = if mesh.normals.len() == mesh.positions.len() { mesh.normals.as_chunks::<3>().0 } else { &[] };
    let colours = vertex_colours(mesh).filter(|_| !matches!(surface.colouring, Colouring::Picture(_)));
    let vertex = |index: usize| {
        let uv = uvs.get(index).map_or(Vec2::ZERO, |&uv| Vec2::from(uv)) * surface.uv_scale + surface.uv_offset;
        let normal = normals.get(index).map_or(Vec3::ZERO, |&normal| normal.into());
        Corner { normal, ..corner(positions[index].into(), Vec2::new(uv.x, 1.0 - uv.y), None) }
    };
    // The parser lists no arities when every face is a triangle.
    let mut arities = mesh.face_arities.iter();
    let mut unread = mesh.indices.as_slice();
    while let Some((face, rest)) = unread.split_at_checked(arities.next().map_or(3, |&arity| arity as usize)) {
        let ring: Vec<Vec3> = face.iter().map(|&index| positions[index as usize].into()).collect();
        for indices in triangulate(&ring).into_iter().map(|places| places.map(|place| face[place] as usize)) {
            let own = colours.as_ref().map(|colours| Colouring::Corners(indices.map(|index| colours[index])));
            draft.add_triangle(indices.map(vertex), own.unwrap_or(surface.colouring))?;
        }
        unread = rest;
    }
    Ok(())
}

/// Most programs write them from 0 to 1, and some from 0 to 255.
fn vertex_colours(mesh: &Mesh) -> Option<Vec<[u8; 3]>> {
    let brightest = mesh.vertex_color.iter().copied().reduce(f32::max)?;
    let white = if brightest > 2.0 { 255.0 } else { 1.0 };
    Some(mesh.vertex_color.as_chunks::<3>().0.iter().map(|colour| colour.map(|own| to_byte(own / white))).collect())
}
