#include "server/mcp/edits.h"

#include <algorithm>
#include <cctype>

#include "analyzers/compile/files.h"
#include "analyzers/names/names.h"
#include "server/mcp/arguments.h"

namespace warpsight::mcp {
namespace {

std::string text_of(const std::string& file, const Subject& subject) {
  const auto unsaved = subject.unsaved.find(file);
  if (unsaved != subject.unsaved.end()) return unsaved->second;
  return or_throw(read_regular_file(file, subject.settings.limits.source_bytes));
}

std::string with_line_feeds(std::string_view text) {
  std::string out;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at, 2) != "\r\n") out += text[at];
  }
  return out;
}

}  // namespace

void apply_edits(const json::array& edits, Subject& subject, const Workbench& bench) {
  for (const json::value& item : edits) {
    const std::string name = fmt::format("edits[{}]", &item - edits.begin());
    const json::object& edit = item.as_object();
    const std::string file = edit.contains("file")
                                 ? bench.resolve(std::string(edit.at("file").as_string()), name)
                                 : subject.request.paths.front();
    if (files::is_folder(file)) throw Error{name + " needs 'file', the source to change"};
    std::string text = with_line_feeds(text_of(file, subject));
    const std::string old_text = with_line_feeds(edit.at("old").as_string());
    const size_t at = text.find(old_text);
    if (at == std::string::npos) {
      throw Error{fmt::format("the 'old' of {} is not in {}; copy it exactly, spaces too", name,
                              bench.display(file))};
    }
    if (text.find(old_text, at + 1) != std::string::npos) {
      throw Error{fmt::format("the 'old' of {} is in {} more than once; include more of its line",
                              name, bench.display(file))};
    }
    subject.unsaved[file] = text.replace(at, old_text.size(), edit.at("new").as_string());
  }
}

}  // namespace warpsight::mcp
