# Built by the `fuzz` preset, which compiles everything with the sanitizers; see ./run.
if(NOT WARPSIGHT_FUZZ)
  return()
endif()
foreach(name IN ITEMS names profile)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE ws_names ws_profiles -fsanitize=fuzzer)
endforeach()

add_executable(protocol_fuzzer protocol_fuzzer.cpp)
target_link_libraries(protocol_fuzzer PRIVATE ws_protocol -fsanitize=fuzzer)

add_executable(gpu_fuzzer gpu_fuzzer.cpp)
target_link_libraries(gpu_fuzzer PRIVATE ws_gpu -fsanitize=fuzzer)

# These take single files, since a whole folder would bring the front end with it.
set(lower "${PROJECT_SOURCE_DIR}/analyzers/frontend/lower")
file(GLOB ptx_sources "${lower}/ptx*.cpp")
add_executable(ptx_fuzzer ptx_fuzzer.cpp ${ptx_sources} "${lower}/emitter.cpp" "${lower}/fragments.cpp")
target_link_libraries(ptx_fuzzer PRIVATE ws_gpu dep_support -fsanitize=fuzzer)
target_include_directories(ptx_fuzzer PRIVATE "${PROJECT_BINARY_DIR}/include/frontend")

add_executable(npy_fuzzer npy_fuzzer.cpp "${PROJECT_SOURCE_DIR}/analyzers/results/npy.cpp")
target_link_libraries(npy_fuzzer PRIVATE ws_model dep_support -fsanitize=fuzzer)
target_include_directories(npy_fuzzer PRIVATE "${PROJECT_BINARY_DIR}/include/results")

set(workspace "${PROJECT_SOURCE_DIR}/server/workspace")
add_executable(launch_fuzzer launch_fuzzer.cpp "${workspace}/settings/launch_syntax.cpp")
add_executable(settings_fuzzer settings_fuzzer.cpp "${workspace}/settings/settings.cpp"
               "${workspace}/settings/launch_syntax.cpp" "${workspace}/sources/source_text.cpp")
target_link_libraries(launch_fuzzer PRIVATE ws_model -fsanitize=fuzzer)
target_link_libraries(settings_fuzzer PRIVATE ws_compile ws_protocol ws_rules -fsanitize=fuzzer)
foreach(name IN ITEMS launch settings)
  target_include_directories(${name}_fuzzer PRIVATE "${PROJECT_BINARY_DIR}/include/workspace")
endforeach()
