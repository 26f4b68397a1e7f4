#include "server/workspace/check/policy.h"

#include <algorithm>
#include <set>

namespace warpsight {
namespace {

constexpr size_t kNone = std::string_view::npos;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

// Removes `token`, and any space before it, from the front of `text`.
bool take(std::string_view& text, std::string_view token) {
  text = trimmed(text);
  if (!text.starts_with(token)) return false;
  text.remove_prefix(token.size());
  return true;
}

bool line_ignores(std::string_view line, std::string_view rule) {
  constexpr std::string_view kMark = "warpsight:";
  const size_t comment = std::min({line.find("//"), line.find("/*"), line.find("# ")});
  for (size_t mark = line.find(kMark, comment); mark != kNone; mark = line.find(kMark, mark + 1)) {
    std::string_view rest = line.substr(mark + kMark.size());
    if (!take(rest, "ignore") || !take(rest, "[")) continue;
    for (size_t end = rest.find_first_of(",]"); end != kNone; end = rest.find_first_of(",]")) {
      if (trimmed(rest.substr(0, end)) == rule) return true;
      if (rest[end] == ']') break;
      rest.remove_prefix(end + 1);
    }
  }
  return false;
}

bool is_only_comment(std::string_view line) {
  line = trimmed(line);
  return line.starts_with("//") || (line.starts_with("/*") && line.find("*/") == line.size() - 2);
}

// Looks at those lines, and at the comment lines straight above them. A comment that ends a line
// of code speaks for that line alone.
bool lines_ignore(const SourceText& source, int first, int last, std::string_view rule) {
  while (is_only_comment(source.line(first - 1))) --first;
  for (int line = first; line <= last; ++line) {
    if (line_ignores(source.line(line), rule)) return true;
  }
  return false;
}

// A kernel's head runs from `template` to the brace that opens its body.
bool kernel_ignores(const KernelReport& kernel, Sources& sources, std::string_view rule) {
  const SourceText& source = sources[kernel.range.file];
  int first = kernel.range.line;
  int last = first;
  if (kernel.definition.file == kernel.range.file) {
    first = std::clamp(kernel.definition.line, 1, std::max(first, 1));
    while (last < kernel.definition.end_line && source.line(last).find('{') == kNone) ++last;
  }
  const std::string_view above = trimmed(source.line(first - 1));
  if (above.starts_with("template") && above.find_first_of(";}") == kNone) --first;
  return lines_ignore(source, first, last, rule);
}

}  // namespace

int apply_policy(const Settings& settings, Sources& sources, std::vector<KernelReport>& kernels,
                 std::vector<Finding>& host_findings) {
  std::set<std::pair<SourceRange, std::string>> silenced;
  const auto apply = [&](std::vector<Finding>& findings, const KernelReport* kernel) {
    std::vector<Finding> kept;
    for (Finding& finding : findings) {
      if (const auto set = settings.rules.find(finding.rule); set != settings.rules.end()) {
        if (!set->second) continue;
        finding.severity = *set->second;
      }
      const SourceRange& range = finding.range;
      if (lines_ignore(sources[range.file], range.line, std::max(range.line, range.end_line),
                       finding.rule) ||
          (kernel && kernel_ignores(*kernel, sources, finding.rule))) {
        silenced.emplace(range, finding.rule);
      } else {
        kept.push_back(std::move(finding));
      }
    }
    findings = std::move(kept);
  };
  for (KernelReport& kernel : kernels) apply(kernel.findings, &kernel);
  apply(host_findings, nullptr);
  return static_cast<int>(silenced.size());
}

}  // namespace warpsight
