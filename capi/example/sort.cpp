// Sorts float depths back to front with their indices, and compares the result with std::stable_sort.
#include <vulkan/vulkan.h>

#include <vksort.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "engine.hpp"

static void check(VksortResult result) {
    if (result != VKSORT_SUCCESS) {
        std::fprintf(stderr, "vksort: %s\n", vksort_error_message());
        std::exit(1);
    }
}

static VksortRange whole(const Buffer &buffer) { return {buffer.handle, 0, buffer.size}; }

int main() {
    const uint32_t count = 50000;
    std::vector<float> depths(count);
    for (uint32_t i = 0; i < count; i++) depths[i] = static_cast<float>(i * 2654435761u >> 20) - 100;
    Engine engine;

    // Once: describe the device and the sort, and compile.
    VksortDeviceDesc device{};
    device.struct_size = sizeof device;
    device.api_version = Engine::api_version;
    device.get_instance_proc_addr = vkGetInstanceProcAddr;
    device.instance = engine.instance;
    device.physical_device = engine.physical_device;
    device.device = engine.device;
    VksortSorter *sorter;
    check(vksort_sorter_create(&device, &sorter));

    VksortSortDesc desc{};
    desc.struct_size = sizeof desc;
    desc.capacity = count;
    desc.key_type = VKSORT_KEY_F32;
    desc.descending = VK_TRUE;
    desc.payload = VKSORT_PAYLOAD_INDICES;
    VksortPrepared *prepared;
    check(vksort_prepare(sorter, &desc, &prepared));

    // The engine allocates. vksort only says how much scratch it needs.
    VksortScratch scratch{};
    scratch.struct_size = sizeof scratch;
    check(vksort_scratch(sorter, &desc, &scratch));
    const Buffer keys = engine.create_buffer(4 * count), indices = engine.create_buffer(4 * count);
    VksortBuffers buffers{};
    buffers.struct_size = sizeof buffers;
    buffers.keys = whole(keys);
    buffers.indices = whole(indices);
    buffers.scratch = whole(engine.create_buffer(scratch.size, scratch.usage));
    VksortBound *bound;
    check(vksort_bind(prepared, &buffers, &bound));

    // Each frame: record. Host writes need no barrier before the sort; a GPU pass would.
    std::memcpy(keys.words, depths.data(), keys.size);
    engine.submit([&](VkCommandBuffer commands) {
        check(vksort_record(bound, commands, count, VKSORT_ALL_SEGMENTS));
        Engine::barrier(commands, vksort_stages(), vksort_access(), VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    });

    std::vector<uint32_t> expected(count);
    std::iota(expected.begin(), expected.end(), 0);
    std::stable_sort(expected.begin(), expected.end(), [&](uint32_t a, uint32_t b) { return depths[a] > depths[b]; });
    REQUIRE(std::equal(expected.begin(), expected.end(), indices.words));
    std::printf("vksort %s sorted %u depths\n", vksort_version(), count);

    vksort_bound_destroy(bound);
    vksort_prepared_destroy(prepared);
    vksort_sorter_destroy(sorter);
}
