#include "analyzers/results/run.h"

#include <fmt/format.h>

#include "analyzers/results/binding.h"
#include "analyzers/rules/gaps.h"
#include "analyzers/rules/rules.h"
#include "analyzers/warp/stand_ins.h"

namespace warpsight {
namespace {

// The rules about speed whose answer real data can change.
constexpr std::string_view kDataRules[] = {"atomic-contention", "bank-conflict",
                                           "uncoalesced-access", "warp-divergence"};

// Sizes that the source fixes are as it has them. Fails if the kernel needs any other unknown.
Result<std::map<Term, uint64_t>> values_for(const Runnable& kernel, const KernelPlan& plan,
                                            const Terms& terms) {
  const LaunchSite& site = kernel.sites.front();
  const auto is_open = [&](std::span<const Term> roots) {
    return std::ranges::any_of(terms.symbols_in(roots),
                               [&](Term unknown) { return !terms.symbol_of(unknown).written_as; });
  };
  std::vector<std::string> open;
  for (size_t i = 0; i < site.arguments.size(); ++i) {
    const ParameterField& field = kernel.program.fields[i];
    if (plan.fields[i].needed && field.kind != ValueKind::Pointer &&
        is_open({&site.arguments[i], 1}) && field.name.find("opaque[") == std::string::npos) {
      open.push_back("'" + field.name + "'");
    }
  }
  if (!open.empty()) {
    return Error{fmt::format("kernel '{}' needs a value for {}; give it in --launch", kernel.name,
                             fmt::join(open, ", "))};
  }
  if (is_open(site.grid) || is_open(site.block) || is_open({&site.dynamic_shared_bytes, 1}))
    return Error{fmt::format(
        "give the grid, the block and the dynamic shared bytes of kernel '{}' in --launch",
        kernel.name)};
  std::map<Term, uint64_t> values;
  for (const Term unknown : terms.symbols_in(site.arguments))
    values[unknown] = terms.symbol_of(unknown).written_as.value_or(0);
  return values;
}

std::optional<Error> give_contents(const Runnable& kernel, const RunRequest& request,
                                   Binding& binding) {
  std::vector<std::string_view> names;
  for (const Slot& slot : binding.slots) {
    if (!slot.name.starts_with('.') && !slot.name.starts_with("__")) names.push_back(slot.name);
    DataBuffer& buffer = binding.buffers.at(slot.region);
    if (const auto given = request.buffers.find(slot.name); given != request.buffers.end()) {
      if (const std::optional<Error> error = load_array(given->second, buffer))
        return Error{fmt::format("the file for '{}' {}", slot.name, error->message)};
      if (slot.is_variable && buffer.limit > slot.bytes.value_or(buffer.limit))
        return Error{fmt::format("the file for '{}' has {} bytes, but the variable has {}",
                                 slot.name, buffer.limit, *slot.bytes)};
    } else if (!slot.is_preset) {
      buffer.may_read = buffer.may_write = request.to_save.contains(slot.name);
      binding.launch.fresh_regions.push_back(slot.region);
    }
  }
  std::set<std::string> named = request.to_save;
  for (const auto& [name, array] : request.buffers) named.insert(name);
  for (const std::string& name : named) {
    if (std::ranges::count(names, name) > 0) continue;
    return Error{fmt::format("kernel '{}' has no buffer '{}'; it has {}", kernel.name, name,
                             names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")))};
  }
  return std::nullopt;
}

// Whether `count` is one of `sizes`, or the product of up to four.
bool is_product(int64_t count, std::span<const int64_t> sizes, int factors = 4) {
  return factors > 0 && std::ranges::any_of(sizes, [&](int64_t size) {
           return size > 1 && count % size == 0 &&
                  (count == size || is_product(count / size, sizes, factors - 1));
         });
}

// A kernel that keeps exactly to its sizes, or to what the host allocates, is not the one at fault.
std::optional<Error> find_short_file(const RunRequest& request, const Binding& binding) {
  std::vector<int64_t> sizes;
  sizes.reserve(binding.sizes.size());
  for (const auto& [name, size] : binding.sizes) sizes.push_back(size);
  for (const Slot& slot : binding.slots) {
    const DataBuffer& buffer = binding.buffers.at(slot.region);
    const int64_t element = buffer.layout.bytes;
    if (!request.buffers.contains(slot.name) || buffer.wanted <= buffer.limit) continue;
    const int64_t used = buffer.wanted / element;

    if (slot.bytes ? buffer.wanted > *slot.bytes : !is_product(used, sizes)) continue;
    return Error{fmt::format("the file for '{}' has {} elements, but this launch uses {}",
                             slot.name, buffer.limit / element, used)};
  }
  return std::nullopt;
}

void judge(KernelFacts& facts, Execution& execution, RunOutcome& outcome) {
  const bool reported =
      std::ranges::count(execution.facts.faults, FaultKind::OutOfBounds, &Fault::kind) > 0;
  (execution.stop ? facts.cut_runs : facts.runs).push_back(std::move(execution.facts));
  outcome.findings = execution.stop ? check_faults(facts) : check_launch(facts);
  std::erase_if(outcome.findings, [](const Finding& finding) {
    return !find_rule(finding.rule)->correctness &&
           std::ranges::count(kDataRules, finding.rule) == 0;
  });
  if (execution.stray && !reported) {
    const int site = execution.stray->site;
    const auto buffer = facts.site.buffers.find(region_of(execution.stray->address));
    Finding& finding = outcome.findings.emplace_back(
        finding_at(facts, site, Severity::Error,
                   {fmt::format("`{}` reaches {}", facts.program.sites[site].text,
                                buffer == facts.site.buffers.end()
                                    ? "an address that is in no buffer"
                                    : "outside `" + buffer->second.name + "`")}));
    finding.rule = "out-of-bounds";
  }
  outcome.gaps = launch_gaps(facts, outcome.findings);
}

}  // namespace

Result<RunOutcome> run_kernel(const Runnable& kernel, const RunRequest& request) {
  if (kernel.problem)
    return Error{
        fmt::format("kernel '{}' cannot be run: {}", kernel.name, describe(*kernel.problem))};
  if (kernel.sites.empty())
    return Error{fmt::format("nothing launches kernel '{}'; give --launch", kernel.name)};
  const KernelProgram& program = kernel.program;
  const KernelPlan plan = make_plan(program);
  Terms terms(kernel.terms);
  const auto values = values_for(kernel, plan, terms);
  if (!values) return values.error();
  Binding binding =
      bind(kernel, plan, kernel.sites.front(), terms, *values, request.limits.run_bytes);
  if (std::optional<Error> error = give_contents(kernel, request, binding))
    return std::move(*error);

  const Target gpu = find_gpu(kernel.gpu).value();
  KernelFacts facts{.program = program,
                    .site = binding.site,
                    .terms = terms,
                    .gpu = gpu,
                    .range = kernel.range,
                    .text_of = request.text_of,
                    .launch = binding.launch,
                    .static_shared_bytes = program.static_shared_bytes};
  RunOutcome outcome{.launch = binding.text};
  if (has_valid_shape(binding.launch)) {
    Execution execution = execute(plan, binding.launch, binding.buffers,
                                  {.steps = request.limits.run_steps,
                                   .block_steps = request.limits.run_block_steps,
                                   .checked_clusters = INT64_MAX});
    if (const auto& stop = execution.stop; stop && stop->kind == Stop::Kind::NoContents) {
      return Error{
          fmt::format("kernel '{0}' uses '{1}', which has no buffer; give --buffer {1}=FILE.npy, "
                      "or for an output --save {1}=FILE.npy",
                      kernel.name, stop->message)};
    }
    if (std::optional<Error> error = find_short_file(request, binding)) return std::move(*error);
    if (const auto& stop = execution.stop) {
      outcome.stopped = describe_stop(*stop, program, request.limits);
      outcome.stopped_at_fault =
          stop->kind == Stop::Kind::Trapped || stop->kind == Stop::Kind::Deadlock;
    }
    outcome.steps = execution.facts.steps;
    outcome.printed = execution.printed +
                      (execution.printed_too_much ? "\n[the rest is cut, after 1 MiB]\n" : "");
    judge(facts, execution, outcome);
  } else {
    outcome.findings = check_validity(facts);
    outcome.stopped = Error{"a GPU would refuse this launch"};
    outcome.stopped_at_fault = true;
  }
  for (Finding& finding : outcome.findings) {
    finding.kernel = kernel.name;
    finding.fixes.clear();  // none was verified
  }
  for (const Slot& slot : binding.slots) {
    if (outcome.stopped || !request.to_save.contains(slot.name)) continue;
    DataBuffer& buffer = binding.buffers.at(slot.region);
    const auto given = request.buffers.find(slot.name);
    const Array* like = given == request.buffers.end() ? nullptr : &given->second;
    const int64_t element = buffer.layout.bytes;
    outcome.saved[slot.name] =
        array_of(buffer,
                 like || slot.is_variable ? buffer.limit
                                          : (buffer.reached + element - 1) / element * element,
                 like);
  }
  return outcome;
}

}  // namespace warpsight
