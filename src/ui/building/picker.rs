//! The picker, which offers the blocks.

use egui::{RichText, Sense, StrokeKind, Ui, vec2};

use super::icons::Icons;
use crate::blocks::{Art, Block, Substance};
use crate::ui::{Request, theme};

const SLOT: f32 = 42.0;
const ROWS: [&str; 6] = [
    "stone cobblestone stone_bricks mossy_stone_bricks smooth_stone bricks sandstone quartz_block obsidian gravel",
    "grass_block dirt sand snow_block oak_log birch_log oak_leaves oak_planks spruce_planks bookshelf",
    "white_wool red_wool orange_wool yellow_wool lime_wool light_blue_wool blue_wool purple_wool pink_wool black_wool",
    "glass red_stained_glass blue_stained_glass iron_block gold_block diamond_block hay_block crafting_table glowstone torch",
    "oak_stairs oak_slab oak_fence stone_brick_stairs stone_brick_slab cobblestone_wall glass_pane iron_bars poppy dandelion",
    "slime_block ice honey_block sponge wobblebox:spring wobblebox:lava_spring wobblebox:gel_spring wobblebox:drain",
];

/// Its name as people say it, and what it does if it does anything.
pub(in crate::ui) fn describe(block: &Block) -> (String, &'static str) {
    let mut name = block.path().replace('_', " ");
    if let Some(first) = name.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    let effect = match block.substance() {
        Substance::Plain => "",
        Substance::Bouncy => "It throws back whoever lands on it.",
        Substance::Slippery => "Everything slides on it.",
        Substance::Sticky => "It slows walking and jumping.",
        Substance::Thirsty => "It drinks the liquid that touches it, but for lava.",
        Substance::Draining => "It swallows any liquid that touches it.",
        Substance::Pouring => {
            "It pours for ever: downward if it can, and otherwise as a fountain or from an open side."
        }
    };
    (name, effect)
}

#[derive(Default)]
pub(in crate::ui) struct Picker {
    pub(in crate::ui) is_open: bool,
    /// A block that is being named by typing.
    text: String,
}

impl Picker {
    pub(in crate::ui) fn show(&mut self, ui: &Ui, art: &Art, icons: &mut Icons, requests: &mut Vec<Request>) {
        if !self.is_open {
            return;
        }
        let modal = egui::Modal::new(egui::Id::unique("picker")).show(ui, |ui| {
            ui.label(RichText::new("Blocks").heading().color(theme::ACCENT));
            let clicked = ui.scope(|ui| {
                ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
                ROWS.iter().filter_map(|names| row(ui, names, art, icons)).last()
            });
            clicked.inner.or(self.typed(ui))
        });
        self.is_open = modal.inner.is_none() && !modal.should_close();
        requests.extend(modal.inner.map(Request::Hold));
    }

    fn typed(&mut self, ui: &mut Ui) -> Option<Block> {
        let field = egui::TextEdit::singleline(&mut self.text).hint_text("Or type any block's name, and press Enter");
        let field = ui.add(field.desired_width(10.0 * SLOT)).accessible_name("Block");
        let block = Block::typed(&self.text);
        if let Some(error) = block.as_ref().err().filter(|_| !self.text.trim().is_empty()) {
            ui.colored_label(theme::WARNING, error);
        }
        block.ok().filter(|block| {
            !block.is_air() && field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
        })
    }
}

/// The block that was clicked, if one was.
fn row(ui: &mut Ui, names: &str, art: &Art, icons: &mut Icons) -> Option<Block> {
    let mut offer = |ui: &mut Ui, block: &Block| {
        let ((slot, button), (name, effect)) =
            (ui.allocate_exact_size(vec2(SLOT, SLOT), Sense::click()), describe(block));
        button.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &name));
        let stroke = if button.hovered() { (2.0, egui::Color32::WHITE) } else { (1.0, egui::Color32::from_gray(80)) };
        ui.painter().rect(slot, 3.0, egui::Color32::from_gray(58), stroke, StrokeKind::Inside);
        icons.paint(ui, art, block, slot);
        button.on_hover_text(format!("{name}. {effect}")).clicked()
    };
    ui.horizontal(|ui| names.split(' ').map(Block::known).filter(|block| offer(ui, block)).last()).inner
}
