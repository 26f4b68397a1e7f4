warpsight_tests(DEPENDS ws_gpu)

# The toolkit's occupancy calculator is the oracle, where one is installed.
find_program(NVCC nvcc)
get_filename_component(toolkit "${NVCC}/../.." ABSOLUTE)
find_path(OCCUPANCY_ORACLE cuda_occupancy.h HINTS ${toolkit} ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda
          PATH_SUFFIXES include targets/x86_64-linux/include targets/sbsa-linux/include)
if(OCCUPANCY_ORACLE)
  target_include_directories(gpu_tests SYSTEM PRIVATE ${OCCUPANCY_ORACLE})
endif()
