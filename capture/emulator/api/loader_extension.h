#pragma once

#include "capture/emulator/hsa.h"

namespace lanescope::emulator {

/// AMD's loader extension, by which tools find out what is loaded where. Earlier versions are its prefixes.
hsa_ven_amd_loader_1_03_pfn_t loaderExtensionTable();

}  // namespace lanescope::emulator
