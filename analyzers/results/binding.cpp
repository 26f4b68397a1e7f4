#include "analyzers/results/binding.h"

#include <fmt/format.h>

#include <cstring>

#include "analyzers/model/tensor_map.h"
#include "analyzers/warp/numerics.h"
#include "analyzers/warp/stand_ins.h"

namespace warpsight {
namespace {

constexpr size_t kMostArgumentsShown = 16;

bool is_part_of_map(const std::string& field) { return field.find("opaque[") != std::string::npos; }

// A __half or a tensor map is known by its parameter's name, and not by its member's.
std::string plain_name(const ParameterField& field) {
  const bool wrapped =
      is_part_of_map(field.name) || (is_real(field.type) && field.kind == ValueKind::Integer);
  return wrapped ? field.name.substr(0, field.name.rfind('.')) : field.name;
}

class Binder {
 public:
  Binder(const KernelProgram& program, Binding& binding, const Terms& terms, int64_t most_bytes)
      : program_(program), binding_(binding), terms_(terms), most_bytes_(most_bytes) {}

  void run() {
    std::vector<Argument>& arguments = binding_.launch.arguments;
    for (const Argument& argument : arguments) binding_.numbers.push_back(argument.value);
    for (size_t i = 0; i < arguments.size(); ++i) {
      const ParameterField& field = program_.fields[i];
      arguments[i].taint = field.kind == ValueKind::Integer && !is_real(field.type) &&
                                   field.bytes >= 4 && !is_part_of_map(field.name)
                               ? kIsSize
                               : 0;
      if (field.kind == ValueKind::Pointer && arguments[i].value != 0 &&
          !words_of_map(arguments[i].value))
        arguments[i].value = add_slot(i, field.name, arguments[i].value, field.pointee);
    }
    for (size_t i = 0; i < arguments.size(); ++i) {
      const ParameterField& field = program_.fields[i];
      if (field.kind == ValueKind::Pointer && words_of_map(binding_.numbers[i])) {
        arguments[i].value = copy_maps(i, binding_.numbers[i]);
      } else if (field.bytes == 8 && is_tensor_map(arguments[i].value) &&
                 i + 2 < arguments.size()) {
        arguments[i + 1].value =
            tensor_slot(i, plain_name(field), arguments[i + 1].value, arguments[i + 2].value);
      }
    }
    std::ranges::stable_sort(placed_, {}, [](const Placed& each) { return each.field; });
    for (const Placed& each : placed_) binding_.slots.push_back(each.slot);
    for (size_t i = 0; i < program_.objects.size(); ++i) add_variable(static_cast<int>(i));

    binding_.site.buffers.clear();
    for (const Slot& slot : binding_.slots) {
      DataBuffer& buffer = binding_.buffers[slot.region];
      buffer.name = binding_.site.buffers[slot.region].name = slot.name;
      buffer.layout = slot.layout;
      buffer.limit = std::min(slot.bytes.value_or(most_bytes_), most_bytes_);
    }
  }

 private:
  struct Placed {
    size_t field;
    uint64_t address;  // in host code
    Slot slot;
  };

  const Buffer* allocation_of(uint64_t address) const {
    const auto found = binding_.site.buffers.find(region_of(address));
    return found == binding_.site.buffers.end() ? nullptr : &found->second;
  }

  const std::map<uint64_t, Term>* words_of_map(uint64_t address) const {
    const Buffer* buffer = allocation_of(address);
    if (!buffer || !buffer->tensor_map_words.contains(address)) return nullptr;
    const auto first = terms_.value(buffer->tensor_map_words.at(address));
    return is_tensor_map(first.value_or(0)) ? &buffer->tensor_map_words : nullptr;
  }

  uint64_t add_slot(size_t field, std::string name, uint64_t address, ElementLayout layout) {
    Slot slot{std::move(name), next_region_++, std::move(layout)};
    if (const Buffer* allocation = allocation_of(address)) {
      const auto bytes = static_cast<int64_t>(terms_.value(allocation->bytes).value_or(0));
      if (bytes > offset_of(address)) slot.bytes = bytes - offset_of(address);
    }
    placed_.push_back({field, address, slot});
    return region_start(slot.region);
  }

  // `form` is the word of a map that starts with its type.
  uint64_t tensor_slot(size_t field, std::string name, uint64_t address, uint64_t form) {
    const auto same = std::ranges::find(placed_, address, &Placed::address);
    if (same != placed_.end()) return region_start(same->slot.region);
    const NumberType type = kTensorTypes[(form & 0xFF) % std::size(kTensorTypes)];
    return add_slot(field, std::move(name), address, ElementLayout::of(type));
  }

  uint64_t copy_maps(size_t field, uint64_t address) {
    constexpr int64_t kMostBytes = 1 << 16;
    const std::map<uint64_t, Term>& words = *words_of_map(address);
    const auto word_at = [&](uint64_t place) {
      return words.contains(place) ? terms_.value(words.at(place)).value_or(0) : 0;
    };
    const uint64_t region = next_region_++;
    DataBuffer& maps =
        binding_.buffers[region] = {.name = program_.fields[field].name, .limit = kMostBytes};
    maps.make(kMostBytes);
    for (auto word = words.find(address);
         word != words.end() && word->first - address + 8 <= kMostBytes; ++word) {
      const uint64_t place = word->first;
      const uint64_t index = (place - address) / 128;
      const uint64_t value =
          !is_tensor_map(word_at(place - 8))
              ? word_at(place)
              : tensor_slot(field, index == 0 ? maps.name : fmt::format("{}[{}]", maps.name, index),
                            word_at(place), word_at(place + 8));
      std::memcpy(&maps.bytes[place - address], &value, sizeof value);
    }
    return region_start(region);
  }

  // One with no initialiser that the kernel only reads is there for the host to fill.
  void add_variable(int index) {
    const MemoryObject& object = program_.objects[index];
    if (region_of(object.address) < kFirstVariableRegion) return;
    const bool written = std::ranges::any_of(program_.accesses, [&](const MemoryAccess& access) {
      return access.object == index && access.kind != AccessKind::Load;
    });
    const Slot& slot =
        binding_.slots.emplace_back(Slot{object.name, region_of(object.address), object.layout,
                                         object.bytes, true, written || !object.contents.empty()});
    if (object.contents.empty()) return;
    DataBuffer& buffer = binding_.buffers[slot.region];
    buffer.bytes = object.contents;
    buffer.bytes.resize(object.bytes.value_or(0));
  }

  const KernelProgram& program_;
  Binding& binding_;
  const Terms& terms_;
  int64_t most_bytes_;
  uint64_t next_region_ = kFirstArgumentRegion;
  std::vector<Placed> placed_;
};

void describe(const Runnable& kernel, Binding& binding) {
  const auto size = [](const Dim3& at) {
    return at[1] * at[2] == 1
               ? std::to_string(at[0])
               : fmt::format("({})", fmt::join(std::span(at).first(at[2] == 1 ? 2 : 3), ","));
  };
  std::vector<std::string> arguments;
  for (size_t i = 0; i < binding.numbers.size() && arguments.size() < kMostArgumentsShown; ++i) {
    const ParameterField& field = kernel.program.fields[i];
    if (field.kind == ValueKind::Pointer || is_part_of_map(field.name)) continue;
    const double value = decode(binding.numbers[i], field.type);
    if (!is_real(field.type))
      binding.sizes[field.name] =
          to_signed(binding.numbers[i], format_of(field.type).is_signed ? field.bytes * 8 : 64);
    arguments.push_back(plain_name(field) + "=" +
                        (!is_real(field.type) ? std::to_string(binding.sizes[field.name])
                         : field.bytes == 8   ? fmt::format("{}", value)
                                              : fmt::format("{}", static_cast<float>(value))));
  }
  const ConcreteLaunch& launch = binding.launch;
  binding.text = fmt::format(
      "{}<<<{}, {}{}>>>({})", kernel.name, size(launch.grid), size(launch.block),
      launch.dynamic_shared_bytes == 0 ? "" : fmt::format(", {}", launch.dynamic_shared_bytes),
      fmt::join(arguments, ", "));
}

std::vector<uint8_t> converted(std::span<const uint8_t> bytes, NumberType from, NumberType to) {
  const size_t count = bytes.size() / bytes_of(from);
  std::vector<uint8_t> result(count * bytes_of(to));
  for (size_t i = 0; i < count; ++i) {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes[i * bytes_of(from)], bytes_of(from));
    bits = encode(decode(bits, from), to);
    std::memcpy(&result[i * bytes_of(to)], &bits, bytes_of(to));
  }
  return result;
}

// NumPy has no such type, so float32 stands in.
bool goes_as_float(NumberType type) { return is_real(type) && kind_for(type).empty(); }

}  // namespace

Binding bind(const Runnable& kernel, const KernelPlan& plan, LaunchSite site, Terms& terms,
             const std::map<Term, uint64_t>& values, int64_t most_bytes) {
  std::vector<Term> roots;
  for (const Term* place : terms_of(site)) roots.push_back(*place);
  std::unordered_map<Term, Term> settled;
  for (const Term unknown : terms.symbols_in(roots)) {
    const auto value =
        values.contains(unknown) ? values.at(unknown) : terms.symbol_of(unknown).written_as;
    if (value) settled[unknown] = terms.constant(*value, terms.bits(unknown));
  }
  // A pointer of which nothing is known is not null.
  for (size_t i = 0; i < site.arguments.size(); ++i) {
    const Op op = terms[site.arguments[i]].op;
    if (kernel.program.fields[i].kind == ValueKind::Pointer && op == Op::Symbol)
      site.arguments[i] = terms.constant(region_start(kFirstLoadedRegion + i), 64);
  }
  settle_unknowns(site, settled, terms);
  site.stream_fault.reset();
  Binding binding{.site = std::move(site)};
  ConcreteLaunch& launch = binding.launch = choose_stand_ins(plan, binding.site, terms, 0);
  launch.buffer_bytes.clear();
  launch.fresh_regions.clear();
  launch.tensor_maps.clear();
  launch.items = launch.launched_items = 0;
  Binder(kernel.program, binding, terms, most_bytes).run();
  describe(kernel, binding);
  return binding;
}

std::optional<Error> load_array(const Array& array, DataBuffer& buffer) {
  const NumberType given = array.type();
  if (buffer.layout == ElementLayout{}) buffer.layout = ElementLayout::of(given);
  const NumberType wanted = buffer.layout.only_type();
  const auto has = [&](NumberType type) {
    return std::ranges::count(buffer.layout.members, type, &ElementLayout::Member::type) > 0;
  };
  if (has(NumberType::Pointer)) return Error{"cannot stand for pointers"};
  // A struct, or a type that NumPy lacks, may be given as its bits.
  const bool as_bits = kind_for(wanted).empty() && !is_real(given) &&
                       (wanted == NumberType::Unknown || given == NumberType::Unknown ||
                        bytes_of(given) == bytes_of(wanted));
  const bool as_float = goes_as_float(wanted) && given == NumberType::F32;
  if (!has(given) && !as_bits && !as_float) {
    return Error{
        fmt::format("holds {}, but the kernel takes {}{}",
                    given == NumberType::Unknown ? "raw bytes" : format_of(given).name,
                    wanted == NumberType::Unknown ? "a struct" : format_of(wanted).name,
                    goes_as_float(wanted) ? ", which may be given as float32 or as its bits" : "")};
  }
  buffer.bytes = as_float ? converted(array.bytes, given, wanted) : array.bytes;
  buffer.limit = std::ssize(buffer.bytes);
  if (buffer.limit % buffer.layout.bytes == 0) return std::nullopt;
  return Error{fmt::format("has {} bytes, which is no whole number of elements of {} bytes",
                           buffer.limit, buffer.layout.bytes)};
}

Array array_of(DataBuffer& buffer, int64_t bytes, const Array* like) {
  buffer.make(bytes);
  const NumberType type = buffer.layout.only_type();
  const std::span data = std::span(buffer.bytes).first(bytes);
  Array array{like                     ? like->kind
              : goes_as_float(type)    ? "f4"
              : kind_for(type).empty() ? "u1"
                                       : kind_for(type)};
  const bool as_float = goes_as_float(type) && array.type() == NumberType::F32;
  array.bytes =
      as_float ? converted(data, type, NumberType::F32) : std::vector(data.begin(), data.end());
  array.shape = like ? like->shape : std::vector{std::ssize(array.bytes) / bytes_of(array.type())};
  return array;
}

Error describe_stop(const Stop& stop, const KernelProgram& program, const WorkLimits& limits) {
  const SourceRange& place = program.sites[stop.site].range;
  Error error{.file = stop.site == 0 ? "" : place.file, .line = stop.site == 0 ? 0 : place.line};
  switch (stop.kind) {
    case Stop::Kind::Steps:
      error.setting = "run_steps";
      error.message = fmt::format("it needs more than {} steps", limits.run_steps);
      break;
    case Stop::Kind::BlockSteps:
      error.setting = "run_block_steps";
      error.message =
          fmt::format("one of its blocks did not end within {} steps", limits.run_block_steps);
      break;
    case Stop::Kind::Trapped: error.message = "an assertion fails"; break;
    case Stop::Kind::Deadlock: error.message = "it deadlocks"; break;
    case Stop::Kind::Faulted: error.message = "it goes out of bounds"; break;
    case Stop::Kind::Cancelled: error.message = "it was cancelled"; break;
    case Stop::Kind::NoContents:
      error.message = fmt::format("it uses `{}`, which has no contents", stop.message);
      break;
    case Stop::Kind::Refused: error.message = stop.message; break;
  }
  return error;
}

}  // namespace warpsight
