// What we add to LSP, for a client with views of its own. docs/lsp.md promises these names.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/lsp.h"
#include "server/workspace/check/queries.h"

namespace warpsight {

struct FindingEntry {
  std::string rule;
  std::string severity;
  std::string message;
  protocol::lsp::Location location;
};
BOOST_DESCRIBE_STRUCT(FindingEntry, (), (rule, severity, message, location))

// A kernel's gaps of one kind.
struct GapEntry {
  std::string kind;
  std::string title;
  std::string message;
  std::string remedy;
  protocol::lsp::Location location;
};
BOOST_DESCRIBE_STRUCT(GapEntry, (), (kind, title, message, remedy, location))

// One of the answer to warpsight/kernels.
struct KernelEntry {
  std::string name;
  std::string shortName;
  protocol::lsp::Location location;
  std::string document;  // the URI to ask for its page
  std::string status;
  std::string summary;
  std::optional<int> score;
  std::optional<int64_t> totalNs;
  std::optional<std::string> time;
  double waste = 0;  // from 0 to 1
  std::vector<FindingEntry> findings;
  std::vector<GapEntry> gaps;
  std::string definition;  // its name without template arguments
  std::optional<std::string> predicted;

  Rank rank;  // not sent
};
BOOST_DESCRIBE_STRUCT(KernelEntry, (),
                      (name, shortName, location, document, status, summary, score, totalNs, time,
                       waste, findings, gaps, definition, predicted))

struct KernelPageParams : protocol::lsp::TextDocumentParams {
  std::string name;
  std::optional<int> line;  // of its definition, from 0: tells overloads apart
  std::optional<std::string> linkPrefix;
};
BOOST_DESCRIBE_STRUCT(KernelPageParams, (protocol::lsp::TextDocumentParams),
                      (name, line, linkPrefix))

struct KernelPage {
  std::string title;
  std::string html;
  std::string css;
  std::string name;  // these two are those of the kernel that it shows
  int line = 0;
};
BOOST_DESCRIBE_STRUCT(KernelPage, (), (title, html, css, name, line))

// The answer to the command warpsight.compareKernel.
struct ComparisonPage {
  std::string verdict;
  std::string results;
  std::string summary;
  std::string markdown;
};
BOOST_DESCRIBE_STRUCT(ComparisonPage, (), (verdict, results, summary, markdown))

// The answer to warpsight/target, and one of that to warpsight/gpus.
struct TargetEntry {
  std::string arch;
  std::string gpu;
  std::optional<std::string> source;  // who chose it
};
BOOST_DESCRIBE_STRUCT(TargetEntry, (), (arch, gpu, source))

}  // namespace warpsight
