// How one parse departs from its job. This header is free of Clang.
#pragma once

#include "analyzers/frontend/job_files.h"

namespace warpsight {

// Text put into a line by a repair. Positions are those of the file before any repair.
struct Insertion {
  int line = 0;
  int column = 0;
  int bytes = 0;
};

struct ParseSettings {
  int sm = 80;
  char suffix = 0;  // as a Target's
  bool host_pass = false;
  bool toolkit_headers = false;
  bool standard_library = false;  // include what nvcc's own prelude does, at thrice the cost
  bool cxx20 = false;
  int repairs = 0;  // rounds of them
  Texts texts;      // the main file's, and those of repaired files
  std::map<std::string, std::vector<Insertion>> insertions;  // in order
  size_t own_bytes = 0;  // of the main file; what follows is ours, and its errors do not count
};

}  // namespace warpsight
