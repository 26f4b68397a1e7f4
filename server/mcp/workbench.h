// What one tool call may read and run.
//
// Invariant: every path from an argument or a settings file is confined to the root here, links
// resolved, and every check carries that root on to the planner and the workers.
#pragma once

#include <string>
#include <vector>

#include "server/workspace/check/subject.h"
#include "server/workspace/profiles/profile_store.h"

namespace warpsight::mcp {

// What all calls share.
struct Premises {
  std::string root;  // without links; also the working folder
  JobRunner& runner;
  bool use_toolkit = true;
};

// Its functions throw Error, and may be called on several threads.
class Workbench {
 public:
  Workbench(const Premises& premises, CheckControl control)
      : premises_(premises), control_(std::move(control)) {}

  const std::string& root() const { return premises_.root; }
  int concurrency() const { return premises_.runner.concurrency(); }

  // Absolute. It need not exist. `argument` is what an Error calls it.
  std::string resolve(const std::string& written, std::string_view argument) const;
  std::string display(const std::string& path) const;

  // With the settings and the stored profiles that apply to the resolved `path`.
  Subject subject_at(const std::string& path) const;

  // The CUDA sources that a check of it would take.
  std::vector<std::string> sources_of(const Subject& subject) const;

  Report check(const Subject& subject) const { return check_to_run(subject).report; }
  Checked check_to_run(const Subject& subject) const;
  std::stop_token stop() const { return control_.stop; }

  // For work that is made of many checks: those report no progress of their own.
  Workbench quiet() const { return {premises_, {.stop = control_.stop}}; }
  void show_progress(std::string_view stage, size_t done, size_t total) const {
    if (control_.on_progress) control_.on_progress(stage, done, total);
  }

  // The folder whose store takes imported profiles.
  std::string workspace() const;

 private:
  bool may_read(const std::string& path) const;
  bool may_use_store(const std::string& workspace) const;

  const Premises& premises_;
  CheckControl control_;
};

}  // namespace warpsight::mcp
