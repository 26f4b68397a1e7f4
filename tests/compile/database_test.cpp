#include "analyzers/compile/database.h"

#include "analyzers/compile/flags.h"
#include "tree.h"

namespace warpsight {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class DatabaseTest : public TreeTest {
 protected:
  Database read(const std::string& json) {
    write("build/compile_commands.json", json);
    return read_database(at("build")).value();
  }

  // `command` is escaped for JSON already.
  DatabaseEntry entry_of(const std::string& command) {
    return read(R"([{"directory": "..", "file": "a.cu", "command": ")" + command + "\"}]")
        .entries.at(0);
  }
};

TEST(SplitCommand, FollowsEachPlatformsQuoting) {
  EXPECT_THAT(split_command(R"(a "b c" 'd\e' f\ g -DS=\"x\" "\$y\z" $HOME)", Quoting::Posix),
              ElementsAre("a", "b c", "d\\e", "f g", "-DS=\"x\"", "$y\\z", "$HOME"));
  EXPECT_THAT(split_command(R"(C:\a\b.exe -I"C:\x y\\" -DS=\"it's\")", Quoting::Windows),
              ElementsAre(R"(C:\a\b.exe)", R"(-IC:\x y\)", "-DS=\"it's\""));
}

TEST_F(DatabaseTest, TranslatesNvccFlags) {
  const DatabaseEntry entry = entry_of(
      "ccache /opt/cuda/bin/nvcc -Iinc,more -I other -isystem=sys --define-macro A=1,B -DC -UC "
      "--pre-include p.h --std c++20 -rdc=true --use_fast_math -Xptxas -v,-maxrregcount=40 "
      "-Xcompiler -DHOST,-fPIC -Xcompiler -std=c++11 -c a.cu");
  EXPECT_EQ(entry.file, at("a.cu"));
  EXPECT_THAT(entry.options.include_dirs, ElementsAre(at("inc"), at("more"), at("other")));
  EXPECT_THAT(entry.options.system_include_dirs, ElementsAre(at("sys")));
  EXPECT_THAT(entry.options.forced_includes, ElementsAre(at("p.h")));
  EXPECT_THAT(entry.options.defines, ElementsAre("A=1", "B", "HOST"));
  EXPECT_THAT(entry.options.undefines, ElementsAre("C"));
  EXPECT_EQ(entry.options.standard, "c++20");
  EXPECT_EQ(entry.options.max_registers, 40);
  EXPECT_TRUE(entry.options.relocatable);
  EXPECT_TRUE(entry.options.fast_math);
}

TEST_F(DatabaseTest, OnlyNvccSplitsAtCommas) {
  EXPECT_THAT(entry_of("clang++ -DPAIR=1,2").options.defines, ElementsAre("PAIR=1,2"));
  EXPECT_THAT(entry_of(R"(nvcc '-DPAIR=1\\,2')").options.defines, ElementsAre("PAIR=1,2"));
}

TEST_F(DatabaseTest, TakesTheNewestSupportedTarget) {
  EXPECT_EQ(entry_of("nvcc -gencode arch=compute_70,code=sm_70 "
                     "--generate-code=arch=compute_86,code=[compute_86,sm_86] "
                     "-gencode=arch=compute_80,code=sm_80")
                .arch,
            "sm_86");
  EXPECT_EQ(entry_of("clang++ --cuda-gpu-arch=sm_90a").arch, "sm_90a");
  EXPECT_EQ(entry_of("nvcc -arch=sm_52").arch, "");
  EXPECT_EQ(entry_of("nvcc -arch=native").arch, "");
}

TEST_F(DatabaseTest, DropsWhatIsNotAllowed) {
  const CompileOptions options =
      entry_of("nvcc -ccbin -Ievil -Xclang -include -Xclang x.h -include-pch y -fplugin=z -o -DX")
          .options;
  EXPECT_THAT(options.include_dirs, IsEmpty());
  EXPECT_THAT(options.forced_includes, IsEmpty());
  EXPECT_THAT(options.defines, IsEmpty());
}

TEST_F(DatabaseTest, ReadsOptionsFilesOnceEach) {
  write("a.rsp", "\xEF\xBB\xBF-I\"with space\"\r\n@b.rsp\r\n");
  write("b.rsp", "-DB --options-file a.rsp");
  const CompileOptions options = entry_of("nvcc --options-file a.rsp").options;
  EXPECT_THAT(options.include_dirs, ElementsAre(at("with space")));
  EXPECT_THAT(options.defines, ElementsAre("B"));
}

TEST_F(DatabaseTest, MapsWindowsPathsToTheProjectBesideIt) {
  write("src/a.cu");
  const Database database = read(R"([{"directory": "C:/my work/app/build",
    "file": "C:\\my work\\app\\src\\a.cu",
    "command": "C:\\CUDA\\bin\\nvcc.exe -I\"C:\\my work\\app\\inc\" -I..\\lib -Xcompiler=\"/DWIN32 /DN=2 /EHsc\""}])");
  const DatabaseEntry& entry = database.entries.at(0);
  EXPECT_EQ(entry.file, at("src/a.cu"));
  EXPECT_THAT(entry.options.include_dirs, ElementsAre(at("inc"), at("lib")));
  EXPECT_THAT(entry.options.defines, ElementsAre("N=2"));
}

TEST_F(DatabaseTest, ADeletedFileIsNotMistakenForItsNamesake) {
  write("a.cu");
  EXPECT_EQ(
      read(R"([{"directory": "..", "file": "old/a.cu", "command": "nvcc"}])").entries.at(0).file,
      at("old/a.cu"));
}

TEST_F(DatabaseTest, ABrokenEntryCostsOnlyItself) {
  const Database database = read(R"([7, {"file": "b.cu"}, {"file": "c.cu", "arguments": [1]},
    {"file": "d.cu", "arguments": ["nvcc", "-D", "A B", "@gone.rsp"]}])");
  ASSERT_EQ(database.entries.size(), 1);
  EXPECT_THAT(database.entries[0].options.defines, ElementsAre("A B"));
  EXPECT_THAT(database.problems, ElementsAre(HasSubstr("entry 1"), HasSubstr("b.cu"),
                                             HasSubstr("c.cu"), HasSubstr("gone.rsp")));
}

TEST_F(DatabaseTest, APastedNoBreakSpaceIsNamed) {
  EXPECT_THAT(read(R"([{"file": "a.cu", "command": "nvcc\u00a0-DN=1"}])").problems,
              ElementsAre(HasSubstr("no-break space")));
}

TEST_F(DatabaseTest, PrefersTheEntryThatCompilesAsCuda) {
  const Database database = read(R"([{"file": "a.cpp", "command": "g++ -DHOST"},
                                     {"file": "a.cpp", "command": "nvcc -x cu -DGPU"}])");
  ASSERT_EQ(database.entries.size(), 1);
  EXPECT_THAT(database.entries[0].options.defines, ElementsAre("GPU"));
}

TEST_F(DatabaseTest, NamesWhyItIsUnreadable) {
  write("cut.json", "[{");
  write("object.json", "{}");
  EXPECT_THAT(read_database(at("cut.json")).error().message, HasSubstr("malformed"));
  EXPECT_THAT(read_database(at("object.json")).error().message, HasSubstr("not a JSON array"));
  EXPECT_THAT(read_database(at(".")).error().message, HasSubstr("no such file"));
}

TEST_F(DatabaseTest, IsFoundInBuildFoldersButNotBeyondTheRepository) {
  write("compile_commands.json");
  write("repo/.git/HEAD");
  write("repo/src/deep/a.cu");
  EXPECT_EQ(find_database(at("repo/src/deep")), std::nullopt);
  write("repo/out/build/x64/compile_commands.json");
  EXPECT_EQ(find_database(at("repo/src/deep")), at("repo/out/build/x64/compile_commands.json"));
}

}  // namespace
}  // namespace warpsight
