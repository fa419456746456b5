#pragma once

// The words of the .atp format of Radeon Compute Profiler and CodeXL, and the fields that its columns become.

#include <string>
#include <string_view>

namespace lanescope::atp {

inline constexpr std::string_view kVersionKey = "TraceFileVersion";
inline constexpr std::string_view kRule = "=====";

// The endings of the sections' titles.
inline constexpr std::string_view kCallsTitle = "API Trace Output";
inline constexpr std::string_view kTimesTitle = "Timestamp Output";
inline constexpr std::string_view kPacketsTitle = "Kernel Timestamp Output";
inline constexpr std::string_view kSitesTitle = "Stack Trace Output";
inline constexpr std::string_view kMarkersTitle = "Perfmarker Output";
/// An export's last section: the manifest, a line for each record, and kOwnEnd. A record is two JSON objects
/// with a tab between them: the columns of csv_layout.h, and the fields.
inline constexpr std::string_view kOwnTitle = "Lanescope Records";
inline constexpr std::string_view kOwnEnd = "end";

inline constexpr std::string_view kBeginMarker = "clBeginPerfMarker";
inline constexpr std::string_view kEndMarker = "clEndPerfMarker";
inline constexpr std::string_view kNamingEndMarker = "clEndPerfMarkerEx";
inline constexpr std::string_view kDefaultGroup = "Default";

inline constexpr std::string_view kDispatchPacket = "HSA_PACKET_TYPE_KERNEL_DISPATCH";

namespace field {

// Of a call.
/// Then its position, for one that has no name.
inline constexpr std::string_view kArgumentPrefix = "argument ";
/// What is no status, such as a handle.
inline constexpr std::string_view kReturned = "returned";
inline constexpr std::string_view kComment = "comment";
inline constexpr std::string_view kSiteFunction = "call site function";
inline constexpr std::string_view kSiteLine = "call site line";
inline constexpr std::string_view kSiteFile = "call site file";
inline constexpr std::string_view kSiteAddress = "call site address";

// Of device work.
inline constexpr std::string_view kCommand = "command";
inline constexpr std::string_view kCommandType = "command type";
inline constexpr std::string_view kQueue = "queue handle";
inline constexpr std::string_view kContextId = "context id";
inline constexpr std::string_view kContext = "context handle";
inline constexpr std::string_view kKernel = "kernel handle";
/// These two keep the times of a command that is untimed.
inline constexpr std::string_view kStarted = "started";
inline constexpr std::string_view kEnded = "ended";
inline constexpr std::string_view kAgent = "agent handle";
inline constexpr std::string_view kPacketId = "packet id";
inline constexpr std::string_view kPacket = "packet";

}  // namespace field

/// Makes one word of a name.
std::string escaped(std::string_view name);
std::string unescaped(std::string_view word);

}  // namespace lanescope::atp
