#include "server/workspace/compare/variant_edits.h"

#include <algorithm>
#include <cctype>

#include "analyzers/names/names.h"

namespace warpsight {
namespace {

bool is_identifier(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

// The offset of the `#` if the name at `at` is the one that its line defines.
std::optional<size_t> definition_start(std::string_view text, size_t at) {
  const size_t line = text.find_last_of("\r\n", at) + 1;
  std::string lead(text.substr(line, at - line));
  std::erase_if(lead, [](unsigned char c) { return std::isspace(c) || c >= 0x80; });  // a BOM too
  return lead == "#define" ? std::optional(text.find('#', line)) : std::nullopt;
}

}  // namespace

bool free_macro(const std::string& name, const std::vector<std::string>& files, Subject& subject) {
  bool mentioned = false;
  Sources sources = subject.sources();
  for (const std::string& file : files) {
    std::string text = sources[file].text();
    bool changed = false;
    for (size_t at = 0; !name.empty() && (at = text.find(name, at)) != std::string::npos;
         at += name.size()) {
      if ((at > 0 && is_identifier(text[at - 1])) || is_identifier(text[at + name.size()]))
        continue;
      mentioned = true;
      const std::optional<size_t> start = definition_start(text, at);
      if (!start) continue;
      text.insert(*start, "//");
      at += 2;
      changed = true;
    }
    if (changed) subject.unsaved[file] = std::move(text);
  }
  return mentioned;
}

bool relaunch(const SourceRange& range, const std::string& kernel, Subject& subject) {
  Sources sources = subject.sources();
  std::string text = sources[range.file].text();
  const std::string name = kernel_identifier(kernel);
  const size_t start = sources[range.file].offset(range.line, range.column);
  const size_t named = text.find(name, start);
  const size_t chevrons = text.find("<<<", named);
  if (chevrons >= text.find_first_of(";(", start)) return false;
  const size_t arguments = named + name.size();
  const std::string line_ends(std::count(&text[arguments], &text[chevrons], '\n'), '\n');
  text.replace(arguments, chevrons - arguments, kernel.substr(kernel.find('<')) + line_ends);
  subject.unsaved[range.file] = std::move(text);
  return true;
}

}  // namespace warpsight
