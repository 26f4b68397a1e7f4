// .warpsight.toml. Nothing in it can name a program to run.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/gpu/gpu.h"
#include "analyzers/model/job.h"
#include "analyzers/model/result.h"
#include "server/workspace/workers/job_runner.h"

namespace warpsight {

inline constexpr std::string_view kSettingsFileName = ".warpsight.toml";
inline constexpr std::string_view kDefaultArch = "sm_80";

// Members are named as the settings under [budgets] are.
struct Budgets {
  std::optional<int> min_occupancy;  // percent
  std::optional<int> max_registers;
  bool no_spills = false;
  std::optional<int> min_analyzed;    // percent of kernel definitions
  std::optional<double> max_time_us;  // predicted, for each launch
};
BOOST_DESCRIBE_STRUCT(Budgets, (),
                      (min_occupancy, max_registers, no_spills, min_analyzed, max_time_us))

struct Settings {
  std::string file;                   // empty where there is none
  std::string arch;                   // empty, or something that find_gpu accepts
  std::vector<std::string> profiles;  // absolute
  std::vector<std::string> include;   // absolute
  std::vector<std::string> define;
  std::vector<std::string> exclude;
  std::vector<StatedLaunch> kernels;
  std::map<std::string, std::optional<Severity>> rules;  // empty severity: switched off
  Thresholds thresholds;
  WorkLimits limits;
  WorkerLimits worker_limits;
  Budgets budgets;
  std::vector<GpuDescription> gpus;
};
// What judges the workers' answers, which a shard's report must therefore carry.
BOOST_DESCRIBE_STRUCT(Settings, (), (file, kernels, rules, thresholds, limits, budgets))

// What find_gpu accepts for a name that a user gave, which may be that of a [[gpu]] table.
std::string target_named(const std::string& name, const Settings& settings);

// `file` is absolute: relative paths start at its folder. An Error begins with "FILE:LINE: ".
[[nodiscard]] Result<Settings> parse_settings(std::string_view text, const std::string& file);

// The nearest settings file at or above the absolute `path`; empty if there is none.
std::string find_settings_file(const std::string& path);

// An empty `file` gives the defaults.
[[nodiscard]] Result<Settings> load_settings(const std::string& file);

}  // namespace warpsight
