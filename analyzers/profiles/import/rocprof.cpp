// The statistics, kernel traces and counter files of rocprof v1, v3 and rocprof-compute.

#include <unordered_set>

#include "analyzers/profiles/import/importers.h"

namespace warpsight::profiles {
namespace {

// The statistics of the API, of copies and of whole domains have the kernels' header.
bool is_runtime_call(std::string_view name) {
  if (contains(name, "(") || name.ends_with(".kd")) return false;
  if (name.size() > 3 && name.starts_with("hip") && name[3] >= 'A' && name[3] <= 'Z') return true;
  for (const std::string_view prefix :
       {"__hip", "hipblas", "hsa_", "HIP_", "HSA_", "MEMORY_", "KERNEL_DISPATCH", "MARKER_",
        "SCRATCH_MEMORY", "RCCL_API", "CopyHostTo", "CopyDeviceTo", "async-copy"}) {
    if (name.starts_with(prefix)) return true;
  }
  return false;
}

class Statistics final : public TableImporter {
 public:
  Statistics(const Header& header, Builder& builder)
      : builder_(builder),
        name_(header.find({"name"})),
        calls_(header.find({"calls"})),
        time_(header.find({"totaldurationns", "duration"})) {}

  void read(const Row& row) override {
    if (is_runtime_call(row.text(name_))) return;
    builder_.add({.name = row.text(name_),
                  .count = row.count(calls_),
                  .total_ns = row.nanoseconds(time_),
                  .device = {.amd = true}});
  }

 private:
  Builder& builder_;
  Column name_, calls_, time_;
};

class Dispatches final : public TableImporter {
 public:
  Dispatches(const Header& header, Builder& builder)
      : builder_(builder),
        name_(header.find({"kernelname"})),
        start_(header.find({"beginns", "starttimestamp"})),
        end_(header.find({"endns", "endtimestamp"})),
        duration_(header.find({"durationns"})),
        threads_(axes(header, "gridsize", "grd")),
        workgroup_(axes(header, "workgroupsize", "wgr")),
        shared_(header.find({"lds", "ldsblocksize", "groupsegmentsize", "ldsperworkgroup"})),
        registers_(header.find({"archvgpr", "vgprcount", "vgpr"})),
        counter_(header.find({"countername"})),
        dispatch_(header.find({"dispatchid", "correlationid"})),
        process_(header.find({"processid", "pid"})) {}

  void read(const Row& row) override {
    if (counter_ && dispatch_ &&
        !seen_.insert(row.text(process_) + ' ' + row.text(dispatch_)).second) {
      return;  // the same dispatch, with its next counter
    }
    Launches launches{.name = row.text(name_), .total_ns = time(row), .device = {.amd = true}};
    LaunchShape& shape = launches.shape;
    shape.block = size(row, workgroup_);
    if (const std::optional<Dim3> threads = size(row, threads_); threads && shape.block)
      shape.grid = blocks_of(*threads, *shape.block);
    shape.shared_bytes = row.integer(shared_);
    if (const auto registers = row.integer(registers_)) {
      shape.registers = to_int(*registers, "the number of registers");
    }
    builder_.add(launches);
  }

 private:
  using Axes = std::array<Column, 3>;

  static Axes axes(const Header& header, const std::string& key, std::string_view old_key) {
    return {header.find({key + "x", key, old_key}), header.find({key + "y"}),
            header.find({key + "z"})};
  }

  static std::optional<Dim3> size(const Row& row, const Axes& columns) {
    if (columns[1]) return row.extents(columns);
    const std::optional<int64_t> total = row.integer(columns[0]);
    if (!total) return std::nullopt;
    return Dim3{*total, 1, 1};
  }

  std::optional<int64_t> time(const Row& row) const {
    if (duration_) return row.nanoseconds(duration_);
    if (!start_ || !end_) return std::nullopt;
    const Quantity start = row.needed(start_, true);
    const Quantity end = row.needed(end_, true);
    if (std::min(start.step, end.step) > 1000) {
      throw BadProfile(
          "a spreadsheet has rounded its timestamps; give the file that rocprof wrote");
    }
    return to_count(end.value - start.value, "a duration");
  }

  Builder& builder_;
  Column name_, start_, end_, duration_;
  Axes threads_, workgroup_;
  Column shared_, registers_, counter_, dispatch_, process_;
  std::unordered_set<std::string> seen_;
};

}  // namespace

std::unique_ptr<TableImporter> open_rocprof_table(const Header& header, Readings& readings) {
  // `rocpd summary` has "Duration (Nsec)" and "Percent (Inc)".
  const bool is_timed =
      header.find({"totaldurationns"}) ||
      (header.find({"duration"}) && header.find({"percent", "percentinc", "stddev"}));
  if (header.find({"name"}) && header.find({"calls"}) && is_timed) {
    return std::make_unique<Statistics>(header, readings.of("rocprof", Detail::Summary));
  }
  if (header.find({"kernelname"}) &&
      header.find({"beginns", "starttimestamp", "grd", "workgroupsize", "workgroupsizex"})) {
    return std::make_unique<Dispatches>(header, readings.of("rocprof", Detail::Trace));
  }
  return nullptr;
}

}  // namespace warpsight::profiles
