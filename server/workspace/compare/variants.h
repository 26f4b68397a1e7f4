// The variants that some choices make of a kernel: one for each combination.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzers/model/job.h"
#include "analyzers/model/result.h"

namespace warpsight {

inline constexpr size_t kMostVariants = 4096;

// As users wrote them.
struct Choices {
  std::vector<std::pair<std::string, std::vector<std::string>>> macros;
  std::vector<std::string> template_arguments;  // "float, 16"
  std::vector<std::string> launches;            // whose sizes may be formulas over the macros
  std::vector<std::string> blocks;              // "256", "32x8"
};

struct Variant {
  std::string kernel;  // with template arguments, that instantiation
  std::vector<std::string> defines;
  std::optional<StatedLaunch> launch;
  std::optional<Dim3> block;
  // What was chosen, as written; empty where there was no choice.
  std::string template_text;
  std::string launch_text;
  std::string block_text;

  std::string label() const;
};

[[nodiscard]] Result<std::vector<Variant>> variants_of(const Choices& choices,
                                                       const std::string& kernel);

std::string template_of(const std::string& kernel);  // without the template arguments

}  // namespace warpsight
