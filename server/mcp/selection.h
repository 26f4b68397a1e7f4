// Which of a folder's files analyze_cuda is to leave out.
#pragma once

#include <string>
#include <vector>

#include "server/workspace/check/report.h"

namespace warpsight::mcp {

// A `*` stands for any text, slashes too. A pattern may match any part of the path that starts a
// word, but one that ends in an extension must end a name: "*.cu" leaves "a.cuh".
bool matches_pattern(std::string_view pattern, std::string_view path);

struct Selection {
  std::string root;
  std::string asked_for;  // a file that is asked for by name is always taken
  std::vector<std::string> patterns;
  bool headers = true;

  bool takes_all() const { return patterns.empty() && headers; }
  bool leaves_out(const std::string& file) const;

  // A unit that was taken may still include a file that was not. This removes what lies in those,
  // and scores the rest.
  void apply(Report& report) const;
};

}  // namespace warpsight::mcp
