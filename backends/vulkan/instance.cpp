#include "backends/vulkan/instance.hpp"

#include <dlfcn.h>

#include <array>
#include <utility>

#include "core/base/error.hpp"

namespace acrender::backends::vulkan {
namespace {

constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";
constexpr std::size_t messages_shown = 3;

PFN_vkGetInstanceProcAddr open_loader() {
    void* library = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
    void* entry = library != nullptr ? dlsym(library, "vkGetInstanceProcAddr") : nullptr;
    if (entry == nullptr) {
        base::fail_unsupported(
            "the Vulkan loader is missing ({}). Install libvulkan1 and mesa-vulkan-drivers.", dlerror());
    }
    return reinterpret_cast<PFN_vkGetInstanceProcAddr>(entry);
}

[[noreturn]] void fail_without_driver(const std::string& cause) {
    base::fail_unsupported(
        "there is no Vulkan driver ({}). Install mesa-vulkan-drivers, or your GPU's driver.", cause);
}

}  // namespace

std::string describe(VkResult result) {
    switch (result) {
        case VK_ERROR_OUT_OF_HOST_MEMORY:
            return "out of memory";
        case VK_ERROR_OUT_OF_DEVICE_MEMORY:
            return "out of device memory";
        case VK_ERROR_INITIALIZATION_FAILED:
            return "initialisation failed";
        case VK_ERROR_DEVICE_LOST:
            return "the device was lost";
        case VK_ERROR_INCOMPATIBLE_DRIVER:
            return "none is compatible";
        case VK_ERROR_TOO_MANY_OBJECTS:
            return "too many objects";
        default:
            return base::format("VkResult {}", static_cast<int>(result));
    }
}

std::shared_ptr<Instance> Instance::get(bool validate) {
    if (validate) return std::make_shared<Instance>(true);
    // It is never destroyed: at exit, the driver's own destructors may already have run.
    static const auto* const shared = new std::shared_ptr<Instance>(std::make_shared<Instance>(false));
    return *shared;
}

Instance::Instance(bool validate) {
    const PFN_vkGetInstanceProcAddr address_of = open_loader();
    const auto create = reinterpret_cast<PFN_vkCreateInstance>(address_of(nullptr, "vkCreateInstance"));

    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .pApplicationName = "acrender",
                                           .apiVersion = VK_API_VERSION_1_3};
    const VkValidationFeatureEnableEXT checks = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT features = {.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                              .enabledValidationFeatureCount = 1,
                                              .pEnabledValidationFeatures = &checks};
    // The loader itself provides debug utils, and the layer the validation features.
    const std::array extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                   VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pNext = validate ? &features : nullptr,
                                       .pApplicationInfo = &application,
                                       .enabledLayerCount = validate ? 1U : 0U,
                                       .ppEnabledLayerNames = &validation_layer,
                                       .enabledExtensionCount = validate ? 2U : 1U,
                                       .ppEnabledExtensionNames = extensions.data()};
    const VkResult result = create(&info, nullptr, &handle_);
    if (validate && (result == VK_ERROR_LAYER_NOT_PRESENT || result == VK_ERROR_EXTENSION_NOT_PRESENT)) {
        base::fail_unsupported("Vulkan's validation layer did not load. Install vulkan-validationlayers.");
    }
    if (result != VK_SUCCESS) fail_without_driver(describe(result));

#define ACRENDER_LOAD(name) vk.name = reinterpret_cast<PFN_vk##name>(address_of(handle_, "vk" #name));
    ACRENDER_INSTANCE_FUNCTIONS(ACRENDER_LOAD)
#undef ACRENDER_LOAD

    if (validate) {
        const VkDebugUtilsMessengerCreateInfoEXT messenger = {
            .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
            .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                               VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
            .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
            .pfnUserCallback = on_message,
            .pUserData = this};
        if (vk.CreateDebugUtilsMessengerEXT(handle_, &messenger, nullptr, &messenger_) != VK_SUCCESS) {
            close();
            base::fail_run("Vulkan's validation layer cannot report its messages");
        }
    }
    devices = enumerate<VkPhysicalDevice>([&](std::uint32_t* count, VkPhysicalDevice* items) {
        if (vk.EnumeratePhysicalDevices(handle_, count, items) < 0) *count = 0;
    });
    if (devices.empty()) {
        close();
        fail_without_driver("none found a device");
    }
}

Instance::~Instance() {
    close();
    if (message_count_ > 0) base::warn("Vulkan's validation reported, as the device closed:" + messages_);
}

void Instance::close() {
    if (messenger_ != VK_NULL_HANDLE) vk.DestroyDebugUtilsMessengerEXT(handle_, messenger_, nullptr);
    vk.DestroyInstance(handle_, nullptr);
}

VkBool32 Instance::on_message(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                              const VkDebugUtilsMessengerCallbackDataEXT* message, void* instance) {
    Instance& self = *static_cast<Instance*>(instance);
    const std::lock_guard lock(self.messages_mutex_);
    if (self.message_count_++ < messages_shown) {
        self.messages_ +=
            base::format("\n  {}: {}", message->pMessageIdName != nullptr ? message->pMessageIdName : "",
                         message->pMessage);
    }
    return VK_FALSE;
}

void Instance::raise_messages() {
    if (messenger_ == VK_NULL_HANDLE) return;
    const std::lock_guard lock(messages_mutex_);
    if (message_count_ == 0) return;
    base::fail_run("Vulkan's validation reported {} message(s):{}", std::exchange(message_count_, 0),
                   std::exchange(messages_, {}));
}

}  // namespace acrender::backends::vulkan
