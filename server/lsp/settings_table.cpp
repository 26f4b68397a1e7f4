#include "server/lsp/settings_table.h"

#include <fmt/format.h>

#include <algorithm>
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

}  // namespace

std::optional<SettingsTable> table_to_settle(const KernelReport& kernel,
                                             const std::vector<std::string>& wanted) {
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
  SettingsTable table{.text =
                          fmt::format("[[kernel]]\nname = {}\n",
                                      toml_string(kernel.name.substr(0, kernel.name.find('<'))))};
  if (assumed) {
    std::vector<int64_t> block;
    for (const Size& size : assumed->block) {
      if (const auto* extent = std::get_if<int64_t>(&size)) block.push_back(*extent);
    }
    table.subjects.emplace_back("the block size");
    table.text += fmt::format("block = [{}]\n", fmt::join(block, ", "));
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
