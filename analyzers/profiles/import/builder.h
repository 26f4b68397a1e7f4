// Sums launches into a Profile, in memory that grows with the kernels and not with the launches.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "analyzers/profiles/import/input.h"
#include "analyzers/profiles/profile.h"

namespace warpsight::profiles {

// One launch, or a summary's row of several.
struct Launches {
  std::string name;
  std::string symbol;
  int64_t count = 1;
  std::optional<int64_t> total_ns;
  std::optional<double> dram_percent;  // of peak bandwidth
  LaunchShape shape;
  Device device;
};

// `value` rounded, if it can be a count, a size or a time. `what` names it otherwise.
int64_t to_count(long double value, std::string_view what);
int to_int(long double value, std::string_view what);

int64_t duration_of(std::optional<int64_t> start_ns, std::optional<int64_t> end_ns);

// AMD's tools give a grid in threads.
Dim3 blocks_of(const Dim3& threads, const Dim3& block);

// Stores a component of a grid or block; the others start at 1.
void set_extent(std::optional<Dim3>& size, size_t axis, int64_t value);

class Builder {
 public:
  explicit Builder(std::string format) { profile_.format = std::move(format); }

  // Null for copies, fills and the like. The kernel stays where it is until finish().
  ProfiledKernel* add(const Launches& launches);

  void add_source(std::string_view path, std::string_view text);
  void set_recorded_ms(int64_t recorded_ms) { profile_.recorded_ms = recorded_ms; }

  // For formats that describe a device only after its launches: `placeholder` was its name.
  void rename_device(const std::string& placeholder, const Device& device);

  bool empty() const { return kernels_.empty(); }
  int64_t launches() const { return launches_; }
  bool is_timed() const { return total_ns_ > 0; }

  Profile finish() &&;

 private:
  ProfiledKernel& kernel(std::string_view name, std::string_view symbol);

  Profile profile_;
  std::deque<ProfiledKernel> kernels_;
  std::unordered_multimap<std::string_view, ProfiledKernel*> by_name_;
  std::map<Device, int64_t> device_ns_;
  int64_t launches_ = 0;
  int64_t total_ns_ = 0;
  size_t source_bytes_ = 0;
};

}  // namespace warpsight::profiles
