#include "server/workspace/review/shards.h"

#include <zstd.h>

#include <algorithm>
#include <bit>
#include <boost/algorithm/hex.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <charconv>
#include <memory>
#include <set>

#include "analyzers/compile/files.h"
#include "protocol/json_mapping.h"
#include "server/workspace/settings/json_file.h"

namespace warpsight {
namespace {

namespace json = boost::json;

constexpr int kMaxShards = 10'000;
constexpr uint64_t kMaxAnswersBytes = uint64_t{4} << 30;

// Boost reads a decimal fraction back only to within its last bits, so the bits are kept instead.
constexpr std::string_view kDoubleBits = "#";

// Parts come before the whole.
void for_each_value(json::value& value, const std::function<void(json::value&)>& visit) {
  if (json::array* array = value.if_array()) {
    for (json::value& item : *array) for_each_value(item, visit);
  } else if (json::object* object = value.if_object()) {
    for (auto& member : *object) for_each_value(member.value(), visit);
  }
  visit(value);
}

std::string packed(json::value value) {
  for_each_value(value, [](json::value& part) {
    if (!part.is_double()) return;
    const auto bits = std::bit_cast<int64_t>(part.get_double());
    part.emplace_object()[kDoubleBits] = bits;
  });
  const std::string text = json::serialize(value);
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string bytes(ZSTD_compressBound(text.size()), '\0');
  bytes.resize(ZSTD_compress2(context.get(), bytes.data(), bytes.size(), text.data(), text.size()));
  return boost::algorithm::hex(bytes);
}

// Throws if it is damaged.
json::value unpacked(const std::string& hex) {
  const std::string bytes = boost::algorithm::unhex(hex);
  const uint64_t size = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
  std::string text(size > kMaxAnswersBytes ? 0 : size, '\0');
  const size_t status = ZSTD_decompress(text.data(), text.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(status)) throw std::invalid_argument(ZSTD_getErrorName(status));
  json::parse_options options;
  options.allow_invalid_utf8 = true;
  json::value value = json::parse(text, {}, options);
  for_each_value(value, [](json::value& part) {
    if (!part.is_object() || !part.get_object().contains(kDoubleBits)) return;
    part = std::bit_cast<double>(part.at(kDoubleBits).as_int64());
  });
  return value;
}

// The file of every range.
std::set<std::string> files_mentioned(json::value& answers) {
  std::set<std::string> found;
  for_each_value(answers, [&](json::value& value) {
    const json::object* range = value.if_object();
    if (range && range->contains("end_line")) found.emplace(range->at("file").as_string());
  });
  return found;
}

// Rewrites every path, as a value or as a key, from one folder to another.
void relocate(json::value& answers, const std::string& from, const std::string& to) {
  const auto moved = [&](std::string_view text) {
    if (!files::is_within(text, from)) return std::string(text);
    return files::absolute("./" + std::string(text.substr(from.size())), to);
  };
  for_each_value(answers, [&](json::value& value) {
    if (value.is_string()) value = moved(value.get_string());
    if (!value.is_object()) return;
    json::object object;
    for (auto& member : value.get_object()) object[moved(member.key())] = std::move(member.value());
    value = std::move(object);
  });
}

Result<PackedShard> read_shard(const std::string& file, std::string_view version) {
  const Result<json::object> report = read_json_object(file);
  if (!report) return report.error();
  PackedShard shard;
  try {
    protocol::from_json(report->at("shard"), "shard", shard);
  } catch (const std::exception&) {
    return Error{fmt::format(
        "{} is not a shard's report; write each with `warpsight check --shard I/N --format json`",
        file)};
  }
  if (shard.version == version) return shard;
  return Error{
      fmt::format("{} was written by Warpsight {}, and this is {}; use one version for all", file,
                  shard.version, version)};
}

// A check that was run from inside its project moves to the project that we are in.
Result<Gathered> unpack_shard(const PackedShard& shard, const std::string& file) try {
  json::value value = unpacked(shard.answers);
  const std::string from(value.at("root").as_string());
  const std::string to = review_root(".");
  if (from != to && from != "/" && files::is_within(value.at("folder").as_string(), from)) {
    relocate(value, from, to);
  }
  Gathered gathered;
  protocol::from_json(value, "answers", gathered);
  if (gathered.targets.empty()) throw std::invalid_argument("no target");
  return gathered;
} catch (const std::exception&) {
  return Error{
      fmt::format("{} is damaged: its answers cannot be read; run that shard again", file)};
}

bool join_texts(UnsavedFiles& all, UnsavedFiles& more) {
  all.merge(more);
  return std::ranges::all_of(more,
                             [&](const auto& text) { return all[text.first] == text.second; });
}

bool join_answers(Answers& all, Answers& more) {
  std::ranges::move(more.units, std::back_inserter(all.units));
  std::ranges::move(more.searched, std::back_inserter(all.searched));
  return all.scope == more.scope;
}

// Returns what differs between the two; empty if they belong together.
std::string_view join_shard(Gathered& all, Gathered& more) {
  const auto same = [](const auto& a, const auto& b) {
    return protocol::to_json(a) == protocol::to_json(b);
  };
  if (!same(all.settings, more.settings)) return "settings";
  if (!same(all.baseline, more.baseline)) return "baseline";
  if (!join_texts(all.texts, more.texts)) return "sources";
  if (all.base.has_value() != more.base.has_value() ||
      (all.base && all.base->commit != more.base->commit)) {
    return "--since";
  }
  if (all.base) all.base->texts.merge(more.base->texts);
  if (!std::ranges::equal(all.targets, more.targets, {}, &TargetAnswers::name,
                          &TargetAnswers::name)) {
    return "--arch";
  }
  for (size_t i = 0; i < all.targets.size(); ++i) {
    TargetAnswers& target = all.targets[i];
    for (const Finding& finding : more.targets[i].of_results.value_or(std::vector<Finding>{})) {
      if (!target.of_results) target.of_results.emplace();
      target.of_results->push_back(finding);
    }
    if (!join_answers(target.now, more.targets[i].now) ||
        (all.base && !join_answers(target.before.value(), more.targets[i].before.value()))) {
      return "files or flags";
    }
  }
  return {};
}

void put_in_order(Answers& answers) {
  std::ranges::sort(answers.units, {}, &UnitAnswer::file);
  std::ranges::sort(answers.scope.sources);
}

}  // namespace

Result<Shard> parse_shard(std::string_view text) {
  const auto number = [](std::string_view digits) {
    int value = 0;
    const auto read = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return read.ptr == digits.data() + digits.size() ? value : 0;
  };
  const size_t slash = std::min(text.find('/'), text.size());
  const Shard shard{number(text.substr(0, slash)),
                    number(text.substr(std::min(slash + 1, text.size())))};
  if (shard.index >= 1 && shard.index <= shard.count && shard.count <= kMaxShards) return shard;
  return Error{fmt::format(
      "--shard must be I/N, such as 2/4, with I from 1 to N and N at most {}; '{}' is not",
      kMaxShards, text)};
}

PackedShard pack_shard(const Gathered& gathered, const Shard& shard, std::string_view version) {
  json::value value = protocol::to_json<protocol::Absent::Null>(gathered);
  std::set<std::string> shown = files_mentioned(value);
  shown.insert(gathered.settings.file);
  json::object& texts = value.at("texts").get_object();
  for (const std::string& file : shown) {
    const Result<std::string> text = read_regular_file(file, gathered.settings.limits.source_bytes);
    if (text) texts[file] = *text;
  }
  return {shard.index, shard.count, std::string(version), packed(std::move(value))};
}

Result<Gathered> merge_shards(const std::vector<std::string>& report_files,
                              std::string_view version) {
  std::map<int, std::pair<std::string, PackedShard>> shards;
  int count = 0;
  for (const std::string& file : report_files) {
    Result<PackedShard> shard = read_shard(file, version);
    if (!shard) return shard.error();
    if (count != 0 && shard->count != count) {
      return Error{fmt::format("{} is one of {} shards, but {} is one of {}", file, shard->count,
                               report_files.front(), count)};
    }
    count = shard->count;
    const int index = shard->index;
    const auto [other, is_new] = shards.try_emplace(index, file, std::move(*shard));
    if (!is_new) {
      return Error{
          fmt::format("{} and {} are both shard {}/{}", other->second.first, file, index, count)};
    }
  }

  Gathered all;
  for (int index = 1; index <= std::max(count, 1); ++index) {
    if (!shards.contains(index)) {
      return Error{
          fmt::format("shard {}/{} is missing, so its files would seem clean", index, count)};
    }
    const auto& [file, shard] = shards[index];
    Result<Gathered> gathered = unpack_shard(shard, file);
    if (!gathered) return gathered;
    if (index == 1) {
      all = std::move(*gathered);
    } else if (const std::string_view what = join_shard(all, *gathered); !what.empty()) {
      return Error{fmt::format("{} and {} are not shards of one check: they differ in their {}",
                               shards[1].first, file, what)};
    }
  }
  for (TargetAnswers& target : all.targets) {
    put_in_order(target.now);
    if (target.before) put_in_order(*target.before);
  }
  // Profiles take unsaved text for an edit, so what the disk has must not count as such.
  std::erase_if(all.texts, [&](const auto& text) {
    const Result<std::string> saved =
        read_regular_file(text.first, all.settings.limits.source_bytes);
    return saved && *saved == text.second;
  });
  return all;
}

}  // namespace warpsight
