# The CUDA device, from its shipped source, on the CPU.

find_package(Boost 1.70 REQUIRED CONFIG COMPONENTS context)

set_source_files_properties(${topiccomment_cuda_sources} PROPERTIES LANGUAGE CXX)
set(stand_ins cublas.cpp executor.cpp memory.cpp ptx.cpp runtime.cpp streams.cpp)
add_library(emulated_cuda STATIC ${topiccomment_cuda_sources} ${stand_ins})
set_target_properties(emulated_cuda PROPERTIES UNITY_BUILD ON)
set_source_files_properties(${stand_ins} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(emulated_cuda PUBLIC include ${PROJECT_SOURCE_DIR})
# Kernels read bytes as vectors and carry nvcc's pragmas.
target_compile_options(emulated_cuda PUBLIC -fno-strict-aliasing -Wno-unknown-pragmas -Wno-pass-failed)
target_link_libraries(emulated_cuda PUBLIC topiccomment_own_flags topiccomment::core Boost::context)
