//! The hotbar at the foot of the scene, which chooses what the mouse does.

use egui::{Align2, Color32, Rect, Sense, StrokeKind, Ui, vec2};

use super::building::icons::Icons;
use super::building::picker::{Picker, describe};
use super::{Request, Status, theme};
use crate::blocks::Block;
use crate::world::pool::LiquidKind;
use crate::world::settings::Settings;

const SLOT: f32 = 44.0;
/// In a narrow window the slots shrink, down to this.
const SMALLEST_SLOT: f32 = 16.0;
const MARGIN: f32 = 8.0;
/// What it takes of the scene's height.
pub(super) const HEIGHT: f32 = SLOT + MARGIN;
/// The width of one of an icon's pixels, as a share of its slot.
const PIXEL: f32 = 3.0 / SLOT;

/// The key of each slot.
const KEYS: &str = "1234567890";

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
const PICKAXE: Icon = [
    "  =====   ",
    " ===#===# ",
    "=#    =+= ",
    "     #o#==",
    "    #o# ==",
    "   #+#  ==",
    "  #o#   #=",
    " #+#    ==",
    "#o#     = ",
    " #        ",
];
#[rustfmt::skip]
const WAND: Icon = [
    "      +   ",
    "    + o + ",
    "     ooo  ",
    "   +oo+oo+",
    "     ooo  ",
    "    = o + ",
    "   =# +   ",
    "  =#      ",
    " =#       ",
    "=#        ",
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
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Tool {
    Hand,
    Block(Block),
    Pickaxe,
    Soften,
    Knife,
    Slime,
    Bucket(LiquidKind),
    /// The empty bucket.
    Scoop,
}

impl Tool {
    /// Whether it works on blocks.
    pub(super) fn builds(&self) -> bool {
        matches!(self, Self::Block(_) | Self::Pickaxe | Self::Soften)
    }

    fn is_usable(&self, settings: &Settings) -> bool {
        settings.stage.slime || !matches!(self, Self::Soften | Self::Knife | Self::Slime)
    }

    /// Its name, and what it does.
    fn describe(&self) -> (String, &'static str) {
        let (name, help) = match self {
            Self::Block(block) => {
                return (describe(block).0, "Click to place it, or drag to lay a row. B picks another.");
            }
            Self::Hand => ("Hand", "Drag to grab, throw, stir or sculpt."),
            Self::Pickaxe => ("Pickaxe", "Click to break a block, or drag to break a row."),
            Self::Soften => {
                ("Soften", "Click a block to turn all that it is joined to into jelly. Click a jelly to drive it.")
            }
            Self::Knife => ("Knife", "Swipe across a jelly to cut it. M makes it whole again."),
            Self::Slime => ("New slime", "Click to drop one in."),
            Self::Bucket(LiquidKind::Water) => {
                ("Water", "Hold the button down to pour. It sets lava into stone, and washes gel off.")
            }
            Self::Bucket(LiquidKind::Gel) => {
                ("Gel", "Hold the button down to pour. Whatever it lands on turns bouncy.")
            }
            Self::Bucket(LiquidKind::Lava) => ("Lava", "Hold the button down to pour. It melts jelly."),
            Self::Bucket(LiquidKind::Custom) => {
                ("Your own fluid", "Hold the button down to pour. Its sliders are under Liquid.")
            }
            Self::Scoop => ("Empty bucket", "Hold the button down to scoop liquid up."),
        };
        (name.to_owned(), help)
    }

    /// For the line over the hotbar.
    pub(super) fn hints(&self) -> &'static [&'static str] {
        match self {
            Self::Hand => &[],
            Self::Block(_) => &["click to place", "drag a row", "right click breaks", "B picks", "right-drag to orbit"],
            Self::Pickaxe => &["click to break", "drag a row", "Cmd+Z undo", "right-drag to orbit"],
            Self::Soften => &["click blocks to make them jelly", "click a jelly to drive it"],
            Self::Knife => &["swipe across a jelly to cut it", "M merge", "1 is the hand"],
            Self::Slime => &["click to drop a slime in", "right-drag to orbit", "1 is the hand"],
            Self::Scoop => &["hold the button to scoop", "right-drag to orbit", "1 is the hand"],
            Self::Bucket(_) => &["hold the button to pour", "right-drag to orbit", "1 is the hand"],
        }
    }

    fn paint(&self, ui: &Ui, status: &Status, icons: &mut Icons, slot: Rect) {
        let (icon, [red, green, blue]) = match self {
            Self::Block(block) => return icons.paint(ui, &status.frame.blocks.art, block, slot),
            Self::Hand => (HAND, [232, 184, 142]),
            Self::Pickaxe => (PICKAXE, [176, 112, 56]),
            Self::Soften => (WAND, [120, 226, 110]),
            Self::Knife => (KNIFE, [176, 112, 56]),
            Self::Slime => (SLIME, [96, 190, 84]),
            Self::Bucket(LiquidKind::Water) => (BUCKET, [56, 118, 232]),
            Self::Bucket(LiquidKind::Gel) => (BUCKET, [90, 214, 96]),
            Self::Bucket(LiquidKind::Lava) => (BUCKET, [244, 112, 24]),
            Self::Bucket(LiquidKind::Custom) => (BUCKET, [204, 84, 214]),
            Self::Scoop => (BUCKET, [70, 72, 80]),
        };
        ui.painter().add(pixels(icon, Color32::from_rgb(red, green, blue), slot));
    }
}

/// A slot keeps its number in every scene, so a tool that is of no use there is only dimmed.
pub(crate) struct Hotbar {
    slots: Vec<Tool>,
    chosen: usize,
    /// The slot of blocks that was chosen last, which is where a picked block goes.
    block_slot: usize,
    picker: Picker,
    icons: Icons,
}

impl Default for Hotbar {
    fn default() -> Self {
        let [first, second] = ["stone_bricks", "oak_planks"].map(|name| Tool::Block(Block::known(name)));
        let buckets = [LiquidKind::Water, LiquidKind::Lava, LiquidKind::Gel].map(Tool::Bucket);
        let tools = [Tool::Hand, first, second, Tool::Pickaxe, Tool::Soften, Tool::Knife, Tool::Slime];
        let slots = tools.into_iter().chain(buckets).chain([Tool::Scoop, Tool::Bucket(LiquidKind::Custom)]).collect();
        let (picker, icons) = Default::default();
        Self { slots, chosen: 0, block_slot: 1, picker, icons }
    }
}

impl Hotbar {
    pub(super) fn tool(&self, settings: &Settings) -> Tool {
        Some(&self.slots[self.chosen]).filter(|tool| tool.is_usable(settings)).map_or(Tool::Hand, Tool::clone)
    }

    /// Goes back to the hand. The blocks stay in their slots.
    pub(super) fn put_down(&mut self) {
        self.chosen = 0;
    }

    pub(crate) fn choose(&mut self, slot: usize, settings: &Settings) {
        if let Some(tool) = self.slots.get(slot).filter(|tool| tool.is_usable(settings)) {
            self.block_slot = if matches!(tool, Tool::Block(_)) { slot } else { self.block_slot };
            self.chosen = slot;
        }
    }

    /// Chooses the next usable tool to the right, or with a `step` of -1 to the left, going round at the ends.
    pub(crate) fn step(&mut self, step: isize, settings: &Settings) {
        let count = self.slots.len() as isize;
        let mut slots = (1..=count).map(|steps| (self.chosen as isize + steps * step).rem_euclid(count) as usize);
        self.choose(slots.find(|&slot| self.slots[slot].is_usable(settings)).unwrap_or_default(), settings);
    }

    /// A block that has a slot already stays there.
    pub(crate) fn hold(&mut self, block: &Block) {
        let tool = Tool::Block(block.unposed());
        self.block_slot = self.slots.iter().position(|own| *own == tool).unwrap_or(self.block_slot);
        (self.slots[self.block_slot], self.chosen) = (tool, self.block_slot);
    }

    pub(crate) fn toggle_picker(&mut self) {
        self.picker.is_open ^= true;
    }

    pub(super) fn show_picker(&mut self, ui: &Ui, status: &Status, requests: &mut Vec<Request>) {
        self.picker.show(ui, &status.frame.blocks.art, &mut self.icons, requests);
    }

    pub(super) fn show(&mut self, ui: &Ui, free: Rect, status: &Status, requests: &mut Vec<Request>) {
        let side = ((free.width() - 2.0 * MARGIN) / self.slots.len() as f32).floor().clamp(SMALLEST_SLOT, SLOT);
        let size = vec2(side * self.slots.len() as f32, side);
        let bar = Align2::CENTER_BOTTOM.anchor_size(free.center_bottom() - vec2(0.0, MARGIN), size);
        ui.painter().rect_filled(bar, 3.0, theme::SHADE);
        let in_hand = self.tool(status.settings);
        for (index, tool) in self.slots.iter().enumerate() {
            let ((name, help), is_chosen, is_usable) =
                (tool.describe(), *tool == in_hand, tool.is_usable(status.settings));
            let slot = Rect::from_min_size(bar.min + vec2(side * index as f32, 0.0), vec2(side, side));
            let button = ui.interact(slot, egui::Id::unique("hotbar").with(index), Sense::click_and_drag());
            button.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, is_usable, is_chosen, &name));
            if button
                .on_hover_text(format!("{name}. {}", if is_usable { help } else { "It needs a scene with the slime." }))
                .clicked()
            {
                // A second click on a block offers the others.
                requests.push(if is_chosen && matches!(tool, Tool::Block(_)) {
                    Request::TogglePicker
                } else {
                    Request::Slot(index)
                });
            }
            tool.paint(ui, status, &mut self.icons, slot);
            if !is_usable {
                ui.painter().rect_filled(slot, 3.0, theme::SHADE);
            }
            let stroke = if is_chosen { (3.0, Color32::WHITE) } else { (1.0, Color32::from_gray(96)) };
            ui.painter().rect_stroke(slot, 3.0, stroke, StrokeKind::Inside);
            let key = KEYS.get(index..=index).unwrap_or_default();
            ui.painter().text(
                slot.min + vec2(4.0, 2.0),
                Align2::LEFT_TOP,
                key,
                egui::FontId::proportional(10.0),
                Color32::from_gray(225),
            );
        }
    }
}

fn pixels(icon: Icon, colour: Color32, slot: Rect) -> egui::Mesh {
    let pixel = PIXEL * slot.width();
    let (mut mesh, corner) =
        (egui::Mesh::default(), (slot.center() - egui::Vec2::splat(pixel * icon.len() as f32 / 2.0)).round());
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
                Rect::from_min_size(corner + pixel * vec2(x as f32, y as f32), vec2(pixel, pixel)),
                colour,
            );
        }
    }
    mesh
}
