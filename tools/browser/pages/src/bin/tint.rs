//! Passes the modules that the example `write_shaders` wrote through the browser's WGSL compiler.
//!
//! wgpu cannot ask a browser for subgroups, so this calls WebGPU itself.

use anyhow::{Result, anyhow, ensure};
use js_sys::{Array, Object, Promise, Reflect};
use vksort_pages::{run, say, window};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

const DIVERGENT_BARRIER: &str = "@compute @workgroup_size(2)
    fn main(@builtin(local_invocation_index) index: u32) { if index == 0 { workgroupBarrier(); } }";

#[wasm_bindgen]
extern "C" {
    type Adapter;
    type Device;

    #[wasm_bindgen(js_namespace = ["navigator", "gpu"], js_name = requestAdapter)]
    fn request_adapter() -> Promise;
    #[wasm_bindgen(method, js_name = requestDevice)]
    fn request_device(this: &Adapter, descriptor: &Object) -> Promise;
    #[wasm_bindgen(method, js_name = createShaderModule)]
    fn create_shader_module(this: &Device, descriptor: &Object);
    #[wasm_bindgen(method, js_name = pushErrorScope)]
    fn push_error_scope(this: &Device, filter: &str);
    #[wasm_bindgen(method, js_name = popErrorScope)]
    fn pop_error_scope(this: &Device) -> Promise;
}

fn main() {
    run(check_modules());
}

async fn check_modules() -> Result<()> {
    let adapter: Adapter = settle(request_adapter()).await?;
    let features = Array::of1(&"subgroups".into());
    let device: Device = settle(adapter.request_device(&object("requiredFeatures", &features))).await?;
    ensure!(objection(&device, DIVERGENT_BARRIER).await?.is_some(), "a module with a mistake was accepted");

    let file: web_sys::Response = settle(window().fetch_with_str("modules.txt")).await?;
    ensure!(file.ok(), "modules.txt is missing");
    let text: js_sys::JsString = settle(file.text().expect("the body is unread")).await?;
    let mut refused = 0;
    for module in String::from(text).split_terminator('\x0c') {
        let objection = objection(&device, module).await?;
        say(&format!("{}: {}", module.lines().next().unwrap_or_default(), objection.as_deref().unwrap_or("ok")));
        refused += u32::from(objection.is_some());
    }
    ensure!(refused == 0, "{refused} modules were refused");
    Ok(())
}

async fn objection(device: &Device, module: &str) -> Result<Option<String>> {
    device.push_error_scope("validation");
    device.create_shader_module(&object("code", &module.into()));
    let error: js_sys::Error = settle(device.pop_error_scope()).await?;
    Ok(error.is_truthy().then(|| error.message().into()))
}

async fn settle<T: JsCast>(promise: Promise) -> Result<T> {
    JsFuture::from(promise).await.map(JsCast::unchecked_into).map_err(|cause| anyhow!("{cause:?}"))
}

fn object(name: &str, value: &JsValue) -> Object {
    let object = Object::new();
    Reflect::set(&object, &name.into(), value).expect("a new object takes any property");
    object
}
