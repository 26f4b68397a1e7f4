// The SQLite database that rocprofv3 writes by default. Each process has its own tables, whose
// names end with one suffix. Its views unite them, but we run no file's views.

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/profiles/import/importers.h"

namespace warpsight::profiles {
namespace {

constexpr std::string_view kDispatches = "rocpd_kernel_dispatch";

Statement rows_of(SqliteFile& database, const std::string& table) {
  if (table.find('"') != std::string::npos) throw BadProfile("a table's name holds a quote");
  return database.query(fmt::format("SELECT * FROM \"{}\"", table));
}

std::map<int64_t, Launches> read_symbols(SqliteFile& database, const std::string& suffix) {
  std::map<int64_t, Launches> symbols;
  for (Statement row = rows_of(database, "rocpd_info_kernel_symbol" + suffix); row.step();) {
    Launches& kernel = symbols[row.integer(row.column("id")).value_or(0)];
    kernel.name = row.text(row.column("display_name"));
    if (kernel.name.empty()) kernel.name = row.text(row.column("kernel_name"));
    kernel.device.amd = true;
    if (const auto registers = row.integer(row.column("arch_vgpr_count")))
      kernel.shape.registers = to_int(*registers, "the number of registers");
  }
  return symbols;
}

}  // namespace

Profile read_rocpd(SqliteFile& database) {
  Builder builder("rocprof");
  for (const std::string& table : database.tables(std::string(kDispatches) + '*')) {
    std::map<int64_t, Launches> symbols = read_symbols(database, table.substr(kDispatches.size()));
    for (Statement row = rows_of(database, table); row.step();) {
      const auto cell = [&](const std::string& name) { return row.integer(row.column(name)); };
      const auto count = [&](const std::string& name) {
        return to_count(cell(name).value_or(0), "a launch size");
      };
      const auto size = [&](const std::string& name) {
        return Dim3{count(name + "_x"), count(name + "_y"), count(name + "_z")};
      };
      Launches& launch = symbols[cell("kernel_id").value_or(0)];
      launch.total_ns = duration_of(cell("start"), cell("end"));
      launch.shape.block = size("workgroup_size");
      launch.shape.grid = blocks_of(size("grid_size"), *launch.shape.block);
      launch.shape.shared_bytes = count("group_segment_size");
      builder.add(launch);
    }
  }
  return std::move(builder).finish();
}

}  // namespace warpsight::profiles
