#include "server/workspace/settings/launch_syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <limits>
#include <vector>

namespace warpsight {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

// Throws Error, which parse_launch catches.
class LaunchParser {
 public:
  explicit LaunchParser(std::string_view text) : rest_(text) {}

  StatedLaunch launch() {
    StatedLaunch launch;
    skip_space();
    const size_t chevrons = rest_.find("<<<");
    if (chevrons == 0) expected("a kernel's name");
    if (chevrons == std::string_view::npos) throw Error{"there is no <<<grid, block>>>"};
    launch.kernel = rest_.substr(0, rest_.find_last_not_of(kSpace, chevrons - 1) + 1);
    rest_.remove_prefix(chevrons);

    require("<<<");
    launch.grid = size("the grid");
    require(",");
    launch.block = size("the block");
    if (accept(",")) {
      const int64_t bytes = number();
      if (bytes < 0 || bytes > kMaxLaunchExtent) {
        throw Error{fmt::format("the shared bytes must be from 0 to {}", kMaxLaunchExtent)};
      }
      launch.dynamic_shared_bytes = bytes;
    }
    require(">>>");
    if (accept("(") && !accept(")")) {
      do {
        argument(launch);
      } while (accept(","));
      require(")");
    }
    accept(";");
    skip_space();
    if (!rest_.empty()) expected("nothing more");
    return launch;
  }

 private:
  void argument(StatedLaunch& launch) {
    const std::string name(word());
    if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0]))) {
      expected("an argument such as width=8192");
    }
    rest_.remove_prefix(name.size());
    require("=");
    if (launch.arguments.contains(name) ||
        (launch.real_arguments && launch.real_arguments->contains(name)))
      throw Error{fmt::format("'{}' is given twice", name)};
    if (const std::optional<double> value = real_number()) {
      if (!launch.real_arguments) launch.real_arguments.emplace();
      (*launch.real_arguments)[name] = *value;
    } else {
      launch.arguments[name] = accept("true")                         ? 1
                               : accept("false") || accept("nullptr") ? 0
                                                                      : number();
    }
  }

  // Takes it only if it is not written as a whole number.
  std::optional<double> real_number() {
    skip_space();
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    const std::string_view text(rest_.begin(), end);
    if (error != std::errc() || text.find_first_not_of("-0123456789") == std::string_view::npos)
      return std::nullopt;
    rest_.remove_prefix(text.size());
    if (!accept("f")) accept("F");
    return value;
  }

  Dim3 size(std::string_view name) {
    accept("dim3");
    const bool listed = accept("(");
    std::vector<int64_t> extents{number()};
    while (listed && accept(",")) extents.push_back(number());
    if (listed) require(")");
    const Result<Dim3> size = launch_size(extents);
    if (!size) throw Error{fmt::format("{} {}", name, size.error().message)};
    return *size;
  }

  int64_t number() {
    const bool negative = accept("-");
    const int base = accept("0x") ? 16 : 10;
    const std::string_view digits = word();
    int64_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
    if (error != std::errc() || end != digits.end()) expected("a whole number of up to 63 bits");
    rest_.remove_prefix(digits.size());
    return negative ? -value : value;
  }

  // The name or number that comes next, left in place.
  std::string_view word() {
    skip_space();
    const auto end = std::ranges::find_if_not(rest_, [](unsigned char letter) {
      return std::isalnum(letter) || letter > 127 || letter == '_' || letter == '.' ||
             letter == '[' || letter == ']';
    });
    return {rest_.begin(), end};
  }

  void skip_space() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(kSpace), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void require(std::string_view token) {
    if (!accept(token)) expected(fmt::format("'{}'", token));
  }

  [[noreturn]] void expected(std::string_view what) const {
    throw Error{rest_.empty() ? fmt::format("expected {} at the end", what)
                              : fmt::format("expected {} at '{}'", what, rest_)};
  }

  std::string_view rest_;
};

}  // namespace

Result<Dim3> launch_size(std::span<const int64_t> extents) {
  if (extents.empty() || extents.size() > 3) return Error{"must have 1 to 3 extents"};
  Dim3 size{1, 1, 1};
  int64_t product = 1;
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    size[axis] = extents[axis];
    if (size[axis] < 1 || size[axis] > kMaxLaunchExtent) {
      return Error{fmt::format("must have extents from 1 to {}", kMaxLaunchExtent)};
    }
    if (__builtin_mul_overflow(product, size[axis], &product))
      return Error{"is too large to count"};
  }
  return size;
}

Result<StatedLaunch> parse_launch(std::string_view text) {
  try {
    return LaunchParser(text).launch();
  } catch (const Error& error) {
    return Error{fmt::format(
        "malformed launch '{}': {}; write it as 'NAME<<<(256,256),(32,8)>>>(width=8192)'", text,
        error.message)};
  }
}

}  // namespace warpsight
