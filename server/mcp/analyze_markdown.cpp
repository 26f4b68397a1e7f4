#include "server/mcp/analyze_markdown.h"

#include <algorithm>
#include <span>

#include "protocol/message.h"
#include "server/render/escape.h"
#include "server/render/kernel_text.h"

namespace warpsight::mcp {
namespace {

// A part of the page, which may be absent. All that it gives out is escaped.
class Node {
 public:
  explicit Node(const json::value* value) : value_(value && !value->is_null() ? value : nullptr) {}

  explicit operator bool() const { return value_ != nullptr; }

  Node operator[](std::string_view key) const {
    return Node(value_ && value_->is_object() ? value_->get_object().if_contains(key) : nullptr);
  }

  std::vector<Node> items() const {
    std::vector<Node> nodes;
    if (!value_) return nodes;
    for (const json::value& item : value_->as_array()) nodes.emplace_back(&item);
    return nodes;
  }

  std::string raw() const {
    if (!value_) return "unknown";
    return value_->is_string() ? std::string(value_->get_string())
                               : protocol::compact_json(*value_);
  }

  std::string text() const { return markdown_message(raw()); }
  std::string code(bool in_table = false) const { return markdown_code(raw(), in_table); }
  std::string with_unit(std::string_view unit) const { return value_ ? raw().append(unit) : raw(); }

  std::string place(bool in_table = false) const {
    const Node column = (*this)["column"];
    return markdown_code(fmt::format("{}:{}{}", (*this)["file"].raw(), (*this)["line"].raw(),
                                     column ? ":" + column.raw() : ""),
                         in_table);
  }

  std::string joined() const {
    std::string out;
    for (const Node& item : items()) out += (out.empty() ? "" : "; ") + item.text();
    return out;
  }

 private:
  const json::value* value_;
};

std::string figure_cell(const Node& figure, std::string_view unit = "") {
  if (!figure) return "";
  if (figure["at_least"]) return "at least " + figure["at_least"].raw();
  if (!figure["value"]) return "unknown";
  return fmt::format("{}{} ({})", figure["value"].with_unit(unit),
                     figure["excess"] ? ", " + figure["excess"].with_unit("x ideal") : "",
                     figure["evidence"].raw());
}

std::string fenced_diff(const std::string& diff) {
  std::string fence = "```";
  while (diff.find(fence) != std::string::npos) fence += '`';
  return fmt::format("{0}diff\n{1}{2}{0}\n", fence, diff, diff.ends_with('\n') ? "" : "\n");
}

class Writer {
 public:
  explicit Writer(const json::value& page) : page_(&page) {}

  std::string write() {
    out_ = "# CUDA Analysis Report\n";
    summary();
    if (page_["kernels"]) kernels();
    if (page_["memory"]) memory();
    if (page_["performance"]) performance();
    issues();
    if (page_["verified_fixes"]) optimisations();
    if (page_["bsgs"] && page_["totals"]["bsgs"].raw() != "0") bsgs();
    unknowns();
    if (page_["clipped"]) line("\nNote: {}.", page_["clipped"].raw());
    if (page_["nextCursor"]) {
      line("\nThere is more: call again with cursor \"{}\".", page_["nextCursor"].raw());
    }
    return out_;
  }

 private:
  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    (out_ += fmt::format(format, std::forward<Values>(values)...)) += '\n';
  }

  // Says how much of the list is here, unless that is all of it.
  void heading(std::string_view title, std::string_view list) {
    const std::string shown = std::to_string(page_[list].items().size());
    const Node total = page_["totals"][list];
    line("\n## {}{}", title,
         !total || total.raw() == shown ? ""
                                        : fmt::format(" ({} of {} {})", shown, total.raw(), list));
  }

  void summary() {
    const Node metadata = page_["metadata"];
    const Node summary = page_["summary"];
    heading("Summary", "");
    line("- Overall score: {} (grade {})", metadata["overallScore"].with_unit("/100"),
         metadata["grade"].raw());
    line("- Files analysed: {}, for {}", metadata["filesAnalyzed"].raw(), summary["arch"].raw());
    line("- {}; device functions: {}", summary["coverage"].text(),
         summary["device_functions"].raw());
    line("- Errors: {}, warnings: {}, hints: {}", summary["errors"].raw(),
         summary["warnings"].raw(), summary["hints"].raw());
    for (const auto& [key, label] :
         {std::pair("switched_off", "Findings that this call switched off"),
          std::pair("suppressed", "Findings that comments silence")}) {
      if (summary[key]) line("- {}: {}", label, summary[key].raw());
    }
    if (summary["left_out_of_score"]) {
      line("- Left out of the score: {}", summary["left_out_of_score"].joined());
    }
    for (const Node& note : page_["notes"].items()) line("- Note: {}", note.text());
  }

  void kernels() {
    heading("Kernels", "kernels");
    if (!page_["kernels"].items().empty()) {
      line("|Kernel|Place|Score|Occupancy|Registers|Sectors|Wavefronts|\n|-|-|-|-|-|-|-|");
    }
    for (const Node& kernel : page_["kernels"].items()) {
      const std::string status = kernel["status"].raw();
      line("|{}|{}|{}{}|{}|{}|{}|{}|", kernel["name"].code(true), kernel.place(true),
           kernel["score"].raw(), status == "analyzed" ? "" : " (" + status + ")",
           figure_cell(kernel["occupancy"], "%"), figure_cell(kernel["registers"]),
           figure_cell(kernel["sectors"]), figure_cell(kernel["wavefronts"]));
    }
    out_ += page_["device_functions"] ? "\n" : "";
    for (const Node& kernel : page_["kernels"].items()) {
      const Node complexity = kernel["complexity"];
      if (!complexity) continue;
      line("- {}: {} instructions, cyclomatic complexity {}",
           markdown_code(kernel["name"].raw() + kernel["launch"].raw()),
           complexity["instructions"].raw(), complexity["cyclomatic"].raw());
    }
    for (const Node& function : page_["device_functions"].items()) {
      line("- Device function {} at {}", function["name"].code(), function.place());
    }
  }

  void memory() {
    const Node memory = page_["memory"];
    heading("Memory", "accesses");
    line("- Coalescing: {} (threshold {}%)", memory["coalescing"].with_unit("%"),
         memory["threshold"].raw());
    line("- Memory operations: {} (allocations {}, copies {}, asynchronous {})",
         memory["operations"].raw(), memory["allocations"].raw(), memory["copies"].raw(),
         memory["async"].raw());
    for (const Node& access : page_["accesses"].items()) {
      line("- {} {} {} of {}: {} ({})", access.place(), access["space"].raw(), access["kind"].raw(),
           access["text"].code(), access[access["reason"] ? "reason" : "per_request"].text(),
           access["evidence"].raw());
    }
    for (const Node& operation : page_["memory_operations"].items()) {
      line("- {} {}{}, bytes: {}", operation.place(), operation["function"].code(),
           operation["direction"] ? " " + in_words(operation["direction"].raw()) : "",
           operation["bytes"].raw());
    }
  }

  void performance() {
    const Node performance = page_["performance"];
    heading("Performance and bottlenecks", "bottlenecks");
    line("- Occupancy: {} (threshold {}%); times are predicted for {}",
         performance["occupancy"].with_unit("%"), performance["threshold"].raw(),
         performance["gpu"].text());
    for (const Node& kernel : page_["bottlenecks"].items()) {
      line("- {}: {}{}{}", kernel["kernel"].code(), kernel["limits"].joined(),
           kernel["limits"] && kernel["time"] ? "; " : "",
           kernel["time"] ? kernel["time"].text() : "");
    }
  }

  void issues() {
    heading("Issues", "findings");
    if (page_["totals"]["findings"].raw() == "0") line("No finding in what was analysed.");
    std::string severity;
    for (const Node& finding : page_["findings"].items()) {
      if (std::exchange(severity, finding["severity"].raw()) != finding["severity"].raw()) {
        line("### {}{}s", static_cast<char>(std::toupper(severity.front())), severity.substr(1));
      }
      line("- {} {}{}: {} ({}{})", finding.place(), finding["rule"].raw(),
           finding["kernel"] ? " in " + finding["kernel"].code() : "", finding["message"].text(),
           finding["evidence"].raw(),
           finding["assumptions"] ? ": " + finding["assumptions"].joined() : "");
      for (const Node& related : finding["related"].items()) {
        line("  - {} {}", related.place(), related["message"].text());
      }
    }
    if (!page_["over_limits"].items().empty()) line("### Over this call's limits");
    for (const Node& limit : page_["over_limits"].items()) {
      line("- {} {} {} ({})", limit.place(), limit["kernel"].code(), limit["message"].text(),
           limit["evidence"].raw());
    }
  }

  void optimisations() {
    heading("Optimizations", "");
    line("Verified fixes: {}", page_["verified_fixes"].raw());
    for (const Node& finding : page_["findings"].items()) {
      for (const Node& fix : finding["fixes"].items()) {
        line("- {} {}{}{}", finding.place(), fix["title"].text(),
             fix["effect"] ? " (" + fix["effect"].text() + ")" : "",
             fix["safe"].raw() == "true" ? "" : "; review it, as it may change the meaning");
        out_ += fenced_diff(fix["diff"].raw());
      }
      if (finding["remedy"]) line("- {} {}", finding.place(), finding["remedy"].text());
    }
  }

  void bsgs() {
    heading("BSGS (baby-step giant-step search)", "bsgs");
    for (const Node& kernel : page_["bsgs"].items()) {
      const Node search = kernel["search"];
      line("- {} {}: {}, score {}; table {}, L2 {} bytes; probes a step {}", kernel.place(),
           kernel["kernel"].code(), in_words(search["role"].raw()), search["score"].raw(),
           search["table_bytes"].with_unit(" bytes"), search["l2_bytes"].raw(),
           search["probes_per_step"].raw());
      for (const Node& advice : search["advice"].items()) line("  - {}", advice.text());
    }
  }

  void unknowns() {
    if (page_["totals"]["unknowns"].raw() != "0") heading("Unknown", "unknowns");
    for (const Node& unknown : page_["unknowns"].items()) {
      line("- {}{}. To settle: {}", unknown["kernel"] ? unknown["kernel"].code() + ": " : "",
           unknown["what"].text(), unknown["settle"].text());
    }
  }

  Node page_;
  std::string out_;
};

}  // namespace

std::string analysis_markdown(const json::object& page) {
  const json::value whole = page;
  return Writer(whole).write();
}

}  // namespace warpsight::mcp
