# Every LLVM archive is offered to the linker, which takes only what is used.
file(GLOB llvm_archives RELATIVE ${LLVM_ROOT}/lib ${LLVM_ROOT}/lib/libLLVM*.a)
list(TRANSFORM llvm_archives REPLACE "^lib(.*)\\.a$" "\\1")
list(FILTER llvm_archives EXCLUDE REGEX "BOLT|Exegesis|Fuzz|Testing|TableGen|AArch64|AMDGPU|ARM|RISCV|X86")
warpsight_archives(dep_clang clangAnalysis clangAnalysisLifetimeSafety clangAPINotes clangAST
  clangASTMatchers clangBasic clangCodeGen clangDriver clangEdit clangFrontend clangLex clangOptions
  clangParse clangSema clangSerialization clangSupport ${llvm_archives} z zstd)
target_include_directories(dep_clang SYSTEM INTERFACE ${LLVM_ROOT}/include)

warpsight_folder(DEPENDS ws_model ws_compile ws_gpu PRIVATE ws_lexer ws_names dep_clang Boost::context
                 Threads::Threads)
add_library(embedded_headers STATIC)
target_link_libraries(embedded_headers PRIVATE ws_model)
target_link_libraries(ws_frontend PRIVATE embedded_headers)
warpsight_embed(embedded_headers our_headers ${CMAKE_CURRENT_SOURCE_DIR}/headers *)
warpsight_embed(embedded_headers clang_headers ${LLVM_ROOT}/lib/clang/22/include
  __clang_cuda_* __float_* __std* std* float.h inttypes.h iso646.h limits.h mm_malloc.h unwind.h
  cuda_wrappers/*)

# Parsing our prelude would otherwise be most of the time that a small file takes.
add_executable(precompile_prelude ${PROJECT_SOURCE_DIR}/cmake/precompile_prelude.cpp embedded_files.cpp)
target_include_directories(precompile_prelude PRIVATE ${PROJECT_BINARY_DIR}/include/frontend)
target_link_libraries(precompile_prelude PRIVATE ws_compile embedded_headers dep_clang Threads::Threads)
set(preludes ${CMAKE_CURRENT_BINARY_DIR}/prelude17.pch ${CMAKE_CURRENT_BINARY_DIR}/prelude20.pch)
add_custom_command(OUTPUT ${preludes} COMMAND precompile_prelude DEPENDS precompile_prelude)
set_source_files_properties(files.cpp PROPERTIES OBJECT_DEPENDS "${preludes}"
                            INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

# Under AddressSanitizer, LLVM's inline allocators lay memory out differently from its libraries.
if(WARPSIGHT_SANITIZE)
  target_compile_options(ws_frontend PRIVATE -fno-sanitize=address)
  target_compile_options(precompile_prelude PRIVATE -fno-sanitize=address)
endif()
