#include "core/import/rocprof/columns.h"

#include "core/base/strings.h"
#include "core/import/csv/csv_table.h"

namespace lanescope::import {
namespace {

/// Each word is a name, with its other spellings after bars.
constexpr std::string_view kColumns =
    "Start_Timestamp|BeginNs|start End_Timestamp|EndNs|Stop_Timestamp|end DispatchNs CompleteNs "
    "DurationNs|Duration "
    "Timestamp Process_Id|pid Thread_Id|tid Correlation_Id Dispatch_Id Index Guid Kind Domain Function "
    "Operation "
    "Message Name Agent_Id|gpu-id|dev-id Queue_Id Queue_Index Stream_Id Kernel_Id Kernel_Name Grid_Size|grd "
    "Grid_Size_X Grid_Size_Y Grid_Size_Z Workgroup_Size|wgr Workgroup_Size_X Workgroup_Size_Y "
    "Workgroup_Size_Z "
    "LDS_Block_Size|lds|Group_Segment_Size|LDS_Per_Workgroup "
    "Scratch_Size|scr|Private_Segment_Size|Scratch_Per_Workitem "
    "VGPR_Count|vgpr|arch_vgpr|arch_vgpr_count Accum_VGPR_Count|accum_vgpr SGPR_Count|sgpr Wave_Size fbar "
    "sig obj "
    "Direction Source_Agent_Id|src_agent_id Destination_Agent_Id|dst_agent_id Bytes Allocation_Size Address "
    "Counter_Name Counter_Value Node_Id Logical_Node_Id Agent_Type Product_Name ROCTX_ID Calls "
    "TotalDurationNs";

TextMap<std::string_view> makeNames() {
    TextMap<std::string_view> names;
    for (std::string_view rest = kColumns; !rest.empty();) {
        std::string_view spellings = takeUpTo(rest, ' ');
        const std::string_view name = spellings.substr(0, spellings.find('|'));
        while (!spellings.empty()) names.emplace(plainColumnName(takeUpTo(spellings, '|')), name);
    }
    return names;
}

}  // namespace

std::optional<std::string_view> rocprofColumn(std::string_view spelling) {
    static const TextMap<std::string_view> names = makeNames();
    const auto found = names.find(plainColumnName(spelling));
    return found != names.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace lanescope::import
