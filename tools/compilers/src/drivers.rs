//! The drivers, and how each is made to run without its GPU.

use std::path::{Path, PathBuf};
use std::process::Command;

/// What a vendor's driver is called in Mesa, and what it calls its statistics.
pub struct Vendor {
    driver: &'static str,
    shim: &'static str,
    /// The shim's environment variable that picks the GPU.
    gpu_variable: Option<&'static str>,
    pub registers: &'static str,
    pub spills: &'static str,
    /// Holds spills, and arrays that did not stay in registers.
    pub private_bytes: Option<&'static str>,
    pub shared_bytes: Option<&'static str>,
}

/// Spilled scalar registers go to lanes of a vector register, not to memory, so they do not count.
const AMD: Vendor = Vendor {
    driver: "radeon",
    shim: "amdgpu",
    gpu_variable: Some("AMDGPU_GPU_ID"),
    registers: "VGPRs",
    spills: "Spilled VGPRs",
    private_bytes: Some("Scratch size"),
    shared_bytes: Some("LDS size"),
};
const INTEL: Vendor = Vendor {
    driver: "intel",
    shim: "intel",
    gpu_variable: Some("INTEL_STUB_GPU_PLATFORM"),
    registers: "Max live registers",
    spills: "Spills",
    private_bytes: Some("Scratch Memory Size"),
    shared_bytes: Some("Workgroup Memory Size"),
};
/// It counts stores to private memory, which include those to arrays that could not stay in registers.
const ADRENO: Vendor = Vendor {
    driver: "freedreno",
    shim: "freedreno",
    gpu_variable: Some("FD_GPU_ID"),
    registers: "Registers used",
    spills: "STP Count",
    private_bytes: None,
    shared_bytes: None,
};
/// Its shim is always an M1, and its registers have 16 bits.
const APPLE: Vendor = Vendor {
    driver: "asahi",
    shim: "asahi",
    gpu_variable: None,
    registers: "GPRs",
    spills: "Spills",
    private_bytes: Some("Scratch"),
    shared_bytes: None,
};

enum Mesa {
    /// What `fetch.sh` unpacked.
    Newest,
    /// The system's own. Its AMD driver needs no shim.
    System,
}

pub struct Driver {
    pub name: &'static str,
    pub vendor: Vendor,
    gpu: &'static str,
    mesa: Mesa,
}

/// The slowest come first, so that the cores finish together.
pub static DRIVERS: [Driver; 9] = [
    Driver { name: "iris-xe", vendor: INTEL, gpu: "tgl", mesa: Mesa::Newest },
    Driver { name: "arc", vendor: INTEL, gpu: "dg2", mesa: Mesa::Newest },
    Driver { name: "adreno", vendor: ADRENO, gpu: "740", mesa: Mesa::Newest },
    Driver { name: "apple", vendor: APPLE, gpu: "m1", mesa: Mesa::Newest },
    Driver { name: "rdna2", vendor: AMD, gpu: "navi21", mesa: Mesa::Newest },
    Driver { name: "rdna3", vendor: AMD, gpu: "navi31", mesa: Mesa::Newest },
    Driver { name: "rdna2-system", vendor: AMD, gpu: "navi21", mesa: Mesa::System },
    Driver { name: "gcn", vendor: AMD, gpu: "vega10", mesa: Mesa::Newest },
    Driver { name: "gcn-system", vendor: AMD, gpu: "vega10", mesa: Mesa::System },
];

impl Driver {
    /// For one pipeline. Debian's own Mesa is years old, and its slow compiler should not decide a family's tiles.
    pub fn max_cpu_seconds(&self) -> f64 {
        match self.mesa {
            Mesa::Newest => 3.0,
            Mesa::System => 10.0,
        }
    }

    /// Runs `program` with this driver as its only one.
    pub fn command(&self, program: &Path) -> Command {
        let Vendor { driver, shim, gpu_variable, .. } = self.vendor;
        let (mut command, manifests, variable) = match self.mesa {
            Mesa::Newest => {
                let manifest = unpacked().join(format!("usr/share/vulkan/icd.d/{driver}_icd.json"));
                let command = with_unpacked_libraries(program, Some(&format!("lib{shim}_noop_drm_shim.so")));
                (command, manifest.display().to_string(), gpu_variable)
            }
            Mesa::System => {
                let stem = format!("/usr/share/vulkan/icd.d/{driver}_icd");
                (Command::new(program), format!("{stem}.x86_64.json:{stem}.json"), Some("RADV_FORCE_FAMILY"))
            }
        };
        command.envs(variable.map(|name| (name, self.gpu))).env("VK_DRIVER_FILES", manifests);
        command.env("MESA_SHADER_CACHE_DISABLE", "true").env("VK_LOADER_LAYERS_DISABLE", "~implicit~");
        command
    }
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn unpacked() -> PathBuf {
    repository().join(".deps/mesa")
}

/// The unpacked programs and drivers need a newer C library than the system's, and so that library's own loader.
pub fn with_unpacked_libraries(program: &Path, preload: Option<&str>) -> Command {
    let libraries = unpacked().join("usr/lib/x86_64-linux-gnu");
    let mut command = Command::new(libraries.join("ld-linux-x86-64.so.2"));
    command.arg("--library-path").arg(&libraries);
    if let Some(library) = preload {
        command.arg("--preload").arg(libraries.join(library));
    }
    command.arg(program);
    command
}
