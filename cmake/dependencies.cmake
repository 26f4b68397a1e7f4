# Third-party libraries, all as static archives so that the program is one file.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 REQUIRED COMPONENTS context json url)
find_package(Threads REQUIRED)

set(LLVM_ROOT /usr/lib/llvm-22 CACHE PATH "Where LLVM and Clang 22 are installed")

# warpsight_archives(TARGET NAME...): an interface target over the static libraries libNAME.a.
# They form one link group, so their order does not matter.
function(warpsight_archives target)
  set(paths)
  foreach(name IN LISTS ARGN)
    find_library(ARCHIVE_${name} lib${name}.a HINTS ${LLVM_ROOT}/lib REQUIRED)
    list(APPEND paths ${ARCHIVE_${name}})
  endforeach()
  add_library(${target} INTERFACE)
  target_link_libraries(${target} INTERFACE -Wl,--start-group ${paths} -Wl,--end-group)
endfunction()

warpsight_archives(dep_zlib z)
warpsight_archives(dep_zstd zstd)
warpsight_archives(dep_sqlite sqlite3)
warpsight_archives(dep_demangle LLVMDemangle)
target_include_directories(dep_demangle SYSTEM INTERFACE ${LLVM_ROOT}/include)

warpsight_archives(dep_support LLVMSupport LLVMDemangle z zstd)
target_include_directories(dep_support SYSTEM INTERFACE ${LLVM_ROOT}/include)

# Debian has no static fmt, and its header-only mode costs every file seconds.
add_library(dep_fmt STATIC ${CMAKE_CURRENT_LIST_DIR}/fmt.cpp)
