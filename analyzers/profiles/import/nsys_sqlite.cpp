// Nsight Systems' SQLite export, and nvprof's own files, which are its forerunner.

#include <fmt/core.h>

#include "analyzers/profiles/import/importers.h"
#include "analyzers/profiles/sqlite.h"

namespace warpsight::profiles {
namespace {

struct Schema {
  const char* format;
  std::array<const char*, 2> kernel_tables;
  const char* string_table;
  const char* string_id;
  const char* device_table;
  const char* major;
  const char* minor;
};

constexpr Schema kNsys = {"nsys-sqlite",     {"CUPTI_ACTIVITY_KIND_KERNEL"},
                          "StringIds",       "id",
                          "TARGET_INFO_GPU", "computeMajor",
                          "computeMinor"};
constexpr Schema kNvprof = {"nvprof",
                            {"CUPTI_ACTIVITY_KIND_KERNEL", "CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL"},
                            "StringTable",
                            "_id_",
                            "CUPTI_ACTIVITY_KIND_DEVICE",
                            "computeCapabilityMajor",
                            "computeCapabilityMinor"};

constexpr const char* kGraphTable = "CUPTI_ACTIVITY_KIND_GRAPH_TRACE";
// By default a graph's launch is one event, which hides its kernels.
constexpr const char* kGraphs =
    "CUDA graphs; nsys profile --cuda-graph-trace=node shows their kernels";

// A `globalPid` holds the process in these bits.
constexpr int kProcessShift = 24;
constexpr int64_t kProcessMask = 0xFFFFFF;

bool has_table(SqliteFile& database, std::string_view pattern) {
  return !database.tables(pattern).empty();
}

class Importer {
 public:
  Importer(SqliteFile& database, const Schema& schema)
      : database_(database), schema_(schema), builder_(schema.format) {}

  Profile read() {
    if (has_table(database_, schema_.device_table)) read_devices();
    if (has_table(database_, "TARGET_INFO_SESSION_START_TIME")) {
      Statement start = database_.query("SELECT * FROM TARGET_INFO_SESSION_START_TIME");
      if (start.step()) {
        builder_.set_recorded_ms(start.integer(start.column("utcEpochNs")).value_or(0) / 1'000'000);
      }
    }
    for (const char* table : schema_.kernel_tables) {
      if (table && has_table(database_, table)) read_kernels(table);
    }
    if (has_table(database_, kGraphTable)) read_graphs();
    return std::move(builder_).finish();
  }

 private:
  void read_devices() {
    Statement row = database_.query(fmt::format("SELECT * FROM {}", schema_.device_table));
    while (row.step()) {
      Device& device = devices_[row.integer(row.column("id")).value_or(0)];
      const int name = row.column("name");
      device.name = row.integer(name) ? string(row.integer(name)) : row.text(name);
      const auto major = row.integer(row.column(schema_.major));
      const auto minor = row.integer(row.column(schema_.minor));
      if (major && minor)
        device.sm = to_int(*major, "a version") * 10 + to_int(*minor, "a version");
    }
    if (!has_table(database_, "TARGET_INFO_CUDA_DEVICE")) return;
    for (Statement cuda = database_.query("SELECT * FROM TARGET_INFO_CUDA_DEVICE"); cuda.step();) {
      const auto cell = [&](const char* name) {
        return cuda.integer(cuda.column(name)).value_or(0);
      };
      gpus_[{cell("cudaId"), cell("pid")}] = cell("gpuId");
    }
  }

  // An event has its process's number for the device, which CUDA_VISIBLE_DEVICES and the driver's
  // order make another than the GPU's own.
  const Device& device_of(std::optional<int64_t> number, std::optional<int64_t> global_pid) {
    const int64_t id = number.value_or(0);
    auto gpu = gpus_.find({id, global_pid.value_or(0) >> kProcessShift & kProcessMask});
    if (gpu == gpus_.end()) gpu = gpus_.lower_bound({id, 0});
    return devices_[gpu != gpus_.end() && gpu->first.first == id ? gpu->second : id];
  }

  void read_graphs() {
    for (Statement row = database_.query(fmt::format("SELECT * FROM {}", kGraphTable));
         row.step();) {
      const auto cell = [&](const char* name) { return row.integer(row.column(name)); };
      builder_.add({.name = kGraphs,
                    .total_ns = duration_of(cell("start"), cell("end")),
                    .device = device_of(cell("deviceId"), cell("globalPid"))});
    }
  }

  void read_kernels(const char* table) {
    Statement row = database_.query(fmt::format("SELECT * FROM {}", table));
    const auto columns = [&](auto... names) { return std::array{row.column(names)...}; };
    const auto [start, end, symbol, device] = columns("start", "end", "mangledName", "deviceId");
    const auto [registers, static_shared, dynamic_shared] =
        columns("registersPerThread", "staticSharedMemory", "dynamicSharedMemory");
    const int process = row.column("globalPid");
    const std::array names = columns("demangledName", "name", "shortName");
    const std::array grid = columns("gridX", "gridY", "gridZ");
    const std::array block = columns("blockX", "blockY", "blockZ");
    const auto count = [&](int column) -> std::optional<int64_t> {
      const std::optional<int64_t> value = row.integer(column);
      if (!value) return std::nullopt;
      return to_count(*value, "a launch size");
    };

    for (Launches launch; row.step();) {
      launch.total_ns = duration_of(row.integer(start), row.integer(end));
      launch.name.clear();
      for (const int name : names) {
        if (launch.name.empty()) launch.name = string(row.integer(name));
      }
      launch.symbol = string(row.integer(symbol));
      launch.shape = {.static_shared_bytes = count(static_shared),
                      .dynamic_shared_bytes = count(dynamic_shared)};
      if (const auto used = count(registers)) launch.shape.registers = to_int(*used, "a count");
      for (size_t axis = 0; axis < grid.size(); ++axis) {
        if (const auto size = count(grid[axis])) set_extent(launch.shape.grid, axis, *size);
        if (const auto size = count(block[axis])) set_extent(launch.shape.block, axis, *size);
      }
      launch.device = device_of(row.integer(device), row.integer(process));
      builder_.add(launch);
    }
  }

  const std::string& string(std::optional<int64_t> id) {
    const auto [entry, is_new] = strings_.try_emplace(id);
    if (is_new && id) {
      Statement found = database_.query(
          fmt::format("SELECT value FROM {} WHERE {} = ?", schema_.string_table, schema_.string_id),
          *id);
      if (found.step()) entry->second = found.text(0);
    }
    return entry->second;
  }

  SqliteFile& database_;
  const Schema& schema_;
  Builder builder_;
  std::map<int64_t, Device> devices_;
  std::map<std::pair<int64_t, int64_t>, int64_t> gpus_;  // by CUDA's number and by process
  std::unordered_map<std::optional<int64_t>, std::string> strings_;
};

}  // namespace

Profile read_sqlite(const std::string& path) try {
  SqliteFile database(path, SqliteFile::Access::Foreign);
  for (const Schema* schema : {&kNsys, &kNvprof}) {
    if (has_table(database, schema->string_table)) return Importer(database, *schema).read();
  }
  if (has_table(database, "rocpd_*")) return read_rocpd(database);
  throw BadProfile("it is an SQLite database, but not one of Nsight Systems, nvprof or rocprofv3");
} catch (const DatabaseError& error) {
  throw BadProfile(fmt::format("its database is cut short or corrupt ({})", error.what()));
}

}  // namespace warpsight::profiles
