// analyze_cuda, whose arguments and metadata are those of superaugment's tool of that name.
#include <algorithm>
#include <chrono>

#include "analyzers/compile/files.h"
#include "analyzers/gpu/occupancy.h"
#include "analyzers/model/units.h"
#include "analyzers/rules/rules.h"
#include "server/mcp/analyze_markdown.h"
#include "server/mcp/report_entries.h"
#include "server/mcp/selection.h"
#include "server/mcp/subjects.h"
#include "server/mcp/tools.h"
#include "server/mcp/unknowns.h"
#include "server/render/kernel_text.h"
#include "server/render/text.h"

namespace warpsight::mcp {
namespace {

// The argument that switches a rule's findings off.
std::string_view switch_of(const std::string& id) {
  const RuleInfo* rule = find_rule(id);
  switch (rule ? rule->category : RuleCategory::Kernel) {
    case RuleCategory::Memory: return "analyzeMemory";
    case RuleCategory::Performance: return "analyzePerformance";
    case RuleCategory::Kernel: break;
  }
  return "analyzeKernels";
}

Report check(Subject& subject, const Arguments& arguments, const Workbench& bench) {
  CheckRequest& request = subject.request;
  request.verify_fixes = arguments.flag("includeOptimizations");
  // The hardware's own limit is no cap, and must not lift the one that the build sets.
  if (const int64_t cap = arguments.integer("maxRegisters"); cap < kMaxRegistersPerThread) {
    request.max_registers = static_cast<int>(cap);
  }
  Thresholds& thresholds = subject.settings.thresholds;
  for (const auto& [name, threshold] : {std::pair("occupancyThreshold", &thresholds.occupancy),
                                        std::pair("coalescingThreshold", &thresholds.coalescing)}) {
    if (arguments.has(name)) *threshold = static_cast<int>(arguments.integer(name));
  }
  const Selection selection{bench.root(), request.paths.front(), arguments.texts("excludePatterns"),
                            arguments.flag("includeHeaders")};
  if (!selection.takes_all() && files::is_folder(selection.asked_for)) {
    std::vector<std::string> sources = bench.sources_of(subject);
    const size_t left_out =
        std::erase_if(sources, [&](const std::string& file) { return selection.leaves_out(file); });
    if (left_out > 0 && sources.empty()) {
      throw Error{fmt::format("excludePatterns or includeHeaders leaves out all {} in {}",
                              format_count(static_cast<int64_t>(left_out), "CUDA source"),
                              bench.display(selection.asked_for))};
    }
    if (left_out > 0) request.paths = std::move(sources);
  }
  Report report = bench.check(subject);
  selection.apply(report);
  return report;
}

class Analysis {
 public:
  Analysis(const Arguments& arguments, const Workbench& bench)
      : arguments_(arguments),
        bench_(bench),
        subject_(subject_of(arguments, bench)),
        report_(check(subject_, arguments, bench)),
        kernels_(worst_first(report_)) {}

  Answer answer() {
    Answer answer{.render = analysis_markdown};
    const auto add = [&](bool wanted, const char* name, Entries (Analysis::*make)(), int share) {
      if (wanted) answer.lists.push_back({name, (this->*make)(), share});
    };
    const bool memory = arguments_.flag("analyzeMemory");
    const bool kernels = arguments_.flag("analyzeKernels");
    add(true, "findings", &Analysis::findings, 2);
    add(true, "over_limits", &Analysis::over_limits, 1);
    add(kernels, "kernels", &Analysis::kernels, 2);
    add(arguments_.flag("analyzePerformance"), "bottlenecks", &Analysis::bottlenecks, 1);
    add(arguments_.flag("analyzeBsgs"), "bsgs", &Analysis::bsgs, 1);
    answer.lists.push_back({"unknowns", unknowns_of(report_, kernels_, bench_)});
    add(verbose_ && memory, "accesses", &Analysis::accesses, 1);
    add(verbose_ && memory, "memory_operations", &Analysis::memory_operations, 1);
    add(verbose_ && kernels, "device_functions", &Analysis::device_functions, 1);

    answer.head.add("metadata", metadata()).add("summary", summary());
    if (memory) answer.head.add("memory", memory_summary());
    if (arguments_.flag("analyzePerformance")) {
      answer.head.add("performance", Entry()
                                         .add("gpu", report_.gpu)
                                         .add("occupancy", report_.score.occupancy)
                                         .add("threshold", thresholds().occupancy));
    }
    if (arguments_.flag("includeOptimizations")) answer.head.add("verified_fixes", fixes_);
    answer.head.add_if_any("notes", report_.notes);
    return answer;
  }

 private:
  const Thresholds& thresholds() const { return subject_.settings.thresholds; }

  Entry metadata() const {
    const auto elapsed = std::chrono::steady_clock::now() - started_;
    return Entry()
        .add("filesAnalyzed",
             std::ranges::count_if(report_.files,
                                   [](const FileSummary& file) { return !file.failure; }))
        .add("overallScore", report_.score.overall)
        .add("grade", report_.score.grade.value_or("N/A"))
        .add("analysisTime", std::chrono::ceil<std::chrono::milliseconds>(elapsed).count());
  }

  Entry summary() const {
    Entry entry = Entry()
                      .add("arch", report_.arch)
                      .add("coverage", describe_coverage(report_))
                      .add("device_functions", report_.device_functions.size());
    for (const auto& [severity, name] : protocol::spellings<Severity>()) {
      entry.add(name + "s", shown_[static_cast<size_t>(severity)]);
    }
    return entry.add_if_any("switched_off", switched_off_)
        .add_if_any("suppressed", report_.suppressed)
        .add_if_any("left_out_of_score", report_.score.left_out);
  }

  Entry memory_summary() const {
    const auto& operations = report_.memory_operations;
    const auto count = [&](MemoryOperationKind kind) {
      return std::ranges::count(operations, kind, &MemoryOperation::kind);
    };
    return Entry()
        .add("coalescing", report_.score.coalescing)
        .add("threshold", thresholds().coalescing)
        .add("operations", operations.size())
        .add("allocations", count(MemoryOperationKind::Allocate))
        .add("copies", count(MemoryOperationKind::Copy))
        .add("async", std::ranges::count(operations, true, &MemoryOperation::async));
  }

  Entries findings() {
    Sources sources = subject_.sources();
    Entries entries;
    for (const GroupedFinding& finding : report_.findings) {
      if (!arguments_.flag(switch_of(finding.rule))) {
        ++switched_off_;
        continue;
      }
      ++shown_[static_cast<size_t>(finding.severity)];
      fixes_ += std::ssize(finding.fixes);
      entries.push_back(finding_entry(finding, sources, bench_));
    }
    return entries;
  }

  Entries kernels() {
    Entries entries;
    for (const KernelReport* kernel : kernels_) {
      Entry& entry = add_figures(entries.emplace_back(kernel_brief(*kernel, bench_)), *kernel);
      if (const Measured* measured = measured_of(report_, *kernel)) {
        entry.add("measured", measured_entry(*measured));
      }
      if (verbose_) entry.add_if_any("complexity", kernel->complexity);
    }
    return entries;
  }

  Entries over_limits() {
    const int64_t most_registers = arguments_.integer("maxRegisters");
    const int64_t most_shared = arguments_.integer("sharedMemorySize");
    Entries entries;
    for (const KernelReport* kernel : kernels_) {
      const auto add = [&](const std::string& message, Evidence evidence) {
        add_place(entries.emplace_back().add("kernel", kernel->name), kernel->range, bench_)
            .add("message", message)
            .add("evidence", evidence);
      };
      const Figure registers = figure_of(*kernel, Metric::Registers);
      if (registers.value > most_registers) {
        add(fmt::format("uses {} registers a thread, over maxRegisters of {}", *registers.value,
                        most_registers),
            registers.evidence);
      } else if (registers.value == most_registers && registers.evidence == Evidence::Estimated) {
        add(fmt::format("needs all {} registers that maxRegisters allows, and may spill",
                        most_registers),
            registers.evidence);
      }
      if (const Figure shared = figure_of(*kernel, Metric::SharedBytes);
          shared.value > most_shared) {
        add(fmt::format("uses {} bytes of shared memory a block, over sharedMemorySize of {}",
                        *shared.value, most_shared),
            shared.evidence);
      }
    }
    return entries;
  }

  // What holds one launch back.
  std::vector<std::string> limits_of(const KernelReport& kernel, const LaunchReport& launch) const {
    std::vector<std::string> limits;
    const std::optional<Occupancy>& fit = launch.occupancy;
    if (fit && kernel.score.occupancy && fit->percent < thresholds().occupancy) {
      limits.push_back(fmt::format("occupancy {} is below the threshold of {}%{}",
                                   describe_occupancy(*fit), thresholds().occupancy,
                                   fit->cliff ? "; " + *fit->cliff : ""));
    }
    if (kernel.score.coalescing.value_or(100) < thresholds().coalescing) {
      limits.push_back(fmt::format("coalescing {}% is below the threshold of {}%",
                                   *kernel.score.coalescing, thresholds().coalescing));
    }
    if (const Figure excess = figure_of(kernel, Metric::WavefrontExcess); excess.value > 1) {
      limits.push_back(fmt::format("shared memory takes {}x the ideal wavefronts", *excess.value));
    }
    if (const std::optional<int64_t> threads = threads_of(launch);
        threads && launch.shared_bytes.index() != 0) {
      const int64_t bytes = arguments_.integer("sharedMemorySize");
      const Occupancy full = occupancy(or_throw(find_gpu(report_.arch)).arch,
                                       {*threads, launch.registers.value, bytes});
      limits.push_back(fmt::format(
          "its shared memory is unknown; at sharedMemorySize, {} bytes, occupancy is {}", bytes,
          describe_occupancy(full)));
    }
    return limits;
  }

  static std::optional<int64_t> threads_of(const LaunchReport& launch) {
    const std::optional<Dim3> block = known_size(launch.block);
    if (!block || std::ranges::max(*block) > kMaxThreadsPerBlock) return std::nullopt;
    return volume(*block);
  }

  Entries bottlenecks() {
    Entries entries;
    Entries unhindered;
    for (const KernelReport* kernel : kernels_) {
      if (is_skipped(*kernel) || kernel->launches.empty()) continue;
      const LaunchReport& launch = *std::ranges::min_element(
          kernel->launches, {},
          [](const LaunchReport& each) { return each.occupancy ? each.occupancy->percent : 100; });
      const std::vector<std::string> limits = limits_of(*kernel, launch);
      Entry entry = Entry().add("kernel", kernel->name).add_if_any("limits", limits);
      if (const Prediction* longest = longest_prediction(*kernel))
        entry.add("time", verbose_ ? describe_prediction(*longest) : describe_time(*longest));
      if (const std::optional<Roofline>& roofline = launch.roofline) {
        entry.add("roofline",
                  verbose_ ? describe_roofline(*roofline)
                           : fmt::format("bound by {}, at least {} ({})", roofline->bottleneck,
                                         format_duration(roofline->floor_ns),
                                         protocol::spelling(roofline->evidence)));
      } else if (limits.empty()) {
        continue;
      }
      (limits.empty() ? unhindered : entries).push_back(std::move(entry));
    }
    entries.insert(entries.end(), unhindered.begin(), unhindered.end());
    return entries;
  }

  Entries bsgs() {
    Entries entries;
    for (const KernelReport* kernel : kernels_) {
      if (!kernel->bsgs) continue;
      BsgsReport search = *kernel->bsgs;
      if (!arguments_.flag("includeOptimizations")) search.advice.clear();
      add_place(entries.emplace_back().add("kernel", kernel->name), kernel->range, bench_)
          .add("search", search);
    }
    return entries;
  }

  Entries accesses() {
    Entries entries;
    for (const KernelReport* kernel : kernels_) {
      for (Entry& access : access_entries(*kernel, bench_)) {
        entries.push_back(access.add("kernel", kernel->name));
      }
    }
    return entries;
  }

  Entries memory_operations() {
    Entries entries;
    for (const MemoryOperation& operation : report_.memory_operations) {
      add_place(entries.emplace_back().add("function", operation.function), operation.range, bench_)
          .add_if_any("direction", operation.direction)
          .add("bytes", operation.bytes);
    }
    return entries;
  }

  Entries device_functions() {
    Entries entries;
    for (const DeviceFunction& function : report_.device_functions) {
      add_place(entries.emplace_back().add("name", function.name), function.range, bench_);
    }
    return entries;
  }

  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  const Arguments& arguments_;
  const Workbench& bench_;
  const bool verbose_ = arguments_.flag("verboseOutput");
  Subject subject_;
  const Report report_;
  const std::vector<const KernelReport*> kernels_;
  // What findings() counted.
  std::array<int64_t, 3> shown_{};  // by severity
  int64_t switched_off_ = 0;
  int64_t fixes_ = 0;
};

Answer analyze(const Arguments& arguments, const Workbench& bench) {
  return Analysis(arguments, bench).answer();
}

}  // namespace

Tool analyze_tool() {
  const Thresholds defaults;
  return {
      "analyze_cuda",
      "Analyse CUDA code",
      "Checks a CUDA file, a folder or unsaved text without a GPU: uncoalesced accesses, bank "
      "conflicts, races, overruns, invalid launches, occupancy and more. Gives a score, findings "
      "with their places, and verified fixes as diffs. Needs path or source.",
      {kPath,
       kSource,
       {"analyzeKernels", Kind::Flag, "Report kernels, and races, barriers and launches.", 1},
       {"analyzeMemory", Kind::Flag, "Report accesses, allocations and copies.", 1},
       {"analyzePerformance", Kind::Flag, "Report occupancy, divergence and bottlenecks.", 1},
       {"analyzeBsgs", Kind::Flag, "Report baby-step giant-step searches.", 1},
       {"includeOptimizations", Kind::Flag, "Verify fixes, and give them as diffs.", 1},
       {"includeHeaders", Kind::Flag, "Report the kernels of header files.", 1},
       {"verboseOutput", Kind::Flag, "Also list each access, copy and device function.", 0},
       kComputeCapability,
       {"maxRegisters", Kind::Integer, "Caps a thread's registers, as -maxrregcount does.",
        kMaxRegistersPerThread, 1, kMaxRegistersPerThread},
       {"sharedMemorySize", Kind::Integer,
        "The bytes of shared memory that a block may use; kernels over it are listed.",
        kSharedBytesWithoutOptIn, 0, int64_t{1} << 30},
       {"occupancyThreshold", Kind::Number, "Occupancy below this percentage is reported.",
        defaults.occupancy, 0, 100},
       {"coalescingThreshold", Kind::Number, "Coalescing below this percentage is reported.",
        defaults.coalescing, 0, 100},
       {"excludePatterns", Kind::Texts, "Files to leave out, with * for any text: \"*/test/*\"."},
       kLaunches,
       kDefines,
       kIncludeDirs,
       kProfiles},
      {"findings", "over_limits", "kernels", "bottlenecks", "bsgs", "unknowns", "accesses",
       "memory_operations", "device_functions"},
      analyze};
}

}  // namespace warpsight::mcp
