// The commands, free of argument parsing. Each returns its exit status.
#pragma once

#include <string>
#include <vector>

#include "analyzers/gpu/occupancy.h"
#include "server/cli/review_output.h"

namespace warpsight {

struct CheckOptions {
  CheckRequest request;
  std::vector<std::string> launches;  // as typed
  std::vector<std::string> archs;
  std::string since;
  bool results = false;
  std::string shard;  // as typed
  int jobs = 0;       // 0: one for each core
  bool fix = false;
  bool unsafe_fixes = false;
  ReviewOptions review;
};

struct MergeOptions {
  std::vector<std::string> reports;
  ReviewOptions review;
};

int run_merge(const MergeOptions& options);
int run_check(const CheckOptions& options);
int run_doctor(CheckOptions options);

struct CompareOptions {
  CheckRequest request;  // for both sides, without paths or launches
  std::string before;
  std::string after;
  std::string kernel;
  std::string after_kernel;
  std::vector<std::string> launches;  // as typed
  std::vector<std::string> after_launches;
  std::vector<std::string> buffers;
  std::string format = "text";
  int jobs = 0;
};

int run_compare(const CompareOptions& options);

struct RunOptions {
  CheckRequest request;
  std::string path;
  std::string kernel;
  std::string launch;  // these three as typed
  std::vector<std::string> buffers;
  std::vector<std::string> saves;
  std::string format = "text";
  int jobs = 0;
};

int run_run(const RunOptions& options);

struct TuneOptions {
  CheckRequest request;
  std::string path;
  std::string kernel;
  std::vector<std::string> macros;  // these four as typed
  std::vector<std::string> blocks;
  std::vector<std::string> templates;
  std::vector<std::string> launches;
  bool keep_grid = false;
  bool verbose = false;
  std::string format = "text";
  int jobs = 0;
};

int run_tune(const TuneOptions& options);

struct OccupancyOptions {
  std::string arch;  // empty: that of the settings
  BlockResources block;
  std::string format = "text";
};

int run_occupancy(const OccupancyOptions& options);

// An empty `rule` lists them all.
int run_explain(const std::string& rule);

}  // namespace warpsight
