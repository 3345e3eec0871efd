// Calls every function of vksort.h, with right and wrong arguments.
#include <volk.h>

#include <vksort.h>

#include <algorithm>
#include <cstring>
#include <string>

#include "engine.hpp"

using Words = std::vector<uint32_t>;

#define FAILS(call, code, text) \
    REQUIRE((call) == VKSORT_ERROR_##code && (std::strstr(vksort_error_message(), text) || explain()))
#define OK(call) REQUIRE((call) == VKSORT_SUCCESS || explain())

static bool explain() {
    std::fprintf(stderr, "message: %s\n", vksort_error_message());
    return false;
}

template <typename T> static T sized() {
    T value{};
    value.struct_size = sizeof value;
    return value;
}

static VksortDeviceDesc describe(const Engine &engine) {
    auto device = sized<VksortDeviceDesc>();
    device.api_version = Engine::api_version;
    device.get_instance_proc_addr = vkGetInstanceProcAddr;
    device.instance = engine.instance;
    device.physical_device = engine.physical_device;
    device.device = engine.device;
    return device;
}

// A buffer that converts to its range and to its contents.
struct Data {
    Buffer buffer;
    Data(Engine &engine, const Words &words) : buffer(engine.create_buffer(4 * words.size())) {
        std::copy(words.begin(), words.end(), buffer.words);
    }
    operator VksortRange() const { return {buffer.handle, 0, buffer.size}; }
    bool holds(const Words &words) const { return words == Words(buffer.words, buffer.words + buffer.size / 4); }
};

static void run(Engine &engine, const std::function<void(VkCommandBuffer)> &record) {
    engine.submit([&](VkCommandBuffer commands) {
        record(commands);
        Engine::barrier(commands, vksort_stages(), vksort_access(), vksort_stages() | VK_PIPELINE_STAGE_HOST_BIT,
                        vksort_access() | VK_ACCESS_HOST_READ_BIT);
    });
}

static VksortRange create_scratch(Engine &engine, const VksortScratch &needs) {
    return {engine.create_buffer(needs.size, needs.usage).handle, 0, needs.size};
}

// Prepares and binds, with scratch of its own.
struct Sort {
    VksortPrepared *prepared;
    VksortBound *bound;
    VksortBuffers buffers;

    Sort(Engine &engine, const VksortSorter *sorter, const VksortSortDesc &desc, const VksortBuffers &ranges)
        : buffers(ranges) {
        auto needs = sized<VksortScratch>();
        OK(vksort_scratch(sorter, &desc, &needs));
        buffers.scratch = create_scratch(engine, needs);
        OK(vksort_prepare(sorter, &desc, &prepared));
        OK(vksort_bind(prepared, &buffers, &bound));
    }
    Sort(const Sort &) = delete;
    ~Sort() {
        vksort_prepared_destroy(prepared);
        vksort_bound_destroy(bound);
    }
    void once(Engine &engine, uint32_t keys, uint32_t segments = 0) const {
        run(engine, [&](VkCommandBuffer commands) { OK(vksort_record(bound, commands, keys, segments)); });
    }
};

static void top_k_with_a_gpu_count(Engine &engine, const VksortSorter *sorter) {
    auto desc = sized<VksortSortDesc>();
    desc.capacity = 5;
    desc.key_type = VKSORT_KEY_I32;
    desc.payload = VKSORT_PAYLOAD_VALUES_32;
    desc.destination = VKSORT_DESTINATION_OUTPUT;
    desc.descending = desc.gpu_count = desc.has_top_k = VK_TRUE;
    desc.top_k = 2;
    const Data keys_out(engine, {0, 0}), values_out(engine, {0, 0});
    auto buffers = sized<VksortBuffers>();
    buffers.keys = Data(engine, {1, ~0u, 1, 5, 9});
    buffers.values = Data(engine, {10, 11, 12, 13, 14});
    buffers.count = Data(engine, {4});
    buffers.keys_out = keys_out;
    buffers.values_out = values_out;
    Sort(engine, sorter, desc, buffers).once(engine, 5);
    REQUIRE(keys_out.holds({5, 1}) && values_out.holds({13, 10}));
}

static void segments_and_counted_chunks(Engine &engine, const VksortSorter *sorter) {
    auto desc = sized<VksortSortDesc>();
    desc.capacity = 7;
    const auto sorts_to = [&](VksortBuffers buffers, uint32_t segments, const Words &expected) {
        const Data keys(engine, {9, 3, 1, 9, 2, 0, 8});
        buffers.keys = keys;
        Sort(engine, sorter, desc, buffers).once(engine, 7, segments);
        return keys.holds(expected);
    };
    auto counted = sized<VksortBuffers>(), offsets = counted, ranges = counted;
    desc.layout = VKSORT_LAYOUT_COUNTED_CHUNKS;
    desc.chunk_length = 4;
    counted.chunk_counts = Data(engine, {2, 3});
    REQUIRE(sorts_to(counted, 0, {3, 9, 1, 9, 0, 2, 8}));
    REQUIRE(sorts_to(counted, VKSORT_ALL_SEGMENTS, {3, 9, 1, 9, 0, 2, 8}));

    desc.layout = VKSORT_LAYOUT_SEGMENT_OFFSETS;
    desc.chunk_length = 0;
    desc.segment_capacity = 3;
    offsets.segment_offsets = Data(engine, {0, 3, 3, 7});
    REQUIRE(sorts_to(offsets, 3, {1, 3, 9, 0, 2, 8, 9}));
    REQUIRE(sorts_to(offsets, VKSORT_ALL_SEGMENTS, {1, 3, 9, 0, 2, 8, 9}));
    REQUIRE(sorts_to(offsets, 1, {1, 3, 9, 9, 2, 0, 8}));

    desc.layout = VKSORT_LAYOUT_SEGMENT_RANGES;
    desc.segment_stride = 2;
    desc.gpu_segment_count = VK_TRUE;
    ranges.segment_begins = Data(engine, {1, 3, 4, 6, 0, 1});
    ranges.segment_ends = {ranges.segment_begins.buffer, 4, 20};
    ranges.segment_count = Data(engine, {2});
    REQUIRE(sorts_to(ranges, 3, {9, 1, 3, 9, 0, 2, 8}));
}

static void top_k_of_segments_of_half_floats(Engine &engine, const VksortSorter *sorter) {
    auto desc = sized<VksortSortDesc>();
    desc.capacity = 5;
    desc.key_type = VKSORT_KEY_F16;
    desc.layout = VKSORT_LAYOUT_SEGMENT_OFFSETS;
    desc.segment_capacity = 2;
    desc.destination = VKSORT_DESTINATION_OUTPUT;
    desc.descending = desc.has_top_k = VK_TRUE;
    desc.top_k = 2;
    const Data best(engine, {0x77777777, 0x77777777, 0x77777777});
    auto buffers = sized<VksortBuffers>();
    // -1 alone, and then 1, -2, 3 and 2.
    buffers.keys = Data(engine, {0x3C00BC00, 0x4200C000, 0x4000});
    buffers.segment_offsets = Data(engine, {0, 1, 5});
    buffers.keys_out = {best.buffer.handle, 2, 10};
    Sort(engine, sorter, desc, buffers).once(engine, 5, 2);
    REQUIRE(best.holds({0xBC007777, 0x42007777, 0x77774000}));
}

static VksortSortDesc plain_sort(uint32_t capacity) {
    auto desc = sized<VksortSortDesc>();
    desc.capacity = capacity;
    return desc;
}

static VksortBuffers only_keys(VksortRange keys) {
    auto buffers = sized<VksortBuffers>();
    buffers.keys = keys;
    return buffers;
}

static void rebinding_and_pushing(Engine &engine, const VksortSorter *sorter) {
    const Data first(engine, {2, 1, 0}), second(engine, {5, 3, 4}), third(engine, {8, 7, 6});
    Sort sort(engine, sorter, plain_sort(3), only_keys(first));
    sort.buffers.keys = second;
    OK(vksort_rebind(sort.bound, &sort.buffers));
    sort.buffers.keys.offset += 2;
    FAILS(vksort_rebind(sort.bound, &sort.buffers), INVALID_ARGUMENT, "not aligned");
    sort.once(engine, 3);
    sort.buffers.keys = third;
    run(engine, [&](VkCommandBuffer commands) { OK(vksort_record_with(sort.prepared, commands, &sort.buffers, 2, 0)); });
    REQUIRE(first.holds({2, 1, 0}) && second.holds({3, 4, 5}) && third.holds({7, 8, 6}));
}

static void batches(Engine &engine, const VksortSorter *sorter) {
    const Data first(engine, {2, 1, 0}), second(engine, {5, 3, 4});
    const Sort one(engine, sorter, plain_sort(3), only_keys(first));
    const Sort other(engine, sorter, plain_sort(3), only_keys(second));
    VksortBatchEntry entries[] = {sized<VksortBatchEntry>(), sized<VksortBatchEntry>()};
    entries[0].bound = entries[1].bound = one.bound;
    entries[0].key_count = 2;
    entries[1].key_count = 3;
    run(engine, [&](VkCommandBuffer commands) {
        const auto record = [&] { return vksort_record_batch(sorter, commands, entries, 2); };
        FAILS(record(), INVALID_ARGUMENT, "of sort 1 overlap");
        entries[1].bound = nullptr;
        FAILS(record(), INVALID_ARGUMENT, "sort 1 of the batch: bound is NULL");
        entries[1].bound = other.bound;
        entries[1].struct_size = 0;
        FAILS(record(), INVALID_ARGUMENT, "sizeof(VksortBatchEntry)");
        entries[1].struct_size = sizeof entries[1];
        FAILS(vksort_record_batch(sorter, commands, nullptr, 1), INVALID_ARGUMENT, "NULL");
        OK(vksort_record_batch(sorter, commands, nullptr, 0));
        OK(record());
    });
    REQUIRE(first.holds({1, 2, 0}) && second.holds({3, 4, 5}));
}

static VksortShape rows_of(uint32_t rows, uint32_t row_length) {
    auto shape = sized<VksortShape>();
    shape.rows = rows;
    shape.row_length = row_length;
    return shape;
}

static void shapes(Engine &engine, const VksortSorter *sorter) {
    auto desc = plain_sort(1000);
    desc.layout = VKSORT_LAYOUT_CHUNKS;
    desc.chunk_length = desc.top_k = 3;
    desc.has_top_k = VK_TRUE;
    desc.destination = VKSORT_DESTINATION_OUTPUT;
    uint32_t before = 0, after = 1, exact = 0;
    VksortPrepared *prepared;
    OK(vksort_pipelines_to_prepare_shapes(sorter, &desc, &before));
    OK(vksort_prepare_shapes(sorter, &desc, &prepared));
    OK(vksort_pipelines_to_prepare_shapes(sorter, &desc, &after));
    OK(vksort_pipelines_to_prepare(sorter, &desc, &exact));
    REQUIRE(before > 0 && after == 0 && exact == 1);

    const Data bound_out(engine, Words(6)), pushed_out(engine, Words(3)), batched_out(engine, Words(4));
    auto buffers = only_keys(Data(engine, {5, 3, 4, 2, 0, 1}));
    auto whole_rows = rows_of(2, 3), least = rows_of(3, 2), too_many = rows_of(3, 3), least_two = whole_rows;
    least.has_top_k = least_two.has_top_k = VK_TRUE;
    least.top_k = 1;
    least_two.top_k = 2;
    auto most = sized<VksortScratch>(), needs = most;
    OK(vksort_shape_scratch(prepared, nullptr, &most));
    OK(vksort_shape_scratch(prepared, &least, &needs));
    REQUIRE(needs.size <= most.size);
    VksortBound *bound, *batched;
    buffers.keys_out = bound_out;
    OK(vksort_bind(prepared, &buffers, &bound));
    buffers.keys_out = batched_out;
    OK(vksort_bind(prepared, &buffers, &batched));
    buffers.keys_out = pushed_out;
    auto entry = sized<VksortBatchEntry>();
    entry.bound = batched;
    entry.shape = &least_two;
    run(engine, [&](VkCommandBuffer commands) {
        FAILS(vksort_record_shape(bound, commands, &too_many), INVALID_ARGUMENT, "keys range is too short");
        FAILS(vksort_record_shape(bound, commands, nullptr), INVALID_ARGUMENT, "VksortShape is NULL");
        FAILS(vksort_record(bound, commands, 6, 0), INVALID_ARGUMENT, "number of rows");
        least.has_top_k = VK_FALSE;
        FAILS(vksort_record_shape(bound, commands, &least), INVALID_ARGUMENT, "has_top_k");
        least.has_top_k = VK_TRUE;
        auto no_rows = rows_of(0, 3), no_length = rows_of(2, 0), no_k = least, empty = rows_of(0, 0);
        no_k.top_k = 0;
        FAILS(vksort_record_shape(bound, commands, &no_rows), INVALID_ARGUMENT, "rows is 0");
        FAILS(vksort_record_shape(bound, commands, &no_length), INVALID_ARGUMENT, "row_length is 0");
        FAILS(vksort_record_shape(bound, commands, &no_k), INVALID_ARGUMENT, "top_k is 0");
        OK(vksort_record_shape(bound, commands, &empty));
        OK(vksort_record_shape(bound, commands, &whole_rows));
        OK(vksort_record_shape_with(prepared, commands, &buffers, &least));
        OK(vksort_record_batch(sorter, commands, &entry, 1));
    });
    REQUIRE(bound_out.holds({3, 4, 5, 0, 1, 2}) && pushed_out.holds({3, 2, 0}) && batched_out.holds({3, 4, 0, 1}));
    vksort_bound_destroy(bound);
    vksort_bound_destroy(batched);
    vksort_prepared_destroy(prepared);
}

static void timestamps(Engine &engine, const VksortSorter *sorter) {
    const Data keys(engine, {2, 1, 0});
    const Sort sort(engine, sorter, plain_sort(3), only_keys(keys));
    auto info = with_type<VkQueryPoolCreateInfo>(VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO);
    info.queryType = VK_QUERY_TYPE_TIMESTAMP;
    info.queryCount = vksort_max_timestamps(sort.prepared);
    VkQueryPool pool;
    VK(vkCreateQueryPool(engine.device, &info, nullptr, &pool));
    uint32_t written = 0;
    run(engine, [&](VkCommandBuffer commands) {
        vkCmdResetQueryPool(commands, pool, 0, info.queryCount);
        OK(vksort_record_timed(sort.bound, commands, 3, 0, pool, 0, &written));
    });
    uint64_t ticks[2];
    REQUIRE(written == 2 && keys.holds({0, 1, 2}));
    REQUIRE(vkGetQueryPoolResults(engine.device, pool, 0, 2, sizeof ticks, ticks, 8, VK_QUERY_RESULT_64_BIT) == VK_SUCCESS);
    vkDestroyQueryPool(engine.device, pool, nullptr);
    const char *name;
    OK(vksort_phase_name(sort.prepared, 3, 0, 0, &name));
    REQUIRE(std::strlen(name) > 0);
    FAILS(vksort_phase_name(sort.prepared, 3, 0, 1, &name), INVALID_ARGUMENT, "1 phases");
}

static void bitonic(Engine &engine, const VksortSorter *sorter) {
    const Data keys(engine, {4, 3, 2, 1, 9, 8, 0});
    VksortBitonicData *data;
    OK(vksort_bitonic_bind(sorter, keys, &data));
    OK(vksort_bitonic_warm_up(sorter, 4, VKSORT_BITONIC_DEFAULT_GROUP_SIZE));
    run(engine, [&](VkCommandBuffer commands) {
        FAILS(vksort_bitonic_execute(data, commands, 6, 3, 256), INVALID_ARGUMENT, "power of two");
        OK(vksort_bitonic_execute(data, commands, 6, 4, 0));
    });
    REQUIRE(keys.holds({1, 2, 3, 4, 8, 9, 0}));
    vksort_bitonic_data_destroy(data);
}

static void validation(Engine &engine, const VksortSorter *sorter) {
    const auto desc = plain_sort(4);
    const Sort sort(engine, sorter, desc, only_keys(Data(engine, {1, 7, 3, 8})));
    VksortValidator *validator;
    VksortBoundValidator *check;
    auto needs = sized<VksortScratch>();
    OK(vksort_validator_create(sorter, &desc, &validator));
    OK(vksort_validator_scratch(validator, &needs));
    const Buffer scratch = engine.create_buffer(needs.size, needs.usage);
    OK(vksort_validator_bind(validator, &sort.buffers, {scratch.handle, 0, scratch.size}, &check));
    vksort_validator_destroy(validator);

    for (const bool sorts : {false, true}) {
        run(engine, [&](VkCommandBuffer commands) { OK(vksort_validator_record_before(check, commands, 4, 0)); });
        if (sorts) sort.once(engine, 4);
        run(engine, [&](VkCommandBuffer commands) { OK(vksort_validator_record_after(check, commands, 4, 0)); });
        auto report = sized<VksortReport>();
        OK(vksort_report_read(scratch.words, &report));
        REQUIRE(report.ok == sorts && report.inversions == !sorts && report.keys_checked == 4);
        REQUIRE(report.first_bad_index == (sorts ? UINT32_MAX : 2));
        REQUIRE(std::strstr(report.text, sorts ? "no faults" : "out of order"));
    }
    vksort_bound_validator_destroy(check);
}

static VksortStepDesc plain_step(VksortStep step, uint32_t capacity) {
    auto desc = sized<VksortStepDesc>();
    desc.step = step;
    desc.capacity = capacity;
    return desc;
}

static VksortStepBuffers from_to(VksortRange input, VksortRange output) {
    auto buffers = sized<VksortStepBuffers>();
    buffers.input = input;
    buffers.output = output;
    return buffers;
}

static void run_step(Engine &engine, const VksortSorter *sorter, const VksortStepDesc &desc, VksortStepBuffers buffers) {
    VksortPreparedStep *prepared;
    VksortBoundStep *bound;
    auto needs = sized<VksortScratch>();
    OK(vksort_step_prepare(sorter, &desc, &prepared));
    OK(vksort_step_scratch(prepared, &needs));
    buffers.scratch = create_scratch(engine, needs);
    OK(vksort_step_bind(prepared, &buffers, &bound));
    vksort_prepared_step_destroy(prepared);
    run(engine, [&](VkCommandBuffer commands) { OK(vksort_step_record(bound, commands, desc.capacity)); });
    vksort_bound_step_destroy(bound);
}

static void steps(Engine &engine, const VksortSorter *sorter) {
    Words ones(5000);
    ones[0] = ones[1] = ones[4998] = 1;
    const Data sums(engine, ones), total(engine, {9});
    auto sum = plain_step(VKSORT_STEP_PREFIX_SUM, 5000);
    sum.in_place = VK_TRUE;
    auto buffers = from_to(sums, {});
    buffers.total = total;
    run_step(engine, sorter, sum, buffers);
    REQUIRE(total.holds({3}) && sums.buffer.words[1] == 1 && sums.buffer.words[4999] == 3);

    auto find = plain_step(VKSORT_STEP_OFFSETS, 4);
    find.gpu_count = VK_TRUE;
    find.key_bytes = 8;
    find.begin_bit = 36;
    find.end_bit = 40;
    find.segments = 3;
    const Data offsets(engine, {9, 9, 9, 9});
    buffers = from_to(Data(engine, {7, 0x10F, 7, 0x21, 7, 0x20, 7, 0x22}), offsets);
    buffers.count = total;
    run_step(engine, sorter, find, buffers);
    REQUIRE(offsets.holds({0, 1, 1, 3}));

    auto gather = plain_step(VKSORT_STEP_GATHER, 3);
    gather.input_rows = 2;
    gather.row_bytes = 8;
    const Data rows(engine, Words(6, 9));
    buffers = from_to(Data(engine, {1, 2, 3, 4}), rows);
    buffers.indices = Data(engine, {1, 2, 0});
    run_step(engine, sorter, gather, buffers);
    REQUIRE(rows.holds({3, 4, 9, 9, 1, 2}));
}

static void changing_and_wrong_steps(Engine &engine, const VksortSorter *sorter) {
    auto desc = plain_step(0, 3);
    VksortPreparedStep *prepared;
    FAILS(vksort_step_prepare(sorter, &desc, &prepared), INVALID_ARGUMENT, "step is 0");
    desc.step = VKSORT_STEP_INVERSE_PERMUTATION;
    desc.segments = 4;
    FAILS(vksort_step_prepare(sorter, &desc, &prepared), INVALID_ARGUMENT, "VKSORT_STEP_OFFSETS");
    std::swap(desc.segments, desc.row_bytes);
    FAILS(vksort_step_prepare(sorter, &desc, &prepared), INVALID_ARGUMENT, "VKSORT_STEP_GATHER");
    desc.row_bytes = 0;
    OK(vksort_step_prepare(sorter, &desc, &prepared));

    const Data order(engine, {1, 2, 0}), first(engine, Words(3)), second(engine, Words(3)), third(engine, Words(3));
    auto buffers = from_to(order, first);
    VksortBoundStep *bound;
    OK(vksort_step_bind(prepared, &buffers, &bound));
    buffers.output = second;
    OK(vksort_step_rebind(bound, &buffers));
    buffers.output = order;
    FAILS(vksort_step_rebind(bound, &buffers), INVALID_ARGUMENT, "overlap");
    buffers.output = third;
    run(engine, [&](VkCommandBuffer commands) {
        FAILS(vksort_step_record(bound, commands, 4), LIMIT_EXCEEDED, "capacity");
        OK(vksort_step_record(bound, commands, 3));
        OK(vksort_step_record_with(prepared, commands, &buffers, 3));
    });
    REQUIRE(first.holds({0, 0, 0}) && second.holds({2, 0, 1}) && third.holds({2, 0, 1}));
    vksort_bound_step_destroy(bound);
    vksort_prepared_step_destroy(prepared);
}

static void zeros_in_descriptions(const VksortSorter *sorter) {
    const auto sort = [&](const std::function<void(VksortSortDesc &)> &set) {
        auto desc = plain_sort(8);
        auto needs = sized<VksortScratch>();
        set(desc);
        return vksort_scratch(sorter, &desc, &needs);
    };
    FAILS(sort([](auto &d) { d.struct_size = sizeof &d; }), INVALID_ARGUMENT, "sizeof(VksortSortDesc)");
    FAILS(sort([](auto &d) { d.capacity = 0, d.gpu_count = VK_TRUE; }), INVALID_ARGUMENT, "capacity is 0");
    FAILS(sort([](auto &d) { d.layout = VKSORT_LAYOUT_CHUNKS; }), INVALID_ARGUMENT, "chunk length");
    FAILS(sort([](auto &d) { d.layout = VKSORT_LAYOUT_SEGMENT_OFFSETS; }), INVALID_ARGUMENT, "segment_capacity is 0");
    FAILS(sort([](auto &d) { d.layout = VKSORT_LAYOUT_SEGMENT_RANGES; }), INVALID_ARGUMENT, "segment_capacity is 0");
    FAILS(sort([](auto &d) { d.has_bit_range = VK_TRUE; }), INVALID_ARGUMENT, "both 0");
    FAILS(sort([](auto &d) { d.has_top_k = VK_TRUE; }), INVALID_ARGUMENT, "top_k is 0");
    OK(sort([](auto &d) { d.capacity = 0, d.layout = VKSORT_LAYOUT_SEGMENT_OFFSETS; }));

    const auto step = [&](VksortStep kind, const std::function<void(VksortStepDesc &)> &set) {
        auto desc = plain_step(kind, 8);
        VksortPreparedStep *prepared;
        set(desc);
        return vksort_step_prepare(sorter, &desc, &prepared);
    };
    const VksortStep offsets = VKSORT_STEP_OFFSETS, gather = VKSORT_STEP_GATHER, sum = VKSORT_STEP_PREFIX_SUM;
    FAILS(step(sum, [](auto &d) { d.capacity = 0, d.gpu_count = VK_TRUE; }), INVALID_ARGUMENT, "capacity is 0");
    FAILS(step(offsets, [](auto &d) { d.segments = d.end_bit = 4; }), INVALID_ARGUMENT, "key_bytes is 0");
    FAILS(step(offsets, [](auto &d) { d.key_bytes = d.end_bit = 4; }), INVALID_ARGUMENT, "segments is 0");
    FAILS(step(offsets, [](auto &d) { d.key_bytes = d.segments = 4; }), INVALID_ARGUMENT, "both 0");
    FAILS(step(gather, [](auto &d) { d.row_bytes = 4; }), INVALID_ARGUMENT, "input_rows is 0");
    FAILS(step(gather, [](auto &d) { d.input_rows = 4; }), INVALID_ARGUMENT, "size of a row");
}

static void zeros_in_recordings(Engine &engine, const VksortSorter *sorter) {
    auto desc = plain_sort(5);
    desc.gpu_count = VK_TRUE;
    desc.layout = VKSORT_LAYOUT_SEGMENT_OFFSETS;
    desc.segment_capacity = 2;
    const Data keys(engine, {5, 4, 3, 2, 1}), count(engine, {4}), inverse(engine, Words(5, 9));
    auto buffers = only_keys(keys);
    buffers.count = count;
    buffers.segment_offsets = Data(engine, {0, 2, 5});
    const Sort host_segments(engine, sorter, desc, buffers);
    desc.gpu_segment_count = VK_TRUE;
    buffers.segment_count = Data(engine, {2});
    const Sort gpu_segments(engine, sorter, desc, buffers);
    auto entry = sized<VksortBatchEntry>();
    run(engine, [&](VkCommandBuffer commands) {
        FAILS(vksort_record(host_segments.bound, commands, 5, 0), INVALID_ARGUMENT, "segment_count is 0");
        entry.bound = host_segments.bound;
        FAILS(vksort_record_batch(sorter, commands, &entry, 1), INVALID_ARGUMENT, "segment_count is 0");
        entry.bound = gpu_segments.bound;
        OK(vksort_record_batch(sorter, commands, &entry, 1));
    });
    REQUIRE(keys.holds({4, 5, 2, 3, 1}));

    auto invert = plain_step(VKSORT_STEP_INVERSE_PERMUTATION, 5);
    invert.gpu_count = VK_TRUE;
    auto ranges = from_to(Data(engine, {4, 0, 1, 3, 2}), inverse);
    ranges.count = count;
    VksortPreparedStep *prepared;
    OK(vksort_step_prepare(sorter, &invert, &prepared));
    run(engine, [&](VkCommandBuffer commands) { OK(vksort_step_record_with(prepared, commands, &ranges, 0)); });
    vksort_prepared_step_destroy(prepared);
    REQUIRE(inverse.holds({1, 2, 9, 3, 0}));
}

static VksortSorterInfo path_of(const VksortDeviceDesc &device) {
    VksortSorter *sorter;
    auto info = sized<VksortSorterInfo>();
    OK(vksort_sorter_create(&device, &sorter));
    OK(vksort_sorter_info(sorter, &info));
    REQUIRE(std::strlen(info.reason) > 0 && std::strlen(info.device_name) > 0);
    vksort_sorter_destroy(sorter);
    return info;
}

static void subgroup_paths(Engine &engine) {
    auto device = describe(engine);
    const Data result(engine, Words(VKSORT_PROBE_WORDS));
    VksortProbe *probe;
    OK(vksort_probe_create(&device, result, &probe));
    device.probe_result = result.buffer.words;
    REQUIRE(!path_of(device).native_subgroups);
    run(engine, [&](VkCommandBuffer commands) { OK(vksort_probe_record(probe, commands)); });
    vksort_probe_destroy(probe);
    const VksortSorterInfo probed = path_of(device);
    REQUIRE(probed.native_subgroups && probed.lanes == probed.subgroup_size);

    device.subgroups = VKSORT_SUBGROUPS_SHARED_MEMORY;
    REQUIRE(!path_of(device).native_subgroups);
    const VksortTuning tunings[] = {{"emulated_lanes", 64}, {}};
    device.tunings = tunings;
    REQUIRE(path_of(device).lanes == 64);
}

static void profiles(Engine &engine) {
    VkPhysicalDeviceProperties own;
    vkGetPhysicalDeviceProperties(engine.physical_device, &own);
    const auto made_for = [&](uint32_t vendor_id) {
        return "vksort profile 1\ndevice = any\nvendor_id = " + std::to_string(vendor_id) +
               "\ndevice_id = " + std::to_string(own.deviceID) + "\nfallback_lanes = 16\nend\n";
    };
    const std::string right = made_for(own.vendorID), foreign = made_for(own.vendorID + 1);
    auto device = describe(engine);
    device.subgroups = VKSORT_SUBGROUPS_SHARED_MEMORY;
    device.profile = right.data();
    device.profile_size = right.size();
    REQUIRE(path_of(device).lanes == 16);

    VksortSorter *sorter;
    device.profile_size -= 4;
    FAILS(vksort_sorter_create(&device, &sorter), INVALID_ARGUMENT, "cut short");
    device.profile = foreign.data();
    device.profile_size = foreign.size();
    FAILS(vksort_sorter_create(&device, &sorter), UNSUPPORTED, "another device");
    device.profile = nullptr;
    FAILS(vksort_sorter_create(&device, &sorter), INVALID_ARGUMENT, "profile is NULL");
    device.profile = right.data();
    device.profile_size = 0;
    FAILS(vksort_sorter_create(&device, &sorter), INVALID_ARGUMENT, "profile_size is 0");
}

static void refusing_allocation_callbacks(Engine &engine) {
    VkAllocationCallbacks callbacks{};
    callbacks.pfnAllocation = [](void *, size_t, size_t, VkSystemAllocationScope) -> void * { return nullptr; };
    callbacks.pfnReallocation = [](void *, void *, size_t, size_t, VkSystemAllocationScope) -> void * { return nullptr; };
    callbacks.pfnFree = [](void *, void *) {};
    auto device = describe(engine);
    device.allocation_callbacks = &callbacks;
    VksortSorter *sorter;
    OK(vksort_sorter_create(&device, &sorter));
    FAILS(vksort_bitonic_warm_up(sorter, 4, 256), OUT_OF_MEMORY, "vkCreate");
    vksort_sorter_destroy(sorter);
}

static void wrong_devices(Engine &engine, VksortSorter *not_null) {
    const auto create = [&](const std::function<void(VksortDeviceDesc &)> &spoil) {
        auto device = describe(engine);
        spoil(device);
        VksortSorter *sorter = not_null;
        const VksortResult result = vksort_sorter_create(&device, &sorter);
        REQUIRE(sorter == nullptr);
        return result;
    };
    FAILS(create([](auto &d) { d.struct_size = 0; }), INVALID_ARGUMENT, "sizeof(VksortDeviceDesc)");
    FAILS(create([](auto &d) { d.api_version = 0; }), INVALID_ARGUMENT, "api_version is 0");
    FAILS(create([](auto &d) { d.get_instance_proc_addr = nullptr; }), INVALID_ARGUMENT, "get_instance_proc_addr");
    FAILS(create([](auto &d) { d.device = VK_NULL_HANDLE; }), INVALID_ARGUMENT, "device is VK_NULL_HANDLE");
    FAILS(create([](auto &d) { d.features = 1u << 31; }), INVALID_ARGUMENT, "features");
    FAILS(create([](auto &d) { d.api_version = VK_API_VERSION_1_0; }), UNSUPPORTED, "Vulkan 1.1");
    const auto loads_nothing = [](VkInstance, const char *) -> PFN_vkVoidFunction { return nullptr; };
    FAILS(create([&](auto &d) { d.get_instance_proc_addr = loads_nothing; }), UNSUPPORTED, "vkGetDeviceProcAddr");
}

static void wrong_sorts(Engine &engine, const VksortSorter *sorter) {
    const auto huge = plain_sort(VKSORT_MAX_CAPACITY + 1u);
    VksortPrepared *prepared;
    FAILS(vksort_prepare(sorter, &huge, &prepared), LIMIT_EXCEEDED, "MAX_CAPACITY");
    FAILS(vksort_prepare(nullptr, &huge, &prepared), INVALID_ARGUMENT, "sorter is NULL");
    FAILS(vksort_prepare(sorter, nullptr, &prepared), INVALID_ARGUMENT, "VksortSortDesc is NULL");
    FAILS(vksort_prepare(sorter, &huge, nullptr), INVALID_ARGUMENT, "NULL");
    vksort_prepared_destroy(nullptr);

    const Data keys(engine, {2, 1, 0});
    const Sort sort(engine, sorter, plain_sort(3), only_keys(keys));
    FAILS(vksort_record(sort.bound, VK_NULL_HANDLE, 3, 0), INVALID_ARGUMENT, "commands");
    run(engine, [&](VkCommandBuffer commands) {
        FAILS(vksort_record(sort.bound, commands, 4, 0), LIMIT_EXCEEDED, "capacity");
        FAILS(vksort_record(sort.bound, commands, 3, 1), INVALID_ARGUMENT, "no segments");
    });
    REQUIRE(keys.holds({2, 1, 0}));
}

int main() {
    VK(volkInitialize());
    auto advice = sized<VksortRecommendation>();
    Engine engine([&](const Engine &without_device) {
        const auto device = describe(without_device);
        OK(vksort_recommend(&device, &advice));
        return std::vector<const char *>(advice.extensions, advice.extensions + advice.extension_count);
    });
    // The engine enables the extensions, but none of their features.
    auto device = describe(engine);
    device.features = advice.features & VKSORT_FEATURE_PUSH_DESCRIPTORS;
    VksortSorter *sorter;
    OK(vksort_sorter_create(&device, &sorter));

    top_k_with_a_gpu_count(engine, sorter);
    segments_and_counted_chunks(engine, sorter);
    top_k_of_segments_of_half_floats(engine, sorter);
    rebinding_and_pushing(engine, sorter);
    batches(engine, sorter);
    shapes(engine, sorter);
    timestamps(engine, sorter);
    bitonic(engine, sorter);
    validation(engine, sorter);
    steps(engine, sorter);
    changing_and_wrong_steps(engine, sorter);
    zeros_in_descriptions(sorter);
    zeros_in_recordings(engine, sorter);
    subgroup_paths(engine);
    profiles(engine);
    refusing_allocation_callbacks(engine);
    wrong_devices(engine, sorter);
    wrong_sorts(engine, sorter);
    vksort_sorter_destroy(sorter);
    std::puts("every function of vksort.h behaves");
}
