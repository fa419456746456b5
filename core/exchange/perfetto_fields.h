#pragma once

// The numbers of the fields that Lanescope reads or writes in Perfetto's messages, by message.

#include <cstdint>

namespace lanescope::perfetto {

using Tag = std::uint32_t;

/// The one field of the file.
inline constexpr Tag kPacket = 1;

namespace packet {
inline constexpr Tag kFtrace = 1, kClockSnapshot = 6, kTimestamp = 8, kSequence = 10, kTrackEvent = 11,
                     kInterned = 12, kFlags = 13, kStateCleared = 41, kPreviousDropped = 42, kThread = 44,
                     kDeflated = 50, kGpuCounters = 52, kGpuStage = 53, kClock = 58, kDefaults = 59,
                     kDescriptor = 60, kPerfSample = 66, kFirstOnSequence = 87, kZstd = 133;
inline constexpr std::uint64_t kClearsState = 1, kNeedsState = 2;
}  // namespace packet

namespace event {
inline constexpr Tag kDeltaMicroseconds = 1, kCategoryIds = 3, kAnnotations = 4, kLegacy = 6, kType = 9,
                     kNameId = 10, kTrack = 11, kMicroseconds = 16, kCategories = 22, kName = 23,
                     kCounterValue = 30, kOldFlows = 36, kOldEndingFlows = 42, kRealCounterValue = 44,
                     kFlows = 47, kEndingFlows = 48, kGpuWork = 3000;
inline constexpr std::uint64_t kBegin = 1, kEnd = 2, kInstant = 3, kCounter = 4;
}  // namespace event

namespace legacy_event {
inline constexpr Tag kNameId = 1, kPhase = 2, kMicroseconds = 3, kId = 6, kLocalId = 10, kGlobalId = 11;
}

namespace descriptor {
inline constexpr Tag kUuid = 1, kName = 2, kProcess = 3, kThread = 4, kParent = 5, kCounter = 8,
                     kStaticName = 10, kChildOrder = 11, kRank = 12, kAtraceName = 13, kDescription = 14;
inline constexpr std::uint64_t kExplicitOrder = 3;
}  // namespace descriptor

/// Of both a process and a thread.
namespace task {
inline constexpr Tag kPid = 1, kTid = 2, kThreadName = 5, kProcessName = 6, kReferenceMicroseconds = 6;
}

namespace counter {
inline constexpr Tag kUnit = 3, kMultiplier = 4, kIsIncremental = 5, kUnitName = 6;
inline constexpr std::uint64_t kNanoseconds = 1, kBytes = 3;
}  // namespace counter

namespace annotation {
inline constexpr Tag kNameId = 1, kBool = 2, kUnsigned = 3, kSigned = 4, kReal = 5, kText = 6, kPointer = 7,
                     kJson = 9, kName = 10, kMembers = 11, kElements = 12, kTextId = 17;
}

/// The tables of InternedData, and the first two fields of their entries.
namespace interned {
inline constexpr Tag kCategories = 1, kNames = 2, kAnnotationNames = 3, kGpuContexts = 23, kGpuLabels = 24,
                     kAnnotationTexts = 29, kGpuCounters = 47, kKernels = 1000, kKernelArgumentNames = 1001;
inline constexpr Tag kId = 1, kText = 2;
}  // namespace interned

namespace clock {
inline constexpr Tag kClocks = 1, kPrimary = 2;
inline constexpr Tag kId = 1, kTime = 2, kIsIncremental = 3, kMultiplier = 4;
inline constexpr std::uint64_t kRealTime = 1, kBootTime = 6, kFirstPrivate = 64, kLastPrivate = 127;
}  // namespace clock

namespace gpu_stage {
inline constexpr Tag kEventId = 1, kDuration = 2, kOldQueue = 3, kOldStage = 4, kContext = 5, kExtra = 6,
                     kOldLabels = 7, kGpu = 11, kQueue = 13, kStage = 14, kName = 17, kKernel = 19,
                     kNameId = 20, kLaunch = 21;
}

namespace gpu_counters {
inline constexpr Tag kDescriptor = 1, kValues = 2, kGpu = 3, kDescriptorId = 4;
}

/// An export's manifest is the description of a track with this name.
inline constexpr const char* kManifestTrack = "Lanescope manifest";

}  // namespace lanescope::perfetto
