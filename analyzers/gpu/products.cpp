// Reads products.tsv, which is compiled in.
#include <boost/algorithm/string/split.hpp>

#include "analyzers/gpu/gpu.h"
#include "analyzers/model/embedded.h"

namespace warpsight {

std::span<const EmbeddedFile> gpu_tables();

namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  return boost::split(parts, text, [=](char c) { return c == separator; });
}

Product product_of(const std::string& row) {
  const std::vector<std::string> cells = split(row, '\t');
  const std::vector<std::string> names = split(cells.at(0), '|');
  return {.name = names.front(),
          .sm = std::stoi(cells.at(1)),
          .multiprocessors = std::stoi(cells.at(2)),
          .bytes_per_ns = std::stod(cells.at(3)),
          .fp32_per_ns = std::stod(cells.at(4)),
          .fp64_per_ns = std::stod(cells.at(5)),
          .l2_bytes = std::stoll(cells.at(7)) * 1024,
          .shares_host_memory = cells.at(8).ends_with("+host"),
          .tensor_per_ns = std::stod(cells.at(6)) * 1000,
          .stacked_memory = cells.at(8).starts_with("hbm"),
          .other_names = {names.begin() + 1, names.end()}};
}

}  // namespace

std::span<const Product> all_products() {
  static const std::vector<Product> products = [] {
    std::vector<Product> list;
    for (const std::string& row : split(std::string(gpu_tables().front().text), '\n')) {
      if (!row.empty() && !row.starts_with('#')) list.push_back(product_of(row));
    }
    return list;
  }();
  return products;
}

int fp32_lanes(int sm) { return sm <= 80 ? 64 : 128; }

double cycles_per_ns(const Product& product) {
  return product.fp32_per_ns / (2.0 * fp32_lanes(product.sm) * product.multiprocessors);
}

}  // namespace warpsight
