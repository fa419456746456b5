#include "capture/hip/definitions.h"

#include <pthread.h>

#include "capture/hip/dump_gate.h"
#include "capture/hip/timing.h"
#include "capture/spool/guest.h"
#include "capture/spool/name_pattern.h"
#include "hip_functions.h"

namespace lanescope::hip {
namespace {

constinit std::mutex mutex;
constinit std::atomic<bool> enumerationDefined[kEnumerationCount];

/// A forked child that has made no call of its own yet. Should it only exit, it is not a process of the
/// capture.
constinit std::atomic<bool> isIdleChild = false;

/// The compiler makes these calls when a program starts or ends.
bool isImplicit(std::string_view name) {
    return name.starts_with("__hipRegister") || name.starts_with("__hipUnregister");
}

/// A child has a spool file of its own, in which nothing is defined yet.
void startOverInChild() {
    for (std::size_t i = 0; i < kFunctionCount; ++i) treatments[i] = Treatment::Undefined;
    for (std::atomic<bool>& defined : enumerationDefined) defined = false;
    isIdleChild = true;
    restartTimingInChild();
    reopenGateInChild();
    mutex.unlock();
}

bool isExcluded(const char* name) {
    const spool::Settings& settings = spool::recording()->settings;
    if (!settings.exclude) return false;
    static const auto* const pattern = new spool::NamePattern(settings.excludePattern);
    return pattern->isFoundIn(name);
}

bool defineEnumeration(std::uint32_t id) {
    if (id == 0 || enumerationDefined[id - 1]) return true;
    spool::EnumerationRecord record{.id = id, .name = kEnumerations[id - 1].name};
    for (const EnumeratorInfo& enumerator : kEnumerations[id - 1].enumerators) {
        record.values.push_back(enumerator.value);
        record.names.emplace_back(enumerator.name);
    }
    if (!spool::store(record)) return false;
    enumerationDefined[id - 1] = true;
    return true;
}

spool::ValueLayout::Place placeOf(Source source) {
    using Place = spool::ValueLayout::Place;
    return source == Source::Argument ? Place::Arguments
           : source == Source::Text   ? Place::Text
                                      : Place::OutValues;
}

bool storeDefinition(Function function) {
    const FunctionInfo& info = infoOf(function);
    spool::FunctionRecord record{.id = toNumber(function),
                                 .name = info.name,
                                 .argumentBytes = info.argumentBytes,
                                 .results = info.results,
                                 .excluded = isExcluded(info.name),
                                 .implicit = isImplicit(info.name)};
    for (const ValueInfo& value : info.values) {
        if (!defineEnumeration(value.enumeration)) return false;
        record.parameters.push_back({value.name,
                                     value.type,
                                     {placeOf(value.source), value.kind, value.offset, value.size},
                                     value.enumeration});
    }
    return defineEnumeration(info.results) && spool::store(record);
}

}  // namespace

constinit std::atomic<Treatment> treatments[kFunctionCount];

Treatment define(Function function) {
    if (isIdleChild && function == Function::__hipUnregisterFatBinary) return Treatment::PassThrough;
    isIdleChild = false;
    const spool::ErrnoGuard errnoGuard;
    Treatment treatment = Treatment::PassThrough;
    if (spool::recording()) {
        // After the spool's own handlers, so that a fork takes the two locks in the order that we do.
        [[maybe_unused]] static const int once =
            ::pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, startOverInChild);
        startTiming();
        if (!storeDefinition(function)) return Treatment::Undefined;
        treatment = Treatment::Record;
    }
    treatments[toNumber(function)] = treatment;
    return treatment;
}

std::mutex& registryMutex() {
    return mutex;
}

void warn(std::string sentence) {
    spool::store(spool::WarningRecord{std::move(sentence)});
}

}  // namespace lanescope::hip
