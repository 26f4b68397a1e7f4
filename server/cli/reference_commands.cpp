// `occupancy` and `explain`, which read no source.
#include <fmt/core.h>

#include "analyzers/compile/files.h"
#include "analyzers/rules/rules.h"
#include "analyzers/rules/score.h"
#include "server/cli/commands.h"
#include "server/cli/terminal.h"
#include "server/render/json.h"
#include "server/render/kernel_text.h"
#include "server/workspace/review/budgets.h"

namespace warpsight {
namespace {

Result<Target> chosen_gpu(const std::string& arch) {
  if (find_gpu(arch)) return find_gpu(arch);
  const Result<Settings> settings = load_settings(find_settings_file(files::absolute(".")));
  if (!settings) return settings.error();
  if (!arch.empty()) return find_gpu(target_named(arch, *settings));
  return find_gpu(settings->arch.empty() ? kDefaultArch : settings->arch);
}

}  // namespace

int run_occupancy(const OccupancyOptions& options) {
  const Result<Target> gpu = chosen_gpu(options.arch);
  if (!gpu) return fail(gpu.error());
  const Occupancy result = occupancy(gpu->arch, options.block);
  if (options.format == "json") return print(render_json(result));
  std::string text =
      fmt::format("Occupancy on {}: {}\n", arch_name(*gpu), describe_occupancy(result));
  if (result.blocks_per_sm == 0) text += "A block of this size cannot be launched.\n";
  if (result.cliff) text += fmt::format("Nearest gain: {}\n", *result.cliff);
  return print(text);
}

int run_explain(const std::string& rule) {
  if (const RuleInfo* info = find_rule(rule)) return print(info->page);
  for (const RuleInfo& info : review_rules()) {
    if (info.id == rule) return print(info.page);
  }
  std::vector<std::vector<std::string>> rows{{"rule", "finds"}};
  std::vector<std::string> ids;
  for (const RuleInfo& info : all_rules()) {
    rows.push_back({std::string(info.id), std::string(info.summary)});
    ids.emplace_back(info.id);
  }
  if (rule.empty()) return print(render_table(rows, style_for(stdout)));
  return fail({fmt::format("unknown rule '{}'; the rules are {}", rule, joined(ids))});
}

}  // namespace warpsight
