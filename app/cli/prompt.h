#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct editline;
struct history;

namespace lanescope::cli {

/// Reads commands at a terminal, with editing, history and completion.
class Prompt {
public:
    /// Gives the words that can finish the last word of a line.
    using Completer = std::function<std::vector<std::string>(std::string_view)>;

    Prompt(std::string text, Completer completer);
    Prompt(const Prompt&) = delete;
    Prompt& operator=(const Prompt&) = delete;

    /// Nothing at the end of input. Ctrl+C discards the line.
    std::optional<std::string> read();

private:
    static Prompt& of(editline* editor);
    static unsigned char complete(editline* editor, int key);

    std::string m_text;
    Completer m_completer;
    std::unique_ptr<struct history, void (*)(struct history*)> m_history;
    std::unique_ptr<editline, void (*)(editline*)> m_editor;
};

}  // namespace lanescope::cli
