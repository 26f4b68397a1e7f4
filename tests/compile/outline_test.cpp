// What is read from a source's tokens alone.
#include "analyzers/compile/outline.h"

#include <gmock/gmock.h>

#include "analyzers/compile/kernel_scan.h"

namespace warpsight {
namespace {

using testing::ElementsAre;

constexpr const char* kTricky =
    "\xEF\xBB\xBF#include <dir//a.h>\r\n"
    "#include \"sub\\b.h\"\r\n"
    "// a comment that goes on \\\r\n"
    "__global__ void commented() {}\r\n"
    "auto text = R\"x(\r\n__global__ void quoted() {}\r\n)x\";\r\n"
    "int large = 1'000; __global__ void real(int* p) {}\r\n"
    "#if 0\r\nit's prose\r\n#include \"dead.h\"\r\n#endif\r\n";

TEST(Outline, CommentsAndLiteralsHoldNoKernels) {
  const Outline outline = outline_of(kTricky);
  EXPECT_THAT(outline.kernels, ElementsAre("real"));
  ASSERT_EQ(outline.includes.size(), 2);
  EXPECT_EQ(outline.includes[0].name, "dir//a.h");
  EXPECT_EQ(outline.includes[1].name, "sub/b.h");

  const std::vector<ScannedKernel> kernels = scan_kernels("k.cu", SourceText(kTricky));
  ASSERT_EQ(kernels.size(), 1);
  EXPECT_EQ(kernels[0].range, (SourceRange{"k.cu", 8, 36, 8, 40}));
}

}  // namespace
}  // namespace warpsight
