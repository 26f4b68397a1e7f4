#include "server/workspace/review/baseline.h"

#include <algorithm>
#include <boost/json/serialize.hpp>

#include "protocol/json_mapping.h"
#include "server/workspace/settings/json_file.h"
#include "server/workspace/sources/fixes.h"

namespace warpsight {
namespace {

constexpr int kFormat = 1;

struct BaselineFile {
  int warpsight_baseline = 0;  // the format
  std::vector<FindingIdentity> findings;
};
BOOST_DESCRIBE_STRUCT(BaselineFile, (), (warpsight_baseline, findings))

struct ReportedFinding {
  FindingIdentity identity;
};
BOOST_DESCRIBE_STRUCT(ReportedFinding, (), (identity))

struct ReportFile {
  std::vector<ReportedFinding> findings;
};
BOOST_DESCRIBE_STRUCT(ReportFile, (), (findings))

}  // namespace

Result<std::vector<FindingIdentity>> read_baseline(const std::string& path) {
  const auto failure = [](const std::string& cause) {
    return Error{"baseline: " + cause + "; --write-baseline makes a new one"};
  };
  const Result<boost::json::object> object = read_json_object(path);
  if (!object) return failure(object.error().message);
  const boost::json::value* format = object->if_contains("warpsight_baseline");
  if (format && format->is_int64() && format->get_int64() > kFormat) {
    return Error{fmt::format(
        "the baseline {} has format {}, and this version of Warpsight reads up to {}; update "
        "Warpsight",
        path, format->get_int64(), kFormat)};
  }
  try {
    BaselineFile baseline;
    if (object->contains("schema")) {
      ReportFile report;
      protocol::from_json(*object, "the report", report);
      for (ReportedFinding& finding : report.findings) {
        baseline.findings.push_back(std::move(finding.identity));
      }
    } else {
      protocol::from_json(*object, "the baseline", baseline);
    }
    return std::move(baseline.findings);
  } catch (const protocol::MappingError& error) {
    return failure(fmt::format("{} is corrupt: {}", path, error.what()));
  }
}

std::optional<Error> write_baseline(const std::string& path,
                                    std::vector<FindingIdentity> findings) {
  std::ranges::sort(findings, {}, [](const FindingIdentity& finding) {
    return std::tie(finding.file, finding.kernel, finding.rule, finding.code, finding.id);
  });
  std::string text = fmt::format(R"({{"warpsight_baseline": {}, "findings": [)", kFormat);
  for (const FindingIdentity& finding : findings) {
    text += &finding == &findings.front() ? "\n" : ",\n";
    text += boost::json::serialize(protocol::to_json(finding));
  }
  return replace_file(path, text + "\n]}\n");
}

}  // namespace warpsight
