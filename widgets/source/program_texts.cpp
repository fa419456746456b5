#include "widgets/source/program_texts.h"

#include <QStringList>
#include <algorithm>
#include <cctype>
#include <set>

#include "widgets/common/plain_text.h"

namespace lanescope {
namespace {

constexpr std::uint64_t kLongestText = 64 << 20;
/// A line takes far more memory here than its end does in a file.
constexpr std::size_t kMostLines = 1'000'000;
constexpr std::string_view kSpace = " \t\r\n\\";

std::string readText(const Trace& trace, Blob text) {
    return std::string(asText(trace.readBlob(text, kLongestText)));
}

void addCode(std::vector<ProgramPart>& parts, const Program& program, const QString& suffix,
             std::set<std::uint64_t>& seen) {
    const auto add = [&](const QString& title, Blob text) {
        if (text.size > 0 && seen.insert(text.number).second) parts.push_back({title, text});
    };
    add("Source" + suffix, program.source);
    for (const ProgramHeader& header : program.headers) add(displayText(header.name), header.text);
}

/// Lines keep their numbers.
std::string withoutComments(std::string text) {
    for (std::size_t at = text.find('/'); at < text.size(); at = text.find('/', at + 1)) {
        const std::string_view start = std::string_view(text).substr(at, 2);
        if (start != "//" && start != "/*") continue;
        const std::size_t end = std::min(text.find(start == "//" ? "\n" : "*/", at + 2), text.size());
        const auto isInLine = [](char character) { return character != '\n'; };
        std::replace_if(text.begin() + at, text.begin() + end, isInLine, ' ');
        at = end + (end < text.size() && text[end] == '*' ? 1 : 0);
    }
    return text;
}

bool isNamePart(char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

/// Whether a function's body follows the parameters after the name that lies from `begin` up to `end`.
bool isDefinition(std::string_view text, std::size_t begin, std::size_t end) {
    constexpr std::size_t kReach = 16'384;
    const std::string_view before = text.substr(0, begin);
    const std::string_view type = before.substr(0, before.find_last_not_of(kSpace) + 1);
    const std::string_view after = text.substr(end, kReach);
    const std::size_t next = after.find_first_not_of(kSpace);
    const std::size_t stop = after.find_first_of("{;");
    return (type.ends_with("void") || type.ends_with("))")) && stop != std::string_view::npos &&
           after[next] == '(' && after[stop] == '{';
}

const char* describeOrigin(ProgramOrigin origin) {
    switch (origin) {
    case ProgramOrigin::Source: return " from source";
    case ProgramOrigin::Binary: return " from a binary";
    case ProgramOrigin::Intermediate: return " from an intermediate language";
    case ProgramOrigin::BuiltIn: return " from built-in kernels";
    default: return "";
    }
}

}  // namespace

std::vector<ProgramPart> partsOf(const Trace& trace, ProgramId id) {
    std::vector<ProgramPart> parts;
    const Program* program = trace.program(id);
    if (!program) return parts;
    std::set<std::uint64_t> seenTexts;
    std::set<ProgramId> seenPrograms{id};
    std::vector<ProgramId> programs{id};
    for (std::size_t next = 0; next < programs.size(); ++next) {
        const Program* part = trace.program(programs[next]);
        if (!part) continue;
        addCode(parts, *part, next == 0 ? QString() : QString(" of program %1").arg(toNumber(programs[next])),
                seenTexts);
        std::ranges::copy_if(part->inputs, std::back_inserter(programs),
                             [&](ProgramId input) { return seenPrograms.insert(input).second; });
    }
    for (const ProgramBuild& build : program->builds) {
        if (build.log.size == 0) continue;
        const QString device =
            program->builds.size() > 1 ? QString(" of device %1").arg(build.device) : QString();
        parts.push_back({"Build log" + device, build.log, false});
    }
    return parts;
}

QString programTitle(const Trace& trace, ProgramId id) {
    const Program* program = trace.program(id);
    return QString("Program %1%2").arg(toNumber(id)).arg(program && program->status != 0 ? " (failed)" : "");
}

QString describeBuild(const Program& program) {
    constexpr std::array kDone{"Made, and never built,", "Built", "Compiled", "Linked"};
    constexpr std::array kFailed{"Failed to be made", "Failed to build", "Failed to compile",
                                 "Failed to link"};
    QString text = (program.status == 0 ? kDone : kFailed).at(toNumber(program.step));
    text += describeOrigin(program.origin);
    if (program.status != 0) text += QString(" (error %1)").arg(program.status);
    QStringList devices;
    for (const ProgramBuild& build : program.builds) {
        if (!build.deviceName.empty()) devices << displayText(build.deviceName);
    }
    devices.removeDuplicates();
    return devices.isEmpty() ? text : text + " for " + devices.join(", ");
}

std::vector<std::string> readLines(const Trace& trace, Blob text) {
    const std::string whole = readText(trace, text);
    std::vector<std::string> lines;
    for (std::string_view rest = whole; !rest.empty();) {
        if (lines.size() == kMostLines) {
            lines.emplace_back("The rest is not shown.");
            break;
        }
        const std::string_view line = rest.substr(0, rest.find('\n'));
        lines.emplace_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    }
    return lines;
}

std::optional<KernelPlace> findKernel(const Trace& trace, const std::vector<ProgramPart>& parts,
                                      const std::string& name) {
    std::optional<KernelPlace> firstNamed;
    for (std::size_t part = 0; part < parts.size() && parts[part].isCode && !name.empty(); ++part) {
        const std::string text = withoutComments(readText(trace, parts[part].text));
        for (std::size_t at = text.find(name); at != std::string::npos;
             at = text.find(name, at + name.size())) {
            const std::size_t end = at + name.size();
            if ((at > 0 && isNamePart(text[at - 1])) || isNamePart(text[end])) continue;
            const bool defines = isDefinition(text, at, end);
            if (!defines && firstNamed) continue;
            firstNamed = {part, static_cast<int>(std::count(text.begin(), text.begin() + at, '\n'))};
            if (defines) return firstNamed;
        }
    }
    return firstNamed;
}

}  // namespace lanescope
