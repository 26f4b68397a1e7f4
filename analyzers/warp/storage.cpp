#include "analyzers/warp/storage.h"

#include <cstring>

namespace warpsight {
namespace {

// What memory holds before it is written: large and finite in every format, so that it shows in a
// result that depends on it and in none that multiplies it by 0.
constexpr uint8_t kUnwritten = 0x4B;
constexpr int64_t kMostLocalBytes = int64_t{1} << 28;  // for a cluster
constexpr int64_t kMostSharedBytes = 1 << 20;

template <class Word>
void gather(const uint8_t* data, uint64_t start, const Lanes& addresses, LaneMask lanes,
            Lanes& out) {
  const auto take = [&](int lane) {
    Word word;
    std::memcpy(&word, data + (addresses[lane] - start), sizeof word);
    out[lane] = word;
  };
  if (lanes != kAllLanes) return for_each_lane(lanes, take);
  for (int lane = 0; lane < kWarpSize; ++lane) take(lane);
}

}  // namespace

void DataBuffer::make(int64_t size) {
  const int64_t made = std::ssize(bytes);
  if (size <= made) return;
  size = std::max(size, std::min(std::max<int64_t>(made + made / 2, 4096), limit));
  bytes.resize((size + layout.bytes - 1) / layout.bytes * layout.bytes);
  if (fill) fill(made, std::span(bytes).subspan(made));
}

void DataBuffer::note_write(int64_t offset, int64_t size, int site) {
  const int shift = std::countr_zero(static_cast<unsigned>(granule()));
  const int64_t end = ((offset + size - 1) >> shift) + 1;
  if (end > std::ssize(writers)) writers.resize(end);
  std::fill(writers.begin() + (offset >> shift), writers.begin() + end, site + 1);
}

Storage::Storage(const KernelProgram& program, const ConcreteLaunch& launch, DataBuffers& buffers)
    : buffers_(buffers), local_bytes_(program.local_bytes) {
  for (const MemoryObject& object : program.objects) {
    if (region_of(object.address) != kParameterRegion) continue;
    parameters_.resize(
        std::max<size_t>(parameters_.size(), offset_of(object.address) + object.bytes.value_or(0)));
  }
  parameter_taints_.resize(parameters_.size());
  for (size_t i = 0; i < program.fields.size(); ++i) {
    const ParameterField& field = program.fields[i];
    if (field.address + field.bytes > std::ssize(parameters_)) continue;
    std::memcpy(&parameters_[field.address], &launch.arguments[i].value, field.bytes);
    std::memset(&parameter_taints_[field.address], launch.arguments[i].taint, field.bytes);
  }
  const int64_t blocks = volume(launch.cluster);
  const int64_t threads = (volume(launch.block) + kWarpSize - 1) / kWarpSize * kWarpSize * blocks;
  const int64_t shared_bytes = program.dynamic_shared_offset + launch.dynamic_shared_bytes;
  if (local_bytes_ > kMostLocalBytes / threads || shared_bytes > kMostSharedBytes)
    throw Stop{.message = "its private or shared arrays are too large to run"};
  shared_.assign(blocks, std::vector<uint8_t>(shared_bytes));
  local_.resize(local_bytes_ * threads);
}

void Storage::start_cluster() {
  for (std::vector<uint8_t>& block : shared_) std::ranges::fill(block, kUnwritten);
  std::ranges::fill(local_, kUnwritten);
}

DataBuffer* Storage::find(uint64_t region) {
  const auto found = buffers_.find(region);
  return (recent_[region % recent_.size()] = {region,
                                              found == buffers_.end() ? nullptr : &found->second})
      .buffer;
}

std::span<uint8_t> Storage::window(uint64_t region, const Warp& warp) {
  if (region == kSharedRegion) return shared_[warp.rank];
  if (region == kParameterRegion) return parameters_;
  DataBuffer* buffer = buffer_of(region);
  return buffer && buffer->was_read ? std::span(buffer->bytes).first(buffer->reached)
                                    : std::span<uint8_t>();
}

uint8_t* Storage::in_buffer(DataBuffer& buffer, int64_t offset, int64_t size, Use use, int site) {
  if ((use != Use::Write && !buffer.may_read) || (use != Use::Read && !buffer.may_write))
    throw Stop{Stop::Kind::NoContents, site, buffer.name};
  buffer.wanted = std::max(buffer.wanted, offset + size);
  if (offset < 0 || offset + size > buffer.limit) return nullptr;
  buffer.make(offset + size);
  buffer.reached = std::max(buffer.reached, offset + size);
  buffer.was_read |= use != Use::Write;
  buffer.was_added_to |= use == Use::Add;
  if (use != Use::Read) buffer.note_write(offset, size, site);
  return buffer.bytes.data() + offset;
}

uint8_t* Storage::at(uint64_t address, int64_t size, const Warp& warp, int lane, Use use,
                     int site) {
  const uint64_t region = region_of(address);
  std::span<uint8_t> bytes;
  if (size <= 0 || region_of(size) != 0) {
  } else if (region == kSharedRegion) {
    const int rank = take_rank(address, warp.rank);
    if (rank < std::ssize(shared_)) bytes = shared_[rank];
  } else if (region == kLocalRegion) {
    bytes = std::span(local_).subspan((warp.id * kWarpSize + lane) * local_bytes_, local_bytes_);
  } else if (region == kParameterRegion && use == Use::Read) {
    bytes = parameters_;
  } else if (DataBuffer* buffer = buffer_of(region)) {
    if (uint8_t* found = in_buffer(*buffer, offset_of(address), size, use, site)) return found;
  }
  const int64_t offset = offset_of(address);
  if (!bytes.empty() && offset >= 0 && offset + size <= std::ssize(bytes))
    return bytes.data() + offset;
  if (!stray_) stray_ = {site, address};
  return nullptr;
}

void Storage::read(const Instruction& read, const Warp& warp, Value& out) {
  const Lanes& addresses = warp.registers[read.a].lanes;
  const LaneMask lanes = select_lanes(warp, read.c).lanes;
  const size_t size = (read.bits + 7) / 8;
  out.reset(kAllLanes, 0);
  if (lanes == 0) return;
  const uint64_t first = addresses[std::countr_zero(lanes)] + read.imm;
  const uint64_t start = region_start(region_of(first)) - read.imm;
  const std::span<uint8_t> bytes = window(region_of(first), warp);
  if (bytes.size() >= size && std::has_single_bit(size) &&
      (lanes_outside(addresses, start, bytes.size() - size) & lanes) == 0) {
    const auto take = size == 4   ? gather<uint32_t>
                      : size == 8 ? gather<uint64_t>
                      : size == 2 ? gather<uint16_t>
                                  : gather<uint8_t>;
    take(bytes.data(), start, addresses, lanes, out.lanes);
    if (region_of(first) == kParameterRegion) out.taint = parameter_taints_[offset_of(first)];
  } else {
    for_each_lane(lanes, [&](int lane) {
      const uint8_t* from = at(addresses[lane] + read.imm, static_cast<int64_t>(size), warp, lane,
                               Use::Read, read.site);
      out.lanes[lane] = 0;
      if (from) std::memcpy(&out.lanes[lane], from, size);
    });
  }
  if (read.bits % 8 == 0) return;
  for (uint64_t& lane : out.lanes) lane &= low_bits(read.bits);
}

void Storage::write(const Instruction& write, const Warp& warp) {
  const Lanes& addresses = warp.registers[write.a].lanes;
  const Lanes& values = warp.registers[write.b].lanes;
  const int size = (write.bits + 7) / 8;
  const LaneMask lanes = select_lanes(warp, write.c).lanes;
  const std::span<uint8_t> shared = shared_[warp.rank];
  const uint64_t start = region_start(kSharedRegion) - write.imm;
  if (size == 4 && shared.size() >= 4 &&
      (lanes_outside(addresses, start, shared.size() - 4) & lanes) == 0) {
    return for_each_lane(
        lanes, [&](int lane) { std::memcpy(&shared[addresses[lane] - start], &values[lane], 4); });
  }
  for_each_lane(lanes, [&](int lane) {
    if (uint8_t* to = at(addresses[lane] + write.imm, size, warp, lane, Use::Write, write.site))
      std::memcpy(to, &values[lane], size);
  });
}

}  // namespace warpsight
