//! The game modes, and the level that each one loads.

use std::sync::LazyLock;

use quarry2d::level::{Level, LevelError};
use serde::Deserialize;

use crate::platform::level_text::format_difficulty_override;

const TITLE_LEVEL: &str = "opening";
pub const HORDE_LEVEL: &str = "horde";

/// The minion kinds of the endless mode, in the order in which later rounds add them.
const MINION_KINDS: [&str; 5] = ["hound", "archer", "bomber", "sapper", "scout"];
const ROUNDS_PER_MINION_KIND: usize = 2;
const CAPTAIN_KINDS: [&str; 4] = ["archer", "sapper", "shaman", "brute"];
/// Minions spawn every `MIN_SPAWN_INTERVAL_TICKS + EXTRA_SPAWN_INTERVAL_TICKS / round` ticks.
const MIN_SPAWN_INTERVAL_TICKS: u32 = 40;
const EXTRA_SPAWN_INTERVAL_TICKS: u32 = 200;

#[derive(Deserialize)]
pub struct CampaignLevel {
    /// The name of a built-in level.
    pub name: String,
    pub title: String,
    hint: String,
}

pub static CAMPAIGN: LazyLock<Vec<CampaignLevel>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct CampaignFile {
        level: Vec<CampaignLevel>,
    }
    let file: CampaignFile =
        toml::from_str(include_str!("campaign.toml")).expect("campaign.toml is valid");
    file.level
});

/// The text that is shown at the start of a level.
pub struct LevelIntro {
    pub title: String,
    pub hint: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GameMode {
    Title,
    /// The level at this index of [`CAMPAIGN`].
    Campaign(usize),
    /// A generated arena. Rounds are counted from 1.
    Endless {
        round: u32,
        seed: u32,
    },
    Horde,
    /// A level that the user named on the command line, or dropped on the window.
    Custom,
}

impl GameMode {
    /// Loads the mode's level. Returns `None` for [`Self::Custom`], whose level the user supplies.
    pub fn load_level(self, difficulty: &str) -> Option<Result<Level, LevelError>> {
        let overrides = format_difficulty_override(difficulty);
        let level = match self {
            Self::Title => Level::built_in(TITLE_LEVEL),
            Self::Campaign(index) => {
                Level::built_in_with_overrides(&CAMPAIGN[index].name, &overrides)
            }
            Self::Endless { round, seed } => {
                let text = format_endless_level(round, seed);
                Level::parse_with_overrides("endless".as_ref(), &text, &overrides)
            }
            Self::Horde => Level::built_in_with_overrides(HORDE_LEVEL, &overrides),
            Self::Custom => return None,
        };
        Some(level)
    }

    /// Returns the campaign level or endless round that follows a win, if there is one.
    pub fn get_next_mode(self) -> Option<Self> {
        match self {
            Self::Campaign(index) if index + 1 < CAMPAIGN.len() => Some(Self::Campaign(index + 1)),
            Self::Endless { round, seed } => Some(Self::Endless { round: round + 1, seed }),
            _ => None,
        }
    }

    pub fn get_intro(self) -> Option<LevelIntro> {
        match self {
            Self::Campaign(index) => Some(LevelIntro {
                title: CAMPAIGN[index].title.clone(),
                hint: &CAMPAIGN[index].hint,
            }),
            Self::Endless { round, .. } => Some(LevelIntro {
                title: format!("Round {round}"),
                hint: "New ground, and more of them each time.",
            }),
            Self::Horde => Some(LevelIntro {
                title: "The horde".into(),
                hint: "A thousand hounds. Blasts are free.",
            }),
            Self::Title | Self::Custom => None,
        }
    }
}

/// Returns the TOML of an arena on generated hills. Later rounds have more kinds and more enemies.
fn format_endless_level(round: u32, seed: u32) -> String {
    debug_assert!(round >= 1, "rounds are counted from 1");
    let format_hunter = |kind: &str| format!("{{ kind = '{kind}', hunt = true }}");
    let minion_kind_count = 1 + round as usize / ROUNDS_PER_MINION_KIND;
    let minions: Vec<_> =
        MINION_KINDS.into_iter().take(minion_kind_count).map(format_hunter).collect();
    let minions = minions.join(", ");
    let [first_wave, second_wave] = [0, 1].map(|wave_index| {
        let captain_index = (round + wave_index - 1) as usize % CAPTAIN_KINDS.len();
        let captain = format_hunter(CAPTAIN_KINDS[captain_index]);
        format!(
            "{{ captain = {captain}, heavies = [{{ kind = 'hound', hunt = true, count = {round} }}] }}"
        )
    });
    let level_seed = seed + round;
    let max_minions = 1 + round;
    let spawn_interval = MIN_SPAWN_INTERVAL_TICKS + EXTRA_SPAWN_INTERVAL_TICKS / round;
    format!(
        "seed = {level_seed}
        terrain.generate = {{ style = 'hills', size = [900, 280], furnish = {{ platform = 9, ladder = 2, sand = 4 }} }}
        actor = [{{ kind = 'player', near = [450, 120] }}]
        [[arena]]
        among = [[40, 120], [150, 120], [260, 120], [640, 120], [750, 120], [860, 120]]
        cap = {max_minions}
        every = {spawn_interval}
        minions = [{minions}]
        waves = [{first_wave}, {second_wave}]"
    )
}
