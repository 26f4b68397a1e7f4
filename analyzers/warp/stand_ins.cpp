#include "analyzers/warp/stand_ins.h"

#include <fmt/format.h>

#include <bit>
#include <set>

#include "analyzers/model/units.h"
#include "analyzers/warp/memory.h"

namespace warpsight {
namespace {

constexpr int64_t kMostWork = 2'000'000;  // terms computed in the search for one set

constexpr double kLeastLimitWeight = 50;  // a lesser penalty is only a preference

constexpr uint64_t kNarrowestTile = 8;  // a shorter side counts channels or stages, not threads

constexpr double kLeastPlausibleExtent = 32;

enum class Role : uint8_t { Free, Extent, BlockSize };

struct Unknown {
  Term term = 0;
  Role role = Role::Free;
  uint64_t preferred = 1;
  bool needed = false;    // by the kernel's addresses or branches
  bool is_flag = false;   // the kernel asks whether it is one value
  bool relevant = false;  // to the kernel, and not only to the host's conditions
};

class Chooser {
 public:
  Chooser(const KernelPlan& plan, const LaunchSite& site, const Terms& terms, int set)
      : plan_(plan), site_(site), terms_(terms), set_(set) {
    std::vector<Term> roots = site.arguments;
    roots.insert(roots.end(), site.grid.begin(), site.grid.end());
    roots.insert(roots.end(), site.block.begin(), site.block.end());
    roots.push_back(site.dynamic_shared_bytes);
    const std::vector<Term> own = terms.symbols_in(roots);
    for (const Term condition : site.conditions) {
      const std::vector<Term> symbols = terms.symbols_in({&condition, 1});
      if (std::ranges::find_first_of(symbols, own) == symbols.end()) continue;
      conditions_.push_back(condition);
      roots.push_back(condition);
    }
    order_ = terms.closure(roots);
    for (const Term term : order_) {
      const TermNode& node = terms[term];
      steps_.push_back({&node, slot(node.a), slot(node.b), slot(node.c)});
      if (node.op == Op::Symbol) unknowns_.push_back({term});
    }
    values_.resize(order_.size() + 1);
  }

  ConcreteLaunch choose() {
    assign_roles();
    assign_preferences();
    for (int pass = 0; pass < 4 && improve();) ++pass;
    compute();
    return describe();
  }

  Shape choose(const Wish& wish) {
    wish_ = &wish;
    assign_roles();
    assign_preferences();
    for (Unknown& unknown : unknowns_) {
      const auto kind = input_kind(unknown);
      const auto pinned = wish.pinned.find(unknown.term);
      if (!kind || kind == ShapeInput::Kind::Flag) {
        if (pinned != wish.pinned.end()) value(unknown.term) = pinned->second;
        continue;
      }
      unknown.preferred = pinned != wish.pinned.end()             ? pinned->second
                          : wish.preferred.contains(unknown.term) ? wish.preferred.at(unknown.term)
                          : kind == ShapeInput::Kind::Size        ? wish.size
                                                                  : wish.other;
      // A 32-bit size cannot be what only a 64-bit one can.
      unknown.preferred = std::min(unknown.preferred, low_bits(terms_.bits(unknown.term) - 2) + 1);
      value(unknown.term) = unknown.preferred;
    }
    for (int pass = 0; pass < 3 && improve();) ++pass;
    compute();
    Shape shape{.accepted = penalty() == 0};
    for (const Unknown& unknown : unknowns_) {
      shape.values[unknown.term] = value(unknown.term);
      if (const auto kind = input_kind(unknown))
        shape.inputs.push_back({unknown.term, *kind, value(unknown.term)});
    }
    return shape;
  }

 private:
  // A block size that the kernel is not told of is a tuning choice, and no size of the problem.
  std::optional<ShapeInput::Kind> input_kind(const Unknown& unknown) const {
    const Symbol& symbol = terms_.symbol_of(unknown.term);
    if (!unknown.relevant || !(symbol.is_input || wish_->any_unknown) || symbol.is_float ||
        (unknown.role == Role::BlockSize && !unknown.needed)) {
      return std::nullopt;
    }
    if (terms_.bits(unknown.term) <= 8 || (unknown.role == Role::Free && unknown.is_flag))
      return ShapeInput::Kind::Flag;
    return unknown.role == Role::Free ? ShapeInput::Kind::Number : ShapeInput::Kind::Size;
  }

  struct Step {
    const TermNode* node;
    size_t a, b, c;
  };

  size_t slot(Term term) const {
    return term == 0 ? order_.size() : std::ranges::lower_bound(order_, term) - order_.begin();
  }
  uint64_t& value(Term term) { return values_[slot(term)]; }

  template <class Visit>
  void for_each_unknown_in(std::span<const Term> roots, Visit visit) {
    for (const Term symbol : terms_.symbols_in(roots)) {
      visit(*std::ranges::lower_bound(unknowns_, symbol, {}, &Unknown::term));
    }
  }

  void assign_roles() {
    const auto mark = [&](std::span<const Term> roots, Role role) {
      for_each_unknown_in(roots, [&](Unknown& unknown) {
        unknown.role = std::max(unknown.role, role);
        unknown.relevant = true;
      });
    };
    mark(site_.grid, Role::Extent);
    mark(site_.block, Role::BlockSize);
    mark({&site_.dynamic_shared_bytes, 1}, Role::Extent);
    for (size_t i = 0; i < site_.arguments.size(); ++i) {
      const FieldUse& use = plan_.fields[i];
      if (!use.needed) continue;
      mark({&site_.arguments[i], 1}, use.extent ? Role::Extent : Role::Free);
      for_each_unknown_in({&site_.arguments[i], 1}, [&](Unknown& unknown) {
        unknown.needed = true;
        unknown.is_flag |= use.tested_against && terms_[site_.arguments[i]].op == Op::Symbol;
      });
    }
  }

  // The columns and rows of a shared tile that is narrower than a warp, less any padding or halo.
  std::optional<std::pair<uint64_t, uint64_t>> narrowest_tile() const {
    std::optional<std::pair<uint64_t, uint64_t>> least;
    for (const MemoryObject& object : plan_.program->objects) {
      if (object.space != MemorySpace::Shared || object.extents.size() < 2) continue;
      const auto side = [&](int from_end) {
        return std::bit_floor(static_cast<uint64_t>(object.extents.rbegin()[from_end]));
      };
      const std::pair tile(side(0), side(1));
      const uint64_t threads = tile.first * tile.second;
      if (tile.first < kWarpSize && std::min(tile.first, tile.second) >= kNarrowestTile &&
          threads <= kMaxThreadsPerBlock) {
        least = std::min(least.value_or(tile), tile);
      }
    }
    return least;
  }

  uint64_t preferred_block_size(Term unknown) const {
    const std::string& name = terms_.symbol_of(unknown).name;
    if (name.ends_with("warp_size") || name.ends_with("warpSize")) return kWarpSize;
    const auto open = [&](int axis) { return !terms_.value(site_.block[axis]); };
    if (unknown == site_.block[2] && (open(0) || open(1))) return 1;
    if (open(0) && open(1)) {
      const bool is_x = unknown == site_.block[0];
      if (const auto tile = narrowest_tile()) return is_x ? tile->first : tile->second;
      return set_ == 1 ? 16 : is_x ? 32 : 8;
    }
    return set_ == 1 ? 128 : plan_.program->max_threads.value_or(256);
  }

  void assign_preferences() {
    // Extents differ, so that a stride can be named after one, and shrink as they multiply.
    static constexpr uint64_t kExtents[kStandInSets][4] = {{1024, 2048, 512, 1536},
                                                           {4096, 768, 2048, 1280}};
    const auto extents = std::ranges::count(unknowns_, Role::Extent, &Unknown::role);
    const int shrink = extents <= 3 ? 0 : extents <= 5 ? 2 : 3;
    size_t next = 0;
    for (Unknown& unknown : unknowns_) {
      if (unknown.role == Role::Extent) {
        unknown.preferred = kExtents[set_][next++ % 4] >> shrink;
      } else if (unknown.role == Role::BlockSize) {
        unknown.preferred = preferred_block_size(unknown.term);
      } else if (terms_.bits(unknown.term) <= 8) {
        unknown.preferred = set_ == 0;
      } else if (set_ == 1) {
        unknown.preferred = 64 + 32 * (next++ % 4);
      }
    }
    for (size_t i = 0; i < site_.arguments.size(); ++i) {
      const auto tested = plan_.fields[i].tested_against;
      if (!tested || set_ == 0 || terms_[site_.arguments[i]].op != Op::Symbol) continue;
      for_each_unknown_in({&site_.arguments[i], 1}, [&](Unknown& unknown) {
        if (unknown.role == Role::Free && *tested != 1) unknown.preferred = *tested;
      });
    }
    for (const Unknown& unknown : unknowns_)
      value(unknown.term) = encode(unknown, unknown.preferred);
  }

  uint64_t encode(const Unknown& unknown, uint64_t number) const {
    const int bits = terms_.bits(unknown.term);
    const bool real = terms_.symbol_of(unknown.term).is_float && bits >= 32;
    return real ? from_real(static_cast<double>(number), bits) : number & low_bits(bits);
  }

  // Returns roughly the bits by which it is too large, if it is a 32-bit product.
  double compute_step(size_t i) {
    const TermNode& node = *steps_[i].node;
    const uint64_t a = values_[steps_[i].a];
    const uint64_t b = values_[steps_[i].b];
    if (node.op == Op::Constant) {
      values_[i] = node.value;
    } else if (node.op == Op::Select) {
      values_[i] = a != 0 ? b : values_[steps_[i].c];
    } else if (node.op != Op::Symbol) {
      values_[i] = apply(node.op, node.bits, node.from_bits, a, b);
    }
    if (node.op != Op::Mul || node.bits != 32) return 0;
    const int64_t exact = to_signed(a, 32) * to_signed(b, 32);
    return exact == to_signed(values_[i], 32)
               ? 0
               : std::log2(std::fabs(static_cast<double>(exact))) - 30;
  }

  void compute() {
    overflow_ = 0;
    for (size_t i = 0; i < steps_.size(); ++i) overflow_ = std::max(overflow_, compute_step(i));
  }

  // What must be computed again when only one unknown changes.
  struct Dependents {
    std::vector<size_t> steps;
    double other_overflow = 0;
  };

  Dependents dependents_of(Term unknown) {
    Dependents found;
    std::vector<bool> depends(values_.size());
    depends[slot(unknown)] = true;
    for (size_t i = 0; i < steps_.size(); ++i) {
      const double overflow = compute_step(i);
      if (depends[steps_[i].a] || depends[steps_[i].b] || depends[steps_[i].c]) {
        depends[i] = true;
        found.steps.push_back(i);
      } else {
        found.other_overflow = std::max(found.other_overflow, overflow);
      }
    }
    return found;
  }

  void compute(const Dependents& dependents) {
    overflow_ = dependents.other_overflow;
    for (const size_t i : dependents.steps) overflow_ = std::max(overflow_, compute_step(i));
  }

  // 0 for a valid, ordinary launch that the host would reach. Graded, so that single changes
  // can find the way down. The values must have been computed.
  double penalty() {
    double total = 2 * overflow_;
    const auto within = [&](Term term, double size, double low, double high, double weight) {
      if (terms_.value(term) || (size >= low && size <= high)) return;
      // A wish is for sizes that are odd on purpose, so only real limits hold it back.
      if (wish_ && (weight < kLeastLimitWeight || (wish_->past_limits && size > high))) return;
      total += weight *
               (1 + (size < low ? std::log2(low / std::max(size, 0.5)) : std::log2(size / high)));
    };
    double threads = 1;
    Term open = site_.block[0];
    for (int axis = 0; axis < 3; ++axis) {
      const auto blocks = static_cast<double>(value(site_.grid[axis]));
      within(site_.grid[axis], blocks, 1, axis == 0 ? kMaxGridX : kMaxGridYZ, 50);
      const auto size = static_cast<double>(value(site_.block[axis]));
      within(site_.block[axis], size, 1, axis == 2 ? kMaxBlockZ : kMaxThreadsPerBlock, 100);
      threads *= size;
      if (!terms_.value(site_.block[axis])) open = site_.block[axis];
    }
    within(open, threads, 1, plan_.program->max_threads.value_or(kMaxThreadsPerBlock), 100);
    within(open, threads, 64, kMaxThreadsPerBlock, 2);
    if (!terms_.value(site_.block[0])) {
      within(open, static_cast<double>(value(site_.block[0])),
             narrowest_tile() ? kNarrowestTile : 16, kMaxThreadsPerBlock, 10);
    }
    within(site_.dynamic_shared_bytes, static_cast<double>(value(site_.dynamic_shared_bytes)), 0,
           kSharedBytesWithoutOptIn, 3);
    if (wish_ && site_.opt_ins.empty() && site_.opt_in_known) {
      within(site_.dynamic_shared_bytes, static_cast<double>(value(site_.dynamic_shared_bytes)), 0,
             kSharedBytesWithoutOptIn, kLeastLimitWeight);
    }
    // An extent that the host derives, as a quotient say, must still come out large.
    for (size_t i = 0; i < site_.arguments.size(); ++i) {
      const Term term = site_.arguments[i];
      if (!plan_.fields[i].extent || plan_.program->fields[i].kind != ValueKind::Integer ||
          terms_.bits(term) < 32)
        continue;
      within(term, static_cast<double>(to_signed(value(term), terms_.bits(term))),
             kLeastPlausibleExtent, 1e18, 3);
    }
    for (const Term condition : conditions_) total += value(condition) == 0 ? 30 : 0;
    return total;
  }

  // Ordinary sizes, and the numbers that failing conditions compare.
  std::set<uint64_t> candidates(std::span<const Term> failing) {
    std::set<uint64_t> numbers{0,  1,   2,   3,   4,    8,    16,    32,
                               64, 128, 256, 512, 1024, 4096, 65536, 1 << 20};
    const std::vector<Term> parts = terms_.closure(failing);
    // A grid of `n / 32` that a profile gives as 256 needs 256 times 32.
    std::set<uint64_t> factors{1, 2};
    for (const Term term : parts) {
      const TermNode& node = terms_[term];
      if (factors.size() > 5) break;
      if (node.op == Op::UDiv || node.op == Op::SDiv) factors.insert(value(node.b) & 0xFFFF);
      if (node.op == Op::LShr || node.op == Op::AShr) factors.insert(1U << (value(node.b) & 15));
    }
    for (const Term term : parts) {
      if (!is_comparison(terms_[term].op) || numbers.size() > 40) continue;
      for (const Term side : {terms_[term].a, terms_[term].b}) {
        for (const uint64_t factor : factors) {
          if (value(side) < (1U << 31) / std::max<uint64_t>(factor, 2))
            numbers.insert(value(side) * factor);
        }
      }
      // A grid that must have a given size is some extent over a tile.
      const uint64_t wanted = value(terms_[term].b);
      if (terms_[term].op != Op::Eq || wanted >= 1U << 24) continue;
      for (int shift = 2; shift <= 12; ++shift) numbers.insert(wanted << shift);
      for (const Term size : site_.block) numbers.insert(wanted * value(size));
    }
    return numbers;
  }

  bool improve() {
    compute();
    double best = penalty();
    if (best == 0) return false;
    std::vector<Term> suspects;
    std::ranges::copy_if(conditions_, std::back_inserter(suspects),
                         [&](Term t) { return value(t) == 0; });
    const std::set<uint64_t> numbers = candidates(suspects);
    suspects.insert(suspects.end(), site_.grid.begin(), site_.grid.end());
    suspects.insert(suspects.end(), site_.block.begin(), site_.block.end());
    suspects.push_back(site_.dynamic_shared_bytes);
    suspects.insert(suspects.end(), site_.arguments.begin(), site_.arguments.end());

    bool improved = false;
    for_each_unknown_in(suspects, [&](const Unknown& unknown) {
      work_ += static_cast<int64_t>(steps_.size() * numbers.size());
      if (best == 0 || work_ > kMostWork || (wish_ && wish_->pinned.contains(unknown.term))) return;
      uint64_t chosen = value(unknown.term);
      double chosen_score = best;
      const Dependents dependents = dependents_of(unknown.term);
      for (const uint64_t number : numbers) {
        value(unknown.term) = encode(unknown, number);
        compute(dependents);
        const double fault = penalty();
        const double distance =
            std::fabs(std::log2((static_cast<double>(number) + 0.25) /
                                (static_cast<double>(unknown.preferred) + 0.25)));
        const double score =
            fault + distance / 8 + (unknown.role != Role::Free && number == 0 ? 25 : 0);
        if (score >= chosen_score) continue;
        chosen_score = score;
        best = fault;
        chosen = value(unknown.term);
        improved = true;
      }
      value(unknown.term) = chosen;
    });
    return improved;
  }

  bool is_known(std::span<const Term> sizes) const {
    return std::ranges::all_of(sizes, [&](Term term) { return terms_.value(term).has_value(); });
  }

  void describe_cluster(ConcreteLaunch& launch) const {
    const std::optional<Dim3> cluster = site_.cluster ? site_.cluster : plan_.program->cluster;
    // Whether it is cooperative is known where all of a launch's attributes were seen.
    launch.cluster_known = cluster || site_.cooperative.has_value();
    if (!cluster || std::ranges::min(*cluster) < 1) return;
    launch.cluster = *cluster;
    for (int axis = 0; axis < 3; ++axis) {
      const int64_t size = launch.cluster[axis];
      if (!terms_.value(site_.grid[axis]))
        launch.grid[axis] = (launch.grid[axis] + size - 1) / size * size;
    }
  }

  ConcreteLaunch describe() {
    ConcreteLaunch launch{.grid_known = is_known(site_.grid),
                          .block_known = is_known(site_.block),
                          .shared_known = is_known({&site_.dynamic_shared_bytes, 1}),
                          .large_data = set_ == 1};
    for (int axis = 0; axis < 3; ++axis) {
      launch.grid[axis] = static_cast<int64_t>(value(site_.grid[axis]));
      launch.block[axis] = static_cast<int64_t>(value(site_.block[axis]));
      if (terms_.value(site_.grid[axis])) continue;
      launch.grid[axis] =
          std::clamp<int64_t>(launch.grid[axis], 1, axis == 0 ? 1 << 24 : kMaxGridYZ);
    }
    describe_cluster(launch);
    if (const auto items = static_cast<int64_t>(terms_.value(site_.items).value_or(0));
        items > 0 && launch.grid_known && launch.grid[1] * launch.grid[2] == 1 &&
        (items - 1) / site_.items_a_block + 1 == launch.grid[0]) {
      launch.items = items;
      launch.launched_items = launch.grid[0] * site_.items_a_block;
    }
    launch.dynamic_shared_bytes = static_cast<int64_t>(value(site_.dynamic_shared_bytes));
    for (size_t i = 0; i < site_.arguments.size(); ++i) {
      Argument argument{value(site_.arguments[i])};
      if (!terms_.value(site_.arguments[i])) argument.taint = kStandIn;
      for_each_unknown_in({&site_.arguments[i], 1}, [&](const Unknown& unknown) {
        if (unknown.role == Role::Free) argument.taint |= kFree;
      });
      // Where a pointer starts does not change how lanes spread from it.
      if (plan_.program->fields[i].kind == ValueKind::Pointer && argument.taint != 0) {
        argument = {argument.value & ~uint64_t{31}, kStandIn};
      }
      if (plan_.fields[i].needed && (argument.taint & kFree) != 0) {
        launch.free_fields.push_back(static_cast<int>(i));
      }
      if (const ParameterField& field = plan_.program->fields[i];
          plan_.fields[i].needed && argument.taint != 0 && field.kind == ValueKind::Integer) {
        launch.stand_ins[field.name] = to_signed(argument.value, field.bytes * 8);
        launch.cramped |= plan_.fields[i].divides && launch.stand_ins[field.name] < kWarpSize / 4;
      }
      if (plan_.program->fields[i].kind == ValueKind::Pointer && argument.value != 0 &&
          !site_.buffers.contains(region_of(argument.value))) {
        argument.taint |= kUnseen;
      }
      launch.arguments.push_back(argument);
    }
    for (const auto& [region, buffer] : site_.buffers) {
      if (buffer.fresh) launch.fresh_regions.push_back(region);
      launch.tensor_maps.insert(buffer.tensor_maps.begin(), buffer.tensor_maps.end());
      const auto bytes = terms_.value(buffer.bytes);
      if (bytes && launch.grid_known && launch.block_known)
        launch.buffer_bytes[region] = static_cast<int64_t>(*bytes);
    }
    for (const Unknown& unknown : unknowns_) {
      if (!unknown.relevant) continue;
      const Symbol& symbol = terms_.symbol_of(unknown.term);
      const int bits = terms_.bits(unknown.term);
      launch.assumptions.push_back(fmt::format(
          "{} = {}", symbol.name,
          symbol.is_float && bits >= 32 ? format_number(to_real(value(unknown.term), bits))
                                        : std::to_string(value(unknown.term))));
    }
    return launch;
  }

  const KernelPlan& plan_;
  const LaunchSite& site_;
  const Terms& terms_;
  int set_;
  std::vector<Term> conditions_;
  std::vector<Term> order_;
  std::vector<Step> steps_;       // parallel to order_
  std::vector<uint64_t> values_;  // the same, then a 0 for absent operands
  std::vector<Unknown> unknowns_;
  double overflow_ = 0;  // roughly, the bits by which the worst 32-bit product is too large
  int64_t work_ = 0;
  const Wish* wish_ = nullptr;
};

}  // namespace

ConcreteLaunch choose_stand_ins(const KernelPlan& plan, const LaunchSite& site, const Terms& terms,
                                int set) {
  return Chooser(plan, site, terms, set).choose();
}

Shape choose_shape(const KernelPlan& plan, const LaunchSite& site, const Terms& terms,
                   const Wish& wish) {
  return Chooser(plan, site, terms, wish.set).choose(wish);
}

void settle_unknowns(LaunchSite& site, const std::unordered_map<Term, Term>& values, Terms& terms) {
  if (values.empty()) return;
  const std::vector<Term*> places = terms_of(site);
  std::vector<Term> roots(places.size());
  std::ranges::transform(places, roots.begin(), [](const Term* place) { return *place; });
  terms.substitute(roots, values);
  for (size_t i = 0; i < places.size(); ++i) *places[i] = roots[i];
}

void complete_site(const KernelPlan& plan, LaunchSite& site, Terms& terms) {
  const KernelProgram& program = *plan.program;
  for (int axis = 0; axis < 3; ++axis) {
    const auto size = [&](bool used, std::string_view name) {
      return used ? terms.symbol({fmt::format("{}.{}", name, "xyz"[axis])}, 32)
                  : terms.constant(1, 32);
    };
    if (site.block[axis] == 0) {
      site.block[axis] = size(axis == 0 || plan.uses_thread_idx[axis], "blockDim");
    }
    if (site.grid[axis] == 0)
      site.grid[axis] = size(axis == 0 || plan.uses_block_idx[axis], "gridDim");
  }
  if (site.dynamic_shared_bytes == 0) {
    const bool dynamic = has_dynamic_shared(program);
    site.dynamic_shared_bytes =
        dynamic ? terms.symbol({"dynamic shared bytes"}, 64) : terms.constant(0, 64);
  }
  site.arguments.resize(program.fields.size());
  for (size_t i = 0; i < program.fields.size(); ++i) {
    const ParameterField& field = program.fields[i];
    if (site.arguments[i] != 0) continue;
    site.arguments[i] = field.kind == ValueKind::Pointer
                            ? terms.constant(region_start(kFirstArgumentRegion + i), 64)
                            : terms.symbol({field.name, field.kind == ValueKind::Float},
                                           field.is_bool ? 1 : field.bytes * 8);
  }
}

}  // namespace warpsight
