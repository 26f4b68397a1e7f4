#include "analyzers/compile/machine_code.h"

#include <gmock/gmock.h>

namespace warpsight {
namespace {

using testing::ElementsAre;
using testing::Pair;

TEST(MachineCode, CountsEachLineByItsLoop) {
  const std::string summary = summarize_machine_code(R"(
.text._Z3sumPf:
	//## File "/a.cu", line 2
        /*0000*/                   S2R R0, SR_TID.X ;
        /*0010*/                   IMAD.WIDE R2, R0, R1, c[0x0][0x160] ;
.L_x_0:
	//## File "/a.cu", line 3
        /*0020*/                   LDG.E R4, [R2.64] ;
        /*0030*/                   FADD R5, R5, R4 ;
        /*0040*/               @P0 BRA `(.L_x_0) ;
	//## File "/a.cu", line 4
        /*0050*/                   STG.E [R2.64], R5 ;
        /*0060*/                   EXIT ;
.L_x_1:
        /*0070*/                   BRA `(.L_x_1);
        /*0080*/                   NOP;
)");
  EXPECT_THAT(instructions_an_operation("ptxas info" + summary),
              ElementsAre(Pair("_Z3sumPf", ElementsAre(Pair(3, 1.5), Pair(4, 4.0)))));
}

}  // namespace
}  // namespace warpsight
