#include "analyzers/results/tolerance.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "analyzers/warp/numerics.h"

namespace warpsight {
namespace {

// A spread is the largest of a few samples, and millions of elements must all stay within this
// many times as much.
constexpr double kSpreads = 4;
// Constants that are written to seven digits, and library functions, differ in their last places.
constexpr double kWideSteps = 8;
constexpr double kNarrowSteps = 1;  // a narrow type is mostly computed in a wider one
// A difference of more than this share of a typical element is never put down to rounding.
constexpr double kMostExplained = 0.125;
constexpr double kGross = 0.5;

double quantile(std::vector<float>& values, double share) {
  if (values.empty()) return 0;
  const auto at =
      values.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

int64_t numbers_in(const DataBuffer& buffer) {
  return (buffer.reached + buffer.layout.bytes - 1) / buffer.layout.bytes *
         std::ssize(buffer.layout.members);
}

void make_numbers(DataBuffer& buffer, int64_t count) {
  buffer.make(count / std::ssize(buffer.layout.members) * buffer.layout.bytes);
}

}  // namespace

NumberType coarser(NumberType a, NumberType b) {
  const auto precision = [](NumberType type) {
    return is_real(type) ? format_of(type).fraction_bits : format_of(type).bits;
  };
  return precision(b) < precision(a) ? b : a;
}

OutputPair::Number OutputPair::number_at(const DataBuffer& buffer, int64_t index) {
  const auto members = std::ssize(buffer.layout.members);
  const auto [offset, type] = buffer.layout.members[members == 1 ? 0 : index % members];
  Number number{(members == 1 ? index : index / members) * buffer.layout.bytes + offset, type, 0};
  std::memcpy(&number.bits, &buffer.bytes[number.offset], bytes_of(type));
  return number;
}

OutputPair::OutputPair(DataBuffer& before, DataBuffer& after)
    : before_(before), after_(after), count_(std::max(numbers_in(before), numbers_in(after))) {
  make_numbers(before, count_);
  make_numbers(after, count_);
  std::vector<float> sizes;
  for (int64_t index = 0; index < count_; ++index) {
    const Number first = number_at(before, index);
    const Number second = number_at(after, index);
    if (before.writer_at(first.offset) < 0 && after.writer_at(second.offset) < 0) continue;
    const double x = decode(first.bits, first.type);
    const double y = decode(second.bits, second.type);
    ++(std::isfinite(x) ? compared_ : not_finite_);
    if (std::isfinite(x) && x != 0) sizes.push_back(static_cast<float>(std::fabs(x)));
    const bool same =
        first.type == second.type && !is_real(first.type) ? first.bits == second.bits : x == y;
    // What the first kernel could not compute, the second may.
    if (!same && !std::isnan(x))
      suspects_.push_back({index, x, y, coarser(first.type, second.type)});
  }
  typical_size_ = quantile(sizes, 0.75);
}

void OutputPair::add_sample(DataBuffer& sample, bool is_after) {
  if (suspects_.empty()) return;
  const DataBuffer& plain = is_after ? after_ : before_;
  make_numbers(sample, count_);
  spreads_.resize(count_);
  std::vector<float> spreads;
  std::vector<float> relative;
  for (int64_t index = 0; index < count_; ++index) {
    const Number number = number_at(plain, index);
    const double value = decode(number.bits, number.type);
    const double moved = std::fabs(decode(number_at(sample, index).bits, number.type) - value);
    if (plain.writer_at(number.offset) < 0 || !std::isfinite(moved)) continue;
    const double last_step =
        is_real(number.type) && bytes_of(number.type) < 4 ? spacing(value, number.type) : 0;
    const float spread = spreads_[index] =
        std::max(spreads_[index], static_cast<float>(moved - last_step));
    widest_spread_ = std::max<double>(widest_spread_, spread);
    if (value == 0) continue;
    spreads.push_back(spread);
    relative.push_back(spread / static_cast<float>(std::fabs(value)));
  }
  typical_spread_ = std::max(typical_spread_, quantile(spreads, 0.9));
  typical_relative_spread_ = std::max(typical_relative_spread_, quantile(relative, 0.5));
}

double OutputPair::tolerance_of(const Suspect& suspect) const {
  if (!is_real(suspect.type)) return widest_spread_;
  if (!std::isfinite(suspect.before) || !std::isfinite(suspect.after)) return 0;
  const double size = std::max(std::fabs(suspect.before), std::fabs(suspect.after));
  const bool narrow = bytes_of(suspect.type) < 4;
  const double steps =
      narrow ? kNarrowSteps * spacing(size, suspect.type) +
                   kWideSteps * spacing(typical_size_, NumberType::F32)
             : kWideSteps * spacing(size, suspect.type) + spacing(typical_size_, suspect.type);
  return steps + (spreads_.empty() ? 0
                                   : kSpreads * (spreads_[suspect.index] + typical_spread_ +
                                                 typical_relative_spread_ * size));
}

std::optional<Difference> OutputPair::first_difference() const {
  std::optional<Difference> first;
  double widest = 0;
  for (const Suspect& suspect : suspects_) {
    const double tolerance = tolerance_of(suspect);
    const double gap = std::fabs(suspect.before - suspect.after);
    if (gap <= tolerance && tolerance > 0) continue;
    if (!first) first = {suspect.index, tolerance};
    ++first->count;
    widest = std::isnan(gap) ? INFINITY : std::max(widest, gap);
  }
  if (first) first->gross = widest > kGross * typical_size_;
  return first;
}

bool OutputPair::is_inconclusive() const {
  return std::ranges::any_of(suspects_, [&](const Suspect& suspect) {
    const double gap = std::fabs(suspect.before - suspect.after);
    if (!is_real(suspect.type)) return gap > 1;
    const double size = std::max(std::fabs(suspect.before), typical_size_);
    return gap > kMostExplained * size + 2 * spacing(size, suspect.type);
  });
}

}  // namespace warpsight
