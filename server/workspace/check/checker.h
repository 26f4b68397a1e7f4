// The path from what the user asked for to a Report, shared by the command line and the editor:
//
//   plan units -> analyse -> find callers in other files, ask nvcc -> analyse again where that
//   taught something -> merge -> link profiles -> apply the user's policy -> group and score
#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "analyzers/model/runnable.h"
#include "server/workspace/check/answers.h"
#include "server/workspace/check/report.h"
#include "server/workspace/settings/settings.h"
#include "server/workspace/sources/source_text.h"
#include "server/workspace/workers/job_runner.h"

namespace warpsight {

// What is given here wins over the settings, or adds to their lists.
struct CheckRequest {
  std::vector<std::string> paths;  // paths here may be relative to the working folder
  std::string arch;
  std::string database;
  std::vector<std::string> include_dirs;
  std::vector<std::string> defines;
  std::vector<std::string> excludes;
  std::vector<std::string> profiles;
  std::vector<StatedLaunch> launches;  // each must match a kernel
  std::optional<std::string> argv;     // the program's command line, as a shell would split it
  bool exhaustive = false;
  bool compile = false;
  bool use_toolkit = true;
  bool use_cache = true;
  bool use_stored_profiles = true;
  bool verify_fixes = true;
  bool search = true;     // for sizes that break a kernel
  int max_registers = 0;  // as -maxrregcount; 0: the database's
  // If not empty, no source, header or database outside these is read, apart from system and
  // toolkit headers. Settings and profiles are the caller's to confine.
  std::vector<std::string> readable_roots;
  std::vector<std::string> project_folders;  // absolute; each is one project, with or without Git
};

struct CheckControl {
  std::stop_token stop;
  // Called on the thread of the check; may be empty.
  std::function<void(std::string_view stage, size_t done, size_t total)> on_progress;
};

// Chooses among the planned units, which are sorted by file.
using UnitFilter = std::function<bool(size_t position, const std::string& file)>;

// Plans once, and may then run many times as the text of the files changes. It keeps the settings,
// the profiles and what it learnt of other files, so make a new one when those change. Not
// thread-safe.
class Checker {
 public:
  [[nodiscard]] static Result<Checker> plan(CheckRequest request, Settings settings,
                                            const UnsavedFiles& unsaved = {});
  Checker(Checker&&) noexcept;
  Checker& operator=(Checker&&) noexcept;
  ~Checker();

  // Fails only if it was stopped.
  [[nodiscard]] Result<Report> run(JobRunner& runner, const UnsavedFiles& unsaved = {},
                                   const CheckControl& control = {});

  // The first half of run(), for all units or for some; conclude() is the second. A unit's answer
  // does not depend on which others are wanted.
  [[nodiscard]] Result<Answers> collect(JobRunner& runner, const UnsavedFiles& unsaved,
                                        const CheckControl& control, const UnitFilter& wanted = {});

  // One for each of `kernels`, which the last run() or collect() found. Fails only if it was
  // stopped.
  [[nodiscard]] Result<std::vector<Runnable>> runnables(
      JobRunner& runner, const UnsavedFiles& unsaved, const CheckControl& control,
      std::span<const KernelReport* const> kernels);

  bool found_no_source() const;
  const std::vector<std::string>& notes() const;  // on what the plan left out
  // The GPU of the profiles that concern this project; empty if there is none.
  const std::string& profiled_target() const;
  const Settings& settings() const;

 private:
  class State;
  explicit Checker(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace warpsight
