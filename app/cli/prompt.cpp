#include "app/cli/prompt.h"

#include <fmt/format.h>
#include <histedit.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "app/cli/output.h"

namespace lanescope::cli {
namespace {

constexpr int kHistoryLines = 1000;

}  // namespace

Prompt::Prompt(std::string text, Completer completer)
    : m_text(std::move(text)),
      m_completer(std::move(completer)),
      m_history(history_init(), history_end),
      m_editor(el_init("lanescope", stdin, stdout, stderr), el_end) {
    HistEvent event;
    history(m_history.get(), &event, H_SETSIZE, kHistoryLines);
    history(m_history.get(), &event, H_SETUNIQUE, 1);

    EditLine* editor = m_editor.get();
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_PROMPT, +[](EditLine* asking) { return of(asking).m_text.data(); });
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_HIST, history, m_history.get());
    el_set(editor, EL_ADDFN, "complete", "Complete a word", &Prompt::complete);
    el_set(editor, EL_BIND, "^I", "complete", nullptr);

    // A handler that does nothing makes Ctrl+C end the read, and not the process.
    struct sigaction interrupt{};
    interrupt.sa_handler = [](int) {};
    ::sigaction(SIGINT, &interrupt, nullptr);
}

std::optional<std::string> Prompt::read() {
    int length = 0;
    const char* typed = nullptr;
    while (!(typed = el_gets(m_editor.get(), &length))) {
        const bool interrupted = length < 0 && errno == EINTR;
        print("\n");
        if (!interrupted) return std::nullopt;
    }
    std::string line = typed;
    if (line.ends_with('\n')) line.pop_back();
    HistEvent event;
    if (!line.empty()) history(m_history.get(), &event, H_ENTER, line.c_str());
    return line;
}

Prompt& Prompt::of(EditLine* editor) {
    Prompt* prompt = nullptr;
    el_get(editor, EL_CLIENTDATA, &prompt);
    return *prompt;
}

unsigned char Prompt::complete(EditLine* editor, int /*key*/) {
    const LineInfo* info = el_line(editor);
    const std::string_view line(info->buffer, info->cursor);
    const std::vector<std::string> words = of(editor).m_completer(line);
    if (words.empty()) return CC_ERROR;

    std::string common = words[0];
    for (const std::string& word : words) common.erase(std::ranges::mismatch(common, word).in1, common.end());
    if (words.size() == 1) common += ' ';
    const std::size_t typed = line.size() - (line.rfind(' ') + 1);
    if (common.size() > typed) {
        el_insertstr(editor, common.c_str() + typed);
        return CC_REFRESH;
    }
    std::fputs(fmt::format("\n{}\n", fmt::join(words, "  ")).c_str(), stdout);
    return CC_REDISPLAY;
}

}  // namespace lanescope::cli
