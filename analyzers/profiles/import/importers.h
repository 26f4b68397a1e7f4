// The importers, each in a file of its own. They throw BadProfile.
#pragma once

#include <map>
#include <memory>

#include "analyzers/profiles/import/builder.h"
#include "analyzers/profiles/import/input.h"
#include "analyzers/profiles/import/table.h"
#include "analyzers/profiles/sqlite.h"

namespace warpsight::profiles {

Profile read_ncu_report(const Reopen& reopen);
Profile read_kineto(Input& input);
Profile read_sqlite(const std::string& path);
Profile read_rocpd(SqliteFile& database);

// One text may report the same run several times, as a summary and as a trace. Each kind of
// report is summed by itself, and the fullest one counts.
enum class Detail { Untimed, Overview, Summary, Shapes, Calls, Trace };

class Readings {
 public:
  Builder& of(const std::string& format, Detail detail) {
    return builders_.try_emplace({detail, format}, format).first->second;
  }

  std::optional<Profile> fullest() &&;  // empty if no format was recognised

 private:
  std::map<std::pair<Detail, std::string>, Builder> builders_;
};

// Each gives null for another tool's table.
std::unique_ptr<TableImporter> open_ncu_table(const Header& header, Readings& readings);
std::unique_ptr<TableImporter> open_nsys_table(const Header& header, Readings& readings);
std::unique_ptr<TableImporter> open_nvprof_table(const Header& header, Readings& readings);
std::unique_ptr<TableImporter> open_rocprof_table(const Header& header, Readings& readings);
std::unique_ptr<TableImporter> open_thread_trace(const Header& header, Readings& readings);

// Sees every line that is not in a table, trimmed.
class LineImporter {
 public:
  virtual ~LineImporter() = default;
  virtual void read(std::string_view line) = 0;
  virtual void finish() = 0;
};

std::unique_ptr<LineImporter> make_ncu_text_importer(Readings& readings);
std::unique_ptr<LineImporter> make_nvprof_metrics_importer(Readings& readings);
std::unique_ptr<LineImporter> make_ptxas_importer(Readings& readings);
std::unique_ptr<LineImporter> make_cuobjdump_importer(Readings& readings);

// Static sizes are kept only where they are exact.
void set_static_shared(LaunchShape& shape, RoundedBytes size);
void set_dynamic_shared(LaunchShape& shape, RoundedBytes size);

// "NVIDIA GeForce RTX 3090 (0)", as nsys and nvprof print a device.
Device numbered_device(std::string_view text);

}  // namespace warpsight::profiles
