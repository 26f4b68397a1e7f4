// A kernel in the form in which it can be run for its results, by a process that has no compiler.
#pragma once

#include "analyzers/model/launch.h"
#include "analyzers/model/program.h"

namespace warpsight {

struct Runnable {
  std::string name;  // canonical
  std::string symbol;
  SourceRange range;
  std::string gpu;
  std::optional<Gap> problem;  // why there is no program
  KernelProgram program;
  std::vector<LaunchSite> sites;  // none if nothing launches it
  // Those of the functions that launch it, with every parameter of theirs free.
  std::vector<LaunchSite> wrapper_sites;
  Terms::Table terms;
};

}  // namespace warpsight
