//! The tools that a click, tap or drag applies to the world.

use quarry2d::base::{ActorId, Atoms, Facing, KindId, Point};
use quarry2d::combat::TeamId;
use quarry2d::script::{Action, Order, Spawn};
use quarry2d::sim::Sim;
use quarry2d::terrain::{Area, Edit, MaterialId};

use crate::game::layout::FlowLayout;
use crate::game::session::GameSession;
use crate::game::ui::{ButtonStyle, Ui};
use crate::game::view::effects::MIN_EXPLOSION_RADIUS;

/// The largest radius at which carving does not show an explosion.
const BRUSH_RADIUS: Atoms = MIN_EXPLOSION_RADIUS - 1;
/// The maximum distance between two circles of a stroke, so that a fast drag leaves no gap.
const BRUSH_SPACING: Atoms = 3;
/// A press within this distance of an enemy's feet selects that enemy.
const SELECTION_RADIUS: Atoms = 20;
/// The pixels that a pointer must move before a drag pans the camera.
const PAN_THRESHOLD: f32 = 8.0;
/// The first material after air.
const DEFAULT_PAINT_MATERIAL: MaterialId = MaterialId(1);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Tool {
    /// Selects an enemy, or pans the camera.
    #[default]
    Inspect,
    Carve,
    Paint,
    Spawn,
    /// Orders the selected enemy to a position.
    SetGoal,
    /// Passes pointer input to the player.
    Cast,
}

const TOOL_LABELS: [(Tool, &str); 6] = [
    (Tool::Inspect, "Inspect"),
    (Tool::Carve, "Carve"),
    (Tool::Paint, "Paint"),
    (Tool::Spawn, "Drop"),
    (Tool::SetGoal, "Goal"),
    (Tool::Cast, "Cast"),
];

#[derive(Default)]
pub struct Toolbox {
    /// Whether a pointer is applying a tool other than [`Tool::Inspect`] on this frame.
    pub is_in_use: bool,
    tool: Tool,
    paint_material: Option<MaterialId>,
    spawn_kind: Option<KindId>,
}

impl Toolbox {
    pub fn is_cast_tool_selected(&self) -> bool {
        self.tool == Tool::Cast
    }

    /// Shows the tool buttons, followed by the options of the selected tool.
    pub fn show_buttons(&mut self, sim: &Sim, ui: &mut Ui, layout: &mut FlowLayout) {
        self.tool = show_radio_buttons(ui, layout, self.tool, TOOL_LABELS);
        layout.start_new_row();
        match self.tool {
            Tool::Paint => {
                let materials = sim.terrain().materials().iter().map(|(id, name, _)| (id, name));
                let options = materials.filter(|&(id, _)| id != MaterialId::AIR);
                let selected = self.paint_material.unwrap_or(DEFAULT_PAINT_MATERIAL);
                self.paint_material = Some(show_radio_buttons(ui, layout, selected, options));
            }
            Tool::Spawn => {
                let last_kind = sim.kinds().iter().last().map_or(KindId(0), |(id, _)| id);
                let options = sim.kinds().iter().map(|(id, kind)| (id, kind.name.as_str()));
                let selected = self.spawn_kind.unwrap_or(last_kind);
                self.spawn_kind = Some(show_radio_buttons(ui, layout, selected, options));
            }
            _ => {}
        }
    }

    /// Applies the selected tool to the first pointer on the world, and returns whether that panned
    /// the camera.
    pub fn apply_tool(
        &mut self,
        session: &mut GameSession,
        ui: &Ui,
        selected_id: &mut Option<ActorId>,
    ) -> bool {
        let pointer = ui.pointers.iter_uncaptured().next();
        self.is_in_use = pointer.is_some() && !matches!(self.tool, Tool::Inspect | Tool::Cast);
        let Some(pointer) = pointer else { return false };

        let sim = session.timeline.sim();
        let camera = &mut session.view.camera;
        let actions = &mut session.pending_actions;
        let position = camera.to_atom(pointer.position);
        let previous_position = camera.to_atom(pointer.position - pointer.delta);
        let is_new_position = pointer.is_just_pressed || position != previous_position;
        match self.tool {
            Tool::Inspect if pointer.is_just_pressed => {
                *selected_id = find_nearest_enemy(sim, position, SELECTION_RADIUS).or(*selected_id);
            }
            Tool::Inspect if pointer.position.distance(pointer.press_position) > PAN_THRESHOLD => {
                camera.pan_by_pixels(pointer.delta);
                return true;
            }
            Tool::Carve if is_new_position => {
                actions.extend(build_stroke(previous_position, position, MaterialId::AIR));
            }
            Tool::Paint if is_new_position => {
                if let Some(material) = self.paint_material {
                    actions.extend(build_stroke(previous_position, position, material));
                }
            }
            Tool::Spawn if pointer.is_just_pressed => {
                actions.extend(self.spawn_kind.map(|kind| build_spawn_action(sim, kind, position)));
            }
            Tool::SetGoal if is_new_position => {
                if selected_id.is_none_or(|id| sim.actor(id).is_none()) {
                    *selected_id = find_nearest_enemy(sim, position, Point::LIMIT);
                }
                actions.extend(selected_id.map(|id| Action::Order(id, Order::Go(position))));
            }
            _ => {}
        }
        false
    }
}

/// Shows a button for each option, and returns the pressed option, or else `selected`.
fn show_radio_buttons<'a, T: Copy + PartialEq>(
    ui: &mut Ui,
    layout: &mut FlowLayout,
    selected: T,
    options: impl IntoIterator<Item = (T, &'a str)>,
) -> T {
    let mut new_selection = selected;
    for (option, label) in options {
        if ui.show_fitted_button(layout, label, ButtonStyle::from_selected(option == selected)) {
            new_selection = option;
        }
    }
    new_selection
}

fn find_nearest_enemy(sim: &Sim, position: Point, radius: Atoms) -> Option<ActorId> {
    sim.bodies()
        .filter(|(identity, body)| {
            identity.team == TeamId::Enemies && body.at.is_within(radius, position)
        })
        .min_by_key(|(_, body)| body.at.distance_squared(position))
        .map(|(identity, _)| identity.id)
}

/// Returns edits that fill circles along a line, excluding `from` and including `to`.
fn build_stroke(from: Point, to: Point, material: MaterialId) -> impl Iterator<Item = Action> {
    let circle_count = from.axis_distance(to) / BRUSH_SPACING + 1;
    let offset = to - from;
    (1..=circle_count).map(move |index| {
        let center =
            from + Point::new(offset.x * index / circle_count, offset.y * index / circle_count);
        Action::Edit(Edit::fill(Area::Circle { at: center, radius: BRUSH_RADIUS }, material))
    })
}

/// Returns the action that spawns an actor of `kind` facing the player.
fn build_spawn_action(sim: &Sim, kind: KindId, position: Point) -> Action {
    let player_dx = sim.player().map_or(0, |player| player.body.at.x - position.x);
    let facing = Facing::Right.turn_toward(player_dx);
    let name = &sim.kinds().get(kind).name;
    Action::Add(Box::new(Spawn { facing, ..Spawn::new(name, kind, position) }))
}
