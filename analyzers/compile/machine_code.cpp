#include "analyzers/compile/machine_code.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <sstream>

#include "analyzers/compile/files.h"

namespace warpsight {
namespace {

constexpr std::string_view kMark = "machine-code ";

bool is_operation(std::string_view name) {
  static const std::set<std::string_view> kNames{
      "LD",    "LDG",   "LDS",   "LDL",   "LDSM",  "LDGSTS", "ST",   "STG",   "STS",   "STL",
      "STSM",  "ATOM",  "ATOMG", "ATOMS", "RED",   "REDG",   "TEX",  "TLD",   "FADD",  "FMUL",
      "FFMA",  "FMNMX", "FSETP", "MUFU",  "DADD",  "DMUL",   "DFMA", "DSETP", "HADD2", "HMUL2",
      "HFMA2", "HMMA",  "IMMA",  "DMMA",  "HGMMA", "I2F",    "I2FP", "F2I",   "F2F",   "F2FP"};
  return kNames.contains(name);
}

class KernelListing {
 public:
  void add(std::string_view text) {
    if (const size_t at = text.find("\", line ");
        text.find("//## File") != std::string::npos && at != std::string::npos) {
      std::from_chars(text.data() + at + 8, text.data() + text.size(), line_);
    } else if (text.starts_with(".L_") && text.ends_with(':')) {
      labels_[text.substr(0, text.size() - 1)] = steps_.size();
    } else if (text.starts_with('$')) {
      ended_ = true;  // subroutines for rare cases, such as a division's
    } else if (const std::vector<std::string_view> words = files::split(text, " \t;`()");
               !ended_ && words.size() > 1 && words[0].starts_with("/*")) {
      const std::string_view name = words[words[1].starts_with('@') && words.size() > 2 ? 2 : 1];
      // ptxas also loads a constant by adding it to a product of zeros.
      const bool moves = text.find("-RZ, RZ,") != std::string::npos;
      add_instruction(moves ? "MOV" : name.substr(0, name.find('.')), words.back());
    }
  }

  std::string summary(std::string_view symbol) const {
    std::map<int, std::pair<double, double>> totals;  // by loop: instructions and operations
    std::map<int, std::map<int, int>> homes;          // by line, then loop: operations
    for (const Step& step : steps_) {
      ++totals[step.loop].first;
      if (!step.is_operation) continue;
      ++totals[step.loop].second;
      ++homes[step.line][step.loop];
    }
    std::string out;
    for (const auto& [line, loops] : homes) {
      const auto& [instructions, operations] =
          totals[std::ranges::max_element(loops, {}, [](const auto& entry) {
                   return entry.second;
                 })->first];
      out += fmt::format("\n{}{} {} {:.3f}", kMark, symbol, line, instructions / operations);
    }
    return out;
  }

 private:
  struct Step {
    int line = 0;
    bool is_operation = false;
    int loop = 0;  // the innermost, from 1
  };

  void add_instruction(std::string_view name, std::string_view target) {
    const auto label = name == "BRA" ? labels_.find(target) : labels_.end();
    // A jump to itself and what follows it only pad the code.
    if (name == "NOP" || (label != labels_.end() && label->second == steps_.size())) return;
    steps_.push_back({line_, is_operation(name)});
    if (label == labels_.end()) return;
    ++loops_;
    for (size_t i = label->second; i < steps_.size(); ++i) {
      if (steps_[i].loop == 0) steps_[i].loop = loops_;
    }
  }

  std::vector<Step> steps_;
  std::map<std::string_view, size_t> labels_;
  int line_ = 0;
  int loops_ = 0;
  bool ended_ = false;
};

}  // namespace

std::string summarize_machine_code(std::string_view listing) {
  std::map<std::string_view, KernelListing> kernels;
  KernelListing* kernel = nullptr;
  for (const std::string_view text : files::split(listing, "\r\n")) {
    if (text.starts_with(".text.") && text.ends_with(':')) {
      kernel = &kernels[text.substr(6, text.size() - 7)];
    } else if (kernel) {
      kernel->add(text);
    }
  }
  std::string out;
  for (const auto& [symbol, each] : kernels) out += each.summary(symbol);
  return out + "\n";
}

std::map<std::string, std::vector<std::pair<int, double>>> instructions_an_operation(
    std::string_view log) {
  std::map<std::string, std::vector<std::pair<int, double>>> found;
  for (const std::string_view text : files::split(log, "\n")) {
    if (!text.starts_with(kMark)) continue;
    std::istringstream words(std::string(text.substr(kMark.size())));
    std::string symbol;
    std::pair<int, double> entry;
    if (words >> symbol >> entry.first >> entry.second) found[symbol].push_back(entry);
  }
  return found;
}

}  // namespace warpsight
