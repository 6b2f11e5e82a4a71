//! Every shader as naga writes it for GL, Direct3D and Metal. Mesa accepts GLSL that other drivers refuse, so the
//! reference compiler checks that.

use std::collections::BTreeSet;
use std::process::Command;

use naga::back::{glsl, hlsl, msl, pipeline_constants::process_overrides};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, ShaderStage};

use crate::render::passes::Key;
use crate::render::screen_pass::ScreenShader;
use crate::render::shaders;
use crate::render::uniforms::MOST_GLOWS;

/// The oldest that wgpu's GL back end runs on.
const GLSL_VERSIONS: [glsl::Version; 2] = [glsl::Version::new_gles(300), glsl::Version::Desktop(330)];

fn parse(wgsl: &str) -> (Module, ModuleInfo) {
    let module = naga::front::wgsl::parse_str(wgsl).unwrap();
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
    (module, info)
}

/// Each distinct GLSL shader so far, with the extension by which glslang knows its stage.
#[derive(Default)]
struct Translations(BTreeSet<(&'static str, String)>);

impl Translations {
    fn add(&mut self, (module, info): &(Module, ModuleInfo), entry: &str, constants: &[(&str, f64)]) {
        let stage = module.entry_points.iter().find(|point| point.name == entry).unwrap().stage;
        let constants = constants.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
        let (module, info) = process_overrides(module, info, Some((stage, entry)), &constants).unwrap();
        let entry_point = Some((stage, entry.to_owned()));

        let pipeline = hlsl::PipelineOptions { entry_point: entry_point.clone() };
        let options = hlsl::Options::default();
        let written = hlsl::Writer::new(String::new(), &options, &pipeline).write(&module, &info, None).unwrap();
        assert!(matches!(written.entry_point_names[..], [Ok(_)]), "{entry} has no HLSL");

        let pipeline = msl::PipelineOptions { entry_point, ..Default::default() };
        let options = msl::Options { lang_version: (2, 0), ..Default::default() };
        let (_, written) = msl::write_string(&module, &info, &options, &pipeline).unwrap();
        assert!(matches!(written.entry_point_names[..], [Ok(_)]), "{entry} has no MSL");

        for version in GLSL_VERSIONS {
            let (mut text, options) = (String::new(), glsl::Options { version, ..Default::default() });
            let pipeline = glsl::PipelineOptions { shader_stage: stage, entry_point: entry.into(), multiview: None };
            let writer = glsl::Writer::new(&mut text, &module, &info, &options, &pipeline, Default::default());
            writer.and_then(|mut writer| writer.write()).unwrap_or_else(|error| panic!("{entry}, {version}: {error}"));
            self.0.insert((if stage == ShaderStage::Vertex { "vert" } else { "frag" }, text));
        }
    }
}

#[test]
fn every_shader_becomes_hlsl_msl_and_valid_glsl() {
    let mut translations = Translations::default();
    for (is_high_quality, carries_lighting) in [(false, false), (true, false), (true, true)] {
        let scene = parse(&shaders::scene(is_high_quality, carries_lighting));
        for key in Key::all(is_high_quality) {
            let (vertex, fragment) = key.entry_points();
            fragment
                .into_iter()
                .chain([vertex])
                .for_each(|entry| translations.add(&scene, entry, &key.constants(MOST_GLOWS)));
        }
        let finish = parse(shaders::FINISH);
        for format in [wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureFormat::Rgba8UnormSrgb] {
            let constants = ScreenShader { is_high_quality, ..ScreenShader::new("", format) }.constants();
            finish.0.entry_points.iter().for_each(|point| translations.add(&finish, &point.name, &constants));
        }
    }

    let (folder, mut glslang) = (tempfile::tempdir().unwrap(), Command::new("glslangValidator"));
    for (index, (extension, text)) in translations.0.iter().enumerate() {
        let path = folder.path().join(format!("{index}.{extension}"));
        std::fs::write(&path, text).unwrap();
        glslang.arg(path);
    }
    let output = glslang.output().expect("glslangValidator is missing; `./dev test` installs it");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
