#include "server/worker/verify_fixes.h"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "analyzers/model/source_text.h"
#include "analyzers/names/names.h"
#include "analyzers/results/results.h"
#include "analyzers/rules/rules.h"
#include "server/worker/wire.h"

namespace warpsight {
namespace {

constexpr int kMostTries = 16;

// The one kind of hint that has a fix.
bool is_precondition(const Finding& finding) {
  return finding.witness && finding.rule != "index-overflow";
}

// What a fix must not make worse, over a set of kernels.
struct Standing {
  std::map<std::string, std::set<SourceRange>> findings;  // warnings and errors, by rule
  double sectors = 0;
  double wavefronts = 0;
  double fp64 = 0;
  double ns = 0;  // predicted
  int64_t blocks_per_sm = 0;
  int analyzed = 0;
  std::set<std::pair<std::string, GapKind>> gaps;  // by kernel, those that may hide a fault

  void add(const KernelReport& kernel) {
    analyzed += kernel.status == KernelStatus::Analyzed;
    for (const Finding& finding : kernel.findings) {
      if (finding.severity != Severity::Hint || is_precondition(finding))
        findings[finding.rule].insert(finding.range);
    }
    for (const Gap& gap : kernel.gaps) {
      if (hides_faults(gap)) gaps.emplace(kernel.name, gap.kind);
    }
    for (const LaunchReport& launch : kernel.launches) {
      if (launch.predicted) ns += launch.predicted->scaled_ns.value_or(launch.predicted->ns);
      // An estimate of registers moves with any edit, so only shared memory is held to account.
      const bool by_registers =
          launch.occupancy && std::ranges::count(launch.occupancy->limiters, "registers") > 0;
      if (launch.occupancy) blocks_per_sm += by_registers ? 32 : launch.occupancy->blocks_per_sm;
      for (const AccessReport& access : launch.accesses) {
        if (access.space == MemorySpace::Global)
          sectors += static_cast<double>(access.cost.value_or(0));
        if (access.space == MemorySpace::Shared)
          wavefronts += static_cast<double>(access.cost.value_or(0));
      }
      for (const MixEntry& entry : launch.mix)
        fp64 += entry.kind == InstructionClass::Fp64 ? static_cast<double>(entry.count) : 0;
    }
  }
};

bool contains(const SourceRange& outer, const SourceRange& inner) {
  return outer.file == inner.file && outer.line <= inner.line && inner.end_line <= outer.end_line;
}

// What some edits do to the kernels that they affect.
struct Trial {
  Standing before;
  Standing after;
  bool compiles = true;
  std::optional<bool> changes_results;
};

Job with_edits(Job job, JobFiles& files, const Fix& fix) {
  std::map<std::string, std::vector<TextEdit>> edits;
  for (const TextEdit& edit : fix.edits) edits[edit.range.file].push_back(edit);
  for (auto& [file, list] : edits)
    job.unsaved[file] = edited_text(SourceText(files.text_of(file)), std::move(list));
  return job;
}

bool changes_results(const Job& job, JobFiles& files, const Reanalyze& reanalyze,
                     const KernelReport& kernel, const Fix& fix) {
  std::vector<Runnable> versions;
  for (Job version : {job, with_edits(job, files, fix)}) {
    version.to_run = {kernel.symbol};
    for (const std::string& bytes : reanalyze(version, {}).runnables)
      versions.push_back(decode_runnable(bytes));
  }
  if (versions.size() != 2) return false;
  const Result<Results> results =
      compare_results(versions[0], versions[1], {.limits = job.limits, .quick = true});
  return results && results->state == ResultState::Different;
}

Trial try_edits(const Job& job, JobFiles& files, const Reanalyze& reanalyze,
                const FileReport& report, const KernelReport& owner, const Fix& fix,
                const FixTerms& terms) {
  const Job changed = with_edits(job, files, fix);

  // An edit outside the kernel may touch any other. One instantiation stands for a template, of
  // which there can be hundreds.
  const bool local =
      terms.starts_kernel || std::ranges::all_of(fix.edits, [&](const TextEdit& edit) {
        return contains(owner.definition, edit.range);
      });
  const auto affected = [&](const auto& kernel) {
    const bool same_definition =
        kernel.range.file == owner.range.file && kernel.range.line == owner.range.line;
    return same_definition ? kernel.symbol == owner.symbol
                           : !local && !has_template_arguments(kernel.symbol);
  };
  const FileReport result = reanalyze(changed, affected);
  Trial trial{.compiles = result.errors.size() <= report.errors.size()};
  for (const KernelReport& kernel : report.kernels) {
    if (affected(kernel)) trial.before.add(kernel);
  }
  for (const KernelReport& kernel : result.kernels) trial.after.add(kernel);
  return trial;
}

bool mends(Trial& trial, const Finding& finding, const Fix& fix, const FixTerms& terms) {
  auto& [before, after, compiles, changes_results] = trial;
  int line = finding.range.line;
  for (const TextEdit& edit : fix.edits) {
    if (edit.range.file == finding.range.file && edit.range.line <= finding.range.line)
      line += static_cast<int>(std::ranges::count(edit.text, '\n'));
  }
  const auto remains = [&](const SourceRange& range) {
    return range.file == finding.range.file && range.line == line;
  };
  if (!compiles || after.analyzed < before.analyzed ||
      after.findings[finding.rule].size() >= before.findings[finding.rule].size() ||
      (after.gaps.size() > before.gaps.size() && !terms.starts_kernel) ||
      std::ranges::any_of(after.findings[finding.rule], remains)) {
    return false;
  }
  // A kernel that starts at last may be slow, but must not go wrong.
  for (const auto& [rule, ranges] : after.findings) {
    const RuleInfo& info = *find_rule(rule);
    const bool matters =
        !terms.starts_kernel || (info.correctness && info.category == RuleCategory::Memory);
    if (matters && ranges.size() > before.findings[rule].size()) return false;
  }
  constexpr double kSamplingNoise = 1.02;
  return terms.may_cost_more || (after.sectors <= before.sectors * kSamplingNoise &&
                                 after.wavefronts <= before.wavefronts * kSamplingNoise &&
                                 after.blocks_per_sm >= before.blocks_per_sm);
}

std::string effect_of(Trial& trial, const RuleInfo& rule) {
  auto& [before, after, compiles, changes_results] = trial;
  switch (rule.fix.measure) {
    case FixTerms::Measure::Wavefronts:
      return fmt::format("shared wavefronts: {:.0f} before, {:.0f} after", before.wavefronts,
                         after.wavefronts);
    case FixTerms::Measure::Fp64:
      return fmt::format("FP64 instructions: {:.0f} before, {:.0f} after", before.fp64, after.fp64);
    case FixTerms::Measure::Findings: break;
  }
  const std::string id(rule.id);
  return fmt::format("{} findings: {} before, {} after", id, before.findings[id].size(),
                     after.findings[id].size());
}

}  // namespace

void verify_fixes(const Job& job, JobFiles& files, FileReport& report, const Reanalyze& reanalyze) {
  int tries = job.verify_fixes ? kMostTries : 0;
  // Findings share edits, and instantiations share findings.
  std::map<std::vector<TextEdit>, Trial> trials;
  for (KernelReport& kernel : report.kernels) {
    for (Finding& finding : kernel.findings) {
      const RuleInfo& rule = *find_rule(finding.rule);
      size_t fewest_left = std::numeric_limits<size_t>::max();
      for (Fix& fix : std::exchange(finding.fixes, {})) {
        // Many units include a header, and only its owner need try its fixes.
        const std::string& file = fix.edits.front().range.file;
        const bool owned = file == job.file || std::ranges::count(job.owned_headers, file) > 0;
        if ((finding.severity == Severity::Hint && !is_precondition(finding)) || !owned) break;
        if (!trials.contains(fix.edits)) {
          if (tries-- <= 0) continue;
          trials[fix.edits] = try_edits(job, files, reanalyze, report, kernel, fix, rule.fix);
        }
        Trial& trial = trials[fix.edits];
        const size_t left = trial.after.findings[finding.rule].size();
        if (left >= fewest_left || !mends(trial, finding, fix, rule.fix)) continue;
        // A fix for a fault is meant to change the results.
        if (!rule.correctness && !trial.changes_results)
          trial.changes_results = changes_results(job, files, reanalyze, kernel, fix);
        if (trial.changes_results == true) continue;
        fewest_left = left;
        fix.effect = effect_of(trial, rule);
        if (!rule.correctness && trial.before.ns > 0 && trial.after.ns > 0) {
          fix.speedup = std::round(100 * trial.before.ns / trial.after.ns) / 100;
          fix.effect += fmt::format("; predicted speed-up {:.2f}x", *fix.speedup);
        }
        finding.fixes = {std::move(fix)};
        // Candidates that are measured otherwise come ranked by that measure.
        if (left == 0 || rule.fix.measure != FixTerms::Measure::Findings) break;
      }
    }
  }
}

}  // namespace warpsight
