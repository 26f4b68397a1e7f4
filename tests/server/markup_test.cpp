// Escaping, and the pictures of a kernel.
#include <gmock/gmock.h>

#include "analyzers/gpu/memory_cost.h"
#include "analyzers/gpu/occupancy.h"
#include "server/render/escape.h"
#include "server/render/kernel_html.h"
#include "server/render/pictures.h"

namespace warpsight {
namespace {

using testing::HasSubstr;
using testing::Not;

int occurrences(const std::string& text, const std::string& part) {
  int found = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
  return found;
}

TEST(Escape, Html) {
  EXPECT_EQ(html_text("<a b=\"c\" d='e'>&é"), "&#60;a b=&#34;c&#34; d=&#39;e&#39;&#62;&#38;é");
  EXPECT_EQ(html_text("a\nb\x1b\xFF"), "a b&#60;U+001B&#62;\uFFFD");
  EXPECT_EQ(html_message("a `b<c` d `e"), "a <code>b&#60;c</code> d `e");
}

TEST(Escape, Markdown) {
  EXPECT_EQ(markdown_text("[a](b) *c* <d> @e\n# f|"), R"(\[a\](b) \*c\* \<d\> \@e \# f\|)");
  EXPECT_EQ(markdown_code("a|b"), "`a|b`");
  EXPECT_EQ(markdown_code("a|b", true), R"(`a\|b`)");
  EXPECT_EQ(markdown_code("`a``"), "``` `a`` ```");
  EXPECT_EQ(markdown_code(""), "");
  EXPECT_EQ(markdown_message("`a[i]` is *x* `<b>"), R"(`a[i]` is \*x\* \`\<b\>)");
  EXPECT_EQ(markdown_message("`a``<b>`"), "`a` `<b>`");
}

AccessReport strided_access(MemorySpace space, int bytes, int stride, LaneMask active = ~0U) {
  Lanes addresses{};
  LanePattern pattern{.active = active};
  for (int lane = 0; lane < kWarpSize; ++lane)
    addresses[lane] = pattern.offsets[lane] = lane * stride;
  const RequestCost cost = space == MemorySpace::Shared ? bank_cost(addresses, active, bytes, false)
                                                        : sector_cost(addresses, active, bytes);
  pattern.cost = cost.cost;
  pattern.ideal = cost.ideal;
  return {.space = space,
          .bytes = bytes,
          .requests = 1,
          .cost = cost.cost,
          .ideal = cost.ideal,
          .lanes = pattern};
}

constexpr int kLayouts = 2;  // for a roomy view and for a narrow one

TEST(Pictures, DrawAsManySectorsAsAreCounted) {
  for (const int stride : {0, 4, 12, 30, 4096}) {
    const AccessReport access = strided_access(MemorySpace::Global, 4, stride, 0xFFFF0FFF);
    const std::string picture = draw_lanes(access);
    EXPECT_EQ(occurrences(picture, "\"frame\""), kLayouts * *access.cost) << stride;
    EXPECT_EQ(occurrences(picture, "\"wire "), kLayouts * 28);
  }
}

TEST(Pictures, QueueOnlyTheWordsOfOnePhase) {
  const auto queued = [](int bytes, int stride) {
    return occurrences(draw_lanes(strided_access(MemorySpace::Shared, bytes, stride)),
                       "\"queued\"") /
           kLayouts;
  };
  EXPECT_EQ(queued(4, 0), 0);
  EXPECT_EQ(queued(4, 8), 16);
  EXPECT_EQ(queued(16, 16), 0);
  EXPECT_EQ(queued(16, 128), 4 * 7);
  EXPECT_THAT(draw_lanes(strided_access(MemorySpace::Shared, 16, 128)), HasSubstr("lanes 0 to 7"));
}

TEST(Pictures, AreLeftOutWhereFiguresAreUnknown) {
  EXPECT_EQ(draw_lanes({.bytes = 4}), "");
  EXPECT_EQ(draw_occupancy(find_gpu("sm_80")->arch, {}), "");
  EXPECT_EQ(draw_roofline({}), "");
}

TEST(Pictures, RecoverTheAssumedBlockSize) {
  const Architecture arch = find_gpu("sm_86")->arch;
  const std::string charts = draw_occupancy(arch, {.block = {"threads", 1, 1},
                                                   .shared_bytes = "2048 + n * 4",
                                                   .registers = {.value = 72},
                                                   .occupancy = occupancy(arch, {256, 72, 2048})});
  EXPECT_THAT(charts, HasSubstr("block size; now 256"));
  EXPECT_THAT(charts, HasSubstr("KiB a block; now 2<"));
}

TEST(KernelHtml, KeepsEveryNameAsText) {
  const std::string odd = "<x \"'>";
  const SourceRange range{odd, 1};
  AccessReport access = strided_access(MemorySpace::Global, 4, 64);
  access.text = odd;
  const Roofline roofline{odd, 1, 1, 8, 8.0, 1, odd, 1000, 10'000};
  const LaunchReport launch{.range = range,
                            .assumptions = {odd},
                            .grid = {odd, 1, 1},
                            .shared_bytes = odd,
                            .accesses = {access, {.reason = odd}},
                            .roofline = roofline,
                            .unchecked = {odd}};
  const Finding finding{.rule = odd,
                        .message = "`" + odd + "`",
                        .assumptions = {odd},
                        .fixes = {{.title = odd, .effect = odd}},
                        .related = {{range, odd}}};
  Report report{
      .arch = "sm_80",
      .kernels = {{.name = odd,
                   .status = KernelStatus::Partial,
                   .reason = odd,
                   .launches = {launch, {.origin = LaunchOrigin::Profile, .roofline = roofline}},
                   .findings = {finding}}}};
  report.links.measured = {Measured{{.launches = 2, .total_ns = 8000}}};
  const std::string html =
      render_kernel_html(report, 0, {.link = [&](auto&) -> const std::string& { return odd; }});
  EXPECT_THAT(html, HasSubstr(html_text(odd)));
  EXPECT_EQ(occurrences(html, "measured 4 µs"), kLayouts);
  for (const char* part : {"<x", "\"'", "style=", "nan,"}) EXPECT_THAT(html, Not(HasSubstr(part)));
}

}  // namespace
}  // namespace warpsight
