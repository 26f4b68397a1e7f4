#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzers/model/basics.h"

namespace warpsight {

struct RelatedLocation {
  SourceRange range;
  std::string message;

  bool operator==(const RelatedLocation&) const = default;
};
BOOST_DESCRIBE_STRUCT(RelatedLocation, (), (range, message))

struct TextEdit {
  SourceRange range;
  std::string text;

  auto operator<=>(const TextEdit&) const = default;
};
BOOST_DESCRIBE_STRUCT(TextEdit, (), (range, text))

// Offered only after the edited text was analysed again and the finding had gone.
struct Fix {
  std::string title;
  bool safe = false;  // true: it cannot change what the program computes, under any target or macro
  std::vector<TextEdit> edits;
  std::string effect;             // the counts before and after
  std::optional<double> speedup;  // the predicted time before, over that after
};
BOOST_DESCRIBE_STRUCT(Fix, (), (title, safe, edits, effect, speedup))

struct Finding {
  std::string rule;
  Severity severity = Severity::Hint;
  SourceRange range;
  std::string kernel;  // canonical; empty for host code
  std::string message;
  Evidence evidence = Evidence::Exact;
  std::vector<std::string> assumptions;
  std::vector<Fix> fixes;
  std::vector<RelatedLocation> related;
  double waste = 0;    // from 0 to 1: the share of its kernel's work that is lost here
  std::string remedy;  // what to do, which `message` says too
  std::vector<std::string> arguments;  // the kernel's, whose unknown values it rests on
  std::optional<std::string> witness;  // a --launch that shows it, if only some sizes do
  std::optional<double> saving_ns;     // what mending it would take off the predicted time
};
BOOST_DESCRIBE_STRUCT(Finding, (),
                      (rule, severity, range, kernel, message, evidence, assumptions, fixes,
                       related, waste, remedy, arguments, witness, saving_ns))

}  // namespace warpsight
