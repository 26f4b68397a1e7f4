#include "server/worker/search/prober.h"

#include <fmt/format.h>

#include "analyzers/rules/rules.h"
#include "server/worker/launches.h"

namespace warpsight {
namespace {

// By the most sizes that each is for. The more there are, the smaller each must be for their
// product to fit a GPU.
constexpr std::pair<size_t, Edges> kEdges[] = {
    {3, {1024, 1000, 1001, 101}}, {4, {128, 100, 101, 37}}, {SIZE_MAX, {32, 30, 31, 7}}};

constexpr size_t kMostSizesTriedAlone = 6;
constexpr int64_t kProbesInBudget = 4;  // no one try may use more than this share of the steps

}  // namespace

uint64_t value_in(const Shape& shape, Term input) {
  return std::ranges::find(shape.inputs, input, &ShapeInput::term)->value;
}

Prober::Prober(const KernelFacts& kernel, const RememberedPlan& plan, Terms& terms,
               const std::string& name, int64_t steps)
    : kernel(kernel),
      terms(terms),
      plan_(plan),
      name_(name),
      steps_left_(steps),
      steps_a_probe_(steps / kProbesInBudget) {
  for (size_t i = 0; i < kernel.site.arguments.size(); ++i) {
    const FieldUse& use = plan.plan().fields[i];
    if (use.needed)
      uses_.push_back({kernel.site.arguments[i], use.extent, use.divisor, use.has_tail});
  }
}

size_t Prober::take_inputs(bool any_unknown) {
  any_unknown_ = any_unknown;
  const std::vector<ShapeInput> inputs = shape_for({.size = 1024, .other = 1024}).inputs;
  sizes_.clear();
  numbers_.clear();
  for (const ShapeInput& input : inputs) {
    if (input.kind == ShapeInput::Kind::Size) sizes_.push_back(input.term);
    if (input.kind != ShapeInput::Kind::Flag) numbers_.push_back(input.term);
  }
  edges_ = std::ranges::find_if(kEdges, [&](const auto& row) {
             return sizes_.size() <= row.first;
           })->second;
  return inputs.size();
}

std::span<const Term> Prober::first_sizes() const {
  return std::span(sizes_).first(std::min(sizes_.size(), kMostSizesTriedAlone));
}

bool Prober::involves(std::span<const Term> roots, Term input) const {
  return std::ranges::count(terms.symbols_in(roots), input) > 0;
}

bool Prober::is_argument(Term size) const {
  return std::ranges::any_of(
      uses_, [&](const ArgumentUse& use) { return terms.to_string(use.term) == name_of(size); });
}

Shape Prober::shape_for(Wish wish) const {
  wish.any_unknown = any_unknown_;
  return choose_shape(plan(), kernel.site, terms, wish);
}

LaunchSite Prober::site_of(const Shape& shape) const {
  std::unordered_map<Term, Term> values;
  for (const ShapeInput& input : shape.inputs)
    values[input.term] = terms.constant(input.value, terms.bits(input.term));
  LaunchSite site = kernel.site;
  settle_unknowns(site, values, terms);
  return site;
}

const Probe* Prober::probe(const Wish& wish) {
  Shape shape = shape_for(wish);
  if (!shape.accepted) return nullptr;
  for (const Probe& done : probes_) {
    if (done.shape.inputs == shape.inputs) return &done;
  }
  Probe made{std::move(shape)};
  made.site = site_of(made.shape);
  for (int set = 0; set < kStandInSets; ++set) {
    const ConcreteLaunch launch = plan_.stand_ins(made.site, terms, set);
    if (!has_valid_shape(launch)) return nullptr;
    const int64_t steps = std::min(steps_left_, steps_a_probe_);
    LaunchFacts run = steps > 0 ? plan_.facts(launch, {.steps = steps, .probe = true})
                                : LaunchFacts{.finished = false};
    steps_left_ -= run.steps;
    if (!run.finished) {
      result.gaps = {limit_gap(GapKind::SearchLimit, kernel.site.range,
                               "the search for sizes that break the kernel ran out of steps",
                               "search_steps")};
      if (steps <= 0) return nullptr;
    }
    note_sound_places(run);
    const bool settled = run.faults.empty() || (launch.assumptions.empty() && !run.used_data);
    made.runs.push_back(std::move(run));
    if (settled) break;
  }
  return &probes_.emplace_back(std::move(made));
}

void Prober::note_sound_places(const LaunchFacts& run) {
  const KernelProgram& program = kernel.program;
  const auto doubt = [&](int site) {
    if (site == kNone) return;
    doubted_.insert(program.sites[site].range);
    result.sound_accesses.erase(program.sites[site].range);
  };
  for (const Fault& fault : run.faults)
    std::ranges::for_each(std::array{fault.site, fault.other_site}, doubt);
  for (const SiteGap& gap : run.gaps) doubt(gap.site);
  if (!run.finished) return;
  for (size_t i = 0; i < program.accesses.size(); ++i) {
    const AccessFacts& access = run.accesses[i];
    const SourceRange& range = program.sites[program.accesses[i].site].range;
    if (access.counts.costed < access.counts.requests) doubt(program.accesses[i].site);
    if (access.ran && !doubted_.contains(range)) result.sound_accesses.insert(range);
  }
}

FaultKey Prober::key_of(const Fault& fault) const {
  return {fault.kind, kernel.program.sites[fault.site].range};
}

bool Prober::shows(const Probe& probe, const FaultKey& key) const {
  return std::ranges::any_of(probe.run().faults,
                             [&](const Fault& fault) { return key_of(fault) == key; });
}

KernelFacts Prober::facts_at(const LaunchSite& site, const ConcreteLaunch& launch) const {
  return {.program = kernel.program,
          .site = site,
          .terms = terms,
          .gpu = kernel.gpu,
          .range = kernel.range,
          .assumed_instantiation = kernel.assumed_instantiation,
          .text_of = kernel.text_of,
          .launch = launch,
          .registers = kernel.registers,
          .static_shared_bytes = kernel.static_shared_bytes};
}

std::vector<Finding> Prober::findings_of(const Probe& probe,
                                         const std::function<bool(const Fault&)>& keep) const {
  KernelFacts facts = facts_at(probe.site, probe.run().launch);
  facts.runs = probe.runs;
  std::erase_if(facts.runs.front().faults, std::not_fn(keep));
  return check_faults(facts);
}

std::pair<ConcreteLaunch, std::vector<Finding>> Prober::refusals_at(const Shape& shape) const {
  const LaunchSite site = site_of(shape);
  const ConcreteLaunch launch = plan_.stand_ins(site, terms, 0);
  return {launch, check_validity(facts_at(site, launch))};
}

bool Prober::is_reported(const Finding& finding) const {
  return std::ranges::any_of(result.findings, [&](const Finding& other) {
    return other.rule == finding.rule && other.range == finding.range;
  });
}

bool Prober::report(Finding finding, const Shape& shape, const ConcreteLaunch& launch,
                    const std::string& condition) {
  const auto size = [](const Dim3& at) {
    return at[1] * at[2] == 1 ? std::to_string(at[0]) : fmt::format("({})", fmt::join(at, ","));
  };
  std::map<std::string, uint64_t> arguments;
  for (const ShapeInput& input : shape.inputs) {
    const auto entry = arguments.emplace(stated_name(name_of(input.term)), input.value).first;
    if (entry->second != input.value) {
      result.gaps = {make_gap(GapKind::SearchLimit, kernel.site.range,
                              "a size may break the kernel, but it has no name of its own")};
      return false;
    }
    finding.assumptions.push_back(fmt::format("{} = {}", name_of(input.term), input.value));
  }
  std::string list;
  for (const auto& [name, value] : arguments)
    list += fmt::format("{}{}={}", list.empty() ? "" : ", ", name, value);
  finding.witness = fmt::format("{}<<<{}, {}, {}>>>({})", name_, size(launch.grid),
                                size(launch.block), launch.dynamic_shared_bytes, list);
  finding.message +=
      fmt::format(". This happens {}; try --launch '{}'", condition, *finding.witness);
  finding.severity = std::max(finding.severity, Severity::Warning);
  finding.evidence = Evidence::Assumed;
  for (Fix& fix : finding.fixes) fix.safe = false;
  result.findings.push_back(std::move(finding));
  return true;
}

void Prober::report_once(Finding finding, const Probe& witness, const std::string& condition,
                         const std::string& kind, Term cause) {
  if (const auto first = by_cause_.find({kind, cause}); first != by_cause_.end()) {
    Finding& told = result.findings[first->second];
    if (told.range != finding.range &&
        std::ranges::count(told.related, finding.range, &RelatedLocation::range) == 0)
      told.related.push_back({finding.range, "and here"});
  } else if (report(std::move(finding), witness.shape, witness.run().launch, condition)) {
    by_cause_[{kind, cause}] = result.findings.size() - 1;
  }
}

}  // namespace warpsight
