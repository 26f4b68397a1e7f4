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

// Each parses the file again, and tries one fix in every kernel that has one left to try.
constexpr int kMostRounds = 16;

// The one kind of hint that has a fix.
bool is_precondition(const Finding& finding) {
  return finding.witness && finding.rule != "index-overflow";
}

// What a fix must not make worse, over a set of kernels.
struct Outcome {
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
  Outcome before;
  Outcome after;
  bool compiles = true;
  // How many lines the other fixes of its round put above it, by file.
  std::map<std::string, int> moved_down;
  std::optional<bool> changes_results;
};

struct Candidate {
  const KernelReport* kernel = nullptr;
  const Fix* fix = nullptr;
  bool local = false;  // else its edits may touch any kernel
};

int lines_added(const Fix& fix, const std::string& file, int up_to_line) {
  int lines = 0;
  for (const TextEdit& edit : fix.edits) {
    if (edit.range.file == file && edit.range.line <= up_to_line)
      lines += static_cast<int>(std::ranges::count(edit.text, '\n')) -
               (edit.range.end_line - edit.range.line);
  }
  return lines;
}

// As many of `waiting` as can be tried at once: they edit kernels that share no line.
std::vector<Candidate> take_round(const std::vector<Candidate>& waiting, bool together) {
  std::vector<Candidate> round;
  for (const Candidate& candidate : waiting) {
    const SourceRange& own = candidate.kernel->definition;
    const auto overlaps = [&](const Candidate& other) {
      const SourceRange& theirs = other.kernel->definition;
      return own.file == theirs.file && own.line <= theirs.end_line && theirs.line <= own.end_line;
    };
    const bool stays_within = std::ranges::all_of(
        candidate.fix->edits, [&](const TextEdit& edit) { return contains(own, edit.range); });
    if (round.empty() && !(together && stays_within)) return {candidate};
    if (stays_within && std::ranges::none_of(round, overlaps)) round.push_back(candidate);
  }
  return round;
}

bool mends(Trial& trial, const Finding& finding, const Fix& fix, const FixTerms& terms) {
  auto& [before, after, compiles, moved_down, changes_results] = trial;
  const int line = finding.range.line + moved_down[finding.range.file] +
                   lines_added(fix, finding.range.file, finding.range.line);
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
  Outcome& before = trial.before;
  Outcome& after = trial.after;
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

class Verifier {
 public:
  Verifier(const Job& job, JobFiles& files, FileReport& report, const Reanalyze& reanalyze)
      : job_(job), files_(files), report_(report), reanalyze_(reanalyze) {}

  // Choosing tells which trials it lacks. They are made, and it chooses again.
  void run() {
    for (int round = 0; job_.verify_fixes && round < kMostRounds;) {
      untried_.clear();
      uncompared_.clear();
      for (const KernelReport& kernel : report_.kernels) {
        for (const Finding& finding : kernel.findings) best_fix(kernel, finding, true);
      }
      if (untried_.empty() && uncompared_.empty()) break;
      if (!uncompared_.empty()) {
        compare(take_round(uncompared_, true));
      } else {
        try_edits(take_round(untried_, together_));
        ++round;
      }
    }
    for (KernelReport& kernel : report_.kernels) {
      for (Finding& finding : kernel.findings) finding.fixes = best_fix(kernel, finding, false);
    }
  }

 private:
  // One or none. With `waits`, it stops at the first candidate that needs more work.
  std::vector<Fix> best_fix(const KernelReport& kernel, const Finding& finding, bool waits) {
    if (finding.severity == Severity::Hint && !is_precondition(finding)) return {};
    const RuleInfo& rule = *find_rule(finding.rule);
    std::vector<Fix> best;
    size_t fewest_left = std::numeric_limits<size_t>::max();
    for (const Fix& fix : finding.fixes) {
      // Many units include a header, and only its owner need try its fixes.
      const std::string& file = fix.edits.front().range.file;
      if (file != job_.file && std::ranges::count(job_.owned_headers, file) == 0) break;
      const auto is_within = [&](const TextEdit& edit) {
        return contains(kernel.definition, edit.range);
      };
      const Candidate candidate{
          &kernel, &fix, rule.fix.starts_kernel || std::ranges::all_of(fix.edits, is_within)};
      if (!trials_.contains(fix.edits)) {
        if (!waits) continue;
        untried_.push_back(candidate);
        break;
      }
      Trial& trial = trials_[fix.edits];
      const size_t left = trial.after.findings[finding.rule].size();
      if (left >= fewest_left || !mends(trial, finding, fix, rule.fix)) continue;
      // A fix for a fault is meant to change the results.
      if (!rule.correctness && !trial.changes_results) {
        if (waits) {
          uncompared_.push_back(candidate);
          break;
        }
        compare({candidate});
      }
      if (trial.changes_results == true) continue;
      fewest_left = left;
      best = {fix};
      best[0].effect = effect_of(trial, rule);
      if (!rule.correctness && trial.before.ns > 0 && trial.after.ns > 0) {
        best[0].speedup = std::round(100 * trial.before.ns / trial.after.ns) / 100;
        best[0].effect += fmt::format("; predicted speed-up {:.2f}x", *best[0].speedup);
      }
      // Candidates that are measured otherwise come ranked by that measure.
      if (left == 0 || rule.fix.measure != FixTerms::Measure::Findings) break;
    }
    return best;
  }

  Job with_edits(const std::vector<Candidate>& round) {
    std::map<std::string, std::vector<TextEdit>> edits;
    for (const Candidate& candidate : round) {
      for (const TextEdit& edit : candidate.fix->edits) edits[edit.range.file].push_back(edit);
    }
    Job changed = job_;
    for (auto& [file, list] : edits)
      changed.unsaved[file] = edited_text(SourceText(files_.text_of(file)), std::move(list));
    return changed;
  }

  void try_edits(const std::vector<Candidate>& round) {
    std::set<std::string> owners;
    for (const Candidate& candidate : round) owners.insert(candidate.kernel->symbol);
    // One instantiation stands for a template, of which there can be hundreds.
    const auto affected = [&](const auto& kernel) {
      return owners.contains(kernel.symbol) ||
             (!round[0].local && !has_template_arguments(kernel.symbol));
    };
    const FileReport result = reanalyze_(with_edits(round), affected);
    const bool compiles = result.errors.size() <= report_.errors.size();
    if (!compiles && round.size() > 1) {
      together_ = false;  // which of them is to blame is not known
      return;
    }
    for (const Candidate& candidate : round) {
      Trial& trial = trials_[candidate.fix->edits] = {.compiles = compiles};
      const SourceRange& own = candidate.kernel->definition;
      for (const Candidate& other : round)
        trial.moved_down[own.file] +=
            &other == &candidate ? 0 : lines_added(*other.fix, own.file, own.line);
      const auto add = [&](const FileReport& from, Outcome& to) {
        for (const KernelReport& kernel : from.kernels) {
          if (candidate.local ? kernel.symbol == candidate.kernel->symbol : affected(kernel))
            to.add(kernel);
        }
      };
      add(report_, trial.before);
      add(result, trial.after);
    }
  }

  void compare(const std::vector<Candidate>& round) {
    std::map<std::string, std::vector<Runnable>> versions;
    for (Job version : {job_, with_edits(round)}) {
      for (const Candidate& candidate : round) version.to_run.push_back(candidate.kernel->symbol);
      for (const std::string& bytes : reanalyze_(version, {}).runnables) {
        Runnable runnable = decode_runnable(bytes);
        versions[runnable.symbol].push_back(std::move(runnable));
      }
    }
    for (const Candidate& candidate : round) {
      const std::vector<Runnable>& pair = versions[candidate.kernel->symbol];
      std::optional<bool>& changes = trials_[candidate.fix->edits].changes_results = false;
      if (pair.size() != 2) continue;
      const Result<Results> results =
          compare_results(pair[0], pair[1], {.limits = job_.limits, .quick = true});
      changes = results && results->state == ResultState::Different;
    }
  }

  const Job& job_;
  JobFiles& files_;
  FileReport& report_;
  const Reanalyze& reanalyze_;
  // Findings share edits, and instantiations share findings.
  std::map<std::vector<TextEdit>, Trial> trials_;
  std::vector<Candidate> untried_;
  std::vector<Candidate> uncompared_;
  bool together_ = true;
};

}  // namespace

void verify_fixes(const Job& job, JobFiles& files, FileReport& report, const Reanalyze& reanalyze) {
  Verifier(job, files, report, reanalyze).run();
}

}  // namespace warpsight
