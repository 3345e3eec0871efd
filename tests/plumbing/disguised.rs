//! Drivers and limits that no software driver has, imitated by editing the properties that it reports.

use crate::fixture::options;
use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::mem::transmute;
use std::sync::{LazyLock, OnceLock};
use vksort::ash::{Entry, StaticFn, vk};
use vksort::headless::{Context, Slices};
use vksort::{Error, KeyType, Layout, SortDesc};

#[derive(Clone, Copy)]
enum Disguise {
    MoltenVk { version: u32 },
    Limits { buffer: u64, allocation: u64 },
}

type Function = unsafe extern "system" fn();

// SAFETY: the library is the system's Vulkan loader, and is never unloaded.
static LOADER: LazyLock<Entry> = LazyLock::new(|| unsafe { Entry::load() }.expect("no Vulkan loader"));
static REAL_PROPERTIES: OnceLock<vk::PFN_vkGetPhysicalDeviceProperties2> = OnceLock::new();
thread_local!(static DISGUISE: Cell<Option<Disguise>> = const { Cell::new(None) });

fn context(disguise: Disguise) -> vksort::Result<Context> {
    DISGUISE.set(Some(disguise));
    // SAFETY: the lookup returns the loader's functions, or hooks with the same signatures.
    Context::with_options(&options().with_entry(unsafe { Entry::from_static_fn(StaticFn { get_instance_proc_addr }) }))
}

unsafe extern "system" fn get_instance_proc_addr(instance: vk::Instance, name: *const c_char) -> Option<Function> {
    // SAFETY: the arguments are those of `vkGetInstanceProcAddr`, and the name tells a function's signature.
    unsafe {
        let real = LOADER.get_instance_proc_addr(instance, name)?;
        Some(match CStr::from_ptr(name).to_bytes() {
            b"vkGetPhysicalDeviceProperties" => transmute::<vk::PFN_vkGetPhysicalDeviceProperties, Function>(plain),
            b"vkGetPhysicalDeviceProperties2" => {
                REAL_PROPERTIES.get_or_init(|| transmute::<Function, vk::PFN_vkGetPhysicalDeviceProperties2>(real));
                transmute::<vk::PFN_vkGetPhysicalDeviceProperties2, Function>(chained)
            }
            _ => real,
        })
    }
}

unsafe extern "system" fn plain(device: vk::PhysicalDevice, properties: *mut vk::PhysicalDeviceProperties) {
    let mut chain = vk::PhysicalDeviceProperties2::default();
    // SAFETY: the caller's arguments are valid.
    unsafe {
        chained(device, &mut chain);
        properties.write(chain.properties);
    }
}

unsafe extern "system" fn chained(device: vk::PhysicalDevice, chain: *mut vk::PhysicalDeviceProperties2<'_>) {
    // SAFETY: the caller's arguments are valid, and each structure of the chain starts with its type.
    unsafe {
        REAL_PROPERTIES.get().unwrap()(device, chain);
        let mut next = chain.cast::<vk::BaseOutStructure<'_>>();
        while !next.is_null() {
            match (DISGUISE.get().unwrap(), (*next).s_type) {
                (Disguise::MoltenVk { .. }, vk::StructureType::PHYSICAL_DEVICE_DRIVER_PROPERTIES) => {
                    (*next.cast::<vk::PhysicalDeviceDriverProperties<'_>>()).driver_id = vk::DriverId::MOLTENVK;
                }
                (Disguise::MoltenVk { version }, _) => (*chain).properties.driver_version = version,
                (Disguise::Limits { buffer, .. }, vk::StructureType::PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES) => {
                    (*next.cast::<vk::PhysicalDeviceMaintenance4Properties<'_>>()).max_buffer_size = buffer;
                }
                (Disguise::Limits { allocation, .. }, vk::StructureType::PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES) => {
                    (*next.cast::<vk::PhysicalDeviceMaintenance3Properties<'_>>()).max_memory_allocation_size =
                        allocation;
                }
                _ => {}
            }
            next = (*next).p_next;
        }
    }
}

#[test]
fn an_old_moltenvk_is_refused_with_the_version_needed() {
    let error = context(Disguise::MoltenVk { version: 10211 }).unwrap_err();
    assert!(matches!(error, Error::Unsupported(_)), "{error:?}");
    assert!(error.to_string().contains("needs MoltenVK 1.3.0 or newer: 1.2.11 "), "{error}");
    context(Disguise::MoltenVk { version: 10300 }).unwrap();
}

#[test]
fn a_buffer_past_the_size_limit_is_refused_with_its_name() {
    const LIMIT: u64 = 1 << 20;
    let context = context(Disguise::Limits { buffer: LIMIT, allocation: u64::MAX }).unwrap();
    context.buffer::<u8>(LIMIT as usize).unwrap();
    let error = context.buffer::<u8>(LIMIT as usize + 1).unwrap_err();
    assert!(matches!(error, Error::LimitExceeded { limit_name: "maxBufferSize", limit: LIMIT, .. }), "{error}");
}

#[test]
fn a_buffer_past_the_allocation_limit_is_left_to_the_driver() {
    let context = context(Disguise::Limits { buffer: u64::MAX, allocation: 1 << 20 }).unwrap();
    assert_eq!(context.buffer::<u8>(2 << 20).unwrap().read().unwrap().len(), 2 << 20);
}

#[test]
fn chunks_past_the_largest_buffer_are_sorted_in_pieces() {
    const LIMIT: u64 = 1 << 16;
    for (buffer, allocation) in [(LIMIT, u64::MAX), (u64::MAX, LIMIT)] {
        let context = context(Disguise::Limits { buffer, allocation }).unwrap();
        let (desc, mut keys) =
            (SortDesc::new(20_000, KeyType::U32).with_layout(Layout::Chunks(2)), [1u32, 0].repeat(10_000));
        context.run(&desc, Slices::in_place(&mut keys)).unwrap();
        assert!(keys == [0, 1].repeat(10_000));
        assert!(u64::from(context.max_run_length(&desc).unwrap()) <= LIMIT / 4);
    }
}
