#include "core/lsc/first_info.h"

#include <fcntl.h>

#include "core/base/error.h"
#include "core/lsc/catalog_codec.h"
#include "core/lsc/section_file.h"
#include "core/lsc/wire.h"

namespace lanescope {

std::optional<CaptureInfo> readFirstInfo(const std::filesystem::path& path) {
    using namespace lsc;
    try {
        UniqueFd fd(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
        const SectionFile file(RandomAccessFile(std::move(fd), path));
        CatalogDecoder catalog(file.end());
        for (Section section = file.read(kFileHeaderSize); section.header.type != SectionType::Checkpoint;
             section = file.read(section.end())) {
            if (section.header.type == SectionType::Definitions) catalog.read(decompress(section.payload));
        }
        return std::move(catalog).take().info;
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace lanescope
