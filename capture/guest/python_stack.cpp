#include "capture/guest/python_stack.h"

#include <dlfcn.h>

#include <cstdlib>
#include <cstring>

#include "capture/guest/handle.h"
#include "capture/guest/lookup.h"

namespace lanescope::guest {
namespace {

// These are part of CPython's binary interface, and the same in every version.
constexpr std::size_t kTypeOfObject = 8;
constexpr std::size_t kSizeOfType = 32;
constexpr std::size_t kMembersOfType = 240;

/// PyMemberDef.
struct Member {
    const char* name;
    int type;
    std::size_t offset;
    int flags;
    const char* documentation;
};

template <class T = void*>
T field(const void* object, std::size_t offset) {
    return valueAt<T>(static_cast<const std::byte*>(object) + offset);
}

template <class T>
bool find(T*& address, const char* name) {
    address = reinterpret_cast<T*>(systemDlsym()(RTLD_DEFAULT, name));
    // The program is not to find our failure.
    if (!address) ::dlerror();
    return address != nullptr;
}

class Interpreter {
public:
    /// Null if the process has none that is known.
    static const Interpreter* get() {
        static Interpreter instance;
        static const bool known = instance.load();
        return known ? &instance : nullptr;
    }

    void* innermostFrame() const {
        const void* thread = m_isRunning() != 0 ? m_threadState() : nullptr;
        if (!thread) return nullptr;
        if (m_minor <= 10) return field(thread, 24);
        return m_minor <= 12 ? field(field(thread, 56), m_minor == 11 ? 8 : 0) : field(thread, 72);
    }

    void* callerOf(const void* frame) const {
        return field(frame, m_minor <= 10 ? 24 : m_minor == 11 ? 48 : 8);
    }

    /// Nothing for a frame that the interpreter made for its own use.
    std::optional<PythonFrame> read(void* frame) const {
        // From 3.14 the low bits are a tag.
        auto* code = field<std::byte*>(frame, m_minor <= 11 ? 32 : 0);
        code -= reinterpret_cast<std::uintptr_t>(code) % 4;
        if (!code || field(code, kTypeOfObject) != m_codeType) return std::nullopt;
        const int line =
            m_minor == 11 ? m_lineOfOffset(code, instructionOffset(frame, code)) : m_lineOfFrame(frame);
        if (line <= 0) return std::nullopt;
        return PythonFrame{field(code, m_fileOfCode), field(code, m_nameOfCode), line};
    }

    /// Asking CPython for UTF-8 could allocate.
    std::string text(void* string) const {
        std::string bytes;
        const std::ptrdiff_t length = std::min<std::ptrdiff_t>(m_lengthOfString(string), 1024);
        for (std::ptrdiff_t i = 0; i < length; ++i) {
            const std::uint32_t point = m_characterOfString(string, i);
            const int followers = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
            const std::uint32_t lead = followers == 0 ? 0 : 0xff80U >> followers;
            bytes += static_cast<char>(lead | point >> (6 * followers));
            for (int n = followers - 1; n >= 0; --n)
                bytes += static_cast<char>(0x80 | (point >> (6 * n) & 0x3f));
        }
        return bytes;
    }

private:
    bool load() {
        const char* (*version)() = nullptr;
        void* typeType = nullptr;
        if (!find(version, "Py_GetVersion") || !std::string_view(version()).starts_with("3.")) return false;
        m_minor = std::strtol(version() + 2, nullptr, 10);
        // Free-threaded and reference-tracing builds lay their objects out otherwise.
        if (m_minor < 8 || m_minor > 14 || !find(m_codeType, "PyCode_Type") ||
            !find(typeType, "PyType_Type") || field(m_codeType, kTypeOfObject) != typeType) {
            return false;
        }
        for (const auto* member = field<const Member*>(m_codeType, kMembersOfType); member->name; ++member) {
            if (std::strcmp(member->name, "co_filename") == 0) m_fileOfCode = member->offset;
            if (std::strcmp(member->name, "co_name") == 0) m_nameOfCode = member->offset;
        }
        return m_fileOfCode != 0 && m_nameOfCode != 0 && find(m_isRunning, "Py_IsInitialized") &&
               find(m_threadState, "PyGILState_GetThisThreadState") &&
               find(m_lineOfOffset, "PyCode_Addr2Line") &&
               find(m_lineOfFrame,
                    m_minor <= 11 ? "PyFrame_GetLineNumber" : "PyUnstable_InterpreterFrame_GetLine") &&
               find(m_lengthOfString, "PyUnicode_GetLength") &&
               find(m_characterOfString, "PyUnicode_ReadChar");
    }

    /// In 3.11, whose instructions follow the code object's fixed part.
    int instructionOffset(const void* frame, const std::byte* code) const {
        return static_cast<int>(field<const std::byte*>(frame, 56) -
                                (code + field<std::size_t>(m_codeType, kSizeOfType)));
    }

    long m_minor = 0;
    void* m_codeType = nullptr;
    std::size_t m_fileOfCode = 0;
    std::size_t m_nameOfCode = 0;
    int (*m_isRunning)() = nullptr;
    void* (*m_threadState)() = nullptr;
    int (*m_lineOfFrame)(void* frame) = nullptr;
    int (*m_lineOfOffset)(void* code, int offset) = nullptr;
    std::ptrdiff_t (*m_lengthOfString)(void* string) = nullptr;
    std::uint32_t (*m_characterOfString)(void* string, std::ptrdiff_t index) = nullptr;
};

}  // namespace

std::vector<PythonFrame> pythonFrames(std::size_t limit) {
    std::vector<PythonFrame> frames;
    const Interpreter* python = Interpreter::get();
    if (!python) return frames;
    for (void* frame = python->innermostFrame(); frame && frames.size() < limit;
         frame = python->callerOf(frame)) {
        if (const auto place = python->read(frame)) frames.push_back(*place);
    }
    return frames;
}

spool::ScriptFrame describe(const PythonFrame& frame) {
    const Interpreter& python = *Interpreter::get();
    return {python.text(frame.function), python.text(frame.file), static_cast<std::uint32_t>(frame.line)};
}

}  // namespace lanescope::guest
