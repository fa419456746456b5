#include "capture/spool/layout.h"

namespace lanescope::spool {

std::string blobPath(const std::string& folder, BlobId blob) {
    return folder + kBlobFolder + '/' + std::to_string(static_cast<std::uint64_t>(blob));
}

}  // namespace lanescope::spool
