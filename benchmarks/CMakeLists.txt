find_package(benchmark REQUIRED)

if(TOPICCOMMENT_TESTS)
  # Beside the tests they are built only to show that they compile.
  add_compile_options(-O0)
endif()

foreach(name prepare hybrid indexing replies search sparse training)
  add_executable(benchmark_${name} ${name}.cpp)
  target_link_libraries(benchmark_${name} PRIVATE topiccomment::topiccomment topiccomment_own_flags
                                                  benchmark::benchmark)
endforeach()

if(TOPICCOMMENT_CUDA)
  add_executable(benchmark_gpu gpu.cpp)
  target_link_libraries(benchmark_gpu PRIVATE topiccomment::topiccomment topiccomment::cuda
                                              topiccomment_own_flags benchmark::benchmark CUDA::cusparse)
endif()
