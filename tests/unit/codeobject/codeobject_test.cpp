#include <cstring>
#include <random>
#include <utility>

#include "core/codeobject/bundle.h"
#include "core/codeobject/image.h"
#include "core/codeobject/metadata.h"
#include "core/codeobject/unpack.h"
#include "tests/unit/codeobject/sample.h"

namespace lanescope::test {
namespace {

using testing::_;
using testing::ElementsAre;
using testing::FieldsAre;

class CodeObjectVersion : public testing::TestWithParam<int> {
protected:
    const Bytes m_bytes = sampleCode("v" + std::to_string(GetParam()) + ".co");
    const ElfFile m_elf{m_bytes};
};
INSTANTIATE_TEST_SUITE_P(Is, CodeObjectVersion, testing::Values(4, 5, 6), testing::PrintToStringParamName());

TEST_P(CodeObjectVersion, GivesItsVersionTargetAndLength) {
    EXPECT_EQ(m_elf.version(), GetParam());
    EXPECT_EQ(m_elf.target().toString(), "gfx90a");
    EXPECT_EQ(containerAt(m_bytes.data()).size(), m_bytes.size());
}

TEST_P(CodeObjectVersion, LaysOutExplicitArguments) {
    const CodeObjectMetadata metadata = readMetadata(m_elf);
    const KernelMetadata* kernel = metadata.findKernel(kScaleKernel);
    ASSERT_NE(kernel, nullptr);
    EXPECT_THAT(kernel->arguments,
                ElementsAre(FieldsAre(0, 16, "by_value", _, _, _), FieldsAre(16, 4, "by_value", _, _, _),
                            FieldsAre(20, 1, "by_value", _, _, _)));
    EXPECT_EQ(kernel->explicitSize(), 21);
    EXPECT_EQ(kernel->waveSize, 64);
    EXPECT_EQ(m_elf.findSymbol(kernel->symbol)->kind, ElfSymbol::Kind::KernelDescriptor);
    EXPECT_EQ(metadata.findKernel("handOver.kd")->groupSegmentSize, 4);
    EXPECT_EQ(metadata.findKernel("absent"), nullptr);
}

TEST_P(CodeObjectVersion, KeepsHiddenArgumentsApart) {
    const KernelMetadata kernel = *readMetadata(m_elf).findKernel("geometry");
    EXPECT_THAT(kernel.arguments, ElementsAre(FieldsAre(0, 8, "global_buffer", "global", _, _)));
    const ArgumentSlot* size = kernel.findHidden("hidden_group_size_z");
    if (GetParam() == 4) {
        EXPECT_EQ(size, nullptr);
    } else {
        EXPECT_THAT(size, testing::Pointee(FieldsAre(8 + 16, 2, _, _, _, _)));
    }
}

TEST_P(CodeObjectVersion, LoadsWithItsRelocationsApplied) {
    constexpr std::uint64_t kLoadAddress = 0x7f00'1234'0000;
    Bytes image(imageSize(m_elf));
    loadImage(m_elf, kLoadAddress, image);
    std::uint64_t cursor = 0;
    std::memcpy(&cursor, &image.at(m_elf.findSymbol("cursor")->address), sizeof cursor);
    EXPECT_EQ(cursor, kLoadAddress + m_elf.findSymbol("table")->address + 8);
    EXPECT_EQ(image.at(cursor - kLoadAddress), std::byte{30});
    EXPECT_GE(image.size(), m_elf.findSymbol("zeroes")->address + 100'000);
}

TEST(TargetId, MatchesFeaturesAndFamilies) {
    const TargetId device = TargetId::parse("amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-");
    EXPECT_EQ(device.toString(), "gfx90a:sramecc+:xnack-");
    EXPECT_TRUE(TargetId::parse("gfx90a").runsOn(device));
    EXPECT_TRUE(TargetId::parse("gfx90a:xnack-").runsOn(device));
    EXPECT_FALSE(TargetId::parse("gfx90a:xnack+").runsOn(device));
    EXPECT_FALSE(TargetId::parse("gfx908").runsOn(device));
    EXPECT_FALSE(TargetId::parse("gfx9-generic").runsOn(device));
    EXPECT_TRUE(TargetId::parse("gfx11-generic").runsOn(TargetId::parse("gfx1101")));
    EXPECT_EQ(TargetId::parse("host-x86_64-unknown-linux").processor, "");
}

TEST(Bundle, GivesTheCodeForEachDevice) {
    for (const char* build : {"bundle", "compressed"}) {
        const Bytes bundle = sampleCode(build);
        EXPECT_EQ(containerAt(bundle.data()).size(), bundle.size()) << build;
        for (const char* device : {"gfx90a:xnack-", "gfx90a:xnack+", "gfx1030"}) {
            const Bytes code = unpackCodeObject(bundle, TargetId::parse(device));
            EXPECT_EQ(ElfFile(code).target().toString(), device) << build;
        }
    }
    EXPECT_EQ(identifyContainer(sampleCode("bundle")), CodeContainer::Bundle);
    EXPECT_EQ(identifyContainer(sampleCode("compressed")), CodeContainer::CompressedBundle);
}

TEST(Bundle, NamesWhatItHasWhenADeviceIsMissing) {
    const auto unpack = [] { unpackCodeObject(sampleCode("bundle"), TargetId::parse("gfx942")); };
    EXPECT_THAT(unpack, throwsErrorWith("gfx1030"));
    EXPECT_THAT(unpack, throwsErrorWith("--offload-arch=gfx942"));
}

TEST(Bundle, RefusesANewerCompression) {
    Bytes bundle = sampleCode("compressed");
    bundle[4] = std::byte{9};
    EXPECT_THAT([&] { decompressBundle(bundle); }, throwsErrorWith("version 9"));
}

TEST(Bundle, RefusesToUnpackALittleIntoGigabytes) {
    Bytes bundle = sampleCode("compressed");
    ASSERT_EQ(bundle[4], std::byte{2});
    bundle[15] = std::byte{0x7F};
    EXPECT_THAT([&] { decompressBundle(bundle); }, throwsErrorWith("more than 256 MiB"));
}

TEST(DamagedCode, IsToldFromOtherFiles) {
    EXPECT_THAT([] { unpackCodeObject(Bytes(100), {}); }, throwsErrorWith("neither a code object nor"));
    EXPECT_THAT([] { ElfFile(readFile("/proc/self/exe")).symbols(); },
                throwsErrorWith("no code for an AMD GPU"));
}

/// Whether everything in it can be read. Any failure but an Error escapes.
bool readsWhole(ByteView container) try {
    const Bytes code = unpackCodeObject(container, TargetId::parse("gfx90a:xnack+"));
    const ElfFile elf(code);
    elf.sections();
    elf.symbols();
    readMetadata(elf);
    Bytes image(std::min<std::uint64_t>(imageSize(elf), 1 << 18));
    loadImage(elf, 0x1000, image);
    return true;
} catch (const Error&) {
    return false;
}

TEST(DamagedCode, IsAnErrorWhereverItIsCut) {
    for (const char* build : {"bare.co", "bundle", "compressed"}) {
        const Bytes whole = sampleCode(build);
        ASSERT_TRUE(readsWhole(whole)) << build;
        for (std::size_t size = 0; size < whole.size(); size += 1 + size / 16) {
            EXPECT_FALSE(readsWhole(ByteView(whole).first(size))) << build << " cut to " << size;
        }
    }
}

TEST(DamagedCode, IsReadOrRefusedWhicheverByteChanges) {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must be repeatable
    for (const char* build : {"bare.co", "bundle", "compressed"}) {
        Bytes bytes = sampleCode(build);
        int refused = 0;
        for (int i = 0; i < 1500; ++i) {
            std::byte& byte = bytes[random() % bytes.size()];
            const std::byte original = std::exchange(byte, static_cast<std::byte>(random()));
            refused += readsWhole(bytes) ? 0 : 1;
            byte = original;
        }
        EXPECT_GT(refused, 0) << build;
    }
}

}  // namespace
}  // namespace lanescope::test
