#include "server/workspace/check/repeats.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "analyzers/rules/rules.h"

namespace warpsight {
namespace {

constexpr int kMostLinesApart = 8;

// The message without its numbers and its quoted code.
std::string wording_of(const Finding& finding) {
  std::string wording;
  bool quoted = false;
  for (const char c : finding.message) {
    quoted ^= c == '`';
    if (!quoted && !std::isdigit(static_cast<unsigned char>(c))) wording += c;
  }
  return wording;
}

bool repeats(const Finding& earlier, const Finding& later) {
  if (earlier.witness && later.witness) return true;
  const int apart = later.range.line - earlier.range.line;
  // Each of several barriers may be missing, but steps that rely on a warp's lockstep are one
  // habit.
  const bool in_lockstep =
      apart <= 1 && earlier.remedy == later.remedy && earlier.severity == Severity::Warning;
  return in_lockstep || (apart <= kMostLinesApart && wording_of(earlier) == wording_of(later));
}

}  // namespace

void fold_repeats(std::vector<GroupedFinding>& findings) {
  std::map<std::tuple<std::string, std::string, Severity, std::string>,
           std::vector<GroupedFinding*>>
      kinds;
  for (GroupedFinding& finding : findings) {
    const RuleInfo* rule = find_rule(finding.rule);
    // Each launch is a mistake of its own.
    if (rule && rule->correctness && !rule->fix.starts_kernel && !finding.kernel.empty() &&
        finding.rule != "wrong-stream")
      kinds[{finding.kernel, finding.rule, finding.severity, finding.range.file}].push_back(
          &finding);
  }
  for (auto& [kind, members] : kinds) {
    std::ranges::sort(members, {}, &Finding::range);
    GroupedFinding* first = members.front();
    for (size_t i = 1; i < members.size(); ++i) {
      GroupedFinding& finding = *members[i];
      if (!repeats(*members[i - 1], finding) || finding.also_in != first->also_in) {
        first = &finding;
        continue;
      }
      first->related.push_back({finding.range, "and here"});
      for (const RelatedLocation& place : finding.related) {
        if (std::ranges::count(first->related, place.range, &RelatedLocation::range) == 0 &&
            place.range != first->range)
          first->related.push_back(place);
      }
      finding.rule.clear();
    }
  }
  std::erase_if(findings, [](const Finding& finding) { return finding.rule.empty(); });
}

}  // namespace warpsight
