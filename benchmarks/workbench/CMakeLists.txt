# topiccomment-bench. Whatever lies in variants/ is built into it.

find_package(benchmark 1.6 QUIET)
if(NOT benchmark_FOUND)
  set(cause "topiccomment-bench is left out: install Google Benchmark (libbenchmark-dev), then run cmake again.")
  message(NOTICE ${cause})
  add_custom_target(topiccomment-bench ${CMAKE_COMMAND} -E echo ${cause} COMMAND ${CMAKE_COMMAND} -E false VERBATIM)
  return()
endif()
find_package(CLI11 2 REQUIRED)

file(GLOB cpu_variants CONFIGURE_DEPENDS variants/*.cpp)
file(GLOB gpu_variants CONFIGURE_DEPENDS variants/*.cu)

add_library(workbench_flags INTERFACE)
target_include_directories(workbench_flags INTERFACE .)
target_link_libraries(workbench_flags INTERFACE topiccomment::topiccomment topiccomment_own_flags
                                                benchmark::benchmark CLI11::CLI11)
set(in_haste -O1) # for what is never timed
if(TOPICCOMMENT_TESTS AND NOT TOPICCOMMENT_GPU_TESTS_ONLY)
  # Its test builds a copy of its own. This one only shows that it compiles and links.
  set(in_haste -O0)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)
endif()

# These two are each compiled as one file, so that the library's headers are read once.
add_library(
  workbench_shell OBJECT
  arrays.cpp data/files.cpp data/matrix_market.cpp main.cpp measure.cpp options.cpp request.cpp
  results/compare.cpp results/json.cpp results/plot.cpp results/table.cpp roof.cpp timer.cpp trial.cpp
  ${PROJECT_SOURCE_DIR}/cli/messages.cpp ${PROJECT_SOURCE_DIR}/cli/terminal.cpp)
add_library(
  workbench_problems OBJECT
  data/synthetic.cpp problems/lstm_step.cpp problems/score_search.cpp problems/search.cpp
  problems/softmax.cpp problems/sparse.cpp problems/top_k.cpp)
set_target_properties(workbench_shell workbench_problems PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
add_library(workbench_cpu OBJECT cpu/eigen.cpp cpu/machine.cpp cpu/probes.cpp ${cpu_variants})
set_source_files_properties(cpu/probes.cpp PROPERTIES COMPILE_OPTIONS -O3) # a roof is a peak in any build
set(parts workbench_shell workbench_problems workbench_cpu)
target_compile_options(workbench_shell PRIVATE ${in_haste})

if(TOPICCOMMENT_NATIVE)
  include(CheckCXXSymbolExists)
  set(CMAKE_REQUIRED_FLAGS -march=native)
  set(CMAKE_REQUIRED_QUIET ON)
  check_cxx_symbol_exists(__AVX512F__ cstddef TOPICCOMMENT_HAS_AVX512)
endif()
if(TOPICCOMMENT_NATIVE AND TOPICCOMMENT_HAS_AVX512)
  add_library(workbench_eigen_avx2 OBJECT cpu/eigen.cpp)
  target_compile_options(workbench_eigen_avx2 PRIVATE -mno-avx512f)
  target_compile_definitions(workbench_eigen_avx2 PRIVATE Eigen=eigen_avx2) # or the linker would mix the two
  list(APPEND parts workbench_eigen_avx2)
endif()
foreach(part ${parts})
  target_link_libraries(${part} PUBLIC workbench_flags)
endforeach()

add_executable(topiccomment-bench)
target_link_libraries(topiccomment-bench PRIVATE ${parts})
add_subdirectory(emulator)

if(TOPICCOMMENT_CUDA)
  add_library(workbench_kernels OBJECT cuda/probes.cu ${gpu_variants})
  # By hand, for the reasons that cmake/Cuda.cmake gives.
  target_compile_options(workbench_kernels PRIVATE -std=c++20 -lineinfo
                                                   $<$<BOOL:${TOPICCOMMENT_WERROR}>:-Werror=all-warnings>)
  target_include_directories(workbench_kernels PRIVATE . ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(workbench_kernels topiccomment-bench PROPERTIES CUDA_RUNTIME_LIBRARY None)
  target_sources(topiccomment-bench PRIVATE cuda/machine.cpp $<TARGET_OBJECTS:workbench_kernels>)
  target_link_libraries(topiccomment-bench PRIVATE topiccomment::cuda CUDA::cusparse)
  if(TARGET workbench_emulator)
    add_executable(topiccomment-bench-emulator)
    target_link_libraries(topiccomment-bench-emulator PRIVATE ${parts} workbench_emulator)
    add_dependencies(topiccomment-bench topiccomment-bench-emulator)
  endif()
elseif(TARGET workbench_emulator)
  target_link_libraries(topiccomment-bench PRIVATE workbench_emulator)
else()
  target_sources(topiccomment-bench PRIVATE without_gpu.cpp)
endif()
