#include "server/render/annotations.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "protocol/spelling.h"
#include "protocol/unicode.h"
#include "server/render/gap_text.h"
#include "server/render/review_text.h"
#include "server/render/style.h"
#include "server/workspace/compare/identity.h"

namespace warpsight {
namespace {

namespace json = boost::json;

// The runner drops what exceeds 4,096 characters.
constexpr int kGithubMessageWidth = 4000;

const char* by_severity(const Finding& finding, const std::array<const char*, 3>& names) {
  return names[static_cast<size_t>(finding.severity)];
}

std::string github_escaped(std::string_view text, std::string_view special) {
  std::string out;
  for (const char c : protocol::valid_utf8(text)) {
    out += special.find(c) == std::string_view::npos ? std::string(1, c)
                                                     : fmt::format("%{:02X}", static_cast<int>(c));
  }
  return out;
}

std::string github_property(std::string_view text) { return github_escaped(text, "%\r\n:,"); }

std::string github_message(const std::string& text) {
  return github_escaped(shortened(text, kGithubMessageWidth), "%\r\n");
}

std::string json_document(const json::value& value) {
  return protocol::valid_utf8(json::serialize(value)) + "\n";
}

json::object rdjson_range(const SourceRange& untidy) {
  const SourceRange range = tidy_range(untidy);
  return {{"start", {{"line", range.line}, {"column", range.column}}},
          {"end", {{"line", range.end_line}, {"column", range.end_column}}}};
}

// A suggestion is applied with one click, so only a safe fix within the finding's file is one.
json::array rdjson_suggestions(const Finding& finding) {
  const auto fix = std::ranges::find_if(finding.fixes, [&](const Fix& fix) {
    return fix.safe && std::ranges::all_of(fix.edits, [&](const TextEdit& edit) {
             return edit.range.file == finding.range.file;
           });
  });
  json::array suggestions;
  if (fix == finding.fixes.end()) return suggestions;
  for (const auto& [range, text] : fix->edits) {
    suggestions.push_back(json::object{{"range", rdjson_range(range)}, {"text", text}});
  }
  return suggestions;
}

// These formats know only findings, so each kind of gap becomes a hint.
std::vector<GroupedFinding> gap_hints(const Report& report) {
  std::vector<GroupedFinding> hints;
  for (const GapGroup& group : group_gaps(report)) {
    GroupedFinding& hint = hints.emplace_back();
    hint.rule = fmt::format("gap/{}", protocol::spelling(group.example->kind));
    hint.range = group.example->range;
    hint.message = describe_group(group);
    hint.identity = {.id = text_digest(hint.rule)};
  }
  return hints;
}

// Gaps come before hints: a step of GitHub's shows only ten notices.
std::vector<GroupedFinding> with_gaps(const Report& report) {
  std::vector<GroupedFinding> findings = report.findings;
  const std::vector<GroupedFinding> gaps = gap_hints(report);
  findings.insert(std::ranges::find(findings, Severity::Hint, &Finding::severity), gaps.begin(),
                  gaps.end());
  return findings;
}

}  // namespace

std::string render_github(const Review& review) {
  Sources sources = review.sources();
  const Report& report = review.report();
  std::string out;
  for (const Finding& finding : with_gaps(report)) {
    const SourceRange range = utf16_range(finding.range, sources);
    out += fmt::format("::{} file={},line={},endLine={}{},title={}::{}\n",
                       by_severity(finding, {"error", "warning", "notice"}),
                       github_property(repository_path(range.file, review.root)), range.line,
                       range.end_line,
                       range.line == range.end_line
                           ? fmt::format(",col={},endColumn={}", range.column, range.end_column)
                           : "",
                       github_property(finding.rule), github_message(full_message(finding)));
  }
  return out;
}

std::string render_gitlab(const Review& review) {
  json::array entries;
  for (const GroupedFinding& finding : with_gaps(review.report())) {
    const SourceRange range = tidy_range(finding.range);
    entries.push_back(
        json::object{{"description", full_message(finding)},
                     {"check_name", finding.rule},
                     {"fingerprint", finding.identity.value().id},
                     {"severity", by_severity(finding, {"critical", "major", "info"})},
                     {"location",
                      {{"path", repository_path(range.file, review.root)},
                       {"lines", {{"begin", range.line}, {"end", range.end_line}}}}}});
  }
  return json_document(entries);
}

std::string render_rdjson(const Review& review) {
  const auto location = [&](const SourceRange& range) {
    return json::object{{"path", repository_path(range.file, review.root)},
                        {"range", rdjson_range(range)}};
  };
  json::array diagnostics;
  for (const Finding& finding : with_gaps(review.report())) {
    json::array related;
    for (const auto& [range, message] : finding.related) {
      related.push_back(
          json::object{{"message", printable(message)}, {"location", location(range)}});
    }
    diagnostics.push_back(
        json::object{{"message", full_message(finding)},
                     {"severity", by_severity(finding, {"ERROR", "WARNING", "INFO"})},
                     {"code", json::object{{"value", finding.rule}}},
                     {"location", location(finding.range)},
                     {"suggestions", rdjson_suggestions(finding)},
                     {"related_locations", std::move(related)}});
  }
  return json_document(json::object{{"source", json::object{{"name", "warpsight"}}},
                                    {"diagnostics", std::move(diagnostics)}});
}

}  // namespace warpsight
