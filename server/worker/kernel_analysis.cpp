#include "server/worker/kernel_analysis.h"

#include <fmt/format.h>

#include <set>

#include "analyzers/names/names.h"
#include "analyzers/rules/bsgs.h"
#include "analyzers/rules/figures.h"
#include "analyzers/rules/gaps.h"
#include "analyzers/rules/rules.h"
#include "analyzers/rules/score.h"
#include "analyzers/rules/time.h"
#include "analyzers/timing/registers.h"
#include "analyzers/warp/stand_ins.h"
#include "server/worker/launches.h"
#include "server/worker/needed_target.h"
#include "server/worker/remembered.h"
#include "server/worker/runnables.h"
#include "server/worker/search/shape_search.h"
#include "server/worker/wire.h"

namespace warpsight {
namespace {

// What an instantiation counts for against instantiation_work, in proportion to its time.
constexpr int64_t kWorkPerKernel = 50'000;
constexpr int64_t kWorkPerLoweredInstruction = 500;
constexpr int64_t kWorkPerStep = 2;
// A template with no more instantiations than this has them all analysed, whatever they cost.
constexpr size_t kHandful = 8;

// What the job says of one kernel.
struct Stated {
  std::vector<const StatedLaunch*> launches;
  StatedResources resources;
};

std::vector<Stated> match_stated(const Job& job, UnitContents& contents) {
  const std::vector<KernelSource>& kernels = contents.kernels;
  std::vector<Stated> stated(kernels.size());
  if (job.launches.empty() && job.resources.empty()) return stated;
  std::vector<std::string> symbols;
  symbols.reserve(kernels.size());
  for (const KernelSource& kernel : kernels)
    symbols.push_back(kernel.symbol.empty() ? kernel.name : kernel.symbol);
  const KernelIndex index(symbols);
  for (const StatedLaunch& launch : job.launches) {
    const bool user = launch.origin == LaunchOrigin::User;
    std::vector<size_t> matches =
        index.match(launch.kernel, user ? NameSource::Program : NameSource::Profiler);
    const std::string spelling = user && matches.empty() ? source_spelling(launch.kernel) : "";
    for (size_t i = 0; i < kernels.size() && !spelling.empty(); ++i) {
      if (std::ranges::count(kernels[i].asked_as, spelling) == 0) continue;
      matches.push_back(i);
      contents.report.resolved_names.push_back(launch.kernel);
    }
    std::erase_if(matches, [&](size_t i) { return !launch.applies_in(kernels[i].range.file); });
    if (!user && matches.size() != 1) continue;
    for (const size_t match : matches) stated[match].launches.push_back(&launch);
  }
  for (const StatedResources& given : job.resources) {
    const std::vector<size_t> matches = index.match(given.kernel, NameSource::Profiler);
    if (matches.size() != 1) continue;
    StatedResources& known = stated[matches.front()].resources;
    if (given.registers && (!known.registers || given.evidence < known.evidence)) {
      known.registers = given.registers;
      known.evidence = given.evidence;
    }
    if (!given.instructions_an_operation.empty())
      known.instructions_an_operation = given.instructions_an_operation;
    for (const auto member :
         {&StatedResources::static_shared_bytes, &StatedResources::stack_bytes,
          &StatedResources::spill_store_bytes, &StatedResources::spill_load_bytes}) {
      if (!(known.*member)) known.*member = given.*member;
    }
  }
  return stated;
}

// What is worked out once for all of a kernel's launches.
struct Prepared {
  const RememberedPlan& plan;
  const Schedule& schedule;
  int spilled_words = 0;
};

// Keeps the worst finding of each rule at each place.
void merge(std::vector<Finding>& kept, std::vector<Finding> found) {
  for (Finding& finding : found) {
    const auto same = std::ranges::find_if(kept, [&](const Finding& other) {
      return other.rule == finding.rule && other.range == finding.range;
    });
    if (same == kept.end()) {
      kept.push_back(std::move(finding));
    } else if (std::tuple(finding.severity, finding.evidence) <
               std::tuple(same->severity, same->evidence)) {
      *same = std::move(finding);
    }
  }
}

class UnitAnalysis {
 public:
  UnitAnalysis(const UnitInput& input, const Target& gpu, ParsedUnit& unit, Memo& memo,
               const LaunchObserver& observe)
      : observe_(observe),
        job_(input.job),
        files_(input.files),
        memo_(memo),
        gpu_(gpu),
        unit_(unit),
        contents_(unit.contents()),
        stated_(match_stated(job_, contents_)),
        needed_(gpu) {}

  FileReport run(const Wanted& wanted) {
    FileReport report{.file = job_.file};
    if (job_.to_run.empty()) {
      report = report_on(wanted.reports);
      if (wanted.runnables) report.runnables = make_runnables(wanted.runnables(report));
    } else {
      report.runnables = make_runnables(job_.to_run);
      usage_errors_.write_to(report);
    }
    return report;
  }

 private:
  std::vector<std::string> make_runnables(const std::vector<std::string>& symbols) {
    std::vector<std::string> encoded;
    for (size_t i = 0; i < contents_.kernels.size(); ++i) {
      if (std::ranges::count(symbols, contents_.kernels[i].symbol) == 0) continue;
      Runnable runnable = make_runnable(unit_, i, stated_[i].launches, usage_errors_);
      runnable.gpu = job_.gpu;
      encoded.push_back(encode_runnable(runnable));
    }
    return encoded;
  }

  FileReport report_on(const KernelFilter& wanted) {
    std::map<SourceRange, std::vector<size_t>> definitions;
    for (size_t i = 0; i < contents_.kernels.size(); ++i) {
      const KernelSource& kernel = contents_.kernels[i];
      if (wanted(kernel) && is_asked_for(kernel)) definitions[kernel.range].push_back(i);
    }
    std::map<size_t, KernelReport> reports;
    for (const auto& [range, instances] : definitions) {
      std::map<std::string, int64_t> work;  // a macro defines many kernels in one place
      for (const size_t index : in_order_of_interest(instances)) {
        int64_t& spent = work[contents_.kernels[index].name];
        const bool affordable = instances.size() <= kHandful ||
                                spent < job_.limits.instantiation_work ||
                                !stated_[index].launches.empty();
        reports[index] = analyze(index, affordable, spent);
        derive_from_gaps(reports[index]);
        needed_.add(reports[index]);
      }
    }
    FileReport report = std::move(contents_.report);
    for (auto& [index, kernel] : reports) report.kernels.push_back(std::move(kernel));
    drop_unsupported_bsgs(report.kernels);
    if (job_.gpu_is_default) needed_.write_to(report);
    report.host_findings = check_host(contents_.host_faults);
    report.wants_callers_of.assign(wants_callers_.begin(), wants_callers_.end());
    usage_errors_.write_to(report);
    return report;
  }

  bool is_asked_for(const KernelSource& kernel) const {
    const auto inside = [&](const auto& item) {
      return std::ranges::binary_search(job_.only_in, item.range.file);
    };
    return job_.only_in.empty() || inside(kernel) || std::ranges::any_of(kernel.launches, inside);
  }

  // Launched ones first, and spread out, since neighbours in a dispatch table are much alike.
  std::vector<size_t> in_order_of_interest(const std::vector<size_t>& instances) const {
    std::vector<std::tuple<bool, uint32_t, size_t>> keys;
    keys.reserve(instances.size());
    for (uint32_t i = 0; i < instances.size(); ++i) {
      keys.emplace_back(contents_.kernels[instances[i]].launches.empty(), __builtin_bitreverse32(i),
                        instances[i]);
    }
    std::ranges::sort(keys);
    std::vector<size_t> ordered;
    ordered.reserve(keys.size());
    for (const auto& key : keys) ordered.push_back(std::get<2>(key));
    return ordered;
  }

  const SourceText& text_of(const std::string& file) {
    const auto known = texts_.find(file);
    if (known != texts_.end()) return known->second;
    return texts_.emplace(file, files_.text_of(file)).first->second;
  }

  void note_open_launch(const KernelSource& source, const LaunchSite& site) {
    if (site.origin == LaunchOrigin::Assumed && source.visible_elsewhere)
      wants_callers_.insert(kernel_identifier(source.symbol));
    for (const Term unknown : contents_.terms.symbols_in(site.block)) {
      const std::string& function = contents_.terms.symbol_of(unknown).parameter_of;
      if (!function.empty()) wants_callers_.insert(function);
    }
  }

  // Fills kernel.runs. A launch that the GPU would refuse has none, and leaves nothing open.
  std::optional<Gap> evaluate_runs(const RememberedPlan& plan, KernelFacts& kernel,
                                   int64_t& work) const {
    if (!has_valid_shape(kernel.launch)) {
      if (kernel.launch.block_known) return std::nullopt;
      return make_gap(GapKind::NoValidLaunch, kernel.site.range,
                      "no valid block size was found for its launch");
    }
    std::optional<Gap> gap;
    // Totals under stand-ins mean little, so those are never worth an exhaustive run.
    const bool exhaustive =
        job_.exhaustive && kernel.launch.grid_known && kernel.launch.block_known;
    const Effort effort{exhaustive, exhaustive ? job_.limits.exhaustive_steps : job_.limits.steps};
    for (int set = 0; set < kStandInSets; ++set) {
      const ConcreteLaunch launch =
          set == 0 ? kernel.launch : plan.stand_ins(kernel.site, kernel.terms, set);
      if (!has_valid_shape(launch)) continue;
      LaunchFacts run = plan.facts(launch, set == 0 ? effort : Effort{false, job_.limits.steps});
      work += exhaustive ? 0 : kWorkPerStep * run.steps;
      if (!run.finished && !gap) {
        gap = limit_gap(GapKind::StepLimit, kernel.range, "evaluation ran out of steps",
                        exhaustive && set == 0 ? "exhaustive_steps" : "steps");
      }
      // Without counts, a further set could only confirm faults.
      const bool settled =
          (launch.assumptions.empty() && !run.used_data) || (gap && run.faults.empty());
      kernel.runs.push_back(std::move(run));
      if (settled) break;
    }
    if (gap) kernel.cut_runs = std::exchange(kernel.runs, {});
    return gap;
  }

  // A launch's sizes can be judged without the kernel's code.
  void check_shapes(const KernelSource& source, bool list_launches, KernelReport& report) {
    if (source.launches.empty()) return;
    const KernelProgram nothing{.blocks = {Block{}}};
    const RememberedPlan plan(nothing, memo_);
    for (const LaunchSite& site :
         choose_launches(source, plan.plan(), {}, contents_.terms, usage_errors_)) {
      const KernelFacts kernel = facts_for(source, plan, site);
      std::vector<Finding> findings = check_validity(kernel);
      for (Finding& finding : findings) finding.kernel = report.name;
      merge(report.findings, std::move(findings));
      if (!list_launches || site.past_limit) continue;
      LaunchReport& launch = report.launches.emplace_back(report_launch(kernel, ""));
      launch.registers.evidence = Evidence::Unknown;
      launch.shared_bytes = "unknown";
      launch.occupancy.reset();
    }
  }

  KernelFacts facts_for(const KernelSource& source, const RememberedPlan& plan,
                        const LaunchSite& site) {
    return {
        .program = *plan.plan().program,
        .site = site,
        .terms = contents_.terms,
        .gpu = gpu_,
        .thresholds = job_.thresholds,
        .range = source.range,
        .assumed_instantiation = source.assumed_instantiation,
        .text_of = [this](const std::string& file) -> const SourceText& { return text_of(file); },
        .launch = plan.stand_ins(site, contents_.terms, 0)};
  }

  void analyze_launch(const Prepared& prepared, KernelFacts& kernel, int64_t& work,
                      KernelReport& report) {
    const RememberedPlan& plan = prepared.plan;
    const LaunchSite& site = kernel.site;
    if (site.past_limit) {
      std::vector<Finding> findings = check_validity(kernel);
      if (findings.empty()) {
        report.gaps.push_back(limit_gap(GapKind::LaunchLimit, site.range,
                                        "this launch is valid, but was not run", "launches"));
      }
      return merge(report.findings, std::move(findings));
    }
    const std::optional<Gap> not_run = evaluate_runs(plan, kernel, work);
    LaunchReport& launch = report.launches.emplace_back(
        report_launch(kernel, not_run ? describe(*not_run) : "the launch is invalid"));
    std::vector<Finding> findings = check_launch(kernel);
    SearchResult found = job_.search ? search_shapes(kernel, plan, contents_.terms, report.name,
                                                     job_.limits.search_steps)
                                     : SearchResult{};
    for (Finding& finding : found.findings) {
      const auto says_as_much = [&](const Finding& other) {
        return other.rule == finding.rule && other.range == finding.range &&
               other.severity <= finding.severity;
      };
      if (std::ranges::none_of(findings, says_as_much)) findings.push_back(std::move(finding));
    }
    std::ranges::move(found.gaps, std::back_inserter(report.gaps));
    for (std::string& precondition : found.preconditions) {
      if (std::ranges::count(report.preconditions, precondition) == 0)
        report.preconditions.push_back(std::move(precondition));
    }
    if (observe_) observe_(kernel, report.name);
    const std::optional<Forecast> forecast =
        predict_launch(kernel, prepared.schedule, gpu_, prepared.spilled_words, findings);
    // The time of some of a kernel's work says nothing of the whole.
    const auto hides_work = [](const SiteGap& gap) { return gap.kind == GapKind::UnseenCall; };
    if (forecast && std::ranges::none_of(kernel.program.gaps, hides_work))
      launch.predicted = forecast->prediction;
    if (const Result<Target> other = find_gpu(job_.profiled_gpu);
        launch.predicted && other && other->product_named &&
        other->product.name != gpu_.product.name) {
      if (const auto there =
              predict_launch(kernel, prepared.schedule, *other, prepared.spilled_words, {}))
        launch.predicted_as_profiled = there->prediction;
    }
    const Score score = launch_score(kernel, launch, forecast, findings);
    report.score = report.launches.size() == 1 ? score : worse_score(report.score, score);

    std::vector<Gap> gaps = program_gaps(kernel.program);
    std::ranges::move(launch_gaps(kernel, findings), std::back_inserter(gaps));
    std::erase_if(gaps, [&](const Gap& gap) {
      return gap.kind == GapKind::UnreachedCode && found.sound_accesses.contains(gap.range);
    });
    if (not_run) gaps.push_back(*not_run);
    launch.unchecked = describe_open_races(gaps);
    for (const int field : site.varied_fields) {
      if (!plan.plan().fields[field].needed) continue;
      gaps.push_back(make_gap(
          GapKind::LaunchLimit, site.range,
          fmt::format(
              "of the launches here that differ in `{}`, only the first few and the last were run",
              kernel.program.fields[field].name)));
      break;
    }
    std::ranges::move(gaps, std::back_inserter(report.gaps));
    if (!report.bsgs) report.bsgs = recognise_bsgs(kernel, report.name);
    merge(report.findings, std::move(findings));
  }

  KernelReport analyze(size_t index, bool affordable, int64_t& work) {
    const KernelSource& source = contents_.kernels[index];
    KernelReport report{.name = source.symbol.empty() ? source.name : canonical_name(source.symbol),
                        .symbol = source.symbol,
                        .range = source.range,
                        .definition = source.definition};
    const OrGap<KernelProgram> program =
        affordable ? remembered_program(unit_, index, memo_)
                   : limit_gap(GapKind::InstantiationLimit, source.range,
                               "other instantiations stand for it", "instantiation_work");
    if (!program) {
      report.gaps = {program.error()};
      work += kWorkPerKernel;
      check_shapes(source, affordable, report);
      return report;
    }
    report.complexity = complexity_of(*program);
    work += kWorkPerKernel + kWorkPerLoweredInstruction * report.complexity->instructions;
    needed_.add(report.name, *program);
    // A launch that the user states replaces those of the source, found or not.
    const auto replaces = [](const StatedLaunch* launch) {
      return launch->origin == LaunchOrigin::User && launch->block;
    };
    if (std::ranges::none_of(stated_[index].launches, replaces)) report.gaps = source.gaps;
    const RememberedPlan plan(*program, memo_);
    const StatedResources& resources = stated_[index].resources;
    const Schedule schedule = make_schedule(*program);
    RegisterUse use = estimate_registers(schedule, gpu_.arch, job_.options.max_registers);
    if (const auto known = resources.registers)
      use = {{*known, resources.evidence, *known, *known}};
    for (const LaunchSite& site : choose_launches(source, plan.plan(), stated_[index].launches,
                                                  contents_.terms, usage_errors_)) {
      note_open_launch(source, site);
      KernelFacts kernel = facts_for(source, plan, site);
      kernel.registers = use.registers;
      kernel.compiled = resources;
      kernel.static_shared_bytes =
          resources.static_shared_bytes.value_or(program->static_shared_bytes);
      needed_.add(report.name, *program, site, contents_.terms);
      analyze_launch({plan, schedule, use.spilled_words}, kernel, work, report);
    }
    for (Finding& finding : report.findings) finding.kernel = report.name;
    return report;
  }

  const LaunchObserver& observe_;
  const Job& job_;
  JobFiles& files_;
  Memo& memo_;
  const Target& gpu_;
  ParsedUnit& unit_;
  UnitContents& contents_;
  std::vector<Stated> stated_;
  NeededTarget needed_;
  std::map<std::string, SourceText> texts_;
  std::set<std::string> wants_callers_;
  UsageErrors usage_errors_;
};

}  // namespace

void analyze_unit(const UnitInput& input, const Wanted& wanted, Memo& memo,
                  const std::function<void(FileReport)>& deliver, const LaunchObserver& observe) {
  const Job& job = input.job;
  const auto failed = [&](const Gap& gap) {
    deliver({.file = job.file, .errors = {{gap.range, describe(gap)}}, .gaps = {gap}});
  };
  const Result<Target> gpu = find_gpu(job.gpu);
  if (!gpu)
    return failed(make_gap(GapKind::FileFailed, {job.file, 1, 1, 1, 1}, gpu.error().message));
  std::set<std::string> instantiations;
  const auto ask_for = [&](const std::string& name) {
    if (has_template_arguments(name) && !source_spelling(name).empty())
      instantiations.insert(source_spelling(name));
  };
  for (const StatedLaunch& launch : job.launches) ask_for(launch.kernel);
  for (const StatedResources& resources : job.resources) ask_for(resources.kernel);
  for (const ExternalCall& call : job.callers) ask_for(call.symbol);
  const auto unit = ParsedUnit::parse(input, *gpu, {instantiations.begin(), instantiations.end()});
  if (!unit) return failed(unit.error());
  deliver(UnitAnalysis(input, *gpu, **unit, memo, observe).run(wanted));
}

}  // namespace warpsight
