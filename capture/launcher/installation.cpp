#include "capture/launcher/installation.h"

namespace lanescope {

Installation Installation::ofThisProgram() {
    return Installation(std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path());
}

}  // namespace lanescope
