//! The container in which snapshots, terrains, navigators and planners are saved.
//!
//! | Bytes | Contents |
//! |---|---|
//! | 6 | [`MAGIC`] |
//! | 1 | [`FORMAT_VERSION`] |
//! | Any | [`Sections`], in MessagePack |
//! | 8 | The little-endian XXH3 hash of the preceding bytes |
//!
//! The result is serialized as a list of bytes. Every serde format can hold that, whereas some
//! cannot hold maps keyed by points.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize, Serializer, ser};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::fixed_vec2::FixedVec2;
use super::geometry::Point;
use super::revision::REVISION;
use super::units::Fixed;

const MAGIC: &[u8] = b"quarry";
/// It changes only if an older reader would misread a save, or a default cannot fill a new field.
const FORMAT_VERSION: u8 = 2;

/// The reason why a save cannot be written or read.
#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error("the saved state is damaged: its checksum does not match")]
    Checksum,
    #[error("the data is not a quarry2d save")]
    UnknownFormat,
    #[error("the save has format {0}, and this version of quarry2d reads up to {FORMAT_VERSION}")]
    UnsupportedVersion(u8),
    #[error("the saved state is invalid: {0}")]
    Decode(#[from] rmp_serde::decode::Error),
    #[error("the saved state is invalid: {0}")]
    Postcard(#[from] postcard::Error),
    #[error("the saved state is invalid: {0}")]
    Inconsistent(String),
    #[error("the state cannot be saved: {0}")]
    Encode(#[from] rmp_serde::encode::Error),
}

/// The contents of a save.
#[derive(Serialize, Deserialize)]
pub struct Sections {
    /// The state that every later version reads. It is MessagePack with named fields and variants,
    /// so a saved name must never change, and a new field needs `#[serde(default)]`.
    #[serde(with = "serde_bytes")]
    state: Vec<u8>,
    derived: Option<DerivedSection>,
}

/// Navigation data that can be computed again. Its layout is private to one [`REVISION`].
#[derive(Serialize, Deserialize)]
struct DerivedSection {
    revision: u32,
    /// A hash of `data` and of the state that it was derived from.
    checksum: u64,
    /// The data in postcard, which is compact and positional.
    #[serde(with = "serde_bytes")]
    data: Vec<u8>,
}

impl Sections {
    /// Encodes `state`, with no derived section.
    pub fn encode(state: &impl Serialize) -> Result<Self, SaveError> {
        Ok(Self { state: rmp_serde::to_vec_named(state)?, derived: None })
    }

    /// Encodes `state`, and the data that was `derived` from it.
    pub fn encode_with_derived(
        state: &impl Serialize,
        derived: &impl Serialize,
    ) -> Result<Self, SaveError> {
        let mut sections = Self::encode(state)?;
        let data = postcard::to_allocvec(derived)?;
        let checksum = sections.compute_derived_checksum(&data);
        sections.derived = Some(DerivedSection { revision: REVISION, checksum, data });
        Ok(sections)
    }

    /// Reads the result of [`verify_checksum`].
    pub fn from_payload(payload: &[u8]) -> Result<Self, SaveError> {
        match payload.strip_prefix(MAGIC) {
            Some([FORMAT_VERSION, sections @ ..]) => Ok(rmp_serde::from_slice(sections)?),
            Some([version, ..]) => Err(SaveError::UnsupportedVersion(*version)),
            _ => Err(SaveError::UnknownFormat),
        }
    }

    pub fn decode_state<T: DeserializeOwned>(&self) -> Result<T, SaveError> {
        // Some collections allocate their declared length, so a first pass checks the lengths.
        rmp_serde::from_slice::<IgnoredAny>(&self.state)?;
        Ok(rmp_serde::from_slice(&self.state)?)
    }

    /// Returns the derived data, or `None` if it is absent, was written by another revision, or was
    /// not derived from this state. The caller then computes it again.
    pub fn decode_derived<T: DeserializeOwned>(&self) -> Option<T> {
        let DerivedSection { revision, checksum, data } = self.derived.as_ref()?;
        if *revision != REVISION || *checksum != self.compute_derived_checksum(data) {
            return None;
        }
        postcard::from_bytes(data).ok()
    }

    fn compute_derived_checksum(&self, data: &[u8]) -> u64 {
        xxh3_64_with_seed(data, xxh3_64(&self.state))
    }

    fn to_bytes(&self) -> Result<Vec<u8>, SaveError> {
        let mut bytes = [MAGIC, &[FORMAT_VERSION]].concat();
        rmp_serde::encode::write_named(&mut bytes, self)?;
        let checksum = xxh3_64(&bytes);
        bytes.extend(checksum.to_le_bytes());
        Ok(bytes)
    }
}

/// A type that is saved in this container. `migration` implements `Deserialize` for each.
pub trait Saved: Sized {
    fn to_sections(&self) -> Result<Sections, SaveError>;
    fn from_sections(sections: &Sections) -> Result<Self, SaveError>;

    /// Returns the complete container.
    fn to_save_bytes<E: ser::Error>(&self) -> Result<Vec<u8>, E> {
        self.to_sections().and_then(|sections| sections.to_bytes()).map_err(E::custom)
    }

    /// Writes the complete container to `serializer`.
    fn serialize_save<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_save_bytes()?.serialize(serializer)
    }
}

/// Returns `bytes` without the trailing checksum.
pub fn verify_checksum(bytes: &[u8]) -> Result<&[u8], SaveError> {
    match bytes.split_last_chunk() {
        Some((payload, checksum)) if xxh3_64(payload) == u64::from_le_bytes(*checksum) => {
            Ok(payload)
        }
        _ => Err(SaveError::Checksum),
    }
}

/// Checks that arithmetic on a saved `position` cannot overflow. The limit is far outside the world,
/// which a projectile or a falling body can leave.
pub fn validate_position(position: Point) -> Result<(), SaveError> {
    const LIMIT: u32 = 1 << 28;
    ensure_consistent!(
        position.x.unsigned_abs() <= LIMIT && position.y.unsigned_abs() <= LIMIT,
        "the position {position} is more than {LIMIT} atoms from the origin"
    );
    Ok(())
}

/// Checks that each component of the saved vector called `name` is at most `max_atoms` long.
pub fn validate_vector(name: &str, vector: FixedVec2, max_atoms: u32) -> Result<(), SaveError> {
    let FixedVec2 { x: Fixed(x), y: Fixed(y) } = vector;
    let limit = max_atoms * Fixed::ATOM.0 as u32;
    ensure_consistent!(
        x.unsigned_abs() <= limit && y.unsigned_abs() <= limit,
        "`{name}` is [{x}, {y}] sub-atoms, and the limit is {limit}"
    );
    Ok(())
}

/// Returns [`SaveError::Inconsistent`] from the enclosing function unless a condition holds.
macro_rules! ensure_consistent {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::base::save_format::SaveError::Inconsistent(format!($($message)+)));
        }
    };
}
pub(crate) use ensure_consistent;
