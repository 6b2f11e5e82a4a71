use glam::{UVec3, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const HEADER: &str = "NRRD0004\n# A comment: with a colon\ntype: short\ndimension: 3\nsizes: 3 2 1\nendian: little\n\
    space directions: (0.5,0,0) (0, -3, 4) (0,1.6,1.2)\nmodality:=CT: made up\nencoding: raw\n";
const SHORTS: [u8; 12] = [0, 0, 1, 0, 2, 0, 3, 0, 0, 1, 255, 255];
const VALUES: [f32; 6] = [0.0, 1.0, 2.0, 3.0, 256.0, -1.0];

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut stream = GzEncoder::new(Vec::new(), Compression::fast());
    stream.write_all(bytes).unwrap();
    stream.finish().unwrap()
}

fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut stream = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    stream.write_all(bytes).unwrap();
    stream.finish().unwrap()
}

/// Reads a header with `data` after it, and also beside it as `samples.raw`.
fn read(header: &[u8], data: &[u8]) -> Result<(Samples, Provenance)> {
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
    let (volume, Provenance { notes, .. }) = read(HEADER.replace('\n', "\r\n").as_bytes(), &SHORTS).unwrap();
    assert_eq!((volume.size, volume.spacing), (UVec3::new(3, 2, 1), Vec3::new(0.5, 5.0, 2.0)));
    assert_eq!(notes["modality"], "CT: made up");
    let spaced = changed("space directions: (0.5,0,0) (0, -3, 4) (0,1.6,1.2)", "spacings: 2 NaN -0.25", &SHORTS);
    assert_eq!(spaced.unwrap().spacing, Vec3::new(2.0, 1.0, 0.25));

    let padded = [b"a line\nxyz".as_slice(), &SHORTS].concat();
    for (fields, data) in [
        ("raw\ndata file: samples.raw", SHORTS.to_vec()),
        ("raw\ndatafile: ./samples.raw\nlineskip: 1\nbyteskip: 3", padded.clone()),
        ("raw\nbyte skip: -1", padded.clone()),
        ("gzip\ndata file: samples.raw\nbyte skip: 10", gzip(&padded)),
        ("gzip", [gzip(&SHORTS[..5]), gzip(&SHORTS[5..])].concat()),
        ("gzip", [gzip(&SHORTS), b"\n".to_vec()].concat()),
        ("gzip\nbyte skip: -1", gzip(&padded)),
        ("bzip2\nbyte skip: -1", bzip2(&padded)),
        ("raw", [SHORTS.as_slice(), b"\r\n"].concat()),
        ("ASCII", b"0 1 2\r\n3,256\t-1".to_vec()),
        ("text\nline skip: 1", b"title\n0.0\n1\n2\n3\n2.56e2\n-1\n\n".to_vec()),
    ] {
        let (volume, provenance) = read(HEADER.replace("raw", fields).as_bytes(), &data).unwrap();
        assert_eq!((volume.values, provenance.notices), (VALUES.to_vec(), vec![]), "{fields}");
    }
    assert_eq!(changed("NRRD", "\u{feff}NRRD", &SHORTS).unwrap().values, VALUES);
}

#[test]
fn more_data_than_the_header_describes_gets_a_notice() {
    let long = [SHORTS, SHORTS].concat();
    for (encoding, data) in [("raw", long.clone()), ("gzip", gzip(&long)), ("text", b"1 2 3 4 5 6 7".to_vec())] {
        let notices = read(HEADER.replace("raw", encoding).as_bytes(), &data).unwrap().1.notices;
        assert!(notices.len() == 1 && notices[0].contains("volume.nrrd: it has more data"), "{notices:?}");
    }
}

#[test]
fn slices_from_a_tilted_gantry_get_a_notice() {
    let notices = read(HEADER.replace("(0,1.6,1.2)", "(0,0,2)").as_bytes(), &SHORTS).unwrap().1.notices;
    assert!(notices.len() == 1 && notices[0].contains("tilted by 53°"), "{notices:?}");
}

fn read_bytes(fields: &str, data: &[u8]) -> Result<(Samples, Provenance)> {
    read(format!("NRRD0005\ntype: uint8\nencoding: raw\n{fields}\n").as_bytes(), data)
}

#[test]
fn a_fourth_axis_is_dropped_or_merged_wherever_it_is_declared() {
    for (fields, data) in [
        ("sizes: 1 3 1 1\nkinds: vector domain domain domain", &[1, 2, 0][..]),
        ("sizes: 3 1 1 1", &[1, 2, 0]),
        ("sizes: 2 3 1 1\nkinds: list domain domain domain\nSegment1_Layer:=1", &[1, 0, 1, 2, 0, 0]),
        ("sizes: 2 3 1 1\nspace directions: none (1,0,0) (0,1,0) (0,0,1)", &[1, 0, 1, 2, 0, 0]),
        ("sizes: 3 1 1 2\nkinds: space space space list", &[1, 1, 0, 0, 2, 0]),
    ] {
        let (volume, provenance) = read_bytes(&format!("dimension: 4\n{fields}"), data).unwrap();
        assert_eq!((volume.size, volume.values), (UVec3::new(3, 1, 1), vec![1.0, 2.0, 0.0]), "{fields}");
        assert_eq!((provenance.is_partial, provenance.notices.len()), (data.len() == 6, data.len() / 6));
        assert!(provenance.fields.is_empty() && provenance.notes.values().all(|layer| layer == "0"));
    }
    for (fields, cause) in [
        ("dimension: 3\nsizes: 3 2 2\nkinds: RGB-color domain domain", "2D picture of colours"),
        ("dimension: 4\nsizes: 3 2 2 1\nkinds: vector domain domain domain", "volume of colours or vectors"),
        ("dimension: 4\nsizes: 2 2 2 2", "which one lists its layers"),
    ] {
        let message = format!("{:#}", read_bytes(fields, &[0; 16]).unwrap_err());
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn only_a_volume_that_does_not_fit_is_thinned_and_it_stays_where_it_was() {
    let thinning = |fields: &str| {
        let text = format!("NRRD0004\ntype: uint8\nencoding: raw\ndimension: 3\n{fields}\n");
        Header::read(&mut text.as_bytes()).unwrap().axes.thinning().to_array()
    };
    for (fields, steps) in [
        ("sizes: 8 8 600", [1, 1, 1]),
        ("sizes: 1024 1024 128", [1, 1, 1]),
        ("sizes: 512 512 600\nspacings: 0.7 0.7 0.5", [1, 1, 2]),
        ("sizes: 1024 1024 300\nspacings: 0.3 0.3 1", [2, 2, 1]),
        ("sizes: 65536 65536 65536", [128, 128, 128]),
    ] {
        assert_eq!(thinning(fields), steps, "{fields}");
    }
    for (axis, sizes) in ["2050 1 1", "1 2050 1", "1 1 2050"].into_iter().enumerate() {
        let data: Vec<u8> = (0..2050).map(|at| (at / 10) as u8).collect();
        let fields = format!("dimension: 3\nsizes: {sizes}\nspace directions: (-1,0,0) (0,1,0) (0,0,1)");
        let (volume, provenance) = read_bytes(&fields, &data).unwrap();
        assert!(volume.size[axis] == 684 && provenance.is_partial && provenance.notices[0].contains("thinned"));
        for cell in crate::field::tests::cells(volume.size) {
            let point = provenance.space.file_from_grid(volume.size).transform_point3(cell.as_dvec3());
            assert_eq!(volume.get(cell), f32::from(data[point[axis].abs() as usize]));
        }
    }
}

#[test]
fn a_refusal_names_the_file_and_the_cause() {
    let (zipped, mut damaged) = (gzip(&SHORTS), gzip(&SHORTS));
    damaged[zipped.len() - 6] ^= 1;
    let refusals: [(&str, &str, &[u8], &str); 14] = [
        ("NRRD0004", "P6", &SHORTS, "not an NRRD file"),
        ("raw", "text", b"1 2 three", "`three`, which is not a number"),
        ("3 2 1", "4294967297 1 1", &SHORTS, "too large"),
        ("3 2 1", "3 0 1", &SHORTS, "`sizes`"),
        ("3 2 1", "512 512 512", &SHORTS, "truncated: its samples take 268435456 bytes, and 12 are there"),
        ("dimension: 3", "dimension: 2", &SHORTS, "only 3D"),
        ("short", "block", &SHORTS, "type `block` is not supported"),
        ("raw", "zrl", &SHORTS, "encoding `zrl` is not supported"),
        ("endian: little\n", "", &SHORTS, "no `endian`"),
        ("(0,1.6,1.2)", "(0,0,0)", &SHORTS, "`space directions`"),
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
    let provenance = read_bytes("dimension: 3\nsizes: 1 1 1\nspacings: -0.1 3e-5 0.07\nlook:=bone", &[0]).unwrap().1;
    let samples = Samples { size, spacing: Vec3::new(0.1, 3e-5, 0.07), values: values.collect() };
    let path = folder.path().join("saved.nrrd");
    write_nrrd(&path, &samples, &provenance, &|_| Ok(())).unwrap();
    let shares = std::cell::RefCell::new(Vec::new());
    let note_share = |share| {
        shares.borrow_mut().push(share);
        Ok(())
    };
    let (reopened, Provenance { notes, .. }) = read_nrrd(&path, &note_share).unwrap();
    assert_eq!((reopened.size, reopened.spacing, notes), (size, samples.spacing, provenance.notes));
    assert!(bytemuck::cast_slice::<f32, u32>(&reopened.values) == bytemuck::cast_slice::<f32, u32>(&samples.values));
    assert!(shares.borrow().len() > 1 && shares.borrow().is_sorted());
    assert!(read_nrrd(&path, &|_| anyhow::bail!("cancelled")).is_err());
}

#[test]
fn a_save_keeps_the_geometry_the_order_of_samples_and_the_keys_of_other_programs() {
    let folder = tempfile::tempdir().unwrap();
    let (path, data): (_, Vec<u8>) = (folder.path().join("saved.nrrd"), (0..24).collect());
    // Each of the first three is left-handed, by another axis.
    for directions in [
        "(0.5,0,0) (0,-2,0) (0,0,3)",
        "(-1,0,0) (0,1,0) (0,0,1)",
        "(-1,0,0) (0,-1,0) (0,0.1,-1.25)",
        "(0,1,0) (0,0,1) (1,0,0)",
    ] {
        let fields = format!(
            "dimension: 3\nspace: right-anterior-superior\nsizes: 4 3 2\nspace directions: {directions}\n\
             kinds: domain domain domain\nspace origin: (-12.123456789,0,7)\nspace units: \"mm\" \"mm\" \"mm\"\n\
             measurement frame: (1,0,0) (0,1,0) (0,0,1)\nSegment0_Name:=Left kidney: cortex\nDICOM_0008_0060:=CT"
        );
        let (mut samples, provenance) = read_bytes(&fields, &data).unwrap();
        write_nrrd(&path, &samples, &provenance, &|_| Ok(())).unwrap();
        let bytes = std::fs::read(&path).unwrap();
        let (header, body) = bytes.split_at(bytes.windows(2).position(|pair| pair == b"\n\n").unwrap() + 2);
        let header = str::from_utf8(header).unwrap();
        assert!(fields.lines().chain(["type: uint8"]).all(|line| header.lines().any(|own| own == line)), "{header}");
        assert_eq!(std::io::read_to_string(flate2::read::GzDecoder::new(body)).unwrap().as_bytes(), data);

        samples.values[5] = 0.25;
        write_nrrd(&path, &samples, &provenance, &|_| Ok(())).unwrap();
        let (reopened, kept) = read_nrrd(&path, &|_| Ok(())).unwrap();
        assert_eq!((reopened.values, kept.space), (samples.values, provenance.space));
    }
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
