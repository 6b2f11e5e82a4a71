//! A row of the panel for any parameter, made from its declaration: a label, an editor, and a reset.

use std::sync::Arc;

use egui::{Align, Button, DragValue, Layout, Slider, Ui, vec2};
use toml::{Table, Value};

use super::dialogs::Dialog;
use super::{Request, Status};
use crate::settings::schema::{Choice, Field, Kind};
use crate::settings::{Edits, assign, lookup};
use crate::world::script::{Action, Entry};
use crate::world::settings::SCHEMA;
use crate::world::settings::Settings;

const LABEL_WIDTH: f32 = 104.0;
const NUMBER_WIDTH: f32 = 46.0;
const UNIT_WIDTH: f32 = 42.0;
const RESET_WIDTH: f32 = 18.0;
pub(super) const ROW_HEIGHT: f32 = 20.0;
/// A whole number with a wider range than this, such as a seed, has no useful slider.
const WIDEST_SLIDER: f64 = 1e6;

/// Its row shows how many slimes there are, which play changes, and not how many there were at the start.
const SLIME_COUNT: &str = "slime.count";

/// The settings as tables, now and as their scene has them.
#[derive(Default)]
pub(super) struct Values {
    source: Option<Arc<Settings>>,
    now: Table,
    scene: Table,
}

impl Values {
    pub(super) fn refresh(&mut self, status: &Status) {
        self.follow(status.settings);
        if status.readings.slime_count > 0 {
            assign(&mut self.now, SLIME_COUNT, (status.readings.slime_count as i64).into());
        }
    }

    fn follow(&mut self, settings: &Arc<Settings>) {
        if self.source.as_ref().is_some_and(|source| Arc::ptr_eq(source, settings)) {
            return;
        }
        if self.source.as_ref().is_none_or(|source| source.scene != settings.scene) {
            self.scene = settings.built_in().values();
        }
        settings.refresh_values(self.source.as_deref(), &mut self.now);
        self.source = Some(Arc::clone(settings));
    }
}

/// Draws parameters and buttons, and collects what is asked with them.
pub(super) struct Controls<'a> {
    pub(super) values: &'a Values,
    pub(super) requests: &'a mut Vec<Request>,
    pub(super) dialog: &'a mut Option<Dialog>,
}

impl Controls<'_> {
    pub(super) fn parameter(&mut self, ui: &mut Ui, key: &str) {
        self.parameter_with(ui, key, edit);
    }

    /// Every parameter of a section that `is_wanted`, under the headings of their groups. Lists of tables are left out.
    pub(super) fn section(&mut self, ui: &mut Ui, section: &str, is_wanted: impl Fn(&Field) -> bool) {
        let is_table_list =
            |field: &Field| matches!(&field.kind, Kind::List { item, .. } if matches!(**item, Kind::Table(_)));
        let is_wanted = |field: &Field| is_wanted(field) && !is_table_list(field);
        let in_section = |field: &&Field| field.key.split_once('.').is_some_and(|(own, _)| own == section);
        let mut group = "";
        for field in SCHEMA.parameters().iter().filter(in_section).filter(|field| is_wanted(field)) {
            if !field.group.is_empty() && field.group != group {
                subheading(ui, &field.group);
            }
            group = &field.group;
            self.parameter(ui, &field.key);
        }
    }

    /// A parameter's row, with `editor` between its label and its reset. The editor gives the new value, if any.
    pub(super) fn parameter_with(
        &mut self,
        ui: &mut Ui,
        key: &str,
        editor: impl FnOnce(&mut Ui, &Field, &Value) -> Option<Value>,
    ) {
        let field = SCHEMA.parameter(key).expect("the panel names only declared parameters");
        // An explicit list of blobs has no row: the count and the mouse edit it.
        let (Some(value), Some(default)) = (lookup(&self.values.now, key), lookup(&self.values.scene, key)) else {
            return;
        };
        let why_idle = self.values.source.as_ref().and_then(|settings| settings.why_idle(key));
        let help = |ui: &mut Ui| {
            ui.label(&field.help);
            why_idle.into_iter().for_each(|reason| drop(ui.colored_label(super::theme::WARNING, reason)));
            ui.weak(format!("{key}: {}", field.accepted().replace('`', "")));
        };
        let row = ui.push_id(key, |ui| {
            ui.horizontal(|ui| {
                cell(ui, LABEL_WIDTH, |ui| {
                    ui.add(egui::Label::new(&field.label).truncate().show_tooltip_when_elided(false))
                })
                .inner
                .on_hover_ui(help);
                let width = ui.available_width() - RESET_WIDTH - ui.spacing().item_spacing.x;
                let edited =
                    cell(ui, width, |ui| ui.add_enabled_ui(why_idle.is_none(), |ui| editor(ui, field, value)).inner);
                if ui.rect_contains_pointer(edited.response.rect) && !ui.input(|input| input.pointer.any_down()) {
                    edited.response.on_hover_ui(help);
                }
                let reset =
                    reset_button(ui, &field.label, value != default).on_hover_text(format!("Reset to {default}"));
                edited.inner.or_else(|| reset.clicked().then(|| default.clone()))
            })
        });
        if let Some(new) = row.inner.inner.filter(|new| new != value) {
            self.set(key, new);
        }
    }

    pub(super) fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.requests.push(Request::Edit(Edits::from_iter([(key.to_owned(), value.into())])));
        if key == SLIME_COUNT {
            self.requests.push(Request::Act(Entry::action(Action::Recount)));
        }
    }

    pub(super) fn button(&mut self, ui: &mut Ui, label: &str, help: &str, request: Request) {
        if ui.button(label).on_hover_text(help).clicked() {
            self.requests.push(request);
        }
    }

    /// A button that is lit while what it asks for is so.
    pub(super) fn option(
        &mut self,
        ui: &mut Ui,
        label: &str,
        help: &str,
        is_on: bool,
        request: impl FnOnce() -> Request,
    ) {
        if ui.add(Button::new(label).selected(is_on)).on_hover_text(help).clicked() {
            self.requests.push(request());
        }
    }

    pub(super) fn action(&mut self, ui: &mut Ui, label: &str, help: &str, action: Action) {
        self.button(ui, label, help, Request::Act(Entry::action(action)));
    }
}

pub(super) fn subheading(ui: &mut Ui, text: &str) {
    ui.add_space(2.0);
    ui.label(egui::RichText::new(text.to_uppercase()).small().color(super::theme::ACCENT));
}

/// An arrow that turns back on itself. It is drawn, since the built-in fonts have none.
fn reset_button(ui: &mut Ui, label: &str, is_enabled: bool) -> egui::Response {
    const RADIUS: f32 = 4.5;
    let button = ui.add_enabled(is_enabled, Button::new("").frame(false).min_size(vec2(RESET_WIDTH, ROW_HEIGHT)));
    button.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, is_enabled, format!("Reset {label}")));
    let colour =
        if is_enabled { ui.style().interact(&button).text_color() } else { ui.visuals().widgets.hovered.bg_fill };
    let at = |degrees: f32| button.rect.center() + RADIUS * egui::Vec2::angled(degrees.to_radians());
    let (stroke, tip) = (egui::Stroke::new(1.4, colour), at(-150.0));
    ui.painter().line((-150..=150).step_by(20).map(|degrees| at(degrees as f32)).collect(), stroke);
    ui.painter().line(vec![tip + vec2(-0.5, -3.5), tip + vec2(-0.5, 0.5), tip + vec2(3.5, 0.5)], stroke);
    button
}

/// A part of a row that takes exactly `width`.
fn cell<R>(ui: &mut Ui, width: f32, contents: impl FnOnce(&mut Ui) -> R) -> egui::InnerResponse<R> {
    ui.allocate_ui_with_layout(vec2(width.max(0.0), ROW_HEIGHT), Layout::left_to_right(Align::Center), |ui| {
        ui.set_width(width.max(0.0));
        contents(ui)
    })
}

fn edit(ui: &mut Ui, field: &Field, value: &Value) -> Option<Value> {
    match (&field.kind, value) {
        (&Kind::Number { min, max, whole }, _) => Number { min, max, whole }.slider(ui, field, value),
        (Kind::Toggle, &Value::Boolean(mut is_on)) => {
            let response = ui.checkbox(&mut is_on, "");
            response.widget_info(|| egui::WidgetInfo::selected(egui::Role::CheckBox, true, is_on, &field.label));
            response.changed().then_some(is_on.into())
        }
        (Kind::Choice(choices), Value::String(chosen)) => choose(ui, &field.label, choices, chosen).map(Value::from),
        (Kind::Text, Value::String(text)) => edit_text(ui, &field.label, text, "").map(Value::from),
        (Kind::List { .. }, Value::Array(_)) if field.colour => {
            let mut colour: [u8; 3] = value.clone().try_into().ok()?;
            ui.color_edit_button_srgb(&mut colour)
                .accessible_name(&field.label)
                .changed()
                .then(|| colour.to_vec().into())
        }
        (Kind::List { item, .. }, Value::Array(items)) => {
            let Kind::Number { min, max, whole } = **item else { return None };
            let width = (ui.available_width() - UNIT_WIDTH) / items.len() as f32 - ui.spacing().item_spacing.x;
            let edit_item =
                |item: &Value| Number { min, max, whole }.typed(ui, field, item, width).unwrap_or_else(|| item.clone());
            let edited: Vec<Value> = items.iter().map(edit_item).collect();
            unit(ui, field);
            Some(edited.into())
        }
        _ => None,
    }
}

fn unit(ui: &mut Ui, field: &Field) {
    ui.add(egui::Label::new(egui::RichText::new(&field.unit).size(10.0).weak()).truncate());
}

#[derive(Clone, Copy)]
struct Number {
    min: f64,
    max: f64,
    whole: bool,
}

impl Number {
    fn read(value: &Value) -> f64 {
        value.as_float().or(value.as_integer().map(|whole| whole as f64)).unwrap_or_default()
    }

    fn write(self, number: f64) -> Value {
        if self.whole { (number.round() as i64).into() } else { number.into() }
    }

    fn slider(self, ui: &mut Ui, field: &Field, value: &Value) -> Option<Value> {
        if self.max - self.min > WIDEST_SLIDER {
            return self.typed(ui, field, value, ui.available_width());
        }
        let mut number = Self::read(value);
        ui.spacing_mut().slider_width =
            (ui.available_width() - NUMBER_WIDTH - UNIT_WIDTH - 2.0 * ui.spacing().item_spacing.x).max(0.0);
        let slider = Slider::new(&mut number, self.min..=self.max)
            .clamping(egui::SliderClamping::Edits)
            .smallest_positive(if self.whole { 1.0 } else { 0.01 });
        let response = ui.add(slider.show_value(false).logarithmic(field.logarithmic));
        response.widget_info(|| egui::WidgetInfo::slider(true, number, &field.label));
        let typed = self.typed(ui, field, value, NUMBER_WIDTH);
        unit(ui, field);
        typed.or_else(|| response.changed().then(|| self.write(number)))
    }

    fn typed(self, ui: &mut Ui, field: &Field, value: &Value, width: f32) -> Option<Value> {
        let mut number = Self::read(value);
        let speed = ((self.max - self.min) / 400.0).min(0.05 + number.abs() / 100.0);
        let typed = DragValue::new(&mut number).range(self.min..=self.max).clamp_existing_to_range(false).speed(speed);
        let typed = typed.update_while_editing(false).custom_formatter(|number, _| self.show(number));
        ui.add_sized([width, ROW_HEIGHT], typed).accessible_name(&field.label).changed().then(|| self.write(number))
    }

    /// Three or four figures, which is what fits.
    fn show(self, number: f64) -> String {
        let decimals = if self.whole { 0 } else { 3 - number.abs().max(1.0).log10().min(3.0) as i32 };
        let scale = 10_f64.powi(decimals);
        ((number * scale).round() / scale + 0.0).to_string()
    }
}

/// Short lists are buttons side by side, so that switching takes one click.
fn choose(ui: &mut Ui, label: &str, choices: &[Choice], chosen: &str) -> Option<String> {
    const ROOM_IN_LETTERS: usize = 26;
    let mut picked = None;
    let mut options = |ui: &mut Ui| {
        for choice in choices {
            let response = ui.selectable_label(choice.name == chosen, &choice.label);
            let response = if choice.help.is_empty() { response } else { response.on_hover_text(&choice.help) };
            picked = picked.take().or_else(|| response.clicked().then(|| choice.name.clone()));
        }
    };
    if choices.iter().map(|choice| choice.label.len() + 2).sum::<usize>() <= ROOM_IN_LETTERS {
        ui.spacing_mut().item_spacing.x = 1.0;
        options(ui);
    } else {
        egui::ComboBox::from_id_salt("choice")
            .width(ui.available_width())
            .selected_text(choices.iter().find(|choice| choice.name == chosen).map_or(chosen, |choice| &choice.label))
            .show_ui(ui, options)
            .response
            .accessible_name(label);
    }
    picked
}

/// A line of text that takes effect when the typing ends.
pub(super) fn edit_text(ui: &mut Ui, label: &str, text: &str, hint: &str) -> Option<String> {
    let id = ui.scope_id().with("draft");
    let mut draft = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| text.to_owned());
    let response = ui
        .add(egui::TextEdit::singleline(&mut draft).hint_text(hint).desired_width(ui.available_width()))
        .accessible_name(label);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, draft));
        return None;
    }
    ui.data_mut(|data| data.remove::<String>(id));
    (response.lost_focus() && !ui.input(|input| input.key_pressed(egui::Key::Escape)))
        .then(|| unquoted(&draft).to_owned())
}

/// A path as it was typed or pasted. "Copy as path" on Windows puts quotes around it.
pub(super) fn unquoted(path: &str) -> &str {
    path.trim().trim_matches('"')
}
