//! Detects the format version of a save, and passes it to the reader for that version.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{DeserializeOwned, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::format_1::{self, navigation};
use crate::base::save_format::{SaveError, Saved, Sections, verify_checksum};
use crate::body::Mover;
use crate::nav::{Follower, Navigator, Planner};
use crate::sim::Snapshot;
use crate::terrain::Terrain;

/// Converts the state of a format 1 save, without its header and checksum.
type Converter = fn(&[u8]) -> Result<Sections, SaveError>;

/// Reads a save that is one list of bytes in every format version.
fn deserialize_bytes<'de, T: Saved, D: Deserializer<'de>>(
    deserializer: D,
    convert_format_1: Converter,
) -> Result<T, D::Error> {
    let bytes = Vec::<u8>::deserialize(deserializer)?;
    let sections =
        verify_checksum(&bytes).and_then(|payload| match payload.strip_prefix(format_1::HEADER) {
            Some(state) => convert_format_1(state),
            None => Sections::from_payload(payload),
        });
    load_sections(sections)
}

fn load_sections<T: Saved, E: Error>(sections: Result<Sections, SaveError>) -> Result<T, E> {
    sections.and_then(|sections| T::from_sections(&sections)).map_err(E::custom)
}

fn read_current_format(bytes: &[u8]) -> Result<Sections, SaveError> {
    Sections::from_payload(verify_checksum(bytes)?)
}

impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_bytes(deserializer, format_1::snapshot::convert_snapshot)
    }
}

impl<'de> Deserialize<'de> for Terrain {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_bytes(deserializer, format_1::terrain::convert_terrain)
    }
}

impl<'de> Deserialize<'de> for Navigator {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_bytes(deserializer, navigation::convert_navigator)
    }
}

impl<'de, M: Mover> Deserialize<'de> for Planner<M>
where
    M: Serialize + DeserializeOwned,
    M::State: Serialize + DeserializeOwned,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A positional encoding reads at most this many fields, so format 1's list is given.
        let visitor = PlannerVisitor(PhantomData);
        deserializer.deserialize_struct("Planner", navigation::PLANNER_FIELDS, visitor)
    }
}

impl<'de, M: Mover> Deserialize<'de> for Follower<M>
where
    M::State: Serialize + DeserializeOwned,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let visitor = FollowerVisitor(PhantomData);
        deserializer.deserialize_struct("Follower", navigation::FOLLOWER_FIELDS, visitor)
    }
}

/// The fields that identify the format of a planner or a follower, in an encoding with field names.
#[derive(Default, Deserialize)]
#[serde(default)]
struct NamedFields {
    /// The container of the current format.
    #[serde(deserialize_with = "deserialize_present")]
    save: Option<Vec<u8>>,
    /// The budget of a format 1 planner.
    #[serde(deserialize_with = "deserialize_present")]
    budget: Option<u32>,
    /// The first field of a format 1 follower.
    #[serde(deserialize_with = "deserialize_present")]
    berth: Option<i32>,
}

/// Reads a field that was not written as an `Option`, which some encodings mark explicitly.
fn deserialize_present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

struct PlannerVisitor<T>(PhantomData<T>);

impl<'de, T: Saved> Visitor<'de> for PlannerVisitor<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a saved planner")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<T, A::Error> {
        let bytes: Vec<u8> = fields.next_element()?.ok_or_else(|| Error::missing_field("save"))?;
        let payload = verify_checksum(&bytes).map_err(Error::custom)?;
        if !payload.starts_with(format_1::HEADER) {
            return load_sections(Sections::from_payload(payload));
        }
        let counters =
            navigation::PlannerCounters::deserialize(SeqAccessDeserializer::new(fields))?;
        load_sections(navigation::convert_planner(counters.budget))
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<T, A::Error> {
        match NamedFields::deserialize(MapAccessDeserializer::new(fields))? {
            NamedFields { save: Some(bytes), .. } => load_sections(read_current_format(&bytes)),
            NamedFields { budget: Some(budget), .. } => {
                load_sections(navigation::convert_planner(budget))
            }
            _ => Err(Error::missing_field("save")),
        }
    }
}

struct FollowerVisitor<T>(PhantomData<T>);

impl<'de, T: Saved> Visitor<'de> for FollowerVisitor<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a saved follower")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<T, A::Error> {
        let tag: i32 = fields.next_element()?.ok_or_else(|| Error::missing_field("tag"))?;
        if tag == navigation::FOLLOWER_TAG {
            navigation::FollowerPath::deserialize(SeqAccessDeserializer::new(fields))?;
            return load_sections(navigation::convert_follower());
        }
        let bytes: Vec<u8> = fields.next_element()?.ok_or_else(|| Error::missing_field("save"))?;
        load_sections(read_current_format(&bytes))
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<T, A::Error> {
        match NamedFields::deserialize(MapAccessDeserializer::new(fields))? {
            NamedFields { save: Some(bytes), .. } => load_sections(read_current_format(&bytes)),
            NamedFields { berth: Some(_), .. } => load_sections(navigation::convert_follower()),
            _ => Err(Error::missing_field("save")),
        }
    }
}
