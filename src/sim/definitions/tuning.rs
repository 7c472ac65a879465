//! Run-time changes to kinds. They are part of the saved state, so a restore reverts them.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::kind::{Kind, Kinds};
use crate::base::KindId;
use crate::script::{Parameter, Setting};

/// The kinds from the setup, before any tuning.
#[derive(Resource)]
pub(crate) struct BaseKinds(pub Kinds);

#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
struct TuningEntry {
    kind_id: KindId,
    setting: Setting,
}

/// The latest value of each setting that has been changed, for each kind.
#[derive(Resource, Clone, Default, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) struct Tuning(Vec<TuningEntry>);

impl Tuning {
    /// Records `setting` for the kind `kind_id`, replacing any earlier value of the same setting.
    pub fn insert_setting(&mut self, kind_id: KindId, setting: Setting) {
        let get_parameter = |setting: Setting| setting.to_number().map(|(parameter, _)| parameter);
        self.0.retain(|entry| {
            entry.kind_id != kind_id || get_parameter(entry.setting) != get_parameter(setting)
        });
        self.0.push(TuningEntry { kind_id, setting });
    }

    /// Replaces the [`Kinds`] resource with the [`BaseKinds`] plus these settings.
    pub fn rebuild_kinds(&self, world: &mut World) {
        let base_kinds = &world.resource::<BaseKinds>().0;
        let kinds: Kinds =
            base_kinds.iter().map(|(id, kind)| self.create_tuned_kind(id, kind)).collect();
        world.insert_resource(kinds);
    }

    fn create_tuned_kind(&self, kind_id: KindId, base_kind: &Kind) -> Kind {
        let mut kind = base_kind.clone();
        for entry in self.0.iter().filter(|entry| entry.kind_id == kind_id) {
            if let Setting::Navigator(method) = entry.setting {
                kind.navigator = method;
            }
            let Some((parameter, value)) = entry.setting.to_number() else { continue };
            let value = value.clamp(0.0, parameter.get_max().into());
            match parameter {
                Parameter::RunSpeed => kind.movement.run_speed = value,
                Parameter::JumpHeight => kind.movement.jump_height = value as i32,
                Parameter::AirJumps => kind.movement.air_jumps = value as i32,
                Parameter::Sight => kind.senses.sight = value as i32,
                Parameter::Cone => kind.senses.cone = value,
            }
        }
        kind
    }

    /// Replaces each kind id, and drops the settings for which `map_kind` returns `None`.
    pub fn remap_kinds(&mut self, map_kind: impl Fn(KindId) -> Option<KindId>) {
        for entry in std::mem::take(&mut self.0) {
            self.0.extend(map_kind(entry.kind_id).map(|kind_id| TuningEntry { kind_id, ..entry }));
        }
    }
}
