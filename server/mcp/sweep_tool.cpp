// sweep: one kernel under each combination of some choices, ranked.
#include <algorithm>
#include <atomic>
#include <future>
#include <set>

#include "analyzers/names/names.h"
#include "server/mcp/edits.h"
#include "server/mcp/report_entries.h"
#include "server/mcp/subjects.h"
#include "server/mcp/tools.h"
#include "server/mcp/unknowns.h"
#include "server/render/style.h"
#include "server/workspace/settings/launch_syntax.h"

namespace warpsight::mcp {
namespace {

constexpr size_t kMaxVariants = 64;

struct Variant {
  Entry choice;  // as the caller wrote it
  std::vector<std::string> defines;
  std::string kernel;
  std::optional<StatedLaunch> candidate;
  std::optional<Dim3> block;

  // What came of it: a kernel in the report, or why there is none.
  Report report;
  const KernelReport* result = nullptr;
  std::string failure;
};

// Replaces each variant by one for each value.
template <class Choose>
void branch(std::vector<Variant>& variants, const std::vector<std::string>& values, Choose choose) {
  if (values.empty()) return;
  if (variants.size() * values.size() > kMaxVariants) {
    throw Error{fmt::format("that makes over {} variants; give fewer values", kMaxVariants)};
  }
  std::vector<Variant> product;
  for (const Variant& variant : variants) {
    for (const std::string& value : values) choose(product.emplace_back(variant), value);
  }
  variants = std::move(product);
}

Dim3 block_of(std::string text) {
  const std::string written = text;
  std::ranges::replace(text, 'x', ',');
  std::erase_if(text, [](char c) { return c == '(' || c == ')'; });
  const Result<StatedLaunch> launch = parse_launch(fmt::format("k<<<1,({})>>>", text));
  if (launch) return *launch->block;
  throw Error{fmt::format(R"('blockSizes' has "{}"; write each as "256" or "32x8")", written)};
}

// Without the template arguments.
std::string template_of(const std::string& kernel) {
  return has_template_arguments(kernel) ? kernel.substr(0, kernel.find('<')) : kernel;
}

std::vector<Variant> variants_of(const Arguments& arguments, const std::string& kernel) {
  std::vector<Variant> variants(1);
  variants.front().kernel = kernel;
  if (const json::value* macros = arguments.find("macros")) {
    for (const auto& macro : macros->as_object()) {
      const std::string name(macro.key());
      branch(variants, texts_in(macro.value()), [&](Variant& variant, const std::string& value) {
        variant.defines.push_back(fmt::format("{}={}", name, value));
        variant.choice.add("defines", variant.defines);
      });
    }
  }
  branch(variants, arguments.texts("templateArguments"), [&](Variant& variant, auto& value) {
    variant.kernel = template_of(kernel) + (value.starts_with('<') ? value : "<" + value + ">");
    variant.choice.add("template_arguments", value);
  });
  branch(variants, arguments.texts("candidates"), [&](Variant& variant, auto& value) {
    variant.candidate = launches_of({value}).front();
    if (!arguments.has("templateArguments")) variant.kernel = variant.candidate->kernel;
    variant.choice.add("candidate", value);
  });
  branch(variants, arguments.texts("blockSizes"), [&](Variant& variant, auto& value) {
    variant.block = block_of(value);
    variant.choice.add("block", value);
  });
  if (variants.front().choice.members().empty()) {
    throw Error{
        R"(give what to vary: 'blockSizes' (["128", "32x8"]), 'macros' ({"TILE": ["16", "32"]}), )"
        R"('templateArguments' (["16", "32"]) or 'candidates' (whole launches))"};
  }
  return variants;
}

// The kernel that `name` means. It need not be given where the source has only one.
const KernelReport& chosen_kernel(const Report& report, const std::string& name) {
  if (!name.empty()) return *kernels_named(report, name).front();
  std::set<std::string> names;
  for (const KernelReport& kernel : report.kernels) names.insert(template_of(kernel.name));
  if (names.size() == 1) return *worst_first(report).front();
  throw Error{fmt::format("give 'kernel'; found: {}",
                          names.empty() ? "none" : joined({names.begin(), names.end()}))};
}

// Under an assumed grid, each variant's totals are for a problem of its own.
bool has_known_grid(const KernelReport& kernel) {
  return std::ranges::all_of(kernel.launches, [](const LaunchReport& launch) {
    return known_size(launch.grid).has_value();
  });
}

class Sweep {
 public:
  Sweep(const Arguments& arguments, const Workbench& bench)
      : bench_(bench),
        keep_grid_(arguments.flag("keepGrid")),
        subject_(subject_of(arguments, bench)) {
    bench.drop_profiles(subject_);
    const std::string name = arguments.text("kernel");
    variants_ = variants_of(arguments, name);  // so that a bad call fails before any work
    Subject as_it_is = subject_;
    if (has_template_arguments(name)) as_it_is.request.launches.push_back({.kernel = name});
    current_report_ = bench.check(as_it_is);
    current_ = &chosen_kernel(current_report_, name);
    if (name.empty()) variants_ = variants_of(arguments, template_of(current_->name));
    if (!arguments.has("candidates")) pin_sizes(as_it_is);
    if (const json::value* macros = arguments.find("macros")) {
      for (const auto& macro : macros->as_object()) {
        free_macro(std::string(macro.key()), current_report_.dependencies, subject_);
      }
    }
  }

  Answer answer() {
    std::atomic<size_t> next = 0;
    const auto work = [&] {
      for (size_t i = next++; i < variants_.size(); i = next++) run(variants_[i]);
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() < std::min<size_t>(bench_.concurrency(), variants_.size())) {
      helpers.push_back(std::async(std::launch::async, work));
    }
    for (std::future<void>& helper : helpers) helper.get();

    std::vector<const Variant*> ranked;
    ranked.reserve(variants_.size());
    for (const Variant& variant : variants_) ranked.push_back(&variant);
    std::ranges::stable_sort(ranked, {}, [](const Variant* variant) { return rank_of(*variant); });
    Entries entries;
    size_t rank = 1;
    for (size_t i = 0; i < ranked.size(); ++i) {
      if (i > 0 && rank_of(*ranked[i - 1]) != rank_of(*ranked[i])) rank = i + 1;
      entries.push_back(entry_of(*ranked[i], rank));
    }
    Entry current = kernel_brief(*current_, bench_);
    const Variant& best = *ranked.front();
    return {Entry()
                .add("arch", current_report_.arch)
                .add("ranked_by",
                     "best first: no errors, then score, sectors, wavefronts and occupancy; equal "
                     "ranks are ties. These are counts, so time the best few")
                .add_if_any("assumed_sizes", assumed_)
                .add("current", add_figures(current, *current_))
                .add_if_any("notes", current_report_.notes),
            {{"variants", std::move(entries), 4},
             {"unknowns", best.result ? unknowns_of(best.report, {&best.result, 1}, bench_)
                                      : unknowns_of(current_report_, {}, bench_)}}};
  }

 private:
  // Left to itself, each variant would get stand-ins of its own, and so another problem.
  void pin_sizes(Subject as_it_is) {
    if (current_->launches.empty() || current_->launches.front().stand_ins.empty()) return;
    assumed_ = current_->launches.front().stand_ins;
    const std::string name = current_->name;
    subject_.request.launches.push_back({.kernel = template_of(name), .arguments = assumed_});
    as_it_is.request.launches.push_back({.kernel = name, .arguments = assumed_});
    current_report_ = check(as_it_is);
    current_ = kernels_named(current_report_, name).front();
  }

  // The pinned sizes were stated to the check, but remain our assumption.
  Report check(const Subject& subject) const {
    Report report = bench_.check(subject);
    if (assumed_.empty()) return report;
    for (KernelReport& kernel : report.kernels) {
      for (LaunchReport& launch : kernel.launches) {
        launch.stand_ins.insert(assumed_.begin(), assumed_.end());
        for (AccessReport& access : launch.accesses) {
          access.evidence = std::max(access.evidence, Evidence::Assumed);
        }
      }
    }
    return report;
  }

  // Whether the source launches the variant's kernel, once edited where that is needed.
  bool launch_in_source(const Variant& variant, Subject& subject) const {
    if (!has_template_arguments(variant.kernel) || same_kernel(variant.kernel, current_->name)) {
      return true;
    }
    if (current_->launches.empty() ||
        kernel_identifier(variant.kernel) != kernel_identifier(current_->name)) {
      return false;
    }
    const LaunchReport& launch = current_->launches.front();
    return launch.range != current_->range && relaunch(launch.range, variant.kernel, subject);
  }

  // The variant's launch: its own, or the caller's for this kernel, or the current one.
  StatedLaunch launch_for(const Variant& variant, Subject& subject) const {
    const bool in_source = launch_in_source(variant, subject);
    StatedLaunch launch = variant.candidate.value_or(StatedLaunch{});
    std::erase_if(subject.request.launches, [&](const StatedLaunch& given) {
      if (kernel_identifier(given.kernel) != kernel_identifier(variant.kernel)) return false;
      if (!launch.block) {
        launch.grid = given.grid;
        launch.block = given.block;
        launch.dynamic_shared_bytes = given.dynamic_shared_bytes;
      }
      launch.arguments.insert(given.arguments.begin(), given.arguments.end());
      return true;
    });
    launch.kernel = variant.kernel;
    if (!variant.block && in_source) return launch;
    if (!launch.block && !current_->launches.empty()) {
      launch.grid = known_size(current_->launches.front().grid);
      launch.block = known_size(current_->launches.front().block);
    }
    if (!variant.block) return launch;
    if (!launch.block && !keep_grid_) launch.grid.reset();
    for (size_t axis = 0; launch.grid && !keep_grid_ && axis < launch.grid->size(); ++axis) {
      const auto threads = static_cast<double>((*launch.grid)[axis]) * (*launch.block)[axis];
      (*launch.grid)[axis] = std::llround(std::clamp<double>(
          std::ceil(threads / static_cast<double>((*variant.block)[axis])), 1, kMaxLaunchExtent));
    }
    launch.block = variant.block;
    return launch;
  }

  void run(Variant& variant) const {
    Subject subject = subject_;
    CheckRequest& request = subject.request;
    request.defines.insert(request.defines.end(), variant.defines.begin(), variant.defines.end());
    const StatedLaunch launch = launch_for(variant, subject);
    request.launches.push_back(launch);
    try {
      variant.report = check(subject);
      variant.result = kernels_named(variant.report, variant.kernel).front();
    } catch (const Error& error) {
      variant.failure = error.message;
    }
  }

  // Lower is better, and what is unknown comes after what is known.
  static std::array<double, 6> rank_of(const Variant& variant) {
    constexpr double kLast = std::numeric_limits<double>::infinity();
    if (!variant.result || is_skipped(*variant.result)) return {kLast};
    const KernelReport& kernel = *variant.result;
    const auto low = [&](Metric metric) { return figure_of(kernel, metric).value.value_or(kLast); };
    const auto high = [&](Metric metric) {
      return -figure_of(kernel, metric).value.value_or(-kLast);
    };
    const bool sized = has_known_grid(kernel);
    const bool fails = std::ranges::count(kernel.findings, Severity::Error, &Finding::severity) > 0;
    return {fails ? 1.0 : 0.0,
            high(Metric::Score),
            sized ? 0.0 : 1.0,
            low(sized ? Metric::Sectors : Metric::SectorExcess),
            low(sized ? Metric::Wavefronts : Metric::WavefrontExcess),
            high(Metric::Occupancy)};
  }

  static Entry entry_of(const Variant& variant, size_t rank) {
    Entry entry = variant.choice;
    if (!variant.result || is_skipped(*variant.result)) {
      return entry.add("status", KernelStatus::Skipped)
          .add("reason",
               for_agents(variant.result ? variant.result->reason.value_or("") : variant.failure));
    }
    const KernelReport& kernel = *variant.result;
    entry.add("rank", rank).add("score", kernel.score.overall).add_if_any("reason", kernel.reason);
    std::set<std::string> rules;
    for (const Finding& finding : kernel.findings) {
      rules.insert(fmt::format("{} {}", protocol::spelling(finding.severity), finding.rule));
    }
    add_figures(entry, kernel);
    for (const auto& [name, metric] : {std::pair("sectors", Metric::SectorExcess),
                                       std::pair("wavefronts", Metric::WavefrontExcess)}) {
      if (has_known_grid(kernel) || !entry.members().contains(name)) continue;
      entry
          .add(name, Entry()
                         .add("value", std::optional<double>())
                         .add("evidence", Evidence::Assumed)
                         .add("excess", figure_of(kernel, metric).value))
          .add("note", "no totals, as the grid is unknown; give one in `launches`");
    }
    return entry.add_if_any("findings", rules);
  }

  const Workbench& bench_;
  const bool keep_grid_;
  Subject subject_;
  std::map<std::string, int64_t> assumed_;
  Report current_report_;
  const KernelReport* current_ = nullptr;
  std::vector<Variant> variants_;
};

Answer sweep(const Arguments& arguments, const Workbench& bench) {
  return Sweep(arguments, bench).answer();
}

}  // namespace

Tool sweep_tool() {
  return {
      "sweep",
      "Rank a kernel's variants",
      "Analyses one kernel under each combination of block sizes, macro values, template arguments "
      "or whole launches, up to 64, and ranks them. Nothing is saved.",
      {kPath,
       kSource,
       {"kernel", Kind::Text, "Its name; needed where there are several."},
       {"blockSizes", Kind::Texts,
        "Such as [\"128\", \"32x8\"]. The grid is scaled to cover the same threads."},
       {"keepGrid", Kind::Flag, "Keep the grid instead, as for one block a row.", 0},
       {"macros", Kind::TextsByName,
        "-D values, such as {\"TILE\": [\"16\", \"32\"]}. They override the source's #define."},
       {"templateArguments", Kind::Texts,
        "Such as [\"float, 16\", \"float, 32\"]. The launch stays as it is."},
       {"candidates", Kind::Texts,
        "Whole launches, for sizes that go together: \"k<16><<<(64,64),(16,16)>>>(n=1024)\"."},
       kLaunches,
       kDefines,
       kComputeCapability,
       kIncludeDirs},
      {"variants", "unknowns"},
      sweep};
}

}  // namespace warpsight::mcp
