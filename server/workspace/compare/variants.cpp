#include "server/workspace/compare/variants.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "analyzers/names/names.h"
#include "server/workspace/settings/launch_syntax.h"

namespace warpsight {
namespace {

// Replaces each variant by one for each value.
template <class Choose>
void branch(std::vector<Variant>& variants, const std::vector<std::string>& values, Choose choose) {
  if (values.empty()) return;
  if (variants.size() * values.size() > kMostVariants)
    throw Error{fmt::format("that makes over {} variants; give fewer values", kMostVariants)};
  std::vector<Variant> product;
  for (const Variant& variant : variants) {
    for (const std::string& value : values) choose(product.emplace_back(variant), value);
  }
  variants = std::move(product);
}

Dim3 block_of(const std::string& written) {
  std::string text = written;
  std::ranges::replace_if(text, [](char c) { return c == 'x' || c == 'X'; }, ',');
  std::erase_if(text, [](char c) { return c == '(' || c == ')'; });
  const Result<StatedLaunch> launch = parse_launch(fmt::format("k<<<1,({})>>>", text));
  if (launch) return *launch->block;
  throw Error{fmt::format(R"(a block size is "{}"; write each as "256" or "32x8")", written)};
}

// Puts the macros' values into a launch, and works out its sizes. A quotient is rounded up.
std::string with_values(std::string text, const std::vector<std::string>& defines) {
  static const std::regex kName(R"(\b[A-Za-z_]\w*\b(?!\s*=))");
  std::string filled;
  size_t copied = 0;
  for (std::sregex_iterator name(text.begin(), text.end(), kName), end; name != end; ++name) {
    for (const std::string& define : defines) {
      if (!define.starts_with(name->str() + "=")) continue;
      filled += text.substr(copied, name->position() - copied) + define.substr(name->length() + 1);
      copied = name->position() + name->length();
    }
  }
  text = filled + text.substr(copied);

  // In order of precedence. Each takes its operands only where nothing binds them more tightly.
  static const std::regex kBrackets(R"(\(\s*(\d+)\s*\)(?=\s*[-+*/,)>]))");
  static const std::regex kProduct(R"((?:^|[^*/\w\s])\s*((\d{1,9})\s*([*/])\s*(\d{1,9}))\b)");
  static const std::regex kSum(R"([(,<]\s*((\d{1,9})\s*([-+])\s*(\d{1,9}))\s*[-+,)>])");
  for (std::smatch found;;) {
    if (std::regex_search(text, found, kBrackets)) {
      text.replace(found.position(), found.length(), found.str(1));
    } else if (std::regex_search(text, found, kProduct) || std::regex_search(text, found, kSum)) {
      const int64_t a = std::stoll(found[2]);
      const int64_t b = std::stoll(found[4]);
      if (found[3] == "/" && b == 0) throw Error{fmt::format("the launch '{}' divides by 0", text)};
      const int64_t value = found[3] == "*"   ? a * b
                            : found[3] == "/" ? (a + b - 1) / b
                            : found[3] == "+" ? a + b
                                              : a - b;
      text.replace(found.position(1), found.length(1), std::to_string(value));
    } else {
      return text;
    }
  }
}

}  // namespace

std::string Variant::label() const {
  std::vector<std::string> parts = defines;
  if (!template_text.empty()) parts.push_back(kernel.substr(kernel.find('<')));
  if (!launch_text.empty()) parts.push_back(launch_text);
  if (!block_text.empty()) parts.push_back("block " + block_text);
  return fmt::to_string(fmt::join(parts, " "));
}

Result<std::vector<Variant>> variants_of(const Choices& choices, const std::string& kernel) try {
  constexpr size_t kLongestLaunch = 4096;
  std::vector<Variant> variants{{.kernel = kernel}};
  for (const auto& macro : choices.macros) {
    branch(variants, macro.second, [&](Variant& variant, const std::string& value) {
      variant.defines.push_back(macro.first + "=" + value);
    });
  }
  branch(variants, choices.template_arguments, [&](Variant& variant, const std::string& value) {
    variant.kernel = template_of(kernel) + (value.starts_with('<') ? value : "<" + value + ">");
    variant.template_text = value;
  });
  branch(variants, choices.launches, [&](Variant& variant, const std::string& value) {
    Result<StatedLaunch> launch =
        parse_launch(value.size() > kLongestLaunch ? value : with_values(value, variant.defines));
    if (!launch) throw Error{launch.error().message};
    variant.launch = std::move(*launch);
    if (choices.template_arguments.empty()) variant.kernel = variant.launch->kernel;
    if (choices.launches.size() > 1 || choices.macros.empty()) variant.launch_text = value;
  });
  branch(variants, choices.blocks, [&](Variant& variant, const std::string& value) {
    variant.block = block_of(value);
    variant.block_text = value;
  });
  return variants;
} catch (const Error& error) {
  return error;
}

std::string template_of(const std::string& kernel) {
  return has_template_arguments(kernel) ? kernel.substr(0, kernel.find('<')) : kernel;
}

}  // namespace warpsight
