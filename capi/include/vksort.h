/* vksort: stable GPU sorting through Vulkan. MIT OR Apache-2.0.
 * Made by cbindgen from capi/src; `make api` renews it.
 *
 * - Zero every struct, then set `struct_size` to its sizeof. A field left at zero has its natural default,
 *   or is refused. Only a number of keys that the host gives can be a plain 0.
 * - Pointers and Vulkan handles must be valid, and of one device. A NULL that is needed gives an error.
 * - A function that fails has recorded nothing, sets the object that it would create to NULL,
 *   and leaves its cause in `vksort_error_message`.
 * - Objects may be destroyed in any order, once no pending work uses them and before the VkDevice.
 * - A function may be called from several threads at once on an object that it takes as const.
 * - With volk, include volk.h first. */

#ifndef VKSORT_H
#define VKSORT_H

#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan_core.h>

// The group size that Falcor uses when none is given. A `group_size` of 0 stands for it.
#define VKSORT_BITONIC_DEFAULT_GROUP_SIZE 256

// As a `segment_count`: the sort's `segment_capacity`. It suits a sort without segments too.
#define VKSORT_ALL_SEGMENTS UINT32_MAX

// The most keys, or segments, in one sort. Device limits may be lower.
#define VKSORT_MAX_CAPACITY (1 << 30)

// The number of `uint32_t` words that a width probe writes.
#define VKSORT_PROBE_WORDS 2

// The number of `uint32_t` words of a report, at the start of a validator's scratch range.
#define VKSORT_REPORT_WORDS 32

// The version of this header. `vksort_version` gives that of the library.
#define VKSORT_VERSION_MAJOR 0

#define VKSORT_VERSION_MINOR 1

#define VKSORT_VERSION_PATCH 0

// The same as one number, for `#if`: 1.2.3 is 1002003.
#define VKSORT_VERSION (((VKSORT_VERSION_MAJOR * 1000000) + (VKSORT_VERSION_MINOR * 1000)) + VKSORT_VERSION_PATCH)

// A range of u32 keys, bound once for every chunk and group size.
typedef struct VksortBitonicData VksortBitonicData;

// A prepared sort with its ranges. It owns the descriptors, and keeps the pipelines alive.
typedef struct VksortBound VksortBound;

// A prepared step with its ranges. It owns the descriptors, and keeps the pipelines alive.
typedef struct VksortBoundStep VksortBoundStep;

// A validator with its ranges.
typedef struct VksortBoundValidator VksortBoundValidator;

// A sort whose pipelines are compiled, for any count up to its capacity.
typedef struct VksortPrepared VksortPrepared;

// A step whose pipelines are compiled, for any count up to its capacity.
typedef struct VksortPreparedStep VksortPreparedStep;

// One tiny dispatch that checks the subgroup width, which drivers can misreport.
// Run it, read its range back, and pass the words as `probe_result` in `VksortDeviceDesc`.
typedef struct VksortProbe VksortProbe;

// Prepares sorts on a borrowed device. It allocates no GPU memory, submits nothing and never waits.
typedef struct VksortSorter VksortSorter;

// Checks a sort on the GPU, with one recording before it and one after.
typedef struct VksortValidator VksortValidator;

// `VKSORT_SUCCESS`, or a negative error. Later versions may add errors.
typedef int32_t VksortResult;

// The rows of one recording of a sort from `vksort_prepare_shapes`.
// Only an empty sort has a size of 0, and then both `rows` and `row_length` are 0.
typedef struct {
    uint32_t struct_size;
    uint32_t rows;
    uint32_t row_length;
    // Without it, k is the description's `top_k`, or `row_length` if that is less.
    VkBool32 has_top_k;
    uint32_t top_k;
} VksortShape;

// One sort of a batch. All entries of an array have the same `struct_size`.
typedef struct {
    uint32_t struct_size;
    const VksortBound *bound;
    // As for `vksort_record`.
    uint32_t key_count;
    uint32_t segment_count;
    // For a sort from `vksort_prepare_shapes`. `key_count` is then 0.
    const VksortShape *shape;
} VksortBatchEntry;

// Some bytes of a buffer that has storage usage. All zero means no range.
// The offset needs only the alignment of an element. The size is the real one, not `VK_WHOLE_SIZE`.
typedef struct {
    VkBuffer buffer;
    VkDeviceSize offset;
    VkDeviceSize size;
} VksortRange;

// A mask of `VKSORT_FEATURE_*`. None is required.
typedef uint32_t VksortFeatures;

// How invocations exchange data. Both paths give the same result.
typedef uint32_t VksortSubgroups;

// One override for tests and measurements. The names are not a stable interface.
typedef struct {
    const char *name;
    uint32_t value;
} VksortTuning;

// A device that vksort borrows, and how it was created.
typedef struct {
    uint32_t struct_size;
    // The instance's `VkApplicationInfo::apiVersion`: at least `VK_API_VERSION_1_1`.
    uint32_t api_version;
    // Every Vulkan function is loaded through it.
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    // What was ENABLED on the device, not what it supports.
    VksortFeatures features;
    VksortSubgroups subgroups;
    // Optional, and copied.
    const VkAllocationCallbacks *allocation_callbacks;
    // Optional: the `VKSORT_PROBE_WORDS` words that a width probe wrote on this device.
    const uint32_t *probe_result;
    // Optional: a list that ends with a NULL name.
    const VksortTuning *tunings;
    // Optional. Not externally synchronized, if several threads prepare sorts.
    VkPipelineCache pipeline_cache;
    // Optional, and copied: the contents of a file from `vksort tune`. Give the width probe the same.
    // A damaged one is `VKSORT_ERROR_INVALID_ARGUMENT`, and one for another device `VKSORT_ERROR_UNSUPPORTED`.
    const void *profile;
    // In bytes.
    size_t profile_size;
} VksortDeviceDesc;

// What is worth enabling on a device.
typedef struct {
    uint32_t struct_size;
    // Enable these, then pass them in `VksortDeviceDesc`.
    VksortFeatures features;
    size_t extension_count;
    // The device extensions that those features need. The strings are static.
    const char *extensions[16];
} VksortRecommendation;

// The type of the keys. None needs a device feature.
typedef uint32_t VksortKeyType;

// Where NaN and -0 go.
typedef uint32_t VksortFloatOrder;

// What travels with each key.
typedef uint32_t VksortPayload;

// Where the result lands.
typedef uint32_t VksortDestination;

// How the keys divide into runs that are sorted separately.
typedef uint32_t VksortLayout;

// Describes a stable sort. The defaults are u32 keys alone, ascending, as one run, in place.
// Setting a field that the other choices do not use is an error.
typedef struct {
    uint32_t struct_size;
    // The most keys that a recording may sort. With `gpu_count` it cannot be 0.
    uint32_t capacity;
    VksortKeyType key_type;
    VkBool32 descending;
    VksortFloatOrder float_order;
    VksortPayload payload;
    VksortDestination destination;
    // Whether the `count` range holds the number of keys. The recorded count is then its upper bound.
    VkBool32 gpu_count;
    VksortLayout layout;
    uint32_t chunk_length;
    // The most segments that a recording may sort. A segment layout needs it.
    uint32_t segment_capacity;
    // 0 stands for 1.
    uint32_t segment_stride;
    // As `gpu_count`, for the `segment_count` range.
    VkBool32 gpu_segment_count;
    // Whether only the bits from `begin_bit` to before `end_bit` of the order-preserving key are compared.
    // An `end_bit` of 0 stands for the key's width, but one of the two must be set.
    VkBool32 has_bit_range;
    uint32_t begin_bit;
    uint32_t end_bit;
    // Whether only the first `top_k` entries of the buffer, or of each chunk or segment, are written.
    // Not in place, and not 0. Chunk or segment `i` lands at `i * top_k`.
    VkBool32 has_top_k;
    uint32_t top_k;
} VksortSortDesc;

// What a scratch range must provide.
typedef struct {
    uint32_t struct_size;
    // Storage buffer, and indirect buffer if the sort sizes its dispatches on the GPU.
    VkBufferUsageFlags usage;
    // If it is 0, no range is needed.
    VkDeviceSize size;
    // Of the range's offset.
    VkDeviceSize alignment;
} VksortScratch;

// The ranges of one sort: exactly those that its description calls for.
// They need only hold what is recorded. Recording refuses one that is too short, or scratch that is missing.
typedef struct {
    uint32_t struct_size;
    VksortRange keys;
    VksortRange values;
    VksortRange keys_out;
    VksortRange values_out;
    VksortRange indices;
    VksortRange count;
    VksortRange chunk_counts;
    VksortRange segment_offsets;
    VksortRange segment_begins;
    VksortRange segment_ends;
    VksortRange segment_count;
    // As `vksort_scratch` asks. It may hold garbage.
    VksortRange scratch;
} VksortBuffers;

// The path that a sorter took, and what its device reports.
typedef struct {
    uint32_t struct_size;
    // Whether kernels use subgroup operations rather than shared memory.
    VkBool32 native_subgroups;
    // The subgroup width: the device's, or the one emulated in shared memory.
    uint32_t lanes;
    VksortFeatures supported_features;
    uint32_t subgroup_size;
    VkSubgroupFeatureFlags subgroup_operations;
    uint32_t max_invocations;
    uint32_t shared_bytes;
    // `maxStorageBufferRange`, which bounds each range.
    VkDeviceSize max_binding_bytes;
    // Why this path was taken. Valid as long as the sorter.
    const char *reason;
    // Valid as long as the sorter.
    const char *device_name;
} VksortSorterInfo;

// A step around a sort. There is no default.
typedef uint32_t VksortStep;

// Describes a step. Setting a field that the step does not use is an error.
typedef struct {
    uint32_t struct_size;
    VksortStep step;
    // The most keys, words or indices that a recording may have. With `gpu_count` it cannot be 0.
    uint32_t capacity;
    // Whether the `count` range holds their number. The recorded count is then its upper bound.
    VkBool32 gpu_count;
    // For a prefix sum: whether the sums replace the input.
    VkBool32 in_place;
    // For offsets: 4, or 8 for 64-bit keys and records.
    uint32_t key_bytes;
    // For offsets: a key's segment is the number in its bits from `begin_bit` to before `end_bit`, at most 32.
    // A record's second word is bits 32 to 63. An `end_bit` of 0 stands for the key's width, but one of the two
    // must be set.
    uint32_t begin_bit;
    uint32_t end_bit;
    // For offsets: at least 1. Keys of later segments follow the last offset.
    uint32_t segments;
    // For a gather: the most rows of the input. At least 1, unless the capacity is 0.
    uint32_t input_rows;
    // For a gather: a multiple of 2.
    uint32_t row_bytes;
} VksortStepDesc;

// The ranges of one step: exactly those that its description calls for.
// They need only hold what is recorded. An index past the end of a range is skipped.
typedef struct {
    uint32_t struct_size;
    // The sorted keys, the words to sum, the rows to gather from, or the permutation.
    VksortRange input;
    VksortRange output;
    // For a gather.
    VksortRange indices;
    // For a prefix sum. A later sort or step can take this range as its `count`.
    VksortRange total;
    VksortRange count;
    // As `vksort_step_scratch` asks. It may hold garbage.
    VksortRange scratch;
} VksortStepBuffers;

// What a validator found.
typedef struct {
    uint32_t struct_size;
    // Whether both recordings ran and found no fault.
    VkBool32 ok;
    // Of the entries that the result should hold.
    uint64_t checksum_before;
    // Of those that it holds.
    uint64_t checksum_after;
    uint32_t keys_checked;
    // Keys that belong before their predecessor.
    uint32_t inversions;
    // Keys that equal their predecessor without having a greater index.
    uint32_t unstable_ties;
    // Indices outside their run.
    uint32_t bad_indices;
    // The first position with one of those three faults, or `UINT32_MAX`.
    uint32_t first_bad_index;
    // Whether something changed that the sort should have left alone.
    VkBool32 has_stray_writes;
    // The approximate sum of the steps down at all inversions.
    float disorder;
    // The verdict in words, NUL-terminated.
    char text[508];
} VksortReport;

#define VKSORT_KEY_U32 0

#define VKSORT_KEY_I32 1

#define VKSORT_KEY_F32 2

#define VKSORT_KEY_U64 3

#define VKSORT_KEY_I64 4

#define VKSORT_KEY_F64 5

// 16-bit keys lie two bytes apart. Their range includes the rest of its last 32-bit word, which keeps its value.
#define VKSORT_KEY_U16 6

#define VKSORT_KEY_I16 7

// IEEE half floats.
#define VKSORT_KEY_F16 8

// bfloat16: the high half of a `float`.
#define VKSORT_KEY_BF16 9

// IEEE 754 totalOrder: -NaN, -inf, ..., -0, +0, ..., +inf, +NaN.
#define VKSORT_FLOAT_ORDER_TOTAL 0

// Every NaN last, in both directions, and -0 equal to +0.
#define VKSORT_FLOAT_ORDER_NUMPY 1

// Every NaN is the largest key, so it comes first in a descending sort, and -0 equals +0.
#define VKSORT_FLOAT_ORDER_PYTORCH 2

#define VKSORT_PAYLOAD_NONE 0

#define VKSORT_PAYLOAD_VALUES_32 1

#define VKSORT_PAYLOAD_VALUES_64 2

// A generated `uint32_t`: the key's input position within its buffer, chunk or segment.
#define VKSORT_PAYLOAD_INDICES 3

// The key range holds 8-byte records, with a 32-bit key in bytes 0 to 3.
#define VKSORT_PAYLOAD_RECORD_KEY_FIRST 4

// The key range holds 8-byte records, with a 32-bit key in bytes 4 to 7.
#define VKSORT_PAYLOAD_RECORD_KEY_SECOND 5

#define VKSORT_LAYOUT_WHOLE 0

// Consecutive chunks of `chunk_length`. The last may be short.
#define VKSORT_LAYOUT_CHUNKS 1

// Such chunks, partly filled: `chunk_counts` holds one `uint32_t` for each.
#define VKSORT_LAYOUT_COUNTED_CHUNKS 2

// Adjacent segments, from `segment_capacity + 1` offsets.
#define VKSORT_LAYOUT_SEGMENT_OFFSETS 3

// Segments from begins and ends, each read every `segment_stride` words.
#define VKSORT_LAYOUT_SEGMENT_RANGES 4

#define VKSORT_DESTINATION_IN_PLACE 0

// In output ranges. The input stays untouched.
#define VKSORT_DESTINATION_OUTPUT 1

// The same, but only the values or indices are written.
#define VKSORT_DESTINATION_PAYLOAD_ONLY 2

// `subgroupSizeControl`. Pins the subgroup width.
#define VKSORT_FEATURE_SUBGROUP_SIZE_CONTROL (1 << 0)

// `computeFullSubgroups`.
#define VKSORT_FEATURE_COMPUTE_FULL_SUBGROUPS (1 << 1)

// `shaderBufferFloat32AtomicAdd`. Only validation uses it.
#define VKSORT_FEATURE_FLOAT_ATOMIC_ADD (1 << 2)

// `VK_KHR_push_descriptor`. Allows `vksort_record_with`.
#define VKSORT_FEATURE_PUSH_DESCRIPTORS (1 << 3)

// `VK_EXT_debug_utils`, on the instance. Names objects and labels phases.
#define VKSORT_FEATURE_DEBUG_UTILS (1 << 4)

// `vulkanMemoryModel`. vksort does not use it, but it then needs the device scope as well.
#define VKSORT_FEATURE_VULKAN_MEMORY_MODEL (1 << 5)

// `vulkanMemoryModelDeviceScope`.
#define VKSORT_FEATURE_VULKAN_MEMORY_MODEL_DEVICE_SCOPE (1 << 6)

// Native subgroup operations where their width is certain, otherwise shared memory.
#define VKSORT_SUBGROUPS_AUTO 0

// Native subgroup operations, or an error.
#define VKSORT_SUBGROUPS_NATIVE 1

// Shared memory.
#define VKSORT_SUBGROUPS_SHARED_MEMORY 2

// The call did what was asked.
#define VKSORT_SUCCESS 0

// An argument is missing or out of range, or options contradict each other.
#define VKSORT_ERROR_INVALID_ARGUMENT -1

// The request is past a limit of the device, of the library or of the prepared sort.
#define VKSORT_ERROR_LIMIT_EXCEEDED -2

// The device, or the way it was created, cannot do what was asked.
#define VKSORT_ERROR_UNSUPPORTED -3

// A Vulkan call ran out of host or device memory.
#define VKSORT_ERROR_OUT_OF_MEMORY -4

// A Vulkan call reported that the device is lost.
#define VKSORT_ERROR_DEVICE_LOST -5

// A Vulkan call failed in another way.
#define VKSORT_ERROR_VULKAN -6

// A bug in vksort. Discard the command buffer, if the call took one.
#define VKSORT_ERROR_INTERNAL -7

// From sorted keys, the `segments + 1` offsets that `VKSORT_LAYOUT_SEGMENT_OFFSETS` takes.
// Word `s` is the number of keys in segments below `s`.
#define VKSORT_STEP_OFFSETS 1

// For each `uint32_t` the sum of those before it, and in `total` the sum of all, which stops at `UINT32_MAX`.
#define VKSORT_STEP_PREFIX_SUM 2

// `output[i] = input[indices[i]]`, for rows. An index that is not below `input_rows` is skipped.
#define VKSORT_STEP_GATHER 3

// `output[input[i]] = i`. The input may be a culled list. An index that is not below the capacity is skipped.
#define VKSORT_STEP_INVERSE_PERMUTATION 4

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Records many sorts, of any descriptions, that run side by side and share their barriers. It allocates nothing.
// A range that one sort writes, its scratch included, must not overlap a range of another. A fault of any entry is
// `VKSORT_ERROR_INVALID_ARGUMENT`, and the message gives its position.
//
// # Safety
// As for `vksort_record`, for each sort, but they need no barriers between them. `entries` has `entry_count` entries.
VksortResult vksort_record_batch(const VksortSorter *sorter,
                                 VkCommandBuffer commands,
                                 const VksortBatchEntry *entries,
                                 uint32_t entry_count);

// Checks a range of keys and makes its descriptors. Compiles nothing.
//
// # Safety
// The range lies within a buffer that has memory bound.
VksortResult vksort_bitonic_bind(const VksortSorter *sorter, VksortRange keys, VksortBitonicData **data);

void vksort_bitonic_data_destroy(VksortBitonicData *data);

// Compiles the pipeline for these sizes now, so that `vksort_bitonic_execute` will not.
VksortResult vksort_bitonic_warm_up(const VksortSorter *sorter, uint32_t chunk_size, uint32_t group_size);

// Records an ascending sort of each chunk among the first `total_size` keys, in place.
// `group_size` is a power of two up to 1,024, and `chunk_size` a power of two up to `group_size`.
//
// # Safety
// As for `vksort_record`, with `data` as the object to keep.
VksortResult vksort_bitonic_execute(const VksortBitonicData *data,
                                    VkCommandBuffer commands,
                                    uint32_t total_size,
                                    uint32_t chunk_size,
                                    uint32_t group_size);

// Tells which features and extensions are worth enabling, before the device exists.
//
// # Safety
// `desc` has a valid API version, loader, instance and physical device. The rest is ignored.
VksortResult vksort_recommend(const VksortDeviceDesc *desc, VksortRecommendation *recommendation);

// Compiles a probe that writes to `result`, which starts at a multiple of 16 bytes.
//
// # Safety
// As for `vksort_sorter_create`. `result` lies within a buffer that has memory bound.
VksortResult vksort_probe_create(const VksortDeviceDesc *desc, VksortRange result, VksortProbe **probe);

void vksort_probe_destroy(VksortProbe *probe);

// Records the dispatch.
//
// # Safety
// As for `vksort_record`, with `probe` as the object to keep.
VksortResult vksort_probe_record(const VksortProbe *probe, VkCommandBuffer commands);

// The cause of this thread's last error, in UTF-8. Never NULL. Valid until the thread's next error, or its end.
const char *vksort_error_message(void);

// Prepares one sort for rows of any shape, and compiles the few pipelines that serve them all.
// `desc` has a chunk layout. Its `capacity`, `chunk_length` and `top_k` are maxima.
// The ranges, scratch included, need only hold the shapes that are recorded.
//
// # Safety
// `desc` has `struct_size` bytes.
VksortResult vksort_prepare_shapes(const VksortSorter *sorter, const VksortSortDesc *desc, VksortPrepared **prepared);

// Tells how many pipelines `vksort_prepare` would compile, or wait for.
//
// # Safety
// `desc` has `struct_size` bytes.
VksortResult vksort_pipelines_to_prepare(const VksortSorter *sorter, const VksortSortDesc *desc, uint32_t *pipelines);

// The same for `vksort_prepare_shapes`.
//
// # Safety
// `desc` has `struct_size` bytes.
VksortResult vksort_pipelines_to_prepare_shapes(const VksortSorter *sorter,
                                                const VksortSortDesc *desc,
                                                uint32_t *pipelines);

// Tells the scratch range that one shape needs, or with a NULL `shape`, the one that serves every recording.
//
// # Safety
// Both structs have `struct_size` bytes.
VksortResult vksort_shape_scratch(const VksortPrepared *prepared, const VksortShape *shape, VksortScratch *scratch);

// As `vksort_record`, for a sort from `vksort_prepare_shapes`.
//
// # Safety
// As for `vksort_record`. `shape` has `struct_size` bytes.
VksortResult vksort_record_shape(const VksortBound *bound, VkCommandBuffer commands, const VksortShape *shape);

// As `vksort_record_with`, for a sort from `vksort_prepare_shapes`.
//
// # Safety
// As for `vksort_record_with`. `shape` has `struct_size` bytes.
VksortResult vksort_record_shape_with(const VksortPrepared *prepared,
                                      VkCommandBuffer commands,
                                      const VksortBuffers *buffers,
                                      const VksortShape *shape);

// The stages of everything that vksort records, for your barriers before and after it.
VkPipelineStageFlags vksort_stages(void);

// The accesses of everything that vksort records, for the same barriers.
VkAccessFlags vksort_access(void);

// Tells the scratch range that a sort needs. Compiles nothing.
//
// # Safety
// Both structs have `struct_size` bytes.
VksortResult vksort_scratch(const VksortSorter *sorter, const VksortSortDesc *desc, VksortScratch *scratch);

// Picks the kernels, and compiles those that are new to the sorter.
//
// # Safety
// `desc` has `struct_size` bytes.
VksortResult vksort_prepare(const VksortSorter *sorter, const VksortSortDesc *desc, VksortPrepared **prepared);

void vksort_prepared_destroy(VksortPrepared *prepared);

// Checks the ranges and makes descriptors for them.
//
// # Safety
// Each range lies within a buffer that has memory bound and storage usage, and scratch the usage that it asks for.
// A written range shares no memory with another buffer's.
VksortResult vksort_bind(const VksortPrepared *prepared, const VksortBuffers *buffers, VksortBound **bound);

// Swaps the ranges. After an error the old ones are still bound.
//
// # Safety
// As for `vksort_bind`. No command buffer that `bound` recorded into is pending, or is submitted again.
VksortResult vksort_rebind(VksortBound *bound, const VksortBuffers *buffers);

void vksort_bound_destroy(VksortBound *bound);

// Records a sort of `key_count` keys in `segment_count` segments, which may be `VKSORT_ALL_SEGMENTS`.
// Other layouts take that constant or 0. Where a count is on the GPU, this one is its upper bound, and 0 stands for
// the capacity. Otherwise 0 keys are an empty sort, and keys in 0 segments are an error.
// It replaces the bound compute pipeline, compute descriptor sets and push constants.
//
// # Safety
// `commands` is recording for a compute queue, outside a render pass and conditional rendering. Your barriers order
// the sort against every other use of its ranges. `bound` and the buffers live as long as `commands` may run.
VksortResult vksort_record(const VksortBound *bound,
                           VkCommandBuffer commands,
                           uint32_t key_count,
                           uint32_t segment_count);

// Binds and records in one step, for buffers that change each frame. Needs `VKSORT_FEATURE_PUSH_DESCRIPTORS`.
//
// # Safety
// As for `vksort_bind` and `vksort_record`, with `prepared` as the object to keep.
VksortResult vksort_record_with(const VksortPrepared *prepared,
                                VkCommandBuffer commands,
                                const VksortBuffers *buffers,
                                uint32_t key_count,
                                uint32_t segment_count);

// As `vksort_record`, with one timestamp before the sort and one after each phase. `written` gets their number.
//
// # Safety
// As for `vksort_record`. `pool` has `vksort_max_timestamps` queries from `first_query`, reset when the commands run.
VksortResult vksort_record_timed(const VksortBound *bound,
                                 VkCommandBuffer commands,
                                 uint32_t key_count,
                                 uint32_t segment_count,
                                 VkQueryPool pool,
                                 uint32_t first_query,
                                 uint32_t *written);

// The most queries that `vksort_record_timed` writes, or 0 for NULL.
uint32_t vksort_max_timestamps(const VksortPrepared *prepared);

// Tells the name of the phase between timestamps `phase` and `phase + 1`. It is valid as long as `prepared`.
VksortResult vksort_phase_name(const VksortPrepared *prepared,
                               uint32_t key_count,
                               uint32_t segment_count,
                               uint32_t phase,
                               const char **name);

// Reads the device's capabilities and picks a subgroup path. Compiles nothing.
//
// # Safety
// The handles, the pipeline cache and the callbacks outlive the sorter and everything made from it.
VksortResult vksort_sorter_create(const VksortDeviceDesc *desc, VksortSorter **sorter);

// Accepts NULL, as every destroy function does.
void vksort_sorter_destroy(VksortSorter *sorter);

// Tells which path the sorter took, and why.
//
// # Safety
// `info` has `struct_size` bytes.
VksortResult vksort_sorter_info(const VksortSorter *sorter, VksortSorterInfo *info);

// Compiles the kernels of a step, unless the sorter has them already.
//
// # Safety
// `desc` has `struct_size` bytes.
VksortResult vksort_step_prepare(const VksortSorter *sorter, const VksortStepDesc *desc, VksortPreparedStep **prepared);

void vksort_prepared_step_destroy(VksortPreparedStep *prepared);

// Tells the scratch range that a step needs. Only a prefix sum needs any.
//
// # Safety
// `scratch` has `struct_size` bytes.
VksortResult vksort_step_scratch(const VksortPreparedStep *prepared, VksortScratch *scratch);

// Checks the ranges and makes descriptors for them.
//
// # Safety
// As for `vksort_bind`.
VksortResult vksort_step_bind(const VksortPreparedStep *prepared,
                              const VksortStepBuffers *buffers,
                              VksortBoundStep **bound);

// Swaps the ranges. After an error the old ones are still bound.
//
// # Safety
// As for `vksort_rebind`.
VksortResult vksort_step_rebind(VksortBoundStep *bound, const VksortStepBuffers *buffers);

void vksort_bound_step_destroy(VksortBoundStep *bound);

// Records the step for `count` keys, words or indices. With `gpu_count` it is their upper bound, and 0 stands for
// the capacity.
//
// # Safety
// As for `vksort_record`.
VksortResult vksort_step_record(const VksortBoundStep *bound, VkCommandBuffer commands, uint32_t count);

// Binds and records at once, for buffers that change each frame. Needs `VKSORT_FEATURE_PUSH_DESCRIPTORS`.
//
// # Safety
// As for `vksort_record_with`.
VksortResult vksort_step_record_with(const VksortPreparedStep *prepared,
                                     VkCommandBuffer commands,
                                     const VksortStepBuffers *buffers,
                                     uint32_t count);

// Compiles the check of sorts that fit `desc`.
//
// # Safety
// `desc` has `struct_size` bytes.
VksortResult vksort_validator_create(const VksortSorter *sorter,
                                     const VksortSortDesc *desc,
                                     VksortValidator **validator);

void vksort_validator_destroy(VksortValidator *validator);

// Tells the validator's own scratch range, apart from the sort's.
//
// # Safety
// `scratch` has `struct_size` bytes.
VksortResult vksort_validator_scratch(const VksortValidator *validator, VksortScratch *scratch);

// Takes the sort's ranges, which it only reads, and the validator's own scratch range.
//
// # Safety
// As for `vksort_bind`.
VksortResult vksort_validator_bind(const VksortValidator *validator,
                                   const VksortBuffers *buffers,
                                   VksortRange scratch,
                                   VksortBoundValidator **bound);

void vksort_bound_validator_destroy(VksortBoundValidator *bound);

// Records the checksums of the unsorted data. The counts are those of the sort.
//
// # Safety
// As for `vksort_record`. That includes a barrier between this and the sort.
VksortResult vksort_validator_record_before(const VksortBoundValidator *bound,
                                            VkCommandBuffer commands,
                                            uint32_t key_count,
                                            uint32_t segment_count);

// Records the check of the sorted data.
//
// # Safety
// As for `vksort_record`. That includes a barrier between the sort and this.
VksortResult vksort_validator_record_after(const VksortBoundValidator *bound,
                                           VkCommandBuffer commands,
                                           uint32_t key_count,
                                           uint32_t segment_count);

// Interprets the words that were read back. A faulty sort is still a success here: see `ok`.
//
// # Safety
// `words` has `VKSORT_REPORT_WORDS` words, and `report` has `struct_size` bytes.
VksortResult vksort_report_read(const uint32_t *words, VksortReport *report);

// The library's version, as "major.minor.patch".
const char *vksort_version(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* VKSORT_H */
