//! What the window really shows, as the X server has it.

use image::{Rgb, RgbImage, imageops};
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};

use super::{Window, wait_until};
use crate::Folder;

const SIZE: [u16; 2] = [640, 480];
/// The panel's foot is left out, since it tells the frame rate. The scene's has the word "Paused" on it.
const ROWS_COMPARED: u32 = 380;
/// Nothing moves in it, and the resolution is fixed however busy the machine is.
const STILL_SCENE: &str = "volume --set view.scale=1 --set view.quality=low";

impl Window {
    fn pixels(&self) -> RgbImage {
        let (server, _) = x11rb::connect(Some(&self.desktop.display)).expect("the display");
        let (id, [width, height]) = (self.id.parse().expect("a window's number"), SIZE);
        let request = server.get_image(ImageFormat::Z_PIXMAP, id, 0, 0, width, height, u32::MAX);
        let bytes = request.expect("a request").reply().expect("the window's pixels").data;
        let pixels = bytes.as_chunks::<4>().0.iter().flat_map(|&[blue, green, red, _]| [red, green, blue]);
        RgbImage::from_vec(width.into(), height.into(), pixels.collect()).expect("four bytes a pixel")
    }
}

/// The share of pixels that differ plainly, in the given columns.
fn difference(a: &RgbImage, b: &RgbImage, columns: std::ops::Range<u32>) -> f32 {
    let [a, b] = [a, b].map(|image| imageops::crop_imm(image, columns.start, 0, columns.len() as u32, ROWS_COMPARED));
    let [a, b] = [a, b].map(|part| part.to_image());
    let differs = |(Rgb(a), Rgb(b)): &(&Rgb<u8>, &Rgb<u8>)| a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > 16);
    a.pixels().zip(b.pixels()).filter(differs).count() as f32 / a.pixels().len() as f32
}

fn rendered(arguments: &str) -> RgbImage {
    let folder = Folder::new();
    folder.run(&format!("render {arguments} --size {}x{} -o out.png", SIZE[0], SIZE[1]));
    image::open(folder.path("out.png")).expect("a PNG").into_rgb8()
}

#[test]
fn the_window_shows_what_render_draws_on_both_back_ends() {
    let [with_panel, without] = ["--panel", ""].map(|flag| rendered(&format!("{STILL_SCENE} {flag}")));
    for backend in ["vulkan", "gl"] {
        let window = Window::open(Folder::new(), STILL_SCENE, backend);
        window.xdotool("mousemove 0 0");
        wait_until("the window shows the scene", || difference(&window.pixels(), &with_panel, 360..640) < 0.03);
        wait_until("the window shows the panel", || difference(&window.pixels(), &with_panel, 0..320) < 0.03);
        window.xdotool("key F1");
        wait_until("the panel is gone", || difference(&window.pixels(), &without, 0..320) < 0.03);
    }
}

#[test]
fn a_clear_background_is_a_chequerboard_in_the_window() {
    let window = Window::open(Folder::new(), &format!("{STILL_SCENE} --set view.background=clear"), "vulkan");
    wait_until("the top row is in squares of two greys", || {
        let pixels = window.pixels();
        let mut row: Vec<[u8; 3]> = (400..600).map(|x| pixels[(x, 0)].0).collect();
        row.dedup();
        row.len() > 10 && row.windows(3).all(|squares| squares[0] == squares[2] && squares[0][0] == squares[0][2])
    });
}

#[test]
fn resizing_during_a_save_spoils_neither() {
    let mut window = Window::open(Folder::new(), STILL_SCENE, "vulkan");
    for size in ["500 400", "700 300", "640 480"] {
        window.xdotool(&format!("key F2 windowsize ID {size} key F11 F11"));
        window.screenshot();
    }
    window.quit();
}
