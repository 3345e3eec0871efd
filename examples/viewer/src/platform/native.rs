//! What differs on the desktop. `browser.rs` has the same functions.

use crate::app::App;
use crate::options::Options;
use anyhow::Result;
use winit::event_loop::EventLoop;
use winit::window::WindowAttributes;

pub fn arguments() -> Vec<String> {
    std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect()
}

pub fn run(options: Options) -> Result<()> {
    let events = EventLoop::with_user_event().build()?;
    let mut app = App::new(options, events.create_proxy());
    Ok(events.run_app(&mut app)?)
}

pub fn window_attributes() -> WindowAttributes {
    WindowAttributes::default().with_inner_size(winit::dpi::LogicalSize::new(1280, 720))
}

pub fn spawn(task: impl Future<Output = ()> + 'static) {
    pollster::block_on(task);
}

pub fn announce_ready() {}

pub fn fail(cause: &anyhow::Error) {
    eprintln!("error: {cause:#}");
    std::process::exit(1);
}
