#include "server/render/json.h"

#include <algorithm>
#include <boost/json/serialize.hpp>

#include "protocol/json_mapping.h"
#include "protocol/unicode.h"
#include "server/render/style.h"

namespace warpsight {
namespace {

namespace json = boost::json;

constexpr int kSchema = 1;

// Writes a value with each "range" flattened into its owner, and paths made relative. A value that
// holds no list of objects takes one line.
class Writer {
 public:
  explicit Writer(std::string base_folder) : base_folder_(std::move(base_folder)) {}

  std::string document(const json::value& value) {
    write(value, 0);
    return protocol::valid_utf8(out_) + "\n";
  }

 private:
  static bool is_tall(const json::value& value) {
    if (const json::array* array = value.if_array()) {
      return !array->empty() && array->front().is_object();
    }
    return value.is_object() && std::ranges::any_of(value.get_object(), [](const auto& member) {
             return is_tall(member.value());
           });
  }

  void write(const json::value& value, int depth) {
    if (value.is_double()) {
      out_ += fmt::format("{}", value.get_double());  // Boost would write 100 as 1E2
    } else if (value.is_primitive()) {
      out_ += json::serialize(value);
    } else {
      const bool tall = is_tall(value);
      out_ += value.is_array() ? '[' : '{';
      if (value.is_array()) {
        for (const json::value& item : value.get_array()) {
          separate(tall, depth + 1);
          write(item, depth + 1);
        }
      } else {
        write_members(value.get_object(), tall, depth + 1);
      }
      if (tall) new_line(depth);
      out_ += value.is_array() ? ']' : '}';
    }
  }

  void write_members(const json::object& object, bool tall, int depth) {
    for (const auto& [key, value] : object) {
      if (key == "range" && value.is_object()) {
        write_members(value.get_object(), tall, depth);
        continue;
      }
      separate(tall, depth);
      out_ += json::serialize(key) + ": ";
      if ((key == "file" || key == "unit") && value.is_string()) {
        write(json::string(display_path(std::string(value.get_string()), base_folder_)), depth);
      } else {
        write(value, depth);
      }
    }
  }

  void separate(bool tall, int depth) {
    if (out_.back() != '[' && out_.back() != '{') out_ += tall ? "," : ", ";
    if (tall) new_line(depth);
  }

  void new_line(int depth) { out_.append("\n").append(depth, ' '); }

  std::string base_folder_;
  std::string out_;
};

template <class T>
json::value with_nulls(const T& value) {
  return protocol::to_json<protocol::Absent::Null>(value);
}

json::object report_object(const Report& report) {
  json::value members = with_nulls(report);
  json::object root;
  root["schema"] = kSchema;
  for (auto& member : members.get_object()) root[member.key()] = std::move(member.value());
  for (size_t i = 0; i < report.kernels.size(); ++i) {
    json::value& kernel = root["kernels"].get_array()[i];
    // They stand once, grouped, at the top.
    kernel.get_object().stable_erase("findings");
    kernel.get_object().emplace("mix", with_nulls(predicted_mix(report.kernels[i])));
    const auto& measured = report.links.measured;
    kernel.get_object().emplace("measured",
                                i < measured.size() ? with_nulls(measured[i]) : nullptr);
  }
  root.emplace("unlinked", with_nulls(report.links.unlinked));
  return root;
}

json::value since_object(const Review& review) {
  if (!review.base) return nullptr;
  return json::object{
      {"ref", review.base->ref}, {"commit", review.base->commit}, {"gone", review.gone}};
}

}  // namespace

std::string render_json(const Report& report, const std::string& base_folder) {
  return Writer(base_folder).document(report_object(report));
}

std::string render_json(const Review& review, const std::optional<PackedShard>& shard) {
  json::object root = report_object(review.report());
  root["known"] = review.known;
  root["since"] = since_object(review);
  root["over_budget"] = review.over_budget;
  json::array others;
  for (const ReviewedTarget& target : std::span(review.targets).subspan(1)) {
    json::object whole = report_object(target.report);
    json::object& other = others.emplace_back(json::object()).get_object();
    for (const char* key : {"arch", "gpu", "score", "kernels"}) other[key] = std::move(whole[key]);
  }
  root["other_targets"] = std::move(others);
  if (shard) root["shard"] = with_nulls(*shard);
  return Writer(review.folder).document(std::move(root));
}

std::string render_json(const VersionComparison& comparison, const Report& after,
                        const std::string& base_folder) {
  json::object root{{"schema", kSchema},
                    {"verdict", comparison.verdict.word()},
                    {"arch", after.arch},
                    {"results", with_nulls(comparison.results)}};
  const auto side = [](const KernelReport* kernel) -> json::value {
    if (!kernel) return nullptr;
    return json::object{{"name", kernel->name},
                        {"range", with_nulls(kernel->range)},
                        {"status", with_nulls(kernel->status)},
                        {"score", with_nulls(kernel->score)},
                        {"gaps", with_nulls(kernel->gaps)}};
  };
  json::array kernels;
  for (const KernelComparison& pair : comparison.pairs) {
    Verdict verdict;
    pair.add_to(verdict);
    kernels.push_back(json::object{{"name", pair.kernel().name},
                                   {"change", !pair.before  ? "added"
                                              : !pair.after ? "removed"
                                                            : verdict.word()},
                                   {"speedup", with_nulls(pair.speedup)},
                                   {"covers_less", pair.covers_less},
                                   {"results", with_nulls(pair.results)},
                                   {"before", side(pair.before)},
                                   {"after", side(pair.after)},
                                   {"figures", with_nulls(pair.figures)}});
  }
  root["kernels"] = std::move(kernels);
  for (const auto& [key, findings] : {std::pair("new_findings", &comparison.added),
                                      {"gone_findings", &comparison.gone},
                                      {"hidden_findings", &comparison.hidden},
                                      {"remaining_findings", &comparison.remaining}}) {
    json::array& list = root[key].emplace_array();
    for (const GroupedFinding* finding : *findings) list.push_back(with_nulls(*finding));
  }
  root["gaps"] = with_nulls(after.gaps);
  root["notes"] = with_nulls(after.notes);
  return Writer(base_folder).document(std::move(root));
}

std::string render_json(const Sweep& sweep, const std::string& base_folder) {
  const auto predicted = [](const KernelReport* kernel) {
    const Prediction* longest = kernel ? longest_prediction(*kernel) : nullptr;
    return longest ? with_nulls(*longest) : nullptr;
  };
  json::object root{{"schema", kSchema},
                    {"arch", sweep.report.arch},
                    {"gpu", sweep.report.gpu},
                    {"kernel", sweep.current->name}};
  root["assumed_sizes"] = with_nulls(sweep.assumed_sizes);
  root["current"] = json::object{{"predicted", predicted(sweep.current)}};
  json::array ranked;
  json::array dropped;
  for (const RankedVariant& each : sweep.variants) {
    json::object entry{{"variant", each.variant.label()},
                       {"defines", with_nulls(each.variant.defines)},
                       {"results", with_nulls(each.results)}};
    if (!each.dropped.empty()) {
      entry["reason"] = each.dropped;
      dropped.push_back(std::move(entry));
      continue;
    }
    entry["rank"] = each.rank;
    entry["kernel"] = each.kernel->name;
    entry["grid"] = with_nulls(each.kernel->launches.front().grid);
    entry["block"] = with_nulls(each.kernel->launches.front().block);
    entry["speedup"] = with_nulls(each.speedup);
    entry["score"] = with_nulls(each.kernel->score);
    entry["predicted"] = predicted(each.kernel);
    entry["gaps"] = with_nulls(each.kernel->gaps);
    ranked.push_back(std::move(entry));
  }
  root["variants"] = std::move(ranked);
  root["dropped"] = std::move(dropped);
  root["notes"] = with_nulls(sweep.report.notes);
  return Writer(base_folder).document(std::move(root));
}

std::string render_json(const KernelRun& run, const std::string& base_folder) {
  json::object root{{"schema", kSchema}};
  json::value members = with_nulls(run);
  for (auto& member : members.get_object()) root[member.key()] = std::move(member.value());
  return Writer(base_folder).document(std::move(root));
}

std::string render_json(const Occupancy& occupancy) {
  return Writer("").document(with_nulls(occupancy));
}

std::string render_json(std::span<const Profile> profiles, std::span<const KernelSummary> kernels,
                        const std::string& base_folder) {
  std::string format = profiles.front().format;
  json::array sources;
  for (const Profile& profile : profiles) {
    if (profile.format != format) format = "mixed";
    sources.push_back(json::object{{"file", profile.path},
                                   {"format", profile.format},
                                   {"device", with_nulls(profile.device)}});
  }
  json::object root{{"schema", kSchema}, {"format", format}};
  root["profiles"] = std::move(sources);
  root["kernels"] = with_nulls(kernels);
  return Writer(base_folder).document(std::move(root));
}

std::string render_json(std::span<const KernelChange> changes, std::optional<double> threshold) {
  json::object root{{"schema", kSchema}, {"threshold_percent", with_nulls(threshold)}};
  json::array& kernels = root["kernels"].emplace_array();
  for (const KernelChange& change : changes) {
    kernels.push_back(with_nulls(change));
    kernels.back().get_object()["slower"] = is_slower(change, threshold);
  }
  return Writer("").document(std::move(root));
}

std::string render_json(std::span<const StoredRun> runs, const std::string& base_folder) {
  return Writer(base_folder)
      .document(json::object{{"schema", kSchema}, {"runs", with_nulls(runs)}});
}

}  // namespace warpsight
