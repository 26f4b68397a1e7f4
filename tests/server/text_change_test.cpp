#include "server/workspace/sources/text_change.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "fixtures.h"
#include "server/lsp/lane_text.h"

namespace warpsight {
namespace {

// What `word`'s range in `before` covers once it has been moved to `after`.
std::string covered(const std::string& before, const std::string& after, int line,
                    const std::string& word) {
  const SourceText old_text(before);
  const SourceText new_text(after);
  const int column = static_cast<int>(old_text.line(line).find(word)) + 1;
  const auto range =
      TextChange(old_text, new_text).moved(at("", line, column, static_cast<int>(word.size())));
  if (!range) return "gone";
  const size_t start = new_text.offset(range->line, range->column);
  return after.substr(start, new_text.offset(range->end_line, range->end_column) - start);
}

bool is_local(const std::string& before, const std::string& after) {
  return TextChange(SourceText(before), SourceText(after)).is_local();
}

TEST(TextChange, ARangeFollowsItsText) {
  EXPECT_EQ(covered("a\n out[i];\n", "a\n o\n out[i];\n", 2, "out[i]"), "out[i]");
  EXPECT_EQ(covered("a\r\nb = c[i];", "b = c[i];", 2, "c[i]"), "c[i]");
  EXPECT_EQ(covered("\xEF\xBB\xBF"
                    "b = c[i];",
                    "\xEF\xBB\xBF"
                    "bb = c[i];",
                    1, "c[i]"),
            "c[i]");
  EXPECT_EQ(covered("b = c[i];", "b = c[i] + ;", 1, "c[i]"), "c[i]");
  EXPECT_EQ(covered("b = c[i];", "b = c[i +\n];", 1, "c[i]"), "c[i +\n]");
  EXPECT_EQ(covered("b = c[i];", "b = ;", 1, "c[i]"), "gone");
  EXPECT_EQ(covered("b = c[i];", "", 1, "c[i]"), "gone");
}

TEST(TextChange, AWordSurvivesAnyEditBesideIt) {
  std::mt19937 random(6);  // NOLINT(bugprone-random-generator-seed): must be repeatable
  const auto noise = [&] {
    std::string text;
    for (size_t n = random() % 6; n > 0; --n)
      text += std::array{"a", " ", "\n", "\r\n"}[random() % 4];
    return text;
  };
  for (int turn = 0; turn < 2000; ++turn) {
    const std::string head = noise() + noise();
    const std::string tail = noise() + noise();
    const std::string before = fmt::format("{}WORD{}", head, tail);
    const std::string after = turn % 2 == 0 ? fmt::format("{}WORD{}", noise(), tail)
                                            : fmt::format("{}WORD{}", head, noise());
    ASSERT_EQ(covered(before, after, SourceText(head).line_count(), "WORD"), "WORD")
        << testing::PrintToString(before) << " to " << testing::PrintToString(after);
  }
}

TEST(TextChange, EditsAtTwoPlacesAreNotLocal) {
  EXPECT_TRUE(is_local("a;\nb;\nc;\n", "a;\nb + ;\nif (\nc;\n"));
  EXPECT_FALSE(is_local("a;\nb;\nc;\n", "a + 1;\nb;\nc +\n"));
}

std::string lanes_of(int64_t (*offset)(int64_t lane), uint32_t active = ~0U) {
  AccessReport access{.bytes = 4, .lanes = LanePattern{.active = active}};
  for (int lane = 0; lane < 32; ++lane) access.lanes->offsets[lane] = offset(lane);
  return describe_lanes(access);
}

TEST(LaneText, NamesThePattern) {
  EXPECT_EQ(lanes_of([](int64_t lane) { return 4 * lane; }), "32 active, side by side");
  EXPECT_EQ(lanes_of([](int64_t) { return int64_t{8}; }, 0xF0), "4 active, at one address");
  EXPECT_EQ(lanes_of([](int64_t lane) { return 4 * (lane % 8) + 512 * (lane / 8); }),
            "32 active, in groups of 8 side by side; the groups start 512 bytes apart");
  EXPECT_EQ(lanes_of([](int64_t lane) { return lane * lane; }), "32 active, at uneven distances");
}

}  // namespace
}  // namespace warpsight
