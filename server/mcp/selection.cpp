#include "server/mcp/selection.h"

#include <algorithm>
#include <cctype>

#include "analyzers/compile/files.h"
#include "analyzers/compile/scan.h"
#include "analyzers/rules/score.h"
#include "server/mcp/subjects.h"

namespace warpsight::mcp {
namespace {

bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

}  // namespace

bool matches_pattern(std::string_view pattern, std::string_view path) {
  if (pattern.starts_with("./")) pattern.remove_prefix(1);
  const std::vector<std::string_view> pieces = files::split(pattern, "*");
  size_t from = 0;
  for (const std::string_view& piece : pieces) {
    const bool starts_word = &piece == &pieces.front() && is_word(pattern.front());
    const bool ends_name =
        &piece == &pieces.back() && is_word(pattern.back()) && !files::extension(piece).empty();
    const auto is_whole = [&](size_t at) {
      const size_t end = at + piece.size();
      return (!starts_word || at == 0 || !is_word(path[at - 1])) &&
             (!ends_name || end == path.size() || path[end] == '/');
    };
    size_t at = path.find(piece, from);
    while (at != std::string_view::npos && !is_whole(at)) at = path.find(piece, at + 1);
    if (at == std::string_view::npos) return false;
    from = at + piece.size();
  }
  return !pattern.empty();
}

bool Selection::leaves_out(const std::string& file) const {
  if (file == asked_for) return false;
  const FileKind kind = kind_of(file);
  if (!headers && kind != FileKind::Cuda && kind != FileKind::Cpp) return true;
  // The folders above the root are no part of the project, and must not match.
  const auto below_root = [&](std::string_view path) {
    return root != "/" && files::is_within(path, root) ? path.substr(root.size()) : path;
  };
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    // As in .gitignore, "**/" may stand for no folder at all.
    std::string plain(below_root(pattern));
    for (size_t at = 0; (at = plain.find("/**/", at)) != std::string::npos;) plain.erase(at + 2, 2);
    return matches_pattern(plain, below_root(file));
  });
}

void Selection::apply(Report& report) const {
  if (takes_all()) return;
  const auto is_out = [&](const auto& item) { return leaves_out(item.range.file); };
  std::vector<KernelReport> kernels;
  std::vector<std::optional<Measured>> measured;
  std::vector<double> time_ns;
  report.links.measured.resize(report.kernels.size());
  for (size_t i = 0; i < report.kernels.size(); ++i) {
    if (is_out(report.kernels[i])) continue;
    kernels.push_back(std::move(report.kernels[i]));
    measured.push_back(std::move(report.links.measured[i]));
    time_ns.push_back(measured.back() ? static_cast<double>(measured.back()->total_ns) : 0);
  }
  report.kernels = std::move(kernels);
  report.links.measured = std::move(measured);
  report.score = project_score(report.kernels, time_ns);
  // A kernel that is kept keeps its findings, also those in a helper's header.
  std::erase_if(report.findings, [&](const GroupedFinding& finding) {
    if (finding.kernel.empty()) return is_out(finding);
    return std::ranges::none_of(
        report.kernels, [&](const KernelReport& kernel) { return concerns(finding, kernel); });
  });
  std::erase_if(report.device_functions, is_out);
  std::erase_if(report.memory_operations, is_out);
  std::erase_if(report.gaps, is_out);
  std::erase_if(report.files, [&](const FileSummary& file) { return leaves_out(file.file); });
}

}  // namespace warpsight::mcp
