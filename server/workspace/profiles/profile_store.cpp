#include "server/workspace/profiles/profile_store.h"

#include <fmt/core.h>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <filesystem>
#include <fstream>

#include "analyzers/profiles/counters.h"
#include "analyzers/profiles/sqlite.h"
#include "protocol/json_mapping.h"

namespace warpsight {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kFormat = 1;  // SQLite's user_version; 0 until the first import commits
constexpr std::string_view kFolder = ".warpsight";

// `device`, `kernels` and `sources` are JSON, as the structs in profile.h are described.
constexpr std::string_view kSchema = R"(CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  file TEXT NOT NULL,
  format TEXT NOT NULL,
  recorded_ms INTEGER NOT NULL,
  kernel_count INTEGER NOT NULL,
  launches INTEGER NOT NULL,
  total_ns INTEGER NOT NULL,
  device TEXT NOT NULL,
  kernels TEXT NOT NULL,
  sources TEXT NOT NULL))";

constexpr std::string_view kListing =
    "SELECT id, file, format, strftime('%Y-%m-%dT%H:%M:%SZ', recorded_ms / 1000, 'unixepoch'), "
    "kernel_count, launches, total_ns FROM runs ";

struct NewerFormat {
  int64_t format;
};

StoredRun run_in(const Statement& row) {
  const auto number = [&](int column) { return row.integer(column).value_or(0); };
  return {number(0), row.text(1), row.text(2), row.text(3), number(4), number(5), number(6)};
}

template <class T>
std::string encode(const T& value) {
  return boost::json::serialize(protocol::to_json(value));
}

// One kernel at a time: a whole run's JSON values would take many times its memory.
std::string encode(const std::vector<ProfiledKernel>& kernels) {
  std::string text = "[";
  for (const ProfiledKernel& kernel : kernels)
    (text += text.size() > 1 ? "," : "") += encode(kernel);
  return text += "]";
}

template <class T>
void decode(const std::string& text, T& out) {
  boost::json::monotonic_resource memory;
  protocol::from_json(boost::json::parse(text, &memory), "a run", out);
}

bool has_schema(SqliteFile& database) {
  Statement version = database.query("PRAGMA user_version");
  const int64_t format = version.step() ? version.integer(0).value_or(0) : 0;
  if (format > kFormat) throw NewerFormat{format};
  return format != 0;
}

// Closing the database rolls back whatever `work` has not committed.
template <class T, class Work>
Result<T> with_store(const std::string& path, Work work) try {
  return work();
} catch (const NewerFormat& newer) {
  return Error{
      fmt::format("the profile store {} has format {}, and this version of Warpsight "
                  "reads up to {}; update Warpsight",
                  path, newer.format, kFormat)};
} catch (const std::exception& error) {
  return Error{
      fmt::format("cannot use the profile store {}: {}; if it is corrupt, delete it and "
                  "import the profiles again",
                  path, error.what())};
}

template <class T, class Read>
Result<std::vector<T>> read_rows(const std::string& path, const std::string& sql, Read read) {
  return with_store<std::vector<T>>(path, [&] {
    std::vector<T> rows;
    if (!fs::is_regular_file(path)) return rows;
    SqliteFile database(path, SqliteFile::Access::Existing);
    if (!has_schema(database)) return rows;
    for (Statement row = database.query(sql); row.step();) rows.push_back(read(row));
    return rows;
  });
}

ImportedRun insert(SqliteFile& database, const Profile& profile) {
  const std::string device = encode(profile.device);
  const std::string kernels = encode(profile.kernels);
  int64_t launches = 0;
  int64_t total_ns = 0;
  for (const ProfiledKernel& kernel : profile.kernels) {
    add(launches, kernel.launches);
    add(total_ns, kernel.total_ns.value_or(0));
  }
  // A run is what it measured, whatever its file is called and however that was saved.
  if (Statement known = database.query(
          fmt::format("{} WHERE total_ns = ? AND format = ? AND device = ? AND kernels = ?",
                      kListing),
          total_ns, profile.format, device, kernels);
      known.step()) {
    return {run_in(known), false};
  }
  database.run("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", profile.path,
               profile.format, profile.recorded_ms, std::ssize(profile.kernels), launches, total_ns,
               device, kernels, encode(profile.sources));
  Statement added = database.query(fmt::format("{} WHERE id = last_insert_rowid()", kListing));
  added.step();
  return {run_in(added)};
}

}  // namespace

std::string find_workspace(const std::string& path) {
  std::error_code ignored;
  for (fs::path folder = fs::absolute(path, ignored).lexically_normal(); folder.has_relative_path();
       folder = folder.parent_path()) {
    for (const std::string_view marker : {kFolder, {".warpsight.toml"}, {".git"}}) {
      if (fs::exists(folder / marker, ignored)) return folder;
    }
  }
  return fs::current_path(ignored);
}

std::string workspace_with_runs(const std::string& path) {
  std::error_code ignored;
  const std::string own = find_workspace(path);
  return fs::exists(ProfileStore(own).path(), ignored) ? own : find_workspace(".");
}

ProfileStore::ProfileStore(const std::string& workspace)
    : path_((fs::path(workspace) / kFolder / "profiles.sqlite").lexically_normal()) {}

Result<std::vector<ImportedRun>> ProfileStore::add(std::span<const Profile> profiles) const {
  return with_store<std::vector<ImportedRun>>(path_, [&] {
    const fs::path folder = fs::path(path_).parent_path();
    if (fs::create_directories(folder)) std::ofstream(folder / ".gitignore") << "*\n";
    SqliteFile database(path_, SqliteFile::Access::Create);
    database.run("BEGIN IMMEDIATE");
    if (!has_schema(database)) {
      database.run(kSchema);
      database.run(fmt::format("PRAGMA user_version = {}", kFormat));
    }
    std::vector<ImportedRun> runs;
    for (const Profile& profile : profiles) runs.push_back(insert(database, profile));
    database.run("COMMIT");
    return runs;
  });
}

Result<std::vector<StoredRun>> ProfileStore::list() const {
  return read_rows<StoredRun>(path_, fmt::format("{} ORDER BY id", kListing), run_in);
}

Result<std::vector<Profile>> ProfileStore::load() const {
  const auto profile_in = [](const Statement& row) {
    Profile profile{row.text(0), row.text(1), row.integer(2).value_or(0)};
    decode(row.text(3), profile.device);
    decode(row.text(4), profile.kernels);
    decode(row.text(5), profile.sources);
    return profile;
  };
  return read_rows<Profile>(
      path_, "SELECT file, format, recorded_ms, device, kernels, sources FROM runs ORDER BY id",
      profile_in);
}

Result<void> ProfileStore::remove(std::span<const int64_t> ids) const {
  return with_store<void>(path_, [&]() -> Result<void> {
    if (ids.empty()) return {};
    SqliteFile database(path_, SqliteFile::Access::Existing);
    database.run("BEGIN IMMEDIATE");
    if (!has_schema(database)) return {};
    for (const int64_t id : ids) database.run("DELETE FROM runs WHERE id = ?", id);
    database.run("COMMIT");
    return {};
  });
}

}  // namespace warpsight
