//! The [`Sim`] facade, which runs the simulation in a private ECS world.

use bevy_ecs::prelude::{Schedule, World};
use bevy_ecs::schedule::SingleThreadedExecutor;

use super::actions::execute_action;
use super::components::{Actor, ActorEntityMap, Identity, Overrides, get_actor, iter_actors};
use super::definitions::kind::{Kind, Kinds};
use super::definitions::rules::Rules;
use super::definitions::setup::Setup;
use super::error::InputError;
use super::events::{EventLog, SimEvent};
use super::match_state::MatchState;
use super::save::error::SnapshotMismatchError;
use super::save::snapshot::Snapshot;
use super::save::state::hash_world;
use super::schedule::install;
use super::spawn::register_actor;
use super::spawn_table::SpawnTable;
use super::systems::agent::AgentQueryItem;
use super::systems::attack_tokens::AttackTokens;
use super::systems::clock::Clock;
use super::systems::death::CorpsesAndPickups;
use super::systems::movement::TeamPlanners;
use super::systems::projectiles::Projectiles;
use super::systems::script::CommandQueue;
use super::systems::sleep::SleepEnabled;
use super::systems::terrain::TerrainResource;
use super::validation::{validate_action, validate_material, validate_spawn};
use crate::base::{ActorId, KindId, Ticks};
use crate::body::{Body, Controls};
use crate::brain::AgentContext;
use crate::combat::{Projectile, TeamId};
use crate::nav::Planner;
use crate::script::{Action, Order, Outcome, Spawn, WinCondition};
use crate::terrain::{Edit, Terrain};

/// A running simulation that owns its ECS `World` and `Schedule`.
///
/// Each method that takes input has a `try_` form, which returns an [`InputError`] and changes
/// nothing if the input is invalid. The plain form does nothing if an id is unknown, which suits an
/// order to an actor that may have died, and clamps a value that is out of range.
///
/// ```
/// use quarry2d::prelude::*;
///
/// let level = Level::parse("example", r#"
///     [terrain]
///     scale = 8
///     map = """
///     .h......P.
///     dddddddddd
///     """
/// "#)?;
/// let mut sim = Sim::new(&level.setup);
/// for _ in 0..180 {
///     sim.tick();
/// }
/// let player = sim.player().unwrap();
/// assert!(player.health.0 < sim.kind_of(player).health);
/// # Ok::<(), quarry2d::level::LevelError>(())
/// ```
pub struct Sim {
    pub(super) world: World,
    schedule: Schedule,
}

impl Sim {
    /// Validates `setup`, and creates a simulation at tick 0.
    ///
    /// # Errors
    ///
    /// Returns the error of [`Setup::validate`].
    pub fn try_new(setup: &Setup) -> Result<Self, InputError> {
        setup.validate()?;
        Ok(Self::new(setup))
    }

    /// Creates a simulation at tick 0, from a `setup` that was loaded or validated. Use
    /// [`Self::try_new`] for one that was built or changed in code.
    pub fn new(setup: &Setup) -> Self {
        let mut world = World::new();
        let mut schedule = Schedule::default();
        schedule.set_executor(SingleThreadedExecutor::new());
        install(&mut world, &mut schedule, setup);
        // Initializing the schedule here keeps that cost out of the first tick.
        schedule.initialize(&mut world).expect("the built-in systems have an acyclic order");
        Self { world, schedule }
    }

    /// Advances the simulation by one tick, which is 1/60 s.
    pub fn tick(&mut self) {
        self.schedule.run(&mut self.world);
    }

    /// Returns the number of the last completed tick, or 0 before the first.
    pub fn now(&self) -> Ticks {
        self.world.resource::<Clock>().0
    }

    /// Returns the events of the last tick, in order. An event that an order, a spawn or an edit
    /// emits between two ticks is among those of the later tick.
    pub fn events(&self) -> &[SimEvent] {
        self.world.resource::<EventLog>().get_published()
    }

    /// Returns the condition under which the players win.
    pub fn win_condition(&self) -> WinCondition {
        self.world.resource::<MatchState>().win_condition
    }

    /// Returns the result of the level, or `None` if it has not ended.
    pub fn outcome(&self) -> Option<Outcome> {
        self.world.resource::<MatchState>().outcome
    }

    /// Returns the terrain.
    pub fn terrain(&self) -> &Terrain {
        &self.world.resource::<TerrainResource>().0
    }

    /// Returns the terrain for copying, streaming or stamping. Such changes emit no events.
    pub fn terrain_mut(&mut self) -> &mut Terrain {
        &mut self.world.resource_mut::<TerrainResource>().into_inner().0
    }

    /// Returns the planner that all enemies share.
    pub fn planner(&self) -> &Planner {
        self.world.resource::<TeamPlanners>().get(TeamId::Enemies)
    }

    /// Returns the actor kinds, with any [`Action::Tune`] changes applied.
    pub fn kinds(&self) -> &Kinds {
        self.world.resource()
    }

    /// Returns the kind of `actor`.
    pub fn kind_of(&self, actor: Actor) -> &Kind {
        self.kinds().get(actor.identity.kind)
    }

    /// Returns the kind of the [spawn table](Self::cast) entry `id`, even if the actor is not
    /// present. An unknown `id` gives the default kind.
    pub fn get_spawn_kind(&self, id: ActorId) -> &Kind {
        self.kinds().get(self.get_spawn(id).map_or(KindId::UNKNOWN, |spawn| spawn.kind))
    }

    /// Iterates over the spawn table in id order. It lists past, present and future actors.
    ///
    /// The entry of an enemy that was added at run time is deleted within 10 seconds after its last
    /// reference is gone. References are its body, its corpse, its projectiles, another actor's
    /// target and a summoner's minion slot.
    pub fn cast(&self) -> impl Iterator<Item = (ActorId, &Spawn)> {
        self.world.resource::<SpawnTable>().iter()
    }

    /// Returns the [spawn table](Self::cast) entry for `id`.
    pub fn get_spawn(&self, id: ActorId) -> Option<&Spawn> {
        self.world.resource::<SpawnTable>().get(id)
    }

    /// Returns the id of the first [spawn table](Self::cast) entry called `name`.
    pub fn id(&self, name: &str) -> Option<ActorId> {
        self.cast().find(|(_, spawn)| &*spawn.name == name).map(|(id, _)| id)
    }

    /// Returns the name of the actor `id`, or an empty string if it is not in the spawn table.
    pub fn name(&self, id: ActorId) -> &str {
        self.get_spawn(id).map_or("", |spawn| &spawn.name)
    }

    /// Returns the actor `id`, or `None` if it is not present.
    pub fn actor(&self, id: ActorId) -> Option<Actor<'_>> {
        get_actor(&self.world, id)
    }

    /// Iterates over the present actors in id order.
    pub fn actors(&self) -> impl Iterator<Item = Actor<'_>> {
        iter_actors(&self.world)
    }

    /// Iterates over the identity and body of each present actor in id order. This is much faster
    /// than [`Self::actors`], which looks up every component.
    pub fn bodies(&self) -> impl Iterator<Item = (&Identity, &Body)> {
        let entities = self.world.resource::<ActorEntityMap>().iter_entities();
        entities.filter_map(|entity| self.world.get(entity).zip(self.world.get(entity)))
    }

    /// Returns the number of present actors.
    pub fn actor_count(&self) -> usize {
        self.world.resource::<ActorEntityMap>().0.len()
    }

    /// Returns the living player that has the lowest id.
    pub fn player(&self) -> Option<Actor<'_>> {
        let (identity, _) = self.bodies().find(|(identity, _)| identity.team == TeamId::Players)?;
        self.actor(identity.id)
    }

    /// Returns the [`AgentContext`] of `actor`, for calling brain functions outside the tick.
    pub fn me<'a>(&'a self, actor: Actor<'a>) -> AgentContext<'a> {
        let components = AgentQueryItem {
            identity: actor.identity,
            body: actor.body,
            facing: actor.facing,
            weapon_state: actor.arsenal,
        };
        components.to_agent_context(self.kinds(), self.terrain(), self.now())
    }

    /// Returns the level-wide combat rules.
    pub fn rules(&self) -> &Rules {
        self.world.resource()
    }

    /// Returns the attack token pools, which limit how many enemies attack at once.
    pub fn turns(&self) -> &AttackTokens {
        self.world.resource()
    }

    /// Returns the corpses and the health pickups.
    pub fn corpses_and_pickups(&self) -> &CorpsesAndPickups {
        self.world.resource()
    }

    /// Returns the projectiles in flight, oldest first.
    pub fn projectiles(&self) -> &[Projectile] {
        &self.world.resource::<Projectiles>().0
    }

    /// Overrides the controls of the actor `id` for the next tick only, as player input does.
    /// It does nothing if the actor is not present.
    pub fn drive(&mut self, id: ActorId, controls: Controls) {
        if let Some(entity) = self.world.resource::<ActorEntityMap>().get(id)
            && let Some(mut overrides) = self.world.get_mut::<Overrides>(entity)
        {
            overrides.driver = Some(controls);
        }
    }

    /// Sends `order` to the actor `id` immediately. It does nothing if the actor is not present.
    pub fn order(&mut self, id: ActorId, order: Order) {
        execute_action(&mut self.world, Action::Order(id, order));
    }

    /// Queues `action` for the next tick, which executes it exactly like a level file's event.
    pub fn schedule(&mut self, action: Action) {
        self.world.resource_mut::<CommandQueue>().0.push_back(action);
    }

    /// Applies `edit` immediately, and emits [`SimEvent::Edit`] if it changed the terrain. It does
    /// nothing if the material is unknown.
    pub fn edit(&mut self, edit: Edit) {
        if validate_material(edit.material, self.terrain()).is_err() {
            return;
        }
        let has_changed = self.terrain_mut().apply(edit);
        if has_changed {
            self.world.resource_mut::<EventLog>().emit(SimEvent::Edit(edit));
        }
    }

    /// Spawns a new actor immediately and returns its id, or `None` if `spawn.kind` is not in
    /// [`Self::kinds`].
    pub fn spawn(&mut self, spawn: Spawn) -> Option<ActorId> {
        register_actor(&mut self.world, spawn, None)
    }

    /// Validates `controls`, and calls [`Self::drive`].
    ///
    /// # Errors
    ///
    /// Fails if the actor is not present, or if an input or the weapon id is out of range.
    pub fn try_drive(&mut self, id: ActorId, controls: Controls) -> Result<(), InputError> {
        validate_action(&self.world, &Action::Order(id, Order::Hold(controls)))?;
        self.drive(id, controls);
        Ok(())
    }

    /// Validates `order`, and calls [`Self::order`].
    ///
    /// # Errors
    ///
    /// Fails if the actor is not present, or if a value or a weapon id is out of range.
    pub fn try_order(&mut self, id: ActorId, order: Order) -> Result<(), InputError> {
        validate_action(&self.world, &Action::Order(id, order))?;
        self.order(id, order);
        Ok(())
    }

    /// Validates `action` against the current state, and calls [`Self::schedule`].
    ///
    /// # Errors
    ///
    /// Fails if an actor, kind, weapon or material id is unknown, or a value is out of range.
    pub fn try_schedule(&mut self, action: Action) -> Result<(), InputError> {
        validate_action(&self.world, &action)?;
        self.schedule(action);
        Ok(())
    }

    /// Validates `edit`, and calls [`Self::edit`].
    ///
    /// # Errors
    ///
    /// Fails if the material is unknown, or if the center or the radius is out of range.
    pub fn try_edit(&mut self, edit: Edit) -> Result<(), InputError> {
        validate_action(&self.world, &Action::Edit(edit))?;
        self.edit(edit);
        Ok(())
    }

    /// Validates `spawn`, and calls [`Self::spawn`].
    ///
    /// # Errors
    ///
    /// Fails if the kind is unknown, or if the health or a position is out of range.
    pub fn try_spawn(&mut self, spawn: Spawn) -> Result<ActorId, InputError> {
        validate_spawn(&spawn, self.kinds())?;
        Ok(self.spawn(spawn).expect("the kind was validated"))
    }

    /// Copies the complete state. The copy shares most of its memory with the simulation.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::take(&self.world).expect("`Sim::new` installs every resource")
    }

    /// Replaces the state with `snapshot`, which may be from an earlier or a later tick.
    ///
    /// # Errors
    ///
    /// Returns an error, and changes nothing, if this simulation lacks a kind or a material that a
    /// living actor, the terrain or a pending action of `snapshot` needs.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotMismatchError> {
        snapshot.restore(&mut self.world)
    }

    /// Returns a hash of the state. Equal states have equal hashes on every platform.
    pub fn hash(&self) -> u64 {
        hash_world(&self.world)
    }

    /// Sets whether idle enemies sleep, which is the default. It affects only the cost of a tick.
    pub fn set_sleep_enabled(&mut self, is_enabled: bool) {
        self.world.insert_resource(SleepEnabled(is_enabled));
    }

    /// Returns the tick schedule, for adding systems between [`Stage`](super::Stage)s.
    pub fn schedule_mut(&mut self) -> &mut Schedule {
        &mut self.schedule
    }
}
