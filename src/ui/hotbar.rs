//! The hotbar at the foot of the scene, which chooses what the mouse does.

use egui::{Align2, Color32, Rect, Sense, StrokeKind, Ui, vec2};

use super::theme;
use crate::world::pool::LiquidKind;
use crate::world::settings::Settings;

const SLOT: f32 = 44.0;
const MARGIN: f32 = 8.0;
/// What it takes of the scene's height.
pub(super) const HEIGHT: f32 = SLOT + MARGIN;
/// The width of one of an icon's pixels.
const PIXEL: f32 = 3.0;

/// In an icon, `#` is the outline, `o` the tool's colour, `+` a lighter shade of it, and `=` metal.
type Icon = [&'static str; 10];

#[rustfmt::skip]
const HAND: Icon = [
    "   ##     ",
    "  #++#    ",
    "  #o+###  ",
    "  #oo+o+# ",
    " ##oooooo#",
    "#+#oooooo#",
    "#oooooooo#",
    " #ooooooo#",
    "  #ooooo# ",
    "   #####  ",
];
#[rustfmt::skip]
const SLIME: Icon = [
    "++++++++++",
    "+oooooooo+",
    "+oooooooo+",
    "+o##oo##o+",
    "+o##oo##o+",
    "+oooooooo+",
    "+ooo##ooo+",
    "+oooooooo+",
    "+oooooooo+",
    "++++++++++",
];
#[rustfmt::skip]
const KNIFE: Icon = [
    "        ==",
    "       ===",
    "      ====",
    "     ==== ",
    "    ====  ",
    "   #===   ",
    "  #+#=    ",
    " #+o#     ",
    "#+o#      ",
    " ##       ",
];
#[rustfmt::skip]
const BUCKET: Icon = [
    "  ======  ",
    " =o++ooo= ",
    "=oooooo+o=",
    "==oooooo==",
    "#========#",
    "#========#",
    " #======# ",
    " #======# ",
    "  #====#  ",
    "   ####   ",
];

/// What the primary button does in the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Tool {
    #[default]
    Hand,
    Slime,
    Knife,
    Bucket(LiquidKind),
}

impl Tool {
    fn all(settings: &Settings) -> Vec<Self> {
        let buckets = [LiquidKind::Water, LiquidKind::Gel, LiquidKind::Lava].map(Self::Bucket);
        let for_jelly = [Self::Slime, Self::Knife].into_iter().filter(|_| settings.stage.slime);
        [Self::Hand].into_iter().chain(for_jelly).chain(buckets).collect()
    }

    /// Its name, what it does, its icon and its colour.
    fn describe(self) -> (&'static str, &'static str, Icon, Color32) {
        const POURS: &str = "Hold the button down to pour. All the free liquid turns into what was last poured.";
        match self {
            Self::Hand => ("Hand", "Drag to grab, throw, stir or sculpt.", HAND, Color32::from_rgb(232, 184, 142)),
            Self::Slime => ("New slime", "Click to drop one in.", SLIME, Color32::from_rgb(96, 190, 84)),
            Self::Knife => (
                "Knife",
                "Swipe across a jelly to cut it. M makes it whole again.",
                KNIFE,
                Color32::from_rgb(176, 112, 56),
            ),
            Self::Bucket(LiquidKind::Water) => ("Water", POURS, BUCKET, Color32::from_rgb(56, 118, 232)),
            Self::Bucket(LiquidKind::Gel) => ("Gel", POURS, BUCKET, Color32::from_rgb(90, 214, 96)),
            Self::Bucket(LiquidKind::Lava) => ("Lava", POURS, BUCKET, Color32::from_rgb(244, 112, 24)),
        }
    }
}

#[derive(Default)]
pub(crate) struct Hotbar {
    chosen: Tool,
}

impl Hotbar {
    pub(super) fn tool(&self) -> Tool {
        self.chosen
    }

    /// Chooses the tool that is `step` slots to the right, going round at the ends.
    pub(crate) fn step(&mut self, step: isize, settings: &Settings) {
        let tools = Tool::all(settings);
        let index = tools.iter().position(|&tool| tool == self.chosen).unwrap_or_default();
        self.chosen = tools[(index as isize + step).rem_euclid(tools.len() as isize) as usize];
    }

    pub(super) fn show(&mut self, ui: &Ui, free: Rect, settings: &Settings) {
        let tools = Tool::all(settings);
        if !tools.contains(&self.chosen) {
            self.chosen = Tool::Hand;
        }
        let size = vec2(SLOT * tools.len() as f32, SLOT);
        let bar = Align2::CENTER_BOTTOM.anchor_size(free.center_bottom() - vec2(0.0, MARGIN), size);
        ui.painter().rect_filled(bar, 3.0, theme::SHADE);
        for (tool, index) in tools.into_iter().zip(0..) {
            let (name, help, icon, colour) = tool.describe();
            let slot = Rect::from_min_size(bar.min + vec2(SLOT * index as f32, 0.0), vec2(SLOT, SLOT));
            let button = ui.interact(slot, egui::Id::unique("hotbar").with(name), Sense::click_and_drag());
            button.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, true, tool == self.chosen, name));
            if button.on_hover_text(format!("{name}. {help} Q and E go through the slots.")).clicked() {
                self.chosen = tool;
            }
            let stroke = if tool == self.chosen { (3.0, Color32::WHITE) } else { (1.0, Color32::from_gray(96)) };
            ui.painter().rect_stroke(slot, 3.0, stroke, StrokeKind::Inside);
            ui.painter().add(pixels(icon, colour, slot));
        }
    }
}

fn pixels(icon: Icon, colour: Color32, slot: Rect) -> egui::Mesh {
    let (mut mesh, corner) =
        (egui::Mesh::default(), (slot.center() - egui::Vec2::splat(PIXEL * icon.len() as f32 / 2.0)).round());
    for (y, row) in icon.into_iter().enumerate() {
        for (x, letter) in row.chars().enumerate() {
            let colour = match letter {
                '#' => Color32::from_gray(58),
                'o' => colour,
                '+' => colour.lerp_to_gamma(Color32::WHITE, 0.4),
                '=' => Color32::from_gray(186),
                _ => continue,
            };
            mesh.add_colored_rect(
                Rect::from_min_size(corner + PIXEL * vec2(x as f32, y as f32), vec2(PIXEL, PIXEL)),
                colour,
            );
        }
    }
    mesh
}
