use std::f32::consts::FRAC_1_SQRT_2;

use serde_json::{Value, json};

use super::*;

/// A glTF whose one buffer grows as accessors are added.
pub(super) struct Gltf {
    pub(super) root: Value,
    buffer: Vec<u8>,
}

impl Gltf {
    /// A square of side 2 that faces +Z, with the test picture on it.
    fn square() -> Self {
        let root = json!({"asset": {"version": "2.0"}, "accessors": [], "bufferViews": [],
            "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "images": [{"uri": data_uri(&png(2, &QUARTERS))}], "textures": [{"source": 0}],
            "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]});
        let mut file = Self { root, buffer: Vec::new() };
        let positions = file.floats("VEC3", &[[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 2.0, 0.0], [0.0, 2.0, 0.0]]);
        let uvs = file.floats("VEC2", &[[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]);
        let indices = file.accessor("SCALAR", 5121, 6, &[0, 1, 2, 0, 2, 3, 0, 0]);
        let primitive =
            json!({"attributes": {"POSITION": positions, "TEXCOORD_0": uvs}, "indices": indices, "material": 0});
        file.root["meshes"] = json!([{"primitives": [primitive]}]);
        file
    }

    /// The square on two joints. Its top edge follows the upper one, which stands at its middle and is animated.
    pub(super) fn skinned() -> Self {
        let mut file = Self::square();
        file.primitive()["attributes"]["JOINTS_0"] =
            file.accessor("VEC4", 5121, 4, [[1, 0, 0, 0]; 4].as_flattened()).into();
        let weights = [[255, 0, 0, 0], [255, 0, 0, 0], [0, 255, 0, 0], [51, 204, 0, 0]];
        file.primitive()["attributes"]["WEIGHTS_0"] = file.accessor("VEC4", 5121, 4, weights.as_flattened()).into();
        let inverses = [Vec3::NEG_Y, Vec3::ZERO].map(|shift| glam::Mat4::from_translation(shift).to_cols_array());
        file.root["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": file.floats("MAT4", &inverses)}]);
        file.root["nodes"] = json!([{"mesh": 0, "skin": 0, "scale": [9, 1, 1]},
            {"name": "top", "translation": [0, 1, 0]}, {"name": "base", "children": [1]}]);
        file.root["scenes"][0]["nodes"] = json!([0, 2]);
        file.animate(1, "rotation", "LINEAR", &[[0.0, 0.0, 0.0, 1.0], [-1.0, 0.0, 0.0, 0.0]]);
        file
    }

    fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let views = self.root["bufferViews"].as_array_mut().unwrap();
        views.push(json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()}));
        self.buffer.extend(bytes);
        let accessors = self.root["accessors"].as_array_mut().unwrap();
        accessors
            .push(json!({"bufferView": accessors.len(), "componentType": component, "type": kind, "count": count}));
        accessors.len() - 1
    }

    fn floats<const N: usize>(&mut self, kind: &str, elements: &[[f32; N]]) -> usize {
        let bytes: Vec<u8> = elements.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect();
        self.accessor(kind, 5126, elements.len(), &bytes)
    }

    /// The keys are at 0 and 2 seconds.
    fn animate<const N: usize>(&mut self, node: usize, path: &str, interpolation: &str, values: &[[f32; N]]) {
        let (input, output) = (self.floats("SCALAR", &[[0.0], [2.0]]), self.floats(&format!("VEC{N}"), values));
        self.root["animations"] = json!([{"channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
            "samplers": [{"input": input, "output": output, "interpolation": interpolation}]}]);
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.root["meshes"][0]["primitives"][0]
    }

    fn colours(&mut self) -> &mut Value {
        &mut self.root["materials"][0]["pbrMetallicRoughness"]
    }

    pub(super) fn embedded(&self) -> Value {
        let mut root = self.root.clone();
        root["buffers"] = json!([{"byteLength": self.buffer.len(), "uri": data_uri(&self.buffer)}]);
        root
    }

    pub(super) fn glb(&self) -> Vec<u8> {
        let mut root = self.root.clone();
        root["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        let mut text = root.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.buffer.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }

    fn model(&self) -> Model {
        model("a.glb", self.glb())
    }
}

fn square(edit: impl FnOnce(&mut Gltf)) -> Gltf {
    let mut file = Gltf::square();
    edit(&mut file);
    file
}

#[test]
fn binary_embedded_and_separate_files_read_alike() {
    let file = Gltf::square();
    assert!(front(&file.model()) == QUARTERS && file.model().bones.is_empty());
    assert_eq!(model("a.gltf", file.embedded().to_string()).corners, file.model().corners);
    let (folder, mut root) = (Folder::new(), file.embedded());
    (root["buffers"][0]["uri"], root["images"][0]["uri"]) = ("my%20data.bin".into(), "skin.jpg".into());
    assert_refused("a.gltf", root.to_string(), "my data.bin was not found");
    folder.write("my data.bin", &file.buffer);
    assert_warns(&folder.read("a.gltf", root.to_string()), "skin.jpg was not found");
    image::RgbImage::from_pixel(8, 8, image::Rgb([128; 3])).save(folder.path("skin.jpg")).unwrap();
    assert_eq!(folder.read("a.gltf", root.to_string()).model.main_colour, [128; 3]);
}

#[test]
fn a_mirrored_node_still_faces_outward() {
    let mirror = [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 0, 0, 1];
    for (key, value) in [("scale", json!([-1, 1, 1])), ("matrix", json!(mirror))] {
        let mut file = square(|file| file.root["nodes"][0][key] = value);
        file.primitive()["attributes"]["NORMAL"] = file.floats("VEC3", &[[0.6, 0.0, 0.8]; 4]).into();
        assert_eq!(front(&file.model()), [GREEN, RED, WHITE, BLUE]);
        assert_near(file.model().corners[0].normal, [-0.6, 0.0, 0.8]);
    }
}

#[test]
fn strips_fans_and_sparse_accessors_are_read() {
    for (mode, order) in [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])] {
        let mut file = square(|file| file.primitive()["mode"] = mode.into());
        file.primitive()["indices"] = file.accessor("SCALAR", 5121, 4, &order).into();
        assert_eq!(front(&file.model()), QUARTERS);
    }
    let mut file = Gltf::square();
    let (indices, values) = (file.accessor("SCALAR", 5121, 1, &[2, 0, 0, 0]), file.floats("VEC3", &[[2.0, 8.0, 0.0]]));
    file.root["accessors"][0]["sparse"] = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    assert_near(size(&file.model()), [0.25, 1.0, 0.0]);
}

#[test]
fn factors_vertex_colours_and_texture_transforms_are_baked() {
    let transformed = |transform: Value| {
        front(
            &square(|file| file.colours()["baseColorTexture"]["extensions"]["KHR_texture_transform"] = transform)
                .model(),
        )
    };
    assert_eq!(transformed(json!({"offset": [0.5, 0], "scale": [0.5, 1]})), [GREEN, GREEN, WHITE, WHITE]);
    assert_eq!(
        transformed(json!({"offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2})),
        [BLUE, RED, WHITE, GREEN]
    );
    let mut file = square(|file| file.colours()["baseColorFactor"] = json!([0.5, 1, 1, 1]));
    assert_eq!(front(&file.model()), [[188, 0, 0, 255], GREEN, BLUE, [188, 255, 255, 255]]);
    file.colours()["baseColorTexture"] = Value::Null;
    file.primitive()["attributes"]["COLOR_0"] = file.floats("VEC3", &[[1.0, 0.0, 0.5]; 4]).into();
    assert_eq!(front(&file.model()), [[188, 0, 188, 255]; 4]);
}

#[test]
fn alpha_makes_holes_only_where_the_material_says_so() {
    let alpha = |mode: &str| {
        let mut file =
            square(|file| file.root["images"][0]["uri"] = data_uri(&png(2, &[[9, 9, 9, 0], [9, 9, 9, 100]])).into());
        file.root["materials"][0]["alphaMode"] = mode.into();
        let [left, right, ..] = front(&file.model());
        [left[3], right[3]]
    };
    assert_eq!(["OPAQUE", "BLEND", "MASK"].map(alpha), [[255, 255], [0, 255], [0, 0]]);
}

#[test]
fn a_skin_follows_its_joints_and_not_its_node() {
    let mut file = Gltf::skinned();
    file.animate(1, "rotation", "LINEAR", &[[0.0, 0.0, 0.0, 1.0], [FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2]]);
    let model = file.model();
    assert_near(size(&model), [1.0, 1.0, 0.0]);
    assert!(model.bones.iter().map(|bone| (bone.name.as_str(), bone.parent)).eq([("base", None), ("top", Some(0))]));
    assert_near(model.bones[1].pivot, [-0.5, 0.5, 0.0]);
    let places = posed(&model, &model.animations[0], 2.0);
    let at = |rest: [f32; 3]| places[model.corners.iter().position(|corner| corner.position == rest.into()).unwrap()];
    assert_near(at([0.5, 0.0, 0.0]), [0.5, 0.0, 0.0]);
    assert_near(at([0.5, 1.0, 0.0]), [0.5, 0.5, 0.5]);
    assert_near(at([-0.5, 1.0, 0.0]), [-0.5, 0.6, 0.4]);
    assert_near(moved(&model, 1, 2.0 / 3.0, [0.0, 2.0, 0.0]), [0.0, 1.866, 0.5]);
}

#[test]
fn steps_and_cubic_splines_move_a_node() {
    let at_one_second = |interpolation: &str, values: &[[f32; 3]]| {
        moved(&square(|file| file.animate(0, "translation", interpolation, values)).model(), 0, 1.0, [0.0; 3])
    };
    assert_near(at_one_second("STEP", &[[1.0; 3], [5.0; 3]]), [1.0; 3]);
    let spline = [[9.0; 3], [0.0; 3], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0], [2.0; 3], [9.0; 3]];
    assert_near(at_one_second("CUBICSPLINE", &spline), [2.0, 0.0, 1.0]);
}

#[test]
fn named_parts_become_bones() {
    let nodes = json!([{"name": "body", "children": [1, 2, 3, 4]}, {"name": "cube", "mesh": 0}, {"name": "cube", "mesh": 0},
        {"name": "ear", "mesh": 0}, {"name": "lamp"}, {"name": "elsewhere", "mesh": 0}]);
    let model = square(|file| file.root["nodes"] = nodes).model();
    assert!(model.bones.iter().map(|bone| bone.name.as_str()).eq(["body", "ear"]));
    assert!(model.triangles().iter().map(|[corner, ..]| corner.influences.bones[0]).eq([0, 0, 0, 0, 1, 1]));
}

#[test]
fn a_broken_compressed_or_vast_file_is_refused() {
    let refused =
        |edit: fn(&mut Value), cause| assert_refused("a.glb", square(|file| edit(&mut file.root)).glb(), cause);
    refused(|root| root["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]), "Draco");
    refused(|root| root["extensionsRequired"] = json!(["EXT_meshopt_compression"]), "meshopt");
    refused(|root| root["asset"]["version"] = "1.0".into(), "only glTF 2");
    refused(|root| root["nodes"][0]["children"] = json!([0]), "circle");
    refused(|root| root["nodes"][0]["mesh"] = 7.into(), "mesh 7");
    refused(|root| root["accessors"][0]["count"] = 5.into(), "past the end");
    refused(|root| root["accessors"][0]["count"] = 3.into(), "element 3");
    refused(|root| root["accessors"][2]["count"] = u64::MAX.into(), "more triangles than the limit");
    let instances = |root: &mut Value| {
        root["accessors"][2] = json!({"componentType": 5125, "type": "SCALAR", "count": 30_000});
        (root["nodes"], root["scenes"]) = (vec![json!({"mesh": 0}); 101].into(), json!([]));
    };
    refused(instances, "more triangles than the limit");
    assert_refused("a.glb", &Gltf::square().glb()[..100], "partly saved");
}
