# The CUDA variants as plain C++. A source's language is set for one folder, hence this one.

if(TOPICCOMMENT_GPU_TESTS_ONLY)
  return()
endif()
find_package(Boost 1.70 QUIET CONFIG COMPONENTS context)
if(NOT TARGET Boost::context)
  message(NOTICE "topiccomment-bench will have no emulator: that needs Boost.Context (libboost-context-dev).")
  return()
endif()
if(NOT TARGET emulated_cuda)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/emulator runtime)
  target_compile_options(emulated_cuda PRIVATE ${in_haste})
endif()

# The probes are never run here, but this is how clang-tidy gets to read them.
set(kernels ../cuda/probes.cu ${gpu_variants})
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)
add_library(workbench_emulator OBJECT machine.cpp ${kernels})
target_link_libraries(workbench_emulator PUBLIC workbench_flags emulated_cuda)
target_compile_options(workbench_emulator PRIVATE ${in_haste})
