#include "analyzers/results/pairing.h"

#include <set>

#include "analyzers/results/seeds.h"
#include "analyzers/rules/rules.h"
#include "analyzers/warp/numerics.h"

namespace warpsight {
namespace {

using Kind = ShapeInput::Kind;

struct Parameter {
  size_t index;
  std::string name;
  NumberType type;
};

std::string lower_case(std::string text) {
  for (char& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

// By name, and then in order: among those of one type, and last among all, if as many are left on
// each side.
Places pair_up(std::vector<Parameter> before, std::vector<Parameter> after) {
  Places pairs;
  const auto round = [&](auto go_together) {
    std::erase_if(before, [&](const Parameter& first) {
      const auto second = std::ranges::find_if(
          after, [&](const Parameter& other) { return go_together(first, other); });
      if (second == after.end()) return false;
      pairs.emplace_back(first.index, second->index);
      after.erase(second);
      return true;
    });
  };
  round([](const Parameter& a, const Parameter& b) { return a.name == b.name; });
  round([](const Parameter& a, const Parameter& b) {
    return lower_case(a.name) == lower_case(b.name);
  });
  if (before.size() == after.size()) round([](const Parameter&, const Parameter&) { return true; });
  round([](const Parameter& a, const Parameter& b) { return a.type == b.type; });
  std::ranges::sort(pairs);
  return pairs;
}

std::vector<Parameter> numbers_of(const KernelProgram& program, bool real) {
  std::vector<Parameter> found;
  for (size_t i = 0; i < program.fields.size(); ++i) {
    const ParameterField& field = program.fields[i];
    if (field.kind != ValueKind::Pointer && is_real(field.type) == real &&
        field.name.find("opaque[") == std::string::npos)
      found.push_back({i, field.name, field.type});
  }
  return found;
}

std::vector<Parameter> slots_of(const Binding& binding, bool preset) {
  std::vector<Parameter> found;
  for (size_t i = 0; i < binding.slots.size(); ++i) {
    const Slot& slot = binding.slots[i];
    if (slot.is_preset == preset) found.push_back({i, slot.name, slot.layout.only_type()});
  }
  return found;
}

size_t place_in(const std::pair<size_t, size_t>& pair, size_t side) {
  return side == 0 ? pair.first : pair.second;
}

double product_of_sizes(const Shape& shape) {
  double product = 1;
  for (const ShapeInput& input : shape.inputs)
    product *= input.kind == Kind::Size ? static_cast<double>(input.value) : 1;
  return product;
}

// The same number, as another field holds it.
uint64_t carried_over(uint64_t value, const ParameterField& from, const ParameterField& to) {
  if (is_real(from.type))
    return from.type == to.type ? value : encode(decode(value, from.type), to.type);
  return (format_of(from.type).is_signed ? to_signed(value, from.bytes * 8) : value) &
         low_bits(to.bytes * 8);
}

}  // namespace

Contender::Contender(const Runnable& kernel, const KernelPlan& plan, const LaunchSite& site)
    : kernel(kernel),
      plan(plan),
      site(site),
      terms(kernel.terms),
      inputs(choose_shape(plan, site, terms, {.size = 256, .other = 256, .any_unknown = true})
                 .inputs) {}

Pairing::Pairing(Contender& before, Contender& after, int64_t most_bytes)
    : sides_{&before, &after}, most_bytes_(most_bytes) {
  for (const bool real : {false, true}) {
    std::ranges::copy(
        pair_up(numbers_of(before.kernel.program, real), numbers_of(after.kernel.program, real)),
        std::back_inserter(numbers_));
  }
}

size_t Pairing::sizes() const {
  const auto count = [](const Contender* side) {
    return std::ranges::count(side->inputs, Kind::Size, &ShapeInput::kind);
  };
  return std::max(count(sides_[0]), count(sides_[1]));
}

bool Pairing::has_flags() const {
  return std::ranges::count(sides_[0]->inputs, Kind::Flag, &ShapeInput::kind) > 0;
}

bool Pairing::has_written_sizes() const {
  return std::ranges::any_of(sides_, [](const Contender* side) {
    return std::ranges::any_of(side->inputs, [&](const ShapeInput& input) {
      return side->terms.symbol_of(input.term).written_as.has_value();
    });
  });
}

bool Pairing::first_rounds_down() const {
  const Terms& terms = sides_[0]->terms;
  const auto bare = [&](Term term) {
    while (terms[term].op == Op::Copy || terms[term].op == Op::SExt) term = terms[term].a;
    return terms[term];
  };
  return std::ranges::any_of(sides_[0]->site.grid, [&](Term blocks) {
    const TermNode node = bare(blocks);
    if (node.op != Op::SDiv && node.op != Op::UDiv) return false;
    return bare(node.a).op == Op::Symbol || bare(node.a).op == Op::Mul;
  });
}

// The unknown that an argument simply is; 0 if it is none.
Term Pairing::bare_unknown(size_t side, size_t field) const {
  const Terms& terms = sides_[side]->terms;
  Term term = sides_[side]->site.arguments[field];
  while (terms[term].op == Op::Copy || terms[term].op == Op::SExt) term = terms[term].a;
  return terms[term].op == Op::Symbol ? term : 0;
}

LaunchSite Pairing::site_of(size_t side) {
  constexpr double kTiny = 1e-4;
  constexpr double kEnlarged = 0.125;
  LaunchSite site = sides_[side]->site;
  const auto value_in = [&](size_t which, size_t field) {
    const Contender& own = *sides_[which];
    const NumberType type = own.kernel.program.fields[field].type;
    const auto bits = own.terms.value(own.site.arguments[field]);
    return bits && is_real(type) && own.site.origin != LaunchOrigin::User ? decode(*bits, type) : 0;
  };
  for (const auto& pair : numbers_) {
    const double value = value_in(0, pair.first);
    if (!enlarges_ || value <= 0 || value > kTiny || value != value_in(1, pair.second)) continue;
    const ParameterField& field = sides_[side]->kernel.program.fields[place_in(pair, side)];
    site.arguments[place_in(pair, side)] =
        sides_[side]->terms.constant(encode(kEnlarged, field.type), field.bytes * 8);
  }
  return site;
}

// With its real numbers made up, and the arguments that only the other side knows.
Wish Pairing::wish_for(size_t side, int flags) const {
  const Contender& own = *sides_[side];
  const Contender& other = *sides_[1 - side];
  Wish wish{.set = flags, .any_unknown = true};
  uint64_t next = 0;
  for (const Term unknown : own.terms.symbols_in(own.site.arguments)) {
    const int bits = own.terms.bits(unknown);
    if (own.terms.symbol_of(unknown).is_float && bits >= 32)
      wish.pinned[unknown] = from_real(made_up_real(next++), bits);
  }
  for (size_t i = 0; i < own.site.arguments.size(); ++i) {
    const NumberType type = own.kernel.program.fields[i].type;
    if (is_real(type) && bytes_of(type) < 4 && bare_unknown(side, i) != 0)
      wish.pinned[bare_unknown(side, i)] = encode(made_up_real(next++), type);
  }
  for (const auto& pair : numbers_) {
    const size_t field = place_in(pair, side);
    const size_t partner = place_in(pair, 1 - side);
    const auto known = other.terms.value(other.site.arguments[partner]);
    if (const Term unknown = bare_unknown(side, field); unknown != 0 && known)
      wish.pinned[unknown] = carried_over(*known, other.kernel.program.fields[partner],
                                          own.kernel.program.fields[field]);
  }
  return wish;
}

std::optional<Problem> Pairing::led_by(size_t leader, std::span<const uint64_t> wished,
                                       uint64_t unit, int flags) {
  const size_t follower = 1 - leader;
  Contender& first = *sides_[leader];
  Contender& second = *sides_[follower];
  Problem problem;
  Wish wish = wish_for(leader, flags);
  wish.size = wish.other = std::ranges::max(wished);
  size_t next = 0;
  for (const ShapeInput& input : first.inputs) {
    const std::optional<uint64_t> written = first.terms.symbol_of(input.term).written_as;
    const uint64_t size = input.kind == Kind::Size ? wished[next++ % wished.size()] : wish.other;
    wish.preferred[input.term] = !written ? size
                                 : input.kind == Kind::Size
                                     ? std::min(*written, size + *written % unit)
                                     : *written;
  }
  const Shape shape = choose_shape(first.plan, first.site, first.terms, wish);
  if (!shape.accepted) return std::nullopt;
  const Binding& led = problem.sides[leader] =
      bind(first.kernel, first.plan, site_of(leader), first.terms, shape.values, most_bytes_);

  // Host code that has the same name for an unknown may derive other arguments from it.
  Wish following = wish_for(follower, flags);
  following.size = following.other = wish.other;
  std::set<Term> named_alike;
  std::vector<Term> roots = second.site.arguments;
  for (const auto* size : {&second.site.grid, &second.site.block})
    roots.insert(roots.end(), size->begin(), size->end());
  for (const Term unknown : second.terms.symbols_in(roots)) {
    const Symbol& symbol = second.terms.symbol_of(unknown);
    const bool is_input = std::ranges::count(second.inputs, unknown, &ShapeInput::term) > 0;
    for (const auto& [term, value] : shape.values) {
      const Symbol& other = first.terms.symbol_of(term);
      const int bits = second.terms.bits(unknown);
      if (other.name != symbol.name || other.is_float != symbol.is_float ||
          (symbol.is_float ? bits != first.terms.bits(term) : !is_input))
        continue;
      following.pinned[unknown] = value & low_bits(bits);
      named_alike.insert(unknown);
    }
  }
  for (const auto& pair : numbers_) {
    const size_t field = place_in(pair, follower);
    const size_t partner = place_in(pair, leader);
    const Term unknown = bare_unknown(follower, field);
    if (unknown == 0 || named_alike.contains(unknown)) continue;
    following.pinned[unknown] =
        carried_over(led.numbers[partner], first.kernel.program.fields[partner],
                     second.kernel.program.fields[field]) &
        low_bits(second.terms.bits(unknown));
  }
  for (const ShapeInput& input : second.inputs) {
    const Symbol& symbol = second.terms.symbol_of(input.term);
    if (following.pinned.contains(input.term)) continue;
    if (symbol.written_as) following.preferred[input.term] = *symbol.written_as;
    if (!symbol.written_as) problem.unpaired_size = symbol.name;
  }
  const Shape other_shape = choose_shape(second.plan, second.site, second.terms, following);
  if (!other_shape.accepted) return std::nullopt;
  problem.work = std::max(product_of_sizes(shape), product_of_sizes(other_shape));
  const Binding& followed = problem.sides[follower] = bind(
      second.kernel, second.plan, site_of(follower), second.terms, other_shape.values, most_bytes_);
  if (!has_valid_shape(led.launch) || !has_valid_shape(followed.launch)) return std::nullopt;

  const bool stated =
      first.site.origin == LaunchOrigin::User && second.site.origin == LaunchOrigin::User;
  for (const auto& pair : numbers_) {
    const size_t field = place_in(pair, follower);
    const size_t partner = place_in(pair, leader);
    const ParameterField& own = second.kernel.program.fields[field];
    const std::vector<Term> unknowns = second.terms.symbols_in({&second.site.arguments[field], 1});
    const bool derived = !unknowns.empty() && std::ranges::all_of(unknowns, [&](Term term) {
      return named_alike.contains(term);
    });
    if (stated || derived ||
        !(second.plan.fields[field].extent && first.plan.fields[partner].extent) ||
        followed.numbers[field] ==
            carried_over(led.numbers[partner], first.kernel.program.fields[partner], own)) {
      continue;
    }
    // Constants that have other names, as n and n4 do, need not be equal.
    if (unknowns.empty() && own.name != first.kernel.program.fields[partner].name &&
        first.terms.value(first.site.arguments[partner]))
      continue;
    mismatch_ = own.name;
    return std::nullopt;
  }
  return problem;
}

std::optional<Problem> Pairing::problem(std::span<const uint64_t> wished, uint64_t unit,
                                        int flags) {
  std::optional<Problem> found = led_by(0, wished, unit, flags);
  if (!found || !found->unpaired_size.empty()) {
    std::optional<Problem> other = led_by(1, wished, unit, flags);
    if (other && (!found || other->unpaired_size.empty())) found = std::move(other);
  }
  for (const bool preset : {false, true}) {
    if (!found) break;
    const auto& [before, after] = found->sides;
    for (const auto& [first, second] : pair_up(slots_of(before, preset), slots_of(after, preset))) {
      if (!preset || before.slots[first].name == after.slots[second].name)
        found->slots.emplace_back(first, second);
    }
  }
  return found;
}

}  // namespace warpsight
