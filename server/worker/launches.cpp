#include "server/worker/launches.h"

#include <fmt/format.h>

#include "analyzers/warp/numerics.h"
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

// The unknowns of the host code that `name` means.
std::vector<Term> unknowns_named(const std::string& name, const LaunchSite& site,
                                 const Terms& terms) {
  std::vector<Term> roots = site.arguments;
  for (const auto* size : {&site.grid, &site.block})
    roots.insert(roots.end(), size->begin(), size->end());
  roots.push_back(site.dynamic_shared_bytes);
  roots.insert(roots.end(), site.conditions.begin(), site.conditions.end());
  std::vector<Term> found = terms.symbols_in(roots);
  std::erase_if(found, [&](Term term) { return stated_name(terms.symbol_of(term).name) != name; });
  return found;
}

// The source's launch that a stated one most likely is, for the arguments that it leaves out: the
// first that has the most of the unknowns that it names.
const LaunchSite* nearest(const KernelSource& kernel, const StatedLaunch& stated,
                          const Terms& terms) {
  const auto agrees = [&](const std::array<Term, 3>& size, const std::optional<Dim3>& known) {
    for (int axis = 0; known && axis < 3; ++axis) {
      if (terms.value(size[axis]).value_or((*known)[axis]) != static_cast<uint64_t>((*known)[axis]))
        return false;
    }
    return true;
  };
  const LaunchSite* best = nullptr;
  int64_t most = -1;
  for (const LaunchSite& site : kernel.launches) {
    if (!agrees(site.grid, stated.grid) || !agrees(site.block, stated.block)) continue;
    const int64_t named = std::ranges::count_if(stated.arguments, [&](const auto& argument) {
      return !unknowns_named(argument.first, site, terms).empty();
    });
    if (named > most) std::tie(most, best) = std::pair(named, &site);
  }
  return best;
}

// A pointer is one only where it is said to be null. A __half is named without its one member.
const ParameterField* numeric_field(const KernelProgram& program, const std::string& name,
                                    bool is_zero = false) {
  const auto field = std::ranges::find_if(program.fields, [&](const ParameterField& each) {
    return each.name == name || (each.kind == ValueKind::Integer && is_real(each.type) &&
                                 each.name.substr(0, each.name.rfind('.')) == name);
  });
  return field == program.fields.end() || (field->kind == ValueKind::Pointer && !is_zero) ? nullptr
                                                                                          : &*field;
}

std::string no_such_argument(const StatedLaunch& stated, const KernelProgram& program,
                             const std::string& name) {
  std::vector<std::string_view> names;
  for (const ParameterField& each : program.fields) {
    if (each.kind != ValueKind::Pointer && names.size() < 24) names.push_back(each.name);
  }
  return fmt::format("kernel '{}' has no numeric argument '{}'; it has {}", stated.kernel, name,
                     names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")));
}

// Sets the stated arguments, and with them any unknown of the host's that one simply is. A name
// may also be that of such an unknown.
void set_arguments(const StatedLaunch& stated, const KernelProgram& program, LaunchSite& site,
                   Terms& terms, UsageErrors& usage_errors) {
  site.arguments.resize(program.fields.size());
  std::unordered_map<Term, Term> settled;
  for (const auto& [name, value] : stated.arguments) {
    const std::vector<Term> unknowns = unknowns_named(name, site, terms);
    for (const Term unknown : unknowns) {
      if (!terms.symbol_of(unknown).is_float)
        settled[unknown] = terms.constant(value, terms.bits(unknown));
    }
    if (!numeric_field(program, name, value == 0)) {
      (unknowns.empty() ? usage_errors.made : usage_errors.excused)
          .insert(no_such_argument(stated, program, name));
    }
  }
  settle_unknowns(site, std::exchange(settled, {}), terms);

  for (const auto& [name, value] : stated.arguments) {
    const ParameterField* field = numeric_field(program, name, value == 0);
    if (!field) continue;
    const bool real = is_real(field->type);
    const Term wanted = terms.constant(
        real ? encode(static_cast<double>(value), field->type) : value, field->bytes * 8);
    Term unknown = std::exchange(site.arguments[field - program.fields.data()], wanted);
    if (unknown == wanted || real || field->kind == ValueKind::Pointer) continue;
    while (terms[unknown].op == Op::Copy || terms[unknown].op == Op::SExt)
      unknown = terms[unknown].a;
    const Term number = terms.constant(value, terms.bits(unknown));
    if (terms[unknown].op != Op::Symbol ||
        settled.try_emplace(unknown, number).first->second != number) {
      site.buffers.clear();  // they were sized for other arguments
      site.items = 0;
    }
  }
  for (const auto& [name, value] :
       stated.real_arguments.value_or(std::map<std::string, double>{})) {
    const ParameterField* field = numeric_field(program, name);
    if (field && is_real(field->type)) {
      site.arguments[field - program.fields.data()] =
          terms.constant(encode(value, field->type), field->bytes * 8);
    } else {
      usage_errors.made.insert(
          field ? fmt::format("the argument '{}' of kernel '{}' takes a whole number", name,
                              stated.kernel)
                : no_such_argument(stated, program, name));
    }
  }
  settle_unknowns(site, settled, terms);
}

// Makes each stated range one of the host's own conditions.
void set_ranges(const StatedLaunch& stated, const KernelProgram& program, LaunchSite& site,
                Terms& terms, UsageErrors& usage_errors) {
  if (!stated.ranges) return;
  for (const auto& [name, range] : *stated.ranges) {
    std::vector<Term> numbers = unknowns_named(name, site, terms);
    if (const ParameterField* field = numeric_field(program, name))
      numbers.push_back(site.arguments[field - program.fields.data()]);
    (numbers.empty() ? usage_errors.made : usage_errors.excused)
        .insert(no_such_argument(stated, program, name));
    for (const Term number : numbers) {
      if (terms.value(number)) continue;
      const Term wide = terms.make(Op::SExt, 64, number);
      site.conditions.push_back(terms.make(Op::Sle, 1, terms.constant(range[0], 64), wide));
      site.conditions.push_back(terms.make(Op::Sle, 1, wide, terms.constant(range[1], 64)));
    }
  }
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

void UsageErrors::write_to(FileReport& report) const {
  std::ranges::set_difference(made, excused, std::back_inserter(report.usage_errors));
  report.excused_errors.assign(excused.begin(), excused.end());
}

std::string stated_name(std::string name) {
  if (name.ends_with("()")) name.resize(name.size() - 2);
  for (size_t at = 0; (at = name.find("->", at)) != std::string::npos;) name.replace(at, 2, ".");
  for (char& letter : name) {
    const bool kept = std::isalnum(static_cast<unsigned char>(letter)) ||
                      std::string_view("_.[]").find(letter) != std::string_view::npos;
    letter = letter == '(' ? '[' : letter == ')' ? ']' : kept ? letter : '_';
  }
  return name;
}

std::vector<LaunchSite> choose_launches(const KernelSource& kernel, const KernelPlan& plan,
                                        std::span<const StatedLaunch* const> stated, Terms& terms,
                                        UsageErrors& usage_errors) {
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
    for (const StatedLaunch* launch : stated)
      set_ranges(*launch, program, site, terms, usage_errors);
  }
  return sites;
}

}  // namespace warpsight
