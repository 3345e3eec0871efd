//! What differs in a browser. `native.rs` has the same functions.

use crate::app::App;
use crate::options::Options;
use anyhow::Result;
use winit::event_loop::EventLoop;
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};
use winit::window::WindowAttributes;

pub use wasm_bindgen_futures::spawn_local as spawn;

pub fn arguments() -> Vec<String> {
    let query = web_sys::window().and_then(|window| window.location().search().ok()).unwrap_or_default();
    query.split(['?', '&']).filter(|word| !word.is_empty()).map(String::from).collect()
}

pub fn run(options: Options) -> Result<()> {
    console_error_panic_hook::set_once();
    let events = EventLoop::with_user_event().build()?;
    let app = App::new(options, events.create_proxy());
    events.spawn_app(app);
    Ok(())
}

pub fn window_attributes() -> WindowAttributes {
    WindowAttributes::default().with_append(true)
}

pub fn announce_ready() {
    show_status("");
}

pub fn fail(cause: &anyhow::Error) {
    show_status(&format!("The viewer stopped: {cause:#}"));
}

fn show_status(text: &str) {
    let status = web_sys::window().and_then(|window| window.document()?.get_element_by_id("status"));
    status.expect("index.html has a status line").set_text_content(Some(text));
}
