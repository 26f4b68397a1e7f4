#include "server/worker/runnables.h"

#include <set>

#include "analyzers/names/names.h"
#include "analyzers/warp/stand_ins.h"
#include "server/worker/launches.h"

namespace warpsight {
namespace {

// Under a fixed grid, sizes stay as they are written unless their product is more than this.
constexpr double kMostFixedWork = 1 << 25;

void add_factors(const Terms& terms, Term term, std::set<Term>& factors) {
  const TermNode& node = terms[term];
  if (node.op == Op::Symbol) factors.insert(term);
  // A vectorised kernel is often told a quarter of the size.
  const bool divides = (node.op == Op::SDiv || node.op == Op::UDiv) && terms.value(node.b);
  if (node.op == Op::Mul) add_factors(terms, node.b, factors);
  if (node.op == Op::Mul || node.op == Op::Copy || node.op == Op::SExt || divides)
    add_factors(terms, node.a, factors);
}

// Whether a kernel may have `size` compiled into it, as well as being told of it.
bool may_be_built_in(uint64_t size, const KernelProgram& program) {
  return std::ranges::any_of(program.constants, [&](const auto& constant) {
    const uint64_t value = constant.second;
    return value <= 16 * size * size && value >> 29 == 0 &&
           (value % size == 0 || value + 1 == size);
  });
}

std::vector<Term> written_sizes(LaunchSite& site, const Terms& terms) {
  std::vector<Term> roots;
  for (const Term* place : terms_of(site)) roots.push_back(*place);
  std::vector<Term> sizes = terms.symbols_in(roots);
  std::erase_if(sizes, [&](Term size) { return !terms.symbol_of(size).written_as; });
  return sizes;
}

// Puts back the written value of each loose size that `keeps` does not want.
void restore_sizes(LaunchSite& site, Terms& terms, const std::function<bool(Term)>& keeps) {
  std::unordered_map<Term, Term> values;
  for (const Term size : written_sizes(site, terms)) {
    if (!keeps(size))
      values[size] = terms.constant(*terms.symbol_of(size).written_as, terms.bits(size));
  }
  settle_unknowns(site, values, terms);
}

// Only a number that the kernel is told of, or that counts its blocks, may be changed.
void restore_constants(LaunchSite& site, const KernelProgram& program, bool is_template,
                       Terms& terms) {
  std::set<Term> told;
  for (const Term term : site.arguments) add_factors(terms, term, told);
  std::set<Term> counting;
  for (const Term term : site.grid) add_factors(terms, term, counting);
  const std::vector<Term> in_block = terms.symbols_in(site.block);
  restore_sizes(site, terms, [&](Term size) {
    const Symbol& symbol = terms.symbol_of(size);
    // One that is the whole grid may be a count of multiprocessors, or go with a size unsaid.
    const bool counts_blocks = counting.contains(size) && std::ranges::count(site.grid, size) == 0;
    return (told.contains(size) || counts_blocks) && std::ranges::count(in_block, size) == 0 &&
           ((symbol.is_local && !(symbol.is_constant && is_template)) ||
            !may_be_built_in(*symbol.written_as, program));
  });
}

bool is_small_and_fixed(LaunchSite& site, const Terms& terms) {
  double work = 1;
  // One size may be given for several, as for a square matrix.
  for (const Term argument : site.arguments) {
    for (const Term size : terms.symbols_in({&argument, 1}))
      work *= static_cast<double>(terms.symbol_of(size).written_as.value_or(1));
  }
  return terms.symbols_in(site.grid).empty() && work <= kMostFixedWork;
}

}  // namespace

Runnable make_runnable(ParsedUnit& unit, size_t kernel, std::span<const StatedLaunch* const> stated,
                       UsageErrors& usage_errors) {
  KernelSource source = unit.contents().kernels[kernel];
  Terms& terms = unit.contents().terms;
  Runnable runnable{
      .name = canonical_name(source.symbol), .symbol = source.symbol, .range = source.range};
  OrGap<KernelProgram> lowered = unit.lower_to_run(kernel);
  if (!lowered) {
    runnable.problem = lowered.error();
    return runnable;
  }
  const KernelProgram& program = runnable.program = std::move(*lowered);
  const KernelPlan plan = make_plan(program);
  const auto found = [&](bool from_wrappers) {
    std::vector<LaunchSite> sites = unit.launches_to_run(kernel, from_wrappers);
    for (LaunchSite& site : sites)
      restore_constants(site, program, has_template_arguments(source.symbol), terms);
    std::erase_if(sites, [&](const LaunchSite& site) {
      return std::ranges::count(site.conditions, terms.constant(0, 1)) > 0;
    });
    return sites;
  };
  const auto chosen = [&](std::vector<LaunchSite> from) {
    source.launches = std::move(from);
    std::vector<LaunchSite> sites = choose_launches(source, plan, stated, terms, usage_errors);
    std::erase_if(sites,
                  [](const LaunchSite& site) { return site.origin == LaunchOrigin::Assumed; });
    for (LaunchSite& site : sites) {
      if (site.origin != LaunchOrigin::Source || is_small_and_fixed(site, terms))
        restore_sizes(site, terms, [](Term) { return false; });
    }
    return sites;
  };
  std::vector<LaunchSite> sites = found(false);
  if (sites.empty()) sites = source.launches;
  std::vector<LaunchSite> wrapper_sites = found(true);
  const bool has_shape = std::ranges::any_of(
      stated, [](const StatedLaunch* launch) { return launch->grid || launch->block; });
  // Tensor maps must follow the stated sizes, however the program ties its own.
  const bool has_maps =
      std::ranges::count(program.accesses, Footprint::Box, &MemoryAccess::footprint) > 0;
  if (has_shape && has_maps)
    sites.insert(sites.begin(), wrapper_sites.begin(), wrapper_sites.end());
  runnable.sites = chosen(std::move(sites));
  if (!has_shape) runnable.wrapper_sites = chosen(std::move(wrapper_sites));
  runnable.terms = terms.table();
  return runnable;
}

}  // namespace warpsight
