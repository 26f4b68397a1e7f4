#include "server/cli/review_output.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/compile/scan.h"
#include "server/cli/terminal.h"
#include "server/render/annotations.h"
#include "server/render/json.h"
#include "server/render/review_text.h"
#include "server/render/summary.h"
#include "server/render/text.h"
#include "server/workspace/review/baseline.h"
#include "server/workspace/sources/fixes.h"

namespace warpsight {
namespace {

std::pair<std::string, std::string> format_and_file(const std::string& also) {
  const size_t sign = also.find('=');
  return {also.substr(0, sign), sign == std::string::npos ? "" : also.substr(sign + 1)};
}

std::string render(const Review& review, const std::string& format, TextStyle style,
                   const std::optional<PackedShard>& shard) {
  if (format == "json") return render_json(review, shard);
  if (format == "markdown") return render_markdown_summary(review);
  if (format == "html") return render_html_report(review);
  if (format == "sarif") return render_sarif(review, program_version());
  if (format == "github") return render_github(review);
  if (format == "gitlab") return render_gitlab(review);
  if (format == "rdjson") return render_rdjson(review);
  style.base_folder = review.folder;
  Sources sources = review.sources();
  return render_text(review.report(), sources, style, describe_review(review));
}

bool fails(const Review& review, const std::string& fail_on) {
  const Severity mildest = fail_on == "warning" ? Severity::Warning : Severity::Error;
  const auto counts = [&](const Finding& finding) { return finding.severity <= mildest; };
  return review.over_budget ||
         (fail_on != "never" && std::ranges::any_of(review.report().findings, counts));
}

}  // namespace

std::string_view program_version() { return WARPSIGHT_VERSION; }

const std::vector<std::string>& review_formats() {
  static const std::vector<std::string> formats{"text",  "json",   "markdown", "html",
                                                "sarif", "github", "gitlab",   "rdjson"};
  return formats;
}

Result<std::optional<std::vector<FindingIdentity>>> prepare_review(const ReviewOptions& options) {
  std::vector<std::string> written{options.write_baseline};
  for (const std::string& also : options.also) {
    const auto [format, file] = format_and_file(also);
    if (file.empty() || std::ranges::count(review_formats(), format) == 0) {
      return Error{
          fmt::format("--also must be FORMAT=FILE, such as sarif=out.sarif; the formats are {}",
                      joined(review_formats()))};
    }
    written.push_back(file);
  }
  for (const std::string& file : written) {
    if (kind_of(file) == FileKind::Other) continue;
    return Error{fmt::format("will not write a report or a baseline to {}, a source's name", file)};
  }
  if (options.baseline.empty()) return std::nullopt;
  Result<std::vector<FindingIdentity>> baseline = read_baseline(options.baseline);
  if (!baseline) return baseline.error();
  return std::move(*baseline);
}

int print_review(const Review& review, const ReviewOptions& options,
                 const std::optional<PackedShard>& shard) {
  for (const std::string& also : options.also) {
    const auto [format, file] = format_and_file(also);
    const std::string text = render(review, format, {.verbose = options.verbose}, shard);
    if (const std::optional<Error> error = replace_file(file, text)) return fail(*error);
  }
  // These list findings alone, so an empty one would not tell clean from not analysed.
  if (options.format == "github" || options.format == "gitlab" || options.format == "rdjson") {
    const std::string line = fmt::format("warpsight: {}; {}\n", describe_findings(review),
                                         describe_coverage(review.report()));
    std::fputs(line.c_str(), stderr);
  }
  TextStyle style = style_for(stdout);
  style.verbose = options.verbose;
  return print(render(review, options.format, style, shard),
               fails(review, options.fail_on) ? kExitFindings : kExitPassed);
}

}  // namespace warpsight
