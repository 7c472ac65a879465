//! Reads and rewrites the container of a save, independently of the crate's own code.

use rmpv::Value;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

pub const HEADER: &[u8] = b"quarry\x02";

pub fn round_trip<T: Serialize + DeserializeOwned>(value: &T) -> T {
    postcard::from_bytes(&postcard::to_allocvec(value).unwrap()).unwrap()
}

/// Returns the bytes of the container of `value`, without the checksum.
pub fn save_payload(value: &impl Serialize) -> Vec<u8> {
    let mut bytes: Vec<u8> = postcard::from_bytes(&postcard::to_allocvec(value).unwrap()).unwrap();
    bytes.truncate(bytes.len() - size_of::<u64>());
    bytes
}

/// Adds a valid checksum to `payload`, and loads it.
pub fn load_payload<T: DeserializeOwned>(payload: &[u8]) -> Result<T, serde_json::Error> {
    let bytes = [payload, &xxh3_64(payload).to_le_bytes()].concat();
    serde_json::from_value(bytes.into())
}

fn decode_value(mut bytes: &[u8]) -> Value {
    rmpv::decode::read_value(&mut bytes).unwrap()
}

fn encode_value(value: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    rmpv::encode::write_value(&mut bytes, value).unwrap();
    bytes
}

/// Returns the element of `value` at `path`, which has the form `actors/0/body`.
pub fn get_field<'a>(value: &'a mut Value, path: &str) -> &'a mut Value {
    path.split('/').fold(value, |parent, key| match parent {
        Value::Array(elements) => &mut elements[key.parse::<usize>().unwrap()],
        Value::Map(entries) => {
            &mut entries.iter_mut().find(|(name, _)| name.as_str() == Some(key)).expect(key).1
        }
        _ => panic!("{path} has no {key}"),
    })
}

/// Returns `payload` after a call of `edit` on the map of its sections.
pub fn edit_sections(payload: &[u8], edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    let mut sections = decode_value(payload.strip_prefix(HEADER).unwrap());
    edit(&mut sections);
    [HEADER, &encode_value(&sections)].concat()
}

/// Returns `payload` after a call of `edit` on its state section.
pub fn edit_state(payload: &[u8], edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    edit_sections(payload, |sections| {
        let section = get_field(sections, "state");
        let mut state = decode_value(section.as_slice().unwrap());
        edit(&mut state);
        *section = Value::Binary(encode_value(&state));
    })
}
