#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/trace/catalog.h"
#include "core/trace/index.h"

namespace lanescope {

/// Where a Trace gets its contents. Any thread may call any method.
///
/// A record is named by its page and its index there. What turns out to be damaged adds a warning, and gives
/// nothing where a method can, or else throws Error.
class TraceStore {
public:
    virtual ~TraceStore() = default;

    virtual const Catalog& catalog() const = 0;
    /// It has a Sequence for each track of the catalog.
    virtual const Index& index() const = 0;
    virtual std::vector<std::string> warnings() const = 0;

    virtual std::shared_ptr<const std::vector<IndexEntry>> children(const IndexEntry& subtree) const = 0;
    virtual std::shared_ptr<const std::vector<Event>> events(const IndexEntry& page) const = 0;
    virtual std::shared_ptr<const std::vector<DrawItem>> summary(const IndexEntry& entry) const = 0;
    /// Fills `into`. The values last as long as what is returned.
    virtual std::shared_ptr<const void> values(const IndexEntry& page, std::size_t index,
                                               std::vector<Value>& into) const = 0;

    virtual Launch launch(const IndexEntry& page, std::size_t index) const = 0;
    virtual Dump dump(const IndexEntry& page, std::size_t index) const = 0;
    virtual AllocationLifetime allocation(const IndexEntry& page, std::size_t index) const = 0;
    virtual std::vector<std::uint64_t> chunksOf(Blob blob) const = 0;
    virtual void readBlob(Blob blob, std::uint64_t offset, std::span<std::byte> into) const = 0;
};

}  // namespace lanescope
