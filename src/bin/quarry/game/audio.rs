//! Synthesizes the sound effects, and plays them for simulation events.
//!
//! Each effect is a square wave with a frequency sweep, mixed with noise.

use std::collections::BTreeMap;
use std::io::Cursor;

use macroquad::audio::{PlaySoundParams, Sound, load_sound_from_bytes, play_sound};
use macroquad::time::get_time;
use quarry2d::base::{ActorId, Point, SeededRng};
use quarry2d::sim::{ActorEvent, Outcome, Sim, SimEvent};

use super::view::effects::Explosion;

const SAMPLE_RATE_HZ: u32 = 44_100;
/// The distance from the listener at which the volume reaches zero, in atoms.
const MAX_AUDIBLE_DISTANCE: f32 = 420.0;
/// The minimum time between two plays of one effect, which limits the volume of a crowd.
const MIN_REPEAT_INTERVAL_SECONDS: f64 = 0.07;
/// The noise is resampled this many times per wave cycle, so that it follows the frequency sweep.
const NOISE_SAMPLES_PER_CYCLE: f32 = 16.0;
/// The coefficient of the one-pole low-pass filter, from 0 to 1.
const LOW_PASS_COEFFICIENT: f32 = 0.25;
/// The fade-in time, as a fraction of the effect's duration.
const FADE_IN_FRACTION: f32 = 0.025;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SoundEffect {
    Alert,
    WindUp,
    Shot,
    Melee,
    Damage,
    Death,
    Explosion,
    Jump,
    Reward,
}

struct SynthParams {
    effect: SoundEffect,
    /// The frequencies at the start and at the end of the sweep.
    sweep_hz: [f32; 2],
    seconds: f32,
    /// The fraction of noise in the mix, from 0 to 1.
    noise: f32,
    /// The peak amplitude, from 0 to 1.
    gain: f32,
}

#[rustfmt::skip]
const SYNTH_PARAMS: [SynthParams; 9] = {
    use SoundEffect::*;
    [
        SynthParams { effect: Alert,     sweep_hz: [240.0, 620.0],  seconds: 0.16, noise: 0.15, gain: 0.3 },
        SynthParams { effect: WindUp,    sweep_hz: [110.0, 260.0],  seconds: 0.22, noise: 0.3,  gain: 0.2 },
        SynthParams { effect: Shot,      sweep_hz: [900.0, 260.0],  seconds: 0.09, noise: 0.2,  gain: 0.16 },
        SynthParams { effect: Melee,     sweep_hz: [420.0, 90.0],   seconds: 0.1,  noise: 0.7,  gain: 0.3 },
        SynthParams { effect: Damage,    sweep_hz: [340.0, 150.0],  seconds: 0.13, noise: 0.35, gain: 0.35 },
        SynthParams { effect: Death,     sweep_hz: [260.0, 45.0],   seconds: 0.45, noise: 0.4,  gain: 0.4 },
        SynthParams { effect: Explosion, sweep_hz: [130.0, 25.0],   seconds: 0.55, noise: 0.9,  gain: 0.6 },
        SynthParams { effect: Jump,      sweep_hz: [220.0, 440.0],  seconds: 0.08, noise: 0.0,  gain: 0.1 },
        SynthParams { effect: Reward,    sweep_hz: [520.0, 1040.0], seconds: 0.3,  noise: 0.0,  gain: 0.2 },
    ]
};

struct SoundRequest {
    effect: SoundEffect,
    position: Point,
}

struct AudioClip {
    sound: Sound,
    /// In seconds on the clock of [`get_time`].
    last_played_at: f64,
}

pub struct AudioPlayer {
    clips: BTreeMap<SoundEffect, AudioClip>,
}

impl AudioPlayer {
    /// Synthesizes and loads every effect. An effect that fails to load is silent.
    pub async fn load() -> Self {
        let mut clips = BTreeMap::new();
        for params in &SYNTH_PARAMS {
            let Ok(wav_bytes) = synthesize_wav(params) else { continue };
            if let Ok(sound) = load_sound_from_bytes(&wav_bytes).await {
                clips.insert(params.effect, AudioClip { sound, last_played_at: 0.0 });
            }
        }
        Self { clips }
    }

    /// Plays the sounds of the last simulated tick, attenuated by their distance from `listener`.
    pub fn play_event_sounds(&mut self, sim: &Sim, listener: Point) {
        let now = get_time();
        for &event in sim.events() {
            let Some(request) = select_sound(event, sim, listener) else { continue };
            let Some(clip) = self.clips.get_mut(&request.effect) else { continue };
            let distance = (request.position.distance_squared(listener) as f32).sqrt();
            let volume = 1.0 - distance / MAX_AUDIBLE_DISTANCE;
            if volume > 0.0 && now > clip.last_played_at + MIN_REPEAT_INTERVAL_SECONDS {
                clip.last_played_at = now;
                play_sound(&clip.sound, PlaySoundParams { looped: false, volume });
            }
        }
    }
}

fn select_sound(event: SimEvent, sim: &Sim, listener: Point) -> Option<SoundRequest> {
    match event {
        SimEvent::Actor(_, ActorEvent::Death { position, .. }) => {
            Some(SoundRequest { effect: SoundEffect::Death, position })
        }
        SimEvent::Actor(id, actor_event) => select_actor_sound(id, actor_event, sim),
        SimEvent::Edit(edit) => {
            let position = Explosion::from_edit(edit)?.center;
            Some(SoundRequest { effect: SoundEffect::Explosion, position })
        }
        SimEvent::Ended(Outcome::Won) => {
            Some(SoundRequest { effect: SoundEffect::Reward, position: listener })
        }
        _ => None,
    }
}

fn select_actor_sound(id: ActorId, event: ActorEvent, sim: &Sim) -> Option<SoundRequest> {
    let actor = sim.actor(id)?;
    let kind = sim.get_spawn_kind(id);
    let effect = match event {
        ActorEvent::State(..) if actor.memory.alerted_at() == sim.now() => SoundEffect::Alert,
        ActorEvent::Alarm(_) => SoundEffect::Alert,
        ActorEvent::WindUp(_) => SoundEffect::WindUp,
        ActorEvent::Attack(weapon_id, _) => {
            let is_ranged = kind.weapons.get(weapon_id)?.get_ballistics().is_some();
            if is_ranged { SoundEffect::Shot } else { SoundEffect::Melee }
        }
        ActorEvent::Dig(_) => SoundEffect::Melee,
        ActorEvent::Hit { .. } | ActorEvent::EnvironmentDamage(_) => SoundEffect::Damage,
        ActorEvent::Jump if kind.player => SoundEffect::Jump,
        ActorEvent::Heal(_) => SoundEffect::Reward,
        _ => return None,
    };
    Some(SoundRequest { effect, position: actor.body.at })
}

/// Returns a mono 16-bit WAV file.
fn synthesize_wav(params: &SynthParams) -> hound::Result<Vec<u8>> {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: SAMPLE_RATE_HZ,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut buffer = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut buffer, spec)?;
    let mut rng = SeededRng::new(1, "hiss");
    let [start_hz, end_hz] = params.sweep_hz;
    let sample_count = params.seconds * SAMPLE_RATE_HZ as f32;
    let get_noise_index = |phase: f32| (NOISE_SAMPLES_PER_CYCLE * phase) as u32;
    let mut phase = 0.0_f32;
    let mut noise_sample = 0.0;
    let mut filtered_sample = 0.0;
    for index in 0..sample_count as u32 {
        let progress = index as f32 / sample_count;
        let frequency = start_hz * libm::powf(end_hz / start_hz, progress);
        let next_phase = phase + frequency / SAMPLE_RATE_HZ as f32;
        if get_noise_index(next_phase) != get_noise_index(phase) {
            noise_sample = 2.0 * rng.next_fraction() as f32 - 1.0;
        }
        phase = next_phase.fract();
        let square_sample = (0.5 - phase).signum();
        let mixed_sample = square_sample * (1.0 - params.noise) + noise_sample * params.noise;
        filtered_sample += (mixed_sample - filtered_sample) * LOW_PASS_COEFFICIENT;
        let fade_in = (progress / FADE_IN_FRACTION).min(1.0);
        let envelope = fade_in * (1.0 - progress) * (1.0 - progress);
        let amplitude = filtered_sample * envelope * params.gain;
        writer.write_sample((amplitude * f32::from(i16::MAX)) as i16)?;
    }
    writer.finalize()?;
    Ok(buffer.into_inner())
}
