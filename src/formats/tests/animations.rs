use std::io::Cursor;
use std::time::Duration;

use image::AnimationDecoder;
use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;

use super::*;
use crate::formats::AnimationKind::{Apng, Gif};

struct Played {
    frames: Vec<RgbaImage>,
    delays: Vec<f64>,
    byte_count: usize,
}

fn record(kind: AnimationKind, seconds: f64, fps: f64, draw: impl Fn(u32) -> RgbaImage) -> Played {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("film");
    let size = draw(0).dimensions().into();
    let mut writer = AnimationWriter::create(&path, kind, size, seconds, fps).unwrap();
    for frame in 0..writer.frame_count() {
        writer.push(&draw(frame)).unwrap();
    }
    writer.finish(&|_| Ok(())).unwrap();
    let bytes = fs::read(path).unwrap();
    let frames = match kind {
        Gif => GifDecoder::new(Cursor::new(&bytes)).unwrap().into_frames(),
        Apng => PngDecoder::new(Cursor::new(&bytes)).unwrap().apng().unwrap().into_frames(),
    };
    let split = |frame: image::Frame| (frame.buffer().clone(), Duration::from(frame.delay()).as_secs_f64());
    let (frames, delays) = frames.map(Result::unwrap).map(split).unzip();
    Played { frames, delays, byte_count: bytes.len() }
}

/// A black and white square that pauses, moves, and then leaves the picture.
fn sprite(frame: u32, background: impl Fn(u32, u32) -> [u8; 4]) -> RgbaImage {
    let left = frame / 2 * 14;
    RgbaImage::from_fn(96, 64, |x, y| match (left..left + 8).contains(&x) && (20..28).contains(&y) {
        true => Rgba(if x % 2 == 0 { [0, 0, 0, 255] } else { [255; 4] }),
        false => Rgba(background(x, y)),
    })
}

fn sky(x: u32, y: u32) -> [u8; 4] {
    [100 + x as u8 / 2, 150 + y as u8, 230, 255]
}

#[test]
fn a_few_colours_come_back_exactly_with_no_holes_and_no_trails() {
    for kind in [Gif, Apng] {
        for background in [|_| [0; 4], |_| [9, 99, 199, 255], |frame| if frame == 3 { [0; 4] } else { [0, 0, 0, 255] }]
        {
            let draw = |frame| sprite(frame, |_, _| background(frame));
            for (index, frame) in record(kind, 1.0, 16.0, draw).frames.iter().enumerate() {
                let visible = |image: &RgbaImage| Vec::from_iter(image.pixels().map(|p| (p[3] > 0).then_some(*p)));
                assert!(visible(frame) == visible(&draw(index as u32)), "{kind:?} frame {index}");
            }
        }
    }
}

#[test]
fn an_apng_keeps_every_colour_and_partial_alpha() {
    let draw = |frame| sprite(frame, |x, y| [x as u8, y as u8, 5, 1 + x as u8]);
    assert!(record(Apng, 1.0, 8.0, draw).frames == Vec::from_iter((0..8).map(draw)));
}

#[test]
fn a_gradient_is_close_never_flickers_and_is_stored_once() {
    let played = record(Gif, 2.0, 25.0, |frame| sprite(frame, sky));
    for (index, frame) in played.frames.iter().enumerate() {
        for (x, y, wanted) in sprite(index as u32, sky).enumerate_pixels() {
            assert!(frame[(x, y)].0.iter().zip(wanted.0).all(|(shown, wanted)| shown.abs_diff(wanted) <= 10));
            assert!(wanted.0 != sky(x, y) || frame[(x, y)] == played.frames[49][(x, y)]);
        }
    }
    assert!(played.byte_count < 3 * record(Gif, 1.0, 1.0, |frame| sprite(frame, sky)).byte_count);
}

#[test]
fn a_few_pixels_that_show_in_one_frame_alone_keep_their_colours() {
    let flashes = [[255, 200, 0, 255], [230, 150, 120, 255], [255, 0, 255, 255], [120, 20, 20, 255]];
    // The background has many more colours than a palette holds, and each of them is more common than a flash.
    let draw = |frame: u32| {
        let mut image = RgbaImage::from_fn(256, 256, |x, y| Rgba([frame as u8, x as u8, y as u8, 255]));
        (0..).zip(flashes).filter(|_| frame == 7).for_each(|(x, flash)| image[(x, 0)] = Rgba(flash));
        image
    };
    for (index, frame) in (0..).zip(record(Gif, 1.0, 20.0, draw).frames) {
        let worst = frame.iter().zip(draw(index).iter()).map(|(shown, wanted)| shown.abs_diff(*wanted)).max();
        assert!(worst <= Some(36), "frame {index} is off by {worst:?}");
    }
}

#[test]
fn the_length_is_right_at_any_frame_rate() {
    let cases = [(1.0, 30.0), (2.347, 24.0), (0.99, 50.0), (1.0, 60.0), (0.02, 1.0), (14.9, 0.1), (0.5, 1e9)];
    for (kind, (seconds, fps)) in [Gif, Apng].into_iter().flat_map(|kind| cases.map(|case| (kind, case))) {
        let delays = record(kind, seconds, fps, |_| RgbaImage::new(1, 1)).delays;
        assert!((delays.iter().sum::<f64>() - seconds).abs() <= 0.005, "{kind:?} {seconds} s at {fps}");
        assert!((delays.len() as f64 - seconds * fps.min(kind.max_fps())).abs() <= 1.0);
        assert!(delays.iter().all(|&delay| delay >= 0.999 / kind.max_fps()));
    }
}

#[test]
fn an_unfinished_or_impossible_recording_leaves_the_target_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("film");
    fs::write(&path, "old").unwrap();
    for kind in [Gif, Apng] {
        let create = |size, seconds, fps| AnimationWriter::create(&path, kind, size, seconds, fps);
        let mut cancelled = create([2, 2], 1.0, 10.0).unwrap();
        cancelled.push(&RgbaImage::new(2, 2)).unwrap();
        assert!(cancelled.push(&RgbaImage::new(3, 2)).is_err());
        drop(cancelled);
        assert!(create([2, 2], 1.0, 10.0).unwrap().finish(&|_| Ok(())).is_err());
        for (width, seconds, fps) in [(0, 1.0, 1.0), (70_000, 1.0, 1.0), (1, 0.0, 1.0), (1, 1.0, f64::NAN)] {
            assert!(create([width, 1], seconds, fps).is_err());
        }
    }
    assert_eq!((fs::read(&path).unwrap(), file_names(folder.path())), (b"old".into(), vec!["film".into()]));
}
