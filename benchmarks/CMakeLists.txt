find_package(benchmark REQUIRED)

if(TOPICCOMMENT_TESTS)
  # Beside the tests, clang-tidy shows that they compile. Only the GPU's is also linked.
  add_compile_options(-O0)
  set(when EXCLUDE_FROM_ALL)
endif()

foreach(name prepare embedding hybrid indexing learning replies search training)
  add_executable(benchmark_${name} ${when} ${name}.cpp)
  target_link_libraries(benchmark_${name} PRIVATE ${topiccomment_own_library} topiccomment_own_flags
                                                  benchmark::benchmark)
endforeach()

if(TOPICCOMMENT_CUDA)
  add_executable(benchmark_gpu_step gpu_step.cpp workbench/data/synthetic.cpp)
  target_include_directories(benchmark_gpu_step PRIVATE workbench)
  target_link_libraries(benchmark_gpu_step PRIVATE ${topiccomment_own_library} topiccomment::cuda
                                                   topiccomment_own_flags benchmark::benchmark)
endif()
