// Shared virtual memory, on which HIP builds managed memory.

#include "capture/emulator/api/support.h"

using namespace lanescope::emulator;

namespace {

bool setsAccess(std::uint64_t attribute) {
    return attribute >= HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE &&
           attribute <= HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS;
}

ManagedMemory::Attribute inPlaceFor(std::uint64_t agent) {
    return {HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE, agent};
}

}  // namespace

extern "C" {

hsa_status_t hsa_amd_svm_attributes_set(void* ptr, size_t size, hsa_amd_svm_attribute_pair_t* attribute_list,
                                        size_t attribute_count) {
    return withRuntime([&](Runtime& runtime) {
        ManagedMemory& managed = runtime.managedMemory();
        for (const auto& [attribute, value] : std::span(attribute_list, attribute_count)) {
            if (!setsAccess(attribute)) {
                managed.set(addressOf(ptr), size, {attribute}, value);
                continue;
            }
            const bool inPlace = attribute == HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE;
            managed.set(addressOf(ptr), size, inPlaceFor(value), inPlace ? 1 : 0);
            if (attribute == HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE) {
                managed.announce(runtime.cpu().mainPool(), {static_cast<std::byte*>(ptr), size});
            }
        }
        return HSA_STATUS_SUCCESS;
    });
}

hsa_status_t hsa_amd_svm_attributes_get(void* ptr, size_t size, hsa_amd_svm_attribute_pair_t* attribute_list,
                                        size_t attribute_count) {
    return withRuntime([&](Runtime& runtime) {
        ManagedMemory& managed = runtime.managedMemory();
        for (auto& [attribute, value] : std::span(attribute_list, attribute_count)) {
            if (attribute == HSA_AMD_SVM_ATTRIB_ACCESS_QUERY) {
                const bool inPlace = managed.get(addressOf(ptr), size, inPlaceFor(value)) == 1;
                attribute = inPlace ? HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE
                                    : HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE;
            } else {
                const bool isModel = attribute == HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG;
                value = managed.get(addressOf(ptr), size, {attribute})
                            .value_or(isModel ? HSA_AMD_SVM_GLOBAL_FLAG_INDETERMINATE : 0);
            }
        }
        return HSA_STATUS_SUCCESS;
    });
}

}  // extern "C"
