// Stands in for an engine: a Vulkan 1.1 device, mapped buffers and one command buffer. It knows nothing of vksort.
// Include vulkan.h or volk.h first.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

#define REQUIRE(condition) \
    ((condition) ? void() : (std::fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), std::exit(1)))
#define VK(call) REQUIRE((call) >= VK_SUCCESS)

template <typename T> T with_type(VkStructureType type) {
    T info{};
    info.sType = type;
    return info;
}

struct Buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    VkDeviceSize size;
    uint32_t *words;
};

class Engine {
public:
    static constexpr uint32_t api_version = VK_API_VERSION_1_1;
    VkInstance instance{};
    VkPhysicalDevice physical_device{};
    VkDevice device{};

    // `choose_extensions` runs when the instance and the physical device exist.
    explicit Engine(const std::function<std::vector<const char *>(const Engine &)> &choose_extensions = {}) {
        auto application = with_type<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
        application.apiVersion = api_version;
        auto info = with_type<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
        info.pApplicationInfo = &application;
        VK(vkCreateInstance(&info, nullptr, &instance));
        uint32_t count = 1;
        std::vector<const char *> extensions;
#ifdef VOLK_HEADER_VERSION
        volkLoadInstance(instance);
#endif
        VK(vkEnumeratePhysicalDevices(instance, &count, &physical_device));
        REQUIRE(count == 1);
        if (choose_extensions) extensions = choose_extensions(*this);
        create_device(extensions);
    }

    Engine(const Engine &) = delete;

    ~Engine() {
        for (const Buffer &buffer : buffers) {
            vkDestroyBuffer(device, buffer.handle, nullptr);
            vkFreeMemory(device, buffer.memory, nullptr);
        }
        vkDestroyCommandPool(device, pool, nullptr);
        vkDestroyDevice(device, nullptr);
        vkDestroyInstance(instance, nullptr);
    }

    // Host-visible, to keep this short. A real engine sorts in device-local memory.
    Buffer create_buffer(VkDeviceSize size, VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT) {
        Buffer buffer{{}, {}, size, nullptr};
        auto info = with_type<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
        info.size = size > 0 ? size : 1;
        info.usage = usage;
        VK(vkCreateBuffer(device, &info, nullptr, &buffer.handle));
        VkMemoryRequirements needs;
        vkGetBufferMemoryRequirements(device, buffer.handle, &needs);
        auto allocation = with_type<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
        allocation.allocationSize = needs.size;
        allocation.memoryTypeIndex = coherent_memory_type(needs.memoryTypeBits);
        VK(vkAllocateMemory(device, &allocation, nullptr, &buffer.memory));
        VK(vkBindBufferMemory(device, buffer.handle, buffer.memory, 0));
        void *mapped;
        VK(vkMapMemory(device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &mapped));
        buffer.words = static_cast<uint32_t *>(mapped);
        return buffers.emplace_back(buffer);
    }

    // Records the command buffer, runs it and waits.
    void submit(const std::function<void(VkCommandBuffer)> &record) {
        VK(vkResetCommandPool(device, pool, 0));
        auto begin = with_type<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
        VK(vkBeginCommandBuffer(commands, &begin));
        record(commands);
        VK(vkEndCommandBuffer(commands));
        auto submission = with_type<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
        submission.commandBufferCount = 1;
        submission.pCommandBuffers = &commands;
        VK(vkQueueSubmit(queue, 1, &submission, VK_NULL_HANDLE));
        VK(vkQueueWaitIdle(queue));
    }

    static void barrier(VkCommandBuffer commands, VkPipelineStageFlags from_stages, VkAccessFlags from_access,
                        VkPipelineStageFlags to_stages, VkAccessFlags to_access) {
        VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, from_access, to_access};
        vkCmdPipelineBarrier(commands, from_stages, to_stages, 0, 1, &memory, 0, nullptr, 0, nullptr);
    }

private:
    VkQueue queue{};
    VkCommandPool pool{};
    VkCommandBuffer commands{};
    std::vector<Buffer> buffers;

    void create_device(const std::vector<const char *> &extensions) {
        const float priority = 1;
        auto queues = with_type<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
        queues.queueFamilyIndex = compute_family();
        queues.queueCount = 1;
        queues.pQueuePriorities = &priority;
        auto info = with_type<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
        info.queueCreateInfoCount = 1;
        info.pQueueCreateInfos = &queues;
        info.enabledExtensionCount = static_cast<uint32_t>(extensions.size());
        info.ppEnabledExtensionNames = extensions.data();
        VK(vkCreateDevice(physical_device, &info, nullptr, &device));
        vkGetDeviceQueue(device, queues.queueFamilyIndex, 0, &queue);

        auto pool_info = with_type<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
        pool_info.queueFamilyIndex = queues.queueFamilyIndex;
        VK(vkCreateCommandPool(device, &pool_info, nullptr, &pool));
        auto allocation = with_type<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
        allocation.commandPool = pool;
        allocation.commandBufferCount = 1;
        VK(vkAllocateCommandBuffers(device, &allocation, &commands));
    }

    uint32_t compute_family() const {
        uint32_t count = 0, family = 0;
        vkGetPhysicalDeviceQueueFamilyProperties(physical_device, &count, nullptr);
        std::vector<VkQueueFamilyProperties> families(count);
        vkGetPhysicalDeviceQueueFamilyProperties(physical_device, &count, families.data());
        while (!(families.at(family).queueFlags & VK_QUEUE_COMPUTE_BIT)) family++;
        return family;
    }

    // Vulkan promises such a type for every buffer.
    uint32_t coherent_memory_type(uint32_t allowed) const {
        VkPhysicalDeviceMemoryProperties memory;
        vkGetPhysicalDeviceMemoryProperties(physical_device, &memory);
        const VkMemoryPropertyFlags wanted = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
        uint32_t type = 0;
        while (!(allowed >> type & 1) || (memory.memoryTypes[type].propertyFlags & wanted) != wanted) type++;
        return type;
    }
};
