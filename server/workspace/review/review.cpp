#include "server/workspace/review/review.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analyzers/compile/files.h"
#include "server/workspace/check/merge.h"
#include "server/workspace/check/policy.h"
#include "server/workspace/compare/identity.h"
#include "server/workspace/profiles/profile_link.h"
#include "server/workspace/review/baseline.h"
#include "server/workspace/review/budgets.h"
#include "server/workspace/review/new_gaps.h"
#include "server/workspace/review/slowdowns.h"

namespace warpsight {
namespace {

using FindingKey = std::pair<SourceRange, std::string>;  // as findings are grouped

FindingKey key_of(const Finding& finding) { return {finding.range, finding.rule}; }

// The findings of several targets, each once and at its worst.
class TargetFindings {
 public:
  void add(const std::string& target, std::vector<GroupedFinding> findings) {
    for (GroupedFinding& finding : findings) {
      const auto [position, is_new] = positions_.try_emplace(key_of(finding), findings_.size());
      GroupedFinding& kept = is_new ? findings_.emplace_back() : findings_[position->second];
      if (is_new || finding.severity < kept.severity) {
        finding.archs = std::move(kept.archs);
        kept = std::move(finding);
        kept.archs.insert(kept.archs.begin(), target);  // the one whose figures it gives
      } else {
        kept.archs.push_back(target);
      }
    }
  }

  // Makes them the report's, with their identities, which are returned too.
  std::vector<FindingIdentity> move_to(Report& report, const Review& review, Sources& sources) {
    std::ranges::stable_sort(findings_, {}, &Finding::severity);
    report.findings = std::move(findings_);
    std::vector<FindingIdentity> identities = identify_findings(report, sources, review.root);
    for (size_t i = 0; i < identities.size(); ++i) {
      GroupedFinding& finding = report.findings[i];
      finding.identity = identities[i];
      if (review.targets.size() == 1) continue;
      finding.message += fmt::format(" (on {})", fmt::join(finding.archs, ", "));
    }
    return identities;
  }

 private:
  std::map<FindingKey, size_t> positions_;
  std::vector<GroupedFinding> findings_;
};

std::set<FindingKey> new_keys(const Report& report, const FindingChanges& changes) {
  std::set<FindingKey> fresh;
  for (size_t i = 0; i < report.findings.size(); ++i) {
    if (changes.is_new[i]) fresh.insert(key_of(report.findings[i]));
  }
  return fresh;
}

struct SinceBase {
  std::set<FindingKey> fresh;
  int gone = 0;
  TargetFindings setbacks;  // new gaps, and kernels that are slower or compute something else
};

SinceBase match_base(const Review& review, const Settings& settings, Sources& sources) {
  Sources old_sources(review.base->texts, review.source_bytes);
  SinceBase all;
  for (const ReviewedTarget& target : review.targets) {
    const FindingChanges changes =
        changes_between(identify_findings(*target.before, old_sources, review.root),
                        identify_findings(target.report, sources, review.root));
    const std::vector<KernelComparison> pairs = compare_reports(*target.before, target.report);
    const auto gone = std::ranges::count_if(changes.missing, [&](size_t index) {
      return !is_hidden(target.before->findings[index], target.report, pairs);
    });
    all.fresh.merge(new_keys(target.report, changes));
    all.gone = std::max(all.gone, static_cast<int>(gone));
    all.setbacks.add(target.name, new_gaps(pairs, target.report, settings, sources));
    all.setbacks.add(target.name, slowdowns(pairs, settings, sources));
    std::vector<KernelReport> changed;
    changed.reserve(target.of_results.size());
    for (const Finding& finding : target.of_results)
      changed.push_back(
          {.range = finding.range, .definition = finding.range, .findings = {finding}});
    std::vector<Finding> none;
    apply_policy(settings, sources, changed, none);
    all.setbacks.add(target.name, group_findings(changed, {}, none));
  }
  return all;
}

// A finding in a file that was not checked is presumably still there, so it excuses no copy.
std::vector<FindingIdentity> applicable(std::vector<FindingIdentity> baseline,
                                        const Review& review) {
  std::erase_if(baseline, [&](const FindingIdentity& finding) {
    const std::string file = files::absolute(finding.file, review.root);
    return !std::ranges::binary_search(review.report().dependencies, file) && files::exists(file);
  });
  return baseline;
}

void keep_only(const std::set<FindingKey>& fresh, Review& review) {
  const auto is_known = [&](const Finding& finding) { return !fresh.contains(key_of(finding)); };
  review.known += static_cast<int>(std::erase_if(review.targets.front().report.findings, is_known));
  for (ReviewedTarget& target : review.targets) {
    for (KernelReport& kernel : target.report.kernels) std::erase_if(kernel.findings, is_known);
  }
}

// Puts findings that no baseline excuses among the report's. Returns whether there were any.
bool add_findings(TargetFindings findings, Sources& sources, Review& review) {
  Report& report = review.targets.front().report;
  std::vector<GroupedFinding> others = std::move(report.findings);
  const bool any = !findings.move_to(report, review, sources).empty();
  std::ranges::move(others, std::back_inserter(report.findings));
  std::ranges::stable_sort(report.findings, {}, &Finding::severity);
  return any;
}

void add_budgets(const Settings& settings, bool whole, Sources& sources, Review& review) {
  TargetFindings breaches;
  for (const ReviewedTarget& target : review.targets) {
    breaches.add(target.name, broken_budgets(target.report, settings, sources, whole));
  }
  review.over_budget = add_findings(std::move(breaches), sources, review);
}

Result<ReviewedTarget> conclude_target(TargetAnswers answers, const Gathered& gathered) {
  const CheckScope& scope = answers.now.scope;
  const Result<Profiles> profiles = load_profiles(scope.profile_files, scope.profile_workspace);
  if (!profiles) return profiles.error();
  ReviewedTarget target{
      answers.name, conclude(std::move(answers.now), gathered.settings, *profiles, gathered.texts)};
  if (target.report.arch_is_default) target.name = target.report.arch;
  target.of_results = std::move(answers.of_results).value_or(std::vector<Finding>{});
  if (!target.report.usage_errors.empty()) return Error{target.report.usage_errors.front()};
  if (const auto& base = gathered.base) {
    target.before =
        conclude(std::move(answers.before.value()), base->settings, *profiles, base->texts);
  }
  return target;
}

std::string_view definition_text(const KernelReport& kernel, Sources& sources) {
  const SourceRange& range = kernel.definition;
  const SourceText& source = sources[range.file];
  const size_t start = source.offset(range.line, range.column);
  return std::string_view(source.text())
      .substr(start, source.offset(range.end_line, range.end_column) - start);
}

}  // namespace

Result<Review> judge_review(Gathered gathered, const std::string& write_baseline_to) {
  Review review{.root = gathered.root,
                .folder = gathered.folder,
                .source_bytes = gathered.settings.limits.source_bytes};
  const bool whole = gathered.targets.front().now.is_whole();
  // At the base, what has not changed is as it is now.
  if (gathered.base) gathered.base->texts.insert(gathered.texts.begin(), gathered.texts.end());
  for (TargetAnswers& answers : gathered.targets) {
    Result<ReviewedTarget> target = conclude_target(std::move(answers), gathered);
    if (!target) return target.error();
    review.targets.push_back(std::move(*target));
  }
  review.base = std::move(gathered.base);
  review.texts = std::move(gathered.texts);

  Sources sources = review.sources();
  SinceBase since = review.base ? match_base(review, gathered.settings, sources) : SinceBase{};
  Report& report = review.targets.front().report;
  TargetFindings findings;
  for (ReviewedTarget& target : review.targets) {
    findings.add(target.name, std::exchange(target.report.findings, {}));
    for (const std::string& note : target.report.notes) {
      if (std::ranges::count(report.notes, note) == 0) report.notes.push_back(note);
    }
  }
  const std::vector<FindingIdentity> identities = findings.move_to(report, review, sources);

  if (!write_baseline_to.empty()) {
    if (std::optional<Error> error = write_baseline(write_baseline_to, identities)) return *error;
    review.has_baseline = true;
    keep_only({}, review);
  } else if (gathered.baseline) {
    review.has_baseline = true;
    keep_only(new_keys(report, changes_between(applicable(*gathered.baseline, review), identities)),
              review);
  }
  if (review.base) keep_only(since.fresh, review);
  review.gone = since.gone;
  add_findings(std::move(since.setbacks), sources, review);
  add_budgets(gathered.settings, whole, sources, review);
  return review;
}

std::vector<KernelComparison> changed_kernels(const Review& review, const ReviewedTarget& target) {
  if (!target.before) return {};
  Sources sources = review.sources();
  Sources old_sources(review.base->texts, review.source_bytes);
  std::vector<KernelComparison> pairs = compare_reports(*target.before, target.report);
  std::erase_if(pairs, [&](const KernelComparison& pair) {
    return !pair.differs() && squeezed_code(definition_text(*pair.before, old_sources)) ==
                                  squeezed_code(definition_text(*pair.after, sources));
  });
  return pairs;
}

}  // namespace warpsight
