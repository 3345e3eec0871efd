// Runs the C examples of the manual. tools/check-capi.sh copies block N of docs/PAGE.md to PAGE_N.inc.
#include <vulkan/vulkan.h>

#include <vksort.h>

#include "engine.hpp"

static void check(VksortResult result) {
    if (result != VKSORT_SUCCESS) std::fprintf(stderr, "%s\n", vksort_error_message());
    REQUIRE(result == VKSORT_SUCCESS);
}

int main() {
    Engine engine([](const Engine &) { return std::vector<const char *>{VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME}; });
    const auto instance = engine.instance;
    const auto physical_device = engine.physical_device;
    const auto device = engine.device;
    const auto create_buffer = [&](VkDeviceSize size, VkBufferUsageFlags usage) {
        return engine.create_buffer(size, usage).handle;
    };
    const uint32_t n = 8;
    // The words of each fall to 0, so a sort reverses them.
    const auto falling = [&](uint32_t words) {
        Buffer buffer = engine.create_buffer(4 * words);
        for (uint32_t i = 0; i < words; i++) buffer.words[i] = words - 1 - i;
        return buffer;
    };
    const Buffer key_buffer = falling(n), id_buffer = falling(n), count_buffer = falling(n), order_buffer = falling(n);
    const Buffer particle_buffer = falling(8 * n), sorted_buffer = falling(8 * n), row_buffer = falling(n);
    const Buffer top_buffer = falling(n), mesh_buffer = falling(n), splat_buffer = falling(n);
    std::function<void()> destroy;

    engine.submit([&](VkCommandBuffer commands) {
        VkBuffer keys = key_buffer.handle;
#include "c_1.inc"
        VksortSorter *const first_sorter = sorter;
        VksortPrepared *const first_prepared = prepared;
        VksortBound *const first_bound = bound;

        // A profile for another device takes the example's second way.
        const char bytes[] = "vksort profile 1\ndevice = Another\nvendor_id = 1\ndevice_id = 1\nend\n";
        const size_t size = sizeof bytes;
        device_desc.features = VKSORT_FEATURE_PUSH_DESCRIPTORS;
#include "c_5.inc"
        REQUIRE(device_desc.profile == nullptr);

        desc.layout = VKSORT_LAYOUT_CHUNKS;
        desc.destination = VKSORT_DESTINATION_OUTPUT;
        desc.has_top_k = VK_TRUE;
        desc.chunk_length = desc.top_k = n;
        buffers.keys.buffer = row_buffer.handle;
        buffers.keys_out = {top_buffer.handle, 0, 4 * n};
        const uint32_t rows = 2, length = 4, k = 1;
#include "c_2.inc"
        VksortPrepared *const shapes = prepared;

        const VksortSortDesc mesh_desc = {.struct_size = sizeof mesh_desc, .capacity = n};
        const VksortBuffers mesh = {.struct_size = sizeof mesh, .keys = {mesh_buffer.handle, 0, 4 * n}};
        const uint32_t meshes = 1, triangles[] = {n};
        VksortPrepared *mesh_prepared;
        VksortBound *bounds[meshes];
        VksortBatchEntry entries[meshes];
        check(vksort_prepare(sorter, &mesh_desc, &mesh_prepared));
        check(vksort_bind(mesh_prepared, &mesh, &bounds[0]));
#include "c_3.inc"

        const VkBuffer particles = particle_buffer.handle, order = order_buffer.handle, sorted = sorted_buffer.handle;
#include "c_4.inc"

        const VkBuffer ids = id_buffer.handle, visible = count_buffer.handle;
        keys = splat_buffer.handle;
#include "migrating_1.inc"

        Engine::barrier(commands, vksort_stages(), vksort_access(), VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
        destroy = [=] {
            for (VksortBound *each : {first_bound, bounds[0], bound}) vksort_bound_destroy(each);
            for (VksortPrepared *each : {first_prepared, shapes, mesh_prepared, prepared}) vksort_prepared_destroy(each);
            vksort_bound_step_destroy(bound_gather);
            vksort_prepared_step_destroy(gather);
            for (VksortSorter *each : {first_sorter, sorter}) vksort_sorter_destroy(each);
        };
    });
    destroy();

    REQUIRE(top_buffer.words[0] == 4 && top_buffer.words[1] == 0);
    for (uint32_t i = 0; i < n; i++) {
        REQUIRE(key_buffer.words[i] == i && mesh_buffer.words[i] == i);
        REQUIRE(sorted_buffer.words[8 * i] == 8 * i + 7);
        // The count on the GPU is n - 1, so the last key stays where it was.
        REQUIRE(id_buffer.words[i] == (i + 1) % n);
    }
}
