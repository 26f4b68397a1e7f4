#include <algorithm>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <map>

#include "protocol/spelling.h"
#include "protocol/unicode.h"
#include "protocol/uri.h"
#include "server/render/annotations.h"
#include "server/render/gap_text.h"
#include "server/render/review_text.h"
#include "server/render/style.h"
#include "server/workspace/review/budgets.h"

namespace warpsight {
namespace {

namespace json = boost::json;

constexpr size_t kMaxResults = 25'000;  // GitHub refuses a run with more

json::object text_object(std::string_view text) { return {{"text", text}}; }

// Braces would be placeholders (section 3.11.5), and `[i](3)` a link (3.11.6).
json::object message(std::string_view text) {
  std::string out;
  for (const char c : printable(text)) {
    if (c == '(' && out.ends_with(']')) out += ' ';
    out.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return text_object(out);
}

// What follows a page's title.
std::string first_paragraph(std::string_view page) {
  page.remove_prefix(std::min(page.find("\n\n"), page.size() - 2) + 2);
  return shortened(printable(page.substr(0, page.find("\n\n"))), 1000);
}

class SarifWriter {
 public:
  explicit SarifWriter(const Review& review) : review_(review), sources_(review.sources()) {}

  json::object run(std::string_view version) {
    for (const RuleInfo& rule : all_rules()) add_rule(rule);
    for (const RuleInfo& rule : review_rules()) add_rule(rule);
    const std::vector<GroupedFinding>& findings = review_.report().findings;
    json::array results;
    for (const GroupedFinding& finding :
         std::span(findings).first(std::min(findings.size(), kMaxResults))) {
      results.push_back(result(finding));
    }
    json::object driver{{"name", "Warpsight"}, {"semanticVersion", version}};
    driver["rules"] = std::move(rules_);
    json::object run{{"columnKind", "utf16CodeUnits"}};
    run["tool"].emplace_object()["driver"] = std::move(driver);
    run["invocations"].emplace_array().push_back(json::object{
        {"executionSuccessful", true}, {"toolExecutionNotifications", notifications()}});
    run["results"] = std::move(results);
    return run;
  }

 private:
  void add_rule(const RuleInfo& rule) {
    rule_indices_[std::string(rule.id)] = rules_.size();
    json::array tags;
    tags.push_back(rule.correctness ? "correctness" : "performance");
    rules_.push_back(
        json::object{{"id", rule.id},
                     {"shortDescription", text_object(rule.summary)},
                     {"fullDescription", text_object(first_paragraph(rule.page))},
                     {"help", json::object{{"text", rule.page}, {"markdown", rule.page}}},
                     {"properties", json::object{{"tags", std::move(tags)}}}});
  }

  json::object artifact(const std::string& file) const {
    const std::string path = repository_path(file, review_.root);
    return {{"uri",
             path.starts_with('/') ? protocol::uri_of_path(path) : protocol::percent_encode(path)}};
  }

  json::object region(const SourceRange& bytes) {
    const SourceRange range = utf16_range(bytes, sources_);
    return {{"startLine", range.line},
            {"startColumn", range.column},
            {"endLine", range.end_line},
            {"endColumn", range.end_column}};
  }

  json::object location(const SourceRange& range) {
    return {{"physicalLocation",
             json::object{{"artifactLocation", artifact(range.file)}, {"region", region(range)}}}};
  }

  json::array locations(const SourceRange& range) { return json::array(1, location(range)); }

  json::object fix_of(const Fix& fix) {
    std::map<std::string, json::array> replacements;
    for (const auto& [range, text] : fix.edits) {
      replacements[range.file].push_back(
          json::object{{"deletedRegion", region(range)}, {"insertedContent", text_object(text)}});
    }
    json::array changes;
    for (auto& [file, list] : replacements) {
      changes.push_back(
          json::object{{"artifactLocation", artifact(file)}, {"replacements", std::move(list)}});
    }
    return {{"description", message(fix.safe ? fix.title : fix.title + " (unsafe)")},
            {"artifactChanges", std::move(changes)}};
  }

  json::object result(const GroupedFinding& finding) {
    json::object result{
        {"ruleId", finding.rule},
        {"level",
         finding.severity == Severity::Hint ? "note" : protocol::spelling(finding.severity)},
        {"message", message(full_message(finding))},
        {"locations", locations(finding.range)},
        // upload-sarif computes primaryLocationLineHash, and warns if it finds another.
        {"partialFingerprints",
         json::object{{"warpsightIdentity/v1", finding.identity.value().id}}},
        {"properties", json::object{{"kernel", finding.kernel},
                                    {"evidence", protocol::spelling(finding.evidence)}}}};
    if (const auto rule = rule_indices_.find(finding.rule); rule != rule_indices_.end()) {
      result["ruleIndex"] = rule->second;
    }
    json::array related;
    for (const auto& [range, text] : finding.related) {
      json::object place = location(range);
      place["id"] = related.size() + 1;
      place["message"] = message(text);
      related.push_back(std::move(place));
    }
    if (!related.empty()) result["relatedLocations"] = std::move(related);
    json::array fixes;
    for (const Fix& fix : finding.fixes) fixes.push_back(fix_of(fix));
    if (!fixes.empty()) result["fixes"] = std::move(fixes);
    return result;
  }

  // What was not analysed must not pass for clean.
  json::array notifications() {
    const Report& report = review_.report();
    json::array list;
    const auto add = [&](const char* level, std::string_view text) -> json::object& {
      return list.emplace_back(json::object{{"level", level}, {"message", message(text)}})
          .get_object();
    };
    for (const KernelReport& kernel : report.kernels) {
      if (kernel.status == KernelStatus::Analyzed) continue;
      add("warning", describe_gap(kernel))["locations"] = locations(kernel.range);
    }
    for (const GapGroup& group : gaps_beyond_reasons(report)) {
      add("warning", describe_group(group))["locations"] = locations(group.example->range);
    }
    if (report.findings.size() > kMaxResults) {
      add("warning", "Only the worst " + std::to_string(kMaxResults) + " findings are listed");
    }
    for (const std::string& note : report.notes) add("warning", note);
    for (const std::string& line : describe_review(review_)) add("note", line);
    return list;
  }

  const Review& review_;
  Sources sources_;
  json::array rules_;
  std::map<std::string, size_t> rule_indices_;
};

}  // namespace

std::string render_sarif(const Review& review, std::string_view version) {
  json::object log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                   {"version", "2.1.0"}};
  log["runs"].emplace_array().push_back(SarifWriter(review).run(version));
  return protocol::valid_utf8(json::serialize(log)) + "\n";
}

}  // namespace warpsight
