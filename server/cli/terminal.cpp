#include "server/cli/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "analyzers/compile/files.h"

namespace warpsight {
namespace {

using namespace std::chrono_literals;

constexpr auto kTerminalDelay = 500ms;
constexpr auto kTerminalInterval = 100ms;
constexpr auto kLogInterval = 15s;
constexpr const char* kClearLine = "\r\x1b[K";

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool is_terminal(std::FILE* stream) {
  return isatty(fileno(stream)) && environment("TERM") != "dumb";
}

}  // namespace

int fail(const Error& error) {
  const std::string line = fmt::format(
      "warpsight: {} {}\n", style_for(stderr).paint(Ink::Red, "error:"), printable(error.message));
  std::fputs(line.c_str(), stderr);
  return kExitFailed;
}

int print(std::string_view text, int status) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) {
    return status;
  }
  return fail({fmt::format("cannot write the output: {}", std::strerror(errno))});
}

TextStyle style_for(std::FILE* stream) {
  return {.base_folder = files::absolute("."),
          .color = is_terminal(stream) && environment("NO_COLOR").empty()};
}

Progress::Progress()
    : terminal_(is_terminal(stderr)),
      next_(std::chrono::steady_clock::now() + (terminal_ ? kTerminalDelay : kLogInterval)) {}

Progress::~Progress() {
  if (terminal_ && shown_) std::fputs(kClearLine, stderr);
}

void Progress::show(std::string_view stage, size_t done, size_t total) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_) return;
  next_ = now + (terminal_ ? kTerminalInterval : kLogInterval);
  shown_ = true;
  const std::string text =
      fmt::format("{}: {} of {} {}", stage, done, total, stage == "tuning" ? "variants" : "files");
  std::fputs((terminal_ ? kClearLine + text : "warpsight: " + text + "\n").c_str(), stderr);
}

}  // namespace warpsight
