use super::*;
use crate::scene::texture_id::TextureId::{Dirt, Fluid, GrassTop, Lava, Leaves, Poppy, Slime, Stone};
use crate::textures::candidates;

fn files(prefix: &str) -> Vec<(String, Vec<u8>)> {
    let red = png(&plain(4, 4, RED));
    [
        ("minecraft/textures/blocks/lava_still.png", red.clone()),
        ("minecraft/textures/block/stone.png", red.clone()),
        ("minecraft/textures/blocks/stone.png", png(&plain(4, 4, GREY))),
        ("minecraft/textures/block/grass_block_top.png", png(&plain(4, 4, GREY))),
        ("minecraft/textures/block/oak_leaves.png", png(&plain(4, 4, [0; 4]))),
        ("minecraft/textures/entity/slime/slime.png", png(&plain(128, 64, RED))),
        ("forge/textures/block/fluid/molten/iron/still.png", png(&numbered(4, 8))),
        ("forge/textures/block/fluid/molten/iron/still.png.mcmeta", br#"{"animation": {"frametime": 5}}"#.into()),
        ("forge/textures/block/fluid/molten/iron/flowing.png", red.clone()),
        ("forge/textures/block/anvil.png", red.clone()),
        ("farm/textures/blocks/Honey_Still.PNG", red.clone()),
        ("farm/textures/blocks/honey_still_n.png", red),
    ]
    .map(|(name, bytes)| (format!("{prefix}assets/{name}"), bytes))
    .into()
}

#[test]
fn a_pack_reads_alike_however_it_is_wrapped() {
    let mut studio = Studio::new();
    let mut loaders = files("loaders/common/src/main/resources/");
    loaders.splice(10.., files("loaders/fabric/src/client/resources/").split_off(10));
    // A checkout also has what was built from it, its tests' textures and the pictures in its README.
    let clutter = ["build/resources/main/", "src/test/resources/"]
        .map(|root| format!("checkout/{root}{}", java("block/dirt.png")));
    let clutter = clutter.into_iter().chain(["loaders/assets/logo.png".to_owned()]).map(|name| (name, tile(RED)));
    for (name, bytes) in
        [files("outer/pack/"), files("checkout/src/main/resources/"), loaders, clutter.collect()].concat()
    {
        studio.save(&name, bytes);
    }
    let with_backslashes: Vec<_> =
        files("").into_iter().map(|(name, bytes)| (name.replace('/', "\\"), bytes)).collect();
    let wrappings = [
        studio.folder.path().join("outer/pack"),
        studio.folder.path().join("outer"),
        studio.save("outer/pack/pack.mcmeta", "{}"),
        studio.folder.path().join("outer/pack/assets"),
        studio.folder.path().join("checkout"),
        studio.folder.path().join("checkout/src/main/resources/assets"),
        studio.folder.path().join("loaders"),
        studio.save("download.zip", zip(&files("mod-main/common/src/main/resources/"))),
        studio.save("mod.JAR", zip(&files(""))),
        studio.save("nested.zip", zip(&[files("__MACOSX/"), files("My Pack/")].concat())),
        studio.save("windows.zip", zip(&with_backslashes)),
    ];
    let built_in = Textures::built_in();
    for path in wrappings {
        assert_eq!(candidates(&path).unwrap(), [Slot::Pack]);
        studio.textures = built_in.clone();
        studio.settings.fluid = "forge:molten/iron".into();
        clean(studio.choose(Slot::Pack, path.to_str().unwrap()));
        assert_eq!(studio.textures.fluids(), ["water", "lava", "gel", "farm:honey", "forge:molten/iron"]);
        assert_eq!([Lava, Stone, Slime].map(|id| studio.colour(id, 0)), [RED; 3]);
        assert_eq!(studio.colour(GrassTop, 0), [73, 95, 45, 255]);
        assert_eq!(studio.colour(Leaves, 0)[3], 255);
        assert_eq!(studio.textures.version(Dirt, 0), built_in.version(Dirt, 0));
        assert_eq!((studio.textures.period(Fluid), studio.textures.glows(Fluid)), (30, true));
    }
}

#[test]
fn an_unknown_fluid_is_answered_with_every_name_or_as_many_as_fit() {
    let mut studio = Studio::new();
    studio.settings.fluid = "oil".into();
    let oils = |count| (0..count).map(|oil| (format!("assets/demo/textures/fluid/oil{oil}_still.png"), vec![]));
    let errors = studio.fill_pack(&oils(40).collect::<Vec<_>>()).errors;
    let listed: Vec<_> = errors[0].split([' ', ',']).collect();
    assert!(
        studio.textures.fluids().len() == 43 && studio.textures.fluids().iter().all(|name| listed.contains(&&**name))
    );
    let errors = studio.fill_pack(&oils(1000).collect::<Vec<_>>()).errors;
    assert!(errors[0].len() < 2000 && errors[0].ends_with("more, which the panel lists"), "{errors:?}");
}

#[test]
fn a_file_beats_the_pack_and_clearing_the_pack_restores_the_built_in_textures() {
    let mut studio = Studio::new();
    let before = studio.image(Stone);
    let pack = studio.save("pack.zip", zip(&files("")));
    clean(studio.choose(Slot::Pack, pack.to_str().unwrap()));
    clean(studio.fill(Slot::Slime, png(&plain(64, 32, GREY))));
    assert_eq!(studio.colour(Slime, 0), GREY);
    clean(studio.choose(Slot::Pack, ""));
    assert_eq!((studio.image(Stone), studio.textures.fluids().len()), (before, 3));
}

#[test]
fn a_half_saved_pack_keeps_its_textures_and_they_can_still_be_chosen() {
    let mut studio = Studio::new();
    let bytes = zip(&files(""));
    clean(studio.fill(Slot::Pack, &bytes));
    says(&studio.fill(Slot::Pack, &bytes[..bytes.len() / 2]).errors, &["Art.PNG", "partly saved"]);
    studio.choose(Slot::Fluid, "lava");
    assert_eq!([Stone, Fluid].map(|id| studio.colour(id, 0)), [RED; 2]);
}

#[test]
fn broken_scenery_is_a_warning_and_a_broken_fluid_an_error() {
    let mut studio = Studio::new();
    let before = studio.image(Poppy);
    let broken = ["poppy", "lava_still"].map(|name| (format!("assets/minecraft/textures/block/{name}.png"), vec![1]));
    let report = studio.fill(Slot::Pack, zip(&broken));
    says(&report.warnings, &["Art.PNG", "poppy.png"]);
    says(&report.errors, &["Art.PNG", "lava_still.png"]);
    assert_eq!(studio.image(Poppy), before);
}

#[test]
fn what_is_not_one_pack_is_refused() {
    let mut studio = Studio::new();
    says(&studio.fill(Slot::Pack, zip(&[("notes.txt", vec![])])).errors, &["Art.PNG", "no assets folder"]);
    says(&studio.fill(Slot::Pack, zip(&[files("a/"), files("b/")].concat())).errors, &["several packs"]);
    let folder = studio.folder.path().to_owned();
    says(&studio.choose(Slot::Pack, folder.to_str().unwrap()).errors, &["no assets folder"]);
    assert_eq!(studio.textures.watched_paths(), [folder.join("assets")]);
}

#[test]
fn an_oversized_entry_is_refused_by_its_stated_size() {
    let mut studio = Studio::new();
    let lava = "assets/minecraft/textures/block/lava_still.png";
    let files = [(lava.to_owned(), png(&numbered(4, 4))), (format!("{lava}.mcmeta"), vec![b' '; (1 << 20) + 1])];
    says(&studio.fill(Slot::Pack, zip(&files)).errors, &["lava_still.png.mcmeta", "limit is 1 MiB"]);
}
