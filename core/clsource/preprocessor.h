#pragma once

// Follows the directives of an OpenCL C program as far as that can be done without its device: the recorder
// learns which headers it includes, and a reader what its types are. A condition that tests one of the
// compiler's own macros is undecided, and both its branches are followed (see Token::branch).

#include <functional>
#include <optional>
#include <set>

#include "core/clsource/build_options.h"
#include "core/clsource/macros.h"

namespace lanescope::clsource {

struct SourceFile {
    /// Empty for the program's own text.
    std::string path;
    std::string text;
};

struct Include {
    std::string name;
    /// Not between angle brackets.
    bool quoted = false;
    /// The path of the file that holds the directive.
    std::string_view from;
};

/// Null if there is no such header. The file must outlast the run.
using FindHeader = std::function<const SourceFile*(const Include&)>;

class Preprocessor {
public:
    Preprocessor(const BuildOptions& options, FindHeader findHeader);

    /// Only follows the directives.
    void visitHeaders(const SourceFile& program) { read(program, nullptr, 0); }
    /// The tokens last as long as the preprocessor.
    Tokens run(const SourceFile& program);
    /// False if a header was not found, or the limits on depth and length left something out.
    bool isWhole() const { return m_isWhole; }

private:
    /// One #if, with its #elif and #else.
    struct Condition {
        bool isRead = true;
        /// One of its branches so far is taken for certain.
        bool isSettled = false;
        bool isUndecided = false;
        std::uint32_t outerBranch = 0;
    };

    void read(const SourceFile& file, Tokens* output, int depth);
    /// False if the directive is not a conditional one. `following` starts at the next line.
    bool followCondition(TokenView directive, TokenView following, std::vector<Condition>& open);
    std::optional<bool> test(TokenView directive, TokenView following);
    void include(TokenView operand, const SourceFile& from, Tokens* output, int depth);

    Tokenizer m_tokenizer;
    Macros m_macros{m_tokenizer};
    FindHeader m_findHeader;
    /// Files that are not read again.
    std::set<std::string> m_once;
    std::uint32_t m_branch = 0;
    std::uint32_t m_lastBranch = 0;
    std::size_t m_textLeft = 32U << 20;
    bool m_isWhole = true;
};

}  // namespace lanescope::clsource
