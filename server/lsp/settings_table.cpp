#include "server/lsp/settings_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>

namespace warpsight {
namespace {

std::string toml_string(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  return out + '"';
}

std::string toml_key(const std::string& name) {
  const auto is_bare = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return std::ranges::all_of(name, is_bare) ? name : toml_string(name);
}

// Its numbers, with those that the launch's assumptions give; none if one is missing.
std::vector<int64_t> numbers_of(const std::array<Size, 3>& size, const LaunchReport& launch) {
  std::vector<int64_t> numbers;
  for (const Size& extent : size) {
    if (const auto* number = std::get_if<int64_t>(&extent)) {
      numbers.push_back(*number);
      continue;
    }
    const std::string lead = std::get<std::string>(extent) + " = ";
    const auto assumed = std::ranges::find_if(
        launch.assumptions, [&](const std::string& text) { return text.starts_with(lead); });
    if (assumed == launch.assumptions.end()) return {};
    numbers.push_back(std::strtoll(assumed->c_str() + lead.size(), nullptr, 10));
  }
  return numbers;
}

}  // namespace

std::optional<SettingsTable> table_to_settle(const KernelReport& kernel,
                                             const std::vector<std::string>& wanted,
                                             const std::string& folder) {
  std::map<std::string, int64_t> arguments;
  const LaunchReport* assumed = nullptr;
  for (const LaunchReport& launch : kernel.launches) {
    arguments.insert(launch.stand_ins.begin(), launch.stand_ins.end());
    if (launch.origin == LaunchOrigin::Assumed) assumed = &launch;
  }
  const auto is_wanted = [&](const auto& argument) {
    return std::ranges::count(wanted, argument.first) > 0;
  };
  if (std::ranges::any_of(arguments, is_wanted)) std::erase_if(arguments, std::not_fn(is_wanted));

  // Without template arguments, the name means every instantiation.
  SettingsTable table{
      .text = fmt::format(
          "[[kernel]]\nname = {}\nfile = {}\n",
          toml_string(kernel.name.substr(0, kernel.name.find('<'))),
          toml_string(
              std::filesystem::path(kernel.range.file).lexically_relative(folder).string()))};
  // A table with a shape replaces the source's launches, so it is for a kernel with one at most.
  const LaunchReport* only = kernel.launches.size() == 1 ? kernel.launches.data() : assumed;
  const auto add_size = [&](const char* key, const char* subject, const std::array<Size, 3>& size) {
    const auto is_settled = [&](const Size& extent) {
      return extent.index() == 0 || only->stand_ins.contains(std::get<std::string>(extent));
    };
    const std::vector<int64_t> numbers = numbers_of(size, *only);
    if (numbers.empty() || (!assumed && std::ranges::all_of(size, is_settled))) return;
    table.subjects.emplace_back(subject);
    table.text += fmt::format("{} = [{}]\n", key, fmt::join(numbers, ", "));
  };
  if (only) {
    add_size("grid", "the grid", only->grid);
    add_size("block", "the block size", only->block);
  }
  std::vector<std::string> pairs;
  for (const auto& [name, value] : arguments) {
    table.subjects.push_back('`' + name + '`');
    pairs.push_back(fmt::format("{} = {}", toml_key(name), value));
  }
  if (!pairs.empty()) table.text += fmt::format("arguments = {{ {} }}\n", fmt::join(pairs, ", "));
  return table.subjects.empty() ? std::nullopt : std::optional(table);
}

}  // namespace warpsight
