#include "server/worker/launches.h"

#include <fmt/format.h>

#include "analyzers/warp/stand_ins.h"

namespace warpsight {
namespace {

// Whether a launch of another shape is for the same problem: it has the same grid, or as many
// blocks as cover the same threads.
bool same_problem(const LaunchSite& site, const StatedLaunch& stated, const Terms& terms) {
  if (!stated.grid || !stated.block) return false;
  bool same_grid = true;
  bool same_cover = true;
  for (int axis = 0; axis < 3; ++axis) {
    const auto blocks = terms.value(site.grid[axis]);
    const auto threads = terms.value(site.block[axis]);
    const auto wanted = static_cast<uint64_t>((*stated.grid)[axis]);
    const auto size = static_cast<uint64_t>((*stated.block)[axis]);
    if (!blocks || !threads || size == 0) return false;
    same_grid &= *blocks == wanted;
    same_cover &= (*blocks * *threads + size - 1) / size == wanted;
  }
  return same_grid || same_cover;
}

// The source's launch that a stated one most likely is, for the arguments that it leaves out.
const LaunchSite* nearest(const KernelSource& kernel, const StatedLaunch& stated,
                          const Terms& terms) {
  const auto agrees = [&](const std::array<Term, 3>& size, const std::optional<Dim3>& known) {
    for (int axis = 0; known && axis < 3; ++axis) {
      if (terms.value(size[axis]).value_or((*known)[axis]) != static_cast<uint64_t>((*known)[axis]))
        return false;
    }
    return true;
  };
  const auto match = std::ranges::find_if(kernel.launches, [&](const LaunchSite& site) {
    return agrees(site.grid, stated.grid) && agrees(site.block, stated.block);
  });
  return match == kernel.launches.end() ? nullptr : &*match;
}

// Sets the stated arguments, and with them any unknown of the host's that one simply is.
void set_arguments(const StatedLaunch& stated, const KernelProgram& program, LaunchSite& site,
                   Terms& terms, std::vector<std::string>& usage_errors) {
  site.arguments.resize(program.fields.size());
  std::unordered_map<Term, Term> settled;
  for (const auto& [name, value] : stated.arguments) {
    const auto field = std::ranges::find(program.fields, name, &ParameterField::name);
    if (field == program.fields.end() || field->kind == ValueKind::Pointer) {
      std::vector<std::string_view> names;
      for (const ParameterField& each : program.fields) {
        if (each.kind != ValueKind::Pointer && names.size() < 24) names.push_back(each.name);
      }
      usage_errors.push_back(
          fmt::format("kernel '{}' has no numeric argument '{}'; it has {}", stated.kernel, name,
                      names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "))));
      continue;
    }
    const int bits = field->bytes * 8;
    Term& argument = site.arguments[field - program.fields.begin()];
    Term unknown = argument;
    while (terms[unknown].op == Op::Copy || terms[unknown].op == Op::SExt)
      unknown = terms[unknown].a;
    const bool real = field->kind == ValueKind::Float && bits >= 32;
    if (terms[unknown].op == Op::Symbol && !real)
      settled[unknown] = terms.constant(value, terms.bits(unknown));
    argument = terms.constant(real ? from_real(static_cast<double>(value), bits) : value, bits);
  }
  for (const std::span<Term> roots :
       {std::span<Term>(site.grid), std::span<Term>(site.block), std::span<Term>(site.arguments),
        std::span<Term>(&site.dynamic_shared_bytes, 1)}) {
    terms.substitute(roots, settled);
  }
  if (!stated.arguments.empty()) site.buffers.clear();  // they were sized for other arguments
}

LaunchSite stated_site(const KernelSource& kernel, const StatedLaunch& stated,
                       const KernelProgram& program, Terms& terms) {
  LaunchSite site{.range = kernel.range};
  if (const LaunchSite* source = nearest(kernel, stated, terms)) {
    site = *source;
    site.grid_range = site.block_range = std::nullopt;
    site.past_limit = false;
    site.varied_fields.clear();
  } else if (!kernel.launches.empty()) {
    site.range = kernel.launches.front().range;
    const auto alike = std::ranges::find_if(kernel.launches, [&](const LaunchSite& other) {
      return stated.origin == LaunchOrigin::User && same_problem(other, stated, terms);
    });
    if (alike != kernel.launches.end()) site.arguments = alike->arguments;
  }
  site.origin = stated.origin;
  // Sizes that the source derives from unknowns must still come out as stated.
  const auto set_size = [&](Term& size, int64_t value, int bits) {
    const Term known = terms.constant(value, bits);
    if (size != 0 && !terms.value(size))
      site.conditions.push_back(terms.make(Op::Eq, 1, size, known));
    size = known;
  };
  for (int axis = 0; axis < 3; ++axis) {
    if (stated.grid) set_size(site.grid[axis], (*stated.grid)[axis], 64);
    if (stated.block) set_size(site.block[axis], (*stated.block)[axis], 64);
  }
  if (stated.dynamic_shared_bytes)
    set_size(site.dynamic_shared_bytes, *stated.dynamic_shared_bytes, 64);
  if (stated.origin == LaunchOrigin::Profile) {  // it ran
    site.opt_in_known = false;
    site.cooperative.reset();
  }
  site.arguments.resize(program.fields.size());
  return site;
}

// A kernel with __block_size__ is launched with a grid alone, or with a block of 1.
void apply_block_size(const KernelProgram& program, LaunchSite& site, Terms& terms) {
  if (!program.block_size) return;
  const bool left_out = std::ranges::all_of(
      site.block, [&](Term size) { return terms.value(size).value_or(1) == 1; });
  for (int axis = 0; axis < 3; ++axis) {
    if (left_out) site.block[axis] = terms.constant((*program.block_size)[axis], 32);
    Term& blocks = site.grid[axis];
    if (!program.grid_counts_clusters || site.origin != LaunchOrigin::Source || blocks == 0)
      continue;
    blocks = terms.make(Op::Mul, terms.bits(blocks), blocks,
                        terms.constant((*program.cluster)[axis], terms.bits(blocks)));
  }
}

}  // namespace

std::vector<LaunchSite> choose_launches(const KernelSource& kernel, const KernelPlan& plan,
                                        std::span<const StatedLaunch* const> stated, Terms& terms,
                                        std::vector<std::string>& usage_errors) {
  const KernelProgram& program = *plan.program;
  const auto has_shape = [](const StatedLaunch* launch) { return launch->grid || launch->block; };
  std::vector<LaunchSite> sites;
  // The user's word replaces everything; a profile's comes before the source's.
  for (const LaunchOrigin origin : {LaunchOrigin::User, LaunchOrigin::Profile}) {
    for (const StatedLaunch* launch : stated) {
      if (launch->origin != origin || !has_shape(launch)) continue;
      sites.push_back(stated_site(kernel, *launch, program, terms));
      set_arguments(*launch, program, sites.back(), terms, usage_errors);
    }
    if (origin == LaunchOrigin::User && !sites.empty()) break;
    if (origin == LaunchOrigin::User) continue;
    for (const LaunchSite& site : kernel.launches) {
      const auto is_measured = [&](const StatedLaunch* launch) {
        return has_shape(launch) && nearest(kernel, *launch, terms) == &site;
      };
      if (std::ranges::none_of(stated, is_measured)) sites.push_back(site);
    }
  }
  if (sites.empty()) sites.push_back({.origin = LaunchOrigin::Assumed, .range = kernel.range});
  for (LaunchSite& site : sites) {
    for (const StatedLaunch* launch : stated) {
      if (has_shape(launch)) continue;
      set_arguments(*launch, program, site, terms, usage_errors);
      if (launch->dynamic_shared_bytes)
        site.dynamic_shared_bytes = terms.constant(*launch->dynamic_shared_bytes, 64);
    }
    apply_block_size(program, site, terms);
    complete_site(plan, site, terms);
  }
  return sites;
}

}  // namespace warpsight
