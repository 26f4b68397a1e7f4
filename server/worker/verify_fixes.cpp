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

bool may_be_fixed(const Finding& finding) {
  return finding.severity != Severity::Hint || is_precondition(finding);
}

// Many units include a header, and only its owner need try its fixes.
bool is_owned(const Job& job, const Fix& fix) {
  const std::string& file = fix.edits.front().range.file;
  return file == job.file || std::ranges::count(job.owned_headers, file) > 0;
}

// A fix for a fault is meant to change the results.
bool must_keep_results(const Finding& finding) { return !find_rule(finding.rule)->correctness; }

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
      if (may_be_fixed(finding)) findings[finding.rule].insert(finding.range);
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
  std::optional<Runnable> changed;  // the kernel after the edits, until its results are compared
  bool changes_results = false;
};

struct Candidate {
  const KernelReport* kernel = nullptr;
  const Fix* fix = nullptr;
  bool local = false;  // else its edits may touch any kernel
  bool keeps_results = false;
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
  auto& [before, after, compiles, moved_down, changed, changes_results] = trial;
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
      : job_(job), files_(files), report_(report), reanalyze_(reanalyze) {
    keep_originals(std::exchange(report.runnables, {}));
  }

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
        compare(uncompared_);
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
    if (!may_be_fixed(finding)) return {};
    const RuleInfo& rule = *find_rule(finding.rule);
    std::vector<Fix> best;
    size_t fewest_left = std::numeric_limits<size_t>::max();
    for (const Fix& fix : finding.fixes) {
      if (!is_owned(job_, fix)) break;
      const auto is_within = [&](const TextEdit& edit) {
        return contains(kernel.definition, edit.range);
      };
      const Candidate candidate{&kernel, &fix,
                                rule.fix.starts_kernel || std::ranges::all_of(fix.edits, is_within),
                                must_keep_results(finding)};
      if (!trials_.contains(fix.edits)) {
        if (!waits) continue;
        untried_.push_back(candidate);
        break;
      }
      Trial& trial = trials_[fix.edits];
      const size_t left = trial.after.findings[finding.rule].size();
      if (left >= fewest_left || !mends(trial, finding, fix, rule.fix)) continue;
      if (trial.changed) {
        if (waits) {
          uncompared_.push_back(candidate);
          break;
        }
        compare({candidate});
      }
      if (trial.changes_results) continue;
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
    std::vector<std::string> to_run;
    for (const Candidate& candidate : round) {
      owners.insert(candidate.kernel->symbol);
      if (candidate.keeps_results) to_run.push_back(candidate.kernel->symbol);
    }
    // One instantiation stands for a template, of which there can be hundreds.
    const auto affected = [&](const auto& kernel) {
      return owners.contains(kernel.symbol) ||
             (!round[0].local && !has_template_arguments(kernel.symbol));
    };
    const FileReport result =
        reanalyze_(with_edits(round), {affected, [&](const FileReport&) { return to_run; }});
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
    for (const std::string& bytes : result.runnables) {
      Runnable runnable = decode_runnable(bytes);
      const auto owner = std::ranges::find(round, runnable.symbol, [](const Candidate& candidate) {
        return candidate.kernel->symbol;
      });
      trials_[owner->fix->edits].changed = std::move(runnable);
    }
  }

  void keep_originals(const std::vector<std::string>& runnables) {
    for (const std::string& bytes : runnables) {
      const Runnable runnable = decode_runnable(bytes);
      originals_.emplace(runnable.symbol, runnable);
    }
  }

  void compare(const std::vector<Candidate>& candidates) {
    Job lacking = job_;
    for (const Candidate& candidate : candidates) {
      const std::string& symbol = trials_[candidate.fix->edits].changed->symbol;
      if (!originals_.contains(symbol)) lacking.to_run.push_back(symbol);
    }
    if (!lacking.to_run.empty()) keep_originals(reanalyze_(lacking, {}).runnables);
    for (const Candidate& candidate : candidates) {
      Trial& trial = trials_[candidate.fix->edits];
      const std::optional<Runnable> changed = std::exchange(trial.changed, std::nullopt);
      const auto original = changed ? originals_.find(changed->symbol) : originals_.end();
      if (original == originals_.end()) continue;
      const Result<Results> results =
          compare_results(original->second, *changed, {.limits = job_.limits, .quick = true});
      trial.changes_results = results && results->state == ResultState::Different;
    }
  }

  const Job& job_;
  JobFiles& files_;
  FileReport& report_;
  const Reanalyze& reanalyze_;
  // Findings share edits, and instantiations share findings.
  std::map<std::vector<TextEdit>, Trial> trials_;
  std::map<std::string, Runnable> originals_;  // by symbol
  std::vector<Candidate> untried_;
  std::vector<Candidate> uncompared_;
  bool together_ = true;
};

}  // namespace

std::vector<std::string> kernels_to_compare(const Job& job, const FileReport& report) {
  if (!job.verify_fixes) return {};
  const auto has_fix_to_compare = [&](const Finding& finding) {
    return may_be_fixed(finding) && must_keep_results(finding) && !finding.fixes.empty() &&
           is_owned(job, finding.fixes.front());
  };
  std::vector<std::string> symbols;
  std::set<SourceRange> definitions;  // one instantiation stands for a template
  for (const KernelReport& kernel : report.kernels) {
    if (std::ranges::any_of(kernel.findings, has_fix_to_compare) &&
        definitions.insert(kernel.definition).second)
      symbols.push_back(kernel.symbol);
  }
  return symbols;
}

void verify_fixes(const Job& job, JobFiles& files, FileReport& report, const Reanalyze& reanalyze) {
  if (job.to_run.empty()) Verifier(job, files, report, reanalyze).run();
}

}  // namespace warpsight
