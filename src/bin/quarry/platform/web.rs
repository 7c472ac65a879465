//! Exchanges messages with the hosting page, whose side of the protocol is web/quarry.js.
//!
//! Messages in both directions pass through one byte buffer in the module's memory.

use std::cell::RefCell;

use quarry2d::level::Level;
use serde_json::{Value, json};

use super::level_text::get_file_stem;

thread_local! {
    static MESSAGE_BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    /// Makes the page write the saved progress to the message buffer.
    safe fn quarry_request_progress();
    /// Makes the page read a JSON message of `length` bytes from the message buffer.
    safe fn quarry_send_message(length: usize);
}

/// Resizes the message buffer to `length` bytes and returns its address. The page calls this before
/// each read or write.
#[unsafe(no_mangle)]
extern "C" fn quarry_resize_message_buffer(length: usize) -> *mut u8 {
    MESSAGE_BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Returns the bytes that the page has written, and empties the message buffer.
pub fn take_message() -> Vec<u8> {
    MESSAGE_BUFFER.take()
}

/// Writes `message` to the message buffer, and returns its length in bytes.
pub fn write_message(message: &Value) -> usize {
    let bytes = message.to_string().into_bytes();
    let length = bytes.len();
    MESSAGE_BUFFER.set(bytes);
    length
}

/// Returns the JSON in the browser's storage, or an empty string if there is none.
pub fn load_progress() -> String {
    quarry_request_progress();
    String::from_utf8_lossy(&take_message()).into_owned()
}

/// Writes `progress_json` to the browser's storage. The page ignores storage errors.
pub fn save_progress(progress_json: &str) -> Result<(), String> {
    quarry_send_message(write_message(&json!({ "progress": progress_json })));
    Ok(())
}

/// Starts a download of `recording`, and returns a confirmation message.
pub fn save_recording(level: &Level, recording: &str) -> Result<String, String> {
    let name = format!("{}-recording.toml", get_file_stem(level));
    quarry_send_message(write_message(&json!({ "download": { "name": name, "text": recording } })));
    Ok(format!("Downloaded {name}. Drop it on this page, or give it to `quarry run`."))
}
