use glam::{UVec3, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const HEADER: &str = "NRRD0004\n# A comment: with a colon\ntype: short\ndimension: 3\nsizes: 3 2 1\nendian: little\n\
    space directions: (0.5,0,0) (0, -3, 4) (0,0,2)\nmodality:=CT: made up\nencoding: raw\n";
const SHORTS: [u8; 12] = [0, 0, 1, 0, 2, 0, 3, 0, 0, 1, 255, 255];
const VALUES: [f32; 6] = [0.0, 1.0, 2.0, 3.0, 256.0, -1.0];

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut stream = GzEncoder::new(Vec::new(), Compression::fast());
    stream.write_all(bytes).unwrap();
    stream.finish().unwrap()
}

/// Reads a header with `data` after it, and also beside it as `samples.raw`.
fn read(header: &[u8], data: &[u8]) -> Result<(Samples, Notes)> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("volume.nrrd"), [header, b"\n", data].concat())?;
    std::fs::write(folder.path().join("samples.raw"), data)?;
    read_nrrd(&folder.path().join("volume.nrrd"), &|_| Ok(()))
}

fn changed(from: &str, to: &str, data: &[u8]) -> Result<Samples> {
    assert!(HEADER.contains(from));
    Ok(read(HEADER.replace(from, to).as_bytes(), data)?.0)
}

#[test]
fn every_type_reads_in_either_byte_order_raw_or_in_gzip() {
    macro_rules! encoded {
        ($($name:literal: $kind:ty),*) => { [$(($name, [-100.0, 0.0, 1.0, 2.0, 100.0, 127.0].map(|value: f64| {
            ((value as $kind) as f32, (value as $kind).to_le_bytes().to_vec())
        }))),*] };
    }
    let types = encoded!("signed char": i8, "uchar": u8, "int16_t": i16, "unsigned short": u16, "int": i32,
        "uint32": u32, "long long int": i64, "uint64_t": u64, "float": f32, "DOUBLE": f64);
    for (name, samples) in types {
        for (endian, encoding) in [("little", "raw"), ("big", "raw"), ("little", "gzip"), ("big", "gz")] {
            let ordered = |bytes: Vec<u8>| {
                if endian == "big" { bytes.into_iter().rev().collect() } else { bytes }
            };
            let data: Vec<u8> = samples.iter().flat_map(|sample| ordered(sample.1.clone())).collect();
            let header = HEADER.replace("short", name).replace("little", endian).replace("raw", encoding);
            let (volume, _) = read(header.as_bytes(), &if encoding == "raw" { data } else { gzip(&data) }).unwrap();
            assert_eq!(volume.values, samples.clone().map(|sample| sample.0), "{name}, {endian}, {encoding}");
        }
    }
}

#[test]
fn spacing_notes_skips_and_data_files_are_followed() {
    let (volume, notes) = read(HEADER.replace('\n', "\r\n").as_bytes(), &SHORTS).unwrap();
    assert_eq!((volume.size, volume.spacing), (UVec3::new(3, 2, 1), Vec3::new(0.5, 5.0, 2.0)));
    assert_eq!(notes["modality"], "CT: made up");
    let spaced = changed("space directions: (0.5,0,0) (0, -3, 4) (0,0,2)", "spacings: 2 NaN -0.25", &SHORTS);
    assert_eq!(spaced.unwrap().spacing, Vec3::new(2.0, 1.0, 0.25));

    let padded = [b"a line\nxyz".as_slice(), &SHORTS].concat();
    for (fields, data) in [
        ("raw\ndata file: samples.raw", SHORTS.to_vec()),
        ("raw\ndatafile: ./samples.raw\nlineskip: 1\nbyteskip: 3", padded.clone()),
        ("raw\nbyte skip: -1", padded.clone()),
        ("gzip\ndata file: samples.raw\nbyte skip: 10", gzip(&padded)),
        ("gzip", [gzip(&SHORTS[..5]), gzip(&SHORTS[5..])].concat()),
    ] {
        assert_eq!(changed("raw", fields, &data).unwrap().values, VALUES, "{fields}");
    }
}

#[test]
fn a_refusal_names_the_file_and_the_cause() {
    let (zipped, mut damaged) = (gzip(&SHORTS), gzip(&SHORTS));
    damaged[zipped.len() - 6] ^= 1;
    let refusals: [(&str, &str, &[u8], &str); 14] = [
        ("NRRD0004", "P6", &SHORTS, "not an NRRD file"),
        ("3 2 1", "513 2 1", &SHORTS, "too large: 513 x 2 x 1"),
        ("3 2 1", "4294967297 1 1", &SHORTS, "too large"),
        ("3 2 1", "3 0 1", &SHORTS, "`sizes`"),
        ("3 2 1", "512 512 512", &SHORTS, "truncated: its samples take 268435456 bytes, and 12 are there"),
        ("dimension: 3", "dimension: 4", &SHORTS, "only 3D"),
        ("short", "block", &SHORTS, "type `block` is not supported"),
        ("raw", "bzip2", &SHORTS, "encoding `bzip2` is not supported"),
        ("endian: little\n", "", &SHORTS, "no `endian`"),
        ("(0,0,2)", "(0,0,0)", &SHORTS, "`space directions`"),
        ("raw", "raw\ndata file: gone.raw", &SHORTS, "gone.raw"),
        ("raw", "raw\ndata file: LIST\nslice1.raw", &SHORTS, "several files"),
        ("raw", "gzip", &zipped[..14], "truncated"),
        ("raw", "gzip", &damaged, "damaged"),
    ];
    for (from, to, data, cause) in refusals {
        let message = format!("{:#}", changed(from, to, data).unwrap_err());
        assert!(message.contains("volume.nrrd") && message.contains(cause), "{to}: {message}");
    }
}

#[test]
fn a_written_volume_reopens_bit_for_bit() {
    let (folder, size) = (tempfile::tempdir().unwrap(), UVec3::new(90, 80, 75));
    // These run through NaNs, infinities and the smallest numbers too.
    let values = (0..size.element_product()).map(|index| f32::from_bits((index / 8).wrapping_mul(0x0081_0001)));
    let samples = Samples { size, spacing: Vec3::new(0.1, 3e-5, 0.07), values: values.collect() };
    let (path, notes) = (folder.path().join("saved.nrrd"), Notes::from([("look".into(), "\"bone\"".into())]));
    write_nrrd(&path, &samples, &notes, &|_| Ok(())).unwrap();
    let shares = std::cell::RefCell::new(Vec::new());
    let note_share = |share| {
        shares.borrow_mut().push(share);
        Ok(())
    };
    let (reopened, read_notes) = read_nrrd(&path, &note_share).unwrap();
    assert_eq!((reopened.size, reopened.spacing, read_notes), (size, samples.spacing, notes));
    assert!(bytemuck::cast_slice::<f32, u32>(&reopened.values) == bytemuck::cast_slice::<f32, u32>(&samples.values));
    assert!(shares.borrow().len() > 1 && shares.borrow().is_sorted());
    assert!(read_nrrd(&path, &|_| anyhow::bail!("cancelled")).is_err());
}

fn splinter() -> impl Strategy<Value = Vec<u8>> {
    let words = vec![
        "",
        "\n",
        ": ",
        ":=",
        " ",
        "-",
        "0",
        "1",
        "99999999999999999999",
        "1e400",
        "nan",
        "none",
        "(",
        ")",
        "é",
        "\r",
        "\nbyte skip: 18446744073709551615\n",
        "\nline skip: 18446744073709551615\n",
        "\nspacings: 1e-9 1 1e9\n",
    ];
    prop_oneof![prop::sample::select(words).prop_map(Vec::from), prop::collection::vec(any::<u8>(), 0..4)]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_mangled_header_gives_a_sound_volume_or_a_short_message(
        cuts in prop::collection::vec((any::<prop::sample::Index>(), 0..6_usize, splinter()), 1..4),
        is_gzip: bool,
    ) {
        let mut header = HEADER.replace("raw", if is_gzip { "gzip" } else { "raw" }).into_bytes();
        for (place, length, splinter) in cuts {
            let start = place.index(header.len());
            header.splice(start..header.len().min(start + length), splinter);
        }
        match read(&header, &if is_gzip { gzip(&SHORTS) } else { SHORTS.to_vec() }) {
            Ok((volume, _)) => {
                prop_assert_eq!(volume.values.len(), volume.size.element_product() as usize);
                prop_assert!(volume.size.min_element() > 0 && volume.spacing.is_finite() && volume.spacing.min_element() > 0.0);
            }
            Err(error) => prop_assert!(error.root_cause().to_string().len() < 600 && error.to_string().contains("volume.nrrd")),
        }
    }
}
